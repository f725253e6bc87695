"""`pig.triple`: a triple as the specification of a port."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigunit_py.errors import PigkitError
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations
from pigunit_py.harness.session import Session
from pigunit_py.model import STORED, Relation, Row, RowSource, Schema
from pigunit_py.rows import data_frames
from pigunit_py.rows.comparison import Actual
from pigunit_py.rows.inference import infer
from pigunit_py.rows.ported import Columns, as_arrow, named_rows


class Given(list[Row]):
    """An alias's given rows, with the types that the script gives them."""

    def __init__(self, schema: Schema | None, rows: Sequence[Row]) -> None:
        super().__init__(rows)
        self.schema = schema or infer(None, rows)

    def to_pandas(self) -> Any:
        return data_frames.from_rows(self.schema, self)

    def to_arrow(self) -> Any:
        return as_arrow(self.schema, self)


class Specification:
    """The script runs once, since only Pig can tell the types and what is sorted."""

    def __init__(self, session: Session, folder: Path) -> None:
        __tracebackhide__ = True
        case = cases.load(folder, session.root)
        self.params, self.input, self._rules = dict(case.job.params), case.job.input, case.rules
        self.given: dict[str, Given] = {}
        sources = {
            name: it if isinstance(it, str) else self._noting(name, it) for name, it in case.job.given.items()
        }
        stored = [STORED] * (Path(case.job.script).suffix != ".py")
        result = session.run(replace(case.job, given=sources, aliases=[*case.job.aliases, *stored]))
        asked = replace(result, relations={alias: result.relations[alias] for alias in case.expected})
        pieces = expectations.of_case(case, asked)
        if (
            faults := [text for _, text in expectations.differences(pieces)]
            if pieces
            else ["it expects nothing"]
        ):
            raise PigkitError(f"The triple {folder.name} must pass first: {faults[0]}")
        self._expected = [_expected(piece, result) for piece in pieces]

    def check(self, results: Mapping[str, Any]) -> None:
        """Takes a table for each result that the triple expects, by its alias or as `output/NAME`."""
        __tracebackhide__ = True
        faults, unused = [], dict(results)
        for names, expected, compared in self._expected:
            if not (name := next(filter(results.__contains__, names), None)):
                faults.append(f"the port gave no '{names[0]}'")
            elif lines := self._difference(name, expected, compared, results[name]):
                faults.append(f"{name}: " + "\n  ".join(lines))
            unused.pop(name or "", None)
        if faults := [*faults, *(f"the triple expects no '{name}'" for name in unused)]:
            raise AssertionError("\n".join(faults))

    def _noting(self, alias: str, source: RowSource) -> RowSource:
        def give(declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
            schema, rows = source(declared)
            self.given[alias] = Given(schema, rows)
            return schema, rows

        return give

    def _difference(self, name: str, expected: Relation, compared: list[int] | None, table: Any) -> list[str]:
        schema = expected.schema or ()
        names, rows = named_rows(name, table, len(schema))
        own = infer(tuple(Field(each, UNTYPED.type) for each in names), rows)
        columns = Columns(schema, own or schema, by_position=not any(names))
        if faults := columns.differences():
            return faults
        types = columns.schema
        wanted = (
            [Columns(types, types, True).row(row, False) for row in expected.rows]
            if types != schema
            else expected.rows
        )
        ported = replace(expected, schema=types, rows=[columns.row(row, True) for row in rows])
        text = Actual.of_typed(ported, self._rules).only(compared).difference(wanted)
        return [text, *columns.notes("the script", "the port")] if text else []
