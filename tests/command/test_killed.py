"""After `kill -9` of pigkit, nothing that it started lives on."""

import subprocess
import sys
import time

import psutil
import pytest

from pigunit_py.runtime import image
from pigunit_py.runtime.docker import LABEL

# A JVM that is asked to stop first, and then has to be killed, because its shutdown hook never ends.
STUBBORN = """
import time
from java.lang import Runtime, Thread
Runtime.getRuntime().addShutdownHook(Thread(lambda: (open('asked', 'w').close(), time.sleep(300))))
open('started', 'w').close()
time.sleep(300)
"""
OWNER = f"""
import pathlib, sys
from pigunit_py.runtime import compiler, launcher
with launcher.choose(docker=sys.argv[1] == "docker").start(
    compiler.JYTHON_MAIN,
    ["-B", "-c", {STUBBORN!r}],
    cwd=pathlib.Path.cwd(),
    java_options=["-XX:TieredStopAtLevel=1", "-Dpython.cachedir.skip=true"],
    leftovers=[pathlib.Path("left over")],
) as process:
    process.wait()
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("where", ["here", "docker"])
def test_the_jvm_is_stopped_and_its_leftovers_deleted(tmp_path, request, where):
    if where == "docker":
        request.getfixturevalue("docker")
    (tmp_path / "left over").mkdir()
    (tmp_path / "left over/link").symlink_to(tmp_path)
    with subprocess.Popen([sys.executable, "-c", OWNER, where], cwd=tmp_path) as owner:
        wait_until(lambda: (tmp_path / "started").exists() or owner.poll() is not None)
        started = psutil.Process(owner.pid).children(recursive=True)
        owner.kill()
    wait_until(lambda: all(map(has_ended, started)))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["asked", "started"]
    if where == "docker":
        assert image.docker("ps", "--all", "--quiet", f"--filter=label={LABEL}={owner.pid}").stdout == ""
