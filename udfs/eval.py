"""Functions of single values. A null gives null, and untyped fields are read as text."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("eval.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import as_text, outputSchema, warn
from pigkit.functions.addresses import split_address
from pigkit.functions.dates import parse_millis


@outputSchema("chararray")
def sort_chars(text):
    """The text's characters in order of code point.

    keys = FOREACH people GENERATE ev.sort_chars(local);  -- tgibbs gives bbgist
    """
    if text is None:
        return None
    characters = sorted(as_text(text))
    if characters and ord(characters[-1]) >= 0xE000:  # Jython compares UTF-16, which differs from here up
        characters.sort(key=ord)
    return as_text("").join(characters)


@outputSchema("long")
def date_to_millis(text, pattern=None, zone=None):
    """Milliseconds since 1970, or null with a warning if the date is impossible or unreadable.

    With no pattern, it reads `20130105`, `Jan 5, 2013`, `5 Jan 2013`, `2012-11-28 22:42:00` and ISO 8601,
    and never guesses between day and month. A pattern is Joda's, as in `ToDate`. A time with no offset
    is in `zone`, or else in UTC.

    times = FOREACH events GENERATE ev.date_to_millis(day, 'dd/MM/yyyy', 'Europe/Paris');
    """
    if text is None:
        return None
    millis = parse_millis(text, pattern, zone)
    if millis is None:
        warn("date_to_millis cannot read '%.100s'" % text)
    return millis


@outputSchema("chararray")
def email_local(address):
    """What stands before the last @, or null unless there is text on both sides of one.

    locals = FOREACH people GENERATE ev.email_local(email);  -- Ann@Example.com gives Ann
    """
    return None if address is None else split_address(address)[0]


@outputSchema("chararray")
def email_domain(address):
    """What follows the last @, in lower case, or null unless there is text on both sides of one.

    domains = FOREACH people GENERATE ev.email_domain(email);  -- Ann@Example.com gives example.com
    """
    domain = None if address is None else split_address(address)[1]
    return domain and domain.lower()
