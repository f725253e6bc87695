"""The one rule for `name=value` folders, as Hive and Spark write them. Java only lists the folders."""

from __future__ import annotations

from pigkit.streams.errors import StreamError
from pigkit.type_names import Collection, Iterable

_NULLS = ("", "__HIVE_DEFAULT_PARTITION__")
# A month such as 01 is a number. A code such as 007026 would not survive as one.
_INT = r"[0-9][0-9]?|-?[1-9][0-9]{0,8}"


def _parse_folder(folder: str) -> tuple[str, str | None] | None:
    """The name and the value, in which %3A stands for a colon and so on. None for an ordinary folder."""
    name, equals, text = folder.partition("=")
    if not equals:
        return None
    from urllib.parse import unquote  # slow to import, and most paths have no use for it

    return unquote(name), None if text in _NULLS else unquote(text)


def folder_values(path: str) -> dict[str, str | None]:
    """The value of each name in a file's path. Of two folders with one name, the inner one counts."""
    return dict(filter(None, map(_parse_folder, path.split("/")[:-1])))


def partition_types(folders: Iterable[str], patterns: Iterable[str]) -> dict[str, str]:
    """The type for each name in these paths, below the part that the LOAD's patterns all spell out.

    It is int if all the name's values are, and otherwise chararray.
    """
    types: dict[str, str] = {}
    levels = zip(*([*pattern.split("/"), "*"] for pattern in patterns))  # the * ends the search
    depth = next(at for at, names in enumerate(levels) if len(set(names)) > 1 or set(names[0]) & set("*?[{"))
    below = dict.fromkeys(name for folder in folders for name in folder.split("/")[depth:])
    for name, value in filter(None, map(_parse_folder, below)):
        import re

        is_int = value is None or re.fullmatch(_INT, value)
        types[name] = types.get(name, "int") if is_int else "chararray"
    return types


def column_names(names: Collection[str], taken: Collection[str]) -> list[str]:
    """Pig's name for each partition. One that has to be respelled takes the place of no other column."""
    if not names:
        return []
    from pigkit.values.names import pig_names  # slow to import

    odd = [name for name in names if name not in taken and pig_names([name], keeps_case=True) != [name]]
    for name in odd:
        if name[1:] in names and name.startswith(("_", ".")):
            raise StreamError(
                f"there are folders {name[1:]}=... and {name}=..., which may be hidden or another partition."
                " Move those that are not to be read, or rename them"
            )
    kept = sorted({*taken, *names}.difference(odd))
    unique = pig_names([*kept, *pig_names(odd, keeps_case=True)], keeps_case=True)
    respelled = dict(zip(odd, unique[len(kept) :]))
    return [respelled.get(name, name) for name in names]
