"""Locations as a script names them in LOAD, STORE and the file commands."""

import re

_FILE_SCHEME = re.compile(r"(?<![^,{])file:(?:/*(?=/))?")


def without_file_scheme(location: str) -> str:
    """`file:/a` and `file:///a` are `/a`, also in a list such as `file:/a,file:/b`."""
    return _FILE_SCHEME.sub("", location)


def load_paths(text: str) -> list[str]:
    """A LOAD names several paths with commas, except for those between a wildcard's braces."""
    return [each.strip() for each in re.findall(r"(?:\{[^{}]*\}|[^,])+", text)]
