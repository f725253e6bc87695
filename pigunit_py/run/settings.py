"""Settings that shorten a local run and change no result."""

import os
import re

from pigunit_py.runtime import java

LOCAL_PROPERTIES = {
    "pig.jobcontrol.sleep": "5",  # milliseconds between looks at a job; Pig's own choice is 100
}

# Leaves no $py.class files. Pig's own way of adding the working folder to the path fails on an accent.
JYTHON_STARTUP = """
import sys
sys.dont_write_bytecode = True
sys.path.append(sys.getCurrentWorkingDir().encode('utf-8'))
"""


def java_options() -> list[str]:
    """With few cores, the threads of Java's usual collector take turns from the task and the compiler."""
    # The serial one keeps a third of the heap for new objects, so a heap that the user sized may not suffice.
    is_sized = re.search(r"-Xmx|-XX:Max(Heap|RAM)", java.users_options())
    return java.serial_collector() if (os.cpu_count() or 1) <= 4 and not is_sized else []
