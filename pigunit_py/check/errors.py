"""What Pig itself refuses, in plain words. An error that may come of a guess is left out."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence

from pigkit.schema import Field
from pigunit_py.check.rule import Hit, Subject, at, rule
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Problem
from pigunit_py.plan.syntax import MACRO
from pigunit_py.script.scan import COMMANDS
from pigunit_py.script.source_map import Span

_NO_COLUMN = re.compile(r"Projected field \[(.*?)\] does not exist(?: in|\.)|Cannot find field (\S+) in")
_NO_NAME = re.compile(r"Un\w+ed (?:command-)?(alias):? \[?([\w@]+)|expand (macro) '(\w+)'.*must be defined")
_NO_COMMAND = re.compile(r'Encountered " <(?!EOL)\w+> "(?!\\ufeff)(.*?) "".*"register"', re.DOTALL)
_NO_FILE = re.compile(
    r"[Ff]ile \S+ does not exist|No such file|No FileSystem for|Wrong FS"
)  # on this machine
_KEYWORDS = [each.upper() for each in (*COMMANDS, "assert", "define", "import", "split", "store")]
_VERBS = ["COGROUP", "CROSS", "CUBE", "DISTINCT", "FILTER", "FOREACH", "GROUP", "JOIN", "LIMIT", "LOAD"]
_VERBS += ["ORDER", "RANK", "SAMPLE", "STREAM", "UNION"]
# Pig's words, and ours. Each applies in turn.
_REWORDINGS = {
    r"\(Name: [^()]*\)|^In alias \w+, |pig script failed to validate: |org\.apache\.pig\.builtin\.": "",
    r"<(at .*?, )?line \d+(, column \d+)?> *|\s*(Was expecting|[Mm]acro content:)[\s\S]*": "",
    r"^Failed to parse macro (\S+)\. Reason:": r"In the macro \1:",
    r"^Lexical error.*<EOF>.*": "This statement lacks its ';', or a quote or bracket is never closed",
    r'^Encountered " ?<EO[LF]>.*': "This command lacks an argument",
    r'^Encountered .*"\\ufeff.*': "The file starts with a byte order mark. Save it as UTF-8 without one",
    r"^.*Undefined parameter : (\w+).*": r"The parameter '\1' is used before it has a value",
    r'^Encountered " \S+ "(.*) "" at line.*': r"Pig cannot read this at '\1'",
    r"^.*parameters\.ParseException: .* at (line \d+).*": r"Pig cannot read the declaration in \1",
    r"^mismatched input ('\w+') expecting EOF": r"No statement can start with \1. It may be a reserved word",
    r"^mismatched input (.*) expecting SEMI_COLON": r"Pig expects ';' before \1",
    r"^mismatched input (.*) expecting RIGHT_PAREN": r"Pig expects ')' before \1",
    r"(?:Syntax error, unexpected symbol at or near|mismatched input) ": "Pig cannot read this at ",
    r"^incompatible types in (\w+) Operator left.*?:(.*) right hand side:": r"\1 cannot take \2 and ",
    r"^Could not infer the matching function for (\S+) .*": r"\1 does not take arguments of these types",
    r"^Cannot merge join keys.* Outer: (\w+); inner: (\w+)": r"One key is \1 and another \2. Cast one",
    r"^Duplicate schema alias: (\S+)": r"Two columns are called '\1'. Rename one with AS",
    r"^Out of bound.* column: (\d+).* has (\d+) column.*": r"There is no $\1: the \2 columns count from $0",
    r"^Invalid scalar projection: (\w+) : A column.*": r"'\1' is a relation, not a column of this input",
    r"^Invalid scalar projection: (\w+)$": r"The relation '\1' has no such column",
}


@rule("-out = FILTER sales BY slod > 5;", "+out = FILTER sales BY sold > 5;")
def pig_error(subject: Subject) -> Iterator[Hit]:
    """Pig refuses the statement."""
    problems, statements = subject.model.problems, list(subject.model.statements())
    if "\0" in subject.model.scripts[0].text:
        yield Hit(None, "The file is not UTF-8. It may be UTF-16. Save it as UTF-8.", None)
        return
    # Text that Pig did not read may define any name.
    knows_names = all(each.statement and each.statement.verb != "IMPORT" for each in problems)
    defined = {
        "alias": {alias.text for each in statements for alias in each.outputs},
        "macro": {each.name for each in statements if each.verb == MACRO},
    }
    for problem in problems:
        span, statement, inputs = problem.span, problem.statement, problem.named.values()
        is_sure = subject.unsure.isdisjoint(inputs) and not problem.has_guess
        if (
            _may_come_of_a_placeholder(problem, subject)
            or _NO_FILE.search(problem.message)
            or (statement and not span)
        ):
            continue
        if found := _NO_NAME.search(problem.message):
            kind, name = filter(None, found.groups())
            message = f"No {kind} '{name}' is defined before this line.{_nearest(name, defined[kind])}"
            is_sure = knows_names
        elif found := _NO_COLUMN.search(problem.message):
            message, span = _no_column(found[1] or found[2], problem), _place_of(found[2], problem) or span
            names = [field.name for each in inputs for field in _all_fields(each.schema or ())]
            if all(names) and all(each.schema for each in inputs):
                is_sure |= bool(found[1]) and not problem.has_guess and subject.unread.isdisjoint(inputs)
            else:
                is_sure &= not any(map(_may_find_schema, op.upstream(inputs)))
        elif found := _NO_COMMAND.match(problem.message):
            advice = _nearest(found[1], _KEYWORDS, 0.75) or " Most start with `alias =`."
            message = f"No statement starts with '{found[1]}'.{advice}"
        else:
            message = _reworded(problem) + _nearest_verb(problem)
        if is_sure:
            yield Hit(span, message, statement)


def _may_come_of_a_placeholder(problem: Problem, subject: Subject) -> bool:
    if not problem.statement:
        return problem.kind == "SyntaxError" and bool(subject.made_up_in(problem.span))
    unparsed = (  # Pig blames the call of a macro for its body
        Span.of(script, inner)
        for script in subject.model.scripts
        for each in script.statements
        for inner in each.body
        if f"parse macro '{each.macro}'" in problem.message
    )
    return subject.is_made_up(problem.statement) or any(map(subject.made_up_in, unparsed))


def _reworded(problem: Problem) -> str:
    message = problem.message
    if problem.statement and problem.statement.verb == "UNION" and message.startswith("Cannot cast"):
        return "The inputs of this UNION have types that do not match. Cast them to the same."
    for pigs, ours in _REWORDINGS.items() if problem.kind != "RegisterError" else ():
        message = re.sub(pigs, ours, message)
    return message.strip().removesuffix(".") + "."


def _nearest_verb(problem: Problem) -> str:
    """For `b = FILTR a`, Pig points at `b`."""
    span = problem.span if problem.kind == "SyntaxError" else None
    written = span and span.script.statement_at(span.start)
    words = [each.text.upper() for each in written.tokens[1:3]] if written else []
    return _nearest(words[-1], _VERBS, 0.75) if words[:1] == ["="] and words[-1] not in _VERBS else ""


def _may_find_schema(step: op.Operator) -> bool:
    """PigStorage reads the names from a file beside the data, if there is one."""
    return isinstance(step, op.Load) and not step.schema and step.function == ex.BUILTIN + "PigStorage"


def _all_fields(fields: Sequence[Field]) -> list[Field]:
    return [each for field in fields for each in (field, *_all_fields(field.fields))]


def _no_column(name: str, problem: Problem) -> str:
    fields = [field for each in problem.named.values() for field in each.schema or ()]
    sides = [each.name for each in fields if (each.name or "").endswith(f"::{name}")]
    if len(sides) > 1:
        return f"'{name}' could be {' or '.join(map(str, sides))}. Write one of these."
    for bag in (each for each in fields if each.name and any(it.name == name for it in each.fields)):
        return f"There is no column '{name}' here. Did you mean '{bag.name}.{name}'?"
    known = {each.name or "" for each in _all_fields(fields)}
    known |= {each.rpartition("::")[2] for each in known}
    return f"There is no column '{name}' here.{_nearest(name, known)}"


def _place_of(name: str | None, problem: Problem) -> Span | None:
    """For `a.name`, Pig points only at the statement."""
    nodes = problem.statement.node.walk() if problem.statement else ()
    parts = (part for each in nodes if each.kind == "PERIOD" for part in each.children[1:])
    return next((each.span for each in parts if each.text == name), None)


def _nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to add, if a known name is near."""
    others = {each.lower(): each for each in sorted(known) if each != name}
    nearest = difflib.get_close_matches(name.lower(), others, 1, cutoff)
    return f" Did you mean '{others[nearest[0]]}'?" if nearest else ""


@rule(
    " REGISTER 'rates.py' USING jython AS rates;",
    "-out = FOREACH sales GENERATE rates.rate(sold);",
    "+out = FOREACH sales GENERATE rates.rate(sold, days);",
)
def wrong_call(subject: Subject) -> Iterator[Hit]:
    """A function's name is mistyped, or a Jython function gets too few or too many arguments."""
    known = subject.model.functions
    defined = {each.name for each in subject.model.statements() if each.verb == "DEFINE"}.union(known)

    def mistyped(name: str, step: op.Operator, call: ex.Call | None = None) -> Iterator[Hit]:
        namespace, _, short = name.rpartition(".")
        siblings = [each.rpartition(".")[2] for each in known if each.rpartition(".")[0] == namespace]
        nearest = _nearest(short, siblings, 0.6 if namespace else 0.8)
        is_sure = nearest or (namespace and siblings and not subject.model.problems)
        if is_sure and name not in defined and not subject.is_made_up(step.statement):
            yield at(step, f"There is no function '{name}'.{nearest}", call)

    for step in subject.model.operators:
        if isinstance(step, op.Load | op.Store) and step.is_guess and step.node:
            using = (each.source for each in step.node.children if each.kind in ("FUNC", "FUNC_REF"))
            yield from (hit for each in using for hit in mistyped(each.partition("(")[0].strip(), step))
    for step, call in subject.expressions:
        if isinstance(call, ex.Call) and call.is_guess:
            yield from mistyped(call.arguments[0], step, call)
        elif isinstance(call, ex.Call) and call.jython:
            _, _, least, most, _ = call.jython
            count = len(call.operands)
            is_counted = count and not any(isinstance(each, ex.Columns) for each in call.operands)
            if is_counted and step not in subject.unread and not least <= count <= (most or count):
                limit = f"at least {least}" if count < least else f"at most {most}"
                yield at(step, f"{call.arguments[1]} takes {limit} arguments, and gets {count}.", call)
