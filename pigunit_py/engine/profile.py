"""What differs between an engine for tests (sandboxed.py) and one for real runs (real.py)."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from pigunit_py.engine.jvm import messages
from pigunit_py.engine.process import Access, Program
from pigunit_py.engine.task import Task
from pigunit_py.model import Result

# Is called several times a second while the JVM works.
Ticker = Callable[[], None]


class Profile(Protocol):
    is_for_tests: bool

    def program(self) -> Program:
        """What the JVM runs."""

    def access(self, task: Task | None) -> Access:
        """The folders that the JVM needs for this task, besides its own files; or to start with."""

    def around(self, task: Task, request: messages.Request) -> AbstractContextManager[Ticker | None]:
        """Completes the request, and does what must come before and after it."""

    def result(self, task: Task, report: messages.Report) -> Result:
        """Raises the error that explains a failure."""
