"""The parts of scripts/kmeans.py and scripts/canopy.py."""
