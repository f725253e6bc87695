"""Finds, for a place in the text that Pig parsed, the same place in the user's file.

The two differ: parameters are filled in, Grunt's commands are gone, and a test replaces some statements.
"""

import bisect
import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pigunit_py.coverage.outline import CALL, Outline, Step, nesting
from pigunit_py.script.scan import Script, Token

_TWO_JAVA_CHARACTERS = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Written:
    """A step, and the file that it is written in."""

    outline: Outline
    step: Step


class ParsedText:
    def __init__(self, text: str, candidates: Sequence[Written], added: Sequence[str]) -> None:
        """`candidates` are the steps in the user's files that `text` may come from.

        A STORE into a location in `added` was added by pigkit, and matches none of them.
        """
        script = Script(_TWO_JAVA_CHARACTERS.sub("__", text))  # so indexes count UTF-16 units
        self._steps = Outline(script).steps
        self._starts = [step.start for step in self._steps]
        self._written: dict[int, Written] = {}  # by the start of the parsed step
        by_name: dict[str, list[Written]] = {}
        for candidate in candidates:
            by_name.setdefault(_name(candidate.step), []).append(candidate)
        used: set[int] = set()
        for step in self._steps:
            if step.verb == "store" and any(token.value in added for token in step.tokens):
                continue
            if found := _best(step, [*by_name.get(_name(step), ()), *by_name.get("$", ())], used):
                used.add(id(found.step))
                if found.step.verb == step.verb:  # or else the test gave rows in its place
                    self._written[step.start] = found

    def written(self, index: int) -> Written | None:
        step = self._step(index)
        return self._written.get(step.start) if step else None

    def token(self, first: int, last: int) -> Token | None:
        """The user's token at `first`; or if that begins a longer span, the span's outermost `?` or CASE."""
        step, written = self._step(first), self.written(first)
        if not step or not written:
            return None
        inside = [token for token in step.tokens if first <= token.start <= last]
        token = _outermost_choice(inside) if len(inside) > 1 else next(iter(inside), None)
        return token and _counterpart(token, step, written.step)

    def _step(self, index: int) -> Step | None:
        position = bisect.bisect_right(self._starts, index)
        return (
            self._steps[position - 1]
            if position and index < self._steps[position - 1].statement.end
            else None
        )


def _name(step: Step) -> str:
    """The alias by which statements are first paired. "$" stands for a name that a parameter decides."""
    name = "" if step.verb == CALL else next(iter(step.names), "")
    return "$" if "$" in name else name


def _best(parsed: Step, candidates: Sequence[Written], used: set[int]) -> Written | None:
    """The candidate most like `parsed`. Statements come in order, so a tie goes to the first unused one."""
    is_load = parsed.verb == "load"  # which may stand in for any statement that defines its alias
    tokens = Counter(token.text for token in parsed.tokens)

    def distance(candidate: Written) -> tuple[int, bool, bool, bool]:
        step = candidate.step
        lacking = Counter(token.text for token in step.tokens if "$" not in token.text) - tokens
        words = 0 if is_load else sum(not text.startswith("'") for text in lacking.elements())
        return words, id(step) in used, _name(step) == "$", bool(lacking) and "GivenRows" not in tokens

    fitting = [
        each
        for each in candidates
        if each.step.verb == parsed.verb
        or (is_load and each.step.outputs and each.step.names == parsed.names)
    ]
    return fitting[0] if len(fitting) == 1 else min(fitting, key=distance, default=None)


def _outermost_choice(tokens: Sequence[Token]) -> Token | None:
    choices, depth = [], 0
    for token in tokens:
        if token.text.lower() in ("?", "case"):
            # In `(CASE ... END > 0 ? a : b)` the two are in the same brackets.
            choices.append((depth, token.text != "?", token.start, token))
        depth += nesting(token)
    return min(choices)[-1] if choices else None


def _counterpart(token: Token, parsed: Step, written: Step) -> Token | None:
    if token is parsed.keyword:
        return written.keyword
    if token in parsed.outputs:
        return dict(zip(parsed.outputs, written.outputs, strict=False)).get(token)
    word = token.text.lower()
    ours, theirs = ([each for each in step.tokens if each.text.lower() == word] for step in (parsed, written))
    if len(ours) == len(theirs):
        return theirs[ours.index(token)]
    # A parameter's value added more tokens with this text, so align the two statements by a diff.
    index = parsed.tokens.index(token)
    one, other = ([each.text for each in step.tokens] for step in (parsed, written))
    for start, there, size in difflib.SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks():
        if start <= index < start + size:
            return written.tokens[there + index - start]
    return None
