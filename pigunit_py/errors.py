"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class PigkitError(Exception):
    """A problem that the user can mend. Its message is shown without a traceback."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_lower_case = {each.lower(): each for each in sorted(known)}
    if nearest := difflib.get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Known names: {', '.join(by_lower_case.values()) or 'none'}."
