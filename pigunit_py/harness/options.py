"""Checks the options that case.toml and `pig.run` have in common."""

import contextlib
import datetime
import os
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.model import ALLOWANCES, MAVEN, Job, StandIn
from pigunit_py.rows import tables
from pigunit_py.runtime import stack
from pigunit_py.script import parameters
from pigunit_py.script.scan import Script

DEFAULT_TIMEOUT = 60


@contextlib.contextmanager
def read(path: Path, keys: Collection[str], noun: str) -> Iterator[dict[str, Any]]:
    """The settings in a TOML file, if there is one. An error within the block is given the file's name."""
    text = tables.read_text(path, path.name) if path.exists() else ""
    try:
        settings = tomllib.loads(text)
        for key in sorted(settings.keys() - keys):
            raise PigkitError(f"there is no {noun} '{key}'. {suggestion(key, keys)}")
        yield settings
    except (PigkitError, ValueError, RecursionError) as error:  # tomllib raises the last two
        raise PigkitError(f"{path.name}: {error}") from None


def with_unread_input(job: Job) -> Job:
    """A replaced `LOAD '$INPUT'` reads nothing, but Pig still wants the parameter to have a value."""
    if not job.given or "INPUT" in parameters.resolve(job, None, in_test=True).values:
        return job
    if any(each.name == "INPUT" for each in Script.read(job.script).declarations()):
        return job
    return replace(job, params={"INPUT": "input", **job.params})


def params(values: Any) -> dict[str, str]:
    if not isinstance(values, Mapping):
        raise PigkitError(f"'params' must be a table of names and values, not {values!r}")
    for name in values:
        if not isinstance(name, str):
            raise PigkitError(f"the name of a parameter must be text, not {name!r}")
    return {name: _param_text(name, value) for name, value in values.items()}


def _param_text(name: str, value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case datetime.date() | datetime.time():
            return value.isoformat()
        case str() | int() | float() | Decimal():
            return str(value)
        case os.PathLike():
            return os.fsdecode(value)
    raise PigkitError(f"the parameter '{name}' must be text or a number, not {value!r}")


def names(key: str, values: Any) -> list[str]:
    """A list of names or paths, or just one."""
    items = [values] if isinstance(values, str | os.PathLike) or not isinstance(values, Iterable) else values
    items = list(items)
    if isinstance(values, Mapping) or not all(isinstance(each, str | os.PathLike) for each in items):
        raise PigkitError(f"'{key}' must be a list of text, not {values!r}")
    return [os.fspath(each) for each in items]


def allowances(values: Any) -> list[str]:
    allowed = names("allow", values)
    for name in allowed:
        if name not in ALLOWANCES:
            raise PigkitError(f"'allow' has no choice '{name}'. {suggestion(name, ALLOWANCES)}")
    return allowed


def stand_ins(paths: Any, classes: Any, origin: str) -> list[StandIn]:
    entries = []
    for table, values in (("paths", paths), ("classes", classes)):
        if not isinstance(values, Mapping):
            raise PigkitError(
                f"'{table}' must be a table of names and what takes their place, not {values!r}"
            )
        entries += [_stand_in(table, key, value, origin) for key, value in values.items()]
    return entries


def _stand_in(table: str, key: Any, value: Any, origin: str) -> StandIn:
    if isinstance(value, Mapping) and value:  # TOML takes the dots of a bare key for tables
        while isinstance(value, Mapping) and value:
            inner, value = next(iter(value.items()))
            key = f"{key}.{inner}"
        raise PigkitError(f'in {table}, a name with a dot needs quotes: "{key}"')
    if (
        not all(isinstance(each, str | os.PathLike) and "\0" not in str(each) for each in (key, value))
        or not key
    ):
        raise PigkitError(f"in {table}, {key!r} = {value!r} must be a name and some text")
    entry = StandIn(table, os.fspath(key), os.fspath(value), origin)
    if entry.value.startswith(MAVEN):
        stack.jar(entry.value.removeprefix(MAVEN))  # refuses what is no coordinate
    elif table == "classes" and not re.fullmatch(r"(.+\.py:\w+|[\w.$]+\(.*\))?", entry.value):
        raise PigkitError(
            f'in classes, {key!r} cannot be {value!r}. Write "FILE.py:FUNCTION" for a function, "" for a '
            f'storer, "CLASS()" for another class, or "{MAVEN}GROUP:ARTIFACT:VERSION" for its jar.'
        )
    return entry


def timeout(seconds: Any) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < 1e6:
        raise PigkitError(f"'timeout' must be a number of seconds above 0, not {seconds!r}")
    return seconds
