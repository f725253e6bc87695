"""Drafts a triple, writes its files, and says what to do next."""

import contextlib
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import tomlkit

from pigkit.schema import UNTYPED
from pigkit.values.csv_writing import Writer
from pigunit_py.draft.reading import Reader
from pigunit_py.draft.rows import find_rows
from pigunit_py.draft.state import STUBS, Draft
from pigunit_py.draft.usage import Usage
from pigunit_py.engine.engine import Engine
from pigunit_py.harness import project
from pigunit_py.harness.expectations import lossless
from pigunit_py.model import Load
from pigunit_py.rows import writing
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.script.scan import Kind, Script


def write_triple(
    engine: Engine,
    folder: Path,
    script: Path,
    params: Mapping[str, str],
    param_files: Sequence[Path] = (),
    real_rows: int = 0,
) -> str:
    """`folder` is absent or empty, and stays so if this fails. Returns what to tell the user."""
    root = project.root_of(folder.resolve())
    files = [each.resolve() for each in param_files]
    draft = Draft(folder.resolve(), script.resolve(), root, project.load(root), dict(params), files)
    with _undone_on_failure(draft.folder):
        reader = Reader(draft, engine)
        is_embedded = Script.read(script).is_python
        if not is_embedded:  # which is a program, and cannot be read without running it
            reader.read()
            find_rows(draft, engine, real_rows)
        scripts = reader.scripts()
        contents = {"case.toml": _case(draft, scripts).encode()}
        contents |= dict(_given(draft, load) for load in draft.loads.values())
        for name, columns in draft.expected.items():
            contents[f"expected/{name}.csv"] = Writer(columns).header.encode() if columns else b""
        for name, content in contents.items():
            (draft.folder / name).parent.mkdir(exist_ok=True)
            (draft.folder / name).write_bytes(content)
    written = [*contents, *([STUBS] if draft.stubs else [])]
    steps = _embedded_steps(folder) if is_embedded else _steps(draft, scripts, folder)
    lines = [f"Wrote in {folder}:", *(f"  {name}" for name in written), *draft.notes, "Next:"]
    return "\n".join([*lines, *(f"  {number}. {step}" for number, step in enumerate(steps, 1))])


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
    if _declared_commands(scripts):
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


def _given(draft: Draft, load: Load) -> tuple[str, bytes]:
    schema, rows = draft.schema(load), draft.rows[load.name]
    if not schema:  # its columns have only positions
        width = max(map(len, rows), default=draft.usage.width())
        schema, rows = (UNTYPED,) * width, [(*row, *[None] * (width - len(row))) for row in rows]
    suffix, content = lossless(Actual.of(schema, rows, None, Rules(ordered=True), {}), ".csv")
    has_as_clause = Usage([load.statement]).has_word("as")
    if suffix == ".csv" and not has_as_clause and any(each.name for each in schema):
        # The header has to declare the types, which the script does not.
        header = Writer([re.sub(r":bytearray\b", "", str(field)) for field in schema]).header
        content = header.encode() + content.removeprefix(writing.file_bytes(suffix, schema, []))
    return f"given/{load.name}{suffix}", content


def _declared_commands(scripts: Sequence[Script]) -> list[str]:
    declarations = [each for script in scripts for each in script.declarations()]
    return [
        each.value.text for each in declarations if each.value.kind is Kind.BACKTICKS and not each.is_default
    ]


def _steps(draft: Draft, scripts: Sequence[Script], folder: Path) -> Iterator[str]:
    if commands := _declared_commands(scripts):
        yield f'If a test may run {" and ".join(commands)}, take the # from allow = ["sh"] in case.toml.'
    if draft.stubs:
        yield f"Fill in {', '.join(each.name for each in draft.stubs.values())} in {folder / STUBS}."
    if draft.placeholders:
        yield f"Replace the placeholders in {folder / 'case.toml'}: {', '.join(sorted(draft.placeholders))}."
    if draft.loads:
        guessed = [name for name, columns in draft.columns.items() if columns and name in draft.loads]
        note = f" The columns of {', '.join(guessed)} are guessed from the script: add their types."
        yield f"Put the rows that you want to test in {folder / 'given'}.{note if guessed else ''}"
    if draft.problem:
        yield "Mend this, which comes of a guess above:\n     " + draft.problem.replace("\n", "\n     ")
    yield from _last_steps(folder)


def _embedded_steps(folder: Path) -> Iterator[str]:
    yield f"Put the script's input in {folder / 'input'}. Embedded Python has no aliases to give or expect."
    yield from _last_steps(folder)


def _last_steps(folder: Path) -> Iterator[str]:
    test = f"pigkit test {shlex.quote(str(folder))}"
    yield f"Run `{test} --update`, and check the rows that it writes."
    yield f"Run `{test} --coverage` to see what those rows miss."
