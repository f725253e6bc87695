"""Deals with what a test leaves behind that cannot be put back: processes, threads and patched Java classes.

Processes are ended. For the others the engine starts a new JVM.
"""

import sys

import jarray
from java.lang import ProcessBuilder, Thread
from org.pigkit.engine import ImportedClasses
from sun.misc import Signal  # type: ignore[import-not-found]

from pigkit.type_names import Any, List  # noqa: F401

from . import internals

# The JVM leads a process group, which also holds the orphans of a test's commands. This signal ends any
# program that does not expect it, so it can go to the whole group, where SIGKILL would end the JVM too.
_SIGNAL = "VTALRM"
_SENDER = "trap '' %s; while read _; do kill -s %s 0; echo; done" % (_SIGNAL, _SIGNAL)
_MILLISECONDS_TO_END = 200
_JAVA = ("java.", "javax.", "jdk.", "sun.", "com.sun.")
_PLATFORM = ("org.apache.", "org.pigkit.", "com.google.", "io.netty.")


class Leftovers(object):
    def __init__(self):
        # type: () -> None
        Signal.handle(Signal(_SIGNAL), lambda _: None)  # commands would inherit an ignored signal
        self.sender = ProcessBuilder(["sh", "-c", _SENDER]).start()
        self.group = Thread.currentThread().getThreadGroup()
        self.known_threads = set(self._threads())

    def end_processes(self):
        # type: () -> None
        self.sender.getOutputStream().write(ord("\n"))
        self.sender.getOutputStream().flush()
        self.sender.getInputStream().read()

    def has_users_thread(self):
        # type: () -> bool
        """Whether a thread that neither Pig nor Hadoop owns is still running, after a moment's wait."""
        threads = self._threads()
        for thread in threads:
            if thread not in self.known_threads and not _is_platform_thread(thread):
                thread.join(_MILLISECONDS_TO_END)
                if thread.isAlive() and not _is_platform_thread(thread):
                    return True
        self.known_threads = set(threads)
        return False

    def _threads(self):
        # type: () -> List[Any]
        threads = jarray.zeros(2 * self.group.activeCount(), Thread)
        return list(threads[: self.group.enumerate(threads)])


def _is_platform_thread(thread):
    # type: (Any) -> bool
    """Whether the thread belongs to Pig, Hadoop or their libraries.

    A thread with only Java's own frames does not: it may be an idle pool or timer that has yet to run the
    user's code.
    """
    classes = [frame.getClassName() for frame in thread.getStackTrace()]
    others = [name for name in classes if not name.startswith(_JAVA)]
    if not others:
        return bool(thread.getName().startswith("ForkJoinPool.commonPool"))  # Java's own, which Hadoop uses
    return all(name.startswith(_PLATFORM) for name in others)


def release_java_classes(loaders):
    # type: (List[Any]) -> bool
    """Makes Jython forget the classes of these loaders. Returns whether Python code patched any other."""
    top = sys.packageManager.topLevelPackage  # type: ignore[attr-defined]
    return bool(ImportedClasses.release(top, loaders, internals.PATCHED_NAMES))
