"""Which changes put a triple's verdict in doubt."""

import pytest

from pigunit_py.watch.reads import Reads

REGISTER = {"t/script.pig": "REGISTER 'udfs/f.py' USING jython AS f;"}


def reads_of(root, files):
    for name, text in {"t/output": "1", **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("->"):
            (root / name).symlink_to(root / text[2:])
        else:
            (root / name).write_text(text)
    return Reads(root / "t", root)


def script(text):
    return {"t/script.pig": text}


@pytest.mark.parametrize(
    ("files", "read", "unread"),
    [
        (script("a = LOAD '$INPUT';"), "t/input/.pig_schema t/Expected t", "u/input/a other.pig f.py"),
        (script("a = LOAD 'data/20*/{a,b}.tsv';"), "data/2020/a.tsv data", "database.tsv"),
        (script("a = LOAD 'a.tsv,b.tsv'; STORE a INTO 'c';"), "a.tsv b.tsv", "c/part-00000"),
        (script("%default D data\na = LOAD '$D/a';"), "data/a", "other/a"),
        (script("%declare D `echo data`\na = LOAD '$D/a';"), "data/a", ""),
        (script("a = FOREACH b GENERATE STRSPLIT(x, '/'), '.';"), "", "a.tsv"),
        (script("cd data\na = LOAD 'a';"), "data/a", ""),
        (script("REGISTER lib/*.jar;"), "lib/new.jar lookup.txt", "other.pig"),
        (script("REGISTER '$PIGKIT/pigkit.jar';"), "", "lookup.txt"),
        (script("DEFINE c `sh run.sh` SHIP('bin/run.sh');"), "bin/run.sh any.txt", "other.pig"),
        (script("IMPORT 'a.pig';") | {"a.pig": "IMPORT 'b.pig';", "b.pig": ""}, "a.pig b.pig", "c.pig"),
        (script("") | {"pigkit.toml": "classes = {A = 's.py:f'}", "s.py": "import a"}, "s.py a.py", "b.py"),
        (
            script("REGISTER /opt/f.py USING jython; IMPORT '/opt/m.pig';")
            | {"pigkit.toml": "paths = {'/opt' = 'lib'}", "lib/f.py": "import a", "lib/m.pig": ""},
            "lib/f.py lib/m.pig a.py",
            "b.py b.pig",
        ),
        (script("IMPORT 'missing.pig';"), "macros/missing.pig", ""),
        (
            {"t/case.toml": "script = '../j.pig'\nparam_files = ['../p']", "j.pig": "", "p": ""},
            "j.pig p",
            "q",
        ),
        ({"t/case.toml": "script = "}, "anything.pig", ""),
        (script("") | {"t/given/a.pig": "a = LOAD 'rows';"}, "rows", "other"),
        (script("") | {"t/input/a": "->shared/a", "shared/a": ""}, "shared/a", "shared/b"),
        (
            REGISTER | {"udfs/f.py": "import a", "a.py": "x = 1; import b"},
            "a.py b.py udfs/a.py",
            "c.py c.txt",
        ),
        (
            REGISTER | {"udfs/f.py": "from p.q import (\n  a,  # b\n  c)", "p/q/c.py": "from .. import d"},
            "p/__init__.py p/q/a.py p/q/c.py p/d.py",
            "p/e.py",
        ),
        (REGISTER | {"udfs/f.py": "model = Model('weights.bin')"}, "udfs/weights.bin", "other.bin"),
        (REGISTER | {"udfs/f.py": "def f(n): return open(n + '.txt')"}, "any.txt", "other.pig"),
        (REGISTER | {"udfs/f.py": "import sys; sys.path.append(X); import a"}, "lib/a.py", "other.pig"),
    ],
)
def test_what_a_triple_reads(tmp_path, files, read, unread):
    reads = reads_of(tmp_path, files)
    paths = {name: tmp_path / name for name in f"{read} {unread}".split()}
    found = [name for name, path in paths.items() if reads.names(path) or reads.may_read(path, False)]
    assert found == read.split()


def test_code_that_opens_files_is_not_taken_to_read_another_triple(tmp_path):
    reads = reads_of(tmp_path, REGISTER | {"udfs/f.py": "open(NAME); open('u/input/named')"})
    assert not reads.may_read(tmp_path / "u/input/a", is_of_a_triple=True)
    assert reads.names(tmp_path / "u/input/named")
