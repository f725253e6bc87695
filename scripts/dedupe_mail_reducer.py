"""The Hadoop Streaming reducer that keeps the same messages as dedupe_mail.pig. See docs/reference/mail.md.

Its lines come from `loaders/mail.py columns=message_id,path,position,...`, sorted by their first field.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import groupby


def first_copies(lines: Iterable[bytes]) -> Iterator[bytes]:
    for message_id, copies in groupby(lines, key=lambda line: line.partition(b"\t")[0]):
        if message_id:
            yield min(copies, key=place)
        else:
            yield from copies


def place(line: bytes) -> tuple[bytes, int]:
    _, path, position = line.split(b"\t", 3)[:3]
    # Pig orders text by its UTF-16 code units.
    return path.decode("utf-8", "replace").encode("utf-16-be"), int(position)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(first_copies(sys.stdin.buffer))
