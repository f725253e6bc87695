"""What the engine is asked, and what it answers.

Values are Python's own: None, bool, int, float, Decimal, aware datetime, str, bytes for a bytearray,
tuple, a list of tuples for a bag, and dict.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pigkit.schema import Field
from pigunit_py.errors import PigkitError

Row = tuple[Any, ...]
Schema = tuple[Field, ...]
Batch = tuple[int, tuple[Any, ...]]  # a number of rows, and their columns: see pigkit/worker/batch.py

# Supplies the rows of a replaced alias. It takes the schema that the script declares for the alias, or None.
# It returns the schema to use and rows that fit it. With no schema, every value is bytes or None.
RowSource = Callable[[Schema | None], tuple[Schema | None, Sequence[Row]]]

ALLOWANCES = ("sh", "sql", "storers")
STORED = "*stored*"  # in Job.aliases, stands for every alias that the script STOREs
CAPTURED = "org.pigkit.engine.CapturedRows"  # the storer in place of one that [classes] leaves out
PROJECT_FILE = "pigkit.toml"
MAVEN = "maven:"  # before the coordinate of a jar


@dataclass(frozen=True)
class StandIn:
    """An entry of [paths] or [classes]."""

    table: str
    key: str
    value: str
    origin: str  # case.toml, pig.run or pigkit.toml

    @property
    def is_own(self) -> bool:
        """Whether the test itself has this entry, rather than pigkit.toml. If so, it must match something."""
        return self.origin != PROJECT_FILE

    @property
    def file(self) -> str:
        """The user's file or folder that it names, if any."""
        if self.value.startswith(MAVEN):
            return ""
        return self.value.rpartition(":")[0] if self.table == "classes" else self.value


@dataclass(frozen=True)
class Need:
    """What a failed script lacks, as the entry that would supply it."""

    table: str  # params, paths or classes
    key: str
    value: str
    use: str  # what the script does with it, such as register or storer
    alias: str = ""  # for a LOAD: its alias, which given rows could replace


@dataclass(frozen=True)
class Measuring:
    """Asks for a run with probes, which gives the counts for coverage. Its rows are not to be trusted."""

    may_drop_results: bool  # if the script never reads what it stores, that need not be sorted or written
    note: Callable[[Sequence[str]], list[str]]  # is told each LOAD's and STORE's paths, and names their files


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """What only a test's job has."""

    own: Sequence[Path] = ()  # the test's own folders: a STORE never ignores a result that exists there
    hidden: Collection[Path] = ()  # entries of the job's folders that the script must not find
    allow: Collection[str] = ()  # of ALLOWANCES
    copies: Mapping[Path, Path] = field(default_factory=dict)  # maps an edited copy to the user's file
    edited: Mapping[Path, str] = field(default_factory=dict)  # the text to run in place of a script's file
    skips_commands: bool = False  # whether a %declare with backticks gives 1, and runs nothing
    sets_output: bool = True  # whether $OUTPUT names a scratch folder, or is a parameter like any other
    options_in: str = ""  # case.toml or pig.run, where errors can advise a stand-in


@dataclass(frozen=True, kw_only=True)
class Job:
    script: Path | str  # a file of Pig Latin or embedded Python; or the text of Pig Latin
    folders: Sequence[Path] = ()  # searched in this order for relative paths
    input: Path | None = None  # $INPUT, unless `params` sets it
    params: Mapping[str, str] = field(default_factory=dict)
    param_files: Sequence[Path] = ()
    # An alias is named `a` or `MACRO.a`, and its second definition `a@2`.
    # For an alias's first definition: rows, or the Pig Latin statement to put in its place.
    given: Mapping[str, RowSource | str] = field(default_factory=dict)
    aliases: Sequence[str] = ()  # return the rows of each one's last definition
    stand_ins: Sequence[StandIn] = ()
    timeout: float = 60
    sandbox: Sandbox = Sandbox()


@dataclass(frozen=True, kw_only=True)
class RealJob(Job):
    """A job of `pigkit run` or `Pig()`. Its `folders` holds only the user's working folder."""

    timeout: float = math.inf
    properties: Mapping[str, str] = field(default_factory=dict)
    overwrite: bool = False
    functions: Path | None = None  # a file to REGISTER USING python3 before the script starts
    # A preview only computes rows. As in a test, whatever it changes goes to the scratch folder.
    is_preview: bool = False
    skips_changes: bool = False  # whether a preview passes over STOREs and file commands altogether
    cluster_folder: str = ""  # on a cluster, the scratch folder there
    first_rows: int | None = None  # if only so many rows of each alias are wanted


@dataclass(frozen=True)
class Order:
    """Says that the rows of a relation, or the tuples of a bag, are sorted by ORDER."""

    key: tuple[int, ...] | None  # the columns of the sort key; None if a later step dropped or changed one
    within: tuple[int, ...] = ()  # if only each group's rows are sorted, the columns of the group's key
    descending: tuple[bool, ...] = ()  # for each column of the ORDER, even one that is dropped later


# The bags that the plan sorts, each under its path through `Field.fields`. (2,) is the bag in column 2,
# and (2, 0) is the first field of the tuple, or of the bag's tuples, in that column.
BagOrders = Mapping[tuple[int, ...], Order]


@dataclass(frozen=True)
class Relation:
    schema: Schema | None
    order: Order | None
    rows: list[Row]
    bag_orders: BagOrders = field(default_factory=dict)
    batches: Sequence[Batch] = ()  # a real run leaves its rows in these, since they may be millions


@dataclass(frozen=True)
class Store:
    """One STORE that the script ran."""

    alias: str
    location: str  # as the script names it, made absolute
    name: str  # the location as shown to the user: a relative one starts with ./ or ../
    path: Path  # where it really went, in the scratch folder
    storer: str  # the class's full name
    storer_arguments: tuple[str, ...]
    schema: Schema | None
    order: Order | None
    bag_orders: BagOrders = field(default_factory=dict)


@dataclass
class Checked:
    """What a test has looked at so far. Only what leads to this counts as covered."""

    aliases: set[str] = field(default_factory=set)
    paths: set[Path] = field(default_factory=set)  # of stored rows, or of folders that hold some
    stdout: bool = False


@dataclass(frozen=True)
class Result:
    folder: Path  # this run's files, kept until the caller removes it or the engine closes
    output: Path  # what $OUTPUT names, inside `folder`; absent if nothing was put there
    relations: dict[str, Relation]
    stores: list[Store]
    defined: list[str]  # every alias
    warnings: list[str]  # Pig's, as it logs them
    counters: dict[str, dict[str, int]]  # by group and name
    stdout: str  # from DUMP, DESCRIBE, EXPLAIN and print
    log: Path
    printed: str = ""  # `stdout`, mixed with what functions, loaders and commands wrote to stderr
    script_files: Sequence[Path] = ()  # the script's, and those that it reached with IMPORT, `run` or `exec`
    params: Mapping[str, str] = field(default_factory=dict)
    measured: Mapping[str, Any] = field(default_factory=dict)  # see coverage/measuring.py
    checked: Checked = field(default_factory=Checked)


class Refusal(PigkitError):
    """A script would do something that a test does only if it is allowed to."""

    def __init__(self, cause: str, need: Need | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.need = need


class RunError(PigkitError):
    """A script did not run to its end. Raised as such when it times out or its JVM dies."""

    def __init__(self, cause: str, log: Path, printed: str = "") -> None:
        super().__init__(cause, log)
        self.cause = cause
        self.log = log
        self.printed = printed  # kept out of the message, where `pytest.raises(match=...)` would find it

    def __str__(self) -> str:
        return f"{self.cause}\nFull log: {self.log}"


class PigError(RunError):
    """Pig refused the script, or a job failed."""

    def __init__(self, cause: str, log: Path, printed: str = "", reason: str | None = None) -> None:
        super().__init__(cause, log, printed)
        self.reason = cause if reason is None else reason  # shown in place of the cause, which stays whole
        self.need: Need | None = None
        self.advice = ""  # lines that say how to supply what `need` names

    def __str__(self) -> str:
        return f"{self.reason}{self.advice}\nFull log: {self.log}"
