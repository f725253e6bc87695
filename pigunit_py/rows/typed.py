"""Gives the rows of a test the types of a schema, under the strictest of the Converter's policies."""

import math
import numbers
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

from pigkit.schema import Field
from pigkit.values import Misfit
from pigkit.values.cells import is_pig_text
from pigkit.values.coercion import Converter
from pigkit.values.json_reading import read_json
from pigkit.values.pig_text import read_nested, to_bytes, to_text
from pigkit.values.policies import Policy
from pigkit.values.scalars import NUMBERS, SCALARS, Single, Written
from pigkit.values.times import aware
from pigunit_py.model import Row, Schema
from pigunit_py.rows.equality import WrittenSingle
from pigunit_py.rows.fixture_columns import column_names, positions

SAVE_AS_UTF_8 = "save the file as UTF-8, in Excel as 'CSV UTF-8'"
_VALUES = (numbers.Number, date, str, bytes, bytearray, Sequence, set, frozenset, Mapping)
_NUMBER_CLASSES = (Decimal, numbers.Real)
_OTHER_CLASSES = {"boolean": (bool,), "datetime": (date,)}
_NATIVE_TO_JSON = ("boolean", "int", "long", "float", "double")
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_WRITTEN = {"double": Written, "float": WrittenSingle}
_UNLIKE_REPR = re.compile(r"[-+]?([0-9]*\.[0-9]+0|[0-9]{7,})([eE][-+]?[0-9]+)?")
_FLOAT32 = struct.Struct("f")


class NotAValue(Misfit):
    """An object that stands for no Pig value at all, such as `pytest.approx(1)`."""


class Fixture(Policy):
    """The policy for a test's rows: "1" is no int, 5 is no chararray, and an unknown column is an error.

    With `reads_text`, text stands for any type, as in the cells of a .tsv. With `is_expected`, a number
    with a leading zero is refused, or a script that turns the zip code 00501 into 501 would pass.
    """

    lists_are_rows = True
    untyped_nests = False
    nan_is_a_value_of: Sequence[str] = ("float", "double", "bytearray")

    def __init__(self, reads_text: bool = False, is_expected: bool = False) -> None:
        self.exact = {"boolean": bool, "double": float, "bytearray": bytes}
        self.ranged = {"int": int, "long": int}
        self.scalars = {kind: partial(self._scalar, kind) for kind in SCALARS} | {"bytearray": _untyped}
        self._reads_text, self._is_expected = reads_text, is_expected

    def _scalar(self, kind: str, value: Any) -> Any:
        if isinstance(value, str):
            # JSON has no numbers for these, so our storer writes them as strings.
            if self._reads_text or kind not in _NATIVE_TO_JSON or value in _NOT_FINITE:
                return self.from_text(kind, value)
            raise TypeError("it is text")
        if isinstance(value, Written) and kind in NUMBERS:
            return self.from_text(kind, value.digits)
        classes = _NUMBER_CLASSES if kind in NUMBERS else _OTHER_CLASSES.get(kind, ())
        if not isinstance(value, classes) or isinstance(value, bool) != (kind == "boolean"):
            raise TypeError("it is of another type")
        return _as_pig_holds(kind, SCALARS[kind](value))

    def from_text(self, kind: str, text: str) -> Any:
        if self._is_expected and kind in NUMBERS and re.match(r"\s*[-+]?0[0-9]", text):
            raise ValueError("Pig writes no leading zeros; load the column as chararray to keep them")
        value = _as_pig_holds(kind, SCALARS[kind](text))
        # An expected 1.50 asks for one more digit than 1.5 does, and 2000000000 for one less than Python's.
        if self._is_expected and kind in _WRITTEN and _UNLIKE_REPR.fullmatch(text) and float(text) == value:
            return _WRITTEN[kind](text)
        return value

    def open_type(self, value: Any) -> str:
        return "bytearray"

    def keys_for(self, fields: Sequence[Field], keys: Sequence[Any]) -> list[Any]:
        by_position = dict(zip(positions(tuple(fields), keys), keys))
        return list(map(by_position.get, range(len(fields))))

    def nested_from_text(self, text: str, field: Field) -> Any:
        plain = unquoted(text.strip())  # Excel quotes a cell with a comma in it, even between tabs
        if plain.startswith(("[", "{")) and not is_pig_text(plain, field):
            return read_json(plain, unique_keys=True)
        return read_nested(plain, field, self.from_text) if plain or self._reads_text else text

    def misfit(self, converter: Converter, value: Any, words: dict[str, Any]) -> Misfit:
        column = "column {path}: " if converter.path else ""
        message = (column + "{declared} cannot hold {value} ({why})").format_map(words)
        return (Misfit if value is None or isinstance(value, _VALUES) else NotAValue)(message)


def _as_pig_holds(kind: str, value: Any) -> Any:
    if kind == "float":
        return _single(value)
    if kind == "chararray" and not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise ValueError(f"the text is not UTF-8; {SAVE_AS_UTF_8}")
    if isinstance(value, datetime):
        if value.microsecond % 1000:
            raise ValueError("Pig keeps whole milliseconds")
        return aware(value)
    return value


def _single(number: float) -> Single:
    """The shortest decimal that names the 32-bit float nearest to `number`."""
    if not math.isfinite(number):
        return Single(number)
    (nearest,) = _FLOAT32.unpack(_FLOAT32.pack(number))
    for digits in (6, 7, 8):
        short = Single(f"{nearest:.{digits}g}")
        if _FLOAT32.unpack(_FLOAT32.pack(short))[0] == nearest:
            return short
    return Single(f"{nearest:.9g}")


def _untyped(value: Any) -> bytes:
    """An untyped field holds the text that PigStorage would have loaded."""
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if not isinstance(value, _VALUES):
        raise TypeError("Pig has no such type")
    return to_bytes(value.digits if isinstance(value, Written) else to_text(_with_tuples(value)))


def _with_tuples(value: Any) -> Any:
    """JSON writes both a bag and the tuples in it as arrays."""
    if isinstance(value, list):
        rows = [row if isinstance(row, tuple | list) else [row] for row in value]
        return [tuple(map(_with_tuples, row)) for row in rows]
    return value


def unquoted(cell: str) -> str:
    """Without CSV's quotes, if it has them."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def row_converter(schema: Schema, is_expected: bool = False) -> Callable[[Any], Row]:
    """Takes a sequence, a bare value, or a mapping in which an absent column is null. Raises Misfit."""
    policy = Fixture(is_expected=is_expected)
    convert: Callable[[Any], Row] = Converter(Field(None, "tuple", schema), policy).convert_row

    def unnamed(row: Any) -> Row:
        if isinstance(row, Mapping):
            raise Misfit("the columns have no names here, so write each row as a list")
        return convert(row)

    return convert if schema else unnamed


def cells_reader(schema: Schema, is_expected: bool) -> Callable[[Sequence[str | None]], Row]:
    """Reads a row's cells of text, where None is null. So are absent cells at the end, as in Pig."""
    convert = Converter(Field(None, "tuple", schema), Fixture(True, is_expected)).convert
    is_text = [field.type in ("chararray", "bytearray") for field in schema]

    def read(cells: Sequence[str | None]) -> Row:
        if schema:
            if any(cells[len(schema) :]):
                raise Misfit(
                    f"found {len(cells)} cells, but the columns are {', '.join(column_names(schema))}"
                )
            cells = [cell if keeps else cell or None for keeps, cell in zip(is_text, cells)]
        row: Row = convert((*cells, *[None] * (len(schema) - len(cells))))
        return row

    return read
