"""The parts of scripts/kmeans.py and canopy.py. jobs.py runs on Jython, the rest on Python 3 too."""
