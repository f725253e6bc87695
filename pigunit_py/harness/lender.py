"""An engine that starts before pytest does, or that serves several of its runs. This imports no pytest."""

import contextlib
import functools
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pigunit_py import settings
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.sandboxed import Sandboxed
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import launcher

if TYPE_CHECKING:
    import pytest


class Lender:
    """A pytest plugin. If it cannot start an engine, each test tries for itself and reports the cause."""

    def __init__(self, for_watch: bool = False) -> None:
        self._profile = functools.partial(Sandboxed, sees_looks=for_watch)
        self._engine: Engine | None = None
        self._is_in_docker = False

    def start(self, docker: bool = False, visible: Sequence[Path] = ()) -> None:
        self._require(docker)
        with contextlib.suppress(PigkitError):
            if not self._engine:
                self._engine = Engine(
                    launcher.choose(docker, settings.mode_for_tests()), visible, self._profile
                )
            self._engine.start()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None

    def pytest_collection(self, session: "pytest.Session") -> None:
        from pigunit_py.harness.session import Session

        self._require(session.config.option.pig_docker)
        if self._engine:
            Session.of(session.config).engine = self._engine

    def _require(self, docker: bool) -> None:
        """Closes the engine if `docker` has changed, as when PYTEST_ADDOPTS holds --pig-docker."""
        if docker != self._is_in_docker:
            self.close()
            self._is_in_docker = docker


def holds_triple(path: Path) -> bool:
    """Whether the path is, or has below it, a file that pytest may collect as a triple."""
    names = itertools.chain([path.name], (name for _, _, files in os.walk(path) for name in files))
    return any(name.lower().removesuffix(".txt") in ("script.pig", "case.toml") for name in names)
