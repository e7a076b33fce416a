"""SIGKILL at random moments. Each part goes on until so many kills have hit a running process."""

import shutil

from benchmarks.faults.checks import (
    contents,
    expect_like_fresh,
    expect_sound,
    files_holding,
    fresh_contents,
    rows,
    sessions_of_agents,
)
from benchmarks.faults.logs import Logs, write_chats
from benchmarks.faults.memory import Store
from benchmarks.faults.stage import Stage

SECRET = "zqxmarmaladezqx"
_KILLS_IN_A_ROW = 5


def _goes_on(stage: Stage, kills: int) -> bool:
    return stage.done["kills"] < kills and not stage.faults


def kill_ingests(stage: Stage, kills: int, megabytes: float):
    logs = Logs(stage, megabytes)
    stage.kill("writer.lock", "ingest", kind="first")
    fresh = contents(stage.home)

    def disturb():
        for _ in range(round(megabytes) + 3):
            logs.change(logs.shrink, logs.move, logs.move, logs.copy)

    while _goes_on(stage, kills):
        shutil.rmtree(stage.home)
        for _ in range(_KILLS_IN_A_ROW):
            if not (_goes_on(stage, kills) and stage.kill("writer.lock", "ingest", kind="first")):
                break
        stage.run("ingest")
        disturb()
        for _ in range(_KILLS_IN_A_ROW):
            if not _goes_on(stage, kills):
                break
            if stage.kill("writer.lock", "ingest", kind="again"):
                stage.done["kills of re-reads and merges"] += 1
            else:
                disturb()
        logs.complete()
        stage.run("ingest")
        expect_like_fresh(stage, fresh)
        logs.drop_copies()


def kill_forgets(stage: Stage, kills: int, megabytes: float):
    Logs(stage, megabytes)
    write_chats(stage, "private", "Hello.", f"The word is {SECRET}.", f"Again: {SECRET}")
    Store(stage, 2, SECRET)
    stage.run("memory", "approve", "--all", "--yes")
    stage.run("ingest")
    before, saved = contents(stage.home), shutil.copytree(stage.home, stage.scratch / "saved")
    choices = {"text": ("--text", SECRET), "time": ("--before", "2999-01-01")}
    afterwards: dict[str, dict] = {}
    while _goes_on(stage, kills):
        shutil.rmtree(stage.home)
        shutil.copytree(saved, stage.home)
        kind = stage.chance.choice(list(choices)) if kills > 2 else "text"
        command = ("forget", *choices[kind], "--yes")
        if not stage.kill("steward.lock", *command, kind=kind):
            afterwards[kind] = sessions_of_agents(contents(stage.home))
        elif (left := sessions_of_agents(contents(stage.home))) == afterwards[kind]:
            stage.done["kills after the commit"] += 1
            stage.run("ingest")
        else:
            stage.expect(left == sessions_of_agents(before), f"a killed forget by {kind} was half done")
            stage.run(*command)
        holders = files_holding(stage.home, SECRET)
        stage.expect(not holders, f"text forgotten by {kind} is still in {holders}")
        stage.expect(SECRET not in str(contents(stage.home)["texts"]), "forgotten text is still stored")
        expect_sound(stage, stage.home)


def kill_migrations(stage: Stage, kills: int):
    write_chats(stage, "short", "Hello.")
    fresh = fresh_contents(stage)
    commands = {"archive": ("ingest",), "steward": ("memory", "list")}
    while _goes_on(stage, kills):
        shutil.rmtree(stage.home)
        for kind, command in commands.items():
            if _goes_on(stage, kills):
                stage.kill("migrate.lock", *command, kind=kind)
        _create_at_once(stage, commands.values())
        expect_like_fresh(stage, fresh)
        stage.expect(rows(stage.home / "steward.db", "PRAGMA journal_mode") == [("wal",)], "no WAL mode")
    for _ in range(kills // 8 + 1):
        shutil.rmtree(stage.home)
        _create_at_once(stage, [*commands.values(), ("search", "hello")] * 2)
        expect_like_fresh(stage, fresh)
        stage.done["first starts of six at once"] += 1


def _create_at_once(stage: Stage, commands):
    for process in [stage.start(*command) for command in commands]:
        stage.finish(process)


def kill_approvals(stage: Stage, kills: int):
    store, verb = Store(stage, 8), "approve"
    while _goes_on(stage, kills):
        if verb == "approve" and (undone := store.having("undone")):
            stage.run("memory", "restore", *undone)
        ids = store.having("pending" if verb == "approve" else "applied")
        if ids and stage.kill("steward.lock", "memory", verb, *ids, "--yes", kind=f"{verb} {len(ids) > 3}"):
            stage.done[f"kills of {verb}"] += 1
            unfinished = rows(stage.home / "steward.db", "SELECT 1 FROM backups WHERE unfinished")
            stage.done["kills between backup and commit"] += bool(unfinished)
        store.expect_none_lost()
        store.expect_whole_proposals()
        verb = "undo" if len(store.having("applied")) > 4 else "approve"
    expect_sound(stage, stage.home)
