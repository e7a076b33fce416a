"""The pages' words. Templates are written in English; the files here give the Chinese, a page each."""

import tomllib
from functools import cache
from pathlib import Path

_AGENT_NAMES = {"dsh": "DSH", "claude": "Claude Code", "codex": "Codex", "tavern": "Tavern"}


def language_of(accept_language: str) -> str:
    """Browsers list languages in order of preference."""
    wanted = (entry.strip()[:2].lower() for entry in accept_language.split(","))
    return next((language for language in wanted if language in ("en", "zh")), "en")


@cache
def chinese() -> dict[str, str]:
    files = sorted(Path(__file__).parent.glob("*.zh.toml"))
    return {
        english: text for file in files for english, text in tomllib.loads(file.read_text("utf-8")).items()
    }


def translate(language: str, english: str, /, **values: object) -> str:
    text = chinese().get(english, english) if language == "zh" else english
    text = _AGENT_NAMES.get(text, text)
    return text.format(**values) if values else text
