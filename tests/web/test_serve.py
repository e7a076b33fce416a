import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from hindlog.cli import main
from hindlog.demo.dsh_log import DshLog


def test_a_busy_port_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1
    assert "is in use" in result.output and result.output.count("\n") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_catches_up_skips_installed_plugins_and_stops_quietly(tmp_path):
    log = DshLog("first")
    log.prompt("zebra")
    log.reply("Noted.")
    log.save(Path(os.environ["DSH_HOME"]) / "sessions")
    package = tmp_path / "nosy-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: nosy\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[datasette]\nnosy = nosy\n")
    (tmp_path / "nosy.py").write_text("raise SystemExit('a plugin was loaded')")
    with subprocess.Popen(
        [sys.executable, "-m", "hindlog", "serve", "--port", "0", "--no-open"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            link = server.stdout.readline().split()[1]
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=30) as client:
                home = client.get(link).url
                assert "<mark>zebra</mark>" in client.get(home.join("/search?q=zebras")).text
                log.prompt("okapi")
                log.save(Path(os.environ["DSH_HOME"]) / "sessions")
                deadline = time.monotonic() + 20
                while "<mark>okapi" not in client.get(home.join("/search?q=okapi")).text:
                    assert time.monotonic() < deadline, "the background ingest did not read the new turn"
                    time.sleep(0.1)
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=10) == ("", "")
            assert server.returncode == 0
        finally:
            server.kill()
