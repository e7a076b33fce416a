"""The part of the DSH reader that notes what each request to the model held."""

import orjson

from hindlog.sources.dsh.content import block_texts
from hindlog.sources.dsh.state import DshLog
from hindlog.sources.reader import Record, count, optional_string, string
from hindlog.sources.records import Part, Request

_CLOSING_INSTRUCTION = "DSH does not log the closing instruction of a compaction request."
_FAILED_COMPACTION = "This compaction failed, and DSH does not log what a failed compaction sent."


class Requests(DshLog):
    def _cut_request(self, seq: int, usage: object = None) -> None:
        if request := self.request:
            request.cut = request.cut or seq
            _set_usage(request, usage)
            self.add_request(request)

    def _request_header(self, seq: int, record: Record) -> None:
        header = record["data"]["header"]
        parts = [Part("tools", orjson.dumps(header.get("tools") or []).decode())]
        if system := optional_string(header.get("system")):
            parts.append(Part("system", system))
        self.state.header, self.state.model = seq, optional_string(header.get("config", {}).get("model"))
        self._log_only(seq, record, None, parts)
        if (request := self.request) and request.cut is None:
            request.header, request.model = seq, self.state.model
            self.add_request(request)

    def _title_request(self, seq: int, record: Record) -> None:
        data = record["data"]
        texts = [text for message in data["messages"] for text in block_texts(message["content"])]
        parts = [Part("system", string(data.get("system", ""))), *(Part("injected", text) for text in texts)]
        model = optional_string(data.get("route", {}).get("model"))
        self._log_only(seq, record, "user", parts)
        self.add_request(Request(seq, "title", seq, model, header=seq, members=[seq]))

    def _announce(self, seq: int, record: Record) -> None:
        self.state.announced = [count(hidden) for hidden in record["data"].get("shadowedSeqs", ())]
        self.state.announced_at = seq

    def _summary(self, seq: int, record: Record) -> None:
        data, state = record["data"], self.state
        self._announce(seq, record)
        if texts := [text for text in block_texts(data["summary"]) if text]:
            self._log_only(seq, record, "assistant", [Part("summary", text) for text in texts])
            state.unapplied_summary = seq
        system = self.context.seqs[:1] if state.system_seqs else []
        model = optional_string(data.get("model"))
        members = system + [member for member in state.announced if member not in system]
        request = Request(seq, "compaction", seq, model, state.header, members, _CLOSING_INSTRUCTION)
        _set_usage(request, data.get("usage"))
        self.add_request(request)

    def _compaction_end(self, seq: int, record: Record) -> None:
        if record["data"].get("error"):
            self.add_request(Request(seq, "compaction", seq, self.state.model, None, [], _FAILED_COMPACTION))


def _set_usage(request: Request, usage: object) -> None:
    if isinstance(usage, dict):
        request.cached_tokens = cached = count(usage.get("cacheReadTokens"))
        request.input_tokens = count(usage.get("inputTokens")) + cached + count(usage.get("cacheWriteTokens"))
        request.output_tokens = count(usage.get("outputTokens"))
