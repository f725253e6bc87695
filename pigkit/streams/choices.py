"""Checks the values of the options that several loaders and storers share. Each raises StreamError."""

from __future__ import annotations

from pigkit.streams.errors import StreamError


def one_of(option: str, value: str, *allowed: str) -> str:
    """The value, if it is allowed. An empty one among those stands for an option that was not given."""
    if value not in allowed:
        *others, last = map(repr, filter(None, allowed))
        raise StreamError(f"{option} is {', '.join(others)} or {last}, not '{value}'")
    return value


def check_order(order: str) -> str | None:
    """The value of a `date_order` option, as the parsers in pigkit.values.times take it."""
    if order.lower() not in ("", "dmy", "mdy"):
        raise StreamError(f"date_order is dmy (day first) or mdy (month first), not '{order}'")
    return order.lower() or None


def separator_of(option: str) -> str:
    """The character that a `separator=` option means."""
    separator = "\t" if option.lower() in ("tab", "\\t") else option
    if len(separator) != 1 or separator.isalnum() or separator in '"\r\n.+-':
        raise StreamError(f"the separator is one character, such as , or ; or the word tab; not '{option}'")
    return separator
