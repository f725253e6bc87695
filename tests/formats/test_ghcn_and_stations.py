from datetime import UTC, datetime

import pytest
from noaa_lines import dly, file_of

from pigkit.library.noaa.common import station_key
from pigkit.streams import BadRecord

ISD_HISTORY = "USAF,WBAN,STATION NAME,CTRY,STATE,ICAO,LAT,LON,ELEV(M),BEGIN,END"
ISH_HISTORY = "USAF,WBAN,STATION NAME,CTRY,FIPS,STATE,CALL,LAT,LON,ELEV(.1M),BEGIN,END"


def values(rows):
    return [tuple(row.values()) for row in rows]


def day(number):
    return datetime(2012, 2, number, tzinfo=UTC)


def test_a_row_for_each_value_in_both_forms(read):
    month = dly("PRCP", d1=(142, "H S"), d3=(0, "T a"), d4=(0, "  A"), d29=(9000, " X0"))
    by_year = ["20120201,PRCP,142,H,,S,", "20120203,PRCP,0,T,,a,", "20120204,PRCP,0,,,A,"]
    by_year = [f"XXC00000001,{line}" for line in (*by_year, "20120229,PRCP,9000,,X,0,")]
    rows = read("ghcn", file_of(month))
    assert values(rows) == [
        ("XXC00000001", day(1), "PRCP", 14.2, "mm", False, "H", None, "S", None),
        ("XXC00000001", day(3), "PRCP", 0.0, "mm", True, "T", None, "a", None),
        ("XXC00000001", day(4), "PRCP", 0.0, "mm", False, None, None, "A", None),
        ("XXC00000001", day(29), "PRCP", None, "mm", False, None, "X", "0", None),
    ]
    assert read("ghcn", file_of(*by_year)) == rows
    assert read("ghcn", file_of("ID,DATE,ELEMENT,DATA_VALUE,M_FLAG,Q_FLAG,S_FLAG,OBS_TIME", *by_year)) == rows
    for form in ([month], by_year):
        assert read("ghcn", file_of(*form), keep_failed=True)[-1]["value"] == 900


@pytest.mark.parametrize(
    ("elements", "value", "unit"),
    [
        ("TMAX TMIN TAVG TOBS MDTX MDTN MNPN MXPN SN32 SX01", 12.3, "C"),
        ("PRCP EVAP MDPR MDEV WESD WESF THIC", 12.3, "mm"),
        ("SNOW SNWD", 123, "mm"),
        ("AWND WSF2 WSFG", 12.3, "m/s"),
        ("WDF5", 123, "degrees"),
        ("FMTM PGTM", 123, "HHMM"),
        ("TSUN", 123, "minutes"),
        ("PSUN ACMH", 123, "percent"),
        ("FRGB FRGT FRTH GAHT", 123, "cm"),
        ("WDMV MDWM", 123, "km"),
        ("DAPR DWPR", 123, "days"),
        ("WT01 WV20 ZZZZ", 123, None),
    ],
)
def test_the_scale_depends_on_the_element(read, elements, value, unit):
    lines = [dly(element, d1=(123, "   ")) for element in elements.split()]
    assert values(read("ghcn", file_of(*lines), columns="value,unit")) == [(value, unit)] * len(lines)


def test_a_garbled_element_is_not_left_unscaled(read):
    line = b"XXC00000001,20120201,%b,-75,,,E,\n"
    assert values(read("ghcn", line % b"tmax", columns="element,value")) == [("TMAX", -7.5)]
    with pytest.raises(BadRecord, match="line 1: value: 'T_AX' is not an element"):
        read("ghcn", line % b"T_AX", columns="value")


def test_days_that_do_not_exist(read):
    assert read("ghcn", file_of(dly("TMAX"))) == []
    with pytest.raises(BadRecord, match="line 2: time: '20120230' is not a date"):
        read("ghcn", file_of(dly("TMAX", d29=(1, "   ")), dly("TMIN", d30=(1, "   "))))


def test_an_observation_at_2400_stays_on_its_day(read):
    rows = read("ghcn", b"XXC00000001,20120201,TMAX,-75,,,E,2400\n", columns="time,observation_time,value")
    assert values(rows) == [(day(1), "2400", -7.5)]


def test_the_two_isd_lists_agree(read):
    new = "012340,99999,A FIELD,SZ,,LSXX,+46.817,-010.350,+1420.5,20120201,"
    old = "012340,99999,A FIELD,SW,SZ,,LSXX,+46817,-010350,+14205,20120201,"
    row = ("012340-99999", "A FIELD", 46.817, -10.35, 1420.5, "SZ", None, "LSXX", day(1), *[None] * 4)
    assert values(read("stations", file_of(ISD_HISTORY, new))) == [row]
    assert values(read("stations", file_of(ISH_HISTORY, old))) == [row]


@pytest.mark.parametrize(
    ("header", "cells", "place"),
    [
        (ISD_HISTORY, ",,", (None, None, None)),
        (ISD_HISTORY, "+00.000,+000.000,-0999.0", (None, None, None)),
        (ISD_HISTORY, "+00.000,+154.000,-0999.9", (0, 154, None)),
        (ISD_HISTORY, "+51.000,+000.000,+0000.0", (51, 0, 0)),
        (ISH_HISTORY, ",-99999,-999999,-99999", (None, None, None)),
    ],
)
def test_unknown_places(read, header, cells, place):
    data = file_of(header, f"999999,00123,,,,,{cells},,")
    rows = read("stations", data, columns="station,latitude,longitude,elevation_m")
    assert values(rows) == [("999999-00123", *place)]


def test_the_ghcn_list(read):
    full = f"USW00000001  41.9950  -87.9336  201.8 IL {'ÉTANG FIELD':30} GSN HCN 72530"
    trimmed = "GME00000002  -1.5000  170.0000 -999.9    HILL"
    assert values(read("stations", file_of(full, trimmed))) == [
        (
            "USW00000001",
            "ÉTANG FIELD",
            41.995,
            -87.9336,
            201.8,
            "US",
            "IL",
            *[None] * 3,
            "72530",
            "GSN",
            "HCN",
        ),
        ("GME00000002", "HILL", -1.5, 170.0, None, "GM", *[None] * 7),
    ]


@pytest.mark.parametrize("flag", ["7", "*", "XX"])
def test_an_unknown_quality_flag_is_not_a_pass(read, flag):
    long = f"XXC00000001,20120201,TMAX,-75,,{flag},E,"
    wide = ["STATION,DATE,TMAX,TMAX_ATTRIBUTES", f'XXC00000001,2012-02-01,-75,",{flag},E"']
    for lines in ([long], wide):
        assert values(read("ghcn", file_of(*lines), columns="value", units="stored")) == [(None,)]


@pytest.mark.parametrize("cells", [("NA", "99999"), ("725300", "NA"), ("", "1"), ("725300",), ("NA94846",)])
def test_a_cell_that_is_no_id_is_not_padded_into_one(cells):
    assert station_key("702699999") == station_key("7026", "99999") == "007026-99999"
    with pytest.raises(ValueError, match="is not a USAF id and a WBAN number"):
        station_key(*cells)
