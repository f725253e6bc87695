"""Every message between Python 3 (the host) and the JVM. Both sides import this file.

The host sends a Request. Until the JVM sends the Reply, it may ask Questions, each of which the host answers.
A message's fields are its class's attributes, whose values are their defaults.
"""

from pigkit.type_names import Any, Optional, Sequence, Tuple  # noqa: F401

MARK = "pigkit-engine "  # starts each message from the JVM, whose stdout a UDF's process may share
LOG, STDOUT, PRINTED = "pig.log", "stdout", "printed"  # files in Request.folder
ALL_ROWS = 2**62


class Message(object):
    nested = ()  # type: Tuple[str, ...]  # the fields that hold a message, or a list of them

    def __init__(self, **fields):
        # type: (**Any) -> None
        for name, value in fields.items():
            getattr(self, name)  # refuses a field that is not declared
            setattr(self, name, value)


def to_json(value):
    # type: (Any) -> Any
    if not isinstance(value, Message):
        return None if value is None else [to_json(each) for each in value]
    fields = dict(vars(value), kind=type(value).__name__)
    fields.update([(name, to_json(fields[name])) for name in value.nested if name in fields])
    return fields


def from_json(value):
    # type: (Any) -> Any
    if not hasattr(value, "get"):  # in the JVM, JSON's objects are Java's maps
        return None if value is None else [from_json(each) for each in value]
    message = globals()[value["kind"]]()
    for name in value:
        setattr(message, name, from_json(value[name]) if name in message.nested else value[name])
    return message


# Requests. A profile in server.py or real.py has a handler for each kind.


class Request(Message):
    """What the JVM needs to read a script."""

    nested = ("real",)
    script = ""
    folder = ""  # for this request's own files
    params = ()  # type: Sequence[str]  # as for Pig's -p
    param_files = ()  # type: Sequence[str]
    properties = None  # type: Any  # by name
    allow = ()  # type: Sequence[str]
    copies = None  # type: Any  # by a script's real path, the edited file to import or run in its place
    has_stand_ins = False  # whether to ask EditText for all that Pig parses
    skips_commands = False  # whether a %declare with backticks gives a placeholder, and runs nothing
    log = LOG
    log_pattern = "%d [%t] %-5p %c - %m%n"
    real = None  # type: Any  # RealOptions, in a real run
    # The arguments of Overlay.java, which keeps changes away from the user's files.
    working = ""
    links = ()  # type: Sequence[Tuple[str, str]]
    own = ()  # type: Sequence[str]


class RealOptions(Message):
    guard_settings = ""  # for Stores.java
    is_embedded = is_preview = skips_changes = False  # see RealJob
    end_of_replay = functions = None  # type: Optional[str]
    cluster_folder = ""


class Run(Request):
    """Its Reply is a Report."""

    given = None  # type: Any  # by alias: a statement, or None to ask for rows
    aliases = ()  # type: Sequence[str]  # whose rows are wanted
    wants_stored = False  # whether the rows of every stored alias are wanted too
    most_rows = ALL_ROWS  # to keep of each alias
    is_measuring = may_drop_results = False  # see model.Measuring
    python_lines = ""  # the file to which Python 3 workers write the lines that they run


class Describe(Run):
    """Its Reply is a Description."""


class Parse(Request):
    """Its Reply is a Parsed."""

    texts = ()  # type: Sequence[Sequence[str]]  # of each, the first spelling that parses is wanted


class Locate(Request):
    """Its Reply is a Located."""

    path = "."  # on a cluster


class Copy(Request):
    """Brings a cluster's files here, decompressed. Its Reply is a Copied."""

    wanted = ()  # type: Sequence[Tuple[str, str]]  # a file or folder there, and the folder to put it in
    most_bytes = -1  # of each file, and then the rest of that line; -1 for all


# What the JVM says without waiting for an answer.


class Ready(Message):
    """It has undone the last request's effects, and can take another."""

    cores = memory = heap = 0  # what the JVM may use, within any container's limits. The last two are bytes


class Running(Message):
    steps = ()  # type: Sequence[Tuple[str, int]]  # the aliases of a plan that starts, with their lines


# Questions, each followed by its answer. The host may also answer any of them with GiveUp.


class GiveUp(Message):
    """The JVM abandons the script, and stays warm."""


class Mistake(Message):
    """The request cannot be met. The only answer is GiveUp."""

    text = ""


class EditText(Message):
    text = ""  # that Pig is about to parse
    params = None  # type: Any  # by name, as Pig has them now


class EditedText(Message):
    text = ""
    classes = ()  # type: Sequence[Tuple[str, str, str]]  # see Editor.edit in script/stand_ins.py


class RowsWanted(Message):
    name = ""  # as in given/
    schema = None  # type: Any


class RowsGiven(Message):
    path = ""
    schema = None  # type: Any  # if it differs from the script's


class NoteFiles(Message):
    """In a run that measures coverage, a LOAD is about to read these paths, or a STORE has written them."""

    paths = ()  # type: Sequence[str]


class NotedFiles(Message):
    names = ()  # type: Sequence[str]


# Replies, and their parts.


class Reply(Message):
    """Ends a request. A bare Reply says that the engine itself failed, and the log says why."""


class Parsed(Reply):
    texts = ()  # type: Sequence[Any]  # see export_syntax.py


class Located(Reply):
    location = ""  # the path in full
    temporary = ""  # Pig's folder for temporary files


class Copied(Reply):
    files = ()  # type: Sequence[Tuple[str, str]]  # each copy, and its original


class Description(Reply):
    batches = ()  # type: Sequence[Any]  # see planning.py
    imported = ()  # type: Sequence[str]
    errors = ()  # type: Sequence[Sequence[str]]  # the kind and message of each that ended the reading of a file
    functions = ()  # type: Sequence[str]  # see Model


class Place(Message):
    """A STORE, or a LOAD that is not replaced."""

    use = path = function = ""
    name = ""  # of a LOAD, as in given/


class Stored(Message):
    """A STORE that ran. model.Store explains the fields."""

    alias = location = path = storer = ""
    arguments = ()  # type: Sequence[str]
    schema = None  # type: Any
    plan = ()  # type: Sequence[Any]  # if anything is sorted on the way: export_plan's records, from the STORE's


class Launch(Message):
    """A plan that ran."""

    paths = ()  # type: Sequence[str]  # into which it stored
    counters = ()  # type: Sequence[Tuple[str, str, int]]  # group, name and value


class Report(Reply):
    nested = ("places", "stores", "launches")
    failed = False
    read_all = False  # whether the whole script was parsed
    # For each definition of an alias, in order: its name, where its rows are kept, and whether the script
    # stores it.
    definitions = ()  # type: Sequence[Tuple[str, str, bool]]
    places = ()  # type: Sequence[Place]
    stores = ()  # type: Sequence[Stored]
    launches = ()  # type: Sequence[Launch]
    captured = ()  # type: Sequence[Tuple[str, str]]  # each captured STORE's folder, and its own location
    imported = ()  # type: Sequence[str]
    measured = ()  # type: Sequence[Any]  # each launch; see probes.py
    # What explains a failure.
    thrown_in = ()  # type: Sequence[str]  # CLASS.METHOD, for each frame of the exception and its causes
    refused_storer = ""
    texts = ()  # type: Sequence[str]  # as Pig got them
    unloadable = ()  # type: Sequence[str]  # the loaders and storers whose classes cannot be loaded
