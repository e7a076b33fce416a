"""What an entry's own words say about it: that it must stay, or that it only reports a clean-up."""

import re

_PROTECTED = re.compile(
    r"\b(?:(?:do not|don['’]t|never|must not|not to) (?:ever )?(?:be )?"
    r"(?:delet|remov|archiv|touch|merg|edit|prun|chang|modif)"
    r"|keep (?:this|forever|permanently)|leave (?:this|as is)|pinned\b"
    r"|(?:await\w*|pending|waiting (?:for|on)|until) (?:\w+ ){0,2}(?:user|confirm|approv|decision))"
    r"|\[(?:protected|keep)\]"
    r"|(?:勿|不要|不得|不可|不能|不许|禁止|别)(?:删|动|改|修改|归档|合并|清理|移除)"
    r"|[待等].{0,4}(?:确认|决定|拍板|裁决)|永久保留|务必保留"
)
_TIDYING = re.compile(
    r"merg|archiv|remov|delet|consolidat|dedup|de-dup|prun|clean|tid[yi]|purg|trimm|sweep|swept|combin|audit"
    r"|合并|归档|删|清理|整理|去重|精简|移除|整合|巡检"
)
_MEMORY = re.compile(
    r"\bmemories\b|\bmemory (?:entr|item|note|file|store|clean|sweep|audit|hygiene|review|maint|consolid|tid)"
    r"|\b(?:memory|user|key|claude)\.md\b"
    r"|\b(?:up|tidied|pruned|consolidated|deduplicated) (?:the |my )?memory\b(?! [a-z])"
    r"|记忆(?![体棉卡力])"
)
_ENTRIES = re.compile(
    r"\b(?:\d+|two|three|four|five|six|several|duplicate|stale|redundant) (?:[\w-]+ ){0,2}"
    r"(?:entries|entry|duplicates|notes)\b"
    r"(?! (?:from|in|of) (?!memory))|(?:[\d两二三四五六七八九十几] ?[条个]|重复|过时).{0,10}条目"
)
_REPORTED = re.compile(
    r"\b(?:(?:merg|archiv|remov|delet|consolidat|dedup\w*|prun|clean|tidi|purg|trimm|combin|finish|propos)ed"
    r"|swept|done|complete[d]?|suggest\w*|recommend\w*|consider|todo)\b|已|了|完成|完毕|建议"
)
_STANDING_RULE = re.compile(
    r"\b(?:always|never|must|whenever|before|when|prefers?|wants?|are|is (?!done|complete))\b"
    r"|每次|总是|不要|禁止|必须|之前|希望"
)


def is_protected(text: str) -> bool:
    """It asks to be left alone, or waits for the user. In doubt it does."""
    return bool(_PROTECTED.search(text.lower()))


def is_receipt(body: str) -> bool:
    """It reports or suggests a tidying of the memory itself, and so says nothing about the world."""
    text = body.lower()
    return bool(
        _TIDYING.search(text)
        and (_MEMORY.search(text) or _ENTRIES.search(text))
        and _REPORTED.search(text)
        and not _STANDING_RULE.search(text)
    )
