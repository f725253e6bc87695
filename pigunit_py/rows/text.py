"""Pig's text form of values, such as `{(a,1),(b,2)}` and `[key#value]`. Nothing in it is escaped."""

import re
from collections.abc import Callable
from typing import Any

from pigkit.schema import Field
from pigunit_py.model import Row, Schema
from pigunit_py.rows.inference import UNTYPED, map_value
from pigunit_py.rows.scalars import READERS, Misfit, scalar_text

_MARKS = re.compile(r"[][(){},]")


def to_text(value: Any) -> str:
    match value:
        case tuple():
            return f"({','.join(map(to_text, value))})"
        case list():
            return f"{{{','.join(map(to_text, value))}}}"
        case dict():
            return f"[{','.join(f'{key}#{to_text(value[key])}' for key in sorted(value))}]"
    return scalar_text(value)


def unquoted(cell: str) -> str:
    """Without CSV's quotes, if it has them."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def text_reader(field: Field) -> Callable[[str], Any]:
    """Reads a cell that is not empty. Raises Misfit."""
    if field.type in READERS:
        return READERS[field.type]

    def read(text: str) -> Any:
        # Excel quotes a cell with a comma in it, even between tabs.
        parser = _Parser(unquoted(text.strip()))
        try:
            value = parser.value(field, "")
            parser.finish()
        except Misfit as error:
            raise Misfit.of(text, Field(None, field.type, field.fields), str(error)) from None
        return value

    return read


def read_commas(line: str, schema: Schema) -> Row:
    """A row whose cells are parted by commas, as the insides of its bags and tuples are too."""
    parser = _Parser(line)
    row = parser.fields(schema, "")
    parser.finish()
    return row


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def value(self, field: Field, closer: str) -> Any:
        """Stops before a comma or `closer`."""
        if field.type in READERS:
            text = self._scalar(closer)
            return READERS[field.type](text) if text else None
        self._skip_spaces()
        if self.text[self.at : self.at + 1] in (",", closer):
            return None
        value = {"tuple": self._tuple, "bag": self._bag, "map": self._map}[field.type](field)
        self._skip_spaces()
        return value

    def fields(self, schema: Schema, closer: str) -> Row:
        if not schema:
            values = [self.value(UNTYPED, closer)]
            while self._take(","):
                values.append(self.value(UNTYPED, closer))
            return tuple(values)
        values = [self.value(schema[0], closer)]
        for field in schema[1:]:
            self._expect(",")
            values.append(self.value(field, closer))
        return tuple(values)

    def finish(self) -> None:
        if self.at < len(self.text):
            raise Misfit(f"expected the end at character {self.at + 1}")

    def _tuple(self, field: Field) -> Row:
        self._expect("(")
        if not field.fields and self._take(")"):
            return ()
        row = self.fields(field.fields, ")")
        self._expect(")")
        return row

    def _bag(self, field: Field) -> list[Row]:
        self._expect("{")
        rows: list[Row] = []
        while not self._take("}"):
            if rows:
                self._expect(",")
            self._skip_spaces()
            rows.append(self._tuple(field))
            self._skip_spaces()
        return rows

    def _map(self, field: Field) -> dict[str, Any]:
        self._expect("[")
        entries: dict[str, Any] = {}
        while not self._take("]"):
            if entries:
                self._expect(",")
            start = self.at
            self.at = max(start, self.text.find("#", start))
            key = self.text[start : self.at]
            self._expect("#")
            if key in entries:
                raise Misfit(f"the key {key!r} comes twice")
            entries[key] = self.value(map_value(field, key), "]")
        return entries

    def _scalar(self, closer: str) -> str:
        """Text may hold brackets, and commas between them."""
        start, depth = self.at, 0
        self.at = len(self.text)
        for mark in _MARKS.finditer(self.text, start):
            if depth == 0 and mark[0] in (",", closer):
                self.at = mark.start()
                break
            depth = max(0, depth + (mark[0] in "([{") - (mark[0] in ")]}"))
        return self.text[start : self.at]

    def _skip_spaces(self) -> None:
        while self._take(" "):
            pass

    def _take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.at)
        self.at += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._take(mark):
            raise Misfit(f"expected '{mark}' at character {self.at + 1}")
