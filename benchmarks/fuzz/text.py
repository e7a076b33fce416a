"""Any string is a query, and masking loses nothing."""

from contextlib import suppress
from pathlib import Path

from benchmarks.fuzz.mutating import Target, with_words
from benchmarks.fuzz.seeds import dsh_logs
from hindlog import Archive
from hindlog.errors import InputError
from hindlog.text.placeholders import PLACEHOLDER
from hindlog.text.secret_rules import CONTEXT_RULES, SHAPE_RULES
from hindlog.text.secrets import Masker
from tests.helpers import write_log

_QUERIES = [
    '"the pool" OR conn*',
    "数据库是什么",
    "getOrderTotal src/pool.py",
    "pool on 5 May 2026",
    r"po+l\s(\w{2})",
]
_QUERY_WORDS = [
    *"\"“”*()[]{}|\\^$.+?'-:¦\0的ßİ½ﬁ㍿😀\u0301\u200b\u0e31",
    *(
        " OR ",
        " NEAR ",
        " the ",
        "pool",
        "什么",
        "(?i)",
        "(?<=",
        "{9999}",
        "\x1b[0m",
        " yesterday",
        " last week",
    ),
    *(
        " 9999-12-31",
        " 0000-01-01",
        " 99999999999 days ago",
        "2月30日",
        "去年",
        "上个月",
        " in March",
        "3天前",
    ),
]


def query(scratch: Path) -> Target:
    archive = Archive()
    archive.ingest(write_log(scratch / "logs", dsh_logs()[0]))

    def check(data: bytes) -> None:
        text = data.decode(errors="surrogateescape")  # As a command line's arguments are.
        if text.strip():
            archive.search(text, by_session=len(data) % 2 == 0)
        with suppress(InputError):
            archive.search(text, regex=True)

    return Target(check, [each.encode() for each in _QUERIES], with_words(_QUERY_WORDS), 2000)


def secrets(_: Path) -> Target:
    def check(data: bytes) -> None:
        text, masker = data.decode(errors="replace"), Masker(b"salt")
        masked = masker.mask(text.encode()).decode()
        assert PLACEHOLDER.sub(lambda found: masker.found.get(found[0], found[0]), masked) == text

    triggers = [trigger for rule in (*SHAPE_RULES, *CONTEXT_RULES) for trigger in rule.triggers]
    value = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    examples = [f"{trigger}{joint}{value}".encode() for trigger in triggers for joint in ("", "=", ": ")]
    return Target(check, examples, with_words([*triggers, value, *"=:\"'@ \n\\密é", "[secret:"]), 8000)
