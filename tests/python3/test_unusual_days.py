"""The worked job that uses scikit-learn. Its results are tested by tests/triples/unusual_days."""

import runpy
import sys
from pathlib import Path

import pytest


def test_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    with pytest.raises(ImportError, match="This job needs: pip install pandas scikit-learn"):
        runpy.run_path(Path(__file__).parents[2] / "scripts/unusual_days_model.py")
