"""Decides who gets an answer, and what a browser may do with it. Every request passes through here."""

import secrets
from collections.abc import Iterable
from urllib.parse import parse_qs

from hindlog.web.asgi import App, Message, Receive, Scope, Send

HOST = "127.0.0.1"
SIGN_IN = "/-/sign-in"


class Guard:
    def __init__(self, app: App, port: int, script_hashes: Iterable[str]) -> None:
        self._app = app
        self._token = secrets.token_urlsafe(32)
        self._cookie = f"hindlog_{port}={self._token}"  # Browsers share a host's cookies between its ports.
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self.link = f"http://{HOST}:{port}{SIGN_IN}?token={self._token}"
        self._single_use: list[str] = []
        scripts = " ".join(f"'{digest}'" for digest in script_hashes)
        # Datasette's pages are full of inline styles, but no style can reach another origin.
        policy = (
            f"default-src 'none'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
            "frame-ancestors 'none'"
        )
        self._headers = {
            b"content-security-policy": policy.encode(),
            b"referrer-policy": b"no-referrer",
            b"x-content-type-options": b"nosniff",
            b"cache-control": b"no-store",
            b"cross-origin-resource-policy": b"same-origin",
            b"cross-origin-opener-policy": b"same-origin",
        }

    def single_use_link(self) -> str:
        """For a browser's command line, which other users of the machine can read."""
        self._single_use.append(token := secrets.token_urlsafe(32))
        return self.link.replace(self._token, token)

    def _signs_in(self, offered: list[str]) -> bool:
        used = [token for token in self._single_use if _holds(offered, token)]
        self._single_use = [token for token in self._single_use if token not in used]
        return bool(used) or _holds(offered, self._token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await self._handle(scope, receive, self._hardened(send))

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if not self._is_ours(headers):
            await _answer(send, 403, "Requests from other sites are refused. Paste the link into a new tab.")
        elif scope["method"] not in ("GET", "HEAD"):
            await _answer(send, 405, "This server is read-only.", {"allow": "GET, HEAD"})
        elif scope["path"] == SIGN_IN and self._signs_in(_tokens(scope)):
            cookie = f"{self._cookie}; Path=/; HttpOnly; SameSite=Strict"
            await _answer(send, 303, "Signed in.", {"location": "/", "set-cookie": cookie})
        elif not _holds(headers.get("cookie", "").split(";"), self._cookie):
            await _answer(send, 403, "Open the link that `hindlog serve` printed.")
        else:
            # Datasette needs no cookie, and fails on malformed ones that other local servers have set.
            kept = [header for header in scope["headers"] if header[0] != b"cookie"]
            await self._app({**scope, "headers": kept}, receive, send)

    def _is_ours(self, headers: dict[str, str]) -> bool:
        host = headers.get("host", "").lower()
        return (
            host in self._hosts
            and headers.get("origin") in (None, f"http://{host}")
            and headers.get("sec-fetch-site") in (None, "none", "same-origin")  # "same-site" is any port.
        )

    def _hardened(self, send: Send) -> Send:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                kept = [pair for pair in message.get("headers", ()) if pair[0].lower() not in self._headers]
                message = {**message, "headers": [*kept, *self._headers.items()]}
            await send(message)

        return send_hardened


def _tokens(scope: Scope) -> list[str]:
    return parse_qs(scope["query_string"].decode("latin-1")).get("token", [])


def _holds(offered: list[str], secret: str) -> bool:
    return any(secrets.compare_digest(text.strip().encode(), secret.encode()) for text in offered)


async def _answer(send: Send, status: int, text: str, headers: dict[str, str] | None = None) -> None:
    named = {"content-type": "text/plain; charset=utf-8", **(headers or {})}
    encoded = [(name.encode(), value.encode()) for name, value in named.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": f"{text}\n".encode()})
