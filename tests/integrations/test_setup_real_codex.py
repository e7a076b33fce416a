"""The real Codex CLI, when it is installed, against a mock model on loopback."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hindlog.paths import agent_home, hindlog_home
from tests.helpers import run

CODEX = shutil.which("codex")
pytestmark = pytest.mark.skipif(not CODEX, reason="needs the Codex CLI on PATH")

CONFIG = """model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
model_auto_compact_token_limit = 50000
analytics.enabled = false
feedback.enabled = false
otel = {{exporter = "none", trace_exporter = "none", metrics_exporter = "none"}}

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"

[features]
"""
ONLINE_FEATURES = """api_key_model_discovery apps browser_use computer_use daemon_auto_start daemon_updates
image_generation in_app_updates model_catalog_lookup plugin_sharing plugins remote_plugin
skill_mcp_dependency_install system_proxy_fallback tool_suggest unbounded_connection_retries
workspace_dependencies"""
SEARCH = {
    "type": "function_call",
    "call_id": "call_1",
    "namespace": "mcp__hindlog",
    "name": "history_search",
    "arguments": '{"query": "heron"}',
}
ANSWER = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Noted."}]}


class Model(BaseHTTPRequestHandler):
    """Gives the queued replies, each with a count of tokens, and then plain answers."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        item, tokens = self.server.replies.pop(0) if self.server.replies else (ANSWER, 10)
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response", "usage": usage}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


@pytest.fixture
def ask(tmp_path):
    """Runs one Codex session after `setup codex`, and returns the last request that the model got."""
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    features = "".join(f"{name} = false\n" for name in ONLINE_FEATURES.split())
    agent_home("codex").mkdir()
    (agent_home("codex") / "config.toml").write_text(CONFIG.format(port=server.server_port) + features)
    hindlog_home().mkdir()
    (tmp_path / "notes.md").write_text("Deploy on Tuesdays.")
    (hindlog_home() / "config.toml").write_text(f"[snapshot]\nfiles = ['{tmp_path / 'notes.md'}']\n")
    run("setup", "codex", "--yes")
    wanted = (
        "PATH",
        "SYSTEMROOT",
        "HOME",
        "USERPROFILE",
        "HINDLOG_HOME",
        "DSH_HOME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
    )
    environment = {name: os.environ[name] for name in wanted if name in os.environ}

    def session(project, prompt, *flags, replies=()):
        server.requests, server.replies = [], list(replies)
        (tmp_path / project).mkdir(exist_ok=True)
        command = [CODEX, "exec", "--skip-git-repo-check", *flags, prompt]
        subprocess.run(command, cwd=tmp_path / project, env=environment, input=b"", check=True, timeout=40)
        return server.requests[-1]

    yield session
    server.shutdown()
    server.server_close()


def test_codex_finds_its_own_projects_history(ask):
    ask("shop", "The heron port is 7431.")
    ask("other", "The heron port is 9999.")
    request = ask("shop", "Which port was it?", replies=[(SEARCH, 10)])
    [result] = [str(item["output"]) for item in request["input"] if item["type"] == "function_call_output"]
    assert "port is 7431" in result and "port is 9999" not in result
    assert "history-recall" in str(request) and "memory-cleanup" in str(request)
    assert "Deploy on Tuesdays." not in str(request)  # Setup does not trust the hook for the user.


def test_a_trusted_hook_gives_the_notes_and_after_a_compaction_the_card(ask):
    def hook_text(replies):
        # Codex's own switch for automation; it holds for one run, and the only hook is ours.
        request = ask("shop", "Never touch heron-7.", "--dangerously-bypass-hook-trust", replies=replies)
        [text] = [str(item) for item in request["input"] if "Deploy on Tuesdays." in str(item)]
        return text

    assert "history_search" not in hook_text([])
    assert "history_search" in hook_text([(SEARCH, 60_000)])
