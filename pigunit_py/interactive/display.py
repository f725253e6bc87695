"""Shows an alias's schema and first rows, as text or as HTML."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pigkit.schema import schema_text
from pigkit.values.scalars import NUMBERS
from pigunit_py.model import Row, Schema
from pigunit_py.rows import diff
from pigunit_py.rows.fixture_columns import column_names

FIRST_ROWS = 20
_CELL_WIDTH = 60


@dataclass(frozen=True, repr=False)
class Preview:
    alias: str
    schema: Schema | None
    rows: Sequence[Row]
    total: int | None  # None if there are more rows, which were not counted

    def __repr__(self) -> str:
        from rich.cells import cell_len  # slow to import

        header, *rows = self._cells()
        widths = [max(map(cell_len, column)) for column in zip(header, *rows)]

        def line(cells: Sequence[str]) -> str:
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(cells, widths))
            padded = (
                gap + cell if self._is_number(at) else cell + gap
                for at, (cell, gap) in enumerate(zip(cells, gaps))
            )
            return "  ".join(padded).rstrip()

        table = map(line, [header, ["-" * width for width in widths], *rows] if header else [])
        return "\n".join([self._title(), "", *table, f"({self._count()})"])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            sides = ("right" if self._is_number(at) else "left" for at in range(len(cells)))
            styled = (
                f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides)
            )
            return f"<tr>{''.join(styled)}</tr>"

        header, *rows = self._cells()
        body = "".join(line("td", row) for row in rows)
        # Without these classes, Jupyter would take the text between two `$` for a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><code>{html.escape(self._title())}</code>'
            f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody>"
            f"</table><p>{self._count()}</p></div>"
        )

    def _title(self) -> str:
        return f"{self.alias}: {schema_text(self.schema) if self.schema else 'no schema'}"

    def _count(self) -> str:
        if self.total == len(self.rows):
            return diff.count_rows(self.total)
        if self.total is None:
            return f"the first {diff.count_rows(len(self.rows))}"
        return f"the first {len(self.rows):,} of {diff.count_rows(self.total)}"

    def _is_number(self, column: int) -> bool:
        return any(field.type in NUMBERS for field in (self.schema or ())[column : column + 1])

    def _cells(self) -> list[list[str]]:
        names = column_names(self.schema or ())
        names += [f"${at}" for at in range(len(names), max(map(len, self.rows), default=0))]
        return [names, *([*map(_cell, row), *[""] * (len(names) - len(row))] for row in self.rows)]


def _cell(value: Any) -> str:
    """Text is quoted only where it could be misread: with escapes or outer spaces, or as a null."""
    text = diff.show(value[:_CELL_WIDTH] if isinstance(value, list) else value)
    inside = text[1:-1]
    if isinstance(value, str | bytes) and inside == inside.strip() and inside not in ("", "null"):
        text = text if "\\" in inside else inside
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 3] + "..."
