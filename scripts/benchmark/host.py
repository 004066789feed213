"""A static host that behaves as GitHub Pages does, counts what it sends, and can be slowed."""

import gzip
import hashlib
import mimetypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

_COMPRESSED_IN_TRANSIT = {".css", ".html", ".js", ".json", ".mjs", ".svg", ".txt", ".wasm"}
_CHUNK_BYTES = 8192
_SLOW_BITS_PER_S, _SLOW_ROUND_TRIP_S = 10e6, 0.04


class Host(ThreadingHTTPServer):
    """Serves a folder from memory. Every connection shares one line."""

    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}/"
        files = (path for path in folder.rglob("*") if path.is_file())
        self.bodies = {path.relative_to(folder).as_posix(): in_transit(path) for path in files}
        self.tags = {name: hashlib.sha256(body).hexdigest() for name, body in self.bodies.items()}
        self.sent: list[str] = []  # the files whose bodies went out
        self.fresh_for_s = 600
        self.bits_per_s: float | None = None
        self.round_trip_s = 0.0
        self._line = threading.Lock()
        self._free_at = 0.0

    @contextmanager
    def slowed(self) -> Iterator[None]:
        """A class's Wi-Fi: 10 Mbit/s, with 40 ms a round trip."""
        self.bits_per_s, self.round_trip_s = _SLOW_BITS_PER_S, _SLOW_ROUND_TRIP_S
        try:
            yield
        finally:
            self.bits_per_s, self.round_trip_s = None, 0

    def wait_for_line(self, size: int) -> None:
        """Take this many bytes' turn."""
        if self.bits_per_s:
            with self._line:
                # A thread that woke late may catch up a little, or the line would run slow.
                start = max(self._free_at, time.monotonic() - 0.005)
                self._free_at = done = start + 8 * size / self.bits_per_s
            time.sleep(max(0.0, done - time.monotonic()))


def in_transit(path: Path) -> bytes:
    """A file as it crosses the network."""
    content = path.read_bytes()
    return gzip.compress(content, 6, mtime=0) if path.suffix in _COMPRESSED_IN_TRANSIT else content


@contextmanager
def hosting(folder: Path) -> Iterator[Host]:
    """Serve until the block ends."""
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Host
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        host, name = self.server, self.path.partition("?")[0].lstrip("/")
        time.sleep(host.round_trip_s)
        if name not in host.bodies:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        tag = f'"{host.tags[name]}"'
        unchanged = self.headers["If-None-Match"] == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", tag)
        self.send_header("Cache-Control", f"max-age={host.fresh_for_s}")
        if unchanged:
            self.end_headers()
        else:
            self._send_body(name)

    def _send_body(self, name: str) -> None:
        body = self.server.bodies[name]
        self.server.sent.append(name)
        self.send_header(
            "Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream"
        )
        self.send_header("Content-Length", str(len(body)))
        if Path(name).suffix in _COMPRESSED_IN_TRANSIT:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        step = _CHUNK_BYTES if self.server.bits_per_s else max(1, len(body))
        for start in range(0, len(body), step):
            chunk = body[start : start + step]
            self.server.wait_for_line(len(chunk))
            self.wfile.write(chunk)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""
