"""The syntax of a file as it is written: each statement once, whether or not anything runs it."""

import re
from collections.abc import Callable, Mapping, Sequence

from pigunit_py.plan.decoding import Exported, Text
from pigunit_py.plan.syntax import Node, Statement
from pigunit_py.script import placeholders, scan
from pigunit_py.script.scan import Kind, Reference, Script
from pigunit_py.script.source_map import PYTHON_FORMAT, Span, Written

UNPARSED = "UNPARSED"  # the verb of a statement that Pig cannot parse
Parser = Callable[[Sequence[Sequence[str]]], Sequence[Exported]]  # parses the first text of each that it can


def statements(script: Script, params: Mapping[str, str], parse: Parser) -> list[Statement]:
    """Those of Pig Latin. A macro's definition has its own as `body`."""
    # An embedded script's strings also hold prose, such as "Load the points".
    written = [each for each in script.all_statements() if not each.command]
    written = [each for each in written if not script.is_python or each.tokens[-1].text in (";", "}")]
    uses: dict[scan.Statement, list[Reference]] = {}
    for use in script.references():
        uses.setdefault(use.statement, []).append(use)
    texts = [_spellings(script, each, uses.get(each, ()), params) for each in written]
    found = {}
    for each, exported in zip(written, parse(texts), strict=True):
        span = Span.of(script, each)
        unparsed = Statement(Node(UNPARSED, each.tokens[0].text, span.text, span, None), span)
        found[each] = Text(exported, [[Written(script, each)]]).statements or [unparsed]
    for definition in (each for each in written if each.body):
        macro = found[definition][0]
        macro.body = [inner for each in definition.body for inner in found.get(each, ())]
        for inner in macro.body:
            inner.caller = macro
    return [statement for each in script.statements for statement in found.get(each, ())]


def _spellings(
    script: Script, statement: scan.Statement, uses: Sequence[Reference], params: Mapping[str, str]
) -> list[str]:
    """The statement with its parameters filled in. A name parses in most places, so that is tried first."""

    def filled(unknown: Callable[[Reference], str]) -> str:
        pieces, done = [], statement.start
        for use in uses:
            is_known = use.name in params and "$" not in params[use.name] and not script.is_macros_own(use)
            value = (
                use.name
                if use.token.kind is not Kind.WORD
                else params[use.name]
                if is_known
                else unknown(use)
            )
            pieces += [script.text[done : use.start], value]
            done = use.end
        end = (
            next(each.end for each in statement.tokens if each.text == "{")
            if statement.body
            else statement.end
        )
        text = "".join([*pieces, script.text[done:end]]).replace("\\$", "$") + "}" * bool(statement.body)
        return f"{_without_python(text) if script.is_python else text};"

    return list(dict.fromkeys([filled(_as_name), filled(placeholders.for_use)]))


def _as_name(use: Reference) -> str:
    before = [token.text.lower() for token in use.statement.tokens if token.end <= use.start]
    return "1" if before[-1:] == ["parallel"] else f"p_{use.name}"


def _without_python(text: str) -> str:
    return PYTHON_FORMAT.sub("p", re.sub(r"\\(['\"\\\n])", r"\1", text))
