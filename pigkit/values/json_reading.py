"""Reads JSON: one value, or the items of an array of any size. Numbers keep their digits."""

from __future__ import annotations

import codecs
import json
import re

from pigkit.type_names import Any, Iterable, Iterator
from pigkit.values import Misfit
from pigkit.values.scalars import SCALARS, Written

MAX_ITEM = 256 << 20  # characters in one item of an array
_SPACE = re.compile(r"[ \t\r\n]*")
_LONGEST_WORD = len("-Infinity")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ValueError("an object has the same key twice")
    return entries


def _decoder(unique_keys: bool) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_float=Written,
        parse_int=lambda digits: int(digits) if len(digits) < 100 else SCALARS["biginteger"](digits),
        parse_constant=lambda word: float(word) if word == "NaN" else Written(word),
        object_pairs_hook=_unique if unique_keys else None,
    )


_DECODERS = {False: _decoder(False), True: _decoder(True)}


def read_json(text: str, unique_keys: bool = False) -> Any:
    """Raises Misfit. Where a key comes twice, the last one counts, unless `unique_keys` refuses that."""
    try:
        return _DECODERS[unique_keys].decode(text)
    except json.JSONDecodeError as error:
        raise Misfit(f"not JSON at character {error.colno}: {error.msg}") from None
    except ValueError as error:
        raise Misfit(str(error)) from None
    except RecursionError:
        raise Misfit("the JSON is nested too deeply") from None


def array_items(chunks: Iterable[bytes], unique_keys: bool = False) -> Iterator[tuple[int, int, Any]]:
    """The line, the size and the value of each item of an array, or of several arrays in a row.

    Only one item is held at a time. Raises ValueError, with a message that starts with the line.
    """
    window = _Window(chunks, _DECODERS[unique_keys])
    try:
        while window.peek():
            window.take("[")
            mark = window.take("]") if window.peek() == "]" else ","
            while mark == ",":
                window.peek()
                yield (window.line, *window.value())
                mark = window.take(",]")
    except ValueError as error:
        raise ValueError(f"line {window.line}: {error}") from None


class _Window:
    """The part of a file's text that has been read but not yet parsed, from `at` on."""

    def __init__(self, chunks: Iterable[bytes], decoder: json.JSONDecoder) -> None:
        self.texts = codecs.iterdecode(chunks, "utf-8-sig")
        self.decode = decoder.raw_decode
        self.text, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        while True:
            self._move(_SPACE.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def take(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            found = repr(mark) if mark else "the end of the file"
            raise ValueError(f"not JSON: expected {' or '.join(marks)} but found {found}")
        self.at += 1
        return mark

    def value(self) -> tuple[int, Any]:
        while True:
            try:
                value, end = self.decode(self.text, self.at)
            except json.JSONDecodeError as error:
                may_go_on = error.pos > len(self.text) - _LONGEST_WORD or error.msg.startswith("Unterminated")
                if not (may_go_on and self._read_more()):
                    self._move(error.pos)
                    raise ValueError(f"not JSON: {error.msg.removesuffix(' starting at')}") from None
            except RecursionError:
                raise ValueError("the JSON is nested too deeply") from None
            else:
                # A number may go on in the next chunk.
                if end < len(self.text) - _LONGEST_WORD or not self._read_more():
                    size = end - self.at
                    self._move(end)
                    return size, value

    def _move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        """Doubles the window, so that a long item is parsed only a few times."""
        pieces, size = [self.text[self.at :]], 0
        if len(pieces[0]) > MAX_ITEM:
            raise ValueError(f"an item is longer than {MAX_ITEM >> 20} MB")
        try:
            while size <= len(pieces[0]) and (piece := next(self.texts, "")):
                pieces.append(piece)
                size += len(piece)
        except UnicodeDecodeError as error:
            self.line += "".join(pieces).count("\n") + error.object.count(b"\n", 0, error.start)
            raise ValueError("the text is not UTF-8") from None
        if size:
            self.text, self.at = "".join(pieces), 0
        return bool(size)
