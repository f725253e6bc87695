"""JSON Lines, both ways: an object a line, with a key for each column. One array of objects loads too.

    events = LOAD 'events' USING org.pigkit.Loader('loaders/jsonl.py')
        AS (id:long, at:datetime, tags:{(tag:chararray)});
    STORE events INTO 'out' USING org.pigkit.Storer('loaders/jsonl.py');

A key that is absent is null, and keys that the script does not declare are passed over.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.library.json_files import read_objects
from pigkit.streams import Rows, Source
from pigkit.values.json_writing import json_lines


@loader(split=lambda options: options["split"], whole_if_starts_with="[")
def load(source: Source, date_order: str = "", keys: str = "", split: bool = True) -> Iterator[object]:
    """`keys=price:price%,size:Größe` names the keys that Pig cannot spell."""
    return read_objects(source, date_order, keys)


@storer(suffix=".jsonl")
def store(rows: Rows) -> Iterator[str]:
    return map(json_lines(rows.fields), rows.columns())


if __name__ == "__main__":
    load.main()
