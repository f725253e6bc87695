"""`pig.triple`: a triple as the specification of a port."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pigkit.schema import Field
from pigunit_py.errors import PigkitError
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations
from pigunit_py.harness.expectations import AliasRows, Expectation
from pigunit_py.harness.session import Session
from pigunit_py.model import STORED, Relation, Row, RowSource, Schema
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Actual
from pigunit_py.rows.data_frames import Exportable
from pigunit_py.rows.inference import infer
from pigunit_py.rows.ported import Columns
from pigunit_py.rows.python_tables import named_rows


class Given(list[Row], Exportable):
    """An alias's given rows, with the types that the script gives them."""

    def __init__(self, schema: Schema | None, rows: Sequence[Row]) -> None:
        super().__init__(rows)
        self.schema = schema or infer(None, rows)


class Specification:
    """The script runs once, since only Pig can tell the types and what is sorted."""

    def __init__(self, session: Session, folder: Path) -> None:
        __tracebackhide__ = True
        case = cases.load(folder, session.root)
        # $INPUT means nothing to a port, and may be only a placeholder.
        self.params = {name: value for name, value in case.job.params.items() if name != "INPUT"}
        self.input, self._rules = case.job.input, case.rules
        self.given: dict[str, Given] = {}
        sources = {
            name: it if isinstance(it, str) else self._noting(name, it) for name, it in case.job.given.items()
        }
        stored = [STORED] * (Path(case.job.script).suffix != ".py")
        result = session.run(replace(case.job, given=sources, aliases=[*case.job.aliases, *stored]))
        asked = replace(result, relations={alias: result.relations[alias] for alias in case.expected})
        self._result, self._pieces = result, expectations.of_case(case, asked)
        faults = [text for _, text in expectations.differences(self._pieces)]
        if faults or not self._pieces:
            raise PigkitError(
                f"The triple {folder.name} must pass first: {[*faults, 'it expects no rows'][0]}"
            )

    def check(self, results: Mapping[str, Any]) -> None:
        """Takes a table for each result that the triple expects, by its alias or as `output/NAME`."""
        __tracebackhide__ = True
        faults, unused = [], dict(results)
        for piece in self._pieces:
            names, relation = self._named(piece)
            if not (name := next(filter(results.__contains__, names), "")):
                faults.append(f"the port gave no '{names[0]}'")
            elif lines := self._difference(piece, relation, results[name]):
                faults.append(f"{name}: " + "\n  ".join(lines))
            unused.pop(name, None)
        if faults := [*faults, *(f"the triple expects no '{name}'" for name in unused)]:
            raise AssertionError("\n".join(faults))

    def _noting(self, alias: str, source: RowSource) -> RowSource:
        def give(declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
            schema, rows = source(declared)
            self.given[alias] = Given(schema, rows)
            return schema, rows

        return give

    def _difference(self, piece: Expectation, relation: Relation, table: Any) -> list[str]:
        script = Actual.of(relation.schema, relation.rows, None, self._rules)
        schema, (names, rows) = script.schema, named_rows(table)
        own = tuple(Field(name, "bytearray") for name in names) if rows or names else schema
        shared = Columns(schema, own, by_position=not any(names))
        if faults := shared.differences():
            return faults
        rows = [tuple(row[at] for _, at in shared.pairs) for row in rows]
        columns = Columns(schema, infer(schema, rows), by_position=True)
        ported = replace(relation, schema=columns.schema, rows=[columns.row(row, True) for row in rows])
        actual, expected = Actual.of_typed(ported, self._rules), script.rows
        if isinstance(piece, AliasRows):  # its file may leave out columns
            file = tables.from_file(piece.files[0], piece.label)
            actual, expected = actual.only(file.columns(schema)), file.typed(schema)
        retyped = Columns(actual.schema, actual.schema, by_position=True)
        text = actual.difference([retyped.row(row, False) for row in expected])
        return [text, *columns.notes("the script", "the port")] if text else []

    def _named(self, piece: Expectation) -> tuple[list[str], Relation]:
        """What a port may call a result, and its rows. An alias's rows tell null from the empty string."""
        if isinstance(piece, AliasRows):
            return [piece.alias], piece.relation
        relations, path = self._result.relations, self._result.output / piece.name
        for store in self._result.stores:
            if store.path == path and store.alias in relations and f"{store.alias}@1" not in relations:
                return [store.alias, piece.label], relations[store.alias]
        assert piece.stored
        return [piece.label], piece.stored.relation
