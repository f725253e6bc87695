"""The profile for real runs, in the user's own folder.

A job either changes real files, under the rules of `pigkit run`, or is a preview, which only computes rows.
"""

import re
import sys

from java.io import File
from java.lang import Runtime, System, Throwable
from java.net import URLClassLoader
from org.apache.hadoop.fs import FileSystem
from org.apache.pig.newplan.logical.relational import LOForEach, LOLoad, LOStore
from org.pigkit.engine import BatchStorer
from org.pigkit.run import Main, Stores

from . import internals, launches, messages, script, server
from .aliases import Server

MYPY = False
if MYPY:
    from typing import Any, List  # noqa: F401

_STORE = re.compile(r"\s*store\b", re.IGNORECASE)
_STAGING = re.compile(r"\.pigkit-([^/]+)/new/\1$")  # where a job writes under `overwrite`


def main(scratch):
    # type: (str) -> None
    server.main(scratch, _RealProfile())


class _RealProfile(object):
    informing_loggers = ("org",)

    def start(self):
        # type: () -> None
        # Pig's own code for this fails if the folder's name has an accent.
        sys.path.append(sys.getCurrentWorkingDir().encode("utf-8"))  # type: ignore[attr-defined]
        library = File(System.getProperty("python.path")).toURI().toURL()
        BatchStorer.library = URLClassLoader([library])
        FileSystem.getFileSystemClass("file", None)  # Hadoop now finds its own file systems
        self.file_systems = dict(internals.FILE_SYSTEMS)

    def handle(self, job, channel):
        # type: (Any, Any) -> Any
        if not isinstance(job, messages.Run):
            launches.confine_file_systems()
            return server.HANDLERS[type(job)](job, channel)
        failed_jobs = []  # type: List[Any]

        def new_launches(*arguments):
            # type: (*Any) -> _Launches
            watcher = _Launches(*arguments)
            watcher.options, watcher.failed_jobs = job.real, failed_jobs
            return watcher

        grunt = _SkippingGrunt if job.real.skips_changes else _PreviewGrunt if job.real.is_preview else _Grunt
        Main.sendTasksPrintsToStderr()
        if not job.real.is_embedded:
            sys.stdout = sys.stderr  # for what a registered file prints
        FileSystem.closeAll()
        if job.real.is_preview:
            launches.confine_file_systems()
        else:
            internals.FILE_SYSTEMS.putAll(self.file_systems)
            Stores.begin(job.real.guard_settings)
        try:
            report = script.run(job, channel, (new_launches, _Server, grunt))
        finally:
            Stores.end()
        report.failed |= bool(failed_jobs)
        return report

    def exit(self):
        # type: () -> None
        Runtime.getRuntime().exit(0)  # unlike `halt`, this lets Stores remove half-written output


class _Launches(launches.Launches):
    options = None  # type: Any
    failed_jobs = None  # type: Any

    def may_set(self, key):
        # type: (str) -> bool
        return launches.Launches.may_set(self, key) if self.options.is_preview else True

    def before(self, plan):
        # type: (Any) -> List[messages.Stored]
        if self.options.first_rows is not None:
            _read_only_the_start(plan, self.options.first_rows)
        stores = launches.Launches.before(self, plan)
        for store in stores:
            store.location = _STAGING.sub(r"\1", store.location)
        return [store for store in stores if store.location.startswith(("/", "file:"))]

    def after(self, stores, stats):
        # type: (List[messages.Stored], Any) -> None
        try:
            launches.Launches.after(self, stores, stats)
        except Throwable as error:
            if not self.options.is_embedded:
                raise
            self.failed_jobs.append(error)  # the script may look at `isSuccessful()`, and go on


def _read_only_the_start(plan, rows):
    # type: (Any, int) -> None
    """Where each loaded row gives one row of a preview, the loader can stop early.

    A LIMIT would do that too, but would sort the rows that it lets through.
    """
    steps = list(plan.getOperators())
    loads = [step for step in steps if isinstance(step, LOLoad)]
    stores = [step for step in steps if isinstance(step, LOStore)]
    one_to_one = [
        step
        for step in steps
        if isinstance(step, LOForEach) and not any(step.getInnerPlan().getSinks()[0].getFlattenFlags())
    ]
    is_chain = len(loads) == len(stores) == 1 and len(one_to_one) == len(steps) - 2
    if is_chain and isinstance(stores[0].getStoreFunc(), BatchStorer):
        loads[0].setLimit(rows)


class _Server(Server):
    def __init__(self, context, job, *rest):
        # type: (Any, Any, *Any) -> None
        Server.__init__(self, context, job, *rest)
        most = 2**62 if job.real.first_rows is None else job.real.first_rows
        self.storer = "org.pigkit.engine.BatchStorer('%d')" % most
        self.skips_changes = job.real.skips_changes
        self.end_of_replay = job.real.end_of_replay  # None once it has been passed

    def registerQuery(self, text, line):
        # type: (str, int) -> None
        if text.strip() == self.end_of_replay:
            self.executeBatch()
            self.end_of_replay = None
        elif not (self.skips_changes and _STORE.match(text)):
            Server.registerQuery(self, text, line)

    def _store(self, statement, definition):
        # type: (Any, Any) -> None
        """No rows can be kept beside a STORE that will not run."""
        if not (self.skips_changes or self.end_of_replay):
            Server._store(self, statement, definition)

    def executeBatch(self, parse=True):
        # type: (bool) -> Any
        if not (self.skips_changes or self.end_of_replay):
            return Server.executeBatch(self, parse)
        self.parseAndBuild()
        internals.MARK_STORES_AS_DONE.invoke(self.getCurrentDAG(), [])  # STOREs inside macros
        return []


class _Grunt(script.Grunt):
    def processExplain(self, *arguments):
        # type: (*Any) -> None
        with self.server.untouched():
            self.super__processExplain(*arguments)


def _skip(*arguments):
    # type: (*Any) -> None
    pass


class _PreviewGrunt(script.Grunt):
    """Passes over the commands that print, or that go around Hadoop's file system."""

    def __init__(self, text, server, *rest):
        # type: (str, _Server, *Any) -> None
        script.Grunt.__init__(self, text, server, *rest)
        # A script that this one starts gets a parser of Pig's own, which can only refuse them.
        server.getPigContext().getProperties().put("pig.blacklist", "sh,explain,illustrate")

    processDump = processDescribe = processIllustrate = processCat = processLS = _skip
    processExplain = _skip  # type: Any
    processShCommand = processSQLCommand = processKill = _skip


class _SkippingGrunt(_PreviewGrunt):
    """Also passes over the commands that change files."""

    processMove = processCopy = processCopyToLocal = processCopyFromLocal = _skip
    processMkdir = processRemove = processFsCommand = _skip
