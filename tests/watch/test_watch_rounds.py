"""Which triples a round runs. Rounds run in this process, on the JVM that is already warm."""

import shutil

import pytest

from pigunit_py import plugin
from pigunit_py.engine import system_calls
from pigunit_py.engine.sandboxed import Sandboxed
from pigunit_py.harness.session import Session
from pigunit_py.runtime import cache
from pigunit_py.watch.changes import Changes
from pigunit_py.watch.rounds import Rounds

COPY = "b = LOAD '$INPUT'; STORE b INTO '$OUTPUT';"
LOOK_UP = """REGISTER 'f.py' USING jython AS f;
a = LOAD '$INPUT'; b = FOREACH a GENERATE f.f(); STORE b INTO '$OUTPUT';"""


class Project:
    """Stands where the lender does, and notes what pytest runs."""

    def __init__(self, root, engine):
        self.root, self.engine, self.restarts = root, engine, 0
        self.changes = Changes()
        self.rounds = Rounds(self, self.changes)

    def start(self, *_):
        pass

    def close(self):
        self.restarts += 1

    def pytest_collection(self, session):
        Session.of(session.config).engine = self.engine

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self.outcomes[report.head_line] = report.outcome

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def triple(self, name, script=COPY, output="1"):
        for file, text in {"script.pig": script, "input": "1", "output": output}.items():
            self.write(f"{name}/{file}", text)

    def run(self, *options):
        self.outcomes = {}
        plain = ["-p", "no:cacheprovider", "-p", "no:hypothesispytest", "-p", "no:unraisableexception"]
        self.status = self.rounds.run([*plain, f"--basetemp={self.root}-evidence", *options])
        return self.outcomes

    def calls_for_round(self, name):
        return bool(self.rounds.note({str(self.root.joinpath(name).resolve())}))

    def round_after_save(self):
        while not self.rounds.note(self.changes.wait()):
            pass
        return self.run()


@pytest.fixture
def project(pig, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("PIGKIT_CACHE", str(cache.root()))
    project = Project(tmp_path / "project", plugin.session_of(pytestconfig).engine)
    project.write("pytest.ini", "")
    monkeypatch.chdir(project.root)
    yield project
    project.changes.close()


def test_triples_that_were_not_reached_stay_due(project):
    project.triple("a", output="2")
    project.triple("b")
    assert project.run("-x") == {"a": "failed"}
    project.write("a/output", "1")
    assert project.calls_for_round("a/output")
    assert project.run("-x") == {"a": "passed", "b": "passed"}


def test_a_failure_inside_a_triple_that_passed_is_not_hidden(project):
    project.triple("outer")
    project.triple("outer/more/inner", output="2")
    assert project.run() == {"outer": "passed", "inner": "failed"}
    assert project.run() == {"inner": "failed"}
    assert project.status == 1


@pytest.mark.parametrize(("name", "restarts"), [("pigkit.toml", 0), ("lib/extra.jar", 1)])
def test_settings_and_the_class_path_affect_every_triple(project, monkeypatch, name, restarts):
    project.triple("a")
    project.run()
    with monkeypatch.context() as patch:
        patch.setenv("PIG_CLASSPATH", "lib/extra.jar")
        assert not project.calls_for_round("notes.txt")
        assert project.calls_for_round(name)
    assert (project.run(), project.restarts) == ({"a": "passed"}, restarts)


READERS = {
    "python3": LOOK_UP.replace("jython", "python3"),
    "jython": LOOK_UP,
    "command": "a = LOAD '$INPUT'; b = STREAM a THROUGH `sh f.sh`; STORE b INTO '$OUTPUT';",
}


@pytest.mark.skipif(not system_calls.is_available(), reason="only Linux shows system calls")
@pytest.mark.parametrize("folder", ["data", "../outside"])
def test_any_file_that_a_triple_read_starts_its_round(project, folder):
    project.triple("plain")
    for name, script in READERS.items():
        project.triple(name, script)
        project.write(f"{name}/which", str(project.root / folder / name))
        project.write(f"{folder}/{name}", "1")
    project.write(
        "f.py",
        "from pigkit import outputSchema\n@outputSchema('n:int')\n"
        "def f():\n    return int(open(open('which').read()).read())",
    )
    project.write("f.sh", "cat > /dev/null; cat $(cat which)")
    assert set(project.run("--junit-xml=../report.xml").values()) == {"passed"}
    assert not project.calls_for_round("unread.txt")
    for name in READERS:
        project.write(f"{folder}/{name}", "1\n")
        assert project.round_after_save() == {name: "passed"}


@pytest.mark.parametrize("sees_every_use", [True, False])
def test_a_replaced_folder_is_still_watched(project, tmp_path, monkeypatch, sees_every_use):
    if not sees_every_use:
        monkeypatch.setattr(Sandboxed, "sees_every_use", False)
    macro = "DEFINE m(r) RETURNS s { $s = FOREACH $r GENERATE 1; };"
    project.write("../lib/m.pig", macro)
    project.triple(
        "a", f"IMPORT '{tmp_path}/lib/m.pig'; a = LOAD '$INPUT'; b = m(a); STORE b INTO '$OUTPUT';"
    )
    assert project.run() == {"a": "passed"}
    shutil.copytree(tmp_path / "lib", tmp_path / "new")
    shutil.rmtree(tmp_path / "lib")
    (tmp_path / "new").rename(tmp_path / "lib")
    assert project.round_after_save() == {"a": "passed"}
    project.write("../lib/m.pig", macro.replace("1", "2"))
    assert project.round_after_save() == {"a": "failed"}


def test_where_reads_are_unknown_any_file_counts_but_a_log_starts_no_endless_rounds(project, monkeypatch):
    monkeypatch.setattr(Sandboxed, "sees_every_use", False)
    project.triple("a")
    project.triple("b")
    project.write("log", "")
    project.run("--junit-xml=report.xml")
    assert not project.calls_for_round("report.xml")
    assert not project.calls_for_round("../beside-the-project")
    assert project.calls_for_round("a/new")
    assert project.run() == {"a": "passed"}
    assert project.calls_for_round("log")
    assert project.run() == {"a": "passed", "b": "passed"}
    assert not project.calls_for_round("log")


def test_a_file_that_a_triple_reads_and_writes_starts_no_endless_rounds(project, tmp_path):
    project.triple("a", READERS["command"])
    project.write("f.sh", f"cat {tmp_path}/log >&2; echo >> {tmp_path}/log; cat")
    project.write("../log", "")
    assert project.run() == {"a": "passed"}
    project.write("a/input", "1\n")
    assert project.changes.wait() == {str(project.root / "a/input")}


def test_coverage_is_always_that_of_every_triple(project):
    project.triple("a")
    project.triple("b")
    project.run("--pig-coverage")
    assert project.calls_for_round("a/input")
    assert project.run("--pig-coverage") == {"a": "passed", "b": "passed"}


def test_tests_in_python_are_refused(project, capsys):
    project.write("test_watched.py", "def test(): pass")
    assert (project.run("test_watched.py"), project.status) == ({}, pytest.ExitCode.USAGE_ERROR)
    assert "--watch runs only triples" in capsys.readouterr().err
