"""Results that lie on a cluster. A job there discards the lines that both sides have, and the rest come here.

Until more is needed, each file is stood for by a copy of its start, which tells its format and columns.
"""

import base64
import contextlib
import copy
import fileinput
import itertools
import marshal
import os
import re
import sys
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from pigunit_py.diff.sources import COMPRESSED, Alias, Lines, Source
from pigunit_py.engine import batches
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.real import Real
from pigunit_py.errors import PigkitError
from pigunit_py.model import RealJob, RunError
from pigunit_py.real_run import places, report
from pigunit_py.runtime import launcher

Sources = tuple[Source, Source]

_START_BYTES = 1 << 16
_FOR_LOAD = re.compile(r"[\w/:.=@%+ -]+")  # paths that hold no list, pattern or escape
_PROPERTIES = {"textinputformat.record.delimiter": "\n"}  # Hadoop would also end a line at a lone \r
_SIDE = """
{name} = FOREACH (LOAD '{files}' USING TextLoader() AS (line:bytearray)) GENERATE
    {pair} AS pair, FLATTEN({records}) AS (line:bytearray, surplus:long, total:long);
"""
# The old side's lines are counted under a null, in the same pass.
_RECORDS = {"old": "{(line, 1L, 0L), (null, 0L, 1L)}", "new": "{(line, -1L, 0L)}"}
_DISCARD_EQUAL = """
lines = UNION {names};
sums = FOREACH (GROUP lines BY (pair, line)) GENERATE
    group.pair, SUM(lines.surplus) AS surplus, SUM(lines.total) AS total, group.line;
STORE (FILTER sums BY surplus != 0L OR total != 0L) INTO '$OUTPUT' USING PigStorage();
"""


class AliasInLines(Alias):
    """As LineStorer.java wrote it."""

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        with open(file, "rb") as lines:
            while some := lines.readlines(1 << 20):
                yield batches.rows(marshal.loads(base64.b64decode(line)[4:]) for line in some)


class Cluster:
    """Has a scratch folder there, which only the user can read, until `lifetime` ends."""

    def __init__(self, mode: str, settings: dict[str, str], lifetime: contextlib.ExitStack) -> None:
        self._here, self._numbers = lifetime.enter_context(places.scratch()), itertools.count()
        self._originals: dict[Path, str] = {}  # of each copy
        self._partial: set[Path] = set()  # the copies that are only a start
        self._rests: dict[Sources, tuple[Sources, int]] = {}
        with mock.patch.dict(os.environ, settings):
            self._engine = lifetime.enter_context(Engine(launcher.choose(False, mode), profile=Real))
            self._there = f"{self._ask(messages.Locate).temporary}/pigkit-diff-{uuid.uuid4().hex}"
            self._run("fs -mkdir -p $OUTPUT\nfs -chmod 700 $OUTPUT\n", self._there)
        lifetime.callback(self._run, "rmf $OUTPUT\n", self._there)

    def new_folder(self) -> str:
        return f"{self._there}/{next(self._numbers)}"

    def locate(self, path: str) -> str:
        return str(self._ask(messages.Locate, path=path).location)

    def starts(self, location: str) -> Path:
        """A copy of a file or folder, with only the start of each file."""
        folder = self._copy(location, _START_BYTES)
        # The cluster's Hadoop lacks their codec.
        self.complete([file for file in folder.rglob("*") if file.suffix in COMPRESSED])
        return next(folder.glob("*"), folder)

    def complete(self, files: Sequence[Path]) -> None:
        """Replaces each start by the whole file."""
        if wanted := [(self._originals[file], str(file.parent)) for file in files if file in self._partial]:
            print(f"Copying here: {wanted[0][0]}{', ...' * (len(wanted) > 1)}", file=sys.stderr)
            self._ask(messages.Copy, wanted=wanted)
            self._partial -= set(files)

    def whole(self, pair: Sources) -> Sources:
        self.complete([*pair[0].files, *pair[1].files])
        return pair

    def rest(self, pair: Sources) -> tuple[Sources, int]:
        """The rows that are still to be compared, and how many of each side the job discarded."""
        return self._rests.get(pair) or (self.whole(pair), 0)

    def discard_equal(self, pairs: Sequence[Sources]) -> None:
        """Runs one job for all the pairs that it suits."""
        if not (pairs := list(filter(self._suits_the_job, pairs))):
            return
        loads = {}
        for number, pair in enumerate(pairs):
            for (side, records), source in zip(_RECORDS.items(), pair):
                name, files = f"{side}{number}", ",".join(self._originals[file] for file in source.files)
                loads[name] = _SIDE.format(name=name, files=files, pair=number, records=records)
        output = self.new_folder()
        self._run("".join([*loads.values(), _DISCARD_EQUAL.format(names=", ".join(loads))]), output)
        folder = self._copy(output, -1)
        rests = [[folder / f"{side}{number}" for side in _RECORDS] for number in range(len(pairs))]
        equal = _sort_out(list(folder.glob("*/[!_.]*")), rests)
        for (old, new), rest, count in zip(pairs, rests, equal):
            self._rests[old, new] = (_with_file(old, rest[0]), _with_file(new, rest[1])), count

    def _suits_the_job(self, pair: Sources) -> bool:
        """Whether both are there as lines of one form, and too long to be here already."""
        old, new = pair
        is_text = isinstance(old, Lines) and isinstance(new, Lines) and old.delimiter == new.delimiter
        files = [*old.files, *new.files]
        return (
            (is_text or type(old) is type(new) is AliasInLines)
            and bool(old.files and new.files and self._partial.intersection(files))
            and all(_FOR_LOAD.fullmatch(self._originals.get(it, "")) for it in files)
            and not any(file.suffix in COMPRESSED for file in files)
        )

    def _copy(self, location: str, most_bytes: int) -> Path:
        folder = self._here / str(next(self._numbers))
        copied = self._ask(messages.Copy, wanted=[(location, str(folder))], most_bytes=most_bytes)
        self._originals |= {Path(file): original for file, original in copied.files}
        self._partial |= {Path(file) for file, _ in copied.files if os.path.getsize(file) >= most_bytes > 0}
        return folder

    def _ask(self, kind: type[messages.Request], **fields: Any) -> Any:
        task = self._engine.prepare(RealJob(script="", folders=[Path.cwd()]))
        return self._engine.send(task, task.request(kind, **fields))

    def _run(self, script: str, output: str) -> None:
        job = RealJob(
            script=script,
            folders=[Path.cwd()],
            params={"OUTPUT": output},
            properties=_PROPERTIES,
            cluster_folder=self._there,
        )
        try:
            self._engine.run(job)
        except RunError as error:
            log = report.keep_log(error.log, "diff")
            raise PigkitError(
                f"The comparison failed on the cluster.\n{error.cause}\nFull log: {log}"
            ) from None


def _sort_out(parts: Sequence[Path], rests: Sequence[Sequence[Path]]) -> list[int]:
    """Writes each line that the job left into the file of its pair and side. Returns how many were equal."""
    equal = [0] * len(rests)
    with contextlib.ExitStack() as stack:
        files = [[stack.enter_context(open(file, "wb")) for file in pair] for pair in rests]
        for record in stack.enter_context(fileinput.FileInput(parts, mode="rb")):
            *numbers, line = record.split(b"\t", 3)
            pair, surplus, total = map(int, numbers)
            files[pair][surplus < 0].writelines(itertools.repeat(line, abs(surplus)))
            equal[pair] += total - max(surplus, 0)
    return equal


def _with_file(source: Source, file: Path) -> Source:
    source = copy.copy(source)
    source.files = [file]
    return source
