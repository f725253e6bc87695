import runpy
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

LOADERS = Path(__file__).resolve().parents[2] / "loaders"


def _shipped(name):
    return pytest.fixture(name=name, scope="session")(
        lambda: SimpleNamespace(**runpy.run_path(str(LOADERS / f"{name}.py")))
    )


csv_file = _shipped("csv_file")
jsonl = _shipped("jsonl")
orc = _shipped("orc")
parquet = _shipped("parquet")
spreadsheet = _shipped("spreadsheet")


@pytest.fixture
def run_in(pig, tmp_path):
    """Writes the files, and runs the script among them with pigkit.jar registered."""

    def run(script, files, *aliases):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".py"):
                content = "from pigkit import loader, storer\n" + textwrap.dedent(content)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pig.run("REGISTER '$PIGKIT/pigkit.jar';\n" + script, folder=tmp_path, aliases=aliases)

    return run
