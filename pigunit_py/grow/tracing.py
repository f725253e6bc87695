"""Learns from the lineage of a script's values what each loaded slot must hold, and what it decides."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.values.scalars import NUMBERS
from pigunit_py.grow import texts
from pigunit_py.grow.functions import builtin_name
from pigunit_py.grow.slots import Domain, Slot
from pigunit_py.grow.values import COMPARISONS
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.lineage import ROWS, Lineage, Path, Place, Role, Thing, counts_rows

_SEPARATORS = {"STRSPLIT": " ", "STRSPLITTOBAG": " ", "TOKENIZE": " "}  # and their defaults
_TAKING_MOMENTS = re.compile(r"ToDate(ISO)?$|\.ISO(To|\w+Between)")


@dataclass(frozen=True)
class Origin:
    copies: tuple[Slot, ...]  # the value is that of one of these, perhaps cast
    others: tuple[Slot | ex.Call, ...]  # it is computed from these, or by these


class Trace:
    def __init__(self, results: Sequence[op.Operator], roots: Mapping[op.Operator, Slot]) -> None:
        self._roots, self._lineage = roots, Lineage(lambda call: True, self._width)
        self.keys: dict[Slot, None] = {}
        steps = [
            each
            for step in op.upstream(results)
            for each in (*(step.nested if isinstance(step, op.Foreach) else ()), step)
        ]
        used = {slot for step in steps for slot in self._learn_from(step)}
        for root in roots.values():
            root.child(0)  # a row needs a column, even if the script only counts it
        self._uses = functools.cache(self._find_uses)  # only now, as the slots have grown until here
        # The slots and calls that decide which rows there are, or their order.
        self.deciding = dict.fromkeys(each for step in steps for each in self._deciding(step))
        slots = [slot for root in roots.values() for slot in root.walk()]
        slots.sort(key=lambda slot: (slot.domain.type not in NUMBERS, slot not in used))
        for number, domain in enumerate(dict.fromkeys(slot.domain for slot in slots)):
            domain.number = number

    def of(self, thing: Thing, path: Path = ()) -> Origin:
        copies: list[Slot] = []
        others: list[Slot | ex.Call] = []
        for (source, inside), role in self._lineage.origins(Place(thing, path)):
            root = self._roots.get(source) if isinstance(source, op.Load) else None
            if isinstance(source, ex.Call) and not role.chooses:
                others.append(source)
            elif root and not role.chooses and (slot := _slot(root, inside)):
                (copies if role <= Role.MIN_OR_MAX and slot.parent else others).append(slot)
        return Origin(tuple(dict.fromkeys(copies)), tuple(dict.fromkeys(others)))

    def slots(self, things: Iterable[Thing]) -> list[Slot]:
        """Those that these are computed from."""
        return [it for each in things for it in self._uses(each) if isinstance(it, Slot) and it.parent]

    def _find_uses(self, thing: Thing) -> list[Slot | ex.Call]:
        """Any slot of a bag's rows is a handle on their count, since a move can copy or remove its row."""
        found: dict[Slot | ex.Call, None] = {}
        for origin in (pending := [self.of(thing)]):  # grows
            for each in (*origin.copies, *origin.others):
                if isinstance(each, ex.Call) and each not in found and counts_rows(each):
                    pending.append(self.of(each.operands[0]))
                found |= dict.fromkeys(each.walk() if isinstance(each, Slot) else [each])
        return list(found)

    def _width(self, thing: Thing) -> int | None:
        """A LOAD with no schema is as wide as its file of given rows."""
        return sum(len(each.children) for each in self.of(thing).others if isinstance(each, Slot)) or None

    def _deciding(self, step: op.Operator) -> Iterator[Slot | ex.Call]:
        conditions = [each.operands[0] for each in step.walk() if isinstance(each, ex.Choice)]
        if isinstance(step, op.Foreach):
            for item in itertools.compress(step.items, step.flattened):
                yield from (each for each in self._uses(item) if isinstance(each, ex.Call))
        else:
            conditions += step.expressions
        for each in step.inputs if isinstance(step, op.Distinct) else conditions:
            yield from self._uses(each)

    def _learn_from(self, step: op.Operator) -> Iterator[Slot]:
        """Yields the slots that it names."""
        for it in (each for whole in step.expressions for each in reversed([*whole.walk()])):
            match it:
                case ex.Cast():
                    self._use_as(it.operands[0], (), it.type or UNTYPED)
                case ex.Call():
                    self._call(it)
                case ex.Operation() if it.sign in COMPARISONS:
                    self._compare(it)
            yield from self.of(it).copies
        for sides in zip(*step.keys, strict=False) if isinstance(step, op.Group | op.Join) else ():
            self.keys |= dict.fromkeys(self._match(sides))

    def _match(self, sides: Sequence[ex.Expression]) -> list[Slot]:
        """Gives slots that must be equal the same plain values."""
        slots = [slot for each in sides for slot in self.of(each).copies]
        for slot in slots[1:]:
            slots[0].domain.absorb(slot.domain)
        return slots

    def _compare(self, comparison: ex.Operation) -> None:
        sides = [self.of(each).copies for each in comparison.operands]
        if comparison.sign == "==" and all(sides):
            self._match(comparison.operands)
        domains = [slot.domain for each in sides for slot in each]
        formats = [
            texts.date_format(each.value) for each in comparison.operands if isinstance(each, ex.Constant)
        ]
        for domain in domains:
            domain.date_format = max([*formats, *(each.date_format for each in domains)])

    def _use_as(self, value: ex.Expression, path: Path, field: Field) -> None:
        """Text that is cast must hold what it is cast to."""
        for slot in self.of(value, path).copies:
            if slot.domain.is_text and (field.type in SCALAR_TYPES or slot.field.type == UNTYPED.type):
                slot.domain.type = field.type
        for at, inner in enumerate(field.fields if field.type != "map" else ()):
            self._use_as(value, (*path, at), inner)

    def _call(self, call: ex.Call) -> None:
        name = builtin_name(call)
        for slot in self.of(call.operands[0], (0,)).copies if name in ("SUM", "AVG", "MIN", "MAX") else ():
            slot.domain.type = "double" if slot.domain.type == UNTYPED.type else slot.domain.type
        constants = [
            it.value for it in call.operands if isinstance(it, ex.Constant) and isinstance(it.value, str)
        ]
        for each in self._find_uses(call) if name != "TOTUPLE" else ():
            if isinstance(each, Slot) and each.domain.is_text:
                _learn(each.domain, name, constants)


def _slot(root: Slot, path: Path) -> Slot | None:
    """None if the path leads into a slot that has no such part."""
    slot: Slot | None = root
    for key in (each for each in path if each != ROWS):
        fitting = ("map",) if isinstance(key, str) else ("tuple", "bag")
        slot = slot.child(key) if slot and slot.domain.type in fitting else None
    return slot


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
