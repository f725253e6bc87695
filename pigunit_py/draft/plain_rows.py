"""Gives each LOAD one row in which everything is 1, so that keys meet in a JOIN and any cast works."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pigkit.values.csv_writing import Writer
from pigunit_py.engine.engine import Engine
from pigunit_py.harness.case import Case, load
from pigunit_py.model import PigError, Schema

_TEXTS = {"boolean": "true", "datetime": "2001-01-01T01:01:01.000Z", "map": "[key#1]", "bag": "{}"}


@dataclass
class Grown:
    notes: list[str]


def grow(engine: Engine, case: Case, progress: Callable[[str], None], may_run: bool) -> Grown:
    files = {each: each.read_text("utf-8") for each in case.folder.glob("given/*.csv")}
    schemas: dict[str, Schema] = {}

    def noting(name: str, source: Any) -> Any:
        def rows(declared: Schema | None) -> Any:
            schema, found = source(declared)
            schemas[name] = schema or ()
            return schema, found

        return rows

    engine.run(replace(case.job, given={name: noting(name, each) for name, each in case.job.given.items()}))
    for file, text in files.items():
        types = [each.type for each in schemas[file.stem]] or ["bytearray"] * (text.count(",") + 1)
        if text.count("\n") == 1:
            row = [_TEXTS.get(each, "" if each == "tuple" else "1") for each in types]
            file.write_text(text + Writer(row).header, "utf-8")
    try:
        if may_run:
            engine.run(replace(case.job, given=load(case.folder, case.job.folders[-1]).job.given))
    except PigError as error:
        for file, text in files.items():
            file.write_text(text, "utf-8")
        return Grown([f"The LOADs have no rows, since made-up ones fail: {error.cause.splitlines()[-1]}"])
    return Grown([])
