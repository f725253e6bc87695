r"""Writes parameters so that Pig receives their values exactly as typed.

Pig reads a value twice. Its parameter loader splits at spaces, runs backticks and expands `$NAME`. What is
left is pasted into the script and parsed as Pig Latin, so how to write it depends on where it lands. Both
readers decode Java's `\uXXXX`, which is the one escape that survives the loader's bugs around `\$`.
"""

import enum
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import stack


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

_NAME = r"_*[a-zA-Z][a-zA-Z_0-9]*"
_REFERENCE = re.compile(rf"(?<!\\)\$\{{?({_NAME})")
_QUOTED = r"'(?:[^'\\]|\\.)*'"
_TOKEN = re.compile(
    rf"""--[^\n]* | /\*.*?\*/
    | %(?:declare|default)[ \t]+(?P<declared>{_NAME})[ \t]*(?P<value>{_QUOTED}|"[^"]*"|`[^`]*`|\S*)
    | (?:^|(?<=;))[ \t]*(?P<command>set|register|rmf?|mv|cp|mkdir|cd|cat|ls|fs)[ \t]+(?![ \t=,(])
        (?P<arguments>(?:{_QUOTED}|(?![ \t]--)[^;\n])*)
    | (?P<text>{_QUOTED}) | (?P<stream>`[^`]*`) | (?P<code>\\?\$\{{?{_NAME})""",
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE | re.ASCII,
)
_PYTHON_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}|"|')((?:\\.|[^\\])*?)\1""", re.DOTALL)


def pig_parameters(params: Mapping[str, str], script_text: str) -> list[str]:
    """The NAME=VALUE strings for Pig's -p, all ASCII.

    In a string literal a value stays text; outside one it is Pig Latin. A name that the script does not
    use itself, but perhaps a file that it imports, is taken for text.
    """
    places = _places(script_text)
    spelled = {
        name: _for_script(name, value, places[name] or {_Place.TEXT}) for name, value in params.items()
    }
    if stack.is_before_0_18():
        return [f"{name}={_for_old_loader(name, value, script_text)}" for name, value in spelled.items()]
    return [f"{name}={_for_loader(value)}" for name, value in spelled.items()]


def parameter_names(script_text: str) -> set[str]:
    """The parameters that a script refers to, outside its comments."""
    return {name for name, _ in _uses(script_text)}


def _uses(script_text: str) -> Iterator[tuple[str, _Place | str]]:
    """Each reference to a parameter, with its place or the name of the parameter that it helps declare."""
    if "org.apache.pig.scripting" in script_text:  # embedded Python keeps its Pig Latin in strings
        sources = [text for _, text in _PYTHON_STRING.findall(script_text)]
    else:
        sources = [script_text]
    for source in sources:
        for token in _TOKEN.finditer(source):
            if token.lastgroup:
                yield from ((name, _place(token)) for name in _REFERENCE.findall(token[token.lastgroup]))


def _place(token: re.Match[str]) -> _Place | str:
    if token["declared"]:
        return _Place.SHELL if token["value"].startswith("`") else token["declared"]
    if command := token["command"]:
        return _Place.SETTING if command.lower() == "set" else _Place.PATH
    return _Place.TEXT if token["text"] else _Place.STREAM if token["stream"] else _Place.CODE


def _places(script_text: str) -> defaultdict[str, set[_Place]]:
    """Where each parameter's value lands, also by way of other parameters."""
    places: defaultdict[str, set[_Place]] = defaultdict(set)
    for name, use in reversed(list(_uses(script_text))):  # a declaration precedes its uses
        places[name] |= {use} if isinstance(use, _Place) else places[use]
    return places


def _for_script(name: str, value: str, places: set[_Place]) -> str:
    if not re.fullmatch(_NAME, name):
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
        # It would escape a closing quote. Unquoted, the loader takes a whole line that starts with an escape.
        return _ascii(value if value.startswith("\\") else _escape(value[0]) + value[1:])
    return "'" + _ascii(value).replace("'", _escape("\\") + "'") + "'"


def _for_old_loader(name: str, value: str, script_text: str) -> str:
    """Before 0.18 the loader keeps backslashes, and each substitution of the value then drops one level."""
    escaped = re.sub(r"[\\']", r"\\\g<0>", value)
    if escaped != value and any(each == name and isinstance(use, str) for each, use in _uses(script_text)):
        raise PigkitError(
            f"The value of {name} holds a quote, backslash, '$' or line break, which Pig before 0.18 "
            "cannot pass on through %declare or %default."
        )
    return f"'{_ascii(escaped)}'"


def _ascii(text: str) -> str:
    return re.sub(r"[^ -\[\]-~]", lambda found: _escape(found[0]), text)


def _escape(character: str) -> str:
    return "".join(rf"\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())
