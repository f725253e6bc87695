"""Lets a worker import the packages that `--requirements` packed, once it is sure that they fit."""

from __future__ import annotations

import os
import site
import sys

from pigkit.failures import PlainError

# Its first line is the Python version that uv installed for. Each other line is a wheel that holds compiled
# code: its name, then the platforms that it runs on.
MANIFEST = "pigkit-packages.txt"


def use(folder: str) -> None:
    with open(os.path.join(folder, MANIFEST), encoding="utf-8") as manifest:
        (packed_for,), *wheels = map(str.split, manifest)
    version, platform = "{}.{}".format(*sys.version_info), _own_platform()
    misfits = [f"{name} is built for {tags[0]}" for name, *tags in wheels if not any(map(_fits, tags))]
    if packed_for != version or misfits:
        problem = misfits[0] if packed_for == version else f"they are for Python {packed_for}"
        raise PlainError(
            f"the packages from --requirements do not fit {sys.executable} on {os.uname().nodename}:"
            f" {problem}. Pack them with --node-python {version}"
            + (f" --node-platform {platform}" if platform.startswith("manylinux") else "")
        )
    sys.path.insert(1, folder)  # before the packages that this Python has of its own
    site.addsitedir(folder)  # for .pth files
    # joblib starts its processes with `python -m`, so they need the packages from the start.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))


def _own_platform() -> str:
    """This machine's platform tag, as in a wheel's name, such as manylinux_2_36_x86_64."""
    machine = os.uname().machine
    if sys.platform != "linux":
        return f"{'macosx' if sys.platform == 'darwin' else sys.platform}_{machine}"
    try:
        glibc = str(os.confstr("CS_GNU_LIBC_VERSION")).split()[1].split(".")
    except (ValueError, OSError, IndexError):
        return f"musllinux_{machine}"
    return f"manylinux_{glibc[0]}_{glibc[1]}_{machine}"


def _fits(tag: str) -> bool:
    own = _own_platform().split("_")
    if not tag.endswith((os.uname().machine, "universal2")):
        return False
    if tag.startswith("manylinux_") and own[0] == "manylinux":
        return [*map(int, tag.split("_")[1:3])] <= [*map(int, own[1:3])]
    return tag.startswith((own[0], sys.platform))
