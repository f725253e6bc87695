import runpy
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
spreadsheet = _shipped("spreadsheet")
