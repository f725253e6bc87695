"""Runs pytest once for each save, on one warm engine.

A round leaves out only the triples that have passed, and that no change has affected since. So it fails
exactly when a fresh run would.
"""

import contextlib
import os
import re
import sys
import sysconfig
import tempfile
import time
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import pytest

from pigkit.worker.sandbox import LOOK, READ, use_of_open
from pigunit_py import settings
from pigunit_py.coverage import recorder
from pigunit_py.engine.sandboxed import Sandboxed
from pigunit_py.harness.lender import Lender, holds_triple
from pigunit_py.harness.project import PYTEST_FILES
from pigunit_py.harness.session import Session
from pigunit_py.harness.triple import Triple
from pigunit_py.model import PROJECT_FILE
from pigunit_py.runtime import cache
from pigunit_py.watch.changes import NOISE, Changes

_REPORT_OPTIONS = ("xmlpath", "log_file", "pig_coverage_xml", "pig_coverage_html")
_SECONDS_FOR_OUTPUT_TO_ARRIVE = 0.3
_MOST_NAMED = 3
_SCRATCH = re.compile(r"/pigkit-(watch-)?\w{8}(/|$)")  # an engine's folder, or that of the rounds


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
        self._reads: dict[Path, set[str]] = {}  # by the triple's folder
        self._reading: set[str] | None = None  # those of the triple that is running
        self._written: set[str] = set()  # by this round's tests, outside the project
        self._knows_reads = False
        self._passed: set[Path] = set()
        self._reports: list[Path] = []
        self._root = Path.cwd()
        self._due: set[Path] = set()  # the folders above each triple that has yet to pass
        self._measures_coverage = False
        self._is_interrupted = False
        self._count = 0
        self._ended = 0.0
        self._changed_in_round: dict[Path, int] = {}
        installed = map(sysconfig.get_path, ("stdlib", "purelib"))
        self._fixed = tuple(f"{each}/" for each in ("/proc", "/sys", "/dev", cache.root(), *installed))
        sys.addaudithook(self._on_audit_event)

    def run(self, arguments: Sequence[str]) -> int:
        self._count += 1
        status = pytest.main([*arguments], plugins=[self._lender, self])
        self._ended = time.time()
        self._changes.accept(self._written)  # or each round would start the next
        self._written = set()
        if self._is_interrupted:
            raise KeyboardInterrupt
        return status

    def note(self, changed: set[str]) -> list[str]:
        """Forgets the passes that the changes put in doubt. Returns the changes that call for a round."""
        return list(filter(self._calls_for_round, sorted(changed)))

    def _calls_for_round(self, name: str) -> bool:
        path = Path(name)
        if any(map(path.is_relative_to, self._reports)):
            return False
        readers = {folder for folder, reads in self._reads.items() if name in reads}
        is_for_jvm = any(map(path.is_relative_to, _read_by_the_jvm()))
        if is_for_jvm or (readers and path.suffix == ".jar"):  # Java may still have the old jar open
            self._lender.close()
        if is_for_jvm or path.name in (PROJECT_FILE, *PYTEST_FILES):
            self._passed.clear()
            return True
        self._passed -= readers
        is_in_project = path.is_relative_to(self._root) and not name.endswith("/")
        return (is_in_project and self._may_matter(path)) or bool(readers)

    def _may_matter(self, path: Path) -> bool:
        """Whether a file of the project calls for a round even if no triple is known to have read it."""
        owners = self._reads.keys() & {path, *path.parents}
        self._passed -= owners
        if not (self._knows_reads or owners - {self._root}):
            self._passed.clear()
        is_new = holds_triple(path) or (self._measures_coverage and path.suffix == ".pig")
        return is_new or (len(self._passed) < len(self._reads) and not self._is_echo(path))

    def _is_echo(self, path: Path) -> bool:
        """Whether two rounds in a row changed the file, as with `| tee log`. Rounds would never stop."""
        changed = path.stat().st_mtime if os.path.exists(path) else time.time()
        if changed > self._ended + _SECONDS_FOR_OUTPUT_TO_ARRIVE:
            return False
        before, self._changed_in_round[path] = self._changed_in_round.get(path, -1), self._count
        return before >= self._count - 1

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """pigkit itself reads some of a triple's files, such as its expected rows."""
        if event == "open" and self._reading is not None and isinstance(arguments[0], str | Path):
            path = os.path.abspath(arguments[0])
            if use_of_open(arguments[2]) == READ:
                self._on_use(path, READ)

    def _on_use(self, path: str, use: str) -> None:
        reading, below_root = self._reading, path.removeprefix(str(self._root))
        if reading is None or path.startswith(self._fixed) or _SCRATCH.search(below_root):
            return
        if use not in (READ, LOOK):
            self._written |= {path, os.path.dirname(path) + "/"}
        elif not NOISE.search(below_root):
            name = os.path.join(path, "") if use == READ and os.path.isdir(path) else path.rstrip("/")
            reading.add(name)
            self._changes.watch(name)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        if getattr(config.option, "numprocesses", None) or config.option.pig_processes:
            raise pytest.UsageError("--watch keeps one JVM warm, so it does not take -n or --processes.")
        self.has_begun = True
        self._root = Session.of(config).root
        self._lender.start(config.option.pig_docker, [self._root])
        self._changes.watch_project(self._root)
        for path in _read_by_the_jvm():
            for each in [path, *path.rglob("*")]:
                self._changes.watch(str(each))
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
        # A triple that fails early reads less, so what it read before still counts.
        folders = [*self._passed, *(item.path.parent for item in items)]
        self._reads = {folder: self._reads.get(folder, set()) for folder in folders}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        sandbox = Session.of(item.config).engine.profile
        assert isinstance(sandbox, Sandboxed)
        self._reading, sandbox.on_use = self._reads[item.path.parent], self._on_use
        try:
            yield
            self._passed.add(item.path.parent)
        finally:
            self._reading = sandbox.on_use = None
            self._knows_reads = sandbox.sees_every_use

    def pytest_report_collectionfinish(self) -> list[str]:
        return [f"{len(self._passed):,} more passed earlier, and no change affects them"] * bool(self._passed)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._is_interrupted = excinfo.type is KeyboardInterrupt  # pytest's own stops are subclasses


def _read_by_the_jvm() -> Iterable[Path]:
    """What the JVM reads only as it starts."""
    return [*settings.pig_class_path(), *filter(None, [settings.requirements(), settings.pig_conf_dir()])]
