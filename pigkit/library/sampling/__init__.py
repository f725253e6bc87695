"""Samples that are the same in every run. Runs on Jython and on Python 3."""
