"""`Pig()`: the fixture's interface outside pytest, for real runs."""

import math
import os
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pigunit_py.errors import PigkitError
from pigunit_py.harness import fixture, options
from pigunit_py.harness.calling import AnyPath, Caller
from pigunit_py.harness.results import Run, find
from pigunit_py.interactive.session import RealSession
from pigunit_py.interactive.table import Table
from pigunit_py.model import Job, RealJob, Result
from pigunit_py.real_run import script as scripts
from pigunit_py.rows.comparison import Rules
from pigunit_py.runtime import launcher
from pigunit_py.runtime.packages import Requirements


class Pig(Caller):
    """Runs scripts as `pigkit run` does, on real files in the working folder, in a JVM that stays warm.

    The JVM starts at once, and ends with `close()`, the `with` block or Python.
    """

    session: RealSession

    def __init__(
        self,
        mode: str = "local",
        *,
        properties: Mapping[str, object] | None = None,
        requirements: AnyPath | None = None,
        docker: bool = False,
        verbose: bool = False,
    ) -> None:
        """The arguments are the command's -x, -D, --requirements, --docker and -v."""
        if mode not in ("local", "tez_local"):
            raise PigkitError(
                f"Pig() runs in 'local' or 'tez_local', not {mode!r}. For a cluster, use `pigkit run`."
            )
        self.properties = options.params(properties or {})
        packages = Requirements(find(requirements, [Path.cwd()])) if requirements else None
        pig = launcher.Launcher(mode, docker, packages)
        pig.python = self.properties.get("pigkit.python") or pig.python
        super().__init__(RealSession(pig, verbose), Path.cwd)
        self._finalizer = weakref.finalize(self, self.session.close)
        self.session.real.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._finalizer()

    def run(
        self,
        script: AnyPath,
        *,
        params: Mapping[str, object] | None = None,
        param_files: Iterable[AnyPath] | AnyPath = (),
        given: Mapping[str, Iterable[Any] | AnyPath] | None = None,
        schemas: Mapping[str, str] | None = None,
        input: AnyPath | None = None,
        folder: AnyPath | None = None,
        aliases: Iterable[str] = (),
        functions: Iterable[Any] | Mapping[str, Any] = (),
        overwrite: bool = False,
        timeout: float | None = None,
        ordered: bool | None = None,
        tolerance: float | None = None,
    ) -> "RealRun":
        """Runs a script's file, a shipped job, or Pig Latin itself. Its STOREs and commands are real.

        `folder` is the working folder, and `overwrite` the command's --overwrite. The script can call
        the `functions` by their names. The other arguments are the fixture's.
        """
        here = Path.cwd() if folder is None else find(folder, [Path.cwd()]).resolve()
        if not here.is_dir():
            raise PigkitError(f"{here} is a file, where a folder is needed.")
        if not fixture.is_pig_latin(script) and not os.path.isfile(here / script):
            script = scripts.find(os.fspath(script)).absolute()
        job = fixture.new_job(script, [here], params, param_files, given, schemas, input, aliases, True)
        seconds = math.inf if timeout is None else options.timeout(timeout)
        if not isinstance(functions, Mapping):
            functions = {getattr(each, "__name__", repr(each)): each for each in functions}
        return RealRun(self, self.real_job(job, overwrite, functions, seconds), Rules(ordered, tolerance))

    def real_job(
        self, job: Job, overwrite: bool, functions: Mapping[str, Any], timeout: float = math.inf
    ) -> RealJob:
        scripts.check_params(job, "params")
        if "INPUT" in options.with_unread_input(job).params.keys() - job.params.keys():
            # A test's placeholder is `input`. Here, `rmf $INPUT` would delete a real folder of that name.
            job = replace(job, input=self.session.evidence_folder())
        return RealJob(
            **vars(replace(job, timeout=timeout)),
            properties=self.properties,
            overwrite=overwrite,
            functions=self.session.file_of(functions) if functions else None,
        )


class RealRun(Run):
    """A script that has run. Asking for an alias afterwards repeats none of its STOREs or commands."""

    def __init__(self, pig: Pig, job: RealJob, rules: Rules) -> None:
        self._pig = pig  # whose JVM must outlive `Pig().run(...)`
        self._has_run = False
        self._tables: dict[str, Table] = {}
        super().__init__(pig.session, job, rules)

    def __getitem__(self, alias: str) -> Table:  # type: ignore[override]
        if alias not in self._tables:
            self._tables[alias] = Table(alias, self._relation(alias), self)
        return self._tables[alias]

    def _run(self, job: Job) -> Result:
        """Only the first call runs for real. Later ones, made to fetch an alias, change no file."""
        assert isinstance(job, RealJob)
        if not self._has_run:
            self._has_run = True
            return self.session.run(job)
        # Keep the first run's $OUTPUT, since the script may load what it stored there.
        job = replace(job, params={**job.params, "OUTPUT": str(self.output)})
        (alias,) = job.aliases
        return self._pig.session.compute(job, alias, has_run=True)
