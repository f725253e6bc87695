"""Finds the functions and classes that a scanned statement names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pigunit_py.script.scan import Kind, Statement

_CLASS = re.compile(r"(?:[a-z]\w*\.)+[A-Z]\w*")


@dataclass(frozen=True)
class NamedFunction:
    use: str  # load, store, define, partition, setting, or call: any word before a bracket
    name: str  # with its package, if the script gives one
    start: int
    end: int
    statement: Statement
    alias: str = ""  # the name that a DEFINE gives it


def functions_in(statement: Statement) -> Iterator[NamedFunction]:
    if statement.command == "set":
        for value in statement.tokens[2:3]:
            if _CLASS.fullmatch(value.value):
                start = value.start + (value.kind is Kind.STRING)
                yield NamedFunction("setting", value.value, start, start + len(value.value), statement)
    elif not (statement.command or statement.body):
        yield from _in_pig_latin(statement)


def _in_pig_latin(statement: Statement) -> Iterator[NamedFunction]:
    tokens = statement.tokens
    words = [token.text.lower() for token in tokens] + ["", ""]
    for first, token in enumerate(tokens):
        if token.kind is not Kind.WORD or words[first - 1] == ".":
            continue
        last = first
        while words[last + 1] == "." and last + 2 < len(tokens):
            last += 2
        use = _use(words, first, last)
        if use:
            name = "".join(each.text for each in tokens[first : last + 1])
            alias = tokens[1].text if use == "define" else ""
            yield NamedFunction(use, name, token.start, tokens[last].end, statement, alias)


def _use(words: list[str], first: int, last: int) -> str:
    """How the statement uses the name that runs from `first` to `last`; "" if that is no function."""
    before = ["", "", "", *words[max(0, first - 3) : first]][-3:]
    if first == 2 and words[0] == "define":
        return "define"
    if before[2] == "using":
        return {"load": "load", "into": "store"}.get(before[0], "")
    if before[1:] == ["partition", "by"]:
        return "partition"
    return "call" if words[last + 1] == "(" else ""
