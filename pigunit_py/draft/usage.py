"""Guesses what a script does not declare from how it uses it. Pig then says whether a guess will do."""

import keyword
import re
from collections.abc import Iterable, Iterator, Sequence

from pigkit.schema import Field, parse_schema
from pigunit_py.model import Schema
from pigunit_py.script.functions import NamedFunction, functions_in
from pigunit_py.script.scan import Kind, Reference, Script, Statement, Token

_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_TAKES_A_BAG = ("flatten", "count", "count_star", "sum", "avg", "min", "max", "isempty", "bagtostring")
_BEFORE_A_CONDITION = ("and", "or", "not", "if", "when")
_AFTER_A_CONDITION = ("and", "or", "then", ";", ",", ")", "parallel", "")
_MOST_POSITIONS = 200
_JODA = {"yy": "01", "MMM": "Jan", "MMMM": "January", "EEEE": "Monday", "ZZ": "+00:00"}
_JODA |= {"y": "2001", "Y": "2001", "E": "Mon", "a": "AM", "Z": "+0000", "z": "UTC"}


class Usage:
    """How a script uses columns and functions. `texts` have their parameters and macros expanded."""

    def __init__(self, texts: Iterable[str]) -> None:
        distinct = {
            text[each.start : each.end]: each
            for text in texts
            for each in Script(text).statements
            if not each.body
        }
        self.texts = list(distinct)
        self.statements = [each for each in distinct.values() if not each.command]
        self.functions = [each for statement in self.statements for each in functions_in(statement)]

    def has_word(self, *words: str) -> bool:
        return any(token.text.lower() in words for each in self.statements for token in each.tokens)

    def column(self, name: str) -> Field:
        """`a#'k'` makes a map of `a`, `a.b` a tuple, and `FLATTEN(a.b)` a bag. Anything else is untyped."""
        inside: dict[str, None] = {}
        is_bag = True
        for before, after in self._around(name):
            if after[0] == "#":
                return Field(name, "map")
            if after[0] == ".":
                names = after[2 : after.index(")")] if after[1] == "(" and ")" in after else after[1:2]
                inside |= dict.fromkeys(filter(_NAME.fullmatch, names))
                is_bag &= before[-1] == "(" and before[-2].lower() in _TAKES_A_BAG
        if not inside:
            return Field(name, "bytearray")
        return Field(name, "bag" if is_bag else "tuple", [Field(each, "bytearray") for each in inside])

    def keys(self, name: str) -> list[str]:
        """The map keys that the script looks up in a column."""
        found = [after[1][1:-1] for _, after in self._around(name) if after[0] == "#" and after[1][:1] == "'"]
        return list(dict.fromkeys(found))

    def width(self) -> int:
        """How many columns a LOAD needs that the script reads only by position."""
        tokens = (token.text for each in self.statements for token in each.tokens)
        positions = [int(text[1:]) for text in tokens if re.fullmatch(r"\$[0-9]{1,9}", text)]
        return min(max(positions, default=0) + 1, _MOST_POSITIONS)

    def date_patterns(self) -> list[str]:
        calls = [_arguments(each) for each in self.functions if each.name.endswith(("ToDate", "FormatToISO"))]
        patterns = [each[1][0].value for each in calls if len(each) > 1 and each[1][0].kind is Kind.STRING]
        return list(dict.fromkeys(patterns))

    def parameters(self, function: str) -> str:
        """The parameter list for the `def` of a stub that stands in for `function`."""
        calls = [_arguments(each) for each in self._calls(function)]
        if len({len(each) for each in calls}) != 1 or any(
            argument[-1].text == "*" or ".." in "".join(token.text for token in argument)
            for each in calls
            for argument in each
        ):
            return "*arguments"
        names: list[str] = []
        for number, argument in enumerate(calls[0], 1):
            name = argument[-1].value.rpartition("::")[2]
            is_good = _NAME.fullmatch(name) and name not in names and not keyword.iskeyword(name)
            names.append(name if is_good else f"argument_{number}")
        return ", ".join(names)

    def result(self, function: str) -> Field:
        """What the script needs a function to return. Pig casts a bytearray to any other scalar."""
        for call in self._calls(function):
            tokens = call.statement.tokens
            before = ["", "", *(token.text.lower() for token in tokens if token.start < call.start)]
            after = _after_brackets([token.text for token in tokens if token.start >= call.end])
            if before[-2:] == ["flatten", "("] and after[:1] == [")"]:
                return Field(None, "bag", _as_clause(after[1:]))
            if _is_condition(before, "".join(after[:1]).lower()):
                return Field(None, "boolean")
            if after[:1] == ["#"]:
                return Field(None, "map")
            for field in _as_clause(after)[:1] if before[-1] in ("generate", ",") else ():
                guess = self.column(field.name) if field.name and field.type == "bytearray" else field
                if guess.type != "bytearray":
                    return Field(None, guess.type, guess.fields)
        return Field(None, "bytearray")

    def _calls(self, function: str) -> list[NamedFunction]:
        names = {function, *(each.alias for each in self.functions if each.name == function)}
        return [each for each in self.functions if each.use == "call" and each.name in names]

    def _around(self, name: str) -> Iterator[tuple[list[str], list[str]]]:
        for statement in self.statements:
            words = ["", "", *(token.text.rpartition("::")[2] for token in statement.tokens), "", ""]
            for at, word in enumerate(words):
                if word == name:
                    yield words[at - 2 : at], words[at + 1 :]


def placeholder(use: Reference) -> str:
    """A value that Pig accepts for a parameter here. If it can, it is 1, like the made-up rows."""
    tokens = use.statement.tokens
    before = ["", "", *(token.text.lower() for token in tokens if token.start < use.token.start)]
    after = [*(token.text for token in tokens if token.start > use.token.start), "", ""]
    if use.token.kind is not Kind.WORD or use.statement.command:
        is_date = before[-2:] == ["todate", "("] and after[0] == "," and after[1].startswith("'")
        return date_text(after[1][1:-1]) if is_date else "1"
    if before[-1] == "using":
        return "PigStorage" if after[0] == "(" else "PigStorage()"
    if _is_condition(before, after[0].lower()):
        return "true"
    if "as" in before[-2:] and before[-1] in ("as", "("):
        return "column"
    if "order" in before and "by" in before and before[-1] != "parallel":
        return "$0" if before[-1] in ("by", ",") else "ASC"
    return "1"


def date_text(pattern: str) -> str:
    """The first of January 2001, in a pattern of Joda's as Pig Latin quotes it."""

    def text(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0].strip("\\'")
        return _JODA.get(found[0]) or _JODA.get(found[1]) or "1".zfill(max(len(found[0]), 2))

    return re.sub(r"\\'.*?\\'|([A-Za-z])\1*", text, pattern)


def _arguments(call: NamedFunction) -> list[list[Token]]:
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in _tokens_after(call.statement, call.end)[1:]:
        depth += (token.text in ("(", "{", "[")) - (token.text in (")", "}", "]"))
        if depth < 0:
            break
        if token.text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return [each for each in arguments if each]


def _tokens_after(statement: Statement, index: int) -> list[Token]:
    return [token for token in statement.tokens if token.start >= index]


def _after_brackets(words: Sequence[str]) -> list[str]:
    depth = 0
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if not depth:
            return list(words[at + 1 :])
    return []


def _is_condition(before: Sequence[str], after: str) -> bool:
    previous = next(word for word in reversed(before) if word != "(")
    starts_one = previous in _BEFORE_A_CONDITION or (previous == "by" and "filter" in before)
    return (starts_one and after in _AFTER_A_CONDITION) or (
        before[-1] == "(" and after == "?" and before[-2] != ""
    )


def _as_clause(words: Sequence[str]) -> Schema:
    """The fields, if the words start with AS."""
    if "".join(words[:1]).lower() != "as":
        return ()
    depth, end = 0, 1
    while end < len(words) and (depth or words[end] not in (",", ";", ")", "}")):
        depth += (words[end] in ("(", "{", "[")) - (words[end] in (")", "}", "]"))
        end += 1
    text = re.sub(r"(?i) parallel \d+$", "", " ".join(words[1:end]))
    try:
        return parse_schema(text[1:-1] if text.startswith("(") else text)
    except ValueError:
        return ()
