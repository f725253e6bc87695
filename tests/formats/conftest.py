import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from pigkit.streams import standalone
from pigkit.streams.inputs import Input
from pigkit.streams.source import HEAD_SIZE

LOADERS = Path(__file__).resolve().parents[2] / "loaders"


def shipped(name):
    return SimpleNamespace(**runpy.run_path(str(LOADERS / f"{name}.py")))


@pytest.fixture(scope="session")
def csv_file():
    return shipped("csv_file")


@pytest.fixture(scope="session")
def spreadsheet():
    return shipped("spreadsheet")


@pytest.fixture
def read_split(monkeypatch):
    """`read_split("isd", data, **options)` gives the rows of two splits, for each way to cut them."""

    def rows(name, data, **options):
        for start in (found.end() for found in re.finditer(b"\n", data)):
            splits = [
                Input("f", [data[:start]], 0, data[:HEAD_SIZE]),
                Input("f", filter(None, [data[start:]]), start, data[:HEAD_SIZE]),
            ]
            monkeypatch.setattr(standalone, "local_inputs", lambda *_, splits=splits: splits)
            yield [tuple(row.values()) for row in shipped(name).load.rows("f", **options)]

    return rows


@pytest.fixture(scope="session")
def read():
    """`read("isd", data, **options)` gives the rows of a shipped loader, without Pig."""

    def rows(name, data, **options):
        return list(shipped(name).load.rows(data, **options))

    return rows


@pytest.fixture(scope="session")
def truth(shared_data):
    return json.loads((shared_data / "truth.json").read_text())
