"""Cuts only some cells out of CSV, yet checks each line's quoting and count of cells. Runs on Python 3."""

from __future__ import annotations

import io
import re
import sys
from functools import lru_cache
from itertools import chain, repeat

_MOST_CELLS = 200  # a longer pattern takes too long to compile
_GREEDY = "*+" if sys.version_info >= (3, 11) else "*"  # possessive matching is faster


def pick_cells(
    text: str, separator: str, width: int, picked: list[int], quoted_empty: str
) -> tuple[list[str], list[int], bool] | None:
    """Some cells of each line in one list, their positions, and whether `quoted_empty` stands for any `""`.

    Returns None if cutting every cell would be as fast, or if a line is not one record of `width` cells.
    """
    if width < 2 or ("\r" in text and text.count("\r") != text.count("\r\n")):
        return None
    if '"' not in text:
        return _first_cells(text, separator, width, picked[-1] + 1) if picked[-1] < width // 3 else None
    if not _is_worth_it(text, width, len(picked)):
        return None
    parts = _line_pattern(separator, width, tuple(picked)).split(text)
    stride = len(picked) + 1
    if any(parts[::stride]) or len(parts) // stride != text.count("\n"):
        return None
    del parts[::stride]
    joined = "\n".join(parts)
    if '""' not in joined:
        return joined.replace('"', "").split("\n"), picked, False
    cells = [cell[1:-1].replace('""', '"') or quoted_empty if cell[:1] == '"' else cell for cell in parts]
    return cells, picked, quoted_empty in cells


def _is_worth_it(text: str, width: int, wanted: int) -> bool:
    sample = text[: text.index("\n", min(len(text) - 1, 4096)) + 1]
    quoted_cells = sample.count('"') / 2 / sample.count("\n")  # in a line, on average
    return width <= _MOST_CELLS and (2 * wanted <= width or width / 2 < quoted_cells < width)


def _first_cells(
    text: str, separator: str, width: int, count: int
) -> tuple[list[str], list[int], bool] | None:
    # BytesIO finds line ends several times as fast as split does.
    data = io.BytesIO(text.encode("utf-8", "surrogatepass"))
    lines = list(map(bytes.decode, data, repeat("utf-8"), repeat("surrogatepass")))
    if set(map(str.count, lines, repeat(separator))) != {width - 1}:
        return None
    cells = list(chain.from_iterable(map(str.split, lines, repeat(separator), repeat(count))))
    return cells, list(range(count + 1)), False  # the last is the rest of the line


@lru_cache(maxsize=64)
def _line_pattern(separator: str, width: int, picked: tuple[int, ...]) -> re.Pattern[str]:
    between = re.escape(separator)
    quoted = f'"[^"]{_GREEDY}"'
    # The slow kind of cell, with "" inside, goes last.
    cell = f'{quoted}|[^"{between}\\r\\n]{_GREEDY}|{quoted}(?:{quoted})+'
    cells = (f"({cell})" if at in picked else f"(?:{cell})" for at in range(width))
    return re.compile(f"^{between.join(cells)}\\r?\\n", re.MULTILINE)
