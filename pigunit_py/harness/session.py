"""What the Pig tests of one pytest process share: the engine, the root, and a folder for failures' files."""

import functools
import itertools
import shutil
from pathlib import Path

import pytest

from pigunit_py import settings
from pigunit_py.coverage import python_lines
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.harness import project
from pigunit_py.model import Job, Result, RunError
from pigunit_py.runtime import launcher

COVERAGE = "pigkit-coverage"  # the name of that plugin, whose module is slow to import
_SESSION = pytest.StashKey["Session"]()


class Session:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.root = _project_root(config)
        self._temporary: pytest.TempPathFactory = config._tmp_path_factory  # type: ignore[attr-defined]
        self._numbers = itertools.count(1)

    @classmethod
    def of(cls, config: pytest.Config) -> "Session":
        if _SESSION not in config.stash:
            config.stash[_SESSION] = cls(config)
        return config.stash[_SESSION]

    @functools.cached_property
    def engine(self) -> Engine:
        pig = launcher.choose(self.config.option.pig_docker, settings.mode_for_tests())
        visible = [self.root, self._temporary.getbasetemp()]
        engine = Engine(pig, visible=visible)
        self.config.add_cleanup(engine.close)
        return engine

    def run(self, job: Job) -> Result:
        __tracebackhide__ = True
        try:
            return self._run(job)
        except PigkitError as error:
            if isinstance(error, RunError):
                self._complete(error, job)
            raise error.with_traceback(None) from None  # the engine's frames tell a user nothing

    def _complete(self, error: RunError, job: Job) -> None:
        print(error.printed, end="")
        error.log = self.keep_log(error.log, self.evidence_folder())

    def _run(self, job: Job) -> Result:
        """Repeats what the script and its functions printed, so that pytest shows it if the test fails."""
        with python_lines.counted(self.engine, job) as is_counted:
            result = self.engine.run(job, traces_python=is_counted)
        print(result.printed, end="")
        if recorder := self.config.pluginmanager.get_plugin(COVERAGE):
            recorder.add(self.engine, job, result)
        return result

    def evidence_folder(self) -> Path:
        """A new folder for a failure's log and actual rows, which outlasts the run.

        It is not named after the test, or `pytest.raises(match=...)` could find the test's own words in it.
        """
        folder = self._temporary.getbasetemp() / "pig" / str(next(self._numbers))
        folder.mkdir(parents=True)
        return folder

    def keep_log(self, log: Path, folder: Path) -> Path:
        return Path(shutil.copy(log, folder / "pig.log")) if log.exists() else log

    def shown(self, path: Path) -> str:
        """A path as the user would type it."""
        here = self.config.invocation_params.dir
        return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _project_root(config: pytest.Config) -> Path:
    """Without a configuration file, pytest's root depends on the command line. A checkout's top does not."""
    if config.inipath or config.option.rootdir:
        return config.rootpath
    return project.root_above(config.rootpath) or config.rootpath
