"""The pytest plugin that --pig-processes turns on: it shares the triples out, and reports them in order."""

import contextlib
import itertools
from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from pigunit_py.coverage import python_lines
from pigunit_py.errors import PigkitError
from pigunit_py.harness import case, options
from pigunit_py.harness.pool import Pool
from pigunit_py.harness.session import COVERAGE
from pigunit_py.harness.triple import Triple


def is_possible(config: pytest.Config) -> bool:
    option = config.option
    has_xdist = config.getoption("numprocesses", None) is not None or hasattr(config, "workerinput")
    is_followed = option.capture == "no" or option.usepdb or option.setupshow
    # After -x has stopped the run, what the other processes had updated or measured would go unreported.
    may_lose = option.maxfail and (option.pig_update or config.pluginmanager.has_plugin(COVERAGE))
    return not (has_xdist or is_followed or may_lose or python_lines.running())


class Sharing:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._config, self._pool = session.config, Pool.of(session.config)
        self._triples = {str(item.path): item for item in session.items if _is_independent(item)}
        self._reports = self._all_reports(session.items)
        try:
            with contextlib.closing(self._reports):
                result = yield
            if coverage := self._config.pluginmanager.get_plugin(COVERAGE):
                for measured in self._pool.everywhere(coverage.exported)[1:]:
                    coverage.merge(measured)
        except PigkitError as error:
            pytest.exit(str(error), pytest.ExitCode.INTERNAL_ERROR)
        return result

    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        if str(item.path) not in self._triples:
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for data in next(self._reports):
            report = self._config.hook.pytest_report_from_serializable(config=self._config, data=data)
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def run(self, path: str) -> list[Any]:
        item = self._triples[path]
        next_item: Any = item.session  # the next test is not known, and all share the session's fixtures
        reports = runtestprotocol(item, log=False, nextitem=next_item)
        return [item.ihook.pytest_report_to_serializable(config=self._config, report=it) for it in reports]

    def _all_reports(self, items: list[pytest.Item]) -> Generator[list[Any], None, None]:
        """Any other test runs alone: after all that come before it, and before all that follow."""
        paths = (str(item.path) for item in items)
        for are_shared, group in itertools.groupby(paths, self._triples.__contains__):
            if are_shared:
                yield from self._pool.map(self.run, list(group))


def _is_independent(item: pytest.Item) -> bool:
    """A test in Python, or a triple with `allow`, may change things that other tests use."""
    try:
        with options.read(item.path.with_name("case.toml"), case.KEYS, "key") as settings:
            return isinstance(item, Triple) and not settings.get("allow")
    except PigkitError:  # the triple will fail with this
        return False
