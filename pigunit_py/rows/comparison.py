"""Compares a result with what was expected, under the rules of order and tolerance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pigunit_py.errors import PigkitError
from pigunit_py.model import BagOrders, Order, Relation, Row, Schema
from pigunit_py.rows import diff
from pigunit_py.rows import order as ordering
from pigunit_py.rows.equality import Equality
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.rows.inference import infer
from pigunit_py.rows.typed import row_converter


@dataclass(frozen=True)
class Rules:
    ordered: bool | None = None  # None: order counts where the script sorts
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.ordered, bool | None):
            raise PigkitError(f"'ordered' must be true or false, not {self.ordered!r}")
        tolerance = self.tolerance
        is_number = isinstance(tolerance, int | float) and not isinstance(tolerance, bool)
        if tolerance is not None and not (is_number and 0 <= tolerance < 1):
            raise PigkitError(f"'tolerance' is relative: a number from 0 to below 1, not {tolerance!r}")

    @cached_property
    def equality(self) -> Equality:
        return Equality(self.tolerance, ordered_bags=bool(self.ordered))


@dataclass(frozen=True)
class Actual:
    """A result, ready to be compared."""

    schema: Schema  # empty if the rows differ in length
    rows: list[Row]
    rules: Rules
    ties: list[slice] | None  # the runs of rows inside which order is free; None if it is free throughout
    bag_orders: BagOrders
    within: tuple[int, ...] = ()  # as in Order; `ties` then counts the rows group by group

    @classmethod
    def of(
        cls,
        schema: Schema | None,
        rows: Sequence[Row],
        order: Order | None,
        rules: Rules,
        bag_orders: BagOrders | None = None,
    ) -> "Actual":
        """Completes the schema from the values, and converts the rows to it."""
        schema = infer(schema, rows)
        typed = list(map(row_converter(schema), rows))
        return cls.of_typed(Relation(schema, order, typed, bag_orders or {}), rules)

    @classmethod
    def of_typed(cls, relation: Relation, rules: Rules) -> "Actual":
        order, bag_orders = relation.order, relation.bag_orders
        if rules.ordered is not None:  # for bags, `rules.equality` then decides
            order, bag_orders = Order(None) if rules.ordered else None, {}
        rows, within = relation.rows, order.within if order else ()
        grouped = [rows[position] for position in ordering.by_group(rows, within)]
        ties = ordering.ties(grouped, order, rules.equality) if order else None
        return cls(relation.schema or (), rows, rules, ties, bag_orders, within)

    def only(self, columns: Sequence[int] | None) -> "Actual":
        """Only these columns. Rows tie as before, even if the sort key is not among them."""
        if columns is None:
            return self
        chosen = ordering.select(Relation(self.schema, None, self.rows, self.bag_orders), columns)
        within = ordering.moved(self.within, columns)
        ties = None if within is None else self.ties
        return Actual(chosen.schema or (), chosen.rows, self.rules, ties, chosen.bag_orders, within or ())

    def difference(self, expected: list[Row]) -> str | None:
        """How the rows differ from `expected`, for a person to read. None if they agree."""
        equality = self.rules.equality
        wanted, found = self._with_bag_order(expected), self._with_bag_order(self.rows)
        if equality.same(tuple(wanted), tuple(found)):
            return None
        names, totals = column_names(self.schema), (len(expected), len(self.rows))

        def shown(missing: list[int], extra: list[int]) -> tuple[list[Row], list[Row]]:
            return [self.canonical(expected[i]) for i in missing], [
                self.canonical(self.rows[i]) for i in extra
            ]

        if any(unmatched := equality.unmatched(expected, self.rows)):
            return diff.unequal_rows(names, *shown(*unmatched), totals, equality)
        if self.bag_orders and any(unmatched := equality.unmatched(wanted, found)):
            text = diff.unequal_rows(names, *shown(*unmatched), totals, replace(equality, ordered_bags=True))
            return f"a bag that the script sorts has the right tuples in the wrong order: {text}"
        lefts, rights = ordering.by_group(expected, self.within), ordering.by_group(self.rows, self.within)
        for tie in self.ties or ():
            missing, extra = equality.unmatched(
                [wanted[i] for i in lefts[tie]], [found[i] for i in rights[tie]]
            )
            if missing:
                position = lefts[tie][missing[0]]
                (one,), (other,) = shown([position], [rights[tie][extra[0]]])
                return diff.wrong_order(names, position, (one, other), equality)
        return None

    def count(self, row: Row) -> int:
        (wanted,) = self._with_bag_order([row])
        return sum(self.rules.equality.same(wanted, each) for each in self._with_bag_order(self.rows))

    def stable_order(self) -> list[int]:
        """The rows' positions, sorted wherever their order does not count."""
        keys = [ordering.sort_key(self.canonical(row)) for row in self.rows]
        everything = ordering.by_group(self.rows, self.within)
        return [
            position
            for tie in self.ties or [slice(None)]
            for position in sorted(everything[tie], key=keys.__getitem__)
        ]

    def canonical(self, row: Row) -> Row:
        result: Row = ordering.canonical(row, self.bag_orders, self.rules.equality)
        return result

    def _with_bag_order(self, rows: list[Row]) -> list[Row]:
        if not self.bag_orders:
            return rows
        return [ordering.split_sorted_bags(row, self.bag_orders, self.rules.equality) for row in rows]
