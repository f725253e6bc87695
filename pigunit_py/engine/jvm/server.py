"""Takes jobs on stdin and answers on stdout, a line of JSON each."""

import sys

from java.io import (
    BufferedReader,
    ByteArrayInputStream,
    File,
    FileOutputStream,
    InputStreamReader,
    PrintStream,
)
from java.lang import InterruptedException, ProcessBuilder, Runtime, System, Thread
from java.util.concurrent import LinkedBlockingQueue
from org.apache.commons.io.output import TeeOutputStream
from org.apache.hadoop.fs import FileUtil
from org.apache.log4j import Level, Logger, LogManager, PatternLayout, WriterAppender
from org.json.simple import JSONValue
from org.pigkit.engine import ScratchFileSystem
from org.python.core.util.FileUtil import wrap as as_python_file

from . import imports, isolation, launches, script

MYPY = False
if MYPY:
    from typing import Any, Dict  # noqa: F401

# A process that a UDF starts may share our stdout, so answers are marked.
_MARK = "\npigkit-engine "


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


def main(scratch):
    # type: (str) -> None
    sys.path_hooks.insert(0, imports.path_hook)
    channel = _Channel()
    Thread(lambda: _serve(channel, scratch)).start()
    channel.listen_until_closed()
    # Our parent is gone, perhaps killed. We lead a process group, which holds any STREAM commands.
    FileUtil.fullyDelete(File(scratch))
    ProcessBuilder(["sh", "-c", "kill -KILL 0"]).start().waitFor()
    Runtime.getRuntime().halt(0)


def _serve(channel, scratch):
    # type: (_Channel, str) -> None
    stderr = sys.stderr
    try:
        launches.confine_file_systems()
        states = [isolation.JythonState(), isolation.JavaState()]  # type: Any
        answer = {"ready": True}  # type: Dict[str, Any]
        while True:
            channel.send(answer)
            for state in states:
                state.restore()
            answer = _run_in_new_thread(JSONValue.parse(channel.inbox.take()), channel, scratch)
    except:  # noqa: E722  # in Jython, nothing narrower catches both Python's errors and Java's
        sys.stderr = stderr
        sys.excepthook(*sys.exc_info())
        Runtime.getRuntime().halt(1)


def _run_in_new_thread(job, channel, scratch):
    # type: (Any, _Channel, str) -> Dict[str, Any]
    ScratchFileSystem.begin(scratch, job["folder"] + "/elsewhere")
    files = [FileOutputStream(job[name], True) for name in ("stdout", "log", "printed")]
    stdout, stderr = [PrintStream(TeeOutputStream(file, files[2]), True, "UTF-8") for file in files[:2]]
    log = PrintStream(files[1], True, "UTF-8")
    System.setOut(stdout)
    System.setErr(stderr)
    sys.stdout, sys.stderr = as_python_file(stdout, "w", 0), as_python_file(stderr, "w", 0)
    LogManager.resetConfiguration()
    Logger.getRootLogger().setLevel(Level.WARN)
    # Only this one says that an input path is missing.
    Logger.getLogger("org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob").setLevel(Level.INFO)
    Logger.getRootLogger().addAppender(WriterAppender(PatternLayout("%d [%t] %-5p %c - %m%n"), log))
    outcome = {}  # type: Dict[str, Any]
    thread = Thread(lambda: outcome.update(script.run(job, channel)), "main")
    thread.start()
    thread.join()
    stdout.close()
    stderr.close()
    return {"outcome": outcome}
