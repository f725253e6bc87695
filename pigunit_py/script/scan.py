"""The one scan of Pig Latin: splits a script into statements and tokens, as Pig's own readers do.

It works on the text as the user wrote it, before parameters are substituted, so positions point into the
user's file. It accepts any text: whether a script is valid is for Pig to say.
"""

import bisect
import enum
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PARAMETER_NAME = r"_*[a-zA-Z][a-zA-Z_0-9]*"
REFERENCE = re.compile(rf"(?<!\\)\$(?:\{{({PARAMETER_NAME})\}}?|({PARAMETER_NAME}))")
FILE_COMMANDS = ("cat", "cd", "copyfromlocal", "copytolocal", "cp", "fs", "ls", "mkdir", "mv", "rm", "rmf")
_OTHER_COMMANDS = (
    "aliases clear describe dump exec explain help history illustrate kill pwd quit register run set sh"
)
COMMANDS = (*FILE_COMMANDS, *_OTHER_COMMANDS.split())
_SHORT_COMMANDS = {r"\d": "dump", r"\de": "describe", r"\e": "explain", r"\i": "illustrate", r"\q": "quit"}


class Kind(enum.Enum):
    WORD = "word"  # a keyword, name or number; in a Grunt command, any unquoted argument
    STRING = "string"
    BACKTICKS = "backticks"
    MARK = "mark"  # one character of punctuation
    COMMENT = "comment"


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    start: int  # an index into the script's text

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def value(self) -> str:
        """The text without its quotes. Escapes and parameters stay as written."""
        is_quoted = self.kind in (Kind.STRING, Kind.BACKTICKS)
        return self.text[1:].removesuffix(self.text[0]) if is_quoted else self.text


@dataclass(eq=False)
class Statement:
    """A statement of Pig Latin, a Grunt command, or a %declare or %default. Its tokens hold no comments."""

    tokens: list[Token] = field(default_factory=list)
    body: list["Statement"] = field(default_factory=list)  # of a macro; its tokens are not in `tokens`
    command: str = ""  # in lower case, such as `rmf`, `register` or `%default`; empty for Pig Latin

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return max([self.tokens[-1].end, *(each.end for each in self.body[-1:])])

    @property
    def macro(self) -> str:
        """The name of the macro that it defines, if any."""
        return self.tokens[1].text if self.body and len(self.tokens) > 1 else ""

    def paths(self) -> Iterator["NamedPath"]:
        find = _paths_in_command if self.command else _paths_in_pig_latin
        return (NamedPath(use, token, self) for use, token in find(self))


@dataclass(frozen=True)
class Reference:
    """A `$NAME` or `${NAME}`. In a macro, it may also be one of the macro's own arguments."""

    name: str
    start: int
    end: int
    token: Token
    statement: Statement


@dataclass(frozen=True)
class Declaration:
    name: str
    is_default: bool
    value: Token  # of Kind.BACKTICKS if it is a shell command
    statement: Statement


@dataclass(frozen=True)
class NamedPath:
    use: str  # load, store, import, register, ship, cache, script (run, exec), param_file, or a file command
    token: Token
    statement: Statement


# An unclosed quote or comment runs to the end, which keeps the time linear.
_COMMENT = r"(?P<comment>(?:--|\#!)[^\r\n]*|/\*.*?(?:\*/|\Z))"
_STRING = r"'(?:[^'\\]|\\.?)*+'?"
_BACKTICKS = r"(?P<backticks>`(?:\\`|[^`])*+`?)"
_FLAGS = re.DOTALL | re.IGNORECASE | re.ASCII
_PIG_LATIN_TOKEN = re.compile(
    rf"{_COMMENT}|(?P<string>{_STRING})|{_BACKTICKS}|(?P<word>(?:\$\{{\w+\}}|\\\$|[\w$]|::)+)|(?P<mark>\S)",
    _FLAGS,
)
# In a command, `/*` inside an argument is a wildcard, and a line break is the end.
_COMMAND_TOKEN = re.compile(
    r"(?P<comment>--[^\r\n]*|/\*\s.*?(?:\*/|\Z)|/\*[^\r\n]*?\*/(?!\S))"
    rf"|(?P<string>'(?:[^'\\\r\n]|\\.)*+')|{_BACKTICKS}|(?P<word>[^\s;'`]+)|(?P<mark>[^ \t])",
    _FLAGS,
)
_COMMAND = re.compile(  # `ls = LOAD ...` defines an alias, and `ls(a)` calls a macro
    rf"(?:{'|'.join(COMMANDS)})(?![\w$]|[ \t]*[=,(])"
    r"|\\(?:de|[deiq])(?![^\s;])",
    _FLAGS,
)
_DECLARATION = re.compile(
    rf"(%declare|%default)[ \t]+({PARAMETER_NAME})[ \t]*"
    rf'(?:(?P<string>{_STRING}|"(?:\\"|[^"])*+"?)|{_BACKTICKS}|(?P<word>\S*))',
    _FLAGS,
)
_PRAGMA = re.compile(r"pragma:? *(\w+) +([\w-]+(?: *, *[\w-]+)*)", re.IGNORECASE)
_CACHED_FILES = re.compile(r"(?:mapred|mapreduce\.job)\.cache\.(?:files|archives)")
_IMPORTS_PIG = re.compile(r"^[ \t]*(?:from|import)[ \t]+org\.apache\.pig\.scripting\b", re.MULTILINE)
_PYTHON_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}|"|')((?:\\.|[^\\])*?)(?:\1|\\?\Z)""", re.DOTALL)


class Script:
    """A scanned script. In embedded Python, each string literal is scanned as Pig Latin."""

    def __init__(self, text: str, path: Path | None = None, may_be_python: bool = True) -> None:
        self.text = text
        self.path = path
        self.is_python = may_be_python and bool((path and path.suffix == ".py") or _IMPORTS_PIG.search(text))
        self.statements: list[Statement] = []  # the outermost ones
        self.comments: list[Token] = []
        spans = [(0, len(text))]
        if self.is_python:
            spans = [found.span(2) for found in _PYTHON_STRING.finditer(text) if found[2]]
        for start, end in spans:
            self.statements += _Reader(text, start, end, self.comments).statements()

    @classmethod
    def read(cls, source: Path | str) -> "Script":
        """Scans a file, or Pig Latin itself. A missing file is empty: Pig reports it."""
        if isinstance(source, str):
            return cls(source)
        return cls(source.read_bytes().decode(errors="replace") if source.is_file() else "", source)

    def position(self, index: int) -> tuple[int, int]:
        """The line and column, both from 1, of an index into the text."""
        line = bisect.bisect_right(self._line_starts, index)
        return line, index - self._line_starts[line - 1] + 1

    def all_statements(self) -> Iterator[Statement]:
        """Every statement, with those of macros."""
        for statement in self.statements:
            yield statement
            yield from statement.body

    def statement_at(self, index: int) -> Statement | None:
        """The last that starts at or before this index of the text, also inside a macro."""
        found, inside = None, self.statements
        while count := bisect.bisect_right(inside, index, key=lambda each: each.start):
            found = inside[count - 1]
            inside = found.body
        return found

    def references(self) -> Iterator[Reference]:
        for statement in self.all_statements():
            for token in statement.tokens:
                for found in REFERENCE.finditer(token.text):
                    start, end = (token.start + each for each in found.span())
                    yield Reference(found[1] or found[2], start, end, token, statement)

    def has_pragma(self, words: str, start: int, end: int) -> bool:
        """Whether a comment such as `-- pragma: no cover` is on a line of this part of the text."""
        first, last = self.position(start)[0], self.position(max(start, end - 1))[0]
        return any(first <= line <= last for line in self._pragmas.get(words, ()))

    @functools.cached_property
    def _pragmas(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = {}
        for comment in self.comments:
            for verb, names in _PRAGMA.findall(comment.text.lower()):
                for name in names.split(","):
                    lines.setdefault(f"{verb} {name.strip()}", []).append(self.position(comment.start)[0])
        return lines

    def is_macros_own(self, use: Reference) -> bool:
        """Whether it names an argument or a result of the macro that it is in."""
        outer = self.statements[
            bisect.bisect_right(self.statements, use.start, key=lambda each: each.start) - 1
        ]
        return bool(outer.body) and any(token.text == use.name for token in outer.tokens[2:])

    def declarations(self) -> Iterator[Declaration]:
        for statement in self.all_statements():
            if statement.command.startswith("%"):
                _, name, value = statement.tokens
                yield Declaration(name.text, statement.command == "%default", value, statement)

    def paths(self) -> Iterator[NamedPath]:
        for statement in self.all_statements():
            yield from statement.paths()

    def literals(self) -> Iterator[str]:
        """Each piece of text that might be a path: quoted strings, and the arguments of commands."""
        for statement in self.all_statements():
            for token in statement.tokens[1:] if statement.command else statement.tokens:
                if statement.command or token.kind in (Kind.STRING, Kind.BACKTICKS):
                    yield token.value

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]


class _Reader:
    def __init__(self, text: str, start: int, end: int, comments: list[Token]) -> None:
        self._text = text
        self._index = start
        self._end = end
        self._comments = comments

    def statements(self, in_macro: bool = False) -> list[Statement]:
        found: list[Statement] = []
        while token := self._next(_PIG_LATIN_TOKEN):
            if token.text == ";":
                continue
            self._index = token.start
            if in_macro and token.text == "}":
                break
            if _COMMAND.match(self._text, token.start, self._end):
                found.append(self._command())
            else:
                found += self._pig_latin(in_macro)
        return found

    def _next(self, pattern: re.Pattern[str]) -> Token | None:
        while found := pattern.search(self._text, self._index, self._end):
            self._index = found.end()
            token = Token(Kind(found.lastgroup), found[0], found.start())
            if token.kind is not Kind.COMMENT:
                return token
            self._comments.append(token)
        self._index = self._end
        return None

    def _command(self) -> Statement:
        tokens = []
        while (token := self._next(_COMMAND_TOKEN)) and token.text not in (";", "\n", "\r"):
            tokens.append(token)
        return Statement(tokens, command=command_name(tokens[0].text))

    def _declaration(self, start: int) -> Statement | None:
        if not (found := _DECLARATION.match(self._text, start, self._end)):
            return None
        self._index = found.end()
        groups = [(Kind.WORD, 1), (Kind.WORD, 2), (Kind(found.lastgroup), found.lastindex or 0)]
        tokens = [Token(kind, found[group], found.start(group)) for kind, group in groups]
        return Statement(tokens, command=found[1].lower())

    def _pig_latin(self, in_macro: bool) -> list[Statement]:
        """One statement, after any declarations that interrupt it, which Pig allows anywhere."""
        declarations, statement = [], Statement()
        words: set[str] = set()
        depth = 0
        is_block = False  # a macro or a nested FOREACH, which its `}` ends; other braces are bags
        while token := self._next(_PIG_LATIN_TOKEN):
            if token.text == "%" and (declaration := self._declaration(token.start)):
                declarations.append(declaration)
                if not statement.tokens:
                    break
                continue
            if in_macro and token.text == "}" and not depth:
                self._index = token.start
                break
            statement.tokens.append(token)
            words.add(token.text.lower())
            if token.text == "{" and not depth and not words & {"generate", "as"}:
                is_block = "foreach" in words or "returns" in words
                if "returns" in words and not in_macro:
                    statement.body = self.statements(in_macro=True)
            depth = max(0, depth + (token.text in ("(", "{")) - (token.text in (")", "}")))
            if (token.text == ";" and not is_block) or (token.text == "}" and is_block and not depth):
                break
        return [*declarations, statement] if statement.tokens else declarations


def _paths_in_pig_latin(statement: Statement) -> Iterator[tuple[str, Token]]:
    uses = {"load": "load", "into": "store", "import": "import", "ship": "ship", "cache": "cache"}
    use = None
    for token in statement.tokens:
        if token.kind is Kind.STRING and use:
            yield use, token
        elif not (use in ("ship", "cache") and token.text in ("(", ",")):
            use = uses.get(token.text.lower())


def command_name(word: str) -> str:
    return _SHORT_COMMANDS.get(word.lower(), word.lower())


def _paths_in_command(statement: Statement) -> Iterator[tuple[str, Token]]:
    command, arguments = statement.command, statement.tokens[1:]
    if command == "register":
        yield from ((command, token) for token in arguments[:1])
    elif command == "set" and arguments and _CACHED_FILES.fullmatch(arguments[0].value):
        yield from (("cache", token) for token in arguments[1:2])
    elif command in FILE_COMMANDS:
        yield from ((command, token) for token in arguments if not token.text.startswith("-"))
    elif command in ("run", "exec", "explain", "illustrate"):
        for before, token in zip(statement.tokens, arguments, strict=False):
            if (option := before.text.lower()) in ("-script", "-param_file"):
                yield option[1:], token
            elif token is arguments[-1] and command in ("run", "exec") and option != "-param":
                yield "script", token
