"""Credits what the probes counted to the statements that lead to something that the test checks.

The probes give `texts`, which Pig parsed, and `plans`, a list of steps for each launch. A step has:

    alias           as Pig knows it
    inputs, scalars the numbers of the steps that it reads
    load, store     its location, if it is a LOAD or a STORE
    text, at, calls where it comes from, and the macros' calls that led there; absent if Pig added it
    rows            how many rows it produced
    forks           each FILTER, SPLIT, JOIN, `?:` and CASE in it: a `span` of the text, and `ways` to count

The engine adds three lists of locations: `dumped` for DUMP's rows, `kept` for each STORE that it added to the
script, and `asked` for those of them that hold the aliases asked for.
"""

import fnmatch
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pigunit_py.coverage.matching import ParsedText, Written
from pigunit_py.coverage.outline import CALL, Outline, Step

ROWS, WAY = "rows", "way"
# (ROWS, a statement's start, which of its aliases), or (WAY, a branch's place, its way).
# A statement that leads to nothing checked has no entry, and one that gave no rows has 0.
Place = tuple[str, int, int]
Counts = dict[str, dict[Place, int]]  # by the file's path

_Plan = Sequence[Mapping[str, Any]]
_Calls = tuple[tuple[str, int], ...]  # each macro's name, and the line that calls it
_Credit = tuple[Written, Place, _Calls, int]


def count(
    measured: Mapping[str, Any], outlines: Sequence[Outline], checked: Collection[str], added: Sequence[str]
) -> Counts:
    """`checked` are the locations whose rows the test looked at; `added`, those of pigkit's own STOREs."""
    finder = _Finder(measured["texts"], outlines, added)
    most: dict[tuple[str, Place, _Calls], int] = {}
    for plan, numbers in _leading_to(checked, measured["plans"]):
        in_plan: Counter[tuple[str, Place, _Calls]] = Counter()
        for number in numbers:
            for written, place, calls, amount in finder.credits(plan, plan[number]):
                in_plan[str(written.outline.script.path), place, calls] += amount
        # Pig runs a statement again for each DUMP, and for each alias that the test asks for.
        most |= {key: max(amount, most.get(key, 0)) for key, amount in in_plan.items()}
    counts: Counts = {}
    for (path, place, _), amount in most.items():
        add(counts, {path: {place: amount}})
    return counts


def add(total: Counts, more: Counts) -> None:
    for path, amounts in more.items():
        in_file = total.setdefault(path, {})
        for place, amount in amounts.items():
            in_file[place] = in_file.get(place, 0) + amount


def _leading_to(checked: Collection[str], plans: Sequence[_Plan]) -> Iterator[tuple[_Plan, set[int]]]:
    """Each plan, with the numbers of its steps that lead to a checked location.

    The last plan comes first, since it may load what an earlier one stored.
    """
    stores = [(plan, step) for plan in plans for step in plan if step.get("store") in checked]
    seen = {_identity(_source(plan, store)) for plan, store in stores}
    loaded: list[str] = []
    for plan in reversed(plans):
        pending = [
            number
            for number, step in enumerate(plan)
            if "store" in step
            and (
                _identity(_source(plan, step)) in seen
                or any(_overlap(step["store"], each) for each in loaded)
            )
        ]
        found: set[int] = set()
        for number in pending:  # grows as inputs are found
            if number not in found:
                found.add(number)
                pending += [*plan[number]["inputs"], *plan[number]["scalars"]]
        loaded += [plan[number]["load"] for number in found if "load" in plan[number]]
        yield plan, found


def _identity(step: Mapping[str, Any]) -> str:
    """A key that identifies a statement across all plans."""
    return repr([step.get(key) for key in ("alias", "at", "calls")])


def _source(plan: _Plan, store: Mapping[str, Any]) -> Mapping[str, Any]:
    """The statement whose rows a STORE writes. To check those rows is to check the STORE."""
    step: Mapping[str, Any] = plan[store["inputs"][0]]
    while "rows" not in step and step["inputs"]:
        step = plan[step["inputs"][0]]
    return step


def _overlap(stored: str, loaded: str) -> bool:
    """Whether a location that is read, which may be a list or have wildcards, takes in stored rows."""
    names = _names(stored)
    for pattern in re.sub(r"\{[^{}]*\}", "*", loaded).split(","):
        if all(map(fnmatch.fnmatchcase, names, _names(pattern))) or pattern == stored:
            return True
    return False


def _names(location: str) -> list[str]:
    return [name for name in location.removeprefix("file:").split("/") if name not in ("", ".")]


class _Finder:
    def __init__(self, texts: Sequence[str], outlines: Sequence[Outline], added: Sequence[str]) -> None:
        self._texts = texts
        self._added = added
        self._parsed: dict[tuple[int, str], ParsedText] = {}
        self._scopes: dict[str, list[Written]] = {}
        for outline in outlines:
            for macro, steps in outline.by_macro.items():
                self._scopes.setdefault(macro, []).extend(Written(outline, step) for step in steps)

    def credits(self, plan: _Plan, step: Mapping[str, Any]) -> Iterator[_Credit]:
        if "at" not in step:
            return
        calls = tuple((macro, line) for macro, line in step["calls"])
        key = step["text"], calls[-1][0] if calls else ""
        if key not in self._parsed:
            self._parsed[key] = ParsedText(self._texts[key[0]], self._scopes.get(key[1], ()), self._added)
        text = self._parsed[key]
        if not (written := text.written(step["at"])):
            return
        for fork in step["forks"]:
            if token := text.token(*fork["span"]):
                for way, amount in enumerate(fork["ways"]):
                    yield written, (WAY, token.start, way), calls, amount
        token, outputs = text.token(step["at"], step["at"]), written.step.outputs
        if token is written.step.keyword or token in outputs:  # not a statement in brackets
            rows = _source(plan, step).get("rows", 0) if "store" in step else step["rows"]
            output = outputs.index(token) if token in outputs else 0
            yield from self._rows(written, output, calls, step["alias"], rows)

    def _rows(self, written: Written, output: int, calls: _Calls, alias: str, rows: int) -> Iterator[_Credit]:
        """Credits a statement, and then the call of its macro, if the macro returns or stores these rows."""
        yield written, (ROWS, written.step.start, output), calls, rows
        if not calls or not (caller := self._caller(calls, alias)):
            return
        if (returned := _returned_as(written, output)) is not None:
            yield from self._rows(caller, returned, calls[:-1], alias, rows)
        elif output == len(written.step.outputs):  # a STORE, or a call that made one
            yield from self._rows(caller, len(caller.step.outputs), calls[:-1], alias, rows)

    def _caller(self, calls: _Calls, alias: str) -> Written | None:
        macro, line = calls[-1]
        scope = self._scopes.get(calls[-2][0] if len(calls) > 1 else "", ())

        def distance(each: Written) -> tuple[bool, int]:
            return alias not in each.step.names, abs(each.outline.line(each.step.keyword.start) - line)

        return min((each for each in scope if _is_call(each.step, macro)), key=distance, default=None)


def _is_call(step: Step, macro: str) -> bool:
    return step.verb == CALL and step.keyword.text == macro


def _returned_as(written: Written, output: int) -> int | None:
    """Which of its macro's results these rows are, if any."""
    names = {token.text for token in written.step.outputs[output : output + 1]}
    for later in written.outline.by_macro[written.step.macro]:
        if later.start > written.step.start:
            names -= {token.text for token in later.outputs}
    returns = written.outline.returns[written.step.macro]
    return next((index for index, name in enumerate(returns) if {f"${name}", f"${{{name}}}"} & names), None)
