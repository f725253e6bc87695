"""Has uv install a requirements file into the cache, for the Python that Pig's workers will run on.

pip would choose dependencies for the Python that it runs on, whichever it is told of (pypa/pip#11664).
With pex, each task would spend time on starting pex and unpacking wheels. A plain zip is
unpacked by YARN, once on each node.
"""

import email
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from pigkit.worker.packages import MANIFEST
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache

ZIP = "packages.zip"

_DESCRIBE = "import sys, platform as p; print('%d.%d' % sys.version_info[:2], p.machine(), p.libc_ver())"
_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*(.+)")
_COMMENT = re.compile(r"(^|\s)#.*")
# Python then checks a .pyc by its source's hash, and not by a time that unzipping would change.
_HASHED_BYTECODE = {"PYC_INVALIDATION_MODE": "CHECKED_HASH"}


@dataclass(frozen=True)
class Requirements:
    """A requirements file, and how the Python on a cluster's nodes differs from the one here."""

    file: Path
    node_python: str | None = None
    node_platform: str | None = None

    def folder(self, python: str) -> Path:
        """The packages for the command `python`."""
        return _installed(self.file, python, None, None)

    def folder_for_nodes(self, python: str) -> Path:
        return _installed(self.file, python, self.node_python, self.node_platform)

    def zip_for_nodes(self, python: str) -> Path:
        folder = self.folder_for_nodes(python)

        def write(path: Path) -> None:
            with zipfile.ZipFile(
                path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                    archive.write(file, file.relative_to(folder))

        return cache.entry(f"packages/{folder.name}.zip", write)


def _installed(file: Path, python: str, version: str | None, platform: str | None) -> Path:
    executable = shutil.which(python)
    if not executable:
        raise PigkitError(
            f"Cannot install {file}: there is no {python} here. Name a Python in PIGKIT_PYTHON."
        )
    here = _output([executable, "-I", "-c", _DESCRIBE], f"ask {executable} for its version").strip()
    own_version = here.split()[0]
    version = version or own_version
    options = ["--compile-bytecode"] if version == own_version else [f"--python-version={version}"]
    options += [f"--python-platform={_for_uv(platform)}"] if platform else []
    if platform or version != own_version:
        options.append("--only-binary=:all:")  # nothing can be built for another machine

    def install(folder: Path) -> None:
        target = f"Python {version}" + (f" on {platform}" if platform else "")
        print(f"Installing the packages of {file.name} for {target}, once.", file=sys.stderr, flush=True)
        folder.mkdir()
        command = [
            sys.executable,
            "-Pm",
            "uv",
            "pip",
            "install",
            "--quiet",
            "--link-mode=copy",
            f"--python={executable}",
        ]
        _output(
            [*command, f"--target={folder}", f"--requirement={file}", *options],
            f"install {file} for {target}",
        )
        (folder / MANIFEST).write_text("\n".join([version, *_compiled_wheels(folder)]), encoding="utf-8")

    return cache.entry(f"packages/{cache.fingerprint([here, *options, *_contents(file, set())])}", install)


def _output(command: list[str], purpose: str) -> str:
    done = subprocess.run(command, env=os.environ | _HASHED_BYTECODE, capture_output=True, errors="replace")
    if done.returncode:
        raise PigkitError(f"Cannot {purpose}:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def _for_uv(tag: str) -> str:
    """uv's name for a wheel's platform tag. A glibc that it lacks becomes the next older one."""
    if found := re.fullmatch(r"manylinux(?:2014|_2_(\d+))_(\w+)", tag):
        glibc = int(found[1] or 17)
        known = max((each for each in (17, 28, *range(31, 41)) if each <= glibc), default=glibc)
        return f"{found[2]}-manylinux_2_{known}"
    return re.sub(r"musllinux_\d+_\d+_(\w+)", r"\1-unknown-linux-musl", tag)


def _contents(file: Path, including: set[Path]) -> list[bytes]:
    """The bytes of a requirements file, and of the files that it includes or names, such as wheels."""
    if file.resolve() in including:
        raise PigkitError(f"{file} includes itself.")
    try:
        contents = [file.read_bytes()]
    except OSError as error:
        raise PigkitError(f"Cannot read the requirements file {file}: {error.strerror}.") from None
    # uv reads UTF-16 too, which is what Windows' `pip freeze >` writes.
    text = contents[0].decode("utf-16" if b"\0" in contents[0] else "utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", line).strip()
        path = re.split(r"[\[;]| --", re.sub(r".*\bfile:(//)?", "", line))[0].strip()
        if included := _INCLUDE.fullmatch(line):
            if "://" not in line:
                contents += _contents(file.parent / included[1].strip("\"'"), including | {file.resolve()})
        elif re.match("-e|--editable", line) or (re.match(r"[^-].*/|[./]", path) and os.path.isdir(path)):
            raise PigkitError(
                f"{file}, line {number}: pigkit would not notice a change in the folder of `{line}`. "
                "Name a wheel of it (`pip wheel`), or leave it out: your project's modules travel anyway."
            )
        elif os.path.isfile(path):
            contents.append(Path(path).read_bytes())
    return contents


def _compiled_wheels(folder: Path) -> list[str]:
    lines = []
    for wheel in sorted(folder.glob("*.dist-info/WHEEL")):
        tags = email.message_from_bytes(wheel.read_bytes()).get_all("Tag", [])
        platforms = [each for tag in tags for each in tag.strip().rpartition("-")[2].split(".")]
        if platforms and "any" not in platforms:
            lines.append(" ".join([wheel.parent.stem, *platforms]))
    return lines
