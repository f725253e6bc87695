"""Pairs the results of two sides, compares each pair, and says how they differ."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pigkit.values import Misfit
from pigunit_py.diff.cluster import Cluster
from pigunit_py.diff.matching import AT_ONCE, Matching
from pigunit_py.diff.sides import OUTPUT, Results
from pigunit_py.diff.sources import Lines, Source
from pigunit_py.errors import PigkitError
from pigunit_py.model import Order, Relation, Row
from pigunit_py.real_run import places
from pigunit_py.rows import diff
from pigunit_py.rows import order as ordering
from pigunit_py.rows.comparison import Rules
from pigunit_py.rows.fixture_columns import column_names, positions
from pigunit_py.rows.ported import Columns

_KINDS = ("changed", "missing", "extra")


@dataclass(frozen=True)
class Finding:
    differs: bool
    lines: list[str]


def of_sides(
    old: Results, new: Results, rules: Rules, key: Sequence[str], cluster: Cluster | None
) -> Iterator[tuple[str, Finding]]:
    """A finding for each location. A key applies to each result that has its columns."""
    names = [list({**side.rows, **side.files}) for side in (old, new)]
    if not any(names):
        raise PigkitError("Neither side stores anything. Name an alias to compare with --alias.")
    # Stored data does not know the location that it stands for, unless it lies in a subfolder.
    is_free = [OUTPUT in side.files and not side.storers for side in (old, new)]
    has_one_script = bool(old.storers or old.rows) != bool(new.storers or new.rows)
    is_lone = len(names[0]) == len(names[1]) == 1 and (any(is_free) or has_one_script)
    comparisons = {}
    for name in names[bool(new.storers or new.rows)] if is_lone else dict.fromkeys([*names[0], *names[1]]):
        own = [each[0] if is_lone else name for each in names]
        comparisons[name] = [_Comparison(sources, rules, key) for sources in _views(old, new, *own)]
    if cluster:
        cluster.discard_equal([it.sources for each in comparisons.values() for it in each if it.is_aligned])
    unused_key = key
    for name, views in comparisons.items():
        if lacking := [side for side, among in zip(("old", "new"), names) if not (is_lone or name in among)]:
            yield name, Finding(True, [f"the {lacking[0]} side stores nothing there"])
            continue
        for comparison in views:
            unused_key = () if comparison.key else unused_key
            if (finding := comparison.finding(cluster)).differs:
                break
        if old.storers and new.storers and old.storers.get(name) != new.storers.get(name):
            change = f"the storer was {old.storers.get(name)}, and is {new.storers.get(name)}"
            finding = Finding(True, [*finding.lines, change])
        yield name, finding
    if unused_key:
        raise PigkitError(f"No result has the key {', '.join(key)} on both sides.")


def _views(old: Results, new: Results, one: str, other: str) -> list[tuple[Source, Source]]:
    """The ways to compare two results, all of which must agree.

    Only a script's rows tell null from the empty string, and only its files show what the storer did.
    """
    files, rows = (old.files.get(one), new.files.get(other)), (old.rows.get(one), new.rows.get(other))
    if all(rows):
        views = [rows, files]
    elif any(isinstance(file, Lines) and not row for file, row in zip(files, rows)):
        views = [(files[0] or rows[0], files[1] or rows[1])]
    else:
        views = [(rows[0] or files[0], rows[1] or files[1])]
    return [(left, right) for left, right in views if left and right]


class _Comparison:
    def __init__(self, sources: tuple[Source, Source], rules: Rules, key: Sequence[str]) -> None:
        old, new = self.sources = sources
        schemas = old.schema or new.schema, new.schema or old.schema
        # A script's types count, or else those of a file that has some.
        ranks = [(bool(it.store), any(each.type != "bytearray" for each in it.schema)) for it in sources]
        is_new_typed = ranks[1] > ranks[0]
        by_position = not all(any(field.name for field in schema) for schema in schemas) or all(
            it.store for it in sources
        )
        self._columns = Columns(*schemas, by_position, is_new_typed)
        self.is_aligned = all(left == right for left, right in self._columns.pairs)
        self._has_types = all(map(any, ranks))
        self._names = column_names(self._columns.schema)
        self._equality = rules.equality
        self._order, self._bags = Order(None) if rules.ordered else None, {}
        if (store := sources[is_new_typed].store) and rules.ordered is None:
            planned = Relation(schemas[is_new_typed], store.order, [], store.bag_orders)
            shared = ordering.select(planned, [pair[is_new_typed] for pair in self._columns.pairs])
            self._order, self._bags = shared.order, dict(shared.bag_orders)
        try:
            self.key = positions(self._columns.schema, key)
        except Misfit:
            self.key = []

    def finding(self, cluster: Cluster | None) -> Finding:
        if self._columns.differences() and not self._columns.pairs:
            return Finding(True, ["no column in common", *self._columns.differences()])
        rest, discarded = cluster.rest(self.sources) if cluster else (self.sources, 0)
        with self._matching(rest) as matching:
            headline, details = self._rows(matching, discarded)
        if not details and self._order:
            with self._matching(cluster.whole(self.sources) if cluster else self.sources) as matching:
                if place := matching.first_out_of_order(self._order):
                    group = " of a group" if self._order.within else ""
                    details = [f"the right rows in the wrong order, first at row {place:,}{group}"]
        faults = [*self._columns.differences(), *details]
        if self._columns.differences():
            headline += " in the columns that both have"
        notes = self._columns.notes("old", "new") if self._has_types else []
        return Finding(bool(faults), [headline, *faults, *notes])

    @contextlib.contextmanager
    def _matching(self, sources: Sequence[Source]) -> Iterator[Matching]:
        with places.scratch() as folder:
            matching = Matching(sources, self._columns, self._equality, self._bags, folder)
            with contextlib.closing(matching):
                yield matching

    def _rows(self, matching: Matching, discarded: int) -> tuple[str, list[str]]:
        """The counts, and if any row differs the lines that show how."""
        counts, by_column = Counter[str](), Counter[str]()
        shown: dict[str, list[list[Row]]] = {kind: [] for kind in _KINDS}
        for old, new in matching.unequal(self.key):
            kind = "changed" if old and new else "missing" if old else "extra"
            counts[kind] += 1
            if counts[kind] <= diff.ROWS_OF_A_KIND:
                shown[kind].append([matching.canonical(row) for row in (old, new) if row])
            if old and new:
                same = map(self._equality.same, matching.with_bag_order(old), matching.with_bag_order(new))
                by_column.update(name for name, is_same in zip(self._names, same) if not is_same)
        equal = discarded + matching.totals[0] - counts["changed"] - counts["missing"]
        headline = ", ".join(
            [f"{diff.count_rows(equal)} equal", *(f"{counts[it]:,} {it}" for it in _KINDS if counts[it])]
        )
        if not counts:
            return headline, []
        return headline, [*self._remarks(counts, by_column, matching), *self._table(shown)]

    def _remarks(self, counts: Counter[str], by_column: Counter[str], matching: Matching) -> Iterator[str]:
        if by_column:
            yield "changes by column: " + ", ".join(f"{name} {n:,}" for name, n in by_column.most_common())
        if not self.key and counts.total() > AT_ONCE and len(counts) > 1:
            yield "with so many, a changed row counts as missing and extra, unless you give --key"
        if matching.may_overstate:
            yield "so many rows are nearly equal that some of these may have a partner within the tolerance"

    def _table(self, shown: dict[str, list[list[Row]]]) -> list[str]:
        changed = [(old, new) for old, new in shown["changed"]]
        single = [(kind, row) for kind in _KINDS[1:] for (row,) in shown[kind]]
        # Each bag is in its canonical order, so a difference in order is one that counts.
        equality = replace(self._equality, ordered_bags=True) if self._bags else self._equality
        lines = diff.table(self._names, changed, single, equality, ("old", "new"))
        return [line.removeprefix("  ") for line in lines]
