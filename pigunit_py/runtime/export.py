"""Writes the library into a user's folder, beside whatever is there already."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import library, packages

# The checksum of each file as it was exported, which tells an older export from the user's own work.
RECORD = ".pigkit-export.json"


def export(folder: Path, force: bool = False, requirements: packages.Requirements | None = None) -> int:
    """Writes or updates an export and returns its number of files. Changes nothing if it has to refuse."""
    files = _contents()
    if requirements:
        files[packages.ZIP] = requirements.zip_for_nodes(settings.python() or "python3").read_bytes()
    earlier = _earlier_export(folder)
    present = {name: _checksum_of(folder / name) for name in files.keys() | earlier.keys()}
    wanted = {name: _checksum(content) for name, content in files.items()}
    _refuse_clashes(folder, files)
    if not force:
        _refuse_edited(
            folder, [name for name in files if present[name] not in (None, wanted[name], earlier.get(name))]
        )
    for name in earlier.keys() - files.keys():
        if present[name] == earlier[name]:
            (folder / name).unlink()
    for name, content in files.items():
        if present[name] != wanted[name]:
            _replace(folder / name, content)
    _replace(folder / RECORD, json.dumps(wanted, indent=0).encode())
    return len(files)


def _contents() -> dict[str, bytes]:
    files = {name: source.read_bytes() for name, source in library.sources().items()}
    package = {name: content for name, content in files.items() if name.startswith("pigkit/")}
    programs = {
        f"standalone/{Path(name).stem}.pyz": _zip_application(package | {"__main__.py": content})
        for name, content in files.items()
        if name.startswith("loaders/") and b".main()" in content  # a storer alone is no program
    }
    jars = {name: (library.build() / name).read_bytes() for name in (library.JAR, library.LAUNCH_JAR)}
    return files | programs | jars


def _zip_application(files: Mapping[str, bytes]) -> bytes:
    """One file that Python runs as it is. It holds no dates, so that equal sources give equal bytes."""
    program = io.BytesIO()
    program.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(program, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return program.getvalue()


def _earlier_export(folder: Path) -> dict[str, str]:
    record = folder / RECORD
    if not record.is_file():
        return {}
    try:
        checksums = dict(json.loads(record.read_bytes()))
    except (ValueError, TypeError) as error:
        raise PigkitError(f"{record} is damaged ({error}). Delete it and export again.") from error
    # Files named here may be deleted, so a name must not lead out of the folder.
    root = folder.resolve()
    return {name: each for name, each in checksums.items() if (root / name).resolve().is_relative_to(root)}


def _refuse_edited(folder: Path, names: list[str]) -> None:
    if names:
        raise PigkitError(
            f"Nothing was written. These files in {folder} are not as pigkit left them:\n"
            + "".join(f"  {name}\n" for name in names)
            + "Export into another folder, or replace them with --force."
        )


def _refuse_clashes(folder: Path, files: Mapping[str, bytes]) -> None:
    for path in (folder / name for name in files):
        if path.is_dir():
            raise PigkitError(f"Nothing was written: {path} is a folder, where the export has a file.")
        for parent in path.parents:
            if parent.is_file():
                raise PigkitError(f"Nothing was written: {parent} is a file, where the export has a folder.")


def _replace(path: Path, content: bytes) -> None:
    """Writes by renaming, so that a running Pig keeps its open jar, and a link's target stays as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.touch(mode=0o777 if path.suffix == ".pyz" else 0o666)
    partial.write_bytes(content)
    partial.replace(path)


def _checksum_of(path: Path) -> str | None:
    return _checksum(path.read_bytes()) if path.is_file() else None


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
