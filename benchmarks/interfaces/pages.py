"""The web pages, from a real server, while an ingest writes to the same archive."""

import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

import httpx

from benchmarks.interfaces.stage import HINDLOG, Stage, Timings
from benchmarks.measuring import median_seconds, run
from hindlog import Archive


def time_pages(stage: Stage) -> Timings:
    with web_client() as client, _ingesting(stage):
        yield "search command, during the ingest", stage.search_seconds()
        for name, address in _addresses(stage):
            yield f"page: {name}", median_seconds(lambda url: client.get(url).raise_for_status(), address)


def _addresses(stage: Stage) -> Iterator[tuple[str, str]]:
    yield from {"home": "/", "sessions": "/sessions", "diagnostics": "/diagnostics"}.items()
    yield "search, common word", f"/search?q={quote(stage.word)}"
    yield "search, question", f"/search?q={quote(stage.question)}"
    for description, session in stage.sessions.items():
        with Archive(read_only=True) as archive:
            middle = (requests := archive.requests(session))[len(requests) // 2]
        views = {
            "reader": f"?at={middle.seq}",
            "summaries": "/summaries",
            "context": "/context",
            "requests": "/prompt",
            "one request": f"/prompt/{middle.number}",
        }
        yield from ((f"{view}, {description}", f"/session/{session}{tail}") for view, tail in views.items())


@contextmanager
def web_client() -> Iterator[httpx.Client]:
    with subprocess.Popen([HINDLOG, "serve", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = httpx.URL(server.stdout.readline().split()[1])
            with httpx.Client(base_url=link.join("/"), trust_env=False, timeout=60) as client:
                client.get(link)
                yield client
        finally:
            server.terminate()


@contextmanager
def _ingesting(stage: Stage) -> Iterator[None]:
    """Reads copies of the corpus, one after another, for as long as the pages are timed."""
    finished = threading.Event()
    copy = stage.scratch / "copy"
    shutil.copytree(stage.logs, copy)

    def ingest() -> None:
        while not finished.is_set():
            run(HINDLOG, "ingest", copy)
            for path in copy.rglob("*.*"):
                path.touch()

    thread = threading.Thread(target=ingest)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        shutil.rmtree(copy)
