"""Applies the rules that a project chooses, and leaves out what a pragma allows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pigunit_py.check import errors, flow, python, values
from pigunit_py.check.rule import Rule, Subject, with_calls
from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.harness import options, project
from pigunit_py.model import PROJECT_FILE
from pigunit_py.plan.model import Batch, Model

RULES = (
    errors.pig_error,
    errors.wrong_call,
    values.null_comparison,
    values.integer_division,
    values.untyped_order,
    values.undone_outer_join,
    values.count_skips_nulls,
    values.mismatched_types,
    flow.lost_order,
    flow.unused_alias,
    flow.redefined_alias,
    flow.store_over_input,
    python.jython_division,
)


@dataclass(frozen=True, order=True)
class Finding:
    file: str  # relative to the working folder, if it is inside that
    line: int
    column: int
    rule: str
    message: str


def check(models: Mapping[Path, Model]) -> list[Finding]:
    """A script that another of them imports or runs is judged there. Alone, only its syntax counts."""
    within = {
        path.resolve(): {it.path.resolve() for it in model.scripts[1:] if it.path}
        for path, model in models.items()
    }
    parts = {
        inner for outer, found in within.items() for inner in found if outer not in within.get(inner, ())
    }
    found: set[Finding] = set()
    for path, model in models.items():
        if path.resolve() in parts:
            unparsed = [each for each in model.problems if each.kind == "SyntaxError"]
            model = replace(model, batches=[Batch([], [], unparsed)])
        found.update(findings(path, model, chosen(project.root_above(path.absolute().parent) or Path())))
    return sorted(found)


def findings(script: Path, model: Model, rules: Iterable[Rule]) -> Iterator[Finding]:
    subject = Subject(model)
    for rule in rules:
        for hit in rule.find(subject):
            spans = filter(None, [hit.span, *(each.span for each in with_calls(hit.statement))])
            if not any(each.script.has_pragma(f"allow {rule.name}", each.start, each.end) for each in spans):
                path = ((hit.span and hit.span.path) or script).resolve()
                file = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
                line, column = (hit.span.line, hit.span.column) if hit.span else (1, 1)
                yield Finding(str(file), line, column, rule.name, " ".join(hit.message.split()))


def chosen(root: Path) -> Sequence[Rule]:
    """The rules that the table [check] of pigkit.toml does not turn off."""
    names = [each.name for each in RULES]
    with options.read(root / PROJECT_FILE, project.TABLES, "table") as settings:
        table = settings.get("check", {})
        if not isinstance(table, dict):
            raise PigkitError(f"'check' must be a table, not {table!r}")
        for key in table.keys() - {"disable"}:
            raise PigkitError(f"[check] has no key '{key}'. {suggestion(key, ['disable'])}")
        disabled = options.names("disable", table.get("disable", []))
        for name in sorted({*disabled} - {*names}):
            raise PigkitError(f"there is no rule '{name}'. {suggestion(name, names)}")
    return [each for each in RULES if each.name not in disabled]
