"""JSON Lines, both ways: an object a line, with a key for each column.

    events = LOAD 'events' USING org.pigkit.Loader('loaders/jsonl.py')
        AS (id:long, at:datetime, tags:{(tag:chararray)});
    STORE events INTO 'out' USING org.pigkit.Storer('loaders/jsonl.py');

A key that is absent is null, and keys that the script does not declare are passed over.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.streams import Rows, Source, WrongFormat
from pigkit.values.formatting import columns_of, json_lines
from pigkit.values.parsing import json_lines_parser


@loader()
def load(source: Source) -> Iterator[object]:
    opening = b"".join(source.sample_line.split())
    if opening in (b"[", b"{") or opening.startswith(b"[{"):
        raise WrongFormat("this is one JSON document, not an object a line; `jq -c` can convert it")
    return source.parse_blocks(json_lines_parser(source.fields, source.wanted, source.defaults))


@storer(suffix=".jsonl")
def store(rows: Rows) -> Iterator[str]:
    write = json_lines(rows.fields)
    for batch in rows.batches():
        yield write(columns_of(batch, len(rows.fields)))


if __name__ == "__main__":
    load.main()
