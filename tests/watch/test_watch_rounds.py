"""Which triples a round runs. Rounds run in this process, on the JVM that is already warm."""

import time

import pytest

from pigunit_py import plugin
from pigunit_py.harness.session import Session
from pigunit_py.runtime import cache
from pigunit_py.watch.rounds import Rounds

COPY = "b = LOAD '$INPUT'; STORE b INTO '$OUTPUT';"
LOOK_UP = """REGISTER 'f.py' USING jython AS f;
a = LOAD '$INPUT'; b = FOREACH a GENERATE f.f(); STORE b INTO '$OUTPUT';"""


class Project:
    """Stands where the lender and the watcher do, and notes what pytest runs."""

    def __init__(self, root, engine):
        self.root, self.engine, self.restarts = root, engine, 0
        self.rounds = Rounds(self, self)

    def start(self, *_):
        pass

    def watch(self, _):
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

    def calls_for_round(self, name, seconds_ago=0):
        return bool(self.rounds.note({self.root.joinpath(name).resolve(): time.monotonic() - seconds_ago}))


@pytest.fixture
def project(pig, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.setenv("PIGKIT_CACHE", str(cache.root()))
    project = Project(tmp_path / "project", plugin.session_of(pytestconfig).engine)
    project.write("pytest.ini", "")
    monkeypatch.chdir(project.root)
    return project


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


def test_a_file_with_a_computed_name_counts_but_a_log_starts_no_endless_rounds(project):
    project.triple("plain")
    project.triple("computes", LOOK_UP)
    project.write("f.py", "@outputSchema('n:int')\ndef f():\n    return int(open('n%d.txt' % 1).read())")
    project.write("n1.txt", "1")
    assert project.run("--junit-xml=report.xml") == {"plain": "passed", "computes": "passed"}
    assert not project.calls_for_round("report.xml")
    assert not project.calls_for_round("../beside-the-project")
    assert project.calls_for_round("log", seconds_ago=60)
    assert project.run() == {"computes": "passed"}
    assert not project.calls_for_round("log", seconds_ago=60)

    project.write("n1.txt", "2")
    assert project.calls_for_round("n1.txt")
    assert project.run() == {"computes": "failed"}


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
