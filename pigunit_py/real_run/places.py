"""A run's scratch folder, and the folders that a container must see for it."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pigunit_py.runtime import cache
from pigunit_py.script import sources
from pigunit_py.script.locations import load_paths, without_file_scheme
from pigunit_py.script.scan import Script

# Never mounted, because each would hide the container's own folder of that name.
_SYSTEM = {Path("/", name) for name in ("", "bin", "dev", "etc", "lib", "opt", "proc", "sys", "usr")}
_PATTERN = r"[^/]*[*?\[{].*"  # from the first part of a path that holds a wildcard


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(
        prefix="pigkit-run-", dir=cache.plain_temporary_folder(), ignore_cleanup_errors=True
    ) as folder:
        yield Path(folder)


def local_path(location: str, folder: Path = Path()) -> Path:
    return Path(os.path.abspath(folder / without_file_scheme(location)))


def named_by(values: Iterable[str]) -> list[Path]:
    """The files and folders that values name as LOAD would read them: with commas and patterns."""
    locations = {each for value in values for each in (value, *load_paths(value)) if each}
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


def of_script(script: Path | str, params: Mapping[str, str]) -> tuple[list[Path], list[Path]]:
    """What to read and what to write, going by the parameters and the paths in the script and its imports."""
    found = sources.follow(Script.read(script), [Path.cwd()], params)
    scripts = found.scripts

    def fixed_start(text: str) -> str:
        return sources.substituted(text, found.params).partition("$")[0]

    literals = [fixed_start(text) for one in scripts for text in one.literals()]
    outputs = [
        fixed_start(each.token.value) for one in scripts for each in one.paths() if each.use == "store"
    ]
    outputs += [params["OUTPUT"]] if "OUTPUT" in params else []
    outside = [each for each in literals if each.startswith(("file:", "/", "../"))]
    reads = named_by([*params.values(), *outside])
    writes = to_store_in(params.values(), filter(None, outputs))
    return [script.parent, *reads] if isinstance(script, Path) else reads, writes
