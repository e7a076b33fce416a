"""Two ingests, a watcher, a server, searches, reindexing and backups at once, while the logs change."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import httpx

from benchmarks.faults.checks import expect_like_fresh, expect_sound, fresh_contents
from benchmarks.faults.logs import Logs
from benchmarks.faults.stage import PATIENCE_SECONDS, Stage

_PAGES = ("/", "/search?q=the", "/sessions", "/diagnostics", "/memory")


def crowd(stage: Stage, seconds: float, megabytes: float):
    logs, stop, numbers = Logs(stage, megabytes), Event(), count()
    watcher, server = stage.start("ingest", "--watch"), stage.start("serve", "--no-open")

    def command(*arguments: str):
        output = stage.run(*arguments).stdout
        stage.done[arguments[0]] += 1
        return output

    def back_up():
        command("backup", folder := stage.scratch / f"backup-{next(numbers)}")
        expect_sound(stage, folder, settled=False)

    def browse():
        for page in _PAGES:
            status = client.get(page).status_code
            stage.expect(status == 200, f"the page {page} gave {status}")
            stage.done["pages"] += 1

    def change():
        changes = [logs.grow] * 12 + [logs.shrink, logs.move] * 3 + [logs.copy, logs.vanish]
        stage.done[logs.change(*changes)] += 1

    def repeat(act, pause: float):
        act()
        while not stop.wait(pause):
            act()

    acts = [
        *[(lambda: command("ingest"), 0.2)] * 2,
        (lambda: json.loads(command("search", "the", "--json")), 0),
        (lambda: command("reindex"), 4),
        (back_up, 4),
        (browse, 0.5),
        (change, 0.05),
    ]
    try:
        link = httpx.URL(server.stdout.readline().split()[1])
        base = f"http://{link.host}:{link.port}"
        with (
            httpx.Client(base_url=base, trust_env=False, timeout=PATIENCE_SECONDS) as client,
            ThreadPoolExecutor(len(acts)) as pool,
        ):
            client.get(link)
            running = [pool.submit(repeat, *each) for each in acts]
            try:
                time.sleep(seconds)
            finally:
                stop.set()
            for each in running:
                each.result()
    finally:
        for process in (watcher, server):
            if process.poll() is None:
                process.kill()  # Not SIGINT, which the jobs that a shell puts in the background ignore.
            else:
                stage.faults.append(f"`{process.args[1]}` ended by itself")
        for process in (watcher, server):
            errors = stage.finish(process).stderr
            stage.expect("ingest failed" not in errors, errors[-600:])
    stage.expect_no_orphans()
    logs.complete()
    stage.run("ingest")
    expect_like_fresh(stage, fresh_contents(stage), logs.vanished)
