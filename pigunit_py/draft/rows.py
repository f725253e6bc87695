"""Finds rows for each LOAD: the first of its real input, or a made-up one that the script accepts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigkit.values.pig_text import to_bytes, to_text
from pigunit_py.draft.state import Draft
from pigunit_py.draft.usage import Usage, date_text
from pigunit_py.engine.engine import Engine
from pigunit_py.model import Load, PigError, Result, Row, Schema, Survey
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.script.scan import REFERENCE, Script

_MOMENT = datetime(2001, 1, 1, 1, 1, 1, tzinfo=UTC)
# Everything is 1, so that keys meet in a JOIN and any cast works.
_SCALARS = {
    **{"boolean": True, "float": 1.0, "double": 1.0, "bigdecimal": Decimal(1), "datetime": _MOMENT},
    **{"int": 1, "long": 1, "biginteger": 1, "chararray": "1", "bytearray": b"1"},
}
_CHANGING = re.compile(r"\b(RANDOM|CurrentTime|UniqueID)\s*\(|(?i:\b(SAMPLE)\s+\w+\s+(?!1\b)[\w.(])")

Cell = tuple[str, int]  # a LOAD's name, and a column


def find_rows(draft: Draft, engine: Engine, real_rows: int) -> None:
    made_up = []
    for load in list(draft.loads.values()):
        draft.rows[load.name] = _first_rows(draft, engine, load, real_rows) if real_rows else []
        if not draft.rows[load.name]:
            made_up.append(load.name)
            schema = draft.schema(load) or (UNTYPED,) * draft.usage.width()
            draft.rows[load.name] = [_made_up(schema, draft.usage)]
    # No trial run if it would call a stub, which raises, or start one of the user's commands.
    if not (draft.stubs or draft.problem or draft.usage.has_word("through", "mapreduce")):
        _Trial(draft, engine).mend(made_up)
    if changing := _changing(draft):
        draft.notes.append(
            f"The script uses {' and '.join(changing)}, so its rows can differ from "
            "run to run. Expect only the columns that do not, or give the rows of that alias."
        )


def _changing(draft: Draft) -> list[str]:
    """What the script uses that gives other rows in each run."""
    return sorted({found[1] or "SAMPLE" for text in draft.usage.texts for found in _CHANGING.finditer(text)})


def _made_up(fields: Schema, usage: Usage) -> Row:
    return tuple(_value(field, field.name or f"${at}", usage) for at, field in enumerate(fields))


def _value(field: Field, name: str, usage: Usage) -> Any:
    if field.type in ("tuple", "bag"):
        row = _made_up(field.fields or (UNTYPED,), usage)
        return row if field.type == "tuple" else [row]
    keys = usage.keys(name)
    if field.type == "map":
        return dict.fromkeys(keys or ["key"], _made_up(field.fields or (UNTYPED,), Usage(()))[0])
    if field.type == "bytearray" and keys:
        return to_bytes(to_text(dict.fromkeys(keys, "1")))
    return _SCALARS[field.type]


def _first_rows(draft: Draft, engine: Engine, load: Load, count: int) -> list[Row]:
    """Runs the LOAD by itself, after the script's REGISTERs and DEFINEs."""
    setup = [text for text in draft.usage.texts if re.match(r"(?i)(register|define|set)\s", text)]
    alias = Script(load.statement).statements[0].tokens[0].text
    text = "\n".join([*setup, load.statement, f"pigkit_first = LIMIT {alias} {count};"])
    job = replace(
        draft.job(),
        script=REFERENCE.sub(r"\\\g<0>", text),  # its parameters are already filled in
        folders=[draft.folder, Path.cwd(), draft.root, draft.script.parent],
        aliases=["pigkit_first"],
    )
    try:
        found = engine.run(job).relations["pigkit_first"]
    except PigError as error:
        why = error.cause.partition("\n")[0]
    else:
        why = "it has no rows" if not found.rows else ""
        if draft.columns.get(load.name) and not found.schema:
            why = "its loader names no columns"
    if why:
        draft.notes.append(f"The row of {load.name} is made up, since '{load.path}' cannot be used: {why}")
        return []
    if found.schema:
        draft.loads[load.name] = replace(load, schema=load.schema or found.schema)
    # LIMIT has shuffled the rows. Sorted, they suit a merge JOIN on the first column.
    return [found.rows[at] for at in Actual.of(found.schema, found.rows, None, Rules(), {}).stable_order()]


class _Trial:
    """Runs the script on the rows, as the test will."""

    def __init__(self, draft: Draft, engine: Engine) -> None:
        self._draft, self._engine = draft, engine
        self._cause = ""

    def mend(self, made_up: Sequence[str]) -> None:
        """Text that a function refuses becomes a date in one of the script's patterns, or else null."""
        draft = self._draft
        if not self._run():
            cause, original = self._cause, dict(draft.rows)
            cells = {
                (name, at): value
                for name in made_up
                for at, value in enumerate(draft.rows[name][0])
                if isinstance(value, str | bytes)
            }
            if not self._accepts(dict.fromkeys(cells)):
                self._drop_refused_rows(original, made_up, cause)
                return
            self._restore(cells)
        if _changing(draft):
            self._expect_steady_columns()

    def _drop_refused_rows(self, rows: dict[str, list[Row]], made_up: Sequence[str], cause: str) -> None:
        draft = self._draft
        draft.rows = rows | {name: [] for name in made_up}
        if not self._run():
            draft.rows, draft.problem = rows, cause
            return
        for name in made_up:
            draft.rows[name] = rows[name]
            if not self._run():
                draft.rows[name] = []
                draft.notes.append(
                    f"{name} has no row, since a made-up one fails: {self._cause.splitlines()[-1]}"
                )

    def _restore(self, cells: dict[Cell, Any]) -> None:
        if not cells or self._accepts(cells):
            return
        if len(cells) > 1:
            items = list(cells.items())
            self._restore(dict(items[: len(items) // 2]))
            self._restore(dict(items[len(items) // 2 :]))
            return
        ((cell, value),) = cells.items()
        for text in [*map(date_text, self._draft.usage.date_patterns()), to_text(_MOMENT)]:
            if self._accepts({cell: text if isinstance(value, str) else to_bytes(text)}):
                return

    def _accepts(self, cells: dict[Cell, Any]) -> bool:
        """Keeps these values if the script runs with them."""
        rows, before = self._draft.rows, dict(self._draft.rows)
        for (name, at), value in cells.items():
            rows[name] = [(*rows[name][0][:at], value, *rows[name][0][at + 1 :])]
        if self._run():
            return True
        rows.update(before)
        return False

    def _expect_steady_columns(self) -> None:
        one, other = self._run(), self._run()
        for name, relation in one.relations.items() if one and other else ():
            assert other
            columns = column_names(relation.schema or ())
            pairs = zip(columns, zip(*relation.rows), zip(*other.relations[name].rows))
            steady = [column for column, values, again in pairs if values == again]
            self._draft.expected[name] = steady if len(steady) < len(columns) else []

    def _run(self) -> Result | None:
        draft = self._draft
        survey = Survey(lambda load: (draft.schema(draft.loads[load.name]) or None, draft.rows[load.name]))
        try:
            return self._engine.run(replace(draft.job(), aliases=list(draft.expected)), survey=survey)
        except PigError as error:
            self._cause = error.cause
            return None
