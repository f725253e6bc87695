"""The `sorted` key of case.toml, in which --update records the results that the script sorts.

Order counts only where the script sorts. Without this record, a script that stops sorting would still pass.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.model import Relation, Schema
from pigunit_py.rows import tables
from pigunit_py.rows.fixture_columns import column_names

KEY = "sorted"


@dataclass(frozen=True)
class Sort:
    result: str  # `output`, `output/NAME` or `expected/ALIAS`
    bag: str  # the column, as in `a` or `a.b`; empty for the result's rows
    by: tuple[str, ...]  # empty if the sort key is not among the columns
    within: tuple[str, ...] = ()  # the group's columns, if each group's rows are sorted by themselves

    def __str__(self) -> str:
        subject = f"the bag '{self.bag}' in {self.result}" if self.bag else self.result
        subject += f" within each {', '.join(self.within)}" if self.within else ""
        return f"{subject} by {', '.join(self.by)}" if self.by else subject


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
        yield Sort(result, ".".join(names), by, within)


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
        elif found.by and found.by[: len(sort.by)] != sort.by:
            yield f"case.toml: the script must sort {sort}, but it sorts by {', '.join(found.by)}"


def is_unrecorded(recorded: Sequence[Sort], current: Sequence[Sort]) -> bool:
    """Whether the script could stop one of its sorts, and `lost` would not notice."""
    return bool(
        {(sort.result, sort.bag) for sort in current} - {(sort.result, sort.bag) for sort in recorded}
    )


def parse(entries: Any) -> list[Sort]:
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        example = '{result = "output", by = ["total"]}'
        raise PigkitError(f"'{KEY}' must be a list of entries such as {example}, not {entries!r}")
    return [
        Sort(
            entry["result"], entry.get("bag", ""), tuple(entry.get("by", ())), tuple(entry.get("within", ()))
        )
        for entry in entries
    ]


def _is_entry(entry: Any) -> bool:
    if not isinstance(entry, dict) or not entry.keys() <= {"result", "bag", "by", "within"}:
        return False
    by, within = entry.get("by", []), entry.get("within", [])
    if not (isinstance(by, list) and isinstance(within, list)):
        return False
    return all(isinstance(each, str) for each in (entry.get("result"), entry.get("bag", ""), *by, *within))


def recorded_in(path: Path, sorts: Sequence[Sort]) -> bytes:
    """The content of a case.toml with its record replaced, and its comments and layout kept."""
    import tomlkit  # slow to import, and only --update needs it

    text = tables.read_text(path, path.name) if path.exists() else ""
    document = tomlkit.parse(text)
    entries = tomlkit.array().multiline(True)
    for sort in sorts:
        entry = tomlkit.inline_table()
        fields = {"result": sort.result, "bag": sort.bag, "within": list(sort.within), "by": list(sort.by)}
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
