"""Email addresses."""

from __future__ import absolute_import

from pigkit.library import once
from pigkit.type_names import Any, Tuple  # noqa: F401
from pigkit.values import JYTHON, as_text

_MOST_CHARACTERS = 254


def split_address(address):
    # type: (Any) -> Tuple[Any, Any]
    """The parts before and after the last @, or two Nones unless there is text on both sides."""
    local, _, domain = as_text(address).strip().rpartition("@")
    return (local, domain) if local and domain else (None, None)


def is_address(text):
    # type: (Any) -> bool
    """RFC 5322's dot-atom form, with RFC 6531's other scripts, at a domain that has a dot."""
    text = as_text(text).strip()
    return "@" in text and len(text) <= _MOST_CHARACTERS and bool(_matches()(text))


@once
def _matches():
    # type: () -> Any
    some = "++" if JYTHON else "+"  # Java can be told not to backtrack
    atom = r'[^\s\x00-\x1f\x7f"(),.:;<>@\[\\\]]' + some
    letter = r"[^\s\x00-/:-@\[-`{-\x7f]"
    label = "%s(?:-+%s)*" % (letter + some, letter + some)
    pattern = r"^(?=[^@]{1,64}@)%s(?:\.%s)*@(?:%s\.)+(?![0-9]+$)%s$" % (atom, atom, label, label)
    if JYTHON:  # Jython's own `re` takes microseconds to start on each text
        from java.util.regex import Pattern

        return Pattern.compile(pattern, Pattern.UNICODE_CHARACTER_CLASS).asPredicate().test
    import re

    return re.compile(pattern).match
