import json
import runpy
from pathlib import Path

import pytest

LOADERS = Path(__file__).resolve().parents[2] / "loaders"


@pytest.fixture(scope="session")
def read():
    """`read("isd", data, **options)` gives the rows of a shipped loader, without Pig."""

    def rows(name, data, **options):
        return list(runpy.run_path(str(LOADERS / f"{name}.py"))["load"].rows(data, **options))

    return rows


@pytest.fixture(scope="session")
def truth(shared_data):
    return json.loads((shared_data / "truth.json").read_text())
