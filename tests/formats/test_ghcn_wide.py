"""GHCN-Daily's CSV with a column for each element."""

import io

import pandas
import pytest
from noaa_lines import file_of

from pigkit.streams import BadRecord, StreamError, WrongFormat

BY_STATION = "STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,PRCP,PRCP_ATTRIBUTES,TMAX,TMAX_ATTRIBUTES"
ORDER = "STATION,NAME,DATE,PRCP,TMAX"


def by_station(*cells):
    return file_of(
        BY_STATION,
        *(f'XXC00000001,2012-02-0{n},1.5,2.5,3.0,"A, XX",{each}' for n, each in enumerate(cells, 1)),
    )


def order(*cells):
    return file_of(ORDER, *(f'XXC00000001,"A, XX",2012-02-01,{each}' for each in cells))


def values(read, data, **options):
    return [row["value"] for row in read("ghcn", data, **options)]


def test_it_gives_the_rows_of_the_files_by_year(read):
    wide = by_station('"    0","T,,7,0700","  -75",",,E"', ',,"  900",",X,0,null"', '"-9999",",,",,')
    long = ["20120201,PRCP,0,T,,7,0700", "20120201,TMAX,-75,,,E,", "20120202,TMAX,900,,X,0,"]
    rows = read("ghcn", file_of(*(f"XXC00000001,{line}" for line in long)))
    assert read("ghcn", wide) == rows
    assert read("ghcn", wide.replace(b"_ATTRIBUTES", b" attributes")) == rows
    assert values(read, wide, keep_failed=True) == [0, -7.5, 90]
    frame = pandas.read_csv(io.BytesIO(wide))
    assert read("ghcn", frame.to_csv(sep=";", decimal=",").encode()) == rows


@pytest.mark.parametrize("data", [by_station(',,"   70",'), by_station("3,,70,"), order("0,70", "0,156")])
def test_files_that_show_tenths(read, data):
    assert 7.0 in values(read, data)


@pytest.mark.parametrize(
    "data",
    [
        order("0.12,70"),
        order("1,70"),
        order(",70", ",9999"),
        order(*[",70"] * 9, ",700"),
        order("0.0,21.0"),
        by_station("0,,70,"),
        by_station("0.12,,70,"),
        by_station("5.0,,12.0,"),
    ],
)
def test_a_file_that_does_not_tell_its_units_is_refused(read, data):
    with pytest.raises(
        WrongFormat, match="nothing in this file tells its units; give the option 'units=standard'"
    ):
        read("ghcn", data, bad_records="skip")


def test_the_option_says_the_units(read):
    data = file_of(
        "STATION,DATE,TMAX,PRCP,SNOW,AWND,WDF2,WT01,ASLP", "XXC00000001,2012-02-01,50,2,1,10,270,1,10130"
    )
    assert values(read, data, units="standard") == [10, 50.8, 25.4, 4.4704, 270, 1, 10130]
    assert values(read, data, units="metric") == [50, 2, 1, 10, 270, 1, 10130]
    assert values(read, data, units="stored") == [5, 0.2, 1, 1, 270, 1, 1013]
    assert [row["unit"] for row in read("ghcn", data, units="metric")] == [
        "C",
        "mm",
        "mm",
        "m/s",
        "degrees",
        None,
        None,
    ]
    with pytest.raises(BadRecord, match=r"line 2: value: PRCP is 0\.12, but stored values are whole"):
        read("ghcn", order("0.12,70"), units="stored")
    with pytest.raises(StreamError, match="there are no units 'si'"):
        read("ghcn", data, units="si")


def test_damage_names_its_line(read):
    with pytest.raises(BadRecord, match="line 3: the attributes 'X' are not three flags"):
        read("ghcn", by_station("3,,70,", "3,X,70,"))
    assert values(read, by_station("3,,70,", "x,,70,"), bad_records="skip") == [0.3, 7]
