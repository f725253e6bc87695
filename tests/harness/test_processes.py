"""--processes. Triples that wait for each other's files show which of them ran at the same time."""

import contextlib
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest
from triple_files import LOAD, OUTPUT, STORE, triple

from pigunit_py.engine.engine import Engine
from pigunit_py.harness import pool


def through(command):
    return f"{LOAD}a = STREAM a THROUGH `sh -c '{command}; cat'`;\n{STORE}"


def pigkit_test(project, files, *options):
    files = files | {"array.py": "raise SystemExit('a file of functions was taken for a module of Python')"}
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    command = [sys.executable, "-Pm", "pigunit_py", "test", "-v", "--processes=2", *options]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


def test_triples_run_side_by_side_and_are_reported_in_order_but_one_with_allow_runs_alone(tmp_path):
    """This process waits in `a` until the other has run `b`, `c` and `d`. That one must not go on to `f`."""
    waits = f"until test -e {tmp_path}/d; do sleep 0.1; done; sleep 1; touch {tmp_path}/a"
    files = triple("a", script_pig=through(waits), case_toml="timeout = 300")
    files |= triple("b", output="old\n") | triple("c", script_pig="a = LOUD 'x';")
    files |= triple("d", script_pig=through(f"touch {tmp_path}/d"))
    alone = f"sh test -e {tmp_path}/a\nsh test ! -e {tmp_path}/f\n{LOAD}{STORE}"
    files |= triple("e", script_pig=alone, case_toml='allow = ["sh"]')
    files |= triple("f", script_pig=through(f"touch {tmp_path}/f"))
    project = tmp_path / "project"
    done = pigkit_test(project, files, "--update", "--coverage", "--junit-xml=report.xml")
    verdicts = re.findall(r"::(\w) ([A-Z]+) ", done.stdout)
    assert verdicts == [(name, "FAILED" if name == "c" else "PASSED") for name in "abcdef"], done.stdout
    assert (done.returncode, done.stderr) == (1, "")
    assert "line 1" in done.stdout.partition("FAILURES")[2]
    assert sorted((project / "b/output").read_text().splitlines()) == OUTPUT.splitlines()
    assert "b/output" in done.stdout.partition("expected files")[2]
    assert re.search(r"d/script.pig +3/3 ", done.stdout)
    assert (project / "report.xml").read_text().count("<testcase ") == 6


def test_the_run_fails_if_another_process_dies(tmp_path):
    # Above the JVM, which leads the command's process group, is the pytest that started it.
    (tmp_path / "kill.py").write_text("import os, psutil; psutil.Process(os.getpgrp()).parent().kill()")
    waits = f"until test -e {tmp_path}/b; do sleep 0.1; done"
    files = triple("a", script_pig=through(waits), case_toml="timeout = 300")
    files |= triple("b", script_pig=through(f"touch {tmp_path}/b; {sys.executable} {tmp_path}/kill.py"))
    done = pigkit_test(tmp_path / "project", files)
    assert done.returncode == pytest.ExitCode.INTERNAL_ERROR
    assert "One of the processes that ran the tests died." in done.stdout


def test_the_others_end_if_the_first_process_is_killed(tmp_path):
    kill = f"""import os, psutil
ours = psutil.Process(os.getpgrp()).parent()
with open("{tmp_path}/pid", "w") as file: file.write(str(ours.pid))
ours.parent().kill()"""
    (tmp_path / "kill.py").write_text(kill)
    files = triple("a", script_pig=through("sleep 300"), case_toml="timeout = 300")
    kills = through(f"{sys.executable} {tmp_path}/kill.py; sleep 300")
    files |= triple("b", script_pig=kills, case_toml="timeout = 300")
    assert pigkit_test(tmp_path / "project", files).returncode == -signal.SIGKILL
    with contextlib.suppress(psutil.NoSuchProcess):
        other, deadline = psutil.Process(int((tmp_path / "pid").read_text())), time.monotonic() + 60
        while other.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)


@pytest.mark.parametrize(
    ("count", "options", "others"), [(100, [], 0), (200, [], 1), (400, [], 2), (200, ["-s"], 0)]
)
def test_only_a_long_suite_gets_more_processes_and_only_those_that_fit(
    inner_pytest, monkeypatch, count, options, others
):
    started = []
    monkeypatch.setattr(Engine, "how_many_fit", lambda _: 3)
    monkeypatch.setattr(pool, "_Worker", lambda *_: started.append(1))
    monkeypatch.setattr(pool.Pool, "_close", lambda _: None)
    files = {f"t{number}/script.pig": "" for number in range(count)}  # each fails, as it expects nothing
    inner_pytest("--pig-processes=auto", "-x", *options, files=files).assert_outcomes(failed=1)
    assert len(started) == others


@pytest.mark.parametrize(
    ("cores", "gigabytes", "heap", "fit"), [(8, 64, 16, 8), (8, 4, 1, 2), (8, 1, 0.25, 1), (8, 16, 6, 2)]
)
def test_how_many_engines_fit(cores, gigabytes, heap, fit):
    limits = SimpleNamespace(cores=cores, memory=gigabytes * 2**30, heap=heap * 2**30)
    assert Engine.how_many_fit(SimpleNamespace(ready=lambda: SimpleNamespace(limits=limits))) == fit


def test_the_jvm_says_what_it_may_use(pig):
    limits = pig.session.engine.ready().limits
    assert 1 <= limits.cores <= psutil.cpu_count()
    assert 0 < limits.heap < limits.memory <= psutil.virtual_memory().total


@pytest.mark.parametrize("number", ["0", "-1", "many"])
def test_a_wrong_number_is_refused(inner_pytest, number):
    assert "from 1 up, or auto" in inner_pytest(f"--pig-processes={number}").stderr.str()
