"""The one rule for `name=value` folders, as Hive and Spark write them. Java only lists the folders."""

from __future__ import annotations

from pigkit.schema import Field, parse_schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_NULLS = ("", "__HIVE_DEFAULT_PARTITION__")
_COLUMN_NAME = r"[A-Za-z][A-Za-z0-9_]*"
# A month such as 01 is a number. A code such as 007026 would not survive as one.
_INT = r"[0-9][0-9]?|-?[1-9][0-9]{0,8}"


def parse_folder(folder: str) -> tuple[str, str | None] | None:
    """The name and the value, in which %3A stands for a colon and so on. None for an ordinary folder."""
    name, equals, text = folder.partition("=")
    if not equals:
        return None
    from urllib.parse import unquote  # slow to import, and most paths have no use for it

    return name, None if text in _NULLS else unquote(text)


def folder_values(path: str) -> dict[str, str | None]:
    """The value of each name in a file's path. Of two folders with one name, the inner one counts."""
    return dict(filter(None, map(parse_folder, path.split("/")[:-1])))


def discover_columns(folders: Iterable[str]) -> tuple[Field, ...]:
    """A column for each name among the folders: an int if all its values are, and otherwise a chararray."""
    types: dict[str, str] = {}
    for name, value in filter(None, map(parse_folder, folders)):
        import re

        if re.fullmatch(_COLUMN_NAME, name):
            is_int = value is None or re.fullmatch(_INT, value)
            types[name] = types.get(name, "int") if is_int else "chararray"
    return parse_schema(", ".join(f"{name}:{type}" for name, type in types.items()))
