"""Drafts a triple, writes its files, and says what to do next."""

import contextlib
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from pigkit.schema import UNTYPED
from pigkit.values.csv_writing import Writer
from pigunit_py.draft import columns, real
from pigunit_py.draft.reading import Reader, results
from pigunit_py.draft.state import STUBS, Draft, Given
from pigunit_py.engine.engine import Engine
from pigunit_py.grow.growing import SECONDS, Progress, grow
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations, project
from pigunit_py.harness.update import update
from pigunit_py.model import PigError
from pigunit_py.plan import operators as op
from pigunit_py.plan.chance import Chance
from pigunit_py.plan.model import Model
from pigunit_py.plan.names import Names
from pigunit_py.rows import writing
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.script.scan import Script


def write_triple(
    engine: Engine,
    folder: Path,
    script: Path,
    params: Mapping[str, str],
    param_files: Sequence[Path] = (),
    real_rows: int = 0,
    progress: Progress = lambda text: None,
    seconds: float = SECONDS,
) -> Draft:
    """`folder` is absent or empty, and stays so if this fails."""
    root = project.root_of(folder.resolve())
    files = [each.resolve() for each in param_files]
    draft = Draft(folder.resolve(), script.resolve(), root, project.load(root), dict(params), files)
    with _undone_on_failure(draft.folder):
        reader = Reader(draft, engine)
        if Script.read(script).is_python:  # which is a program, and cannot be read without running it
            _write(draft, {"case.toml": _case(draft, reader.sources().scripts).encode()})
            return draft
        reader.read()
        model = reader.model
        for given in draft.given.values() if real_rows else ():
            real.copy_rows(draft, engine, model, given, real_rows)
        contents = {"case.toml": _case(draft, model.scripts).encode(), **_expected(draft, model)}
        _write(draft, contents | dict(_given(each, model) for each in draft.given.values()))
        if not draft.problem:
            _fill(draft, engine, model, progress, seconds)
    return draft


def _write(draft: Draft, contents: Mapping[str, bytes]) -> None:
    for name, content in contents.items():
        (draft.folder / name).parent.mkdir(exist_ok=True)
        (draft.folder / name).write_bytes(content)


def _fill(draft: Draft, engine: Engine, model: Model, progress: Progress, seconds: float) -> None:
    """Adds the rows, and records their result. Nothing runs that would call a stub or start a command."""
    may_run = not (draft.stubs or any(isinstance(each, op.Stream | op.Native) for each in model.operators))
    case = cases.load(draft.folder, draft.root)
    job = replace(case.job, sandbox=replace(case.job.sandbox, skips_commands=True))
    draft.notes += grow(engine, replace(case, job=job), seconds, progress, may_run).notes
    if not may_run or not draft.expected or draft.commands:
        return
    case = cases.load(draft.folder, draft.root)
    try:
        pieces = expectations.of_aliases(case, engine.run(case.job))
    except PigError as error:
        draft.problem = error.cause
        return
    sorts = [sort for piece in pieces for sort in piece.sorts()]
    draft.is_recorded = bool(list(update(case, expectations.differences(pieces), sorts, str)))


def _expected(draft: Draft, model: Model) -> dict[str, bytes]:
    """Files with no rows. A header leaves out the columns that differ from run to run."""
    wanted, contents = results(model), {}
    chance = Chance(wanted.values())
    is_unsteady = bool(chance.deciding)
    for name, result in wanted.items():
        names = column_names(result.schema or ())
        steady = [column for at, column in enumerate(names) if not chance.varies(result, at)]
        header = Writer(steady).header if 0 < len(steady) < len(names) else ""
        contents[f"expected/{name}.csv"] = header.encode()
        draft.is_steady &= steady == names
        is_unsteady |= not steady and chance.varies(result, 0)
        if left_out := [each for each in names if steady and each not in steady]:
            draft.notes.append(f"{name} is expected without {', '.join(left_out)}, which each run changes.")
    if is_unsteady:
        draft.is_steady = False
        draft.notes.append(
            "The script's rows depend on SAMPLE, RANDOM, the time or the like, so they can differ from run "
            "to run. Give the rows of that alias, or a stand-in for the function."
        )
    return contents


@contextlib.contextmanager
def _undone_on_failure(folder: Path) -> Iterator[None]:
    new = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for name in ("given", "expected"):
            shutil.rmtree(folder / name, ignore_errors=True)
        for name in ("case.toml", STUBS):
            (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for each in new:
                each.rmdir()
        raise


def _case(draft: Draft, scripts: Sequence[Script]) -> str:
    lines = [_entry("script", draft.relative(draft.script))]
    if draft.param_files:
        lines.append(_entry("param_files", [draft.relative(each) for each in draft.param_files]))
    if draft.commands:
        lines.append('# allow = ["sh"]')
    params = [
        _entry(name, value, "a placeholder" * (name in draft.placeholders))
        for name, value in draft.params.items()
    ]
    defaults = {
        each.name: each.value.value for script in scripts for each in script.declarations() if each.is_default
    }
    known = {*draft.job().params, "OUTPUT", "PIGKIT"}
    params += [
        "# " + _entry(name, value, "the default") for name, value in defaults.items() if name not in known
    ]
    tables = {
        "params": params,
        "paths": [_entry(key, value, "left out" * (not value)) for key, value in draft.paths.items()],
        "classes": [_entry(key, value, "not run" * (not value)) for key, value in draft.classes.items()],
    }
    for name, entries in tables.items():
        lines += ["", f"[{name}]", *entries] if entries else []
    return "\n".join(lines) + "\n"


def _entry(key: str, value: object, comment: str = "") -> str:
    return tomlkit.dumps({key: value}).rstrip("\n") + (comment and f"  # {comment}")


def _given(given: Given, model: Model) -> tuple[str, bytes]:
    schema, rows = given.schema, given.rows
    if not schema:  # its columns have only positions
        names = Names(model)
        loads = (each for each in model.operators if names.in_given(each) == given.name)
        width = max([columns.width(next(loads), model), *map(len, rows)])
        schema, rows = (UNTYPED,) * width, [(*row, *[None] * (width - len(row))) for row in rows]
    suffix, content = expectations.lossless(Actual.of(schema, rows, None, Rules(ordered=True), {}), ".csv")
    if suffix == ".csv" and not given.clause.child("AS") and any(each.name for each in schema):
        # The header has to declare the types, which the script does not.
        header = Writer([re.sub(r":bytearray\b", "", str(field)) for field in schema]).header
        content = header.encode() + content.removeprefix(writing.file_bytes(suffix, schema, []))
    return f"given/{given.name}{suffix}", content


def report(draft: Draft, folder: Path) -> str:
    """What to tell the user. `folder` is the triple's, as they named it."""
    files = [
        each for name in ("case.toml", "given/*", "expected/*", STUBS) for each in sorted(folder.glob(name))
    ]
    lines = [f"Wrote in {folder}:", *(f"  {each.relative_to(folder)}" for each in files)]
    steps = (f"  {number}. {step}" for number, step in enumerate(_steps(draft, folder), 1))
    return "\n".join([*lines, *draft.notes, "Next:", *steps])


def _steps(draft: Draft, folder: Path) -> Iterator[str]:
    triple = shlex.quote(str(folder))
    if Script.read(draft.script).is_python:
        yield f"Put the script's input in {folder / 'input'}. Embedded Python has no aliases to give."
    left = list(_left_to_do(draft, folder))
    yield from left
    if draft.is_recorded and not left:
        yield f"Check the rows in {folder / 'expected'}: they are whatever the script gives today."
    else:
        yield f"Run `pigkit test {triple} --update`, and check the rows that it writes."
        if draft.given:
            yield f"Run `pigkit grow {triple}` to add the rows that it still lacks, and update again."
    yield f"Run `pigkit mutate {triple}` to see which bugs the test would miss."


def _left_to_do(draft: Draft, folder: Path) -> Iterator[str]:
    if commands := " and ".join(draft.commands):
        yield f'If a test may run {commands}, take the # from allow = ["sh"] in case.toml.'
    if draft.stubs:
        yield f"Fill in {', '.join(each.name for each in draft.stubs.values())} in {folder / STUBS}."
    if draft.placeholders:
        yield f"Replace the placeholders in {folder / 'case.toml'}: {', '.join(sorted(draft.placeholders))}."
    if guessed := [name for name, each in draft.given.items() if each.is_guess and each.schema]:
        yield f"The columns of {', '.join(guessed)} are guessed: add their types in {folder / 'given'}."
    if draft.problem:
        yield "Mend this, which comes of a guess above:\n     " + draft.problem.replace("\n", "\n     ")
