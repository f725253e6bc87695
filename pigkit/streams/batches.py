"""Batches of rows, held a column at a time so that C code does the work on each value."""

from __future__ import annotations

from pigkit.schema import Field
from pigkit.streams.errors import RECORD_ERRORS, StreamError
from pigkit.streams.problems import Problems
from pigkit.type_names import Any, Callable, Iterator, Mapping, Sequence
from pigkit.values.coercion import Convert, Converter

ConverterFor = Callable[[Field], Converter]

MAX_REMEMBERED = 1 << 16


class Lookup:
    """The column `[convert(key) for key in keys]`, with one call for each distinct key.

    Results are remembered from block to block for as long as `convert` is the same function.
    """

    __slots__ = ("convert", "keys")

    def __init__(self, keys: Sequence[Any], convert: Callable[[Any], Any]) -> None:
        self.keys = keys
        self.convert = convert

    def __len__(self) -> int:
        return len(self.keys)


class Checked(list):  # type: ignore[type-arg]
    """A column of numbers, text or maps of text that our own loader vouches for, and is not checked again."""


class Packed:
    """A column that is already in a form of pigkit/worker/batch.py, so that Java alone makes its values."""

    def packed(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def values(self) -> list[Any]:
        raise NotImplementedError


class Digits(Packed):
    """A column of numbers, still as text. Reading them would be a worker's slowest step."""

    # So many digits always fit the type. Those of a decimal are exact in a double, so one division reads it.
    MOST = {"int": 9, "long": 18, "double": 15}  # noqa: RUF012
    _AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)

    def __init__(self, cells: Sequence[str], type: str) -> None:
        self.cells = cells
        self.joined = "\0".join(cells)
        self._type = type

    def is_plain(self) -> bool:
        """Whether each cell is empty, for null, or else a few digits with at most a minus and a point."""
        shape = (b"\0" + self.joined.encode("ascii", "replace")).translate(self._AS_ZEROS)
        shape = shape.replace(b"\0-0", b"\0" + b"0") if b"-" in shape else shape
        marks = shape.translate(None, b"0")
        if self._type == "double" and b".." not in marks and marks.count(b".") == shape.count(b".0"):
            shape, marks = shape.translate(None, b"."), marks.translate(None, b".")
        return marks == bytes(len(self.cells)) and b"0" * (self.MOST[self._type] + 1) not in shape

    def __len__(self) -> int:
        return len(self.cells)

    def values(self) -> list[Any]:
        number = float if self._type == "double" else int
        return [number(cell) if cell else None for cell in self.cells]

    def packed(self) -> tuple[str, str]:
        return "digits", self.joined


class Table(dict):  # type: ignore[type-arg]
    """A column's dictionary encoding, from key to code.

    `entries[code]` is the converted value. A code is held as a character, which `str.join` packs fastest.
    """

    def __init__(self, convert: Convert, check: Convert) -> None:
        self.convert = convert
        self.check = check
        self.entries: list[Any] = []
        self.sent = 0
        self._by_ordinal: dict[int, str] = {}

    def codes(self, keys: Sequence[Any]) -> str:
        if isinstance(keys, str):  # each character is a key, and `translate` looks up each kind only once
            for key in set(keys.translate(dict.fromkeys(self._by_ordinal))):
                self._by_ordinal[ord(key)] = self[key]
            return keys.translate(self._by_ordinal)
        # Comparing is quicker than hashing, and a file often has one station, or no snow, throughout.
        if keys and keys[0] == keys[len(keys) // 2] == keys[-1] and keys.count(keys[0]) == len(keys):
            return self[keys[0]] * len(keys)  # type: ignore[no-any-return]
        return "".join(map(self.__getitem__, keys))

    def __missing__(self, key: Any) -> str:
        self.entries.append(self.check(self.convert(key)))
        code = self[key] = chr(len(self.entries) - 1)
        return code


class Coded(Packed):
    """A column as codes into a table."""

    def __init__(self, table: Table, codes: str) -> None:
        self.table = table
        self.codes = codes

    def values(self) -> list[Any]:
        return list(map(self.table.entries.__getitem__, map(ord, self.codes)))

    def packed(self) -> tuple[str, int, list[Any], bytes]:
        """Where the table's new entries start, those entries, and the codes as 32-bit numbers."""
        table = self.table
        start, table.sent = table.sent, len(table.entries)
        return "coded", start, table.entries[start:], self.codes.encode("utf-32-le", "surrogatepass")


class Batch:
    """Checked rows, as the columns that are wanted."""

    def __init__(self, count: int, columns: dict[str, Sequence[Any] | Packed]) -> None:
        self.count = count
        self.columns = columns


class Batcher:
    """Makes checked batches of the given fields. `constants` are columns to add, with one value each."""

    def __init__(self, fields: Sequence[Field], converter_for: ConverterFor, problems: Problems) -> None:
        self.wanted = frozenset(str(field.name) for field in fields)
        self.constants: dict[str, Any] = {}
        self._problems = problems
        self._converters = {str(field.name): converter_for(field) for field in fields}
        self._tables: dict[str, Table] = {}

    def batches(
        self, records: Sequence[Any], parse: Callable[[Any], Any], place: Callable[[int], str]
    ) -> Iterator[Batch]:
        """The columns that `parse` makes of the records. Bad records are found by bisection."""
        spans = [(0, len(records))] if records else []
        while spans:
            start, end = spans.pop()
            reported = self._problems.snapshot()
            try:
                batch = self._batch(parse(records[start:end]))
            except RECORD_ERRORS as error:
                self._problems.restore(reported)  # each half will report its own warnings again
                if end - start == 1:
                    self._problems.bad(place(start), error)
                else:
                    middle = (start + end) // 2
                    spans += [(middle, end), (start, middle)]
            else:
                yield self._accepted(batch)

    def attempt(self, records: Any, parse: Callable[[Any], Any]) -> Batch | None:
        """The columns that `parse` makes of the records, or None if any is bad."""
        try:
            return self._accepted(self._batch(parse(records)))
        except RECORD_ERRORS:
            return None

    def _accepted(self, batch: Batch) -> Batch:
        for name, value in self.constants.items():
            batch.columns[name] = [value] * batch.count
        self._problems.good_records += batch.count
        return batch

    def _batch(self, given: Mapping[str, Any]) -> Batch:
        """Raises ValueError for a value that its column cannot hold."""
        if not isinstance(given, dict):
            raise StreamError(f"expected a dict of columns, but got a {type(given).__name__}")
        missing = [name for name in self._converters if name not in given]
        if missing:
            raise StreamError(f"the loader gave no column for {', '.join(missing)}")
        lengths = {name: len(given[name]) for name in self._converters or given}
        if len(set(lengths.values())) != 1:
            raise StreamError(f"expected columns of one length, but the loader gave {lengths}")
        columns = {name: self._column(name, given[name]) for name in self._converters}
        return Batch(max(lengths.values()), columns)

    def _column(self, name: str, given: Any) -> Sequence[Any] | Packed:
        if isinstance(given, Packed):
            return given
        if type(given) is Checked:
            return list(given)  # marshal takes no subclass
        if type(given) is not Lookup:
            return self._converters[name].column(given)
        table = self._tables.get(name)
        if table is None or table.convert != given.convert or len(table) > MAX_REMEMBERED:
            table = self._tables[name] = Table(given.convert, self._converters[name].convert)
        return Coded(table, table.codes(given.keys))
