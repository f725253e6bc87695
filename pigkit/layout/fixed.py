"""Fixed-width lines, checked and cut a block at a time.

The lines are packed into a grid of equal rows. One position of every line is then a strided slice, and one
field of every line is a single struct call, so no Python runs for each record.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from struct import Struct
from typing import Any, NamedTuple

from pigkit.layout.columns import Column, Place, at
from pigkit.layout.loading import Layout, Request


class _Rule(NamedTuple):
    first: int
    last: int
    allowed: bytes
    complaint: str


class FixedWidth(Layout):
    """Lines in which each column stands at fixed character positions.

    header: how the lines start that are not records, wherever they are in the file.
    shortest: the fewest characters in a record. By default it may end only in the text columns at its end,
        since editors trim trailing spaces.
    longest: the most characters in a record, without trailing spaces. By default, up to the last column.
    marks: {position: the characters that may stand there}, which tells shifted lines and other files apart.
    """

    def __init__(
        self,
        columns: Iterable[Column],
        *,
        header: str | Iterable[str] = (),
        shortest: int | None = None,
        longest: int | None = None,
        marks: Mapping[int, str] | None = None,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__(columns)
        placed = [(column, place) for column in self.columns for place in filter(self.has, column.all_places)]
        if not placed:
            raise ValueError("a fixed-width layout needs a column with a place made by at(first, last)")
        self._encoding = encoding
        self._header = tuple(
            start.encode(encoding) for start in ([header] if isinstance(header, str) else header)
        )
        self._rules = _rules(placed, marks or {})
        self._width = max(_span([place for _, place in placed])[1], *(marks or ()), 1)
        self._longest = longest or self._width
        self._shortest = shortest or _span([at(1, 1), *(place for _, place in placed if place.holds)])[1]
        self._allowed = _allowed_by_index(self._rules)

    def open(self, request: Request, lines_tried: int) -> Iterator[Any] | str:
        source = request.source
        objection = self.objection(source.sample_line)
        later = list(filter(bytes.strip, source.head.splitlines()))[1:lines_tried] if lines_tried > 1 else ()
        if objection and all(map(self.objection, later)):
            return objection
        return source.parse_blocks(lambda lines: self.parse(lines, request), header=self._header)

    def objection(self, line: bytes) -> str | None:
        """Why `line` is neither a record nor a header, or None if it is one."""
        try:
            if not line.startswith(self._header):
                self.check([line])
        except ValueError as error:
            return str(error)
        return None

    def has(self, place: Place) -> bool:
        return place.first is not None

    def cutter(
        self, places: Sequence[Place], date_order: str | None
    ) -> Callable[[bytes | str], Iterable[str]]:
        start = _span(places)[0]
        slices = [slice(first - start, last - start + 1) for first, last in (_span([p]) for p in places)]

        def cut(key: bytes | str) -> Iterable[str]:
            covered = key if isinstance(key, str) else key.decode("ascii")
            return map(covered.replace("\0", " ").__getitem__, slices)

        return cut

    def check(self, lines: list[bytes]) -> tuple[bytes, list[str] | None]:
        """Raises ValueError unless all are well formed.

        Returns the lines' grid, and the decoded lines, which are None if all are ASCII.
        """
        grid, decoded = self._grid(lines), None
        if not grid.isascii():  # positions count characters, which may be several bytes
            decoded = [line.decode(self._encoding) for line in lines]
            lines = [line.encode("ascii", "replace") for line in decoded]
            grid = self._grid(lines)
        lengths = set(map(len, lines))
        if min(lengths) < self._shortest:
            raise ValueError(
                f"the line has {min(lengths)} characters, and a record at least {self._shortest}"
            )
        if max(lengths) > self._longest:
            length = max(map(len, map(bytes.rstrip, lines)))
            if length > self._longest:
                raise ValueError(f"the line has {length} characters, and a record at most {self._longest}")
        width = self._width
        for index, allowed in self._allowed.items():
            if grid[index::width].translate(None, allowed):
                raise ValueError(self._complaint(lines, index))
        return grid, decoded

    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        """The wanted columns of these records. Raises ValueError if any record is bad."""
        grid, decoded = self.check(lines)

        def keys_at(places: Sequence[Place]) -> Sequence[Any]:
            first, last = _span(places)
            if decoded:
                return [line[first - 1 : last] for line in decoded]
            if first == last:  # a string is a sequence of one-character keys
                return grid[first - 1 : len(lines) * self._width : self._width].decode("ascii")
            if key := self._common_key(grid, first, last):
                return [key] * len(lines)
            field = f"{first - 1}x{last - first + 1}s{self._width - last}x"
            keys = list(_repeated(field, len(grid) // self._width).unpack(grid))
            del keys[len(lines) :]
            return keys

        return self._values(keys_at, len(lines), request)

    def _common_key(self, grid: bytes, first: int, last: int) -> bytes | None:
        """The text at these positions if every line has the same, as with a station's name and place."""
        for index in reversed(range(first - 1, last)):  # a number's last digit varies most
            column = grid[index :: self._width]
            if column != column[:1] * len(column):
                return None
        return grid[first - 1 : last]

    def _grid(self, lines: list[bytes]) -> bytes:
        # Compiling a Struct costs more than using it. So the count of lines is rounded up, by repeating the
        # first line, to one whose Struct is likely to be cached.
        step = 1 << max(len(lines).bit_length() - 3, 0)
        filler = [lines[0]] * (-len(lines) % step)
        return _repeated(f"{self._width}s", len(lines) + len(filler)).pack(*lines, *filler)

    def _complaint(self, lines: list[bytes], index: int) -> str:
        return next(
            f"{line[first - 1 : last].decode('ascii', 'replace')!r} at "
            + (f"positions {first}-{last} " if first < last else f"position {first} ")
            + complaint
            for first, last, allowed, complaint in self._rules
            if first <= index + 1 <= last
            for line in lines
            if line[index : index + 1].translate(None, allowed)
        )


def _rules(placed: list[tuple[Column, Place]], marks: Mapping[int, str]) -> list[_Rule]:
    return [
        _Rule(*_span([place]), _allowed(place.characters), f"is not {place.holds} ({column.name})")
        for column, place in placed
        if place.characters
    ] + [_Rule(n, n, _allowed(allowed), f"is not one of {allowed!r}") for n, allowed in marks.items()]


def _allowed_by_index(rules: list[_Rule]) -> dict[int, bytes]:
    allowed: dict[int, bytes] = {}
    for rule in rules:
        for index in range(rule.first - 1, rule.last):
            allowed[index] = bytes(set(rule.allowed).intersection(allowed.get(index, rule.allowed)))
    return allowed


@lru_cache(maxsize=512)
def _repeated(format: str, count: int) -> Struct:
    return Struct(format * count)


def _span(places: Sequence[Place]) -> tuple[int, int]:
    return min(place.first or 1 for place in places), max(place.last or 1 for place in places)


def _allowed(characters: str) -> bytes:
    return characters.encode("ascii", "replace") + b"\0"  # the grid pads short lines with NUL
