"""Credits what the probes counted to the statements that lead to something that the test checks."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.coverage.outline import Fork, Outline, fork_of
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.decoding import Decoder
from pigunit_py.plan.syntax import CALL, RENAME, Statement

ROWS, DIED, WAY = "rows", "died", "way"
# (ROWS, a statement's start, which of its aliases). The number after its last alias is for what it stores.
#   A statement that leads to nothing checked has no entry, and one that gave no rows has 0.
# (DIED, a statement's start, 0), if it had all its input and gave no rows.
# (WAY, a fork, one of its ways).
Place = tuple[str, int | Fork, int]
Counts = dict[Path | None, Counter[Place]]  # by file
_Output = tuple[Statement, int]  # one of a statement's aliases


class Launch:
    """A plan that ran with probes. engine/jvm/probes.py says what they count."""

    def __init__(self, exported: Mapping[str, Any], outlines: Sequence[Outline]) -> None:
        decoder = Decoder(exported, [each.script for each in outlines])
        self._loads = {step.span for each in outlines for step in each.steps if step.verb == "LOAD"}
        self.batch = decoder.batch
        self.counts: dict[object, list[int]] = {decoder.records[at]: each for at, each in exported["counts"]}
        # The files that each LOAD read and each STORE wrote, as StoredFiles names them.
        self.files: dict[op.Operator, list[str]] = {
            decoder.records[at]: each for at, each in exported["files"]
        }
        self.stores = [each for each in self.batch.operators if isinstance(each, op.Store)]

    def rows(self, operator: op.Operator) -> int:
        return self.counts.get(_source(operator), [0])[0]

    def has_run(self, operator: op.Operator) -> bool:
        """A LOAD counts with its given rows. Any other statement that the test replaced has not run."""
        statement = operator.statement
        return bool(
            statement and statement.span and (not statement.is_replaced or statement.span in self._loads)
        )


def count(
    launches: Sequence[Launch],
    checked: Collection[op.Operator],
    stores_in: Callable[[list[str]], set[op.Operator]],
) -> Counts:
    """`checked` are the STOREs whose rows the test looked at. `stores_in` says which wrote some files."""
    # To check an alias's rows is to check each STORE of it.
    seen = {_identity(_source(store)) for store in checked}
    loaded: set[op.Operator] = set()
    most: Counter[tuple[Path | None, Place, Hashable]] = Counter()
    for launch in reversed(launches):  # a later one may load what an earlier one stored
        live = op.upstream(
            each for each in launch.stores if each in loaded or _identity(_source(each)) in seen
        )
        loaded |= stores_in(
            [file for each in live if isinstance(each, op.Load) for file in launch.files.get(each, ())]
        )
        in_launch: Counter[tuple[Path | None, Place, Hashable]] = Counter()
        for statement, place, amount in [*_rows(launch, live), *_ways(launch, live)]:
            in_launch[statement.span.path if statement.span else None, place, _calls(statement)] += amount
        # Pig runs a statement again for each DUMP, and for each alias that the test asks for.
        for key, amount in in_launch.items():
            most[key] = max(amount, most[key])
    counts: Counts = {}
    for (path, place, _), amount in most.items():
        counts.setdefault(path, Counter()).update({place: amount})
    return counts


def add(total: Counts, more: Counts) -> None:
    for path, amounts in more.items():
        total.setdefault(path, Counter()).update(amounts)


def _source(operator: op.Operator) -> op.Operator:
    """The script's own operator whose rows a STORE, or an operator that Pig added, passes on."""
    while operator.inputs and (isinstance(operator, op.Store) or not operator.node):
        operator = operator.inputs[0]
    return operator


def _identity(operator: op.Operator) -> Hashable:
    """The same for one operator in all plans."""
    return (
        operator.alias,
        operator.node and operator.node.span,
        operator.statement and _calls(operator.statement),
    )


def _calls(statement: Statement) -> Hashable:
    return tuple(call.span for call in statement.calls)


def _rows(launch: Launch, live: Sequence[op.Operator]) -> Iterator[tuple[Statement, Place, int]]:
    rows: dict[_Output, int] = {}
    for operator in filter(launch.has_run, live):  # of a statement's several operators, the last has its rows
        assert operator.statement
        outputs = operator.statement.outputs
        rows[operator.statement, outputs.index(operator.node) if operator.node in outputs else 0] = (
            launch.rows(operator)
        )
        if not launch.rows(operator) and all(map(launch.rows, operator.sources)):
            for each in (operator.statement, *operator.statement.calls):
                yield each, (DIED, each.span.start if each.span else 0, 0), 1
    _credit_calls(launch.batch.statements, {}, rows)
    for (statement, output), amount in rows.items():
        if statement.span:
            yield statement, (ROWS, statement.span.start, output), amount


def _credit_calls(
    statements: Sequence[Statement], aliases: dict[str, _Output | None], rows: dict[_Output, int]
) -> None:
    """Gives each call of a macro the rows that the macro returns, and those that it stores."""
    for statement in statements:
        inner = dict(aliases) if statement.verb == CALL else aliases
        _credit_calls(statement.body, inner, rows)
        for number, output in enumerate(statement.outputs):
            if statement.verb == CALL and (returned := inner.get(output.text)) in rows:
                rows[statement, number] = rows[returned]
            is_rename = statement.verb == RENAME
            aliases[output.text] = aliases.get(statement.inputs[0].text) if is_rename else (statement, number)
        stored = [
            rows[each, len(each.outputs)]
            for each in statement.body
            if (each, len(each.outputs)) in rows and each.verb in ("STORE", CALL)
        ]
        if stored and statement.verb == CALL:
            rows[statement, len(statement.outputs)] = sum(stored)


def _ways(launch: Launch, live: Sequence[op.Operator]) -> Iterator[tuple[Statement, Place, int]]:
    for operator in filter(launch.has_run, live):
        assert operator.statement
        forks: list[op.Operator | ex.Expression] = [operator, *_nested(operator)]
        forks += [each for each in operator.walk() if isinstance(each, ex.Choice)]
        for forking in dict.fromkeys(forks):
            if (fork := fork_of(forking.node)) and forking in launch.counts:
                for way, amount in enumerate(_counters(launch, forking)):
                    yield operator.statement, (WAY, fork, way), amount


def _nested(operator: op.Operator) -> list[op.Operator]:
    return operator.nested if isinstance(operator, op.Foreach) else []


def _counters(launch: Launch, forking: op.Operator | ex.Expression) -> list[int]:
    """In the order of outline._ways."""
    counts = launch.counts[forking]
    if isinstance(forking, op.Filter):
        return [counts[0], counts[1] + counts[2]]  # a null condition drops the row
    if isinstance(forking, op.Join):
        _, matched, *unmatched = counts
        return [matched, sum(unmatched), *unmatched]
    return _choice_counters(launch, forking) if isinstance(forking, ex.Choice) else []


def _choice_counters(launch: Launch, choice: ex.Expression) -> list[int]:
    """Pig turns a CASE into a chain of `?:`, of which only the first has a node."""
    assert choice.node
    parts, chain = choice.node.children, [choice]
    conditions = {"CASE_COND": len(parts[0].children), "CASE_EXPR": len(parts) // 3}.get(choice.node.kind, 1)
    while len(chain) < conditions:
        chain.append(next(each for each in chain[-1].operands[2].walk() if isinstance(each, ex.Choice)))
    as_written = (
        chain[::-1] if choice.node.kind == "CASE_EXPR" else chain
    )  # `CASE x` tries its last WHEN first
    return [launch.counts[each][0] for each in as_written] + [launch.counts[chain[-1]][1]]
