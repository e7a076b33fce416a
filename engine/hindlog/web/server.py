"""Runs the app on a loopback socket, in a process of its own."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from hindlog.errors import InputError
from hindlog.web.guard import HOST


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"Port {port} {cause}. Choose another, or leave out --port.") from error
    # Otherwise the body of each answer waits 40 ms for the head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(path: Path, listener: socket.socket, announce: Callable[[str], None], open_browser: bool) -> None:
    _skip_installed_plugins()
    import uvicorn

    from hindlog.web.app import build_app

    # Where rich is installed, Datasette prints every 404 as a traceback, with the local variables.
    vars(import_module("datasette.handle_exception"))["rich"] = None
    app = build_app(path, listener.getsockname()[1])
    # An access log would hold the token and what was searched for.
    config = uvicorn.Config(
        app, log_level="error", access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    announce(app.link)
    if open_browser and _has_screen():
        threading.Thread(target=webbrowser.open, args=(app.single_use_link(),), daemon=True).start()
    uvicorn.Server(config).run([listener])


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )


def _skip_installed_plugins() -> None:
    """Datasette imports every installed plugin as it loads. This flag is 0.65's only switch for that."""
    vars(sys)["_called_from_test"] = True
    try:
        import_module("datasette.plugins")
    finally:
        del vars(sys)["_called_from_test"]
