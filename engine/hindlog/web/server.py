"""Runs the app on a loopback socket, in a process of its own."""

import errno
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from hindlog.errors import InputError
from hindlog.web.guard import HOST


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"Port {port} {cause}. Choose another, or leave out --port.") from error


def run(path: Path, listener: socket.socket, announce: Callable[[str], None]) -> None:
    _skip_installed_plugins()
    import uvicorn

    from hindlog.web.app import build_app

    app = build_app(path, listener.getsockname()[1])
    # An access log would hold the token and what was searched for.
    config = uvicorn.Config(
        app, log_level="error", access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    announce(app.link)
    uvicorn.Server(config).run([listener])


def _skip_installed_plugins() -> None:
    """Datasette imports every installed plugin as it loads. This flag is 0.65's only switch for that."""
    vars(sys)["_called_from_test"] = True
    try:
        import_module("datasette.plugins")
    finally:
        del vars(sys)["_called_from_test"]
