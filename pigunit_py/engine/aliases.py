"""The definitions of aliases that a run met. A test names one as `a`, `a@2`, `MACRO.a` or `MACRO.a@2`."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pigunit_py.engine.jvm.messages import Report
from pigunit_py.engine.task import Task
from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.model import STORED

_NUMBERED = re.compile(r"(.+)@([1-9][0-9]{0,8})")


class Definition(NamedTuple):
    name: str
    location: str  # of its rows, if they were kept
    is_stored: bool
    number: int


class Aliases:
    def __init__(self, report: Report) -> None:
        self._is_whole = report.read_all or not report.failed
        self._counts: Counter[str] = Counter()
        self.definitions: list[Definition] = []
        for each in report.definitions:
            self._counts[each[0]] += 1
            self.definitions.append(Definition(*each, self._counts[each[0]]))

    def outside_macros(self) -> list[str]:
        """In the order of their first definitions."""
        return [name for name in self._counts if "." not in name]

    def kept(self, wanted: Collection[str]) -> dict[str, str]:
        """Where the rows of each wanted alias are. Of two definitions with one name, the later counts."""
        found: dict[str, str] = {}
        for each in self.definitions:
            names = [name for name in (each.name, f"{each.name}@{each.number}") if name in wanted]
            if STORED in wanted and each.is_stored:
                names.append(self._in_expected(each))
            found |= dict.fromkeys(names, each.location) if each.location else {}
        return found

    def check(self, task: Task) -> None:
        """Refuses a given or wanted alias that the script lacks."""
        unread = [] if self._is_whole else task.scripts
        may_come_later = {
            word.text for one in unread for each in one.all_statements() for word in each.tokens
        }
        for alias in [*task.job.given, *task.job.aliases]:
            name, number = found.groups() if (found := _NUMBERED.fullmatch(alias)) else (alias, "1")
            is_known = alias == STORED or int(number) <= self._counts[name]
            if not (is_known or name.rpartition(".")[2] in may_come_later):
                raise PigkitError(self._lack(alias, name))

    def _lack(self, alias: str, name: str) -> str:
        if count := self._counts[name]:
            times = "once" if count == 1 else f"{count} times"
            return f"The script has no '{alias}': it defines '{name}' only {times}."
        in_macros = [each for each in self._counts if each.endswith(f".{name}")]
        hint = f"Did you mean '{in_macros[0]}'?" if in_macros else suggestion(name, self._counts)
        return f"The script has no alias '{name}'. {hint}"

    def _in_expected(self, definition: Definition) -> str:
        """There, `a` alone means the last definition of `a`."""
        name, number = definition.name, definition.number
        return name if number == self._counts[name] else f"{name}@{number}"
