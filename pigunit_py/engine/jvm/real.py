"""The profile for real runs, in the user's own folder.

A job either changes real files, under the rules of `pigkit run`, or is a preview, which only computes rows.
"""

import sys
from functools import partial

from java.lang import Runtime
from org.apache.hadoop.fs import FileSystem
from org.pigkit.run import Main, Stores

from pigkit.type_names import Any, List, Tuple  # noqa: F401

from . import cluster, internals, launches, messages, script, server
from .aliases import Server

_CLUSTER_HANDLERS = {messages.Locate: cluster.locate, messages.Copy: cluster.copy}  # type: Any
# The commands of `fs` that change nothing that a LOAD could read.
_HARMLESS = ("-cat", "-chgrp", "-chmod", "-chown", "-count", "-du", "-get", "-ls", "-mkdir", "-test")


def main(scratch):
    # type: (str) -> None
    server.main(scratch, _RealProfile())


class _RealProfile(object):
    informing_loggers = ("org",)

    def start(self):
        # type: () -> None
        # Pig's own code for this fails if the folder's name has an accent.
        sys.path.append(sys.getCurrentWorkingDir().encode("utf-8"))  # type: ignore[attr-defined]
        FileSystem.getFileSystemClass("file", None)  # Hadoop now finds its own file systems
        self.file_systems = dict(internals.FILE_SYSTEMS)

    def handle(self, job, channel):
        # type: (Any, Any) -> Any
        if type(job) in _CLUSTER_HANDLERS:
            return _CLUSTER_HANDLERS[type(job)](job, channel)
        if type(job) is not messages.Run:
            launches.confine_file_systems()
            return server.HANDLERS[type(job)](job, channel)
        grunt = script.Grunt  # type: Any
        Main.sendTasksPrintsToStderr()
        if not job.real.is_embedded:
            sys.stdout = sys.stderr  # for what a registered file prints
        FileSystem.closeAll()
        if job.real.cluster_folder:
            return _run_on_cluster(job, channel)
        if job.real.is_preview:
            launches.confine_file_systems()
            grunt = _SkippingGrunt if job.real.skips_changes else _PreviewGrunt
        else:
            internals.FILE_SYSTEMS.putAll(self.file_systems)
            Stores.begin(job.real.guard_settings)
        try:
            return script.run(job, channel, _Server, grunt)
        finally:
            Stores.end()

    def exit(self):
        # type: () -> None
        Runtime.getRuntime().exit(0)  # unlike `halt`, this lets Stores remove half-written output


def _run_on_cluster(job, channel):
    # type: (messages.Run, Any) -> messages.Report
    job.properties["pig.temp.dir"] = job.real.cluster_folder
    if not job.real.is_preview:
        return script.run(job, channel)
    captured = []  # type: List[Tuple[str, str]]
    report = script.run(job, channel, partial(cluster.ClusterServer, captured), _ClusterGrunt)
    report.captured = [list(each) for each in captured]  # type: ignore[misc]
    return report


class _Server(Server):
    """Passes over the STOREs of a preview that needs none, and those that an earlier run did."""

    def __init__(self, context, job, stand_ins):
        # type: (Any, messages.Run, Any) -> None
        Server.__init__(self, context, job, stand_ins)
        self.options = job.real
        self.definitions.stores_run = not (job.real.skips_changes or job.real.end_of_replay)
        if job.real.functions:
            self.registerCode(job.real.functions, "python3", None)

    def register_passage(self, passage, line):
        # type: (Any, int) -> None
        if passage.original.strip() == self.options.end_of_replay:
            self.executeBatch()
            self.definitions.stores_run = not self.options.skips_changes
        elif not (self.options.skips_changes and any(each.is_store for each in passage.statements)):
            Server.register_passage(self, passage, line)

    def executeBatch(self, parse=True):
        # type: (bool) -> Any
        if self.definitions.stores_run:
            return Server.executeBatch(self, parse)
        self.parseAndBuild()
        internals.MARK_STORES_AS_DONE.invoke(self.getCurrentDAG(), [])  # STOREs inside macros
        return []


def _skip(*arguments):
    # type: (*Any) -> None
    pass


class _PreviewGrunt(script.Grunt):
    """Passes over the commands that print, or that go around Hadoop's file system."""

    refused = "sh,explain,illustrate"

    def __init__(self, text, server, *rest):
        # type: (str, _Server, *Any) -> None
        script.Grunt.__init__(self, text, server, *rest)
        # A script that this one starts gets a parser of Pig's own, which can only refuse them.
        server.getPigContext().getProperties().put("pig.blacklist", self.refused)

    processDump = processDescribe = processIllustrate = processCat = processLS = _skip
    processExplain = _skip  # type: Any
    processShCommand = processSQLCommand = processKill = _skip


class _SkippingGrunt(_PreviewGrunt):
    """Also passes over the commands that change files."""

    processMove = processCopy = processCopyToLocal = processCopyFromLocal = _skip
    processMkdir = processRemove = processFsCommand = _skip


class _ClusterGrunt(_SkippingGrunt):
    """Tells the server what the commands that it passes over would change."""

    refused = _SkippingGrunt.refused + ",kill,fs,rm,rmf,mv,cp,mkdir,copytolocal,copyfromlocal"

    def processMove(self, *paths):
        # type: (*Any) -> None
        self.processScript(None, False, None, None)  # as before any command, runs the STOREs so far
        self.server.pass_over(paths)

    def processRemove(self, path, options):
        # type: (str, Any) -> None
        self.processMove(path)

    def processCopy(self, source, target):
        # type: (str, str) -> None
        self.processMove(target)

    def processFsCommand(self, words):
        # type: (Any) -> None
        self.processMove(*([] if words[0] in _HARMLESS else words[1:]))

    processCopyFromLocal = processCopy
