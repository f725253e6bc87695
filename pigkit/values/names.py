"""The names that columns have in files."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from pigkit.schema import Field


def column_names(fields: Sequence[Field]) -> list[str]:
    """A name for each column: `a::x` is `x` where that clashes with no other, and `$2` has none."""
    full = [field.name or f"${position}" for position, field in enumerate(fields)]
    short = [name.rpartition("::")[2] for name in full]
    uses = Counter(short)
    return [name if uses[name] == 1 else long for name, long in zip(short, full)]


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Makes `First Name` and `first_name` alike, since a name in Pig holds no space or dash."""
    return re.sub(r"[\W_]+", "", name).casefold()
