"""The English and Chinese words that the audit's rules know. Any other word is taken to matter."""

import re

NOT = "¬"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split("/") for group in text.split()]


FILLERS = _words(
    "a an the and then that which it its this these those of do does did please also just very really"
    " is are be been being am has have 的 了 请 也 都 就 会 很 着 和"
)
COPULAS = _words("is are be am has have : = 是 为")
NEGATIONS = _words(
    "no not never none nor neither cannot without avoid avoids forbidden prohibited"
    " 不 不要 不得 没 没有 无 未 勿 别 非 禁止 严禁 避免 从不 绝不 切勿"
)
FALSE_NEGATIONS = _words(
    "不同 不过 不错 不仅 不断 无线 无论 未来 非常 除非 别的 别名 别人 分别 特别 区别 级别 类别 识别"
)

# The first word of each group stands for the others.
SYNONYMS = {
    word: group[0]
    for group in _groups(
        "store/keep/kept/save/hold/persist need/require run/execute use/employ prefer/like/favour/favor"
        " delete/remove start/begin/launch reply/answer/response/respond folder/directory every/each"
        " repo/repository db/database config/configuration short/brief/concise before/prior write/written"
        " 用/使用/采用 要/需要/必须 存储/保存/存放 运行/执行 喜欢/偏好/偏爱 删除/移除 目录/文件夹"
        " 回答/回复 简洁/简短 前/之前 后/之后 二/两"
        " 0/zero 1/one 2/two 3/three 4/four 5/five 6/six 7/seven 8/eight 9/nine 10/ten 11/eleven 12/twelve"
    )
    for word in group
}
OPPOSITES = _groups(
    "enable/disable on/off true/false before/after allow/deny allow/block accept/reject include/exclude"
    " start/stop open/close add/delete public/private prefer/dislike prefer/hate love/hate work/fail"
    " safe/unsafe available/unavailable need/optional always/sometimes min/max </> to/from"
    " 开/关 启/禁 启/停 前/后 上/下 大/小 多/少 增/减 喜欢/讨厌 允许/拒绝 成功/失败"
)
# What stands before the first of these in a sentence is its subject.
VERBS = _words(
    "store need run use prefer delete start set listen live work take go send read write return serve expire"
    " default accept allow deploy build install call point contain support want must should can will always"
    " speak get put make cost open close connect require target depend happen love hate drink eat"
    " 是 为 用 在 要 有 叫 住 每 存储 运行 喜欢 讨厌 监听 设置 部署 默认 支持 位于"
)
# A name or number beside one of these says which thing is meant.
PLACES = _words(
    "room host server node machine floor building office site cluster project repo branch environment"
    " tenant customer team device printer service db 号 室 楼 房间 主机 服务器 节点 项目 环境 分支 集群"
)
CHANGE = re.compile(
    r"\b(?:no longer|any ?more|now|instead|from now on|as of|supersed\w+|obsolete|outdated|deprecated"
    r"|(?:replac|mov|switch|chang|migrat|renam|upgrad|updat|retir)ed|replaces|formerly|previously)\b"
    r"|改[为成用到]|换[为成用到]|[迁搬]移?[到至]|过时|废弃|弃用|作废|不再|取代|现在|现已|已改|更新为|调整为|升级到",
    re.IGNORECASE,
)
