"""Pig's text form of values, as PigStorage writes it: `{(a,1),(b,2)}`, `[key#value]`. Nothing is escaped."""

from __future__ import annotations

import re
from datetime import datetime

from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.type_names import Any, Callable, Sequence
from pigkit.values import as_text
from pigkit.values.times import aware

Columns = Sequence[Sequence[Any]]
ReadScalar = Callable[[str, str], Any]  # is given a type's name and text

OPENERS = {"tuple": "(", "bag": "{", "map": "["}
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_MARKS = re.compile(r"[][(){},]")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    """Bytes that are not UTF-8 survive as lone surrogates, since a bytearray may hold any."""
    return data.decode("utf-8", "surrogateescape")


def scalar_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return from_bytes(value)
    if isinstance(value, datetime):
        return aware(value).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, (int, float)):
        return as_text(value)  # type: ignore[no-any-return]
    return "" if value is None else str(value)


def to_text(value: Any) -> str:
    """A map's keys are sorted, so that equal values give equal text."""
    if isinstance(value, dict):
        return "[" + ",".join(f"{key}#{to_text(value[key])}" for key in sorted(value)) + "]"
    if isinstance(value, (list, tuple)):
        return ",".join(map(to_text, value)).join("{}" if isinstance(value, list) else "()")
    return scalar_text(value)


def number_texts(values: Sequence[Any], null: str, as_python: bool = False) -> list[str] | None:
    """A column of finite numbers and nulls as text, with no Python call for each. None for any other column.

    With `as_python`, 1e10 is 10000000000.0 rather than Java's 1.0E10.
    """
    classes = set(map(type, values))
    if not classes <= {int, float, type(None)}:
        return None
    try:
        text = repr(list(values))[1:-1].replace("None", "\0")
    except ValueError:  # Python limits the digits of an int's text
        return None
    if "n" in text:
        return None
    if float in classes and not as_python:
        sizes = list(map(abs, filter(None, values)))
        if sizes and not (min(sizes) >= 1e-3 and max(sizes) < 1e7):
            return [null if value is None else as_text(value) for value in values]
    return text.replace("\0", null).split(", ")


def pig_lines(columns: Columns) -> str:
    """Writes columns as PigStorage would, but with tabs, line breaks and backslashes escaped."""

    def texts(values: Sequence[Any]) -> list[str]:
        cells = number_texts(values, "") or list(map(to_text, values))
        needs_escapes = re.search(r"[\\\t\n\r]", "".join(cells))
        return [cell.translate(_ESCAPES) for cell in cells] if needs_escapes else cells

    return "\n".join(map("\t".join, zip(*map(texts, columns)))) + "\n"


def read_nested(text: str, field: Field, read_scalar: ReadScalar) -> Any:
    """A tuple, bag or map. Raises ValueError."""
    return read_commas(text, [field], read_scalar)[0]


def read_commas(line: str, fields: Sequence[Field], read_scalar: ReadScalar) -> tuple[Any, ...]:
    """A row whose cells are separated by commas, as the insides of its bags and tuples are too."""
    parser = _Parser(line, read_scalar)
    row = parser.fields(fields, "")
    if parser.at < len(line):
        raise ValueError(f"expected the end at character {parser.at + 1}")
    return row


class _Parser:
    def __init__(self, text: str, read_scalar: ReadScalar) -> None:
        self.text = text
        self.read_scalar = read_scalar
        self.at = 0

    def value(self, field: Field, closer: str) -> Any:
        """Stops before a comma or `closer`."""
        if field.type in SCALAR_TYPES:
            text = self._scalar(closer)
            return self.read_scalar(field.type, text) if text else None
        self._skip_spaces()
        if self.text[self.at : self.at + 1] in (",", closer):
            return None
        value = {"tuple": self._tuple, "bag": self._bag, "map": self._map}[field.type](field)
        self._skip_spaces()
        return value

    def fields(self, fields: Sequence[Field], closer: str) -> tuple[Any, ...]:
        values = [self.value(fields[0] if fields else UNTYPED, closer)]
        for field in fields[1:]:
            self._expect(",")
            values.append(self.value(field, closer))
        while not fields and self._take(","):
            values.append(self.value(UNTYPED, closer))
        return tuple(values)

    def _tuple(self, field: Field) -> tuple[Any, ...]:
        self._expect("(")
        if not field.fields and self._take(")"):
            return ()
        row = self.fields(field.fields, ")")
        self._expect(")")
        return row

    def _bag(self, field: Field) -> list[tuple[Any, ...]]:
        self._expect("{")
        rows: list[tuple[Any, ...]] = []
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
                raise ValueError(f"the key {key!r} comes twice")
            entries[key] = self.value(field.value_field(key), "]")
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
            raise ValueError(f"expected '{mark}' at character {self.at + 1}")
