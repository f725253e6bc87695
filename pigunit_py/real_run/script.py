"""Runs a script from its start to its printed result."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import click

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.model import Job, RealJob
from pigunit_py.real_run import java_classes, places, printing, progress, report, tuning
from pigunit_py.runtime import archive, library, modes, patches
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.runtime.own_files import DATA
from pigunit_py.script import failure, hive, misspelling, sources
from pigunit_py.script.parameters import pig_parameters, resolve
from pigunit_py.script.scan import Script


def find(name: str) -> Path:
    """A file, or else the shipped job of that name."""
    if os.path.isfile(name):
        return Path(name)
    scripts = DATA / "scripts"
    jobs = {path.stem: path for path in sorted(scripts.glob("*.p[iy]*")) if b"OUTPUT" in path.read_bytes()}
    job = jobs.get(Path(name).stem)
    if job and name in (job.stem, job.name, f"scripts/{job.name}"):
        return library.build() / "scripts" / job.name
    if os.path.isdir(name):
        raise PigkitError(f"{name} is a folder. Name a script, or run a triple with `pigkit test`.")
    beside = [str(path) for path in Path(name).parent.glob("*.pig")]
    raise PigkitError(f"{name} is neither a file nor a shipped job. {suggestion(name, [*beside, *jobs])}")


def check_params(job: Job, label: str) -> None:
    """`label` is what the user calls the parameters."""
    if "," in (output := job.params.get("OUTPUT", "")):
        raise PigkitError(f"Pig reads the comma in {output!r} as a list, and would store somewhere else.")
    misspelling.check(job, label, optional=["OUTPUT"])


def run(job: RealJob, pig: Launcher, verbose: bool) -> None:
    """Runs the job's file on Pig's own main class, in a JVM of its own."""
    pig.java_command()  # with no Java, say so before downloading anything
    on_cluster = modes.on_cluster(pig.mode)
    if job.overwrite:
        patches.GUARDED_STORES.require(pig, "Start the script with `rmf` instead.")
    if verbose and pig.mode == "local" and not patches.COUNTERS_BY_TASK.applies(pig):
        click.echo(patches.COUNTERS_BY_TASK.limits(pig), err=True)
    check_params(job, "-p")
    script = Script.read(job.script)
    with places.scratch() as scratch:
        printed = scratch.resolve() / "stored"
        printed.mkdir()
        params = resolve(job, None if on_cluster else printed / "output", in_test=False).passed
        arguments = _arguments(job, pig.mode, pig_parameters(params, script.text), script.is_python)
        _run_pig(job, pig, arguments, scratch, script.is_python, verbose)
        if not on_cluster:
            printing.print_stores(printed, java_classes.storers(scratch))


def _arguments(job: RealJob, mode: str, parameters: Sequence[str], is_python: bool) -> list[str]:
    properties = {**({} if modes.on_cluster(mode) else tuning.LOCAL_PROPERTIES), **job.properties}
    arguments = [f"-D{key}={value}" for key, value in properties.items()]
    # Stack traces go to the log, and no pig_*.log is written. Fetch mode would hide a function's error.
    arguments += ["-x", mode, "-verbose", "-logfile", os.devnull, "-no_fetch"]
    arguments += [each for path in job.param_files for each in ("-param_file", str(path))]
    arguments += [each for parameter in parameters for each in ("-param", parameter)]
    return [*arguments, *(["-embedded", "jython"] if is_python else []), "-file", str(job.script)]


def _java_options(scratch: Path, is_python: bool) -> list[str]:
    startup = tuning.JYTHON_STARTUP + ("" if is_python else tuning.JYTHON_PRINTS_TO_STDERR)
    (scratch / "sitecustomize.py").write_text(startup)
    log4j = scratch / "log4j.properties"
    log4j.write_text(progress.LOG4J_PROPERTIES)
    python_path = f"{scratch}{os.pathsep}{library.build()}/pigkit.jar"  # for `from pigkit import ...`
    return [
        f"-Dlog4j.configuration={log4j.as_uri()}",
        f"-Dpython.path={python_path}",
        f"-Dpig.udf.scripting.log.dir={scratch}",  # or streaming_python leaves its logs in the working folder
    ]


def _run_pig(
    job: RealJob, pig: Launcher, arguments: list[str], scratch: Path, is_python: bool, verbose: bool
) -> None:
    say = (lambda _: None) if verbose else (lambda line: click.echo(line, err=True))
    reads, writes = places.of_script(job.script, job.params) if pig.confined else ([], [])
    options = _java_options(scratch, is_python)
    if patches.GUARDED_STORES.applies(pig):
        options.append(f"-Dpigkit.stores={java_classes.guard_settings(scratch, job.overwrite)}")
        writes.append(java_classes.records_folder(scratch))
    scripts = sources.of_job(job, Script.read(job.script), job.params).scripts
    jars = [java_classes.jar(pig)]
    watcher = progress.Progress(say, each_job=not is_python, scratch=str(scratch))
    with (
        open(scratch / "pig.log", "w", encoding="utf-8") as log,
        archive.java_options(pig, jars, scratch) as quick_start,
        pig.start(
            java_classes.MAIN,
            arguments,
            cwd=Path.cwd(),
            class_path_first=jars,
            with_hive=hive.is_needed(scripts, job),
            library_folder=Path(job.params["PIGKIT"]) if "PIGKIT" in job.params else None,
            temporary=scratch,
            leftovers=[scratch],
            java_options=[*quick_start, *options],
            reads=[*job.param_files, *reads],
            writes=writes,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # Java would not notice that its stdout is full
            stderr=subprocess.PIPE,
        ) as process,
    ):
        assert process.stdout and process.stderr
        relay = printing.Relay(process.stdout)
        relay.start()
        try:
            watcher.follow(process.stderr, [log, sys.stderr] if verbose else [log])
        except BaseException:
            process.terminate()  # Pig stops its jobs and commands, even on a cluster
            threading.Thread(target=process.stderr.read, daemon=True).start()  # Pig waits if nobody reads
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(tuning.SECONDS_TO_STOP_JOBS)
            raise
        relay.join()
        status = process.wait()
    if status:
        raise PigkitError(_report(job, scratch / "pig.log", status, pig))
    if relay.error:
        raise relay.error


def _report(job: RealJob, log: Path, status: int, pig: Launcher) -> str:
    if status < 0 or status > 128:
        cause = f"Java was killed by signal {-status if status < 0 else status - 128}."
    else:
        cause = failure.cause(log.read_text(encoding="utf-8"), log.parent)
    lines = [f"{Path(job.script).name} failed.", cause, *report.advice(cause, pig, job.overwrite)]
    with contextlib.suppress(OSError):  # a full or read-only cache must not hide the cause
        lines.append(f"Full log: {report.keep_log(log, Path(job.script).stem)}")
    return "\n".join(lines)
