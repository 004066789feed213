"""Every lesson goes live in Firefox, and computes there what it computes here."""

import json
import os
import queue
import signal
import subprocess
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from lessons_under_test import SLUGS
from reader import PATIENCE_MS

from lessons.kit.content import load_content
from lessons.kit.lesson import load_lesson
from scripts.firefox import find_firefox

pytestmark = pytest.mark.xdist_group("firefox")

PLAN = [
    {
        "slug": slug,
        "afresh": slug in (SLUGS[0], "load"),  # the others are reached by a link
        "settings": load_content(slug).experiments[0].settings,
    }
    for slug in SLUGS
]
OWN_FILES = {
    "/": (
        "text/html",
        '<iframe width=360 height=740></iframe><script type=module src="tour.js"></script>',
    ),
    "/tour.js": ("text/javascript", Path(__file__).with_name("firefox_tour.js").read_text()),
    "/plan": ("application/json", json.dumps(PLAN)),
}
# With no name lookups, Firefox cannot call home.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "browser.preonboarding.enabled": False,
}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path not in OWN_FILES:
            with suppress(ConnectionError):
                super().do_GET()
            return
        kind, text = OWN_FILES[self.path]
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


@pytest.fixture(scope="module")
def seen(built_site, tmp_path_factory):
    firefox = find_firefox() or pytest.skip("needs Firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    lines = [f"user_pref({json.dumps(pair)[1:-1]});" for pair in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    handler = partial(Handler, directory=built_site.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.news = queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        command = [firefox, "--headless", "--no-remote", "--profile", profile, url]
        with subprocess.Popen(command, start_new_session=True) as process:
            try:
                return {slug: server.news.get(timeout=PATIENCE_MS / 1000) for slug in SLUGS}
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                server.shutdown()


@pytest.mark.parametrize("lesson", PLAN, ids=SLUGS)
def test_it_goes_live_and_answers_a_change(seen, lesson):
    there = seen[lesson["slug"]]
    assert (there["state"], there.get("faults")) == ("live", [])
    here = json.dumps(dict(load_lesson(lesson["slug"]).at(**lesson["settings"]).readouts()))
    assert there["readouts"] == json.loads(
        here, parse_float=lambda n: pytest.approx(float(n), rel=1e-5)
    )
