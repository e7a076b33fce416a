"""A proposal as a person or a model writes it."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from hindlog.errors import InputError
from hindlog.memory.stores import TARGETS

MAX_PROPOSALS = 20
MAX_INPUT_BYTES = 1 << 20
_FENCED = re.compile(r"```[A-Za-z]*(.*)```", re.DOTALL)  # As copied from a chat.


class _Input(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class OperationInput(_Input):
    op: Literal["archive", "remove", "replace", "purge"]
    target: Annotated[str, Field(json_schema_extra={"enum": list(TARGETS)})]
    match: str | None = Field(None, min_length=1, description="The entry's id, or text that only it holds.")
    id: str | None = Field(None, min_length=1, description="The entry's id, in place of `match`.")
    content: str | None = Field(None, min_length=1, description="For `replace`: the new text.")

    @field_validator("op", "target", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.target not in TARGETS:
            raise ValueError(f"the target must be one of {', '.join(TARGETS)}")
        if (self.op == "purge") != self.target.startswith("archive-"):
            raise ValueError("`purge` is for archive-* targets, and the other ops are for live ones")
        if not (self.match or self.id):
            raise ValueError("name the entry with `match` or `id`")
        if (self.op == "replace") != (self.content is not None):
            raise ValueError("`content` goes with `replace`, and only with it")
        return self


class ProposalInput(_Input):
    summary: str = Field(min_length=1, max_length=500)
    reason: str | None = Field(None, max_length=4000)
    ops: list[OperationInput] = Field(min_length=1, max_length=200)


class Batch(_Input):
    proposals: list[ProposalInput] = Field(min_length=1, max_length=MAX_PROPOSALS)
    cwd: str | None = None


def parse_batch(given: Any) -> Batch:
    """Accepts one proposal, `{"proposals": [...]}` or a list, as JSON or already parsed."""
    if isinstance(given, str | bytes):
        if len(given) > MAX_INPUT_BYTES:
            raise InputError(f"A batch of proposals may hold at most {MAX_INPUT_BYTES >> 20} MB.")
        try:
            text = given if isinstance(given, str) else given.decode(json.detect_encoding(given))
            text = text.removeprefix("\ufeff")
            fenced = _FENCED.fullmatch(text.strip())
            given = json.loads(fenced[1] if fenced else text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The proposal is not valid JSON: {error}.") from error
    if isinstance(given, list):
        given = {"proposals": given}
    elif isinstance(given, dict) and "proposals" not in given:
        given = {
            "proposals": [{key: value for key, value in given.items() if key != "cwd"}],
            "cwd": given.get("cwd"),
        }
    try:
        return Batch.model_validate(given)
    except ValidationError as error:
        raise InputError(f"Nothing was queued. {describe_faults(error)}") from error


def describe_faults(error: ValidationError) -> str:
    faults = (
        f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}"
        for each in error.errors()[:5]
    )
    return "; ".join(fault.removeprefix(": ") for fault in faults) + "."
