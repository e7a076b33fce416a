"""Finds the files, commands, errors and identifiers that a text or a tool call names."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hindlog.text.tokens import without_controls


class Fact(NamedTuple):
    kind: str  # prompt, file, command, error or identifier
    text: str


_LONGEST = 240
_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|java|kt|scala|swift|cc|cpp|hpp|cs|rb|php|lua|dart|sh"
    "|ps1|bat|sql|html|css|scss|md|mdx|rst|txt|tex|json|jsonl|yaml|yml|toml|ini|cfg|conf|xml|csv|tsv|lock|log"
    "|proto|tf|gradle|pdf|png|jpg|svg|docx|xlsx|db|sqlite|zip|gz|pem"
)
# Chinese is written without spaces, so a name ends where ASCII does.
_NAME = re.compile(r"https?://[\w./%?=&#:~+@-]+|(?:\b[A-Z]:(?=[\\/]))?[\w./\\~@#-]{4,}", re.ASCII)
_CHINESE_PATH = re.compile(
    rf"(?<![A-Za-z0-9_./-])[A-Za-z0-9_./-]{{0,120}}/[\w-]{{0,30}}?[\u4e00-\u9fff][\w/-]{{0,60}}\.(?:{_EXTENSIONS})(?![a-z])"
)
_FILE = re.compile(
    rf"(?:.*[\\/])?(?:[\w.@-]*\w\.(?:{_EXTENSIONS})|\w{{2,}}\.[ch]|\.env(?:\.\w+)?|\.\w+(?:rc|ignore)"
    r"|Dockerfile|Makefile|go\.mod)|(?:~|\.\.?|/etc)/[\w./-]*\w"
)
_NOT_A_FILE = re.compile(
    r"(?i)(?:^|[\\/])(?:node_modules|site-packages|__pycache__|\.git)[\\/]|^(?:(?:node|next|vue)\.js"
    r"|console\.log|process\.env|(?:self|this|res|response)\.(?:json|db|log|lock))$"
)
_IDENTIFIER = re.compile(
    r"https?://.+|#\d{3,7}|v?\d+\.\d+\.\d+(?:[.-]\w+)*|(?!UTF-|SHA-|ISO-)[A-Z]{2,}(?:-[A-Z]+)*(?:-\d+)+"
    r"|(?=.*\d)(?=.*[a-f])(?:[0-9a-f]{7,40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
)
_CODE_NAME = re.compile(
    r"_*[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+[A-Z]*"
)
_ERROR_WORDS = (
    "rror",
    "ERR",
    "xception",
    "FAIL",
    "atal",
    "FATAL",
    "panic",
    "denied",
    "not found",
    "No such",
    "refused",
    "timed out",
    "错",
    "失败",
    "异常",
)
_ERROR = re.compile(
    r"\b(?:[A-Z]\w{0,60}(?:Error|Exception)|[Ee]rror(?:\[\w+\]| [A-Z]+\d+)?|[Ff]atal|panic): +\S"
    r"|\b(?:ERROR|FATAL|FAILED|FAIL|ERR!)[\]:]? +[^\s=]|[Pp]ermission denied|command not found|No such file"
    r"|[Cc]onnection (?:refused|timed out)|(?:错误|报错|失败|异常)[:：] *\S"
)
_SOURCE_LINE = re.compile(
    r"[\s\d:|→+-]*(?:(?:raise|throw|except|catch|return|print|def|class|if)\b|#|//|log\w*\.)"
)
_QUOTED_COMMAND = re.compile(
    r"(?:`|^\$ )((?:sudo|git|gh|npm|npx|pnpm|yarn|bun|node|pip|uv|python3?|pytest|ruff|mypy|cargo|go|make|mvn"
    r"|gradle|dotnet|docker|kubectl|helm|terraform|psql|curl|ssh|bash|sh|rm|\./[\w./-]+) [^`\n]+)",
    re.MULTILINE,
)
_LEADING_CD = re.compile(r"^cd \S+ *(?:&&|;)\s*")
_COMMAND_KEYS = ("command", "cmd")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "filename", "file")


def text_facts(text: str) -> Iterator[Fact]:
    text = without_controls(text)
    yield from _names(text)
    if "`" in text or "$ " in text:
        for command in _QUOTED_COMMAND.findall(text):
            yield _command(command)
    if any(word in text for word in _ERROR_WORDS):
        yield from _errors(text)


def call_facts(arguments: str) -> Iterator[Fact]:
    """What a call ran and which files it was about. The contents that it wrote are left out as noise."""
    try:
        values = json.loads(arguments, strict=False)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        yield from file_facts(arguments)
        return
    for key, value in values.items():
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = value[2] if len(value) == 3 and value[1] in ("-c", "-lc") else " ".join(value)
        if not isinstance(value, str) or not value.strip():
            continue
        value = value.encode("utf-8", "replace").decode()
        if key in _COMMAND_KEYS:
            command = _command(value)
            yield command
            yield from _names(command.text)
        elif key in _PATH_KEYS or (key == "path" and _FILE.fullmatch(value[-_LONGEST:])):
            yield Fact("file", value)
        elif len(value) <= _LONGEST and "\n" not in value:
            yield from _names(value)


def file_facts(text: str) -> Iterator[Fact]:
    return (fact for fact in _names(text) if fact.kind == "file")


def _names(text: str) -> Iterator[Fact]:
    if not text.isascii() and "/" in text:
        yield from (Fact("file", path) for path in _CHINESE_PATH.findall(text))
    for name in dict.fromkeys(_NAME.findall(text)):
        if len(name) <= _LONGEST:
            yield from _classify(name)


@lru_cache(maxsize=1 << 16)
def _classify(name: str) -> tuple[Fact, ...]:
    name = name.rstrip(".:-?").lstrip("@")
    if _IDENTIFIER.fullmatch(name):
        return (Fact("identifier", name),)
    if _FILE.fullmatch(name):
        return () if _NOT_A_FILE.search(name) else (Fact("file", name),)
    if "/" in name or "\\" in name:
        return ()
    return tuple(
        Fact("identifier", piece)
        for piece in name.split(".")
        if len(piece) > 6 and _CODE_NAME.fullmatch(piece) and not piece.endswith(("Error", "Exception"))
    )


def _command(text: str) -> Fact:
    return Fact("command", _shortened(_LEADING_CD.sub("", text.strip()).partition("\n")[0]))


def _errors(text: str) -> Iterator[Fact]:
    for line in text.splitlines():
        if (found := _ERROR.search(line)) and not _SOURCE_LINE.match(line):
            # A message that begins with its marker drops the time or prose before it, and so is listed once.
            is_headed = len(line) - found.start() > 24 or found.start() > _LONGEST // 2
            yield Fact("error", _shortened(line[found.start() :] if is_headed else line).strip("`"))


def _shortened(text: str) -> str:
    """Cut between words, because half a word would not be found again in the context."""
    text = text.strip()
    if len(text) <= _LONGEST:
        return text
    return (re.sub(r"[A-Za-z0-9_\xc0-\u052f]+$", "", text[:_LONGEST]).rstrip() or text[:_LONGEST]) + "…"
