"""The archive's commands, whole, and the same calls in process."""

from functools import partial

from benchmarks.interfaces.stage import HINDLOG, Stage, Timings
from benchmarks.measuring import median_seconds, run, timed
from hindlog import Archive


def time_commands(stage: Stage) -> Timings:
    general = {
        "--help": ["--help"],
        "ingest, nothing new": ["ingest"],
        "search --by-session": ["search", stage.word, "--by-session"],
        "search --regex, no match": ["search", "--regex", r"zq\d{9}x"],
        "sessions": ["sessions"],
        "sql": ["sql", "select surface, count(*) from messages group by 1"],
        "config": ["config"],
        "forget --text --dry-run": ["forget", "--text", "zq-absent-text", "--dry-run"],
    }
    for name, arguments in general.items():
        yield name, stage.command(*arguments)
    yield "doctor", stage.command("doctor", fine=(0, 1))
    for description, session in stage.sessions.items():
        for arguments in (["show"], ["prompt"], ["lost"], ["export"]):
            yield f"{arguments[0]}, {description}", stage.command(*arguments, session)
        yield f"show SESSION:SEQ, {description}", stage.command("show", f"{session}:9")
        yield f"prompt SESSION N, {description}", stage.command("prompt", session, 2)


def time_api(stage: Stage) -> Timings:
    with Archive() as archive:
        calls = {"search": partial(archive.search, stage.question), "sessions": archive.sessions}
        for description, session in stage.sessions.items():
            calls |= {
                f"show around an event, {description}": partial(archive.show, f"{session}:9"),
                f"prompt, {description}": partial(archive.prompt, session, 2),
                f"lost, newest compaction, {description}": partial(archive.lost, session, last=1),
            }
        for name, call in calls.items():
            yield f"API: {name}", median_seconds(call)


def time_rewrites(stage: Stage) -> Timings:
    """Once each and last, because they change the archive."""
    yield "reindex", timed(run, HINDLOG, "reindex")[0]
    session = next(iter(stage.sessions.values()))
    yield "forget --session", timed(run, HINDLOG, "forget", "--session", session, "--yes")[0]
