"""Builds logs in DSH's older formats, which `DshLog` does not write."""

import json

from tests.helpers import write_log

TOOLS = [{"name": "read", "description": "Read a file.", "parameters": {"type": "object"}}]


def text(words):
    return [{"type": "text", "text": words}]


class OldLog:
    def __init__(self, version, session_id="old", **header):
        self.version, self.seq = version, 0
        self.rows = [{"type": "session", "version": version, "id": session_id, "createdAt": 1000, **header}]

    def event(self, type_, data, time=2000, **envelope):
        self.rows.append({"type": type_, "seq": self.seq, "time": time, "data": data, **envelope})
        self.seq += 1
        return self.seq - 1

    def chunks(self, *texts):
        data = {"index": 0, "dt": [1] * (len(texts) - 1), "texts": texts}
        self.rows.append({"type": "text-chunks", "seq0": self.seq, "time0": 2000, "data": data})
        self.seq += len(texts)

    def user(self, words, source=None, operation="append"):
        message = {"id": words, "role": "user", "content": text(words), "source": source or {"kind": "user"}}
        return self.event("user/message", message, surfaceOp=operation)

    def ask(self, words):
        self.event("step/start", {})
        seq = self.user(words)
        header = {"config": {"model": "m"}, "tools": TOOLS, "system": "Be brief."}
        self.event("request/header", {"header": header})
        return seq

    def answer(self, *deltas):
        usage = {"inputTokens": 10, "cacheReadTokens": 5, "outputTokens": 3}
        if self.version < 2:
            self.chunks(*deltas)
            self.event("assistant/chunk", {"chunk": {"type": "usage", "usage": usage}})
        message = {"id": "".join(deltas), "role": "assistant", "content": text("".join(deltas))}
        seq = self.event("assistant/message", {"message": message, "usage": usage}, surfaceOp="append")
        self.event("step/end", {})
        return seq

    def checkpoint(self, words, first, last):
        suffix = "Seq" if self.version >= 3 else ""
        operation = {"op": "replace", f"start{suffix}": first, f"end{suffix}": last}
        return self.user(words, {"kind": "plugin", "plugin": "compact"}, operation)

    def lines(self):
        return [json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in self.rows]

    def save(self, folder):
        name = f"session.v{self.version}.jsonl" if self.version else "session.jsonl"
        return write_log(folder, b"".join(self.lines()), name)
