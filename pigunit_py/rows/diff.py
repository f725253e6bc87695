"""Shows how rows differ, in a table that stays short however many do."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
    changed, missing, extra = pair_changed(missing, extra, equality)
    kinds: dict[str, Sequence[Any]] = {"changed": changed, "missing": missing, "extra": extra}
    counts = ", ".join(f"{len(rows):,} {kind}" for kind, rows in kinds.items() if rows)
    hidden = [f"{more:,} more {kind}" for kind, rows in kinds.items() if (more := len(rows[ROWS_OF_A_KIND:]))]
    single = [(kind, row) for kind in ("missing", "extra") for row in kinds[kind][:ROWS_OF_A_KIND]]
    lines = [f"{counts} (expected {count_rows(totals[0])}, got {totals[1]:,})"]
    lines += table(names, changed[:ROWS_OF_A_KIND], single, equality)
    if hidden:
        lines.append(f"  ... and {', '.join(hidden)}")
    return "\n".join(lines)


def wrong_order(names: list[str], position: int, rows: tuple[Row, Row], equality: Equality) -> str:
    headline = f"the right rows in the wrong order, first at row {position + 1:,}"
    return "\n".join([headline, *table(names, [rows], [], equality)])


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


def pair_changed(
    missing: list[Row], extra: list[Row], equality: Equality
) -> tuple[list[tuple[Row, Row]], list[Row], list[Row]]:
    """Pairs each missing row with an extra row that resembles it. Returns the pairs, and the rest of each."""
    lefts, rights, pairs = dict(enumerate(missing)), dict(enumerate(extra)), {}
    for left, right in itertools.chain(_one_cell_apart(lefts, rights), _most_alike(lefts, rights, equality)):
        if left in lefts and right in rights:
            pairs[left] = lefts.pop(left), rights.pop(right)
    return [pairs[left] for left in sorted(pairs)], list(lefts.values()), list(rights.values())


def _one_cell_apart(lefts: dict[int, Row], rights: dict[int, Row]) -> Iterator[tuple[int, int]]:
    """Last column first, since keys tend to stand at the front. The caller removes the rows that it pairs."""
    sides = [{at: _hashes_without_each_cell(row) for at, row in side.items()} for side in (lefts, rights)]
    width = len(lefts.get(0, ()))
    if width == 1 and not len(lefts) == len(rights) == 1:
        return
    for column in reversed(range(width)):
        waiting = defaultdict(list)
        for right in (at for at, row in reversed(rights.items()) if len(row) == width):
            waiting[sides[1][right][column]].append(right)
        for left, row in list(lefts.items()):
            if len(row) == width and (partners := waiting.get(sides[0][left][column])):
                yield left, partners.pop()


def _most_alike(
    lefts: dict[int, Row], rights: dict[int, Row], equality: Equality
) -> Iterator[tuple[int, int]]:
    """Rows that share their first cell or half of their cells, the most alike first."""
    pairs = itertools.product(*(itertools.islice(side, _MOST_TO_SEARCH) for side in (lefts, rights)))
    alike = {(left, right): list(map(equality.same, lefts[left], rights[right])) for left, right in pairs}
    for pair, cells in sorted(alike.items(), key=lambda each: -sum(each[1])):
        if any(cells) and (cells[0] or 2 * sum(cells) >= len(cells)):
            yield pair


def _hashes_without_each_cell(row: Row) -> list[int]:
    hashes = [hash(f"{column} {_rough(cell)}") for column, cell in enumerate(row)]
    total = sum(hashes)
    return [total - each for each in hashes]


def _rough(cell: Any) -> str:
    if cell is ABSENT:
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) else to_text(cell)


def table(
    names: list[str],
    changed: list[tuple[Row, Row]],
    single: list[tuple[str, Row]],
    equality: Equality,
    labels: tuple[str, str] = ("expected", "actual"),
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
            else:
                cells.append(_marked_cells(one, other, equality, notes))
                marked.add(column)
        lines += zip((*labels, ""), map(list, zip(*cells)))
    lines += [(kind, [_clip(show(cell)) for cell in _padded(row, width)]) for kind, row in single]
    return _lay_out(lines, marked) + [f"  {note}" for note in dict.fromkeys(notes)]


def _marked_cells(one: Any, other: Any, equality: Equality, notes: list[str]) -> tuple[str, str, str]:
    """Two cells that differ, and the marks below them. Adds to `notes` what is hard to see."""
    texts = _differing_texts(one, other, equality)
    at = next((at for at, (a, b) in enumerate(zip(*texts)) if a != b), min(map(len, texts)))
    notes += [_name_of(text[at]) for text in texts if not text[at : at + 1].isascii()]
    notes += [_EXCEL_QUOTES] if _is_quoted(one, other) or _is_quoted(other, one) else []
    first, second = (_clip(text, at) for text in texts)
    return first, second, "^" * max(1, _width(first), _width(second))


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
    laid_out = [
        f"  {label:8}  {'  '.join(cells[i] + ' ' * (widths[i] - _width(cells[i])) for i in columns)}".rstrip()
        for label, cells in lines
    ]
    if len(columns) < len(widths):
        differing = len(marked.difference(columns))
        laid_out.append(f"  ({len(widths) - len(columns)} more columns, of which {differing} differ)")
    return laid_out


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
