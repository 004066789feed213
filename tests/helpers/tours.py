"""Runs a script of the test's own in Firefox or WebKit, with no driver. It posts what it sees."""

import json
import os
import queue
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from reader import PATIENCE_MS

from scripts.other_browsers import find_firefox, find_webkit

# Like Chromium, both ask for reduced motion, and do not optimise Python's WebAssembly.
_PREFERENCES = {
    "ui.prefersReducedMotion": 1,
    "javascript.options.wasm_optimizingjit": False,
    "network.dns.disabled": True,  # so that Firefox cannot call home
    "network.proxy.type": 0,
    "browser.preonboarding.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,  # or it opens its maker's notice in a tab
}
_GTK = "[Settings]\ngtk-enable-animations = false\n"
_WEBKIT = ["JSC_useOMGJIT=false", "WEBKIT_DISABLE_COMPOSITING_MODE=1"]  # there is no GPU
_PAGE = '<!doctype html><body><script type=module src="tour.js"></script>'


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/still/"):  # the site again, with a worker that does nothing
            self.path = self.path.removeprefix("/still")
            if self.path.endswith("/worker.js"):
                self.path = "/nothing.js"
        if self.path not in self.server.own_files:
            with suppress(ConnectionError):
                super().do_GET()
            return
        kind, text = self.server.own_files[self.path]
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        self.server.news.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def firefox(folder):
    """Its command, with a fresh profile in `folder`."""
    program = find_firefox() or pytest.skip("needs Firefox on PATH")
    lines = [f"user_pref({json.dumps(pair)[1:-1]});" for pair in _PREFERENCES.items()]
    (folder / "user.js").write_text("\n".join(lines))
    return [program, "--headless", "--no-remote", "--profile", folder]


def webkit(folder):
    """Likewise."""
    program = find_webkit() or pytest.skip("needs Debian's webkit2gtk-driver, xvfb and xauth")
    (folder / "gtk-3.0").mkdir()
    (folder / "gtk-3.0/settings.ini").write_text(_GTK)
    homes = [f"{name}={folder}" for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME")]
    return ["env", *homes, *_WEBKIT, "xvfb-run", "--auto-servernum", program]


@contextmanager
def touring(command, site, script, plan):
    """Yields a function that waits for the script's next post."""
    handler = partial(_Handler, directory=site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.news = queue.Queue()
        server.own_files = {
            "/": ("text/html", _PAGE),
            "/tour.js": ("text/javascript", script.read_text()),
            "/nothing.js": ("text/javascript", ""),
            "/plan": ("application/json", json.dumps(plan)),
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([*command, url], start_new_session=True) as process:
            try:
                yield partial(server.news.get, timeout=PATIENCE_MS / 1000)
            finally:
                os.killpg(process.pid, signal.SIGTERM)  # Xvfb then gives up its display's lock
                server.shutdown()
