"""Takes jobs on stdin and answers on stdout, a line of JSON each."""

import sys

from com.sun.management import OperatingSystemMXBean  # type: ignore[import-not-found]
from java.io import (
    BufferedReader,
    ByteArrayInputStream,
    FileOutputStream,
    InputStreamReader,
    PrintStream,
)
from java.lang import InterruptedException, Runtime, System, Thread
from java.lang.management import ManagementFactory
from java.util.concurrent import LinkedBlockingQueue
from org.apache.commons.io.output import TeeOutputStream
from org.apache.log4j import EnhancedPatternLayout, Level, Logger, LogManager, WriterAppender
from org.json.simple import JSONValue
from org.pigkit.engine import Overlay, ScratchFileSystem
from org.python.core.util.FileUtil import wrap as as_python_file

from pigkit.type_names import Any  # noqa: F401

from . import describing, imports, launches, messages, script
from .java_state import JavaState
from .jython_state import JythonState
from .leftovers import Leftovers, release_java_classes


class Channel(object):
    def __init__(self):
        # type: () -> None
        self.reader = BufferedReader(InputStreamReader(getattr(System, "in"), "UTF-8"))
        self.writer = PrintStream(System.out, True, "UTF-8")
        self.inbox = LinkedBlockingQueue()
        System.setIn(ByteArrayInputStream([]))
        sys.stdin = as_python_file(getattr(System, "in"))

    def send(self, message):
        # type: (messages.Message) -> None
        self.writer.println("\n" + messages.MARK + JSONValue.toJSONString(messages.to_json(message)))

    def receive(self):
        # type: () -> Any
        return messages.from_json(JSONValue.parse(self.inbox.take()))

    def ask(self, question):
        # type: (messages.Message) -> Any
        self.send(question)
        answer = self.receive()
        if isinstance(answer, messages.GiveUp):
            raise InterruptedException("The test gave up this script")
        return answer

    def listen_until_closed(self):
        # type: () -> None
        for line in iter(self.reader.readLine, None):
            self.inbox.put(line)


# For each kind of request, a function of the request and the channel that returns the Reply.
HANDLERS = {
    messages.Run: script.run,
    messages.Describe: describing.describe,
    messages.Parse: lambda request, channel: describing.parse(request),
}  # type: Any


class TestProfile(object):
    """Keeps every change inside the scratch folder. real.py has the profile for real runs."""

    # Only this logger says that an input path is missing.
    informing_loggers = ("org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob",)  # type: Any

    def start(self):
        # type: () -> None
        launches.confine_file_systems()

    def handle(self, request, channel):
        # type: (Any, Channel) -> messages.Reply
        return HANDLERS[type(request)](request, channel)  # type: ignore[no-any-return]

    def exit(self):
        # type: () -> None
        Runtime.getRuntime().halt(0)


def main(scratch, profile=None):
    # type: (str, Any) -> None
    profile = profile or TestProfile()
    sys.path_hooks.insert(0, imports.path_hook)
    channel = Channel()
    Thread(lambda: _serve(channel, scratch, profile)).start()
    channel.listen_until_closed()
    profile.exit()


def _serve(channel, scratch, profile):
    # type: (Channel, str, Any) -> None
    stderr = sys.stderr
    try:
        profile.start()
        java, jython, leftovers = JavaState(System.getProperty("python.path")), JythonState(), Leftovers()
        java.restore()
        ready, is_clean = _ready(), True
        while is_clean:
            channel.send(ready)
            reply = _handle_in_new_thread(channel.receive(), channel, scratch, profile)
            leftovers.end_processes()
            channel.send(reply)
            ran_python = jython.restore()
            is_patched = ran_python and release_java_classes(java.loaders())
            is_clean = not is_patched and not leftovers.has_users_thread()
            java.restore()
        Runtime.getRuntime().halt(0)  # the next test gets a new JVM
    except:  # noqa: E722  # in Jython, nothing narrower catches both Python's errors and Java's
        sys.stderr = stderr
        sys.excepthook(*sys.exc_info())
        Runtime.getRuntime().halt(1)


def _ready():
    # type: () -> messages.Ready
    runtime = Runtime.getRuntime()
    memory = OperatingSystemMXBean.getTotalPhysicalMemorySize(ManagementFactory.getOperatingSystemMXBean())
    return messages.Ready(cores=runtime.availableProcessors(), memory=memory, heap=runtime.maxMemory())


def _handle_in_new_thread(request, channel, scratch, profile):
    # type: (messages.Request, Channel, str, Any) -> messages.Reply
    shadow = request.folder + "/elsewhere"
    ScratchFileSystem.overlay = Overlay(scratch, request.working, shadow, request.links, request.own)
    names = (messages.STDOUT, request.log, messages.PRINTED)
    files = [FileOutputStream("%s/%s" % (request.folder, name), True) for name in names]
    stdout, stderr = [PrintStream(TeeOutputStream(file, files[2]), True, "UTF-8") for file in files[:2]]
    log = PrintStream(files[1], True, "UTF-8")
    System.setProperty("pig.udf.scripting.log.dir", request.folder)  # for streaming_python
    System.setOut(stdout)
    System.setErr(stderr)
    sys.stdout, sys.stderr = as_python_file(stdout, "w", 0), as_python_file(stderr, "w", 0)
    LogManager.resetConfiguration()
    Logger.getRootLogger().setLevel(Level.WARN)
    for name in profile.informing_loggers:
        Logger.getLogger(name).setLevel(Level.INFO)
    Logger.getRootLogger().addAppender(WriterAppender(EnhancedPatternLayout(request.log_pattern), log))
    replies = [messages.Reply()]
    thread = Thread(lambda: replies.append(profile.handle(request, channel)), "main")
    thread.start()
    thread.join()
    stdout.close()
    stderr.close()
    return replies[-1]
