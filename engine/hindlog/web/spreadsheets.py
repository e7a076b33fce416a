"""Keeps every cell of a CSV export from being read as a formula."""

import re

from hindlog.web.asgi import App, Message, Receive, Scope, Send

_CELL = re.compile(r'(?:"[^"]*")+|[^,\r\n]+')
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def without_formulas(app: App) -> App:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        is_export = False

        async def send_as_text(message: Message) -> None:
            nonlocal is_export
            if message["type"] == "http.response.start":
                is_export = message["status"] == 200 and scope["path"].endswith(".csv")
            elif is_export and message.get("body"):
                # Datasette sends each row as one message, so no cell is ever split.
                message = {**message, "body": _CELL.sub(_as_text, message["body"].decode()).encode()}
            await send(message)

        await app(scope, receive, send_as_text)

    return wrapped


def _as_text(match: re.Match[str]) -> str:
    cell = match[0]
    start = int(cell.startswith('"'))
    if _FORMULA.match(cell, start) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return f"{cell[:start]}'{cell[start:]}"
    return cell
