"""Shows how rows differ, in a table that stays short however many do."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pigkit.values.pig_text import from_bytes, scalar_text, to_text
from pigunit_py.model import Row
from pigunit_py.rows.equality import ABSENT, Equality
from pigunit_py.rows.typed import unquoted

ROWS_OF_A_KIND = 5
CELL_WIDTH = 40
TABLE_WIDTH = 110
_MOST_TO_SEARCH = 50  # how many rows of each side are searched for pairs that differ in several cells
_EXCEL_QUOTES = "Excel adds such quotes to tab-separated text, where they are data. Save as 'CSV UTF-8'."

_Line = tuple[str, list[str]]


def unequal_rows(
    names: list[str], missing: list[Row], extra: list[Row], totals: tuple[int, int], equality: Equality
) -> str:
    changed, missing, extra = _pair_changed(missing, extra, equality)
    kinds: dict[str, Sequence[Any]] = {"changed": changed, "missing": missing, "extra": extra}
    counts = ", ".join(f"{len(rows):,} {kind}" for kind, rows in kinds.items() if rows)
    hidden = [f"{more:,} more {kind}" for kind, rows in kinds.items() if (more := len(rows[ROWS_OF_A_KIND:]))]
    single = [(kind, row) for kind in ("missing", "extra") for row in kinds[kind][:ROWS_OF_A_KIND]]
    lines = [f"{counts} (expected {count_rows(totals[0])}, got {totals[1]:,})"]
    lines += _table(names, changed[:ROWS_OF_A_KIND], single, equality)
    if hidden:
        lines.append(f"  ... and {', '.join(hidden)}")
    return "\n".join(lines)


def wrong_order(names: list[str], position: int, rows: tuple[Row, Row], equality: Equality) -> str:
    headline = f"the right rows in the wrong order, first at row {position + 1:,}"
    return "\n".join([headline, *_table(names, [rows], [], equality)])


def count_rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


def show(value: Any) -> str:
    """Text is quoted and escaped, so that null, '' and spaces can be told apart."""
    match value:
        case None:
            return "null"
        case str():
            return repr(value)
        case bytes():
            return repr(from_bytes(value)).replace("\\udc", "\\x")
        case tuple():
            return f"({','.join(map(show, value))})"
        case list():
            return f"{{{','.join(map(show, value))}}}"
        case dict():
            return f"[{','.join(f'{show(key)}#{show(each)}' for key, each in value.items())}]"
    return "" if value is ABSENT else scalar_text(value)


def _pair_changed(
    missing: list[Row], extra: list[Row], equality: Equality
) -> tuple[list[tuple[Row, Row]], list[Row], list[Row]]:
    """Pairs each missing row with an extra row that resembles it. Returns the pairs, and the rest of each."""
    if not missing or not extra:
        return [], missing, extra
    lefts, rights = (
        {index: _hashes_without_each_cell(row) for index, row in enumerate(rows)} for rows in (missing, extra)
    )
    pairs: dict[int, int] = {}

    def pair(left: int, right: int) -> None:
        pairs[left] = right
        del lefts[left], rights[right]

    width = len(missing[0])
    # Rows that differ in one cell, last column first, since keys tend to stand at the front.
    for column in reversed(range(width if width > 1 else 0)):
        waiting = defaultdict(list)
        for index, hashes in reversed(rights.items()):
            if len(hashes) == width:
                waiting[hashes[column]].append(index)
        for index, hashes in list(lefts.items()):
            if len(hashes) == width and (partners := waiting.get(hashes[column])):
                pair(index, partners.pop())
    if len(lefts) == len(rights) == 1 and width == 1:
        pair(*lefts, *rights)
    candidates = itertools.product(*(itertools.islice(side, _MOST_TO_SEARCH) for side in (lefts, rights)))
    scored = [
        (list(map(equality.same, missing[left], extra[right])), left, right) for left, right in candidates
    ]
    for alike, left, right in sorted(scored, key=lambda score: -sum(score[0])):
        if left in lefts and right in rights and any(alike) and (alike[0] or 2 * sum(alike) >= len(alike)):
            pair(left, right)
    return (
        [(missing[left], extra[pairs[left]]) for left in sorted(pairs)],
        [missing[index] for index in lefts],
        [extra[index] for index in rights],
    )


def _hashes_without_each_cell(row: Row) -> list[int]:
    hashes = [hash(f"{column} {_rough(cell)}") for column, cell in enumerate(row)]
    total = sum(hashes)
    return [total - each for each in hashes]


def _rough(cell: Any) -> str:
    if cell is ABSENT:
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) else to_text(cell)


def _table(
    names: list[str], changed: list[tuple[Row, Row]], single: list[tuple[str, Row]], equality: Equality
) -> list[str]:
    rows = [*itertools.chain(*changed), *(row for _, row in single)]
    width = max(len(names), *map(len, rows))
    lines: list[_Line] = [("", names + [f"${index}" for index in range(len(names), width)])]
    marked: set[int] = set()
    notes: list[str] = []
    for pair in changed:
        cells = []
        for column, (one, other) in enumerate(zip(*(_padded(row, width) for row in pair))):
            if equality.same(one, other):
                cells.append((_clip(show(one)), _clip(show(other)), ""))
                continue
            texts = _differing_texts(one, other, equality)
            at = next((at for at, (a, b) in enumerate(zip(*texts)) if a != b), min(map(len, texts)))
            notes += [_name_of(text[at]) for text in texts if not text[at : at + 1].isascii()]
            notes += [_EXCEL_QUOTES] if _is_quoted(one, other) or _is_quoted(other, one) else []
            clipped = [_clip(text, at) for text in texts]
            cells.append((clipped[0], clipped[1], "^" * max(1, *map(_width, clipped))))
            marked.add(column)
        lines += zip(("expected", "actual", ""), map(list, zip(*cells)))
    lines += [(kind, [_clip(show(cell)) for cell in _padded(row, width)]) for kind, row in single]
    return _lay_out(lines, marked) + [f"  {note}" for note in dict.fromkeys(notes)]


def _is_quoted(one: Any, other: Any) -> bool:
    """Whether `one` is `other` as Excel would save it."""
    if not isinstance(one, str | bytes) or type(one) is not type(other):
        return False
    plain = to_text(other)
    return unquoted(to_text(one)) == plain and ("," in plain or '"' in plain)


def _differing_texts(one: Any, other: Any, equality: Equality) -> list[str]:
    """The two cells as text. A long bag shows only the tuples that the other lacks."""
    texts = [show(one), show(other)]
    are_bags = isinstance(one, list) and isinstance(other, list)
    if are_bags and not equality.ordered_bags and max(map(len, texts)) > CELL_WIDTH:
        return [
            f"{{{','.join([*(show(bag[index]) for index in left_over), '...'])}}}"
            if len(left_over) < len(bag)
            else text
            for bag, left_over, text in zip((one, other), equality.unmatched(one, other), texts)
        ]
    return texts


def _lay_out(lines: list[_Line], marked: set[int]) -> list[str]:
    """Aligns the table. If it is too wide, the first column and those that differ are kept."""
    widths = [max(map(_width, column)) for column in zip(*(cells for _, cells in lines))]
    columns: list[int] = []
    for column in sorted(range(len(widths)), key=lambda each: each != 0 and each not in marked):
        if len(columns) < 2 or sum(widths[each] + 2 for each in [*columns, column]) <= TABLE_WIDTH:
            columns.append(column)
    columns.sort()
    table = [
        f"  {label:8}  {'  '.join(cells[i] + ' ' * (widths[i] - _width(cells[i])) for i in columns)}".rstrip()
        for label, cells in lines
    ]
    if len(columns) < len(widths):
        differing = len(marked.difference(columns))
        table.append(f"  ({len(widths) - len(columns)} more columns, of which {differing} differ)")
    return table


def _padded(row: Row, width: int) -> Row:
    return row + (ABSENT,) * (width - len(row))


def _clip(text: str, around: int = 0) -> str:
    if len(text) > CELL_WIDTH and around > CELL_WIDTH // 2:
        text = "..." + text[around - CELL_WIDTH // 3 :]
    return text if len(text) <= CELL_WIDTH else text[: CELL_WIDTH - 3] + "..."


def _name_of(character: str) -> str:
    """A note that names a character, since it may look like another or be invisible."""
    return f"'{character}' is U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def _width(text: str) -> int:
    from rich.cells import cell_len  # slow to import, and only a failure needs it

    return cell_len(text)
