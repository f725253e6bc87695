"""Runs a loader with no jar: from Python, under STREAM, as a Hadoop mapper, or in a shell pipe."""

from __future__ import annotations

import io
import os
import sys
from itertools import chain

from pigkit.failures import explain
from pigkit.streams import mapper
from pigkit.streams.batches import Batch, Coded
from pigkit.streams.errors import LoaderCrashed, StreamError
from pigkit.streams.inputs import Input, chunks_of, local_inputs
from pigkit.streams.plan import LoadPlan
from pigkit.streams.reading import Reading, infer_schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from pigkit.schema import Field
    from pigkit.streams.definitions import LoaderDefinition

USAGE = """usage: {program} [NAME=VALUE]... [FILE or FOLDER]...

Prints a row a line, and reads stdin where no file is named. Beside the loader's own options:
  columns=a,b       only these columns, in this order
  format=jsonl      an object a line, in place of Pig's tab-separated text
  bad_records=skip  count bad records and go on, up to max_bad_percent=50
  path=NAME         the name of the file that stdin holds
  listed=true       stdin lists the files to read, one a line
"""


def read_rows(loader: LoaderDefinition, data: Any, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    path = options.pop("path", "-") if isinstance(data, bytes) else os.fspath(data)

    def open_inputs() -> Iterable[Input]:
        if isinstance(data, bytes):
            return [Input(path, chunks_of(io.BytesIO(data))).decompressed()]
        return local_inputs(path, loader.dot_folders)

    columns = options.pop("columns", None)
    plan = LoadPlan(loader, options)
    fields = _choose(plan, columns, open_inputs, path)
    names = [str(field.name) for field in fields]
    for batch in _columns(Reading(plan, fields).batches(open_inputs()), fields):
        for row in zip(*batch):
            yield dict(zip(names, row))


def main(loader: LoaderDefinition, arguments: Sequence[str] | None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if "--help" in arguments or "-h" in arguments:
        print(USAGE.format(program=os.path.basename(sys.argv[0])))
        return
    output, sys.stdout = sys.stdout, sys.stderr  # so that a stray print is no row
    try:
        for text in _lines(loader, arguments):
            output.buffer.write(text.encode("utf-8", "surrogateescape"))
        output.buffer.flush()
    except BrokenPipeError:  # as under `| head`
        os._exit(141)
    except OSError as error:
        sys.exit(str(error))
    except (StreamError, LoaderCrashed) as error:
        sys.exit(explain(error))
    finally:
        sys.stdout = output


def _lines(loader: LoaderDefinition, arguments: Sequence[str]) -> Iterator[str]:
    # Imported here, because a worker imports this file too and has no use for them.
    from pigkit.values.json_writing import json_lines
    from pigkit.values.pig_text import pig_lines

    def is_option(argument: str) -> bool:  # a path may hold = too, as `year=2012/` does
        name, equals, _ = argument.partition("=")
        return bool(equals) and name.isidentifier() and not os.path.exists(argument)

    options = dict(argument.split("=", 1) for argument in arguments if is_option(argument))
    paths = [argument for argument in arguments if not is_option(argument)]
    form = options.pop("format", "pig")
    if form not in ("pig", "jsonl"):
        raise StreamError(f"format is 'pig' or 'jsonl', not '{form}'")
    mapped_file = os.environ.get(mapper.FILE)
    stdin_path = options.pop("path", (mapped_file or "-").removeprefix("file:"))
    is_listed = options.pop("listed", "").lower() == "true"
    if is_listed:
        paths = list(filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer)))
    columns = options.pop("columns", None)
    plan = LoadPlan(loader, options)
    if paths or is_listed:
        stdin = None
    elif mapped_file:
        stdin = _Rereadable(mapper.mapped_input(sys.stdin.buffer, os.environ, stdin_path, plan.splits))
    else:
        stdin = _Rereadable(Input(stdin_path, chunks_of(sys.stdin.buffer)))

    def files() -> Iterable[Input]:
        return chain.from_iterable(local_inputs(path, loader.dot_folders) for path in paths)

    fields = _choose(plan, columns, stdin.preview if stdin else files, ", ".join(paths) or stdin_path)
    reading = Reading(plan, fields)
    batches = reading.batches(stdin.read() if stdin else files(), may_be_tiny_part=bool(mapped_file))
    write = json_lines(fields) if form == "jsonl" else pig_lines
    yield from map(write, _columns(batches, fields))
    counts, examples = reading.problems.take_warnings()
    for example in examples:
        print(example, file=sys.stderr)
    for kind, count in counts.items():
        counter = f"reporter:counter:pigkit,{kind.replace(',', ' ')},{count}"
        print(counter if mapped_file else f"{kind}: {count} in all", file=sys.stderr)


class _Rereadable:
    """Keeps what `infer_schema` reads of stdin, so that the loader can read it again."""

    def __init__(self, file: Input) -> None:
        self._file = file
        self._kept: list[bytes] = []

    def preview(self) -> list[Input]:
        def keeping() -> Iterator[bytes]:
            for chunk in self._file:
                self._kept.append(chunk)
                yield chunk

        return [Input(self._file.path, keeping(), self._file.start)]

    def read(self) -> list[Input]:
        return [Input(self._file.path, chain(self._kept, self._file), self._file.start)]


def _choose(
    plan: LoadPlan, columns: str | None, open_inputs: Callable[[], Iterable[Input]], location: str
) -> list[Field]:
    """The fields that the option `columns` names, or all of the loader's."""
    if plan.schema_is_inferred:
        plan.set_inferred(infer_schema(plan, open_inputs()), location)
    by_name = {str(field.name): field for field in plan.fields}
    names = [name.strip() for name in columns.split(",")] if columns else list(by_name)
    for name in names:
        if name not in by_name:
            raise StreamError(f"there is no column '{name}'; the columns are: {', '.join(by_name)}")
    return [by_name[name] for name in names]


def _columns(batches: Iterable[Batch], fields: Sequence[Field]) -> Iterator[list[Sequence[Any]]]:
    for batch in batches:
        columns = [batch.columns[str(field.name)] for field in fields]
        if batch.count:
            yield [column.values() if isinstance(column, Coded) else column for column in columns]
