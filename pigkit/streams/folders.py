"""What the `name=value` folders in a path say about declared columns that the file does not hold."""

from __future__ import annotations

from pigkit.values.parsing import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pigkit.streams.definitions import LoadPlan

# As in org.pigkit.Partitions.
_NULLS = ("", "__HIVE_DEFAULT_PARTITION__")


def defaults(path: str, plan: LoadPlan) -> dict[str, str | None]:
    """The text of the innermost folder named as each column; None for a partition column without one."""
    found: dict[str, str | None] = dict.fromkeys(plan.partition_names)
    columns = [str(field.name) for field in plan.fields]
    allowed = columns if plan.partitions is None else [field.name for field in plan.partitions]
    for folder in path.split("/")[:-1]:
        name, equals, text = folder.partition("=")
        if equals:
            from urllib.parse import unquote  # slow to import, and most paths have no use for it

            matches = (
                [name] if name in columns else [each for each in columns if folded(each) == folded(name)]
            )
            found.update(
                (each, None if text in _NULLS else unquote(text)) for each in matches if each in allowed
            )
    return found
