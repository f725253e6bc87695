"""The places in a loaded row that can hold a value, and rows as their departures from plain values."""

import dataclasses
import functools
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.values.pig_text import to_text
from pigkit.values.scalars import NUMBERS, WHOLE_NUMBERS
from pigunit_py.grow import texts
from pigunit_py.grow.values import Bag, Map, as_type
from pigunit_py.model import Row

_NAME_OF_A_DATE = re.compile(r"(?<!up)(?<!vali)(?<!candi)date(?![a-z])|_at$", re.IGNORECASE)
_START = datetime(2001, 1, 1, tzinfo=UTC)
_BAG_SIZE = 2


@dataclass(eq=False)
class Domain:
    """The values of one slot, or of several that the script matches with each other."""

    slots: list["Slot"]
    type: str  # as the script uses them, which for text may be a number or a map
    date_format: str = ""
    pattern: str = ""  # that a function takes them apart by
    hints: list[str] = dataclasses.field(default_factory=list)  # text that functions look for in them
    number: int = 0  # sets its plain values apart from those of other domains

    def absorb(self, other: "Domain") -> None:
        if other is not self and {self.type, other.type} <= SCALAR_TYPES:
            self.slots += other.slots
            self.hints += other.hints
            self.date_format = self.date_format or other.date_format
            self.pattern = self.pattern or other.pattern
            self.type = other.type if self.is_text or other.type in WHOLE_NUMBERS else self.type
            for slot in other.slots:
                slot.domain = self

    @property
    def is_text(self) -> bool:
        return self.type in ("chararray", "bytearray")

    @functools.cached_property
    def form(self) -> str:
        """The format of its values, if they are dates in text."""
        is_named_so = self.is_text and not self.pattern and _NAME_OF_A_DATE.search(self.slots[0].name)
        return self.date_format or texts.DAY * bool(is_named_so)

    def plain(self, row: int) -> Any:
        if self.form or self.type == "datetime":  # the year, month, day and hour all differ between rows
            return _START + timedelta((row * 397 + self.number * 11) % 7300, hours=row % 24, minutes=row % 60)
        if self.type in NUMBERS:
            return self.number * 100 + row + (0 if self.type in WHOLE_NUMBERS else (0.25, 0.5, 0.75)[row % 3])
        if self.pattern:
            return texts.fitting(self.pattern, random.Random(self.number * 100 + row))
        return row % 2 == 1 if self.type == "boolean" else f"{self.slots[0].name}{row}"

    def read(self, value: Any) -> Any:
        """A value as the number, date or text that it stands for."""
        if self.form and value is not None:
            return value if isinstance(value, datetime) else texts.read_date(to_text(value), self.form)
        return as_type("chararray" if self.is_text else self.type, value)


class Slot:
    """A LOAD's row, a column, a field of a tuple or of a bag's tuples, or a key of a map."""

    def __init__(self, field: Field, name: str, parent: "Slot | None" = None) -> None:
        self.field, self.name, self.parent = field, (field.name or name).rpartition("::")[2], parent
        self.root: Slot = parent.root if parent else self
        self.domain = Domain([self], field.type)
        self.is_absent = False  # the file's header leaves it out, so it is null
        self.children: dict[Any, Slot] = {}
        if field.type in ("tuple", "bag"):
            self.child(len(field.fields) - 1)

    def child(self, key: int | str) -> "Slot | None":
        """Where the schema leaves it open, the slot grows to have what the script looks for."""
        if isinstance(key, str):
            return self.children.setdefault(key, Slot(self.field.value_field(key), key, self))
        for at in range(len(self.children), min(key + 1, len(self.field.fields) or key + 1)):
            field = self.field.fields[at] if self.field.fields else UNTYPED
            self.children[at] = Slot(field, f"{self.name}{at}_", self)
        return self.children.get(key)

    def walk(self) -> Iterator["Slot"]:
        yield self
        for each in self.children.values():
            yield from each.walk()

    def stored(self, value: Any) -> Any:
        """A number, date or text in the slot's own type."""
        if isinstance(value, datetime) and self.field.type != "datetime":
            value = value.strftime(self.domain.form or texts.MOMENT)
        return as_type(self.field.type, value)

    def value(self, row: int, chosen: Mapping["Slot", Any]) -> Any:
        """For a bag, `chosen` may hold its size. What it holds for the fields is for the first tuple."""
        kind, size = self.domain.type, chosen.get(self, _BAG_SIZE)
        if self.is_absent or (self in chosen and not (kind == "bag" and isinstance(size, int))):
            return None if self.is_absent else chosen[self]
        if kind in SCALAR_TYPES:
            return self.stored(self.domain.plain(row))
        whole = self._nested(kind, row, chosen, size)
        return as_type(UNTYPED.type, whole) if self.field.type == UNTYPED.type else whole

    def _nested(self, kind: str, row: int, chosen: Mapping["Slot", Any], size: int) -> Any:
        if not self.children:
            self.child("key" if kind == "map" else 0)
        if kind == "map":
            return Map({str(key): each.value(row, chosen) for key, each in self.children.items()})
        if kind == "bag":
            return Bag(self._tuple(row + 50 * at, {} if at else chosen) for at in range(size))
        return self._tuple(row, chosen)

    def _tuple(self, row: int, chosen: Mapping["Slot", Any]) -> Row:
        return tuple(each.value(row, chosen) for each in self.children.values())


@dataclass(frozen=True, eq=False)
class Record:
    """A row of a LOAD. Plain rows of the same number match in every JOIN."""

    root: Slot
    number: int
    chosen: Mapping[Slot, Any]  # the values that are not plain
    _values: dict[Slot, Any] = dataclasses.field(default_factory=dict, init=False)

    @functools.cached_property
    def row(self) -> Row:
        return tuple(map(self.get, self.root.children.values()))

    @functools.cached_property
    def words(self) -> set[str]:
        return words(self.row)

    def get(self, slot: Slot) -> Any:
        if slot not in self._values:
            self._values[slot] = slot.value(self.number, self.chosen)
        return self._values[slot]

    def having(self, slot: Slot, value: Any) -> "Record":
        kept = {each: it for each, it in self.chosen.items() if not (each.children and slot in each.walk())}
        return Record(self.root, self.number, {**kept, slot: value})

    def without(self, slot: Slot) -> "Record":
        kept = {each: it for each, it in self.chosen.items() if each is not slot}
        return Record(self.root, self.number, kept)


def words(row: Row) -> set[str]:
    """Plain values are distinct, so a row shares the most of these with the rows that it was made of."""
    return set(re.split(r"[][(){},#]", to_text(row)))
