import random
from datetime import UTC, datetime

import pytest

from pigkit.layout import Csv, FixedWidth, at, flagged, integer, layout_loader, number, text, timestamp
from pigkit.streams import BadRecord


def rows(columns, data, layout=None, **options):
    load = layout_loader("a test file", FixedWidth(columns, **layout or {}))
    return [tuple(row.values()) for row in load.rows(data, **options)]


def test_random_tables_read_back_what_was_written():
    chance = random.Random(11)
    for _ in range(40):
        columns, writers, position = [], [], 1
        for index in range(chance.randint(1, 6)):
            gap, width = chance.randint(0, 2), chance.randint(6, 12)
            kind = chance.choice([text, integer, number])
            columns.append(kind(f"c{index}", at(position + gap, position + gap + width - 1)))
            writers.append((kind, gap, width))
            position += gap + width
        letters = chance.choice(["abc", "aé漢🐖"])
        make = {
            text: lambda letters=letters: "".join(chance.choices(letters, k=chance.randint(1, 6))),
            integer: lambda: chance.randint(-9999, 9999),
            number: lambda: chance.randint(-999, 999) / 10,
        }
        expected = [tuple(make[kind]() for kind, _, _ in writers) for _ in range(chance.randint(1, 300))]
        lines = (
            "".join(" " * gap + format(value, str(width)) for value, (_, gap, width) in zip(row, writers))
            for row in expected
        )
        assert rows(columns, "\n".join(map(str.rstrip, lines)).encode()) == expected


def test_another_encoding():
    columns = [text("name", at(1, 4)), integer("count", at(5, 6))]
    data = "cafe12\ncafé13\n".encode("latin-1")
    assert rows(columns, data, {"encoding": "latin-1"}) == [("cafe", 12), ("café", 13)]
    with pytest.raises(BadRecord, match=r"line 2: .*utf-8"):
        rows(columns, data)


def test_numbers():
    columns = [text("id", at(1, 1)), number("x", at(2, 7), scale=100, missing=(-999, 999))]
    values = [x for _, x in rows(columns, b"a  1250\nb  -999\nc+00999\nd      \ne-   50\nf -0000")]
    assert repr(values) == "[12.5, None, None, None, -0.5, 0.0]"
    for raw in ("   nan", "   1e5", "  1_00", "  1 00", " 1.2.3"):
        with pytest.raises(BadRecord, match=r"line 2: .*is not a number"):
            rows(columns, f"a     1\nb{raw}".encode())


def test_a_number_that_is_cut_off_is_not_a_smaller_number():
    columns = [text("id", at(1, 1)), integer("x", at(2, 5))]
    with pytest.raises(BadRecord, match="line 2: the line has 4 characters"):
        rows(columns, b"a1234\nb123")
    assert rows(columns, b"a1234\nb", {"shortest": 1}) == [("a", 1234), ("b", None)]


def test_timestamps():
    columns = [
        timestamp("a", at(1, 10), time=at(12, 19)),
        timestamp("b", at(21, 35), format="%d/%m/%y %H %z"),
        timestamp("c", at(37, 44), time=at(45, 46), missing="99999999"),
    ]
    moment = datetime(2013, 1, 5, 22, 42, 7, tzinfo=UTC)
    got = rows(columns, b"2013-01-05 22:42:07 05/01/13 22 Z   9999999999")
    assert got == [(moment, moment.replace(minute=0, second=0), None)]


def test_one_table_for_two_forms():
    columns = [text("id", at(1, 2, "Id")), flagged(integer("x", at(3, 5, "X", 1)), at(6, 6, "X", 2), ["F"])]
    load = layout_loader("a test file", FixedWidth(columns), Csv(columns))
    for data in (b"aa  1 \nbb  2F\n", b'other,x,ID\n,"1,",aa\n,"2,F",bb\n'):
        assert list(load.rows(data)) == [{"id": "aa", "x": 1}, {"id": "bb", "x": None}]
        assert [row["x"] for row in load.rows(data, keep_failed=True)] == [1, 2]
    with pytest.raises(BadRecord, match=r"line 2: bad quoting"):
        list(load.rows(b'id,x\naa,"1,\nbb,2,"\n'))


def test_mistakes_in_a_table():
    with pytest.raises(ValueError, match="positions count from 1"):
        at(0, 4)
    with pytest.raises(ValueError, match="two columns named 'a'"):
        FixedWidth([text("a", at(1, 1)), text("a", at(2, 2))])
    with pytest.raises(ValueError, match="the same columns and types"):
        layout_loader("x", FixedWidth([text("a", at(1, 1))]), FixedWidth([integer("a", at(1, 1))]))


@pytest.mark.parametrize("code", [-999, "-999", ["-999"], [0, -999]])
def test_a_code_counts_as_a_number_or_as_text(code):
    place = at(1, 5)
    columns = [kind(kind.__name__, place, missing=code) for kind in (text, integer, number, timestamp)]
    columns.append(flagged(integer("flagged", at(7, 7)), place, failed=code))
    [row] = layout_loader("a table", FixedWidth(columns)).rows(b" -999 1")
    assert list(row.values()) == [None] * 5


def test_a_missing_code_that_no_number_could_equal():
    with pytest.raises(ValueError, match="level: missing takes numbers, not 'NA'"):
        number("level", at(1, 5), missing="NA")
