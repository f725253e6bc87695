"""Takes a LOAD's schema, or its first rows, from its real input."""

import glob
from dataclasses import replace
from pathlib import Path

from pigunit_py.draft.state import Draft, Given
from pigunit_py.engine.describing import describe
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow.functions import setup
from pigunit_py.model import Job, PigError, Schema
from pigunit_py.plan.model import Model
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.script.locations import load_paths, without_file_scheme
from pigunit_py.script.scan import REFERENCE


def schema_in_file(draft: Draft, engine: Engine, path: str) -> Schema:
    """Of the first file at a location, if that is here and is Parquet, ORC or Avro. It needs no loader."""
    pattern = without_file_scheme(load_paths(path)[0]) if path else ""
    places = [each / name for each in _folders(draft) for name in sorted(glob.glob(pattern, root_dir=each))]
    files = (each for place in places for each in [place, *sorted(place.rglob("[!._]*"))] if each.is_file())
    if not (file := next(files, None)):
        return ()
    try:
        with file.open("rb") as stream:
            signature = stream.read(4)
        if signature == b"Obj\x01":
            job = Job(script="a = LOAD '$INPUT' USING AvroStorage();", input=file)
            return describe(engine, job).operators[0].schema or ()
        return _arrow_schema(file, signature) if signature.startswith((b"PAR1", b"ORC")) else ()
    except (ImportError, OSError, ValueError, PigkitError) as error:
        draft.notes.append(f"Cannot take the schema of {file}: {error}")
        return ()


def _arrow_schema(file: Path, signature: bytes) -> Schema:
    from pyarrow import orc, parquet  # it is optional

    from pigkit.values.arrow_types import pig_fields

    return tuple(pig_fields(parquet.read_schema(file) if signature == b"PAR1" else orc.ORCFile(file).schema))


def copy_rows(draft: Draft, engine: Engine, model: Model, given: Given, count: int) -> None:
    """Runs the LOAD by itself, after the script's REGISTERs, SETs and DEFINEs."""
    latin = [each.node.source + ";" for each in model.statements() if each.verb == "DEFINE"]
    latin += [f"loaded = {given.clause.source};", f"first = LIMIT loaded {count};"]
    escaped = [REFERENCE.sub(r"\\\g<0>", each) for each in latin]  # their parameters are already filled in
    script = "\n".join([setup(model), *escaped])
    job = replace(draft.job(), script=script, folders=_folders(draft), given={}, aliases=["first"])
    try:
        found = engine.run(job).relations["first"]
    except PigError as error:
        why = error.cause.partition("\n")[0]
    else:
        why = "it has no rows" if not found.rows else ""
        if given.schema and not found.schema:
            why = "its loader names no columns"
    if why:
        draft.notes += [f"The rows of {given.name} are made up, since '{given.path}' cannot be used: {why}"]
        return
    given.schema, given.is_guess = found.schema or (), False
    # LIMIT has shuffled the rows. Sorted, they suit a merge JOIN on the first column.
    order = Actual.of(found.schema, found.rows, None, Rules(), {}).stable_order()
    given.rows = [found.rows[at] for at in order]


def _folders(draft: Draft) -> list[Path]:
    return [draft.folder, Path.cwd(), draft.root, draft.script.parent]
