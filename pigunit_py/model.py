"""What the engine is asked, and what it answers.

Values are Python's own: None, bool, int, float, Decimal, aware datetime, str, bytes for a bytearray,
tuple, a list of tuples for a bag, and dict.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pigkit.schema import Field
from pigunit_py.errors import PigkitError

Row = tuple[Any, ...]
Schema = tuple[Field, ...]

# Is told the schema that the script gives an alias (None if it gives none). Returns the schema to use,
# and rows whose values fit it. Under no schema, every value is bytes or None.
RowSource = Callable[[Schema | None], tuple[Schema | None, Sequence[Row]]]

ALLOWANCES = ("sh", "sql", "storers")
STORED = "*stored*"  # in Job.aliases, stands for every alias that the script STOREs


@dataclass(frozen=True, kw_only=True)
class Job:
    script: Path | str  # a file of Pig Latin or embedded Python; or the text of Pig Latin
    folders: Sequence[Path] = ()  # where relative paths are found; the first that has one wins
    own: Sequence[Path] = ()  # those that are the test's own, where an existing result is no leftover
    hidden: Collection[Path] = ()  # entries of those folders that the script must not find
    input: Path | None = None  # $INPUT, unless `params` sets it
    params: Mapping[str, str] = field(default_factory=dict)
    param_files: Sequence[Path] = ()
    # For an alias's first definition: rows, or the Pig Latin statement to put in its place.
    given: Mapping[str, RowSource | str] = field(default_factory=dict)
    aliases: Sequence[str] = ()  # whose rows to return, each as last defined
    allow: Collection[str] = ()  # of ALLOWANCES
    timeout: float = 60


@dataclass(frozen=True)
class Order:
    """Says that rows come from ORDER."""

    key: tuple[int, ...] | None  # the columns that hold the whole sort key; None once any of it is gone


@dataclass(frozen=True)
class Relation:
    schema: Schema | None
    order: Order | None
    rows: list[Row]


@dataclass(frozen=True)
class Store:
    """One STORE that the script ran."""

    alias: str
    location: str  # as the script names it, made absolute
    name: str  # the same for a person: a relative one starts with ./ or ../
    path: Path  # where it really went, in the scratch folder
    storer: str  # the class's full name
    storer_arguments: tuple[str, ...]
    schema: Schema | None
    order: Order | None


@dataclass(frozen=True)
class Result:
    folder: Path  # this run's own, kept until the caller removes it or the engine closes
    output: Path  # what $OUTPUT names, inside `folder`; absent if nothing was put there
    relations: dict[str, Relation]
    stores: list[Store]
    defined: list[str]  # every alias
    unstored: list[str]  # those whose last definition no STORE statement names
    warnings: list[str]  # Pig's, as it logs them
    counters: dict[str, dict[str, int]]  # by group and name
    stdout: str  # from DUMP, DESCRIBE, EXPLAIN and print
    log: Path


class PigError(PigkitError):
    """Pig refused the script, or a job failed. Other trouble, such as a timeout, is a plain PigkitError."""

    def __init__(self, cause: str, log: Path) -> None:
        super().__init__(f"{cause}\nFull log: {log}")
        self.cause = cause
        self.log = log
