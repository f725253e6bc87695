"""What can be timed: any command, and a Pig job. Calling one runs it, and gives its `Timing`."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.runner.data import generated, is_trial, scratch
from benchmarks.runner.timing import Stopwatch, Timing
from pigunit_py.real_run.tuning import LOCAL_PROPERTIES
from pigunit_py.runtime import archive, compiler, library
from pigunit_py.runtime.launcher import PIG_MAIN, Launcher
from pigunit_py.script import failure
from pigunit_py.script.parameters import pig_parameters

PIGKIT = [sys.executable, "-m", "pigunit_py"]
_TIMEOUT = 240  # seconds; a job that hangs must not hold up the other cases


@dataclass(frozen=True)
class Command:
    """Any program. A container is no child of ours, so with `whole_machine` all CPU time counts."""

    arguments: Sequence[str | Path]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    exit_status: int = 0
    whole_machine: bool = False
    timeout: float = _TIMEOUT

    def __call__(self) -> Timing:
        folder = scratch()
        with open(folder / "stdout", "wb") as stdout, open(folder / "log", "wb") as log:
            watch = Stopwatch(self.whole_machine)
            process = subprocess.Popen(
                self.arguments,
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=log,
            )
            watch.wait(process, self.timeout)
        if process.returncode != self.exit_status:
            said = "".join((folder / name).read_text(errors="replace")[-2000:] for name in ("stdout", "log"))
            raise RuntimeError(f"{self.arguments} exited with {process.returncode}:\n{said}")
        return watch.timing(folder / "stdout")


@dataclass(frozen=True)
class PigJob:
    """A script in a new JVM, with the Pig settings of `pigkit run`. It is given $PIGKIT and $OUTPUT."""

    script: str | Path  # text, or a file
    params: Mapping[str, object] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    java_options: Sequence[str] = ()
    cwd: Path | None = None
    timeout: float = _TIMEOUT
    with_hive: bool = False
    options: Sequence[str] = ()  # of Pig

    def __call__(self) -> Timing:
        folder = scratch()
        script = folder / "job.pig" if isinstance(self.script, str) else self.script.absolute()
        if isinstance(self.script, str):
            script.write_text(self.script, encoding="utf-8")
        params = {"PIGKIT": library.build(), "OUTPUT": folder / "output", **self.params}
        texts = {name: str(value) for name, value in params.items()}
        arguments = [f"-D{key}={value}" for key, value in {**LOCAL_PROPERTIES, **self.properties}.items()]
        arguments += ["-x", "local", "-verbose", "-logfile", "/dev/null", *self.options]
        for parameter in pig_parameters(texts, script.read_text(encoding="utf-8")):
            arguments += ["-p", parameter]
        launcher = Launcher()
        launcher.class_path()  # downloading is not part of the job
        with open(folder / "log", "wb") as log, archive.java_options(launcher, [], folder) as quick_start:
            watch = Stopwatch()
            with launcher.start(
                PIG_MAIN,
                [*arguments, str(script)],
                cwd=self.cwd or folder,
                java_options=[*quick_start, *self.java_options],
                library_folder=Path(texts["PIGKIT"]),  # or `start` would look for it on the clock
                with_hive=self.with_hive,
                # streaming_python takes the `python` on the PATH, and refuses a path in its place.
                env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
            ) as process:
                watch.wait(process, self.timeout)
            timing = watch.timing(Path(texts["OUTPUT"]))
        if process.returncode:
            raise RuntimeError(failure.cause((folder / "log").read_text(errors="replace")))
        return timing


def jar_of(*names: str) -> Path:
    """A jar of some classes in benchmarks/java."""
    classes = compiler.classes([Path(__file__).parents[1] / "java" / f"{name}.java" for name in names])
    return generated(
        f"{classes.name}.jar", lambda path: shutil.move(shutil.make_archive(str(path), "zip", classes), path)
    )


@functools.cache
def warm_up() -> None:
    """Builds the library, the test engine and Java's class archives before anything is timed."""
    if is_trial():
        return
    try:
        Command([*PIGKIT, "run", "weather_summary"], timeout=900)()
        PigJob(library.build() / "scripts" / "weather_summary.pig")()
        project = scratch()
        (project / "group.pig").write_text("a = LOAD 'x' AS (n:int); b = GROUP a BY n;")
        (project / "test_warm.py").write_text("def test(pig): pig.run('group.pig', given={'a': [(1,)]})['b']")
        Command([sys.executable, "-m", "pytest"], project)()
    except Exception as error:  # the cases that do not need the broken part can still be timed
        print(f"Warming up failed, so the first figures may be too high: {error}", file=sys.stderr)
