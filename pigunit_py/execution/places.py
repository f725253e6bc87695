"""The folders that a run reads and writes."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache

# Mounting one of these would hide the container's own.
_SYSTEM = {Path("/", name) for name in ("", "bin", "dev", "etc", "lib", "opt", "proc", "sys", "usr")}
_PATTERN = r"[^/]*[*?\[{].*"  # from the first part of a path that holds a wildcard


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(
        prefix="pigkit-run-", dir=cache.plain_temporary_folder(), ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def local_path(location: str) -> Path:
    return Path(os.path.abspath(re.sub(r"^file:(//)?", "", location)))


def named_by(values: Iterable[str]) -> list[Path]:
    """The files and folders that values name as LOAD would read them: with commas and patterns."""
    locations = {each for value in values for each in (value, *re.split(r",(?![^{]*\})", value)) if each}
    paths = {local_path(re.sub(_PATTERN, "", each)) for each in locations}
    return sorted(path for path in paths - _SYSTEM if os.path.exists(path))


def to_store_in(values: Iterable[str], outputs: Iterable[str]) -> list[Path]:
    """The nearest folder above each output, and above each value that names something new in a folder."""
    paths = [local_path(each) for each in values if each and not re.search(_PATTERN, each)]
    folders = {path.parent for path in paths if os.path.isdir(path.parent) and not os.path.exists(path)}
    for output in map(local_path, outputs):
        folders.update(
            [each for each in [*output.parents, output] if os.path.isdir(each) and each not in _SYSTEM][:1]
        )
    return sorted(folders - _SYSTEM)


@contextlib.contextmanager
def guarding(output: Path, overwrite: bool) -> Iterator[None]:
    """If the block fails, `output` is left with no half-written files, and what it replaced is put back."""
    earlier = _set_aside(output) if overwrite and os.path.lexists(output) else None
    was_there = os.path.lexists(output)
    try:
        yield
    except BaseException:
        if earlier:
            shutil.rmtree(output, ignore_errors=True)
            earlier.rename(output)
        elif not was_there:
            _remove_unfinished(output)
        raise
    if earlier and os.path.lexists(output):
        shutil.rmtree(earlier)
    elif earlier:  # the script stored nothing there
        earlier.rename(output)


def _set_aside(output: Path) -> Path:
    if output.is_symlink() or not _is_stored(output) or Path.cwd().is_relative_to(output.resolve()):
        raise PigkitError(
            f"--overwrite replaces only a folder that a job stored, and {output} does not look like one. "
            "Remove it yourself, or choose another OUTPUT."
        )
    return output.rename(tempfile.mkdtemp(prefix=f"_{output.name}-replaced-", dir=output.parent))


def _is_stored(folder: Path) -> bool:
    """Whether it holds only part files, Hadoop's and Pig's own marks, and folders of the same."""
    return folder.is_dir() and all(
        _is_stored(entry)
        if entry.is_dir()
        else re.fullmatch(r"part-.*|_SUCCESS|\..*\.crc|\.pig_\w+", entry.name)
        for entry in folder.iterdir()
    )


def _remove_unfinished(output: Path) -> None:
    for unfinished in list(output.rglob("_temporary")):
        shutil.rmtree(unfinished, ignore_errors=True)
    for folder, _, _ in os.walk(output, topdown=False):
        with contextlib.suppress(OSError):  # it holds what an earlier STORE finished
            os.rmdir(folder)
