"""Random edits to a set of rows, most of them aimed at what keeps a goal from being met."""

import contextlib
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pigkit.schema import SCALAR_TYPES
from pigkit.values.pig_text import to_text
from pigunit_py.grow import texts
from pigunit_py.grow.predicting import Wish
from pigunit_py.grow.slots import Domain, Record, Slot, words
from pigunit_py.grow.tracing import Trace
from pigunit_py.grow.values import NO_VALUE, is_number


class Edit:
    """Edits `records`, a copy of those that it is given. It changes none of the `fixed` ones."""

    def __init__(
        self, trace: Trace, chance: random.Random, records: Sequence[Record], fixed: Collection[Record]
    ) -> None:
        self._trace, self._chance, self._fixed = trace, chance, fixed
        self.records = list(records)
        self._like: set[str] = set()  # the words of a row whose records are the ones to work on

    def make(self, slots: Sequence[Slot], wishes: Sequence[Wish], like: set[str]) -> None:
        """One move, about one of the slots or one of the wishes."""
        chance, self._like = self._chance, like
        wishes = [each for each in wishes if self._trace.slots([each.expression])]
        wish = chance.choice(wishes) if wishes and chance.random() < 0.8 else None
        if wish:
            slots, self._like = self._trace.slots([wish.expression]), words(wish.row)
        self._move(chance.choice(slots), wish)

    def _move(self, slot: Slot, wish: Wish | None) -> None:
        chance = self._chance
        record, draw = self._pick(slot.root), chance.random()
        is_direct = wish and self._trace.of(wish.expression).copies
        if not record or draw < 0.08:
            self._add_plain(slot.root)
        elif draw < 0.12:
            self.records.append(replace(record))
        elif draw < (0.19 if is_direct else 0.4):
            self._copy(record)
        elif draw > 0.96 and record not in self._fixed:
            self.records.remove(record)
        else:
            record = self._copy(record) if record in self._fixed or chance.random() < 0.1 else record
            self.records[self.records.index(record)] = self._changed(record, slot, wish)

    def mend(self, wish: Wish) -> None:
        """Changes the newest row that the wish may be about."""
        for slot in self._chance.sample(slots := self._trace.slots([wish.expression]), min(1, len(slots))):
            for record in [it for it in self.records if it.root is slot.root and it not in self._fixed][-1:]:
                self.records[self.records.index(record)] = self._changed(record, slot, wish)

    def _pick(self, root: Slot, among: Sequence[Record] | None = None) -> Record | None:
        def appeal(record: Record) -> float:
            return len(record.words & self._like) + (record not in self._fixed) + self._chance.expovariate(1)

        return max((each for each in among or self.records if each.root is root), key=appeal, default=None)

    def _next_number(self, root: Slot | None = None) -> int:
        return 1 + max((each.number for each in self.records if root in (None, each.root)), default=0)

    def _add_plain(self, root: Slot) -> None:
        """Sometimes with a match in each LOAD that it is joined to."""
        roots, number = [root], self._next_number(root)
        if self.records and self._chance.random() < 0.5:
            number = self._next_number()
            joined = (it.root for slot in root.walk() for it in slot.domain.slots)
            roots = list(dict.fromkeys(joined))
        self.records += [Record(each, number, {}) for each in roots]

    def _copy(self, record: Record) -> Record:
        """Adds a row that goes the same way. If it gets new keys, copies of its matches get them too."""
        keys = [slot.domain for slot in self._trace.keys if slot.root is record.root]
        everywhere = [slot.domain for slot in self._trace.keys]
        one = self._chance.sample(keys, len(keys))[:1]
        renewed = self._chance.choice([[], [], keys, everywhere, one, one])
        family = {record.root: record}
        for each in (pending := [record]):  # grows
            for root, match in self._matches(each, renewed):
                if root not in family:
                    pending.append(family.setdefault(root, match))
        number = self._next_number(None if renewed else record.root)
        self.records += [self._twin(each, number, renewed) for each in family.values()]
        return self.records[-len(family)]

    def _matches(self, record: Record, domains: Collection[Domain]) -> Iterator[tuple[Slot, Record]]:
        for slot in (each for each in record.root.walk() if each.domain in domains):
            key = to_text(record.get(slot))
            for other in slot.domain.slots:
                equal = [it for it in self.records if it.root is other.root and to_text(it.get(other)) == key]
                if equal and (match := self._pick(other.root, equal)):
                    yield other.root, match

    def _twin(self, record: Record, number: int, renewed: Collection[Domain]) -> Record:
        kept = (it for it in record.root.walk() if it in self._trace.deciding and it.domain not in renewed)
        chosen = {
            slot: record.chosen[slot] if slot in record.chosen else record.get(slot)
            for slot in kept
            if slot in record.chosen or slot.domain.type in SCALAR_TYPES
        }
        return Record(record.root, number, chosen)

    def _changed(self, record: Record, slot: Slot, wish: Wish | None) -> Record:
        chance, domain = self._chance, slot.domain
        is_null_test = wish and getattr(wish.expression, "sign", "") == "IS NULL"
        if chance.random() < (0.7 if is_null_test else 0.03 if wish else 0.15):
            return record.without(slot) if record.get(slot) is None else record.having(slot, None)
        if domain.type not in SCALAR_TYPES:
            return record.having(slot, chance.randrange(4)) if domain.type == "bag" else record.without(slot)
        now = domain.read(record.get(slot))
        options = self._options(slot, domain.plain(record.number) if now is None else now, wish)
        return record.having(slot, chance.choice(options)) if options else record

    def _options(self, slot: Slot, now: Any, wish: Wish | None) -> list[Any]:
        """A slot of dates nearly always gets a date."""
        options: list[Any] = []
        with contextlib.suppress(*NO_VALUE):  # keeps the options that came before one that cannot be made
            options.extend(self._aimed(slot, now, wish) if wish and wish.want is not None else ())
        if not options or self._chance.random() < 0.15:
            options = list(self._blind(slot, now))
        options = [value for value in map(slot.stored, options) if value not in (None, b"")]
        readable = [each for each in options if slot.domain.read(each) is not None]
        return readable if readable and self._chance.random() < 0.95 else options

    def _aimed(self, slot: Slot, now: Any, wish: Wish) -> Iterator[Any]:
        want, text = wish.want, to_text(slot.stored(now))
        if isinstance(want, re.Pattern):
            want = texts.fitting(want.pattern, self._chance)
            yield from (want, want, want + text[len(want) :], want + "x", "x" + want)
        others = texts.neighbours(want) or [to_text(want)[:-1], to_text(want) + "x"]
        near = self._chance.choice([want, *others])
        yield from (want, near, near)
        if slot not in self._trace.of(wish.expression).copies:
            yield from _indirectly(now, text, wish.have, self._chance.choice([want, near]))

    def _blind(self, slot: Slot, now: Any) -> Iterator[Any]:
        chance, domain = self._chance, slot.domain
        yield from map(domain.plain, (self._next_number(), chance.randint(0, self._next_number())))
        for other in chance.choices(domain.slots, k=3):
            if record := self._pick(other.root):
                yield record.get(other)
        yield from (each.get(slot) for each in chance.choices(self.records, k=3) if each.root is slot.root)
        yield from texts.neighbours(now)
        if is_number(now):
            yield from (0, 1, -now, now * 2, now * 10, now // 2, chance.randint(2, 99))
        elif isinstance(now, datetime):
            yield now + timedelta(chance.choice([-1, 1]) * chance.choice([3, 40, 400, 4000, 12000]))
        elif isinstance(now, str):
            yield from self._other_texts(domain, now)

    def _other_texts(self, domain: Domain, now: str) -> Iterator[str]:
        chance = self._chance
        yield from (now.upper(), now + now, now[:1], f" {now} ", "", str(chance.randint(1, 99)))
        for word in chance.choices(re.findall(r"\w+", now) or [""], k=12 if domain.pattern else 1):
            yield now.replace(word, word[:-1] + chance.choice("123456789" if word.isdigit() else "abcdefgh"))
        for hint in chance.choices(domain.hints, k=2) if domain.hints else ():
            yield from (hint, hint + now, now + hint, texts.fitting(hint, chance))


def _indirectly(now: Any, text: str, have: Any, want: Any) -> Iterator[Any]:
    """Values in place of `now` that may turn what is computed from it from `have` into `want`."""
    if isinstance(now, datetime) and is_number(want):
        yield from (now + timedelta(sign * float(want - (have or 0))) for sign in (1, -1))
        for part in ("year", "month", "day", "hour", "minute"):
            if have == getattr(now, part):
                yield from [now.replace(**{part: want})] * 4
    elif is_number(now) and is_number(want):
        yield from (round(now + want - have, 6), round(now - want + have, 6))
        yield from (round(now * want / have, 2), round(now * have / want, 2))
    else:
        yield from [text.replace(to_text(have), to_text(want), 1)] * 4
        yield from (to_text(want) + text, text + to_text(want))
