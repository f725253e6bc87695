"""Settings that shorten a local run and change no result."""

# Java's serial collector is not among them: it quickens short jobs, but a long one's memory grows sixfold.
LOCAL_PROPERTIES = {
    "pig.jobcontrol.sleep": "5",  # milliseconds between looks at a job; Pig's own choice is 100
}

# Leaves no $py.class files. Pig's own way of adding the working folder to the path fails on an accent.
JYTHON_STARTUP = """
import sys
sys.dont_write_bytecode = True
sys.path.append(sys.getCurrentWorkingDir().encode('utf-8'))
"""

# Keeps what a registered file prints, even while it is being registered, out of the rows on stdout.
JYTHON_PRINTS_TO_STDERR = "sys.stdout = sys.stderr\n"
