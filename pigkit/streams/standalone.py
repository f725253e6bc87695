"""Runs a loader with no jar: from Python, under STREAM, as a Hadoop mapper, or in a shell pipe."""

from __future__ import annotations

import io
import os
import sys
from itertools import chain

from pigkit.streams import mapper
from pigkit.streams.batches import Coded
from pigkit.streams.definitions import LoadPlan
from pigkit.streams.errors import LoaderCrashed, StreamError, explain
from pigkit.streams.inputs import Input, chunks_of, local_inputs
from pigkit.streams.reading import Reading
from pigkit.values.loaded import PYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from pigkit.schema import Field
    from pigkit.streams.definitions import Loader

USAGE = """usage: {program} [NAME=VALUE]... [FILE or FOLDER]...

Prints a row a line, and reads stdin where no file is named. Beside the loader's own options:
  columns=a,b       only these columns, in this order
  format=jsonl      an object a line, in place of Pig's tab-separated text
  bad_records=skip  count bad records and go on
  path=NAME         the name of the file that stdin holds
  listed=true       stdin lists the files to read, one a line
"""


def read_rows(loader: Loader, data: Any, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if isinstance(data, bytes):
        path = options.pop("path", "-")
        inputs: Iterable[Input] = [Input(path, chunks_of(io.BytesIO(data), path))]
    else:
        inputs = local_inputs(os.fspath(data), loader.dot_folders)
    fields, reading = _prepare(loader, options)
    names = [str(field.name) for field in fields]
    for columns in _columns(reading, fields, inputs):
        for row in zip(*columns):
            yield dict(zip(names, row))


def main(loader: Loader, arguments: Sequence[str] | None) -> None:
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


def _lines(loader: Loader, arguments: Sequence[str]) -> Iterator[str]:
    from pigkit.values.formatting import json_lines, pig_lines

    def is_option(argument: str) -> bool:  # a path may hold = too, as `year=2012/` does
        name, equals, _ = argument.partition("=")
        return bool(equals) and name.isidentifier() and not os.path.exists(argument)

    options = dict(argument.split("=", 1) for argument in arguments if is_option(argument))
    paths: Iterable[str] = [argument for argument in arguments if not is_option(argument)]
    form = options.pop("format", "pig")
    if form not in ("pig", "jsonl"):
        raise StreamError(f"format is 'pig' or 'jsonl', not '{form}'")
    mapped_file = os.environ.get(mapper.FILE)
    stdin_path = options.pop("path", (mapped_file or "-").removeprefix("file:"))
    if options.pop("listed", "").lower() == "true":
        paths = filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer))
    fields, reading = _prepare(loader, options)
    inputs: Iterable[Input] = [Input(stdin_path, chunks_of(sys.stdin.buffer))]
    if paths:
        inputs = chain.from_iterable(local_inputs(path, loader.dot_folders) for path in paths)
    elif mapped_file:
        inputs = [mapper.mapped_input(sys.stdin.buffer, os.environ, stdin_path, reading.plan.splits)]

    write = json_lines(fields) if form == "jsonl" else pig_lines(fields)
    yield from map(write, _columns(reading, fields, inputs))
    counts, examples = reading.take_warnings()
    for example in examples:
        print(example, file=sys.stderr)
    for kind, count in counts.items():
        counter = f"reporter:counter:pigkit,{kind.replace(',', ' ')},{count}"
        print(counter if mapped_file else f"{kind}: {count} in all", file=sys.stderr)


def _prepare(loader: Loader, options: dict[str, Any]) -> tuple[Sequence[Field], Reading]:
    columns = options.pop("columns", None)
    plan = LoadPlan(loader, options)
    by_name = {str(field.name): field for field in plan.fields}
    names = [name.strip() for name in columns.split(",")] if columns else list(by_name)
    for name in names:
        if name not in by_name:
            raise StreamError(f"there is no column '{name}'; the columns are: {', '.join(by_name)}")
    fields = [by_name[name] for name in names]
    return fields, Reading(plan, fields, PYTHON)


def _columns(
    reading: Reading, fields: Sequence[Field], inputs: Iterable[Input]
) -> Iterator[list[Sequence[Any]]]:
    for batch in reading.batches(inputs):
        columns = [batch.columns[str(field.name)] for field in fields]
        if batch.count:
            yield [column.values() if isinstance(column, Coded) else column for column in columns]
