"""What a tool is."""

from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from hindlog.archive.recall import Caller


class Tool(BaseModel):
    """The fields are the tool's input, and the docstring is its description."""

    model_config = ConfigDict(extra="forbid")
    name: ClassVar[str]
    read_only: ClassVar[bool] = True

    def run(self, home: Path, caller: Caller) -> str:
        raise NotImplementedError

    @classmethod
    def definition(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        description = " ".join(schema.pop("description").split())
        return {
            "name": cls.name,
            "description": description,
            "parameters": _plain(schema, schema.get("$defs", {})),
        }


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """No references, titles or null types: they cost tokens in each request, and some hosts refuse them."""
    schema = dict(schema)
    if choices := schema.pop("anyOf", None):
        schema |= next(choice for choice in choices if choice.get("type") != "null")
    if reference := schema.pop("$ref", None):
        schema |= definitions[reference.rpartition("/")[2]]
    if "properties" in schema:
        schema["properties"] = {
            name: _plain(each, definitions) for name, each in schema["properties"].items()
        }
    if "items" in schema:
        schema["items"] = _plain(schema["items"], definitions)
    return {
        key: value for key, value in schema.items() if key not in ("title", "$defs") and value is not None
    }
