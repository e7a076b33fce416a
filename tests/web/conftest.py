"""A signed-in client in this process, and a real server with real Chromium."""

import asyncio
import os
import shutil
import socket
import threading

import httpx
import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from hindlog.web.app import build_app

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def get(archive):
    app = build_app(archive.path, 8123)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1:8123")

    def get(url, language="en", **parameters):
        return asyncio.run(client.get(url, headers={"accept-language": language}, params=parameters or None))

    get(app.link)
    return get


@pytest.fixture
def page(archive):
    """A signed-in tab on the home page. A script error or a request to another origin fails the test."""
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with socket.create_server(("127.0.0.1", 0)) as listener, sync_playwright() as playwright:
        port = listener.getsockname()[1]
        app = build_app(archive.path, port)
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        tab = browser.new_page(base_url=f"http://127.0.0.1:{port}", locale="en-GB")
        tab.set_default_timeout(15_000)
        faults = []
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: f"127.0.0.1:{port}/" in request.url or faults.append(request.url))
        tab.goto(app.link)
        yield tab
        browser.close()
        server.should_exit = True
        thread.join()
    assert faults == []
