"""Means, spread, quantiles and counts. sketches.py runs on Jython, the rest on Python 3 too."""
