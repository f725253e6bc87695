"""What authors of Pig functions, loaders and storers import. Runs on Jython 2.7 and CPython 3.9+."""

import sys

if sys.version_info >= (3,):  # Jython has no part in loaders and storers
    from pigkit.streams import loader as loader
    from pigkit.streams import storer as storer
