"""Makes up values for parameters that have none. Pig cannot parse a script until each has one."""

import re
from collections.abc import Collection, Iterable

from pigunit_py.script.scan import REFERENCE, Kind, Reference, Script

_BEFORE_A_CONDITION = ("and", "or", "not", "if", "when")
_AFTER_A_CONDITION = ("and", "or", "then", ";", ",", ")", "parallel", "")
_JODA = {"yy": "01", "MMM": "Jan", "MMMM": "January", "EEEE": "Monday", "ZZ": "+00:00"}
_JODA |= {"y": "2001", "Y": "2001", "E": "Mon", "a": "AM", "Z": "+0000", "z": "UTC"}


def for_missing(scripts: Iterable[Script], known: Collection[str]) -> dict[str, str]:
    """A value for each parameter that is neither `known` nor declared, nor a macro's own.

    An empty default is no value where it would be the whole location of a LOAD or STORE.
    """
    uses: dict[str, list[Reference]] = {}
    declared = set(known)
    for script in scripts:
        paths = (each.token.value for each in script.paths() if each.use in ("load", "store"))
        whole = {found[1] or found[2] for found in map(REFERENCE.fullmatch, paths) if found}
        for each in script.declarations():
            if each.value.text not in ("''", '""') or not each.is_default or each.name not in whole:
                declared.add(each.name)
        for use in script.references():
            if not script.is_macros_own(use):
                uses.setdefault(use.name, []).append(use)
    missing = {name: each for name, each in uses.items() if name not in declared}
    return {name: for_uses(name, each, in_path=f"UNSET-{name}-") for name, each in missing.items()}


def as_written(text: str) -> str:
    """Puts `$NAME` back where `for_missing` made up a part of a path."""
    text = re.sub(r"UNSET-(\w+)-(?=\w)", r"${\1}", text)
    return re.sub(r"UNSET-(\w+)-", r"$\1", text)


def for_uses(name: str, uses: list[Reference], in_path: str = "") -> str:
    """One that is used in paths gets its own name, so that paths differ. Otherwise it is 1, if it can be."""
    is_text = all(each.token.kind is Kind.STRING or each.statement.command for each in uses)
    special = [value for value in map(for_use, uses) if value != "1"]
    is_path = is_text and any(_is_in_path(each) or (in_path and "/" in each.token.text) for each in uses)
    return special[0] if special else in_path or name.lower() if is_path else "1"


def matters(use: Reference) -> bool:
    """Whether a test's rows can depend on the value. Its paths are stand-ins, and it has one reducer."""
    before = [token.text.lower() for token in use.statement.tokens if token.start < use.token.start]
    is_setup = use.statement.command not in ("", "%default", "%declare", "run", "exec")
    return not (is_setup or _is_in_path(use) or before[-1:] == ["parallel"])


def _is_in_path(use: Reference) -> bool:
    return any(named.token is use.token for named in use.statement.paths())


def for_use(use: Reference) -> str:
    """A value that Pig accepts for a parameter here."""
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
    if before[-1] == "as" or before[-2:] == ["as", "("]:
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


def _is_condition(before: list[str], after: str) -> bool:
    previous = next(word for word in reversed(before) if word != "(")
    starts_one = previous in _BEFORE_A_CONDITION or (previous == "by" and "filter" in before)
    return (starts_one and after in _AFTER_A_CONDITION) or (before[-1] == "(" and after == "?")
