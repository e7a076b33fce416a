"""An HTTP server on this machine that gives one scripted answer."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.path, self.headers.get("Authorization"), body.decode()))
        server.answering.wait()
        data = server.body if isinstance(server.body, bytes) else json.dumps(server.body).encode()
        with suppress(OSError):
            self.send_response(server.status)
            for name, value in {"Content-Length": len(data), **server.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def loopback_server():
    """Set `status`, `headers` and `body`; clear `answering` to make it hang."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.status, server.headers, server.body = 200, {}, b""
        server.answering = threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
