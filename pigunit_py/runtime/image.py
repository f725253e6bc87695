"""Talks to the Docker engine, and builds the image from docker/."""

import functools
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, own_files, stack

REPOSITORY = "pigkit-pig"
# As in the Dockerfile.
JAVA_VERSION = 17
PYTHON_VERSION = "3.11"
GLIBC_VERSION = "2_36"


def docker(*arguments: str) -> "subprocess.CompletedProcess[str]":
    """Runs the docker command, where Ctrl-C does not reach it."""
    if not shutil.which("docker"):
        raise PigkitError("Docker is not installed: no `docker` is on the PATH.")
    return subprocess.run(
        ["docker", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,
    )


@functools.cache
def engine() -> dict[str, Any]:
    """What `docker info` says."""
    asked = docker("info", "--format", "{{json .}}")
    info: dict[str, Any] = json.loads(asked.stdout or "{}")
    if asked.returncode or info.get("ServerErrors"):
        reason = "\n".join(info.get("ServerErrors") or [asked.stderr.strip()])
        raise PigkitError(f"The Docker engine does not answer: {reason}")
    return info


def platform() -> str:
    """The image's platform, as wheels name it."""
    return f"manylinux_{GLIBC_VERSION}_{engine()['Architecture']}"


def name() -> str:
    """The image's name, which changes with all that goes into it."""
    contents = [path.read_bytes() for path in _sources()]
    checksums = [jar.sha256 for jar in stack.pinned(stack.selected(JAVA_VERSION))]
    base = settings.text("PIGKIT_DOCKER_BASE") or ""
    return f"{REPOSITORY}:{cache.fingerprint([base, *contents, *checksums])}"


def exists(image: str) -> bool:
    return docker("image", "inspect", "--format", "{{.Id}}", image).returncode == 0


def ensure() -> str:
    """The name of the image, which is built if it is not there."""
    image = name()
    if not exists(image):
        engine()
        with cache.lock("docker-image"):
            if not exists(image):
                _build(image, jars.fetch(stack.selected(JAVA_VERSION)))
    return image


def _sources() -> list[Path]:
    return [own_files.DATA / "docker" / each for each in ("Dockerfile", "entrypoint", "pig")]


def _build(image: str, class_path: Sequence[Path]) -> None:
    print(
        f"Building the Docker image {REPOSITORY}, once. This takes a minute or two.",
        file=sys.stderr,
        flush=True,
    )
    with tempfile.TemporaryDirectory(prefix="pigkit-image-") as context:
        folder = Path(context, "jars")
        folder.mkdir()
        for jar in class_path:
            shutil.copy(jar, folder)
        (folder / "class-path").write_text(":".join(f"/opt/pig/lib/{jar.name}" for jar in class_path))
        for path in [folder, *folder.iterdir(), *(Path(shutil.copy(each, context)) for each in _sources())]:
            path.chmod(0o755)  # whatever the umask, and whoever runs the container
        # On the host's network, the build reaches the package mirrors and proxies that this machine does.
        command = ["docker", "build", "--network=host", "--force-rm", "--tag", image, "--tag", REPOSITORY]
        command += ["--build-arg", f"BASE={base}"] if (base := settings.text("PIGKIT_DOCKER_BASE")) else []
        built = subprocess.run(
            [*command, context], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    if built.returncode:
        ending = "\n".join(built.stdout.decode(errors="replace").strip().splitlines()[-12:])
        raise PigkitError(
            f"Cannot build the Docker image:\n{ending}\n"
            "If the base image is out of reach, set PIGKIT_DOCKER_BASE to a Debian 12 image that is not."
        )
