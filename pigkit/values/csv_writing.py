"""Writes CSV records. Null is an empty cell, and the empty string is `""`. Runs on Python 3."""

from __future__ import annotations

import re

from pigkit.type_names import Iterable, Sequence
from pigkit.values.csv_header import BOM, SEPARATORS, Lookalikes
from pigkit.values.csv_records import quoted


class Writer:
    def __init__(self, names: Sequence[str], separator: str = ",", line_end: str = "\n") -> None:
        self._separator = separator
        self._line_end = line_end
        self._lookalikes = Lookalikes(names)
        self._watched = self._lookalikes.spellings.union(map(quoted, self._lookalikes.spellings))
        # The header of a single column shows no separator, so no cell may seem to have one.
        separators = re.escape(separator + SEPARATORS * (len(names) == 1))
        self._needs_quotes = re.compile(rf'[{separators}"\r\n{BOM}]').search
        self.header = separator.join(self.cells(names)) + line_end

    def cells(self, texts: Sequence[str | None]) -> Sequence[str]:
        """A column, quoted where it must be."""
        needs_quotes = self._needs_quotes
        if all(texts) and not needs_quotes("".join(texts)):  # type: ignore[arg-type]
            return texts  # type: ignore[return-value]
        return ["" if t is None else quoted(t) if not t or needs_quotes(t) else t for t in texts]

    def lines(self, columns: Iterable[Sequence[str]]) -> str:
        """The records of these columns of cells. One that looks like the header has every cell quoted."""
        columns = list(columns)
        rows: Iterable[Sequence[str]] = zip(*columns)
        if columns and not self._watched.isdisjoint(columns[self._lookalikes.column]):
            rows = (
                [cell if cell[:1] == '"' else quoted(cell) for cell in row]
                if row in self._lookalikes
                else row
                for row in rows
            )
        return self._line_end.join([*map(self._separator.join, rows), ""])
