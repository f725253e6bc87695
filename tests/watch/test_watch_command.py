"""The real command, with its output in a pipe. One JVM serves the whole story."""

import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from pigunit_py.engine import system_calls

LOAD = "a = LOAD '$INPUT' AS (n:int);"
STORE = "STORE b INTO '$OUTPUT';"
FILES = {
    "pytest.ini": "",
    "notes.txt": "",
    "plain/script.pig": f"{LOAD} b = FOREACH a GENERATE n + 1; {STORE}",
    "macro/script.pig": f"IMPORT 'more.pig'; {LOAD} b = more(a); {STORE}",
    "more.pig": "DEFINE more(a) RETURNS b { $b = FOREACH $a GENERATE n + 1; };",
    "jython/script.pig": f"REGISTER 'f.py' USING jython AS f; {LOAD} b = FOREACH a GENERATE f.f(n); {STORE}",
    "modern/script.pig": f"REGISTER 'f.py' USING python3 AS f; {LOAD} b = FOREACH a GENERATE f.f(n); {STORE}",
    "f.py": "import step\nfrom pigkit import outputSchema\n"
    "@outputSchema('n:int')\ndef f(n):\n    return n + step.SIZE\n",
    "step.py": "SIZE = 1\n",
}
TRIPLES = {"plain", "macro", "jython", "modern"}


class Watching:
    def __init__(self, folder, temporary):
        self.folder = folder
        self.process = subprocess.Popen(
            [sys.executable, "-Pm", "pigunit_py", "test", "--watch", "-v"],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(temporary), "PYTHONUNBUFFERED": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.lines = queue.SimpleQueue()
        threading.Thread(target=lambda: [*map(self.lines.put, self.process.stdout)], daemon=True).start()

    def save(self, name, text):
        """As many editors do, by renaming a new file over the old."""
        (draft := self.folder.parent / "draft").write_text(text)
        draft.rename(self.folder / name)

    def verdicts(self):
        self.text = ""
        while not (line := self.lines.get(timeout=120)).startswith("Waiting"):
            self.text += line
        return dict(re.findall(r"::(\w+) (PASSED|FAILED)", self.text))


@pytest.fixture
def watching(tmp_path, tmp_path_factory):
    folder = tmp_path / "project"
    rows = {
        f"{triple}/{name}": text for triple in TRIPLES for name, text in [("input", "1"), ("output", "2")]
    }
    for name, text in (FILES | rows).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    temporary = tmp_path_factory.mktemp("temporary")
    watching = Watching(folder, temporary)
    watching.temporary = temporary
    with watching.process:
        yield watching
        watching.process.kill()


def test_each_save_gets_the_verdict_of_a_fresh_run(watching, tmp_path):
    folder, save, verdicts = watching.folder, watching.save, watching.verdicts
    assert verdicts() == dict.fromkeys(TRIPLES, "PASSED")
    assert "4 passed in" in watching.text
    (jvm,) = [each for each in psutil.Process(watching.process.pid).children() if each.name() == "java"]

    save("plain/script.pig", "b = FOREACH;")
    assert verdicts() == {"plain": "FAILED"}
    save("more.pig", FILES["more.pig"].replace("+ 1", "+ 2"))
    assert verdicts() == {"macro": "FAILED", "plain": "FAILED"}  # so the summary hides no failure
    assert "Changed: more.pig" in watching.text and "2 failed in" in watching.text
    save("macro/output", "3")
    assert verdicts() == {"macro": "PASSED", "plain": "FAILED"}
    save("plain/script.pig", FILES["plain/script.pig"])
    assert verdicts() == {"plain": "PASSED"}

    save("notes.txt", "No triple reads this.")
    save("step.py", "SIZE = 2\n")
    assert verdicts() == {"jython": "FAILED", "modern": "FAILED"}
    save("step.py", "SIZE = 1\n")
    assert verdicts() == {"jython": "PASSED", "modern": "PASSED"}

    # A new triple, whose script lies outside the project.
    shutil.copytree(folder / "plain", tmp_path / "new")
    (tmp_path / "new/script.pig").rename(tmp_path / "outside.pig")
    (tmp_path / "new/case.toml").write_text("script = '../../outside.pig'")
    (tmp_path / "new").rename(folder / "new")
    assert verdicts() == {"new": "PASSED", "modern": "PASSED"}  # Python 3 lists the folder, to import from it
    (tmp_path / "outside.pig").unlink()
    assert verdicts() == {"new": "FAILED"}
    save("../outside.pig", FILES["plain/script.pig"])
    assert verdicts() == {"new": "PASSED"}

    # A file that a command only asks about.
    script = f"{LOAD} b = STREAM a THROUGH `sh stop.sh`; {STORE}"
    save("plain/stop.sh", f"cat > /dev/null; [ -e {tmp_path}/stop ] || echo 2")
    verdicts()
    save("plain/script.pig", script)
    assert verdicts() == {"plain": "PASSED"}
    if system_calls.is_available():
        save("../stop", "")
        assert verdicts() == {"plain": "FAILED"}

    assert jvm.is_running()
    started = psutil.Process(watching.process.pid).children(recursive=True)
    os.killpg(watching.process.pid, signal.SIGINT)
    assert watching.process.wait(60) == 130
    running = psutil.wait_procs(started, timeout=1)[1]
    assert [each for each in running if each.status() != psutil.STATUS_ZOMBIE] == []
    assert list(watching.temporary.iterdir()) == []
