"""Maps the text that Pig parsed back to the user's files.

Pig gets the statements in the order in which they are written, token for token, with three exceptions:
parameters are filled in, a stand-in may change a path, and the engine marks what it adds or replaces.
"""

import bisect
import glob
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pigunit_py.script.scan import REFERENCE, Kind, Script, Statement, Token, command_name

# Around the engine's own statements. In hexadecimal, it holds the statement that they replace, if any.
_OWN = re.compile(r"/\*pigkit ([0-9a-f]*)\*/.*?/\*pigkit end\*/", re.DOTALL)
_VARIES = re.compile(r"\$\{?_*[a-zA-Z]|\\\$|\\u")  # Grunt puts in the character for `\u0001`
PYTHON_FORMAT = re.compile(r"%(?:\(\w+\))?[sdrfg]\b|\{\w*\}")


@dataclass(frozen=True)
class Span:
    """A piece of a user's file."""

    script: Script = field(compare=False, repr=False)
    path: Path | None  # None for Pig Latin that was given as text
    start: int
    end: int
    # False if the thing is only a part of a parameter's value. The span then holds the whole `$NAME`.
    is_whole: bool = field(default=True, compare=False)

    @classmethod
    def of(cls, script: Script, piece: Statement | Token) -> "Span":
        return cls(script, script.path, piece.start, piece.end)

    @property
    def text(self) -> str:
        return self.script.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.script.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.script.position(self.start)[1]


@dataclass(frozen=True)
class Written:
    """A statement in a user's file."""

    script: Script
    statement: Statement


@dataclass(frozen=True)
class Origin:
    """Where a statement that Pig parsed comes from."""

    span: Span
    is_replaced: bool  # whether the test gave rows, or another statement, in its place


@dataclass(frozen=True)
class _Piece:
    """A run of tokens that Pig parsed, and the user's text that it comes from."""

    start: int
    end: int
    written: Span
    origin: Origin


class SourceMap:
    def __init__(self, parsed: str, readings: Sequence[Sequence[Written]]) -> None:
        """Each of `readings` lists statements in the order in which Pig would get them. The best fit wins."""
        statements = list(_parsed_statements(parsed))
        found = [list(_pieces(statements, reading)) for reading in readings]
        self._pieces = max(found, key=_fit, default=[])
        self._starts = [piece.start for piece in self._pieces]

    def origin(self, index: int) -> Origin | None:
        """Of the statement at this index of the parsed text. None if the engine added it."""
        piece = self._piece(index)
        return piece.origin if piece else None

    def span(self, start: int, end: int) -> Span | None:
        first = self._piece(start)
        last = first and self._pieces[bisect.bisect_left(self._starts, end) - 1]  # a `;` has no piece
        if not first or not last or first.origin is not last.origin:
            return None
        is_whole = first.start == start and last.end <= end and not first.origin.is_replaced
        return Span(first.written.script, first.written.path, first.written.start, last.written.end, is_whole)

    def _piece(self, index: int) -> _Piece | None:
        position = bisect.bisect_right(self._starts, index)
        return self._pieces[position - 1] if position and index < self._pieces[position - 1].end else None


def _fit(pieces: Sequence[_Piece]) -> tuple[int, int]:
    """The most statements, and then the fewest that are passed over between them."""
    extent = pieces[-1].written.end - pieces[0].written.start if pieces else 0
    return len({id(piece.origin) for piece in pieces}), -extent


def _parsed_statements(parsed: str) -> Iterator[tuple[list[Token], tuple[int, int] | None]]:
    """Each statement's tokens. For a replaced one they are the original's, with the replacement's span."""
    own = list(_OWN.finditer(parsed))
    without_own = Script(_OWN.sub(lambda found: " " * len(found[0]), parsed), may_be_python=False)
    found = [(each.start, _tokens(each), None) for each in without_own.statements]
    replaced = [
        (each.start(), _tokens(original), each.span())
        for each in own
        for original in Script(bytes.fromhex(each[1]).decode(), may_be_python=False).statements
    ]
    for _, tokens, replacement in sorted([*found, *replaced], key=lambda each: each[0]):
        yield tokens, replacement


def _pieces(
    statements: Sequence[tuple[list[Token], tuple[int, int] | None]], reading: Sequence[Written]
) -> Iterator[_Piece]:
    due = 0
    for tokens, replacement in statements:
        for number in range(due, len(reading)):
            script, statement = reading[number].script, reading[number].statement
            if (pairs := _aligned(tokens, reading[number])) is None:
                continue
            # A lone parameter holds any number of statements: all up to the one that is written next.
            is_open = not script.is_python and all(varies for varies, _ in _template(reading[number]))
            later = (each for each in itertools.islice(reading, number + 1, None) if _is_parsed(each))
            if is_open and any(_aligned(tokens, each) for each in itertools.islice(later, 1)):
                continue
            due, origin = number + (not is_open), Origin(Span.of(script, statement), replacement is not None)
            if replacement:
                yield _Piece(*replacement, origin.span, origin)
            for ours, theirs in () if replacement else pairs:
                span = Span(script, script.path, theirs[0].start, theirs[-1].end)
                yield _Piece(ours[0].start, ours[-1].end, span, origin)
            break


def _is_parsed(written: Written) -> bool:
    return written.statement.command in ("", "dump")


def _aligned(tokens: Sequence[Token], written: Written) -> list[tuple[Sequence[Token], list[Token]]] | None:
    """Pairs the parsed tokens with the written ones, or gives None if this is another statement.

    A parameter can stand for any tokens. So this is a match with wildcards, in which each fixed run of
    tokens takes the first place that fits, and the last one must end the statement.
    """
    runs = [
        (varies, list(run)) for varies, run in itertools.groupby(_template(written), lambda each: each[0])
    ]
    spelled = command_name if written.statement.command else str  # Grunt does not say how DUMP was spelled
    texts = [spelled(token.text) for token in tokens]
    pairs: list[tuple[Sequence[Token], list[Token]]] = []
    done, wildcard = 0, None
    for number, (varies, run) in enumerate(runs, 1):
        theirs = [token for _, token in run]
        if varies:
            wildcard = theirs
            continue
        wanted, last = [spelled(token.text) for token in theirs], len(texts) - len(theirs)
        places = range(done, last + 1) if wildcard else [done]
        places = [at for at in places if at == last] if number == len(runs) else places
        at = next((at for at in places if texts[at : at + len(wanted)] == wanted), None)
        if at is None:
            return None
        pairs += _for_wildcard(tokens[done:at], wildcard)
        pairs += _one_by_one(tokens[at : at + len(theirs)], theirs)
        done, wildcard = at + len(theirs), None
    return pairs + _for_wildcard(tokens[done:], wildcard)


def _for_wildcard(
    ours: Sequence[Token], theirs: list[Token] | None
) -> list[tuple[Sequence[Token], list[Token]]]:
    if not ours or not theirs:
        return []
    return _one_by_one(ours, theirs) if len(ours) == len(theirs) else [(ours, theirs)]


def _one_by_one(ours: Sequence[Token], theirs: list[Token]) -> list[tuple[Sequence[Token], list[Token]]]:
    return [([one], [other]) for one, other in zip(ours, theirs, strict=True)]


def _template(written: Written) -> Iterator[tuple[bool, Token]]:
    """Each token, and whether Pig may get something else in its place."""
    script, statement = written.script, written.statement
    paths = {named.token for named in statement.paths()}
    formats = PYTHON_FORMAT.finditer(script.text, statement.start, statement.end) if script.is_python else ()
    formatted = {index for found in formats for index in range(*found.span())}
    is_after_partition = False  # a stand-in may leave the partitioner out
    for token in _tokens(statement):
        is_after_partition |= token.text.lower() == "partition"
        is_escaped = script.is_python and (token.kind is Kind.STRING or token.text == "\\")
        is_computed = bool(_VARIES.search(token.text)) or token.start in formatted
        yield is_after_partition or is_escaped or is_computed or token in paths, token


def _tokens(statement: Statement) -> list[Token]:
    """Without semicolons, which Grunt drops and adds."""
    return [token for token in statement.tokens if token.text != ";"]


def readings(scripts: Sequence[Script], name: str) -> list[list[Written]]:
    """For a script or an imported file that Pig knows by this name: what each file could have given it."""
    found = [list(_in_order(each, scripts)) for each in _named(scripts, glob.escape(name)) or scripts]
    # Embedded Python may compile any of its strings.
    return [
        each[at:] for each in found for at in range(len(each) if each and each[0].script.is_python else 1)
    ]


def macro_readings(scripts: Sequence[Script], macro: str) -> list[list[Written]]:
    definitions = [(script, each) for script in scripts for each in script.statements if each.macro == macro]
    return [[Written(script, each) for each in definition.body] for script, definition in definitions]


def _in_order(script: Script, scripts: Sequence[Script]) -> Iterator[Written]:
    """Its statements, with those of each file that it takes in with `run`."""
    others = [each for each in scripts if each is not script]
    for statement in script.statements:
        yield Written(script, statement)
        if statement.command == "run":
            for each in _named(others, REFERENCE.sub("*", statement.tokens[-1].value)):
                yield from _in_order(each, others)


def _named(scripts: Sequence[Script], pattern: str) -> list[Script]:
    """Those whose paths fit the most of its last parts. Pig may know a file by a link, or in a copy."""
    parts = Path(pattern).parts
    endings = (str(Path(*parts[at:])) for at in range(len(parts)))
    found = ([each for each in scripts if each.path and each.path.match(ending)] for ending in endings)
    return next(filter(None, found), [])
