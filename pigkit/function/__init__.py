"""The decorators, and what they declare. Runs on Jython and on Python 3."""
