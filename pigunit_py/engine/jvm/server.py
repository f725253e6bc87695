"""Takes jobs on stdin and answers on stdout, a line of JSON each."""

import sys

from java.io import (
    BufferedReader,
    ByteArrayInputStream,
    FileOutputStream,
    InputStreamReader,
    PrintStream,
)
from java.lang import InterruptedException, Runtime, System, Thread
from java.util.concurrent import LinkedBlockingQueue
from org.apache.commons.io.output import TeeOutputStream
from org.apache.log4j import EnhancedPatternLayout, Level, Logger, LogManager, WriterAppender
from org.json.simple import JSONValue
from org.pigkit.engine import Overlay, ScratchFileSystem
from org.python.core.util.FileUtil import wrap as as_python_file

from . import imports, launches, script
from .java_state import JavaState
from .jython_state import JythonState
from .leftovers import Leftovers, release_java_classes

MYPY = False
if MYPY:
    from typing import Any, Dict  # noqa: F401

# A process that a UDF starts may share our stdout, so answers are marked.
_MARK = "\npigkit-engine "
_LOG_PATTERN = "%d [%t] %-5p %c - %m%n"


class _Channel(object):
    def __init__(self):
        # type: () -> None
        self.reader = BufferedReader(InputStreamReader(getattr(System, "in"), "UTF-8"))
        self.writer = PrintStream(System.out, True, "UTF-8")
        self.inbox = LinkedBlockingQueue()
        System.setIn(ByteArrayInputStream([]))
        sys.stdin = as_python_file(getattr(System, "in"))

    def send(self, message):
        # type: (Dict[str, Any]) -> None
        self.writer.println(_MARK + JSONValue.toJSONString(message))

    def ask(self, message):
        # type: (Dict[str, Any]) -> Any
        self.send(message)
        answer = JSONValue.parse(self.inbox.take())
        if answer is None:
            raise InterruptedException("The test gave up this script")
        return answer

    def listen_until_closed(self):
        # type: () -> None
        for line in iter(self.reader.readLine, None):
            self.inbox.put(line)


class TestProfile(object):
    """Keeps every change inside the scratch folder. real.py has the profile for real runs."""

    # Only this logger says that an input path is missing.
    informing_loggers = ("org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob",)  # type: Any

    def start(self):
        # type: () -> None
        launches.confine_file_systems()

    def run(self, job, channel):
        # type: (Any, _Channel) -> Dict[str, Any]
        return script.run(job, channel)

    def exit(self):
        # type: () -> None
        Runtime.getRuntime().halt(0)


def main(scratch, profile=None):
    # type: (str, Any) -> None
    profile = profile or TestProfile()
    sys.path_hooks.insert(0, imports.path_hook)
    channel = _Channel()
    Thread(lambda: _serve(channel, scratch, profile)).start()
    channel.listen_until_closed()
    profile.exit()


def _serve(channel, scratch, profile):
    # type: (_Channel, str, TestProfile) -> None
    stderr = sys.stderr
    try:
        profile.start()
        java, jython, leftovers = JavaState(System.getProperty("python.path")), JythonState(), Leftovers()
        java.restore()
        is_clean = True
        while is_clean:
            channel.send({"ready": True})
            outcome = _run_in_new_thread(JSONValue.parse(channel.inbox.take()), channel, scratch, profile)
            leftovers.end_processes()
            channel.send({"outcome": outcome})
            ran_python = jython.restore()
            is_patched = ran_python and release_java_classes(java.loaders())
            is_clean = not is_patched and not leftovers.has_users_thread()
            java.restore()
        Runtime.getRuntime().halt(0)  # the next test gets a new JVM
    except:  # noqa: E722  # in Jython, nothing narrower catches both Python's errors and Java's
        sys.stderr = stderr
        sys.excepthook(*sys.exc_info())
        Runtime.getRuntime().halt(1)


def _run_in_new_thread(job, channel, scratch, profile):
    # type: (Any, _Channel, str, TestProfile) -> Dict[str, Any]
    shadow = job["folder"] + "/elsewhere"
    ScratchFileSystem.overlay = Overlay(scratch, job["working"], shadow, job["links"], job["own"])
    files = [FileOutputStream(job[name], True) for name in ("stdout", "log", "printed")]
    stdout, stderr = [PrintStream(TeeOutputStream(file, files[2]), True, "UTF-8") for file in files[:2]]
    log = PrintStream(files[1], True, "UTF-8")
    System.setProperty("pig.udf.scripting.log.dir", job["folder"])  # for streaming_python
    System.setOut(stdout)
    System.setErr(stderr)
    sys.stdout, sys.stderr = as_python_file(stdout, "w", 0), as_python_file(stderr, "w", 0)
    LogManager.resetConfiguration()
    Logger.getRootLogger().setLevel(Level.WARN)
    for name in profile.informing_loggers:
        Logger.getLogger(name).setLevel(Level.INFO)
    Logger.getRootLogger().addAppender(
        WriterAppender(EnhancedPatternLayout(job.get("log_pattern") or _LOG_PATTERN), log)
    )
    outcome = {}  # type: Dict[str, Any]
    thread = Thread(lambda: outcome.update(profile.run(job, channel)), "main")
    thread.start()
    thread.join()
    stdout.close()
    stderr.close()
    return outcome
