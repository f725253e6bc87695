"""The names by which fixtures and diffs call columns."""

from collections.abc import Iterable

from pigunit_py.engine.job import Schema
from pigunit_py.errors import suggestion
from pigunit_py.rows.scalars import Misfit


def column_names(schema: Schema) -> list[str]:
    """A column with no name of its own is called by its position, as in `$2`."""
    names = [field.name for field in schema]
    return [name if name and names.count(name) == 1 else f"${index}" for index, name in enumerate(names)]


def positions(schema: Schema, wanted: Iterable[str]) -> list[int]:
    """Where each name stands. As in Pig, `age` finds `people::age` unless another column fits too."""
    names = column_names(schema)
    found: list[int] = []
    for name in wanted:
        index = _position(names, str(name).strip())
        if index in found:
            raise Misfit(f"the column '{names[index]}' is named twice")
        found.append(index)
    return found


def _position(names: list[str], wanted: str) -> int:
    exact = [index for index, name in enumerate(names) if wanted in (name, f"${index}")]
    ending = f"::{wanted.lower()}"
    fitting = exact or [index for index, name in enumerate(names) if f"::{name.lower()}".endswith(ending)]
    if not fitting:
        raise Misfit(f"there is no column '{wanted}'. {suggestion(wanted, names)}")
    if len(fitting) > 1:
        raise Misfit(f"'{wanted}' could mean {' or '.join(names[index] for index in fitting)}")
    return fitting[0]
