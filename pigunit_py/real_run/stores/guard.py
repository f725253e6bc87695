"""Answers Stores.java. Each line of stdin is a call of one of `Guard`'s methods, in JSON."""

import fcntl
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from pigunit_py.real_run.stores.output import Output, Refusal

LOCKS = "locks"
STORERS = "storers"
PIGS_OWN_FILE = re.compile(r"/temp-?\d+/tmp-?\d+$")  # where DUMP stores


class Access(TypedDict):
    """A LOAD or a STORE."""

    location: str
    paths: list[str]  # the local paths that it means; for a LOAD, those that its patterns match
    function: str
    order: int  # grows as Pig reads the script
    schema: str | None  # what a STORE writes, or what a LOAD's function says that the files hold


class Guard:
    """Guards one script. Embedded Python can launch several plans at once, each from a thread of its own."""

    def __init__(self, records: str, scratch: str, overwrite: bool) -> None:
        self._records, self._scratch, self._overwrite = Path(records), Path(scratch).resolve(), overwrite
        self._locks = os.open(self._records / LOCKS, os.O_WRONLY | os.O_CREAT, 0o666)
        self._outputs: dict[int, list[Output]] = {}  # by thread
        self._running: set[int] = set()
        self._stored: set[Path] = set()
        self._loaded: set[Path] = set()

    def prepare(self, thread: int, stores: list[Access], loads: list[Access]) -> dict[str, str]:
        """Returns the location to write in place of each STORE's own, where the two differ."""
        self._tidy(thread)  # ILLUSTRATE checks a plan, and never launches it
        stores = [each for each in stores if not PIGS_OWN_FILE.search(each["location"])]
        outputs = self._outputs[thread] = [self._claim(store) for store in stores]
        if self._overwrite:
            self._make_way(stores, outputs, loads)
        return {
            store["location"]: f"file://{output.target}"
            for store, output in zip(stores, outputs, strict=True)
            if output.target != output.folder
        }

    def started(self, thread: int) -> None:
        self._running.add(thread)

    def finished(self, thread: int, is_successful: bool) -> None:
        try:
            for output in self._outputs.get(thread, ()):
                output.finish(is_successful)
                if is_successful:
                    self._stored.add(output.folder)
        finally:
            self._tidy(thread)

    def end(self) -> None:
        for thread in list(self._outputs):
            self._tidy(thread)
        os.close(self._locks)

    def _tidy(self, thread: int) -> None:
        for output in self._outputs.pop(thread, ()):
            output.tidy(was_launched=thread in self._running)
        self._running.discard(thread)

    def _claim(self, store: Access) -> Output:
        path = Path(store["paths"][0])
        folder = path.parent.resolve() / path.name
        name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:15]
        try:  # one byte of a shared file, which the system frees however this process ends
            fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, int(name, 16))
        except (BlockingIOError, PermissionError):
            raise Refusal(f"Another run stores into {folder}. Try again when it has ended.") from None
        with open(self._scratch / STORERS, "a", encoding="utf-8") as storers:
            print(json.dumps([str(folder), store["function"]]), file=storers)
        records = self._scratch if folder.is_relative_to(self._scratch) else self._records
        return Output(folder, records / f"{name}.json")

    def _make_way(self, stores: list[Access], outputs: list[Output], loads: list[Access]) -> None:
        for load in loads:
            if not any(_follows(load, store) for store in stores):
                self._loaded.update(map(Path, load["paths"]))
        for store, output in zip(stores, outputs, strict=True):
            # A second STORE into a folder that this same run stored is a mistake, which Pig reports.
            if output.existed and output.folder not in self._stored:
                self._refuse_overlaps(output, outputs)
                output.make_way(_is_loaded_again(store, loads))

    def _refuse_overlaps(self, output: Output, outputs: list[Output]) -> None:
        folder = output.folder
        for other in outputs:
            if other is not output and other.folder.is_relative_to(folder):
                raise Refusal(
                    f"--overwrite cannot replace {folder} while another STORE writes into {other.folder}. "
                    "Give each a folder of its own."
                )
        for path in _with_links_inside(list(self._loaded)):
            if (real := Path(os.path.realpath(path))).is_relative_to(folder) or folder.is_relative_to(real):
                raise Refusal(
                    f"--overwrite never replaces an input, and the script both loads {path} and stores into "
                    f"{folder}. Store somewhere else."
                )


def _follows(load: Access, store: Access) -> bool:
    """Whether the LOAD reads the STORE's new result. Pig makes it wait only if the locations are equal."""
    return load["location"] == store["location"] and load["order"] > store["order"]


def _is_loaded_again(store: Access, loads: list[Access]) -> bool:
    schemas = {load["schema"] for load in loads if _follows(load, store)}
    if schemas - {None, store["schema"]}:
        raise Refusal(
            f"The LOAD of {store['paths'][0]} may have taken its columns from the old result. "
            "Put `exec;` between the STORE and the LOAD."
        )
    return bool(schemas)


def _with_links_inside(paths: list[Path]) -> Iterator[Path]:
    """The paths, and every link that can be reached from them, also through other links."""
    seen = set()
    while paths:
        yield (path := paths.pop())
        if (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            for folder, folders, files in os.walk(path):
                paths += [link for name in folders + files if (link := Path(folder, name)).is_symlink()]


def main() -> None:
    os.setsid()  # Ctrl-C must not reach this process, which ends when the JVM closes its stdin
    guard = None
    try:
        for line in sys.stdin.buffer:
            method, *arguments = json.loads(line)
            try:
                if method == "begin":
                    guard, answer = Guard(**json.loads(*arguments)), {}
                else:
                    answer = {"value": getattr(guard, method)(*arguments)}
            except (Refusal, OSError) as error:
                answer = {"error": str(error)}
            guard = None if method == "end" else guard
            print(json.dumps(answer), flush=True)
    finally:
        if guard:
            guard.end()
