"""Reads and edits a cordis.patch.yml. Only Hindlog's own characters change, and no tag is evaluated."""

import json
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

_STANDARD_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null"))


def with_plugin(text: str, entry: dict[str, Any]) -> str:
    """The patch with a row that inserts this plugin. One that is already there keeps its place."""
    rows = _rows(text)
    if found := _find(rows, entry["id"]):
        node = found[1]
        present = _plain(node)
        # Keys that the user added, such as `disabled` or a timeout, stay.
        config = present.get("config") if isinstance(present.get("config"), dict) else {}
        wanted = present | entry | {"config": config | entry["config"]}
        if wanted == present:
            return text
        changed = text[: node.start_mark.index] + _json(wanted) + text[_end(node) :]
    else:
        changed = _appended(text, rows, _json({"insert": [entry]}))
    return _verified(text, changed, entry["id"], present=True)


def without_plugin(text: str, plugin_id: str) -> str:
    rows = _rows(text)
    if not rows or not (found := _find(rows, plugin_id)):
        return text
    row, entry = found
    inserted = _field(row, "insert")
    assert isinstance(inserted, SequenceNode)
    alone = len(inserted.value) == 1 and len(row.value) == 1
    changed = _removed(text, rows, row) if alone else _removed(text, inserted, entry)
    return _verified(text, changed, plugin_id, present=False)


def plugins(text: str) -> list[dict[str, Any]]:
    """The entries that the patch inserts, and its rows that change an entry, in the file's order."""
    rows = _rows(text)
    listed = (each for row in (rows.value if rows else ()) for each in _inserted(row) or [row])
    return [_plain(node) for node in listed if isinstance(node, MappingNode)]


def _rows(text: str) -> SequenceNode | None:
    try:
        # JSON may be indented with tabs, which PyYAML refuses.
        root = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)  # The error's own text quotes the file, keys and all.
        raise ValueError("it is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from error
    if root is None or (isinstance(root, ScalarNode) and root.start_mark.index == root.end_mark.index):
        return None
    if not isinstance(root, SequenceNode):
        raise ValueError("it is not a list of patches")
    return root


def _field(node: Node, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _inserted(row: Node) -> list[Node]:
    inserted = _field(row, "insert")
    return inserted.value if isinstance(inserted, SequenceNode) else []


def _find(rows: SequenceNode | None, plugin_id: str) -> tuple[Node, Node] | None:
    for row in rows.value if rows else ():
        for entry in _inserted(row):
            if (name := _field(entry, "id")) and name.value == plugin_id:
                return row, entry
    return None


def _plain(node: Node) -> Any:
    """A `!!js` expression becomes what DSH makes of it on loading."""
    if isinstance(node, MappingNode):
        return {str(key.value): _plain(value) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return [_plain(each) for each in node.value]
    if node.tag.endswith(":js"):
        return {"__jsExpr": node.value}
    return yaml.safe_load(node.value) if node.tag in _STANDARD_TAGS else node.value


def _json(value: Any) -> str:
    """JSON on one line is valid in a file of any style."""
    return json.dumps(value, ensure_ascii=False)


def _end(node: Any) -> int:
    """A block's own end lies past the comments that follow it."""
    while isinstance(node, CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _appended(text: str, rows: SequenceNode | None, row: str) -> str:
    if rows and not rows.value:
        start, end = rows.start_mark.index, rows.end_mark.index
        is_bare = text[start:end] == "[]" and rows.start_mark.column == 0
        return f"{text[:start]}- {row}{text[end:]}" if is_bare else text[: end - 1] + row + text[end - 1 :]
    if rows and rows.flow_style:
        end = _end(rows.value[-1])
        return f"{text[:end]}, {row}{text[end:]}"
    end, indent = (rows.end_mark.index, rows.start_mark.column) if rows else (len(text), 0)
    line_break = "\n" * (text[:end][-1:] not in ("", "\n"))
    return f"{text[:end]}{line_break}{' ' * indent}- {row}\n{text[end:]}"


def _removed(text: str, sequence: SequenceNode, item: Node) -> str:
    start, end = item.start_mark.index, _end(item)
    position = sequence.value.index(item)
    if sequence.flow_style:
        if position:
            before = _end(sequence.value[position - 1])
            return text[:before] + text[before:start].replace(",", "", 1).rstrip(" ") + text[end:]
        rest = text[end:].lstrip()
        return text[:start] + (rest[1:] if rest.startswith(",") else text[end:])
    dash = text.rindex("-", 0, start)
    if len(sequence.value) == 1:  # DSH wants a list, even an empty one.
        return f"{text[:dash]}[]{text[end:]}"
    if text[end : end + 1] == "\n":
        dash, end = text.rfind("\n", 0, dash) + 1, end + 1
    return text[:dash] + text[end:]


def _verified(before: str, after: str, plugin_id: str, present: bool) -> str:
    def others(text: str) -> Iterator[str]:
        return (repr(entry) for entry in plugins(text) if entry.get("id") != plugin_id)

    try:
        if list(others(before)) == list(others(after)) and bool(_find(_rows(after), plugin_id)) == present:
            return after
    except (ValueError, RecursionError):
        pass
    raise ValueError("its layout cannot be changed safely")
