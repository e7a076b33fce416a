"""One question to the user's own OpenAI-compatible endpoint."""

import json
import re
from typing import Any

from hindlog.config import DraftSettings
from hindlog.errors import ConfigError, NetworkError
from hindlog.memory.http import request

_MOST_BYTES = 4 << 20
_SHORTEST_SECRET = 8  # Local servers take dummy keys such as `x`, which any text may hold.


class Endpoint:
    def __init__(self, settings: DraftSettings) -> None:
        for name in ("endpoint", "model"):
            if not getattr(settings, name).strip():
                raise ConfigError(f"No {name} is set. Run `hindlog config set memory.draft.{name} VALUE`.")
        self._settings, self._key = settings, settings.key.strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ConfigError("memory.draft.key holds a space or a character that no key has. Set it again.")

    def test(self) -> None:
        """Sends nothing of the user's."""
        self._complete([{"role": "user", "content": "Reply with the one word: OK"}])

    def ask_for_json(self, instructions: str, material: str) -> Any:
        messages = [("system", instructions), ("user", self._without_key(material))]
        choice = self._complete([{"role": role, "content": content} for role, content in messages])
        finish, content = choice.get("finish_reason"), choice["message"].get("content")
        if finish == "content_filter" or choice["message"].get("refusal"):
            raise NetworkError("The model refused, so nothing was queued.")
        if finish not in ("stop", None):
            raise NetworkError("The model's reply was cut off, so nothing was queued.")
        try:
            bare = re.sub(r"(?s)\A\s*<think>.*?</think>", "", content).strip()
            answer = json.loads(bare.removeprefix("```json").strip("`"))
        except (ValueError, TypeError, RecursionError):
            raise NetworkError("The model's reply is not JSON, so nothing was queued.") from None
        if self._without_key(text := json.dumps(answer)) != text:
            raise NetworkError("The reply repeats your API key, so nothing was queued.")
        return answer

    def _complete(self, messages: list[dict[str, str]]) -> dict[str, Any]:
        base, mark, query = self._settings.endpoint.strip().partition("?")
        body = request(
            "POST",
            f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}",
            seconds=self._settings.timeout_seconds,
            most_bytes=_MOST_BYTES,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            json={"model": self._settings.model, "messages": messages},
        )
        try:
            choice = json.loads(body)["choices"][0]
            return {**choice, "message": {**choice["message"]}}
        except (ValueError, LookupError, TypeError, RecursionError):
            raise NetworkError("The answer is no chat completion. Check memory.draft.endpoint.") from None

    def _without_key(self, text: str) -> str:
        if len(self._key) < _SHORTEST_SECRET:
            return text
        return text.replace(self._key, "[key]").replace(json.dumps(self._key)[1:-1], "[key]")
