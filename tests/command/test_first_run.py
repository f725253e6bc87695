"""Downloads from a Maven mirror on this machine, which serves real pinned jars."""

import base64
import hashlib
import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import jars, repository, stack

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
        self.password = "secret"
        self.refusals = []  # the statuses to answer with, before any file is served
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
        credentials = base64.b64encode(f"name:{self.server.password}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {credentials}":
            return self.send_error(401)
        if self.server.refusals:
            return self.send_error(self.server.refusals.pop())
        if body is None:
            return self.send_error(404)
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


JUNIT = "junit:junit:4.13.2"


@pytest.fixture
def served(mirror, monkeypatch):
    """The mirror, for downloads in this process."""
    monkeypatch.setenv("PIGKIT_CACHE", str(mirror.cache))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(repository._RETRY, "backoff_factor", 0)
    mirror.address = f"127.0.0.1:{mirror.server_port}/maven"
    mirror.junit = mirror.files["/maven/junit/junit/4.13.2/junit-4.13.2.jar"]
    monkeypatch.setenv("PIGKIT_MAVEN_MIRROR", f"http://name:secret@{mirror.address}")
    return mirror


def refusal(coordinate=JUNIT):
    with pytest.raises(PigkitError) as raised:
        jars.from_maven(coordinate)
    return str(raised.value)


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (401, ["401 Unauthorized", "name and password"]),
        (403, ["403 Forbidden", "name and password"]),
        (404, ["404 Not Found"]),
        (503, ["503 Service Unavailable", "try later"]),
    ],
)
def test_an_answer_reads_as_what_it_is(served, status, words):
    served.refusals = [status] * 10
    said = refusal()
    assert [each for each in [JUNIT, *words] if each not in said] == []


def test_a_busy_mirror_is_asked_again(served):
    served.refusals = [503, 503]
    assert jars.from_maven(JUNIT).read_bytes() == served.junit


@pytest.mark.parametrize(
    "password", ["Kq/Zx", "Kq#Zx", "Kq?Zx", "Kq@Zx", "Kq:Zx", "Kq Zx", "Kq[Zx", "77/Zx", "KqéZx", "Kq%2FZx"]
)
def test_any_password_works_and_no_part_of_it_is_shown(served, monkeypatch, password):
    monkeypatch.setenv("PIGKIT_MAVEN_MIRROR", f"http://name:{password}@{served.address}")
    said = refusal()
    assert "401" in said and "Kq" not in said and "Zx" not in said
    served.password = password.replace("%2F", "/")
    assert jars.from_maven(JUNIT).read_bytes() == served.junit


@pytest.mark.parametrize(
    ("start", "cause"),
    [("name:Kq@", "must start with"), ("ftp://name:Kq@", "must start with"), ("http://name:K@q/Kq@", "%40")],
)
def test_nor_is_it_shown_from_a_url_that_cannot_be_read(served, monkeypatch, start, cause):
    monkeypatch.setenv("PIGKIT_MAVEN_MIRROR", start + served.address)
    said = refusal()
    assert cause in said and "Kq" not in said


def test_a_folder_serves_as_a_mirror(served, tmp_path, monkeypatch):
    folder = tmp_path / "my m@ven"
    monkeypatch.setenv("PIGKIT_MAVEN_MIRROR", folder.as_uri())
    file = folder / "junit/junit/4.13.2/junit-4.13.2.jar"
    assert f"there is no file {file}" in refusal()
    file.parent.mkdir(parents=True)
    file.write_bytes(served.junit)
    assert jars.from_maven(JUNIT).read_bytes() == served.junit


def test_a_jar_copied_in_by_hand_is_kept_and_a_damaged_one_replaced(served):
    jar = jars.from_maven(JUNIT)
    shutil.rmtree(served.cache)
    jar.parent.mkdir(parents=True)
    jar.write_bytes(served.junit)
    assert (jars.from_maven(JUNIT), len(served.served)) == (jar, 1)
    os.truncate(jar, 1000)
    assert (jars.from_maven(JUNIT).read_bytes(), len(served.served)) == (served.junit, 2)


def test_a_jar_with_no_pin_is_checked_against_the_repositorys_checksum(served):
    path = "/maven/org/example/tools/1.0/tools-1.0-all.jar"
    served.files[path] = b"<html>Please log in</html>"
    assert "is not a jar" in refusal("org.example:tools:1.0:all")
    served.files |= {path: served.junit, f"{path}.sha1": b"0" * 40}
    assert "SHA-1" in refusal("org.example:tools:1.0:all")
    served.files[f"{path}.sha1"] = hashlib.sha1(served.junit).hexdigest().encode() + b"  tools.jar\n"
    assert jars.from_maven("org.example:tools:1.0:all").read_bytes() == served.junit


@pytest.mark.parametrize(
    "coordinate", ["junit", "junit:junit", "a:b:../../1", "a:..:1", "a:b:1-SNAPSHOT", ""]
)
def test_what_is_no_released_jars_coordinate_is_refused(served, coordinate):
    assert not refusal(coordinate).startswith("Cannot download")
