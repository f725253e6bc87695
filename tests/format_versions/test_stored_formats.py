"""Files that users have stored must open whole in every later release.

Each numbered folder holds files as that version of the formats wrote them. Never edit or regenerate them:
when a format changes, add a folder.
"""

import re
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

from pigunit_py import assert_rows

HERE = Path(__file__).parent
SCHEMA = (
    "id:int, yes:boolean, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal, t:datetime, "
    "text:chararray, raw:bytearray, pair:(x:int, y:chararray), items:{(x:double, y:chararray)}, "
    "counts:map[int], deep:{(inner_bag:{(n:long)}, names:map[chararray])}"
)
NOON = datetime(2013, 1, 5, 12, 0, 0, 250000, tzinfo=UTC)
IN_INDIA = datetime(1969, 12, 31, 23, 59, tzinfo=timezone(timedelta(hours=5, minutes=30)))


def text_row(number, text, raw=None, pair=None):
    return (number, *[None] * 7, text, raw, pair, None, None, None)


# A .tsv can hold these, a .csv some more, and a .jsonl all.
TSV_ROWS = [
    (
        *(1, True, 9007199254740993, 0.5, 0.1, 10**30, Decimal("1.10"), NOON, "Zoë 東京 🐖", b"00501"),
        *((1, "a"), [(1.5, "p"), (2e-7, "q r")], {"j": 2, "k": 1}, [([(1,), (2,)], {"k": "v"})]),
    ),
    (
        *(
            2,
            False,
            -(2**63),
            -(2.0**100),
            1e10,
            -1,
            Decimal("-1E+30"),
            IN_INDIA,
            ' a, "b"; c\\n ',
            b"\xc3\xa9",
        ),
        *((None, None), [], {}, [([], None)]),
    ),
    (
        3,
        None,
        None,
        float("inf"),
        float("-inf"),
        *[None] * 3,
        "=1+1",
        b"null",
        None,
        [(None, "z")],
        {"k": None},
        None,
    ),
    (4, *[None] * 13),
    text_row(5, "#007"),
]
CSV_ROWS = [*TSV_ROWS, text_row(6, "tab\tand\nbreak"), text_row(7, '"quoted"')]
JSONL_ROWS = [*CSV_ROWS, text_row(8, "", b"\xff\x00", (0, "),(")), text_row(9, "\r\n\u2028", pair=(0, ""))]
ROWS = {"tsv": TSV_ROWS, "csv": CSV_ROWS, "jsonl": JSONL_ROWS}


def exact(rows):
    """Unlike `==`, repr tells 1.10 from 1.1 and 1 from True. Bags and maps have no order."""

    def plain(value):
        match value:
            case dict():
                return {key: plain(value[key]) for key in sorted(value)}
            case tuple():
                return tuple(map(plain, value))
            case list():
                return sorted(map(plain, value), key=repr)
            case datetime():
                return value.isoformat()
        return value

    return sorted(repr(plain(row)) for row in rows)


def files_of(version):
    folder = HERE / version / "triples"
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("version", "triples"), [("1", 7), ("2", 2), ("3", 2)])
def test_the_triples_pass(inner_pytest, version, triples):
    inner_pytest("--ignore=sorted_bags", files=files_of(version)).assert_outcomes(passed=triples)


def test_a_sorted_bag_that_version_1_wrote_ascending_opens_and_is_upgraded(inner_pytest):
    """The file cannot be told from one that wants ascending order, so it must not pass a descending sort."""
    result = inner_pytest("sorted_bags", files=files_of("1"))
    result.stdout.fnmatch_lines(["*right tuples in the wrong order*", "*'apple'  {(3),(4)}", "*--update*"])
    inner_pytest("sorted_bags", "--pig-update").assert_outcomes(passed=1)
    upgraded = inner_pytest.path / "sorted_bags/expected/best.tsv"
    assert upgraded.read_text() == "apple\t{(4),(3)}\nfig\t{(5)}\npear\t{(5)}\n"


def test_the_sorts_that_version_2_recorded_are_required(inner_pytest):
    files = files_of("2")
    files["ranking/script.pig"] = re.sub(
        rb"ORDER sales BY [^;]*", b"LIMIT sales 9", files["ranking/script.pig"]
    )
    inner_pytest(files=files).stdout.fnmatch_lines(
        [
            "*must sort output/names, but it does not",
            "*must sort output/ranked by sold, fruit, but it does not",
            "*must sort the bag 'sales' in expected/best by sold, but it does not",
        ]
    )


def test_the_directions_that_version_3_recorded_are_required(inner_pytest):
    files = files_of("3")
    files["ranking/script.pig"] = files["ranking/script.pig"].replace(b" DESC", b"")
    inner_pytest(files=files).stdout.fnmatch_lines(
        ["*must sort output/names DESC, ASC, but it sorts ASC, ASC"]
    )


@pytest.mark.parametrize("kind", ROWS)
def test_a_file_that_update_wrote_holds_the_same_values(pig, kind):
    triple = HERE / "1/triples/every_type"
    given = {"from_file": triple / f"given/{kind}_in.{kind}", "stated": ROWS[kind]}
    script = "".join(f"{alias} = LOAD '{alias}' AS ({SCHEMA});" for alias in given)
    run = pig.run(script, given=given, aliases=list(given))
    assert exact(run["from_file"]) == exact(ROWS[kind])
    assert_rows(run["stated"], triple / f"expected/{kind}_out.{kind}", tolerance=0)


@pytest.mark.parametrize(
    ("name", "loader"),
    [
        ("all.jsonl", "'loaders/jsonl.py'"),
        ("all.csv", "'loaders/csv_file.py'"),
        ("headless.csv", "'loaders/csv_file.py', 'separator=tab', 'header=false'"),
    ],
)
def test_what_a_storer_wrote_loads_back(pig, name, loader):
    assert exact(load(pig, name, loader, SCHEMA)) == exact(JSONL_ROWS)


@pytest.mark.parametrize(
    ("name", "option", "half"), [("sheet.csv", "", "0.5"), ("sheet_de.csv", ", 'separator=;'", "0,5")]
)
def test_a_spreadsheet_loads_back_without_its_guards(pig, name, option, half):
    schema = "id:int, f:chararray, l:chararray, t:datetime, text:chararray, pair:(x:int, y:chararray)"
    rows = sorted(load(pig, name, f"'loaders/csv_file.py'{option}", schema))
    assert [row[0] for row in rows] == list(range(1, 10))
    assert rows[0] == (1, half, "9007199254740993", NOON, "Zoë 東京 🐖", (1, "a"))
    assert [rows[number][4] for number in (2, 3, 5)] == ["=1+1", None, "tab\tand\nbreak"]


def test_a_stored_row_that_equals_its_header_loads_back(pig):
    rows = load(pig, "like_header.csv", "'loaders/csv_file.py'", "a:chararray, b:chararray")
    assert sorted(rows) == [("a", "b"), ("x", "y")]


def test_what_the_parquet_storer_wrote_loads_back(pig):
    def in_utc(row):  # Parquet keeps a time's instant, and not its offset
        return (*row[:7], row[7] and row[7].astimezone(UTC), *row[8:])

    rows = load(pig, "all.parquet", "'loaders/parquet.py'", SCHEMA, version="2")
    assert exact(rows) == exact(map(in_utc, JSONL_ROWS))


def load(pig, name, loader, schema, version="1"):
    script = (
        f"REGISTER '$PIGKIT/pigkit.jar'; a = LOAD '$INPUT' USING org.pigkit.Loader({loader}) AS ({schema});"
    )
    return list(pig.run(script, input=HERE / version / "stored" / name, aliases=["a"])["a"])
