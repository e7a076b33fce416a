"""The lines around the notes. Each begins with `[` and the marker, which no note's text can."""

import re
from collections.abc import Sequence

from hindlog.text.times import local_time

_WORDING = {
    "en": {
        "begin": "begin: the user's long-term notes. Consult them; do not recite them.",
        "file": "file: {label}",
        "modified": ", modified {time}",
        "cut": "cut: {left} bytes not shown. To find them use history_search or `hindlog search`.",
        "left out": "left out for space: {names}. To find them use history_search or `hindlog search`.",
        "unreadable": "could not be read: {names}",
        "more": "{count} files in all",
        "end": "end",
    },
    "zh": {
        "begin": "开始：以下是用户的长期笔记。请参考，不必复述。",
        "file": "文件：{label}",
        "modified": "，修改于 {time}",
        "cut": "已截断：另有 {left} 字节，可用 history_search 或 `hindlog search` 查找。",
        "left out": "因篇幅未收录：{names}。可用 history_search 或 `hindlog search` 查找。",
        "unreadable": "无法读取：{names}",
        "more": "共 {count} 个文件",
        "end": "结束",
    },
}
_NAMED = 3


class Frame:
    def __init__(self, marker: str, language: str) -> None:
        self._marker, self._wording = " ".join(marker.split()) or "NOTES", _WORDING[language]
        self._imitation = re.compile(rf"\[(?=\s*{re.escape(self._marker)})", re.IGNORECASE)

    def harmless(self, text: str) -> str:
        return self._imitation.sub("(", text)

    def line(self, name: str, **values: object) -> str:
        return f"[{self._marker} {self._wording[name].format(**values)}]\n"

    def heading(self, label: str, modified: int | None) -> str:
        when = self._wording["modified"].format(time=local_time(modified)) if modified else ""
        return self.line("file", label=label + when)

    def footnote(self, name: str, labels: Sequence[str]) -> str:
        """Bounded, however many files there are."""
        more = [self._wording["more"].format(count=len(labels))] if len(labels) > _NAMED else []
        return self.line(name, names="; ".join([*labels[:_NAMED], *more])) if labels else ""
