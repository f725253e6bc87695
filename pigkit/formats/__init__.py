"""The logic behind the files in loaders/. Python 3.9+, standard library only."""
