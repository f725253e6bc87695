"""The pytest plugin's hooks. Every pytest run loads this file, so the rest is imported on first use."""

import argparse
import contextlib
import re
import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pigunit_py.harness.fixture import Pig
    from pigunit_py.harness.session import Session

_TRIPLE_FILES = ("script.pig", "case.toml")
_DATA_FOLDERS = ("input", "output", "given", "expected")
_DEFINES_TESTS = re.compile(rb"^(?:(?:async )?def test|class Test|class .*TestCase)", re.MULTILINE)
_RUNNING = pytest.StashKey[pytest.Item]()
_STARTED = pytest.StashKey[bool]()
_DIFF = pytest.StashKey[str]()
_CLAIM = "holds the expected rows"
_UPDATED = "pig_updated"
_UNRECORDED = "pig_unrecorded_sort"


def processes(text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"give a number of processes from 1 up, or auto, not {text!r}")
    return text if text == "auto" else int(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("pigkit", "Apache Pig tests")
    group.addoption("--pig-update", action="store_true", help="write what Pig gives into triples that differ")
    group.addoption("--pig-docker", action="store_true", help="run Pig in a container")
    group.addoption("--pig-processes", metavar="N", type=processes, help="a number, or auto, for the triples")
    group.addoption("--pig-coverage", action="store_true", help="show what the tests miss of each script")
    group.addoption("--pig-coverage-xml", metavar="FILE", help="also write that as Cobertura XML")
    group.addoption("--pig-coverage-html", metavar="FOLDER", help="also write that as HTML")
    group.addoption("--pig-coverage-under", metavar="PERCENT", type=float, help="fail if coverage is less")
    group.addoption(
        "--pig-coverage-source",
        metavar="PATH",
        action="append",
        default=[],
        help="measure only the scripts there, and list those that no test runs",
    )
    group.addoption("--pig-mutate", action="store_true", help="show which planted bugs the tests miss")
    group.addoption("--pig-mutate-json", metavar="FILE", help="also write every bug in Stryker's format")
    group.addoption("--pig-mutate-html", metavar="FOLDER", help="also mark them on coverage's pages")
    group.addoption("--pig-mutate-under", metavar="PERCENT", type=float, help="fail if fewer are caught")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "pig: set on every triple, and on every test that uses the pig fixture"
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    covers, mutates = _is_chosen(config, "pig_coverage"), _is_chosen(config, "pig_mutate")
    if covers or mutates:
        from pigunit_py.coverage import recorder

        coverage = recorder.Recorder(config, session_of(config).root, lambda: session_of(config).engine)
        if covers or config.option.pig_mutate_html:
            config.pluginmanager.register(coverage, recorder.NAME)
    if config.option.pig_processes:
        from pigunit_py.harness.sharing import Sharing, is_possible

        if is_possible(config):
            config.pluginmanager.register(Sharing(), "pigkit-sharing")
    if mutates:
        from pigunit_py.mutation.campaign import Campaign

        config.pluginmanager.register(Campaign(config, coverage), "pigkit-mutation")


def _is_chosen(config: pytest.Config, prefix: str) -> bool:
    """Each of a feature's options turns it on, even a least percentage of 0."""
    values = [value for name, value in vars(config.option).items() if name.startswith(prefix)]
    return any(value or isinstance(value, float) for value in values)


def session_of(config: pytest.Config) -> "Session":
    from pigunit_py.harness.session import Session

    return Session.of(config)


@pytest.fixture(scope="session")
def pig(pytestconfig: pytest.Config) -> "Pig":
    """Runs scripts and functions on real Pig: `pig.run(script, ...)` and `pig.call(file, function, ...)`."""
    from pigunit_py.harness.fixture import Pig

    return Pig(session_of(pytestconfig), lambda: pytestconfig.stash[_RUNNING].path.parent)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """A triple's data holds no tests, and nor does a UDF file whose name merely looks like a test's."""
    name = collection_path.name
    if name in ("build", "dist") and _is_triple(collection_path):  # pytest skips folders of these names
        return False if _is_wanted_triple(collection_path, config) else None
    looks_like_test = name.endswith((".py", ".txt")) and "test" in name
    if not (name in _DATA_FOLDERS or looks_like_test) or not _is_triple(collection_path.parent):
        return None
    holds_tests = collection_path.is_file() and _DEFINES_TESTS.search(collection_path.read_bytes())
    return None if holds_tests else True


def _is_wanted_triple(folder: Path, config: pytest.Config) -> bool:
    """A build's copy of a script.pig has no expected rows beside it."""
    has_case = any((folder / each).exists() for each in ("case.toml", "output", "expected"))
    return has_case and folder.resolve() not in [Path(path).resolve() for path in config.option.ignore or ()]


def _is_triple(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _TRIPLE_FILES)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not _stands_for_triple(file_path, parent.session):
        return None
    from pigunit_py.harness.triple import TripleFile

    return TripleFile.from_parent(parent, path=file_path)


def _stands_for_triple(path: Path, session: pytest.Session) -> bool:
    if path.name.lower().removesuffix(".txt") not in _TRIPLE_FILES:
        return False
    if files := [file for name in _TRIPLE_FILES if (file := path.with_name(name)).is_file()]:
        # A triple with both files is one test, under whichever the command line names.
        return path == next(filter(session.isinitpath, files), files[0])
    # A triple with a misnamed file, such as Script.pig, must fail rather than never run.
    return any(path.with_name(name).exists() for name in ("output", "expected"))


def pytest_itemcollected(item: pytest.Item) -> None:
    if "pig" in getattr(item, "fixturenames", ()):
        item.add_marker("pig")
        _start_early(item)
    elif item.path.name in _TRIPLE_FILES:
        _start_early(item)


def _start_early(item: pytest.Item) -> None:
    """The JVM starts while the rest is collected, unless this test may yet be deselected."""
    option = item.config.option
    if not (option.keyword or option.markexpr or option.deselect or getattr(option, "lf", False)):
        _start(item.config)


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(item.get_closest_marker("pig") for item in session.items):
        _start(session.config)


def _start(config: pytest.Config) -> None:
    if _STARTED not in config.stash and not config.option.collectonly:
        from pigunit_py.errors import PigkitError

        config.stash[_STARTED] = True
        with contextlib.suppress(PigkitError):  # each Pig test will report it
            session_of(config).engine.start()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_RUNNING] = item


def pytest_assertrepr_compare(config: pytest.Config, op: str, left: Any, right: Any) -> list[str] | None:
    results = sys.modules.get("pigunit_py.harness.results")
    if results is None or op != "==":
        return None
    rows, expected = (left, right) if isinstance(left, results.Rows) else (right, left)
    if not (isinstance(rows, results.Rows) and results.is_table(expected)) or not (
        diff := rows.explain(expected)
    ):
        return None
    if _RUNNING in config.stash:  # pytest would cut a long explanation short
        config.stash[_RUNNING].stash[_DIFF] = diff
    return [f"{rows.name} {_CLAIM}"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    error = call.excinfo.value if call.excinfo and _DIFF in item.stash else None
    if isinstance(error, AssertionError) and _CLAIM in str(error):
        error.add_note(item.stash[_DIFF])
    report = yield
    if call.when == "call" and (updated := getattr(item, "updated", None)):
        setattr(report, _UPDATED, updated)  # xdist sends reports to its main process
    if call.when == "call" and getattr(item, "has_unrecorded_sort", False):
        setattr(report, _UNRECORDED, item.name)
    return report


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    reports = [report for reports in terminalreporter.stats.values() for report in reports]
    if names := sorted(getattr(report, _UNRECORDED) for report in reports if hasattr(report, _UNRECORDED)):
        shown = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
        terminalreporter.line(
            f"Would still pass if the script stopped sorting: {shown}. "
            "`pigkit test --update` (in pytest, --pig-update) records each sort."
        )
    if not config.getoption("pig_update"):
        return
    changes = sorted(change for report in reports for change in getattr(report, _UPDATED, ()))
    terminalreporter.section("expected files")
    terminalreporter.line("\n".join(changes) or "No file was changed.")
