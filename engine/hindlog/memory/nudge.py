"""The one line that tells an agent of its oversized memory.

It goes into a system prompt, so it holds no time, which would spoil the prompt's cache, and no entry's text.
"""

from hindlog.config import MemorySettings
from hindlog.errors import InputError
from hindlog.memory.entries import ARCHIVE, LOG
from hindlog.memory.status import DUE, PENDING, RECENT, Track

_WORDS = {
    "en": {
        "over": "Memory is over budget: {tracks}. ",
        "archives": "archives",
        "light": "clusters and the archive pre-screen first",
        "full": "every track in full",
        DUE: "A pass is due for {due}: audit ({depth}), classify the live entries, clear the archive, and"
        " submit one batch of proposals for the user to approve; only if there is nothing to propose, declare"
        " the pass complete. Aim for under {target} tokens.",
        PENDING: "Proposals await the user's review (`hindlog memory review`); do not propose more.",
        RECENT: "It had a pass recently, so none is due.",
    },
    "zh": {
        "over": "记忆超出预算：{tracks}。",
        "archives": "归档",
        "light": "先看相似条目和归档预筛",
        "full": "通读每条轨道",
        DUE: "{due} 需要整理：先审计（{depth}），给现有条目分类，清理归档，再一次性提交提案供用户审批；"
        "只有无可提议时才声明整理完成。尽量不超过 {target} 个 token。",
        PENDING: "已有提案等待用户审批（`hindlog memory review`），请勿再提。",
        RECENT: "最近已整理过，暂时无需处理。",
    },
}
LANGUAGES = tuple(_WORDS)


def nudge_line(tracks: list[Track], settings: MemorySettings, language: str) -> str:
    if language not in _WORDS:
        raise InputError(f"The nudge's language must be one of {', '.join(LANGUAGES)}.")
    words = _WORDS[language]
    over = [track for track in tracks if track.over and track.role != LOG]
    if settings.manual or not over:
        return ""
    sizes = (f"{words['archives'] if each.role == ARCHIVE else each.target} {each.usage}" for each in over)
    state = next(state for state in (DUE, PENDING, RECENT) if any(track.state == state for track in over))
    return (words["over"] + words[state]).format(
        tracks="; ".join(dict.fromkeys(sizes)),
        due=", ".join(track.target for track in over if track.due),
        depth=words[settings.audit_depth],
        target=settings.rounds.token_target,
    )
