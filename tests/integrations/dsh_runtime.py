"""The real DSH runtime, talking to a scripted model on loopback."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from time import perf_counter

# Telemetry, the web and the account: nothing may leave the machine.
_OFF = (
    "session-telemetry-otel session-log-deepseek plugin-package-inventory-deepseek tool-web "
    "web-search-deepseek web-fetch-http web-deepseek-api llm-deepseek-account deepseek-account"
)
SMALL_WINDOW = [
    {"id": "llm-deepseek", "config": {"models": [{"id": "deepseek-flash", "contextWindow": 40_000}]}},
    {"id": "compaction-basic", "config": {"maxTokens": 512, "retainTokens": 50, "headroomTokens": 512}},
]


class Model(ThreadingHTTPServer):
    """Each step takes the next reply of `script`: `text`, a `tool` and its `input`, or an `error`.

    A reply with `full` claims that the context is nearly used up, so DSH compacts before the next step.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.steps, self.compactions, self.times = [], [], [], []
        self.summary = {"text": "They talked."}

    def reply(self, body, is_compaction):
        if is_compaction:
            self.compactions.append(body)
            return self.summary
        if not body.get("tools"):
            return {"text": "A title"}
        self.steps.append(body)
        self.times.append(perf_counter())
        return self.script.pop(0) if self.script else {"text": "Noted."}

    def system(self, step=-1):
        system = self.steps[step]["system"]
        return system if isinstance(system, str) else "".join(block["text"] for block in system)

    def tools(self):
        return {tool["name"] for tool in self.steps[-1]["tools"]}

    def tool_result(self):
        """The newest one's text, and whether it is an error."""
        blocks = (block for message in self.steps[-1]["messages"] for block in message["content"])
        result = [block for block in blocks if block["type"] == "tool_result"][-1]
        return "".join(part["text"] for part in result["content"]), result.get("is_error", False)

    def instruction(self):
        return self.compactions[-1]["messages"][-1]["content"][-1]["text"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = self.server.reply(body, "x-deepseek-harness-compact" in self.headers)
        self.send_response(400 if "error" in reply else 200)
        self.send_header("content-type", "application/json" if "error" in reply else "text/event-stream")
        self.end_headers()
        if "error" in reply:
            error = {"type": "invalid_request_error", "message": reply["error"]}
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
            return
        if "tool" in reply:
            block = {
                "type": "tool_use",
                "id": f"c{len(self.server.steps)}",
                "name": reply["tool"],
                "input": {},
            }
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply["text"]}
        stop = "tool_use" if "tool" in reply else "end_turn"
        events = {
            "message_start": {"message": {"usage": {"input_tokens": 36_000 if reply.get("full") else 1}}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}},
            "message_stop": {},
        }
        for kind, fields in events.items():
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())


@contextmanager
def running_dsh(project, rows=(), patches=()):
    """Yields the runtime and its model. `rows` are applied after the files in `patches`."""
    from deepseek_harness import DeepSeekHarness

    home = Path(os.environ["DSH_HOME"])
    overlay = home / "test.patch.yml"
    off = [{"id": name, "disabled": True} for name in _OFF.split()]
    overlay.write_text(json.dumps([*off, *SMALL_WINDOW, *rows]))
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.02], daemon=True).start()
        try:
            with DeepSeekHarness(
                dsh_home=str(home),
                cwd=str(project),
                patches=tuple(map(str, [*patches, overlay])),
                model="deepseek-flash",
                max_tokens=1024,
                api_key="unused",
                base_url=f"http://127.0.0.1:{model.server_port}",
                env={"DSH_TELEMETRY_DISABLED": "1"},
                request_timeout_seconds=60,
            ) as dsh:
                yield dsh, model
        finally:
            model.shutdown()
