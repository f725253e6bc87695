import shutil

import pytest

from pigunit_py.engine.engine import Engine
from pigunit_py.model import Job, Sandbox
from pigunit_py.runtime import compiler, launcher


@pytest.fixture(scope="session")
def engine():
    with Engine(launcher.choose(docker=False)) as engine:
        yield engine


@pytest.fixture
def run(engine, tmp_path):
    """Runs Pig Latin beside the files given. Lists in `given` are rows of the script's own types."""

    def run(script, *aliases, files=None, given=None, measuring=None, allow=(), hidden=(), **options):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        sources = {
            alias: (lambda schema, rows=rows: (schema, rows)) if isinstance(rows, list) else rows
            for alias, rows in (given or {}).items()
        }
        options.setdefault("folders", [tmp_path])
        sandbox = Sandbox(allow=allow, hidden=hidden)
        job = Job(script=script, aliases=aliases, given=sources, sandbox=sandbox, **options)
        return engine.run(job, measuring=measuring)

    return run


@pytest.fixture
def java_jar(tmp_path_factory):
    """Compiles one class into a jar, which has the same path each time within a test."""
    folder = tmp_path_factory.mktemp("java")

    def build(name, source):
        (folder / f"{name}.java").write_text(source)
        shutil.make_archive(folder / name, "zip", compiler.classes([folder / f"{name}.java"]))
        return (folder / f"{name}.zip").rename(folder / f"{name}.jar")

    return build


@pytest.fixture
def rows(run):
    """The sorted rows of one alias."""
    return lambda script, alias, **options: sorted(run(script, alias, **options).relations[alias].rows)
