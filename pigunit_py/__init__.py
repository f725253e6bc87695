"""Gets and starts real Apache Pig, runs scripts, and compares their rows.

PYTEST_DONT_REWRITE: `pigkit test` imports this package before pytest, which would warn of that.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pigunit_py.errors import PigkitError
    from pigunit_py.harness.results import Rows, Run, assert_rows
    from pigunit_py.interactive.pig import Pig
    from pigunit_py.model import PigError

__all__ = ["Pig", "PigError", "PigkitError", "Rows", "Run", "assert_rows"]

_MODULE_BY_NAME = {"Pig": "interactive.pig", "PigError": "model", "PigkitError": "errors"}


def __getattr__(name: str) -> Any:
    """Every pytest run imports this package, so it loads nothing until asked."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(
        importlib.import_module(f"{__name__}.{_MODULE_BY_NAME.get(name, 'harness.results')}"), name
    )


def load_ipython_extension(shell: Any) -> None:
    importlib.import_module(f"{__name__}.interactive.magic").load(shell)


def unload_ipython_extension(shell: Any) -> None:
    importlib.import_module(f"{__name__}.interactive.magic").unload(shell)
