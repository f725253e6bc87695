r"""Decides each parameter's value, and writes it so that Pig receives it exactly as typed.

Pig reads a value twice. Its parameter loader splits at spaces, runs backticks and expands `$NAME`. What is
left is pasted into the script and parsed as Pig Latin, so how to write it depends on where it lands. Both
readers decode Java's `\uXXXX`, which is the one escape that survives the loader's bugs around `\$`.
"""

import enum
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.runtime import library, stack
from pigunit_py.script.scan import FILE_COMMANDS, PARAMETER_NAME, Kind, Reference, Script
from pigunit_py.script.sources import substituted

# A line of a parameter file. A bare value runs to the end of the line, unless it is a name before a comment.
_SETTING = re.compile(
    rf"^[ \t]*({PARAMETER_NAME})[ \t]*=[ \t]*"
    rf"""(?:(['"`])((?:\\.|.)*?)\2|({PARAMETER_NAME}(?=[ \t]*#)|.*?(?=[ \t\r]*$)))""",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Parameters:
    passed: dict[str, str]  # for -p, which Pig puts above the parameter files
    values: dict[str, str]  # as the script starts: those passed, and those of the files


def resolve(job: Job, output: Path | None, in_test: bool) -> Parameters:
    """From the strongest: the job's `params`, its `input`, its parameter files, and what pigkit sets.

    In a test, what pigkit sets comes before the files, which may be those of production.
    `output` is the $OUTPUT that pigkit sets, if any.
    """
    in_files = in_param_files(job.param_files)
    own = {"PIGKIT": str(library.build())} | ({"OUTPUT": str(output)} if output else {})
    passed = {name: value for name, value in own.items() if in_test or name not in in_files}
    passed |= {"INPUT": str(job.input.absolute())} if job.input else {}
    passed |= job.params
    return Parameters(passed, in_files | passed)


def in_param_files(files: Iterable[Path]) -> dict[str, str]:
    """The parameters that the files set. One that a command sets stays as `$NAME`."""
    values: dict[str, str] = {}
    for file in filter(Path.is_file, files):  # Pig reports a missing one
        for name, quote, quoted, bare in _SETTING.findall(file.read_bytes().decode(errors="replace")):
            values[name] = f"${name}" if quote == "`" else substituted(quoted or bare, values)
    return values


class _Place(enum.Enum):
    TEXT = "inside quotes"
    CODE = "outside quotes"
    STREAM = "in a command between backticks"
    SHELL = "in a shell command of %declare or %default"
    SETTING = "in SET"
    PATH = "as a path in REGISTER or a file command"


# What Pig has no way to escape in each place.
_FORBIDDEN = {
    _Place.STREAM: r"`",
    _Place.SHELL: r"\$(?![0-9])|\\\$",
    _Place.SETTING: r"['\\\r\n]",
    _Place.PATH: r"[\s;()]",
}


def pig_parameters(params: Mapping[str, str], *scripts: Script | str) -> list[str]:
    """The NAME=VALUE strings for Pig's -p, all ASCII.

    In a string literal a value stays text; outside one it is Pig Latin. A name that the script does not
    use itself, but perhaps a file that it imports, is taken for text.
    """
    scanned = [Script(each) if isinstance(each, str) else each for each in scripts]
    references = [each for script in scanned for each in script.references()]
    places = _places(references)
    spelled = {
        name: _for_script(name, value, places[name] or {_Place.TEXT}) for name, value in params.items()
    }
    if stack.is_before_0_18():
        return [f"{name}={_for_old_loader(name, value, references)}" for name, value in spelled.items()]
    return [f"{name}={_for_loader(value)}" for name, value in spelled.items()]


def _places(references: list[Reference]) -> defaultdict[str, set[_Place]]:
    """Where each parameter's value lands, also by way of other parameters."""
    places: defaultdict[str, set[_Place]] = defaultdict(set)
    for reference in reversed(references):  # a declaration precedes its uses
        declared = _declared(reference)
        places[reference.name] |= places[declared] if declared else {_place(reference)}
    return places


def _declared(reference: Reference) -> str | None:
    """The parameter whose value this reference becomes part of, in a %declare or %default."""
    is_copied = reference.statement.command.startswith("%") and reference.token.kind is not Kind.BACKTICKS
    return reference.statement.tokens[1].text if is_copied else None


def _place(reference: Reference) -> _Place:
    command = reference.statement.command
    if command.startswith("%"):
        return _Place.SHELL
    if command == "set":
        return _Place.SETTING
    if command in ("register", *FILE_COMMANDS):
        return _Place.PATH
    return {Kind.STRING: _Place.TEXT, Kind.BACKTICKS: _Place.STREAM}.get(reference.token.kind, _Place.CODE)


def _for_script(name: str, value: str, places: set[_Place]) -> str:
    if not re.fullmatch(PARAMETER_NAME, name):
        raise PigkitError(f"{name!r} cannot name a parameter. Use a letter, then letters, digits or '_'.")
    if re.search("[\ud800-\udfff]", value):
        raise PigkitError(f"The value of {name} is not valid UTF-8: {value!r}")
    for place, forbidden in _FORBIDDEN.items():
        if place in places and (found := re.search(forbidden, value)):
            raise PigkitError(
                f"The value of {name}, {value!r}, holds {found[0]!r}. "
                f"The script uses ${name} {place.value}, where Pig cannot take that."
            )
    spellings = {_spelling(value, place) for place in places}
    if len(spellings) > 1:
        where = " and ".join(place.value for place in _Place if place in places)
        raise PigkitError(
            f"The script uses ${name} {where}, and Pig cannot read {value!r} the same way in each. "
            "Use a parameter for each."
        )
    return spellings.pop()


def _spelling(value: str, place: _Place) -> str:
    if place in (_Place.TEXT, _Place.STREAM):
        value = value.translate(str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r"}))
    elif place is _Place.CODE:
        value = re.sub(r"(\\\\)|\\(?=\$|\Z)", lambda found: found[1] or _escape("\\"), value)
    else:
        value = value.replace("\\", "\\" if place is _Place.SHELL else _escape("\\"))
    return re.sub(r"\$(?![0-9])|(?<=\\)\$", lambda _: _escape("$"), value)


def _for_loader(value: str) -> str:
    if value.endswith("\\"):
        # The backslash would escape the closing quote, so use no quotes. The loader takes an unquoted
        # value whole, spaces included, if it starts with a backslash.
        return _ascii(value if value.startswith("\\") else _escape(value[0]) + value[1:])
    return "'" + _ascii(value).replace("'", _escape("\\") + "'") + "'"


def _for_old_loader(name: str, value: str, references: list[Reference]) -> str:
    """Before 0.18 the loader keeps backslashes, and each substitution of the value then drops one level."""
    escaped = re.sub(r"[\\']", r"\\\g<0>", value)
    if escaped != value and any(each.name == name and _declared(each) for each in references):
        raise PigkitError(
            f"The value of {name} holds a quote, backslash, '$' or line break, which Pig before 0.18 "
            "cannot pass on through %declare or %default."
        )
    return f"'{_ascii(escaped)}'"


def _ascii(text: str) -> str:
    return re.sub(r"[^ -\[\]-~]", lambda found: _escape(found[0]), text)


def _escape(character: str) -> str:
    return "".join(rf"\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())
