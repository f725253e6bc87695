"""Runs a loader with no jar: from Python, under STREAM, as a Hadoop mapper, or in a shell pipe."""

from __future__ import annotations

import io
import os
import sys
from itertools import chain

from pigkit.failures import explain
from pigkit.schema import Field
from pigkit.streams import mapper
from pigkit.streams.batches import Batch, Packed
from pigkit.streams.choices import one_of
from pigkit.streams.definitions import Definition
from pigkit.streams.errors import LoaderCrashed, StreamError
from pigkit.streams.inputs import FileInput, Input, chunks_of, local_inputs
from pigkit.streams.plan import LoadPlan
from pigkit.streams.reading import Reading, infer_schema
from pigkit.type_names import Any, Iterable, Iterator, Sequence

USAGE = """usage: {program} [NAME=VALUE]... [FILE or FOLDER]...

Prints a row a line, and reads stdin where no file is named. Beside the loader's own options:
  columns=a,b       only these columns, in this order
  format=jsonl      an object a line, in place of Pig's tab-separated text
  bad_records=skip  count bad records and go on; max_bad_percent=N says how many may be bad
  path=NAME         the name of the file that stdin holds
  listed=true       stdin lists the files to read, one a line
"""


def read_rows(loader: Definition, data: Any, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    path = options.pop("path", "-") if isinstance(data, bytes) else os.fspath(data)
    columns = options.pop("columns", None)
    plan = LoadPlan(loader, options)
    inputs = [Input(path, chunks_of(io.BytesIO(data)))] if isinstance(data, bytes) else _files([path], plan)
    inputs = _after_inferring(plan, inputs, path)
    fields = _choose(plan, columns)
    names = [str(field.name) for field in fields]
    for batch in _columns(Reading(plan, fields).batches(inputs), fields):
        for row in zip(*batch):
            yield dict(zip(names, row))


def _files(paths: Iterable[str], plan: LoadPlan) -> Iterable[Input]:
    return chain.from_iterable(local_inputs(path, plan.traits.dot_folders) for path in paths)


def main(loader: Definition, arguments: Sequence[str] | None) -> None:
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


def _lines(loader: Definition, arguments: Sequence[str]) -> Iterator[str]:
    # Imported here, because a worker imports this file too and has no use for them.
    from pigkit.values.json_writing import json_lines
    from pigkit.values.pig_text import pig_lines

    options, named = _options_and_paths(arguments)
    form = one_of("format", options.pop("format", "pig"), "pig", "jsonl")
    mapped_file = os.environ.get(mapper.FILE)
    stdin_path = options.pop("path", (mapped_file or "-").removeprefix("file:"))
    is_listed, columns = options.pop("listed", "").lower() == "true", options.pop("columns", None)
    plan = LoadPlan(loader, options)
    if is_listed:
        inputs = _files(filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in sys.stdin.buffer)), plan)
    elif named:
        inputs = _files(named, plan)
    else:
        inputs = [mapper.from_stdin(sys.stdin.buffer, os.environ, stdin_path, plan.splits)]
    inputs = _after_inferring(plan, inputs, ", ".join(named) or stdin_path)
    fields = _choose(plan, columns)

    reading = Reading(plan, fields)
    batches = reading.batches(inputs, may_be_tiny_part=bool(mapped_file))
    write = json_lines(fields) if form == "jsonl" else pig_lines
    yield from map(write, _columns(batches, fields))
    counts, examples = reading.problems.take_warnings()
    for example in examples:
        print(example, file=sys.stderr)
    for kind, count in counts.items():
        counter = f"reporter:counter:pigkit,{kind.replace(',', ' ')},{count}"
        print(counter if mapped_file else f"{kind}: {count} in all", file=sys.stderr)


def _options_and_paths(arguments: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    options, paths = {}, []
    for argument in arguments:
        name, equals, value = argument.partition("=")
        if equals and name.isidentifier() and not os.path.exists(argument):  # `year=2012/` may be a path
            options[name] = value
        else:
            paths.append(argument)
    return options, paths


def _after_inferring(plan: LoadPlan, inputs: Iterable[Input], location: str) -> Iterable[Input]:
    """Infers the schema if need be, and gives the inputs from their start again, though they may be pipes."""
    if not plan.schema_is_inferred:
        return inputs
    rest = iter(inputs)
    opened: list[Iterable[Input]] = []

    def previews() -> Iterator[Input]:
        for file in rest:
            if isinstance(file, FileInput):
                opened.append(_files([file.path], plan))
                yield file
            else:
                preview, whole = file.previewed()
                opened.append([whole])
                yield preview

    infer_schema(plan, previews(), location)
    return chain(*opened, rest)


def _choose(plan: LoadPlan, columns: str | None) -> list[Field]:
    """The fields that the option `columns` names, or all of the loader's."""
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
            yield [column.values() if isinstance(column, Packed) else column for column in columns]
