"""Conditions for FILTER. A null gives null, which FILTER drops with or without NOT."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("filters.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import as_text, outputSchema
from pigkit.functions.addresses import is_address
from pigkit.functions.dates import parse_millis

_INFINITY = float("inf")


@outputSchema("boolean")
def is_email(text):
    """Whether the text is one plain address, in any script, such as `ann.lee+pig@example.com`.

    reachable = FILTER people BY f.is_email(email);
    """
    return None if text is None else is_address(text)


@outputSchema("boolean")
def is_number(text):
    """Whether the text is a finite decimal number, such as `-12`, `.5` or `6.02e23`.

    readings = FILTER lines BY f.is_number(reading);
    """
    if text is None:
        return None
    text = as_text(text).strip()
    try:
        return not text.strip("+-.0123456789eE") and abs(float(text)) < _INFINITY
    except ValueError:
        return False


@outputSchema("boolean")
def is_date(text, pattern=None):
    """Whether `date_to_millis` can read the text.

    dated = FILTER events BY f.is_date(day, 'dd/MM/yyyy');
    """
    return None if text is None else parse_millis(text, pattern) is not None
