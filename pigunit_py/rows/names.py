"""The names by which fixtures and diffs call columns."""

import re
from collections.abc import Iterable

from pigkit.values import Misfit
from pigunit_py.errors import suggestion
from pigunit_py.model import Schema

# Pig names a function's result after its class and a running count: `org.apache.pig.builtin.totuple_a_17`.
_MADE_UP = re.compile(r"\w+(?:\.\w+)+")


def without_counts(text: str) -> str:
    """The count in a name that Pig made up depends on what else the JVM has parsed."""
    return _MADE_UP.sub(lambda name: re.sub(r"_\d+", "", name[0]), text) if "." in text else text


def column_names(schema: Schema) -> list[str]:
    """A column with no name of its own is called by its position, as in `$2`."""
    names = [None if _MADE_UP.search(field.name or "") else field.name for field in schema]
    return [name if name and names.count(name) == 1 else f"${index}" for index, name in enumerate(names)]


def positions(schema: Schema, wanted: Iterable[str]) -> list[int]:
    """Where each name stands. As in Pig, `age` finds `people::age` unless another column fits too."""
    names = column_names(schema)
    found: list[int] = []
    for name in wanted:
        index = _position(schema, names, str(name).strip())
        if index in found:
            raise Misfit(f"the column '{names[index]}' is named twice")
        found.append(index)
    return found


def _position(schema: Schema, names: list[str], wanted: str) -> int:
    def loosely(name: str) -> str:
        return f"::{without_counts(name).lower()}"

    fitting = [index for index, field in enumerate(schema) if wanted in (field.name, f"${index}")] or [
        index
        for index, field in enumerate(schema)
        if field.name and loosely(field.name).endswith(loosely(wanted))
    ]
    if not fitting:
        raise Misfit(f"there is no column '{wanted}'. {suggestion(wanted, names)}")
    if len(fitting) > 1:
        raise Misfit(f"'{wanted}' could mean {' or '.join(names[index] for index in fitting)}")
    return fitting[0]
