"""Makes a loader's columns of JSON objects, a block at a time."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from operator import itemgetter

from pigkit.schema import Field
from pigkit.streams.batches import Checked
from pigkit.type_names import Any, Collection, Mapping, Sequence
from pigkit.values import if_installed
from pigkit.values.cells import FileData, only_key, other_spellings
from pigkit.values.coercion import Converter
from pigkit.values.json_reading import read_json
from pigkit.values.names import folded
from pigkit.values.scalars import RANGES

# A column of just this class passes as it is. Ranges are checked later, with every loader's columns.
_READY = {"boolean": bool, "int": int, "long": int, "float": float, "double": float, "chararray": str}
_WORTH_AN_IMPORT = 32 << 10


class JsonColumns:
    """Each method gives the wanted columns by name, and raises ValueError for a bad record.

    `defaults` has text for a key that is absent, and `keys` the key of each column that has another name.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        wanted: Collection[str],
        defaults: Mapping[str, str | None],
        keys: Mapping[str, str],
        date_order: str | None,
    ) -> None:
        policy = FileData(date_order)
        self._keys = {str(field.name): keys.get(str(field.name), str(field.name)) for field in fields}
        self._converters = {str(f.name): Converter(f, policy) for f in fields if f.name in wanted}
        self._defaults = defaults
        self._needs_digits = False

    def of_block(self, data: bytes) -> dict[str, Any]:
        """Parses a block without splitting its lines. Unlike `of_lines`, it refuses blank lines."""
        has_lone_cr = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
        if self._needs_digits or has_lone_cr or not data.endswith(b"\n"):
            raise ValueError("the block must be read by its lines")
        items = data.replace(b"\n", b",\n")
        array = b"".join([b"[", memoryview(items)[:-2], b"]"])
        count = len(items) - len(data)
        if not (msgspec := len(array) > _WORTH_AN_IMPORT and if_installed("msgspec")):
            return self.of_objects(json.loads(array.decode()), count)
        try:
            return self._of_records(array, count)
        except (ValueError, msgspec.DecodeError):  # as where a key is absent, or a number is quoted
            pass
        try:
            return self.of_objects(msgspec.json.decode(array), count)
        except msgspec.DecodeError as error:
            raise ValueError(error) from None

    def _of_records(self, array: bytes, count: int) -> dict[str, Any]:
        """msgspec checks types as it parses, and makes no dicts and no unwanted values."""
        if not array.isascii():
            array.decode()  # msgspec does not check the text that it skips
        records = self._record_decoder.decode(array)
        if len(records) != count:
            raise ValueError("not a JSON object a line")
        columns: dict[str, Any] = {}
        by_column = zip(*map(if_installed("msgspec").structs.astuple, records))
        for (name, converter), values in zip(self._converters.items(), by_column):
            if converter.type in ("boolean", "int", "long", "double"):
                columns[name] = Checked(values)
            else:
                columns[name] = values if converter.type == "chararray" else converter.column(values)
        return columns or {"": records}

    @cached_property
    def _record_decoder(self) -> Any:
        from typing import Annotated, Any, Optional  # the real ones, which are slow to import

        msgspec = if_installed("msgspec")
        types: dict[str, Any] = {"boolean": bool, "double": float, "chararray": str}
        for kind in ("int", "long"):
            types[kind] = Annotated[int, msgspec.Meta(ge=RANGES[kind][0], le=RANGES[kind][1])]
        names = {f"field{at}": name for at, name in enumerate(self._converters)}
        fields = [
            (field, Optional[types.get(self._converters[name].type, Any)]) for field, name in names.items()
        ]
        keys = {field: self._keys[name] for field, name in names.items()}
        return msgspec.json.Decoder(list[msgspec.defstruct("Record", fields, rename=keys, gc=False)])  # type: ignore[misc]

    def of_lines(self, lines: list[bytes]) -> dict[str, Any]:
        # One call for the whole block is several times as fast as one for each line.
        text = (b"[%b]" % b",\n".join(lines)).decode() if len(lines) > 1 else None
        if text and not self._needs_digits:
            with suppress(ValueError):  # as where a float was rounded, but its column keeps digits
                return self.of_objects(json.loads(text), len(lines))
        objects = read_json(text) if text else [read_json(lines[0].decode("utf-8-sig"))]
        columns = self.of_objects(objects, len(lines))
        self._needs_digits |= bool(text)
        return columns

    def of_objects(self, objects: list[Any], count: int | None = None) -> dict[str, Any]:
        if count not in (None, len(objects)) or set(map(type, objects)) != {dict}:
            raise ValueError("not a JSON object")
        columns, present, others = {}, set[str](), None
        for name, converter in self._converters.items():
            try:
                values = list(map(itemgetter(self._keys[name]), objects))
            except KeyError:
                if others is None:
                    present.update(*objects)
                    others = other_spellings(self._keys.values(), present)
                    if not others and present.isdisjoint(self._keys.values()):
                        self._refuse_wrapped_rows(objects[0])
                key = self._keys[name]
                values = _sparse(objects, key, key in present, others.get(key, ()), self._defaults.get(name))
            columns[name] = values if _is_ready(values, converter.type) else converter.column(values)
        return columns or {"": objects}

    def _refuse_wrapped_rows(self, whole: dict[str, Any]) -> None:
        """An API's `{"data": [...]}`, or pandas' `{"columns": [...]}`, would load as one row of nulls."""
        for key, value in whole.items():
            if isinstance(value, list) and value and (isinstance(value[0], dict) or key == "columns"):
                names = value[0] if isinstance(value[0], dict) else map(str, value)
                if set(map(folded, names)) & set(map(folded, self._keys.values())):
                    raise ValueError(
                        f"the declared columns are not keys of this object, but lie inside its '{key}'; "
                        "save the rows as an array of objects, or as one object a line"
                    )


def _is_ready(values: list[Any], kind: str) -> bool:
    if kind == "chararray":
        with suppress(TypeError):  # joining is the quickest test that all are text
            "".join(values)
            return True
    return {_READY.get(kind), type(None)}.issuperset(map(type, values))


def _sparse(objects: list[Any], key: str, occurs: bool, others: Sequence[str], default: Any) -> list[Any]:
    """A column whose key some objects lack, or spell in one of the `others` ways."""
    if len(others) + occurs <= 1:
        return list(map(dict.get, objects, repeat(others[0] if others else key), repeat(default)))
    spellings = set(others)
    return [
        each[key] if key in each else each.get(only_key(key, list(each.keys() & spellings)), default)
        for each in objects
    ]
