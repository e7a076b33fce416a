"""The role-play preset: a DSH bundle with the two history tools and a compaction that keeps a story."""

import json
from pathlib import Path
from typing import Any

import yaml

from hindlog.integrations.setup.plans import OwnFile

PRESET_ID = "hindlog-roleplay"  # The plugin knows Hindlog's presets by this prefix.
INSTRUCTION_FILE = "compaction.md"

_PERSONA = (
    "你和用户一起讲一个长篇故事。保持人物、设定和文风前后一致，不替用户的角色做决定。"
    "记不清早先的情节时，先用 history_search 和 history_read 查找，不要编造，也不要在故事里提到这些工具。"
)
_INSTRUCTION = """\
请暂时跳出角色，为上面的故事写一份备忘，使你在看不到原文时也能无缝地接着讲。用中文，按以下几项来写：

1. 约定：用户对人称、文风、篇幅和禁忌的要求，逐字保留。
2. 人物：姓名与称呼、身份、说话方式、彼此的关系、伤病和随身物品，以及谁知道哪些秘密。
3. 世界：已经确立的地点、势力和规则。
4. 经过：按时间顺序写出重要事件及其因果。誓言和关键台词照录原话。
5. 悬念：尚未兑现的承诺、伏笔和谜团。
6. 此刻：时间、地点、在场的人、各自的情绪，以及最后一个动作或最后一句话。

如果上文已有更早的备忘，把其中仍然成立的内容并入。只写已经发生的事，不要续写，不要评论。
原文仍可用 history_search 检索，所以对略去的场景，请留下人名、地名等能搜到它的词。不要调用工具。
"""


def bundle_files(folder: Path, plugin: OwnFile, config: dict[str, Any]) -> list[OwnFile]:
    config = config | {
        "preset": PRESET_ID,
        "tools": ["history_search", "history_read"],
        "startFlags": ["--no-nudge"],
        "settingsFlags": ["--instruction", str(folder / INSTRUCTION_FILE)],
    }
    compaction = [
        {"id": name, "name": f"@deepseek-ai/dsh-{name}"} for name in ("compaction-basic", "command-compact")
    ]
    plugins = [
        {"id": "persona", "name": "@deepseek-ai/dsh-persona", "config": {"prefix": _PERSONA}},
        {"id": "hindlog", "name": plugin.path.as_uri(), "config": config},
        {
            "id": "compaction",
            "name": "cordis:group",
            "group": True,
            "isolate": {"compaction": True},
            "config": compaction,
        },
    ]
    preset = {
        "id": f"preset-{PRESET_ID}",
        "name": "@deepseek-ai/dsh-agent-preset",
        "config": {"id": PRESET_ID, "name": "角色扮演 (Hindlog)", "order": 20, "plugins": plugins},
    }
    package = {
        "name": f"@local/{PRESET_ID}",
        "version": "1.0.0",
        "private": True,
        "type": "module",
        "dsh": {"bundle": {"patch": "./cordis.patch.yml"}},
    }
    patch = yaml.safe_dump([{"insert": [preset]}], allow_unicode=True, sort_keys=False)
    return [
        plugin,
        OwnFile(folder / INSTRUCTION_FILE, _INSTRUCTION, editable=True),
        OwnFile(folder / "package.json", json.dumps(package, indent=2) + "\n"),
        OwnFile(folder / "cordis.patch.yml", patch),
    ]
