"""Finds the lines that repeat a CSV file's header, as where `cat` has joined files."""

from __future__ import annotations

import csv
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_LINE_ENDS = ("\n", "\r\n", "\r")
_NEXT_LINE = re.compile(r"(?:\r\n?|\n)([^\r\n]+)")


class RepeatedHeaders:
    """Matches the header however its names are quoted, but for one way.

    The CSV storer quotes only where it must, except that it quotes every cell of a row that equals its
    header. Such a line is a row, unless the header or the next line shows that another program wrote it.
    """

    def __init__(self, header: str, separator: str) -> None:
        try:
            names = next(csv.reader([header], delimiter=separator, strict=True))
        except csv.Error:  # a name holds a line break, or the reader is about to refuse the header
            names = []
        between = re.escape(separator)
        escaped = [name.replace('"', '""') for name in names]
        cells = (f'(?:{re.escape(name)}|"{re.escape(inner)}")' for name, inner in zip(names, escaped))
        line = between.join(cells) or re.escape(header)
        self._line = re.compile(rf"(?<![^\r\n])\ufeff?{line}(?![^\r\n])")
        # A pattern that starts with plain text is many times as quick to search for.
        hint = f'"?{between}"?'.join(re.escape(name).replace('"', '"+') for name in names)
        self._hint = re.compile(re.sub(rf'^("\?{re.escape(between)}"\?)+', "", hint))
        self._needless_quotes = re.compile(rf'(?:^|{between})"[^{between}"\ufeff]+"(?:{between}|$)')
        is_storers = not self._needless_quotes.search(header)
        all_quoted = separator.join(f'"{inner}"' for inner in escaped)
        self._stored_row = all_quoted if is_storers and all_quoted != header else None

    def marked(self, texts: Iterable[str], mark: str) -> Iterator[str]:
        """The runs of whole lines, with `mark` at the end of each header."""
        held = ""
        for text in texts:
            text, held = held + text, ""
            if self._stored_row and text.endswith(tuple(self._stored_row + end for end in _LINE_ENDS)):
                start = text.rindex(self._stored_row)
                if text[start - 1 : start] in ("", *_LINE_ENDS):  # it waits for its next line
                    text, held = text[:start], text[start:]
            if self._hint.search(text):
                text = self._line.sub(lambda found: found[0] + mark * self._is_header(found), text)
            yield text
        yield held

    def _is_header(self, found: re.Match[str]) -> bool:
        if found[0] != self._stored_row:
            return True
        following = _NEXT_LINE.match(found.string, found.end())
        line = following[1] if following else ""
        return bool(self._needless_quotes.search(line)) and not self._line.match(line)
