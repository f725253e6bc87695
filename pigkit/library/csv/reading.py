"""Reads CSV into declared columns, by the names in its header."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

from pigkit.layout.csv_source import CsvSource
from pigkit.schema import Field
from pigkit.streams import Source, StreamError, WrongFormat
from pigkit.streams.batches import Digits
from pigkit.streams.choices import check_order, one_of, separator_of
from pigkit.type_names import Any, Iterator, Sequence
from pigkit.values import shown
from pigkit.values.cells import column_parser
from pigkit.values.csv_guards import is_guarded, unguarded
from pigkit.values.csv_header import BOM, Header, Lookalikes, Opening, plain_names
from pigkit.values.csv_numbers import DecimalMark
from pigkit.values.csv_records import QUOTINGS, Block, CsvError, Record
from pigkit.values.names import pig_names, positions
from pigkit.values.scalars import NUMBERS, WHOLE_NUMBERS

# One task wrote such a file, so it has one header, on its first line.
_PART_FILE = r"part-([mr]|v\d+-o\d+-r)-\d{5,}\.csv(\.\w+)?"
# How R, Excel and databases write null.
_NULL_WORDS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "None")
_QUOTING_ADVICE = (
    "; if quotes are plain text in this file, give the option 'quoting=none'; if a backslash escapes them, "
    "'quoting=backslash'; if they are right, 'quoting=double'"
)
_parser = lru_cache(maxsize=16384)(column_parser)  # a task may read thousands of files


class CsvReader:
    """One file or split. `options` are those of loaders/csv_file.py."""

    def __init__(self, source: Source, /, **options: Any) -> None:
        self._source, self._options = source, options
        one_of("repeated_headers", options["repeated_headers"], "", "drop", "keep")
        one_of("quoting", options["quoting"], *QUOTINGS)
        self._separator = options["separator"] and separator_of(options["separator"])
        self._date_order = check_order(options["date_order"])
        self._decimal = one_of("decimal", options["decimal"], "", ".", ",")
        self._is_part_file = bool(re.fullmatch(_PART_FILE, source.name))
        self._defaults = source.defaults if source.fields else {}
        self._required = [str(field.name) for field in source.fields if field.name not in self._defaults]
        if options["header"]:
            source.first_line  # noqa: B018  # raises for a split that cannot see the file's start
        self._file = CsvSource(source, options["encoding"])
        self._file.read_ahead()

    def schema(self) -> str | None:
        """The columns that the header names. None for a blank file."""
        if not self._options["header"]:
            raise StreamError("with 'header=false', name the columns: add AS (name:type, ...) to the LOAD")
        header = self._find_header()
        return ", ".join(self._inferred(header.names)) if header else None

    def _inferred(self, cells: list[str]) -> list[str]:
        names = pig_names(cells)
        self._source.check_spellings(dict(zip(names, cells)))
        return names

    def batches(self) -> Iterator[Any]:
        header = self._find_header()
        if header is None:
            return iter(())
        self._header, self._lookalikes = header, Lookalikes(header.names)
        self._is_guarded = self._file.has_bom and is_guarded(header, self._file.head)
        self._at = self._match(header.names)
        self._held = [field for field in self._source.fields if field.name in self._at]
        numbers = [self._at[str(field.name)] for field in self._held if field.type in NUMBERS]
        undeclared = set(range(len(header.names))).difference(self._at.values())
        is_ours = self._is_guarded or self._is_part_file
        self._mark = DecimalMark(header, self._file.head, numbers, undeclared, self._decimal, is_ours)
        used = [at for name, at in self._at.items() if name in self._source.wanted]
        return self._file.batches(
            header, self._parse, self._lookalikes, self._is_row, used, self._options["split"], _QUOTING_ADVICE
        )

    def _find_header(self) -> Header | None:
        options = self._options
        may_have_titles = options["skip_lines"] < 0 and options["header"] and not self._is_part_file
        skip_lines = None if may_have_titles else max(options["skip_lines"], 0)
        quoting = options["quoting"] or "double" * self._is_part_file
        opening = Opening(self._file.head, self._separator, quoting, skip_lines)
        try:
            header = self._header_in(opening)
        except CsvError as error:
            raise WrongFormat(f"{error}; say which with an option, as in '{error.option}'") from None
        if not options["header"]:
            is_short = header and len(header.names) == len(self._required)
            names = [""] * len(self._required if is_short else self._source.fields)
            return Header.absent(header.separator if header else ",", names, opening.skipped, quoting)
        if header and header.record.problem:
            problem = f"{header.record.problem}: {shown(header.record.raw)}"
            raise WrongFormat(f"the header has {problem}{_QUOTING_ADVICE}")
        self._file.count_titles(header.above if header else ())
        return header

    def _header_in(self, opening: Opening) -> Header | None:
        """With 'header=false', the first row stands in for it."""
        if self._source.schema_is_inferred or not self._required:
            return opening.by_shape()
        if self._options["by_position"] or not self._options["header"]:
            widths = len(self._source.fields), len(self._required)
            return opening.by_shape(widths, prefers_comma=self._is_part_file)
        # If no line has the declared names, `_match` says which one the likeliest header lacks.
        return (
            opening.named(lambda cells: all(positions(self._required, cells).values())) or opening.by_shape()
        )

    def _match(self, cells: list[str]) -> dict[str, int]:
        """The position of each column that the file holds. The others come from its folders."""
        names = [str(field.name) for field in self._source.fields]
        if self._options["by_position"] or not self._options["header"]:
            held = self._required if len(cells) == len(self._required) else names
            if len(held) != len(cells):
                raise WrongFormat(f"{len(held)} columns are declared, but the header names {shown(cells)}")
            return {name: at for at, name in enumerate(held)}
        if self._source.schema_is_inferred:
            cells = self._inferred(cells)
            for name in sorted(set(cells) - set(names) - set(self._defaults)):
                advice = "name the columns to read with AS"
                raise WrongFormat(f"the header has a column '{name}' that the first file lacks; {advice}")
        return self._by_name(names, cells)

    def _by_name(self, names: list[str], cells: list[str]) -> dict[str, int]:
        found = positions(names, cells)
        for name, places in found.items():
            if len(places) > 1 or not (places or name in self._defaults):
                raise WrongFormat(
                    f"the header has {'more than one' if places else 'no'} column '{name}': it names "
                    f"{shown(cells)}; to go by position, give 'by_position=true', or 'header=false' if the "
                    "file has no header"
                )
        return {name: places[0] for name, places in found.items() if places}

    def _parse(self, block: Block) -> dict[str, Any]:
        columns = {}
        for field in self._source.fields:
            name = str(field.name)
            if name in self._source.wanted and name in self._at:
                columns[name] = self._column(block, field)
            elif name in self._source.wanted:
                columns[name] = _parser(field, self._date_order)([self._defaults[name] or ""]) * len(block)
        return columns or {"": block}  # with no column wanted, this gives the count of rows

    def _column(self, block: Block, field: Field) -> Any:
        at, null = self._at[str(field.name)], self._options["null"]
        if field.type == "bytearray":
            return [t if t is None else t.encode("utf-8", "surrogateescape") for t in self._texts(block, at)]
        cells = block.column(at)
        if field.type == "chararray" or (field.type not in NUMBERS and "bytearray" not in str(field)):
            self._check_encoding(cells, field)
        if field.type == "chararray":
            return self._texts(block, at)
        return self._typed(
            ["" if cell == null else cell for cell in cells] if null and null in cells else cells, field
        )

    def _typed(self, cells: list[str], field: Field) -> Any:
        may_be_plain = field.type in ("int", "long") or (field.type == "double" and self._mark.marks == ".")
        if may_be_plain and (digits := Digits(cells, field.type)).is_plain():
            return digits
        if field.type in NUMBERS:
            try:
                cells = self._mark.plain(cells, field.type in WHOLE_NUMBERS)
            except ValueError as error:
                raise ValueError(f"{field.name}: {error}") from None
        try:
            return _parser(field, self._date_order)(cells)
        except ValueError as error:
            if len(cells) == 1 and cells[0] in _NULL_WORDS:
                option = "null=" + cells[0].replace("\\", "\\\\")  # as it is written in Pig Latin
                raise ValueError(f"{error}; if that means null, give the option '{option}'") from None
            raise

    def _check_encoding(self, cells: list[str], field: Field) -> None:
        try:
            "".join(cells if self._file.has_stray_bytes else ()).encode()
        except UnicodeEncodeError:
            advice = "name the file's own, as in 'encoding=cp1252'"
            raise ValueError(f"{field.name} is not in the encoding {self._file.encoding}; {advice}") from None

    def _texts(self, block: Block, at: int) -> Sequence[str | None]:
        texts, null = block.texts(at), self._options["null"]
        if null and null in texts:
            texts = [None if text == null else text for text in texts]
        return list(map(unguarded, texts)) if self._is_guarded else texts

    def _is_row(self, record: Record) -> bool:
        """Decides on a record that holds the header's names, as where `cat` has joined files."""
        choice = self._options["repeated_headers"]
        if choice == "keep" or record.cells not in self._lookalikes:
            return True
        is_reordered = plain_names(record.cells) != self._lookalikes.names
        if not record.raw.startswith(BOM) and self._fits_types(record):
            if self._is_part_file or self._is_marked_as_row(record):
                return True
            if not (choice or is_reordered):
                raise ValueError(
                    f"{shown(record.raw.rstrip())} may be a row, or the header again; "
                    "give the option 'repeated_headers=keep' or 'repeated_headers=drop'"
                )
        if is_reordered:  # skipping it would put the rows below into the wrong columns
            raise WrongFormat(
                f"line {record.line} is a header with the columns in another order; load the files that were "
                "joined one by one, or if it is a row, give the option 'repeated_headers=keep'"
            )
        return False

    def _is_marked_as_row(self, record: Record) -> bool:
        """Our storers quote every cell of such a row. A repeated header has a bare cell, or else a BOM."""
        header = self._header
        looks_different = self._file.has_bom or not header.record.is_all_quoted(header.separator)
        return looks_different and record.is_all_quoted(header.separator)

    def _fits_types(self, record: Record) -> bool:
        with suppress(ValueError):
            block = record.as_block()
            for field in self._held:
                self._column(block, field)
            return True
        return False
