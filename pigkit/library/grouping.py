"""The key by which scripts/macros.pig groups rows."""

from pigkit import outputSchema
from pigkit.library.comparing import canonical
from pigkit.type_names import Any  # noqa: F401
from pigkit.values import Text


@outputSchema("chararray", untyped="bytes", joda=True)
def group_key(*values):
    # type: (*Any) -> Any
    """Text that is the same exactly where the values are equal.

    Pig picks a key's reducer by Java's hash code, which differs for one instant in two time zones, and for
    1.0 and 1.00. Its own GROUP can therefore make several groups of one key.
    """
    return Text(repr(canonical(values)))
