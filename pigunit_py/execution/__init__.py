"""Runs one script in a JVM of its own, showing results and progress in place of the log."""
