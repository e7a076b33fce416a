"""The audit's rules on invented entries. The expected classes are model-labelled."""

import pytest

from hindlog.memory.audit.coverage import is_restated, uncovered
from hindlog.memory.audit.marks import is_protected, is_receipt
from hindlog.memory.audit.relations import relate
from hindlog.memory.audit.wording import Wording

PAIRS = {
    "duplicate": """
        Invoices are sent on the first day of each month. | Invoices are sent on the first day of every month
        The linter needs Node 20 to start. | The linter requires Node 20 to start.
        周报要在周五下班之前发给组长。 | 周报需要在周五下班前发给组长
        Icons are cached on disk; photos stay in S3. | Photos stay in S3; icons are cached on disk.
        We water the ferns on Fridays. | On Fridays we water the ferns.
    """,
    "contained": """
        Drinks oat milk in coffee. | Drinks oat milk in coffee, and never takes sugar.
        测试环境每晚重建。 | 测试环境每晚重建，重建期间不要提交任务。
        The kiln fires at 1200 degrees. | The kiln fires at 1200 degrees for stoneware glazes.
    """,
    "superseded": """
        The team wiki lives on Confluence under Platform. | The team wiki moved to Notion under Platform.
        例会在周二上午十点开。 | 例会改到周四上午十点开。
        We deploy the shop with Capistrano. | We no longer deploy the shop with Capistrano.
    """,
    "contradiction": """
        The upload limit is 25 MB per file. | The upload limit is 100 MB per file.
        Squash commits when merging feature branches. | Don't squash commits when merging feature branches.
        Enable telemetry in nightly builds. | Disable telemetry in nightly builds.
        Prefers pytest over unittest. | Prefers unittest over pytest.
        The default shell is zsh on the laptop. | The default shell is fish on the laptop.
        Pass -v to the backup script. | Pass -V to the backup script.
        The freezer is set to -18 degrees. | The freezer is set to 18 degrees.
        Copy the assets from staging to production. | Copy the assets from production to staging.
        日志保留三十天。 | 日志保留九十天。
        提交前要运行格式化工具。 | 提交前不要运行格式化工具。
        用户喜欢深色主题。 | 用户喜欢浅色主题。
        Prefers tabs over four spaces. | Prefers four spaces over tabs.
        Run cp a.txt b.txt | Run cp b.txt a.txt
        Python 3.11 is the default here. | Python 3.12 is the default here.
        The API times out after 30 s and is retried. | The API times out after 60 s and is retried.
        Standup is in room 12. | Standup is in room 14.
    """,
    "related": """
        Tabs are used for indentation. | Spaces are used for indentation.
    """,
    None: """
        Host alpha runs Debian 12 with 64 GB of memory. | Host bravo runs Debian 11 with 32 GB of memory.
        The billing service listens on port 8001. | The search service listens on port 8002.
        Alice is the reviewer for schema changes. | Bob is the reviewer for frontend changes.
        三楼会议室的投影仪用 HDMI 线。 | 五楼会议室的投影仪用 VGA 线。
        The cat eats twice a day. | Backups are encrypted with age.
    """,
}


@pytest.mark.parametrize(
    ("kind", "pair"),
    [(kind, line.strip()) for kind, lines in PAIRS.items() for line in lines.strip().split("\n")],
)
def test_pairs_are_classed(kind, pair):
    relation = relate(*map(Wording, pair.split(" | ")))
    assert (relation and relation.kind) == kind


@pytest.mark.parametrize(
    ("text", "by", "left"),
    [
        (
            "[2025-01-01] Redis is on 6379. Its replica is on 6380.",
            ["Redis is on 6379."],
            ["Its replica is on 6380."],
        ),
        ("Redis needs TLS.", ["Redis is on 6379 and needs TLS."], []),
        ("Never rebase main.", ["Rebase main. Never push tags."], ["Never rebase main."]),
        ("Redis is on 6380.", ["Redis is on 6379. Valkey is on 6380."], ["Redis is on 6380."]),
        ("Prefers tea over coffee.", ["Prefers coffee over tea."], ["Prefers tea over coffee."]),
        ("日志保留三十天，之后压缩。", ["日志保留三十天。"], ["之后压缩。"]),
        ("Ask Noor.", [], ["Ask Noor."]),
    ],
)
def test_uncovered_clauses(text, by, left):
    assert uncovered(text, by) == left


@pytest.mark.parametrize(
    ("text", "by"),
    [
        ("Force-push to main.", "Never force-push to main."),
        ("On staging, use port 2.", "On staging, use port 1. On live, use port 2."),
        ("Needs Python 3.1", "Needs Python 3.11"),
        ("Sync to the NAS.", "Sync from the NAS."),
        ("缓存可用。", "缓存不可用。"),
    ],
)
def test_shared_words_are_no_restatement(text, by):
    assert not is_restated(Wording(text), Wording(by))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Consolidated five memory entries about deploys into one.", True),
        ("Removed 3 stale entries today.", True),
        ("记忆整理完成，删除了四条过时内容。", True),
        ("Removed 3 duplicate entries from /etc/hosts.", False),
        ("Fixed the memory leak: removed the image cache.", False),
        ("Never delete memories that were merged by hand.", False),
        ("已合并的分支一周后删除。", False),
    ],
)
def test_receipts(text, expected):
    assert is_receipt(text) == expected


def test_protection():
    assert all(map(is_protected, ["Do not delete: the only key.", "Awaiting user confirmation.", "请勿删除"]))
    assert not is_protected("Delete old branches monthly.")
