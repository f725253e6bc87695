"""The warm JVM is Pig with much of its start-up left out. Here each triple also runs on plain `pig -x local`.

Plain Pig has no way to replace or fetch an alias, so the script gains Pig Latin that does: after the first
definition of a given alias, a LOAD that defines it again; at the end, a STORE of each expected one.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pigkit.schema import schema_text
from pigunit_py import PigError, plugin, settings
from pigunit_py.engine import binstorage
from pigunit_py.harness import case as cases
from pigunit_py.model import Job
from pigunit_py.rows.comparison import Actual
from pigunit_py.rows.inference import infer
from pigunit_py.rows.parts import data_sets
from pigunit_py.rows.stored import Stored
from pigunit_py.rows.typed import row_converter
from pigunit_py.runtime import archive, library
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script.parameters import pig_parameters

ROOT = Path(__file__).resolve().parents[2]
TRIPLES = sorted(
    {file.parent for name in ("script.pig", "case.toml") for file in (ROOT / "tests/triples").rglob(name)}
)
REST_OF_STATEMENT = r"(?:'(?:[^'\\]|\\.)*'|`[^`]*`|--.*|[^;])*+;"
ABSOLUTE_CHANGE = re.compile(r"(?im)\bINTO\s+'(/|\w+:/)|^\s*(rmf?|mv|cp|mkdir|fs)\s(.*\s)?'?/")


@pytest.mark.parametrize("folder", TRIPLES, ids=lambda folder: folder.name)
def test_same_rows(folder, pig, pytestconfig, tmp_path):
    case = cases.load(folder, ROOT)
    text = case.job.script.read_text(encoding="utf-8")
    assert not ABSOLUTE_CHANGE.search(text), "plain Pig has no sandbox, so this cannot be run on it"
    work = copy_of_project(folder, tmp_path / "work")
    # Both runs get the same paths, since rows may tell where they came from.
    params = {"PIGKIT": str(library.build())} | ({"INPUT": str(work / "input")} if case.job.input else {})
    case = replace(case, job=replace(case.job, params=params | dict(case.job.params)))
    answers = {}
    given = {alias: noting(source, answers, alias) for alias, source in case.job.given.items()}
    try:
        warm = plugin.session_of(pytestconfig).run(replace(case.job, given=given))
    except PigError:
        assert case.error
        warm = None

    for alias, source in case.job.given.items():
        statement = source if isinstance(source, str) else load(folder, alias, *answers[alias], tmp_path)
        first = re.search(rf"(?m)^\s*{alias}\s*={REST_OF_STATEMENT}", text)
        assert first, f"this test can replace '{alias}' only where a line starts with '{alias} ='"
        text = f"{text[: first.end()]}\n{statement}\n{text[first.end() :]}"
    for alias in case.expected:
        text += f"\nSTORE {alias} INTO '{tmp_path}/aliases/{alias}' USING BinStorage();"
    done = run_stock_pig(case, text, work, tmp_path)

    if case.error:
        logs = "".join(log.read_text(errors="replace") for log in tmp_path.glob("pig.log"))
        assert done.returncode and not warm and case.error in done.stderr + logs
        return
    assert done.returncode == 0, done.stderr[-4000:]
    for alias, relation in warm.relations.items():
        reading = Job(script=f"a = LOAD '{tmp_path}/aliases/{alias}' USING BinStorage();", aliases=["a"])
        rows = plugin.session_of(pytestconfig).run(reading).relations["a"].rows
        actual = Actual.of(relation.schema, relation.rows, relation.order, case.rules)
        assert infer(relation.schema, rows) == actual.schema
        assert actual.difference(list(map(row_converter(actual.schema), rows))) is None
    paths = [store.path for store in warm.stores]
    ours = data_sets(warm.output, paths)
    twins = [tmp_path / "output" / p.relative_to(warm.output) for p in paths if p.is_relative_to(warm.output)]
    stock = data_sets(tmp_path / "output", twins)
    assert stock.keys() == ours.keys()
    for name in ours:
        stock_text = Stored(warm.output / name, stock[name], warm, case.rules, name).stable_bytes()
        stored = Stored(warm.output / name, ours[name], warm, case.rules, name)
        assert stored.difference([stock_text.decode(errors="surrogateescape")], name) is None


def noting(source, answers, alias):
    """The same source of rows, which leaves its answer in `answers`."""

    def noted(declared):
        answers[alias] = source(declared)
        return answers[alias]

    return source if isinstance(source, str) else noted


def load(folder, alias, schema, rows, tmp_path):
    """Pig reads a .tsv for itself. It cannot read the other formats, so their rows go as BinStorage."""
    declared = f" AS ({re.sub(r'[a-zA-Z0-9_]+::', '', schema_text(schema))})" if schema else ""
    if (tsv := folder / "given" / f"{alias}.tsv").exists():
        return f"{alias} = LOAD '{shutil.copy(tsv, tmp_path)}'{declared};"
    (tmp_path / f"{alias}.bin").write_bytes(binstorage.encode(rows, schema))
    return f"{alias} = LOAD '{tmp_path}/{alias}.bin' USING BinStorage('Utf8StorageConverter'){declared};"


def copy_of_project(triple, work):
    for name in ("pigkit", "udfs", "loaders", "scripts"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, work / name)
    return shutil.copytree(triple, work, dirs_exist_ok=True, ignore=shutil.ignore_patterns("output"))


def run_stock_pig(case, text, work, tmp_path):
    script = tmp_path / case.job.script.name
    script.write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pigunit_py", "pig", "-x", "local", "-logfile", tmp_path / "pig.log"]
    for parameter in pig_parameters({"OUTPUT": str(tmp_path / "output"), **case.job.params}, text):
        command += ["-p", parameter]
    for file in case.job.param_files:
        command += ["-param_file", file]
    # A class archive changes only how soon Java starts.
    with archive.java_options(Launcher(), [], tmp_path) as quick_start:
        env = os.environ | {"PIGKIT_JAVA_OPTIONS": shlex.join([*quick_start, *settings.java_options()])}
        return subprocess.run(
            [*command, script], cwd=work, env=env, capture_output=True, text=True, errors="replace"
        )
