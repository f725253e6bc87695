"""What holds for every form of every weather archive."""

import csv
import gzip
import io
import re
from datetime import date
from pathlib import Path

import pandas
import pytest
from noaa_lines import GSOD_HEADER, dly, file_of, ghcnh, gsod, gsod_as_csv, isd, isd_as_csv, isd_lite

from pigkit.streams import BadRecord, WrongFormat

NAME = "012340-99999-2012"
STATION_LIST = (Path(__file__).parents[2] / "scripts/samples/isd-history.csv").read_text().splitlines()
# The loader, the header if there is one, and a record.
FORMS = {
    "isd": ("isd", [isd(rest="ADDAA101000025REMMET005abc  ")]),
    "isd csv": ("isd", isd_as_csv(isd(), {"AA1": "01,0000,2,5"})),
    "isd lite": ("isd_lite", [isd_lite(*range(1, 9))]),
    "gsod": ("gsod", [GSOD_HEADER, gsod()]),
    "gsod csv": ("gsod", gsod_as_csv(gsod())),
    "dly": ("ghcn", [dly("TMAX", "201201", d31=(5, "   "))]),
    "ghcn csv": ("ghcn", ["XXC00000001,20120201,TMAX,-75,,,E,"]),
    "ghcn wide": (
        "ghcn",
        ["STATION,NAME,DATE,TMAX,TMAX_ATTRIBUTES", 'XXC00000001,"NORTH FIELD, XX",2012-02-01,156,",,E"'],
    ),
    "ghcnh": ("ghcnh", ghcnh(temperature="9.4||1|FM12|223", visibility="16.093")),
    "isd list": ("stations", STATION_LIST[:2]),
    "ghcn list": ("stations", ["GME00000002  -1.5000  170.0000   10.0    HILL".ljust(85)]),
}
SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n  \n"),
    "trimmed": lambda data: b"\n".join(line.rstrip() for line in data.splitlines()),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
}

every_form = pytest.mark.parametrize(("loader", "lines"), FORMS.values(), ids=FORMS)


@every_form
def test_how_a_file_was_saved_or_joined_changes_nothing(read, tmp_path, loader, lines):
    (row,) = read(loader, file_of(*lines), path=NAME)
    joined = file_of(*lines) * 3
    for name, save in SAVED.items():
        assert read(loader, save(joined), path=NAME) == [row] * 3, name
    (tmp_path / f"{NAME}.gz").write_bytes(gzip.compress(joined))
    assert read(loader, tmp_path) == [row] * 3
    assert read(loader, file_of(*lines[:-1]), path=NAME) == []


CSV_FORMS = ["isd csv", "gsod csv", "isd list", "ghcn csv", "ghcn wide"]


@pytest.mark.parametrize("form", CSV_FORMS)
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ",", "index": False}])
def test_what_pandas_rewrote_gives_the_same_rows(read, form, options):
    loader, lines = FORMS[form]
    if form == "ghcn csv":  # the gaps make pandas write 0800 as 800.0, and the flag 7 as 7.0
        lines = ["XXC00000001,20120201,TMAX,-75,,,7,0800", "XXC00000001,20120202,TMAX,5,,,,"]
    frame = pandas.read_csv(io.BytesIO(file_of(*lines)), header=None if form == "ghcn csv" else 0)
    assert read(loader, frame.to_csv(**options).encode() * 2) == read(loader, file_of(*lines)) * 2


@pytest.mark.parametrize("form", CSV_FORMS)
@pytest.mark.parametrize(
    ("above", "separator", "day"),
    [("sep=;\n", ";", "%Y/%m/%d"), ("Weather report\t\n\n# by day, 2012\n", "\t", "%d %b %Y")],
)
def test_a_spreadsheets_form_gives_the_same_rows_whole_or_in_splits(
    read, read_split, form, above, separator, day
):
    def local(cell):
        if found := re.fullmatch(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?:T(.*))?", cell):
            return f"{date(*map(int, found.groups()[:3])):{day}} {found[4] or ''}".strip()
        return cell.replace(".", ",") if re.fullmatch(r"[-+ \d.]+", cell) else cell

    loader, lines = FORMS[form]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(map(local, row) for row in csv.reader([*lines] * 2))
    clean = [tuple(row.values()) for row in read(loader, file_of(*lines))]
    for rows in read_split(loader, (above + saved.getvalue()).encode()):
        assert rows == clean * 2


def test_a_damaged_first_row_of_ghcn_is_not_taken_for_a_title(read):
    with pytest.raises(BadRecord, match="line 1: expected 8 cells"):
        read("ghcn", file_of("XXC00000001,2012", *FORMS["ghcn csv"][1]))


@every_form
def test_the_wrong_loader_says_so_even_when_skipping(read, loader, lines):
    for other in {name for name, _ in FORMS.values()} - {loader}:
        with pytest.raises(WrongFormat, match=f"^{NAME}: this is not .* Is it the right loader?"):
            read(other, file_of(*lines), path=NAME, bad_records="skip")


@every_form
@pytest.mark.parametrize("damage", [lambda line: line[:30], lambda line: "?" * 9 + line[:20] + line])
def test_a_damaged_line_fails_or_is_skipped_whichever_columns_are_wanted(read, loader, lines, damage):
    data = file_of(*lines, *[lines[-1]] * 40, damage(lines[-1]), lines[-1])
    with pytest.raises(BadRecord, match=f"^{NAME}, line {len(lines) + 41}: "):
        read(loader, data, path=NAME, columns="station")
    assert len(read(loader, data, path=NAME, bad_records="skip")) == 42


def test_a_damaged_first_line_is_only_a_bad_record(read):
    assert len(read("isd", file_of(isd()[40:], isd()), bad_records="skip")) == 1


@pytest.mark.parametrize(
    ("loader", "good", "bad", "cause"),
    [
        ("isd", isd(), isd(dew="+0x125"), "'+0x12' at positions 94-98 is not a number (dew_point_c)"),
        ("isd", isd(), isd(time="201202301200"), "time: '20120230' is not a date"),
        ("isd", isd(), isd(time="201202011260"), "time: '1260' is not a time of day"),
        ("isd", isd(), isd()[:104], "the line has 104 characters, and a record at least 105"),
        ("gsod", gsod(), gsod() * 2, "the line has 276 characters, and a record at most 138"),
    ],
)
def test_the_cause_is_named(read, loader, good, bad, cause):
    with pytest.raises(BadRecord) as failure:
        read(loader, file_of(good, bad), columns="time")
    assert f"line 2: {cause}" in str(failure.value)
