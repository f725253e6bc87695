"""What authors of Pig functions, loaders and storers import. Runs on Jython 2.7 and CPython 3.9+."""
