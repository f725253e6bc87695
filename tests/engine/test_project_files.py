"""No kind of code changes a file of the project, however it comes by the name."""

import os
import random
import sqlite3
import sys
from functools import partial

import pytest

from pigunit_py.engine import system_calls, workspace
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.runtime import launcher

needs_linux = pytest.mark.skipif(not system_calls.is_available(), reason="only Linux shows system calls")

# Each appends "+" to the file that the input names, and gives what the file then holds.
APPEND = "with open(name, 'a') as file: file.write('+')"
FUNCTION = f"""from pigkit import outputSchema
@outputSchema('s:chararray')
def f(name):
    {APPEND}
    return open(name).read()[-5:]
"""
JAVA = """import java.nio.file.*;
public class Append extends org.apache.pig.EvalFunc<String> {
    public String exec(org.apache.pig.data.Tuple row) throws java.io.IOException {
        Path path = Paths.get((String) row.get(0));
        Files.write(path, "+".getBytes(), StandardOpenOption.APPEND, StandardOpenOption.CREATE);
        return new String(Files.readAllBytes(path));
    }
}"""
LOAD = "a = LOAD 'name' AS (name:chararray);"
CALL = "REGISTER 'f.py' USING %s AS f;" + LOAD + "b = FOREACH a GENERATE f.f(name);"
KINDS = ["python3", "jython", "java", "stream", "embedded"]


def snapshot(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@pytest.fixture
def project(tmp_path):
    (tmp_path / "state/deep").mkdir(parents=True)
    for name in ("top", "state/seen", "state/deep/seen"):
        (tmp_path / name).write_text("real")
    (tmp_path / "f.py").write_text(FUNCTION)
    (tmp_path / "f.sh").write_text('read name; printf + >> "$name"; cat "$name"; true')
    (tmp_path / "main.py").write_text(f"name = open('name').read()\n{APPEND}\nprint(open(name).read())")
    return tmp_path


@pytest.fixture
def append(run, project, java_jar):
    def append(kind, name):
        (project / "name").write_text(str(name))
        before = snapshot(project)
        try:
            if kind == "embedded":
                return run(project / "main.py").stdout.strip()
            if kind == "java":
                script = f"REGISTER {java_jar('Append', JAVA)}; {LOAD} b = FOREACH a GENERATE Append(name);"
            elif kind == "stream":
                script = LOAD + "b = STREAM a THROUGH `sh f.sh` AS (s:chararray);"
            else:
                script = CALL % kind
            return run(script, "b").relations["b"].rows[0][0]
        finally:
            assert snapshot(project) == before

    return append


@needs_linux
@pytest.mark.parametrize("kind", KINDS)
def test_a_relative_path_gives_a_copy_that_ends_with_the_test(append, kind):
    for name in ("top", "top", "state/deep/../seen"):
        assert append(kind, name) == "real+"
    for name in ("new", "new", "state/deep/new"):
        assert append(kind, name) == "+"


@needs_linux
@pytest.mark.parametrize("kind", KINDS)
def test_an_absolute_path_fails_and_is_named(append, project, kind):
    for name in ("state/seen", "new"):
        with pytest.raises(PigkitError, match=f"tried to change {project / name}\\."):
            append(kind, project / name)


@pytest.mark.parametrize("kind", ["python3", "stream"])
def test_a_file_outside_the_project_may_be_written(append, kind, tmp_path_factory):
    log = tmp_path_factory.mktemp("outside") / "log"
    assert (append(kind, log), log.read_text()) == ("+", "+")


def test_a_large_file_in_a_large_folder_is_copied_too(append, project):
    for number in range(1100):
        (project / f"state/{number}").touch()
    with open(project / "state/large", "wb") as file:
        file.seek(65 * 2**20)
        file.write(b"real")
    assert append("python3", "state/large") == "real+"


@pytest.fixture
def shell(run, project):
    def shell(commands):
        (project / "do.sh").write_text(f"set -e; {commands}")
        before = snapshot(project)
        try:
            return run("sh bash do.sh", allow=["sh"]).stdout.split()
        finally:
            assert snapshot(project) == before

    return shell


@needs_linux
@pytest.mark.parametrize(
    ("commands", "printed"),
    [
        ("rm state/seen; ls state", "deep"),
        ("rm state/deep/*; rmdir state/deep; ls state", "seen"),
        ("mv state/seen state/deep/moved; ls state/deep", "moved seen"),
        ("mv state other; echo 1 > other/seen; cat other/seen", "1"),
        ("mkdir -p state/deep/a/b; ls state/deep", "a seen"),
        ("sed -i s/real/fake/ state/seen; cat state/seen", "fake"),
        ("chmod 600 state/seen; touch -d 2001-01-01 state/seen; stat -c '%a %.4y' state/seen", "600 2001"),
        ("truncate -s 2 top; cat top", "re"),
        ("rm top; ln -s state/seen top; echo 1 > top; cat top", "1"),
    ],
)
def test_each_kind_of_change_stays_in_its_test(shell, commands, printed):
    assert shell(commands) == printed.split()
    assert shell("ls . state; cat top state/seen") == (
        ".: do.sh f.py f.sh main.py state top state: deep seen realreal".split()  # noqa: SIM905
    )


@needs_linux
@pytest.mark.parametrize(
    "commands",
    ["rm {}", "mv {} x", "chmod 600 {}", "touch {}", "ln {} x", "ln -s {} $TMPDIR/x; : > $TMPDIR/x"]
    + ["cd state; : > seen", "rm -r state/deep"],
)
def test_each_kind_of_change_to_the_real_file_is_refused(shell, project, commands):
    with pytest.raises(PigkitError, match=f"tried to change {project}/state/(deep/)?seen"):
        shell(commands.format(project / "state/seen"))


def test_what_changes_nothing_passes(shell, project):
    sqlite3.connect(project / "state/db", isolation_level=None).execute("create table t as select 7")
    read = "import sqlite3; print(*sqlite3.connect('state/db').execute('select * from t').fetchone())"
    commands = (
        f'mkdir -p {project}/state; rm -f {project}/absent; {sys.executable} -c "{read}" 2> /dev/stderr'
    )
    assert shell(commands) == ["7"]


def test_compiled_python_and_coverage_data_may_be_written(run, project):
    run(f"sh mkdir {project}/__pycache__ && touch {project}/.coverage.1", allow=["sh"])
    assert (project / "__pycache__").is_dir() and (project / ".coverage.1").exists()


def test_without_the_kernels_help_python_3_is_guarded_and_other_changes_are_named(monkeypatch, project):
    monkeypatch.setattr(system_calls, "is_available", lambda: False)
    sqlite3.connect(project / "state/db", isolation_level=None).execute("create table t as select 7")
    (project / "f.py").write_text(
        FUNCTION + "import os, shutil, sqlite3\nif os.path.exists('state/deep'):\n"
        "    shutil.rmtree('state/deep'); os.rename('top', 'state/top')\n"
        "    sqlite3.connect('state/db', isolation_level=None).execute('drop table t')\n"
    )
    before = snapshot(project)
    with Engine(launcher.choose(docker=False)) as engine:

        def append(name):
            given = {"a": lambda schema: (schema, [(name,)])}
            job = Job(script=CALL % "python3", folders=[project], aliases=["b"], given=given)
            return engine.run(job).relations["b"].rows

        assert append("state/seen") == append("state/top") == [("real+",)]
        with pytest.raises(PigkitError, match=f"tried to change {project}/top"):
            append(f"{project}/top")
        assert not engine.profile.sees_every_use
        assert snapshot(project) == before

        (project / "f.py").write_text("import helper\n" + FUNCTION)
        (project / "helper.py").touch()
        for script in (CALL % "jython", LOAD + "b = STREAM a THROUGH `sh f.sh`;"):
            job = Job(script=script, folders=[project], aliases=["b"])
            for name in ("top", "state/deep/seen", f"state/new{len(script)}"):
                (project / "name").write_text(name)
                with pytest.raises(PigkitError, match=f"real {project}/{name} changed during the test"):
                    engine.run(job)
            (project / "name").write_text("scratch")
            assert engine.run(job).relations["b"].rows


def test_the_root_is_linked_once_and_follows_its_changes(run, rows, tmp_path, monkeypatch):
    files = {f"{name}/input": "1\n" for name in range(50)}
    run("a = LOAD 'input';", "a", files=files, folders=[tmp_path / "0", tmp_path])
    links = []
    monkeypatch.setattr(os, "symlink", lambda *pair, real=os.symlink: links.append(pair[0]) or real(*pair))
    (tmp_path / "2").rename(tmp_path / "new")
    script = "a = LOAD '{input,new,2}' AS (n:int);"
    assert rows(script, "a", folders=[tmp_path / "1", tmp_path]) == [(1,), (1,)]
    assert sorted(links) == [f"{tmp_path}/1/input", f"{tmp_path}/new"]


def test_an_absolute_path_finds_the_roots_file_even_if_the_triple_has_its_name(rows, tmp_path):
    files = {"x": "1\n", "y": "", "z": "", "t/x": "2\n"}
    script = f"a = LOAD 'x,{tmp_path}/x' AS (n:int);"
    assert rows(script, "a", files=files, folders=[tmp_path / "t", tmp_path]) == [(1,), (2,)]


@pytest.mark.parametrize("knows_changes", [True, False])
def test_each_job_finds_exactly_its_files_whatever_the_last_one_did(tmp_path, monkeypatch, knows_changes):
    monkeypatch.setattr(workspace, "_COARSEST_CLOCK", -1)  # so that each listing is used again
    chance, names = random.Random(1), "abcdef"
    folders = {tmp_path / f"f{size}": chance.sample(names, size) for size in (1, 2, 4, 5)}
    for folder, own in folders.items():
        folder.mkdir()
        for name in own:
            (folder / name).write_text(folder.name)
    space = workspace.Workspace(tmp_path / "scratch")
    space.folder.mkdir(parents=True)
    for number in range(200):
        chosen = chance.sample(list(folders), 2)
        space.fill(chosen, [], 0)
        expected = {name: folder.name for folder in reversed(chosen) for name in folders[folder]}
        assert {path.name: path.read_text() for path in space.folder.iterdir()} == expected
        for path in (space.folder / name for name in chance.sample(names, chance.randrange(3))):
            space.note_change(str(path))
            path.unlink(missing_ok=True)
            chance.choice([path.mkdir, path.touch, partial(path.symlink_to, "elsewhere"), path.exists])()
        space.move_out(tmp_path / f"run{number}", knows_changes)
