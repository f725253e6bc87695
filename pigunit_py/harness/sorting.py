"""The `sorted` key of case.toml, in which --update records the results that the script sorts.

Order counts only where the script sorts. Without this record, a script that stops sorting would still pass.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.model import Relation, Schema
from pigunit_py.rows import tables
from pigunit_py.rows.fixture_columns import column_names

KEY = "sorted"
_LISTS = ("by", "within", "directions")


@dataclass(frozen=True)
class Sort:
    result: str  # `output`, `output/NAME` or `expected/ALIAS`
    bag: str  # the column, as in `a` or `a.b`; empty for the result's rows
    by: tuple[str, ...]  # empty if the sort key is not among the columns
    within: tuple[str, ...] = ()  # the group's columns, if each group's rows are sorted by themselves
    # "asc" or "desc" for each column of the ORDER, even one that is dropped later. Format 2 has none.
    directions: tuple[str, ...] = ()

    def __str__(self) -> str:
        subject = f"the bag '{self.bag}' in {self.result}" if self.bag else self.result
        subject += f" within each {', '.join(self.within)}" if self.within else ""
        return f"{subject} {self.key}".rstrip()

    @property
    def key(self) -> str:
        """As ORDER would have it."""
        pairs = itertools.zip_longest(self.by, self.directions[: len(self.by)])
        columns = [f"{name} DESC" if direction == "desc" else name for name, direction in pairs]
        return f"by {', '.join(columns)}" if columns else ", ".join(self.directions).upper()


def of_result(result: str, relation: Relation) -> Iterator[Sort]:
    orders = dict(relation.bag_orders)
    if relation.order:
        orders[()] = relation.order
    for path, each in sorted(orders.items()):
        fields, names = relation.schema or (), []
        for index in path:
            names.append(column_name(fields, index))
            fields = fields[index].fields if index < len(fields) else ()
        by, within = (tuple(column_name(fields, at) for at in key or ()) for key in (each.key, each.within))
        yield Sort(
            result, ".".join(names), by, within, tuple("desc" if it else "asc" for it in each.descending)
        )


def column_name(schema: Schema, index: int) -> str:
    """Without `alias::`, so that renaming an alias changes no record."""
    return column_names(schema)[index].rpartition("::")[2] if index < len(schema) else f"${index}"


def lost(recorded: Sequence[Sort], current: Sequence[Sort]) -> Iterator[str]:
    """A message for each recorded sort that the script no longer does."""
    now = {(sort.result, sort.bag): sort for sort in current}
    for sort in recorded:
        found = now.get((sort.result, sort.bag))
        if found is None:
            yield f"case.toml: the script must sort {sort}, but it does not"
        elif found.within and found.within != sort.within:
            yield f"case.toml: the script must sort {sort}, but it sorts {found}"
        # With an unknown key no rows tie, so comparing the rows checks the whole order.
        elif not _starts_with(found.by or sort.by, sort.by) or not _starts_with(
            found.directions, sort.directions
        ):
            yield f"case.toml: the script must sort {sort}, but it sorts {found.key}"


def _starts_with(whole: Sequence[str], start: Sequence[str]) -> bool:
    return whole[: len(start)] == start


def is_unrecorded(recorded: Sequence[Sort], current: Sequence[Sort]) -> bool:
    """Whether the script could stop or turn one of its sorts, and `lost` would not notice."""
    return bool(
        {(sort.result, sort.bag) for sort in current if sort.directions}
        - {(sort.result, sort.bag) for sort in recorded if sort.directions}
    )


def parse(entries: Any) -> list[Sort]:
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        example = '{result = "output", by = ["total"]}'
        raise PigkitError(f"'{KEY}' must be a list of entries such as {example}, not {entries!r}")
    return [
        Sort(entry["result"], entry.get("bag", ""), *(tuple(entry.get(key, ())) for key in _LISTS))
        for entry in entries
    ]


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or not entry.keys() <= {"result", "bag", *_LISTS}:
        return False
    by, within, directions = lists = [entry.get(key, []) for key in _LISTS]
    if not all(isinstance(each, list) for each in lists):
        return False
    names = (entry.get("result"), entry.get("bag", ""), *by, *within)
    return all(isinstance(each, str) for each in names) and all(
        each in ("asc", "desc") for each in directions
    )


def recorded_in(path: Path, sorts: Sequence[Sort]) -> bytes:
    """The content of a case.toml with its record replaced, and its comments and layout kept."""
    import tomlkit  # slow to import, and only --update needs it

    text = tables.read_text(path, path.name) if path.exists() else ""
    document = tomlkit.parse(text)
    entries = tomlkit.array().multiline(True)
    for sort in sorts:
        entry = tomlkit.inline_table()
        fields = {"result": sort.result, "bag": sort.bag, "within": list(sort.within), "by": list(sort.by)}
        fields["directions"] = list(sort.directions)
        entry.update({key: value for key, value in fields.items() if value})
        entries.append(entry)
    if KEY not in document:
        # At the top it cannot land in a table, or come between a comment and what the comment is about.
        text = tomlkit.dumps({KEY: entries}) + (text and f"\n{text}")
    else:
        if sorts:
            document[KEY] = entries
        else:
            del document[KEY]
        text = tomlkit.dumps(document).lstrip("\n")
    has_crlf = path.exists() and b"\r\n" in path.read_bytes()
    return (text.replace("\n", "\r\n") if has_crlf else text).encode()
