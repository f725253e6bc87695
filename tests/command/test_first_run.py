"""Downloads from a Maven mirror on this machine, which serves real pinned jars."""

import http.server
import os
import subprocess
import sys
import threading

import pytest

from pigunit_py.runtime import jars, stack

GROUP = "pigunit"  # three small jars
FETCH = f"""
import sys
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import jars
try:
    print(*jars.fetch({GROUP!r}), sep="\\n")
except PigkitError as error:
    sys.exit(str(error))
"""


class Mirror(http.server.ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), Handler)
        self.cache = cache
        self.files = {}
        for jar, path in zip(stack.pinned(GROUP), jars.fetch(GROUP)):
            group, artifact, version = jar.coordinate.split(":")
            self.files[f"/maven/{group.replace('.', '/')}/{artifact}/{version}/{path.name}"] = (
                path.read_bytes()
            )
        self.served = []
        self.halfway = lambda: True  # says whether to send the second half

    def start_fetch(self):
        url = f"http://name:secret@127.0.0.1:{self.server_port}/maven/"
        env = {
            **os.environ,
            "PIGKIT_CACHE": str(self.cache),
            "PIGKIT_MAVEN_MIRROR": url,
            "NO_PROXY": "127.0.0.1",
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", FETCH], env=env, **pipes)

    def assert_fetched(self, process):
        paths, complaint = process.communicate(timeout=60)
        assert process.returncode == 0, complaint
        assert [read(path) for path in paths.splitlines()] == list(self.files.values())

    def complaint(self):
        process = self.start_fetch()
        _, said = process.communicate(timeout=60)
        assert process.returncode == 1 and "Traceback" not in said
        return said


def read(path):
    with open(path, "rb") as file:
        return file.read()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path)
        if body is None or self.headers["Authorization"] != "Basic bmFtZTpzZWNyZXQ=":
            self.send_error(404)
            return
        self.server.served.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        if self.server.halfway():
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "cache") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_first_runs_at_once_download_each_jar_once_and_later_runs_nothing(mirror):
    for process in [mirror.start_fetch() for _ in range(3)]:
        mirror.assert_fetched(process)
    mirror.assert_fetched(mirror.start_fetch())
    assert sorted(mirror.served) == sorted(mirror.files)


def test_a_run_killed_in_mid_download_leaves_a_working_cache(mirror):
    reached, killed = threading.Event(), threading.Event()
    mirror.halfway = lambda: (reached.set(), killed.wait(60), False)[-1]
    with mirror.start_fetch() as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    mirror.halfway = lambda: True
    mirror.assert_fetched(mirror.start_fetch())
    assert list(mirror.cache.rglob("*.partial")) == []


def test_a_broken_connection_leaves_a_working_cache(mirror):
    mirror.halfway = lambda: False
    assert "Cannot download" in mirror.complaint()
    mirror.halfway = lambda: True
    mirror.assert_fetched(mirror.start_fetch())


def test_a_jar_with_other_bytes_is_refused(mirror):
    path = next(iter(mirror.files))
    mirror.files[path] += b"!"
    assert "not the pinned" in mirror.complaint()
    assert list(mirror.cache.rglob(path.rpartition("/")[2])) == []


def test_a_jar_that_the_mirror_lacks_is_named_without_the_password(mirror):
    mirror.files.popitem()
    said = mirror.complaint()
    assert f"Cannot download {stack.pinned(GROUP)[-1].coordinate}" in said and "secret" not in said
