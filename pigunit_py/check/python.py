"""Rules about the Python functions that a script calls."""

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path

from pigunit_py.check.columns import WHOLE
from pigunit_py.check.rule import Hit, Subject, rule
from pigunit_py.plan import expressions as ex
from pigunit_py.script.scan import Script
from pigunit_py.script.source_map import Span


@rule(
    ' @outputSchema("rate:double")',
    " def rate(sold, days):",
    "-    return sold / days",
    "+    return float(sold) / days",
)
def jython_division(subject: Subject) -> Iterator[Hit]:
    """A Jython function returns a double, but Python 2's `/` has dropped the fraction."""
    for step, call in subject.expressions:
        if isinstance(call, ex.Call) and call.jython and call.type_name in ("float", "double"):
            file, line, *_, is_true_division = call.jython
            script = Script.read(Path(file))
            if is_true_division or not (function := _function(script.text, line)):
                continue
            pairs = zip(function.args.args, call.operands, strict=False)
            whole = {
                name.arg for name, value in pairs if value.type_name in WHOLE and step not in subject.unsure
            }
            for division in _returned_divisions(function, whole):
                start = sum(map(len, script.text.splitlines(True)[: line + division.lineno - 2]))
                start += division.col_offset
                message = "In Python 2, `/` of whole numbers drops the fraction. Make one side a float."
                yield Hit(Span(script, script.path, start, start + 1), message, step.statement)


def _function(text: str, line: int) -> ast.FunctionDef | None:
    """Only this function is parsed, since the file may hold Python 2 that Python 3 refuses."""
    try:
        found = ast.parse("".join(inspect.getblock(text.splitlines(True)[line - 1 :]))).body[0]
    except (SyntaxError, IndexError):
        return None
    return found if isinstance(found, ast.FunctionDef) else None


def _returned_divisions(function: ast.FunctionDef, whole: set[str]) -> Iterator[ast.expr]:
    """`whole` names the parameters that get whole numbers."""
    names = [each for each in ast.walk(function) if isinstance(each, ast.Name)]
    whole = whole - {each.id for each in names if isinstance(each.ctx, ast.Store)}

    def is_whole(value: ast.expr) -> bool:
        match value:
            case ast.Constant(value=int()) | ast.Call(func=ast.Name(id="len" | "int" | "long")):
                return True
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult()):
                return is_whole(value.left) and is_whole(value.right)
        return isinstance(value, ast.Name) and value.id in whole

    pending = [each.value for each in ast.walk(function) if isinstance(each, ast.Return)]
    for value in pending:  # grows, but not into an index, where a whole number is meant
        match value:
            case ast.BinOp(op=ast.Div()) if is_whole(value.left) and is_whole(value.right):
                yield value
            case ast.BinOp():
                pending += [value.left, value.right]
            case ast.IfExp():
                pending += [value.body, value.orelse]
            case ast.Call(func=ast.Name(id="float" | "round")):
                pending += value.args[:1]
