"""The names that columns have in files: how Pig's are written, and how a file's are read and matched."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from pigkit.schema import Field
from pigkit.type_names import Iterable, Sequence

# The words of Pig's QueryLexer.g.
_RESERVED = """
    all and as asc assert bag bigdecimal biginteger boolean by bytearray cache case chararray cogroup cross
    cube datetime define dense desc distinct double else end eq false filter flatten float foreach full
    generate group gt gte if import in inner input int into invoke is join left limit load long lt lte map
    mapreduce matches native neq not null onschema or order otherwise outer output parallel partition rank
    register returns right rollup sample ship split stderr stdin stdout store stream then through true tuple
    union using void when
"""
_RESERVED_WORDS = frozenset(_RESERVED.split())


def column_names(fields: Sequence[Field]) -> list[str]:
    """A name for each column: `a::x` is `x` if no other is, and an unnamed one is its position, as `$2`."""
    full = [field.name or f"${position}" for position, field in enumerate(fields)]
    short = [name.rpartition("::")[2] for name in full]
    uses = Counter(short)
    return [name if uses[name] == 1 else long for name, long in zip(short, full)]


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Makes `First Name` and `first_name` alike, since a name in Pig holds no space or dash."""
    return re.sub(r"[\W_]+", "", name).casefold()


def pig_names(cells: Sequence[str], keeps_case: bool = False) -> list[str]:
    """A unique Pig name for each header cell. A lower-case name stays, and a repeated one gets a number.

    With `keeps_case`, every name that is valid in Pig stays, such as `userId`, `group` and `a::x`.
    """
    spelled = [
        cell if keeps_case and _is_alias(cell) else _spelled(cell, position)
        for position, cell in enumerate(cells, 1)
    ]
    taken, copies, names = set(spelled), dict[str, int](), []
    for name in spelled:
        unique = name
        while name in copies and unique in taken:
            copies[name] += 1
            unique = f"{name}_{copies[name]}"
        copies.setdefault(name, 1)
        taken.add(unique)
        names.append(unique)
    return names


def _is_alias(cell: str) -> bool:
    is_reserved = cell.lower() in _RESERVED_WORDS and cell != "group"
    return not is_reserved and bool(re.fullmatch(r"[A-Za-z]\w*(::[A-Za-z]\w*)*", cell, re.ASCII))


def _spelled(cell: str, position: int) -> str:
    name = re.sub(r"[^a-z0-9_]+", "_", cell.lower()).strip("_")
    if not name[:1].isalpha():
        return f"column_{name or position}"
    return name + "_" * (name in _RESERVED_WORDS)


def positions(names: Iterable[str], cells: Sequence[str], keeps_case: bool = False) -> dict[str, list[int]]:
    """The cells that each name may mean: by exact spelling, or else loosely, or else by `pig_names`."""
    spellings: list[dict[str, list[int]]] = [{}, {}, {}]
    for at, forms in enumerate(zip(cells, map(folded, cells), pig_names(cells, keeps_case))):
        for found, form in zip(spellings, forms):
            found.setdefault(form, []).append(at)
    exact, loose, for_pig = spellings
    names = list(names)
    if for_pig.keys() <= set(names):  # as when they were inferred: beside `a b`, the cell `a_b` is `a_b_2`
        exact |= for_pig
    return {name: exact.get(name) or loose.get(folded(name)) or for_pig.get(name, []) for name in names}
