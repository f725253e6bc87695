"""Runs pytest once for each save, on one warm engine.

A round leaves out only the triples that have passed, and that no change has affected since. So it fails
exactly when a fresh run would.
"""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import pytest

from pigunit_py import settings
from pigunit_py.coverage import recorder
from pigunit_py.harness.lender import Lender, holds_triple
from pigunit_py.harness.session import Session
from pigunit_py.harness.triple import Triple
from pigunit_py.watch.changes import Changes
from pigunit_py.watch.reads import Reads

_SETTINGS_FILES = ("pigkit.toml", "pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")
_REPORT_OPTIONS = ("xmlpath", "log_file", "pig_coverage_xml", "pig_coverage_html")
_SECONDS_FOR_OUTPUT_TO_ARRIVE = 0.3
_MOST_NAMED = 3


def run(arguments: Sequence[str], lender: Lender) -> int:
    """Returns only if pytest refuses its arguments, or is not asked to run tests, as with --help."""
    with (
        tempfile.TemporaryDirectory(prefix="pigkit-watch-") as evidence,
        contextlib.closing(Changes()) as changes,
    ):
        rounds = Rounds(lender, changes)
        arguments = [f"--basetemp={evidence}/round", *arguments]
        status = rounds.run(arguments)
        if status == pytest.ExitCode.USAGE_ERROR or not rounds.has_begun:
            return status
        while True:
            click.echo("Waiting for a save. Ctrl-C stops.")
            while not (causes := rounds.note(changes.wait())):
                pass
            names = [os.path.relpath(path) for path in causes]
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            click.echo(f"\nChanged: {', '.join(map(click.format_filename, names[:_MOST_NAMED]))}{more}")
            rounds.run(arguments)


class Rounds:
    """A pytest plugin that remembers, from one run to the next, what has passed and what it reads."""

    def __init__(self, lender: Lender, changes: Changes) -> None:
        self.has_begun = False
        self._lender = lender
        self._changes = changes
        self._reads: dict[Path, Reads] = {}  # by the triple's folder
        self._passed: set[Path] = set()
        self._reports: list[Path] = []
        self._root = Path.cwd()
        self._due: set[Path] = set()  # the folders above each triple that has yet to pass
        self._measures_coverage = False
        self._is_interrupted = False
        self._count = 0
        self._ended = 0.0
        self._changed_in_rounds: dict[Path, set[int]] = {}

    def run(self, arguments: Sequence[str]) -> int:
        self._count += 1
        status = pytest.main([*arguments], plugins=[self._lender, self])
        self._ended = time.monotonic()
        if self._is_interrupted:
            raise KeyboardInterrupt
        return status

    def note(self, changed: dict[Path, float]) -> list[Path]:
        """Forgets the passes that the changes put in doubt. Returns the changes that call for a round."""
        return [path for path, when in sorted(changed.items()) if self._calls_for_round(path, when)]

    def _calls_for_round(self, path: Path, when: float) -> bool:
        if any(map(path.is_relative_to, self._reports)):
            return False
        forms = {path, Path(os.path.realpath(path))}
        naming = {folder for folder, reads in self._reads.items() if any(map(reads.names, forms))}
        is_in_project = path.is_relative_to(self._root)
        others = self._may_read(path) if is_in_project else set()
        self._passed -= naming | others

        is_for_jvm = any(map(path.is_relative_to, _read_by_the_jvm()))
        if is_for_jvm or (naming and path.suffix == ".jar"):  # Java may still have the old jar open
            self._lender.close()
        is_setting = path.name.removeprefix(".") in _SETTINGS_FILES
        if is_for_jvm or is_setting:
            self._passed.clear()
            return True
        is_new = is_in_project and (holds_triple(path) or (self._measures_coverage and path.suffix == ".pig"))
        return bool(naming or is_new or (others and not self._is_echo(path, when)))

    def _may_read(self, path: Path) -> set[Path]:
        is_of_a_triple = any(folder in self._reads for folder in path.parents if folder != self._root)
        return {folder for folder, reads in self._reads.items() if reads.may_read(path, is_of_a_triple)}

    def _is_echo(self, path: Path, when: float) -> bool:
        """Whether the rounds themselves seem to change the file, as with `| tee log`.

        Such a change must not start a round, or rounds would never stop.
        """
        last_two = {self._count - 1, self._count}
        during = self._changed_in_rounds.get(path, set()) & last_two
        if when < self._ended:
            during = self._changed_in_rounds[path] = during | {self._count}
        return during == last_two and when < self._ended + _SECONDS_FOR_OUTPUT_TO_ARRIVE

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        if getattr(config.option, "numprocesses", None):
            raise pytest.UsageError("--watch keeps one JVM warm, so it does not take -n.")
        self.has_begun = True
        self._root = Session.of(config).root
        self._lender.start(config.option.pig_docker, [self._root])
        for path in [self._root, *_read_by_the_jvm()]:
            self._changes.watch(path)
        reports = [getattr(config.option, name, None) for name in _REPORT_OPTIONS]
        self._reports = [Path(os.path.abspath(each)) for each in reports if each]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        self._measures_coverage = session.config.pluginmanager.has_plugin(recorder.NAME)
        if self._measures_coverage:  # coverage is a total over all triples, so run them all
            self._passed.clear()
        self._due = {parent for folder in self._reads.keys() - self._passed for parent in folder.parents}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return True if collection_path in self._passed and collection_path not in self._due else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if not all(isinstance(item, Triple) for item in items):
            raise pytest.UsageError("--watch runs only triples. Run tests written in Python with pytest.")
        items[:] = [item for item in items if item.path.parent not in self._passed]
        self._reads = {folder: self._reads[folder] for folder in self._passed}
        for item in items:
            reads = self._reads[item.path.parent] = Reads(item.path.parent, self._root)
            for place in sorted(reads.places):
                self._changes.watch(place)

    def pytest_report_collectionfinish(self) -> list[str]:
        return [f"{len(self._passed):,} more passed earlier, and no change affects them"] * bool(self._passed)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.when == "call" and call.excinfo is None:
            self._passed.add(item.path.parent)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._is_interrupted = excinfo.type is KeyboardInterrupt  # pytest's own stops are subclasses


def _read_by_the_jvm() -> Iterable[Path]:
    """What the JVM reads only as it starts."""
    return [*settings.pig_class_path(), *filter(None, [settings.requirements(), settings.pig_conf_dir()])]
