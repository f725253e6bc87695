"""Settings that shorten a local run and change no result."""

# Java's serial collector is left out on purpose: short jobs get faster, but a long job needs far more memory.
LOCAL_PROPERTIES = {
    "pig.jobcontrol.sleep": "5",  # milliseconds between looks at a job; Pig's own choice is 100
    "pigkit.parallel.maps": "true",  # see java/ParallelMaps.java
}

# Jython runs this as it starts. It writes no $py.class files beside the user's modules, and it puts the
# working folder on the path, because Pig's own code for that fails if the folder's name has an accent.
JYTHON_STARTUP = """
import sys
sys.dont_write_bytecode = True
sys.path.append(sys.getCurrentWorkingDir().encode('utf-8'))
"""

# Keeps what a registered file prints, even while it is being registered, out of the rows on stdout.
JYTHON_PRINTS_TO_STDERR = "sys.stdout = sys.stderr\n"

SECONDS_TO_STOP_JOBS = 20  # after an interrupt, before the JVM is killed
