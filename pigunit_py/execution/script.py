"""Runs a script from its start to its printed result."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.execution import places, progress, settings
from pigunit_py.model import Job
from pigunit_py.rows import parts
from pigunit_py.runtime import archive, cache, library, modes
from pigunit_py.runtime.launcher import PIG_MAIN, Launcher
from pigunit_py.script import failure, misspelling, sources
from pigunit_py.script.parameters import pig_parameters

KEPT_LOGS = 20
_SECONDS_TO_STOP_JOBS = 20


@dataclass(frozen=True, kw_only=True)
class Request:
    script: Path
    params: Mapping[str, str]
    param_files: Sequence[Path]
    properties: Mapping[str, str]
    overwrite: bool
    verbose: bool

    @functools.cached_property
    def text(self) -> str:
        return self.script.read_bytes().decode(errors="replace")


def find(name: str) -> Path:
    """A file, or else the shipped job of that name."""
    if os.path.isfile(name):
        return Path(name)
    scripts = library.DATA / "scripts"
    jobs = {path.stem: path for path in sorted(scripts.glob("*.p[iy]*")) if b"OUTPUT" in path.read_bytes()}
    job = jobs.get(Path(name).stem)
    if job and name in (job.stem, job.name, f"scripts/{job.name}"):
        return library.build() / "scripts" / job.name
    if os.path.isdir(name):
        raise PigkitError(f"{name} is a folder. Name a script, or run a triple with `pigkit test`.")
    beside = [str(path) for path in Path(name).parent.glob("*.pig")]
    raise PigkitError(f"{name} is neither a file nor a shipped job. {suggestion(name, [*beside, *jobs])}")


def run(request: Request, pig: Launcher) -> None:
    pig.java_command()  # with no Java, say so before downloading anything
    in_files = sources.in_param_files(request.param_files)
    params = {**({} if "PIGKIT" in in_files else {"PIGKIT": str(library.build())}), **request.params}
    output = params.get("OUTPUT")
    on_cluster = modes.on_cluster(pig.mode)
    if request.overwrite and (on_cluster or not output):
        raise PigkitError("--overwrite needs -p OUTPUT=FOLDER, and works in local modes only.")
    if output and "," in output:
        raise PigkitError(f"Pig reads the comma in {output!r} as a list, and would store somewhere else.")
    job = Job(
        script=request.script, folders=[Path.cwd()], params=request.params, param_files=request.param_files
    )
    misspelling.check(job, "-p", optional=["OUTPUT"])

    with places.scratch() as scratch, contextlib.ExitStack() as guards:
        stored = scratch / "stored"
        stored.mkdir()
        if output and not on_cluster:
            guards.enter_context(places.guarding(places.local_path(output), request.overwrite))
        elif output is None and "OUTPUT" not in in_files and not on_cluster:
            params["OUTPUT"] = str(stored / "output")
        arguments = _arguments(request, pig.mode, pig_parameters(params, request.text))
        _run_pig(request, pig, arguments, scratch)
        _print(stored)


def _arguments(request: Request, mode: str, parameters: Sequence[str]) -> list[str]:
    properties = {**({} if modes.on_cluster(mode) else settings.LOCAL_PROPERTIES), **request.properties}
    arguments = [f"-D{key}={value}" for key, value in properties.items()]
    # Stack traces go to the log, and no pig_*.log is written. Fetch mode would hide a function's error.
    arguments += ["-x", mode, "-verbose", "-logfile", os.devnull, "-no_fetch"]
    arguments += [each for path in request.param_files for each in ("-param_file", str(path))]
    arguments += [each for parameter in parameters for each in ("-param", parameter)]
    return [
        *arguments,
        *(["-embedded", "jython"] if _is_python(request) else []),
        "-file",
        str(request.script),
    ]


def _is_python(request: Request) -> bool:
    return request.script.suffix == ".py"


def _run_pig(request: Request, pig: Launcher, arguments: list[str], scratch: Path) -> None:
    say = (lambda _: None) if request.verbose else (lambda line: click.echo(line, err=True))
    (scratch / "sitecustomize.py").write_text(settings.JYTHON_STARTUP)
    log4j = scratch / "log4j.properties"
    log4j.write_text(progress.LOG4J_PROPERTIES)
    python_path = f"{scratch}{os.pathsep}{library.build()}/pigkit.jar"  # for `from pigkit import ...`
    java_options = [f"-Dlog4j.configuration={log4j.as_uri()}", f"-Dpython.path={python_path}"]
    reads, writes = _paths(request) if pig.confined else ([], [])
    watcher = progress.Progress(say, each_job=not _is_python(request), scratch=str(scratch))
    with (
        open(scratch / "pig.log", "w", encoding="utf-8") as log,
        archive.java_options(pig, [], scratch) as quick_start,
        pig.start(
            PIG_MAIN,
            arguments,
            cwd=Path.cwd(),
            java_options=[*quick_start, *java_options],
            reads=reads,
            writes=writes,
            temporary=scratch,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if pig.mode == "tez_local" else None,
            stderr=subprocess.PIPE,
        ) as process,
    ):
        assert process.stderr
        results = threading.Thread(target=_pass_on, args=[process.stdout or ()], daemon=True)
        results.start()
        try:
            watcher.follow(process.stderr, [log, sys.stderr] if request.verbose else [log])
        except BaseException:
            process.terminate()  # Pig stops its jobs and commands, even on a cluster
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=_SECONDS_TO_STOP_JOBS)
            raise
        results.join()
        status = process.wait()
    if status:
        raise PigkitError(_report(request.script, scratch / "pig.log", status, pig))


def _pass_on(stdout: Iterable[bytes]) -> None:
    for line in stdout:
        if not progress.TEZ_CHATTER.match(line.decode(errors="replace")):
            with contextlib.suppress(BrokenPipeError):  # go on reading, or Pig would wait for ever
                click.echo(line, nl=False)


def _paths(request: Request) -> tuple[list[Path], list[Path]]:
    """What a container must read and write, going by the parameters and the script's own paths."""
    values = list(request.params.values())
    outputs = [request.params["OUTPUT"]] if "OUTPUT" in request.params else []
    reads = places.named_by([*values, *re.findall(r"'((?:file:|/|\.\./)[^'\n$]+)", request.text)])
    outputs += re.findall(r"\bINTO\s+'([^'\n$]+)", request.text, re.IGNORECASE)
    return [request.script.parent, *request.param_files, *reads], places.to_store_in(values, outputs)


def _report(script: Path, log: Path, status: int, pig: Launcher) -> str:
    if status < 0 or status > 128:
        cause = f"Java was killed by signal {-status if status < 0 else status - 128}."
    else:
        cause = failure.cause(log.read_text(encoding="utf-8"))
    return "\n".join(
        [f"{script.name} failed.", cause, *_advice(cause, pig), f"Full log: {_keep(log, script)}"]
    )


def _advice(cause: str, pig: Launcher) -> list[str]:
    if missing := re.search(r"Undefined parameter : (\w+)", cause):
        return [f"Give it with -p {missing[1]}=VALUE."]
    if re.search(r"Output directory .* already exists", cause):
        return ["Nothing was overwritten. Choose another folder, or add --overwrite to replace $OUTPUT."]
    if "OutOfMemoryError" in cause:
        return ["Give Java more memory with, for instance, PIGKIT_JAVA_OPTIONS=-Xmx8g."]
    if "getSubject is" in cause:
        return ["This Hadoop is too old for this Java. Set PIGKIT_JAVA_HOME to a Java 8, 11 or 17."]
    if "Input " in cause and (mark := re.search(r"[,*?\[{]", str(Path.cwd()))):
        return [f"The working folder's path holds {mark[0]!r}, which LOAD reads as a list or a pattern."]
    if pig.confined and re.search(r"does not exist|Mkdirs failed|Read-only file system", cause):
        return ["The container sees only the working folder and the paths that the script or -p spells out."]
    return []


def _keep(log: Path, script: Path) -> Path:
    folder = cache.location() / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.log"))[: 1 - KEPT_LOGS]:
        old.unlink(missing_ok=True)
    kept = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{script.stem}.log"
    return Path(shutil.copyfile(log, kept))


def _print(stored: Path) -> None:
    """Prints each STORE's part files as one, under its name if there are several."""
    # A STORE's own name may start with `_`, as Hadoop's marks do.
    stores = parts.data_sets(stored, also={part.parent for part in stored.rglob("part-*")})
    is_empty = any(stored.iterdir())
    for index, (name, files) in enumerate(stores.items()):
        if len(stores) > 1:
            click.echo("\n" * bool(index) + f"==> {name.removeprefix('output/')} <==")
        for file in files:
            with parts.open_part(file) as part:
                while block := part.read(1 << 16):
                    sys.stdout.buffer.write(block)
                    is_empty = False
        sys.stdout.flush()
    if is_empty:
        click.echo("The script stored no rows.", err=True)
