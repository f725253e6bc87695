"""The names by which fixtures and diffs call columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from pigkit.values import Misfit
from pigunit_py.errors import suggestion
from pigunit_py.model import Schema

# Pig names a function's result after its class and a running count: `org.apache.pig.builtin.totuple_a_17`.
_MADE_UP = re.compile(r"\w+(?:\.\w+)+")
_COUNTED = re.compile(r"\w\.\w+_\d+\b")  # a file's own `price.usd` has no count


def without_counts(text: str) -> str:
    """Removes the counter from names that Pig made up, since it depends on what else the JVM has parsed."""
    return _MADE_UP.sub(lambda name: re.sub(r"_\d+", "", name[0]), text) if "." in text else text


def column_names(schema: Schema) -> list[str]:
    """A column with no name of its own is called by its position, as in `$2`."""
    names = [None if _COUNTED.search(field.name or "") else field.name for field in schema]
    uses = Counter(names)
    return [name if name and uses[name] == 1 else f"${index}" for index, name in enumerate(names)]


def positions(schema: Schema, wanted: Iterable[str]) -> list[int]:
    """Where each name stands. As in Pig, `age` finds `people::age` unless another column fits too."""
    exact, loose = defaultdict(list), defaultdict(list)
    for index, field in enumerate(schema):
        exact[f"${index}"].append(index)
        if field.name:
            exact[field.name].append(index)
            parts = without_counts(field.name).lower().split("::")
            for start in range(len(parts)):
                loose["::".join(parts[start:])].append(index)
    names = column_names(schema)
    found: dict[int, None] = {}
    for name in (str(each).strip() for each in wanted):
        fitting = exact.get(name) or loose.get(without_counts(name).lower())
        if not fitting:
            raise Misfit(f"there is no column '{name}'. {suggestion(name, names)}")
        if len(fitting) > 1:
            raise Misfit(f"'{name}' could mean {' or '.join(names[index] for index in fitting)}")
        if fitting[0] in found:
            raise Misfit(f"the column '{names[fitting[0]]}' is named twice")
        found[fitting[0]] = None
    return list(found)
