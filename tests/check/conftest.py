import pytest

from pigunit_py import plugin
from pigunit_py.check import checking
from pigunit_py.commands.described import model_of


@pytest.fixture
def check(pig, pytestconfig, tmp_path, monkeypatch):
    """Writes the files, and checks the scripts among them on the warm engine."""
    engine = plugin.session_of(pytestconfig).engine
    monkeypatch.chdir(tmp_path)

    def check(script, files=(), params=()):
        files = {"pigkit.toml": "", "s.pig": script, **dict(files)}
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        scripts = [tmp_path / name for name in files if name.endswith(".pig")]
        return checking.check({each: model_of(engine, each, dict(params), []) for each in scripts})

    return check
