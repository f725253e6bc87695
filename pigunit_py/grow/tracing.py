"""Follows each loaded slot through the script, to learn what it must hold and what it decides."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pigkit.schema import SCALAR_TYPES, UNTYPED
from pigkit.values.scalars import NUMBERS
from pigunit_py.grow import texts
from pigunit_py.grow.functions import builtin_name
from pigunit_py.grow.slots import Domain, Slot
from pigunit_py.grow.values import COMPARISONS
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

_SEPARATORS = {"STRSPLIT": " ", "STRSPLITTOBAG": " ", "TOKENIZE": " "}  # and their defaults
_TAKING_MOMENTS = re.compile(r"ToDate(ISO)?$|\.ISO(To|\w+Between)")


@dataclass(frozen=True)
class Origin:
    """Where a value comes from. A bag's origin is that of its tuples."""

    copies: tuple[Slot, ...] = ()  # it is the value of one of these, perhaps cast
    others: tuple[Slot | ex.Call, ...] = ()  # it is computed from these, or by these
    parts: tuple["Origin", ...] = ()  # of a tuple that the script puts together

    @property
    def uses(self) -> tuple[Any, ...]:
        inner = (each for part in self.parts for each in part.uses)
        return tuple(
            dict.fromkeys([*(each for slot in self.copies for each in slot.walk()), *self.others, *inner])
        )

    def part(self, key: Any) -> "Origin":
        if isinstance(key, int) and key < len(self.parts):
            return self.parts[key]
        fitting = ("map",) if isinstance(key, str) else ("tuple", "bag")
        children = (slot.child(key) for slot in self.copies if slot.domain.type in fitting)
        return Origin(tuple(filter(None, children)), self.others)

    def spread(self, width: int | None) -> list["Origin"]:
        known = max([len(self.parts), *(len(slot.children) for slot in self.copies)])
        return [self.part(at) for at in range(width or known or 1)]


def _either(origins: Sequence[Origin]) -> Origin:
    width = max(len(each.parts) for each in origins)
    return Origin(
        tuple(dict.fromkeys(slot for each in origins for slot in each.copies)),
        tuple(dict.fromkeys(other for each in origins for other in each.others)),
        tuple(_either([each.part(at) for each in origins]) for at in range(width)),
    )


class Trace:
    def __init__(self, results: Sequence[op.Operator], roots: Mapping[op.Operator, Slot]) -> None:
        self.origins: dict[Any, Origin] = {load: Origin((root,)) for load, root in roots.items()}
        self.deciding: dict[
            Any, None
        ] = {}  # the slots and calls that decide which rows there are, or their order
        self.keys: dict[Slot, None] = {}
        self._slots_of = functools.cache(self._find_slots)
        for step in op.upstream(results):
            self.of(step)
        for root in roots.values():
            root.child(0)  # a row needs a column, even if the script only counts it
        slots = [slot for root in roots.values() for slot in root.walk()]
        used = {
            each
            for it, origin in self.origins.items()
            if isinstance(it, ex.Expression)
            for each in origin.copies
        }
        slots.sort(key=lambda slot: (slot.domain.type not in NUMBERS, slot not in used))
        for number, domain in enumerate(dict.fromkeys(slot.domain for slot in slots)):
            domain.number = number

    def of(self, thing: op.Operator | ex.Expression) -> Origin:
        if thing not in self.origins:
            is_operator = isinstance(thing, op.Operator)
            self.origins[thing] = self._operator(thing) if is_operator else self._expression(thing)  # type: ignore[arg-type]
        return self.origins[thing]

    def slots(self, things: Iterable[op.Operator | ex.Expression]) -> list[Slot]:
        """Those that these are computed from."""
        return [slot for thing in things for slot in self._slots_of(thing)]

    def _find_slots(self, thing: op.Operator | ex.Expression) -> list[Slot]:
        return [each for each in self.of(thing).uses if isinstance(each, Slot) and each.parent]

    def _decide(self, origins: Iterable[Origin]) -> None:
        self.deciding |= dict.fromkeys(each for origin in origins for each in origin.uses)

    def _operator(self, step: op.Operator) -> Origin:
        inputs = [self.of(each) for each in step.inputs]
        if isinstance(step, op.Foreach):
            return Origin(parts=tuple(self._items(step)))
        self._decide(inputs if isinstance(step, op.Distinct) else map(self.of, step.expressions))
        key = self._key(step) if isinstance(step, op.Group | op.Join) else Origin()
        if isinstance(step, op.Group):
            return Origin(parts=(key, *inputs))
        if isinstance(step, op.Join | op.Cross | op.Rank):
            columns = [it for each in step.inputs for it in self.of(each).spread(len(each.schema or ()))]
            return Origin(parts=(*[Origin()] * isinstance(step, op.Rank), *columns))
        return inputs[0].part(step.column) if isinstance(step, op.BagRows) else _either(inputs or [Origin()])

    def _key(self, step: op.Group | op.Join) -> Origin:
        parts = [self._match([self.of(each) for each in sides]) for sides in zip(*step.keys, strict=False)]
        self.keys |= dict.fromkeys(slot for each in parts for slot in each.copies)
        return parts[0] if len(parts) == 1 else Origin(parts=tuple(parts))

    def _items(self, step: op.Foreach) -> Iterable[Origin]:
        for at, item in enumerate(step.items):
            origin, kind = self.of(item), (item.type or UNTYPED).type
            if isinstance(item, ex.Columns) or (step.flattened[at] and kind in ("bag", "tuple")):
                self._decide(
                    [Origin(others=tuple(each for each in origin.others if isinstance(each, ex.Call)))]
                )
                yield from origin.spread(step.widths[at] if step.widths else None)
            else:
                yield from [origin] * (step.widths[at] if step.widths else 1)

    def _match(self, origins: Sequence[Origin]) -> Origin:
        """Gives slots that must be equal the same plain values."""
        whole = _either(origins)
        for slot in whole.copies[1:]:
            whole.copies[0].domain.absorb(slot.domain)
        return whole

    def _expression(self, it: ex.Expression) -> Origin:
        operands = [self.of(each) for each in it.operands]
        match it:
            case ex.Column() | ex.Scalar():
                return self.of(it.relation).part(it.index)
            case ex.Columns():
                return Origin(parts=tuple(self.of(it.relation).spread(it.last and it.last + 1)[it.first :]))
            case ex.NestedRows():
                return self.of(it.relation)
            case ex.Lookup():
                return operands[0].part(it.key or "")
            case ex.Fields():
                return _fields(it, operands[0])
            case ex.Cast():
                _use_as(operands[0], it.type)
                return operands[0]
            case ex.Choice():
                self._decide(operands[:1])
                return _either([*operands[1:], Origin(others=operands[0].uses)])
            case ex.Call():
                return _call(it, operands)
            case ex.Operation() if it.sign in COMPARISONS:
                self._compare(it, operands)
        return Origin(others=Origin(parts=tuple(operands)).uses)

    def _compare(self, comparison: ex.Operation, sides: Sequence[Origin]) -> None:
        if comparison.sign == "==" and all(each.copies for each in sides):
            self._match(sides)
        domains = [slot.domain for each in sides for slot in each.copies]
        formats = [
            texts.date_format(each.value) for each in comparison.operands if isinstance(each, ex.Constant)
        ]
        for domain in domains:
            domain.date_format = max([*formats, *(each.date_format for each in domains)])


def _fields(fields: ex.Fields, whole: Origin) -> Origin:
    parts = tuple(map(whole.part, fields.indexes))
    is_bag = (fields.operands[0].type or UNTYPED).type == "bag"
    return Origin(parts=parts) if is_bag or len(parts) > 1 else parts[0]


def _use_as(origin: Origin, field: Any) -> None:
    """Text that is cast must hold what it is cast to."""
    for slot in origin.copies:
        if slot.domain.is_text and (field.type in SCALAR_TYPES or slot.field.type == UNTYPED.type):
            slot.domain.type = field.type
    for at, inner in enumerate(field.fields):
        if field.type != "map":
            _use_as(origin.part(at), inner)


def _call(call: ex.Call, operands: list[Origin]) -> Origin:
    name, first = builtin_name(call), operands[0] if operands else Origin()
    if name == "TOTUPLE":
        return Origin(parts=tuple(operands))
    if name in ("SUM", "AVG", "MIN", "MAX"):
        for slot in first.part(0).copies:
            slot.domain.type = "double" if slot.domain.type == UNTYPED.type else slot.domain.type
        if name in ("MIN", "MAX"):
            return first.part(0)
    constants = [
        it.value for it in call.operands if isinstance(it, ex.Constant) and isinstance(it.value, str)
    ]
    uses = Origin(parts=tuple(operands)).uses
    for domain in (each.domain for each in uses if isinstance(each, Slot) and each.domain.is_text):
        _learn(domain, name, constants)
    return Origin(others=(*uses, call))


def _learn(domain: Domain, function: str, constants: Sequence[str]) -> None:
    """What a function and its constant arguments say of the text that it is given."""
    domain.hints += constants
    if function in ("ToDate2ARGS", "ToDate3ARGS") or function.endswith("CustomFormatToISO"):
        domain.date_format = domain.date_format or texts.from_joda("".join(constants[:1]))
    elif _TAKING_MOMENTS.search(function):
        domain.date_format = domain.date_format or texts.MOMENT
    elif function in _SEPARATORS or function.startswith("REGEX_EXTRACT"):
        domain.pattern = domain.pattern or _pattern(function, constants)


def _pattern(function: str, constants: Sequence[str]) -> str:
    """Parts that are digits suit any cast."""
    if function not in _SEPARATORS:
        return "".join(constants[:1])
    separator = constants[0] if constants else _SEPARATORS[function]
    return rf"([1-9]\d(?:{re.escape(separator[:1]) if function == 'TOKENIZE' else separator})){{3}}[1-9]\d"
