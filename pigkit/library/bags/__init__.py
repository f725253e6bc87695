"""Joining, cutting and set operations on bags. Runs on Jython and on Python 3."""
