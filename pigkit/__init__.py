"""What authors of Pig functions, loaders and storers import. Runs on Jython 2.7 and CPython 3.9+.

PYTEST_DONT_REWRITE: `pigkit test` imports this package before pytest, which would warn of that.
"""

from __future__ import absolute_import  # Jython is slow to find that an import is not relative

import sys

from pigkit.function.decorators import accumulator as accumulator
from pigkit.function.decorators import algebraic as algebraic
from pigkit.function.decorators import outputSchema as outputSchema
from pigkit.function.decorators import own_namespace as own_namespace
from pigkit.report import count as count
from pigkit.report import warn as warn
from pigkit.values import as_text as as_text

if sys.version_info >= (3,):  # these modules are for Python 3 only
    from pigkit.data_files import data_file as data_file
    from pigkit.streams import loader as loader
    from pigkit.streams import storer as storer
