"""GHCN-hourly. Expected values are from NOAA's readme, and for the real files from pandas."""

from datetime import UTC, datetime

import pandas
import pytest
from noaa_lines import file_of, ghcnh, isd

from pigkit.streams import BadRecord, WrongFormat

TIME = datetime(2025, 9, 1, 6, 51, tzinfo=UTC)


def one(read, columns, options=None, **variables):
    (row,) = read("ghcnh", file_of(*ghcnh(**variables)), columns=columns, **options or {})
    return tuple(row.values())


@pytest.mark.parametrize(
    "start",
    [
        {
            "Station_ID": "XXW00000001",
            "Year": 2025,
            "Month": 9,
            "Day": "01",
            "Hour": 6,
            "Minute": 51,
            "Latitude": 1.5,
        },
        {"STATION": "XXW00000001", "DATE": "2025-09-01T06:51:00", "LATITUDE": 1.5},
        {"Station_ID": "XXW00000001", "DATE": "1 Sep 2025 6:51", "Latitude": 1.5},
    ],
)
@pytest.mark.parametrize("remarks", ["REM", "remarks"])
def test_each_header(read, start, remarks):
    lines = ghcnh(start, temperature="-0.5||1|FM15_7-ASO|343", **{remarks: 'MET 2" \xe9'})
    (row,) = read("ghcnh", "\n".join(lines).encode("latin-1"))
    assert list(row.items())[:3] == [("station", "XXW00000001"), ("time", TIME), ("temperature_c", -0.5)]
    assert (row["latitude"], row["report_type"], row["remarks"]) == (1.5, "FM-15", 'MET 2" é')
    assert (row["ceiling_m"], row["precipitation_1h_trace"], row["present_weather"]) == (None, None, [])


@pytest.mark.parametrize(
    ("source", "passed", "failed"),
    [
        ("343", "0 1 4 5 9 9-Missing A U P I M C R", "2 3 6 7 L o F D d W K T S h V w N E p H f"),
        ("223", "0 1 4 9 1; 4;", "2 3 5 C U S 1;a 8 ? " + " ".join("abcdefhiklmnoprstuvwxz")),
        ("343", "5", "8 B g " + " ".join("abcdefhiklmnoprstuvwxz")),
        ("382", "9", "X N Y K G O Z A M D Q q R"),
        ("171", "1 5 9", "C U oS"),
    ],
)
def test_a_quality_code_is_read_by_its_source(read, source, passed, failed):
    for code in ["", *passed.split(), *failed.split()]:
        cells, quality = f"9.4||{code}|FM12|{source}", code.removesuffix("-Missing") or None
        columns = "temperature_c,temperature_quality"
        assert one(read, columns, temperature=cells) == (None if code in failed.split() else 9.4, quality)
        assert one(read, columns, {"keep_failed": True}, temperature=cells) == (9.4, quality)


def test_an_overflow_fails_only_where_the_readme_says(read):
    cells = "5||1|CRN05|345"
    assert one(read, "temperature_c,wind_speed_mps", temperature=cells, wind_speed=cells) == (5, None)


@pytest.mark.parametrize(
    ("cells", "rain", "snow"),
    [
        ("", (None, None), (None, None)),
        ("0.0||5||343", (0, False), (0, False)),
        ("0.0|T|5||343", (0, True), (0, True)),
        ("|2-Trace|5||343", (0, True), (None, None)),
        ("0.0|3|5||343", (0, False), (0, True)),
        ("20|3|1||223", (20, False), (20, False)),
        ("0.0|T|7||343", (None, None), (None, None)),
        ("-9999||||382", (None, None), (None, None)),
    ],
)
def test_traces(read, cells, rain, snow):
    assert one(read, "precipitation_1h_mm,precipitation_1h_trace", precipitation=cells) == rain
    assert one(read, "snow_depth_mm,snow_depth_trace", snow_depth=cells) == snow


def test_wind_visibility_ceiling_and_weather(read):
    winds = {"090|N": (90, "N"), "000|": (None, "C"), "999|C-Calm": (None, "C"), "999|V": (None, "V")}
    for cells, wind in winds.items():
        assert one(read, "wind_direction_deg,wind_type", wind_direction=cells) == wind
    sky = {"visibility": "16.093", "ceiling_height": "22000"}
    assert one(read, "visibility_m,ceiling_m,ceiling_unlimited", **sky) == (16093, None, True)
    weather = {"pres_wx_MW1": "RA:61||1||223", "pres_wx_AU2": "-SN:03||5", "pres_wx_AW1": "TS:90||7||343"}
    bag = [("manual", "61", "1"), ("metar", "-SN", "5"), ("automated", None, "7")]
    assert one(read, "present_weather", **weather) == (bag,)


def test_as_a_spreadsheet_saves_it(read):
    header, line = ghcnh(temperature="9.4||3|FM12|223", visibility="16.093", altimeter="1.0051E+03")
    saved = file_of("sep=;", "Hourly weather", header.replace("_", " "), line.replace(".", ","))
    columns = "time,temperature_c,visibility_m,altimeter_hpa"
    (row,) = read("ghcnh", saved.replace(b"|", b";"), columns=columns)
    assert tuple(row.values()) == (TIME, None, 16093, 1005.1)


def test_damage(read):
    header, line = ghcnh(temperature="9.4")
    for bad, cause in [
        (line + "|", r"expected \d+ cells"),
        (line.replace("9.4", "9x4"), "temperature_c: '9x4' is not a number"),
        (line.replace("|09|01|", "|09|31|"), "time: '2025-09-31' is not a date"),
        (line.replace("|06|51|", "||51|"), "time: ':51' is not a time of day"),
    ]:
        with pytest.raises(BadRecord, match=f"line 3: {cause}"):
            read("ghcnh", file_of(header, line, bad), columns="time,temperature_c")
    with pytest.raises(WrongFormat, match="a later header differs"):
        read("ghcnh", file_of(header, line, header.replace("STATION", "Station_ID") + "|x"), columns="time")


def test_old_and_new_reports_load_together(read, tmp_path):
    (tmp_path / "a").write_bytes(file_of(isd()))
    (tmp_path / "b").write_bytes(file_of(*ghcnh(temperature="9.4")))
    rows = read("hourly", tmp_path)
    for row, own in zip(rows, read("isd", tmp_path / "a") + read("ghcnh", tmp_path / "b"), strict=True):
        assert row.items() < own.items() and {"station", "time", "temperature_c", "visibility_m"} < set(row)


def test_a_real_file_in_pig(pig, shared_data, truth):
    name = "ghcnh/GHCNh_USW00094789_2025.head.psv"
    script = "REGISTER '$PIGKIT/pigkit.jar'; a = LOAD '$DATA' USING org.pigkit.Loader('loaders/ghcnh.py');"
    rows = pig.run(script, params={"DATA": str(shared_data / name)}, aliases=["a"])["a"]
    ours = pandas.DataFrame(list(map(tuple, rows)), columns=rows.columns)
    theirs = pandas.read_csv(shared_data / name, sep="|")
    assert list(ours["time"]) == list(pandas.to_datetime(theirs["DATE"], utc=True))
    theirs["visibility"] *= 1000
    for column, variable in {
        "temperature_c": "temperature",
        "dew_point_c": "dew_point_temperature",
        "station_pressure_hpa": "station_level_pressure",
        "wind_direction_deg": "wind_direction",
        "wind_gust_mps": "wind_gust",
        "visibility_m": "visibility",
        "precipitation_1h_mm": "precipitation",
        "precipitation_6h_mm": "precipitation_6_hour",
        "relative_humidity_percent": "relative_humidity",
    }.items():
        assert list(ours[column]) == pytest.approx(list(theirs[variable]), nan_ok=True), column
    assert list(ours["precipitation_1h_trace"]).count(True) == truth["files"][name]["traces"]


def test_the_station_list_in_both_forms(read):
    header = "GHCN_ID,LATITUDE,LONGITUDE,ELEVATION,STATE,NAME,GSN,(US)HCN_(US)CRN,WMO_ID,ICAO"
    line = "USW00000001,41.995,-87.9336,-999.9,IL,A FIELD,GSN,HCN,02530,KXYZ"
    fixed = f"USW00000001  41.9950  -87.9336 -999.9 IL {'A FIELD':30} GSN HCN 02530 KXYZ"
    row = (
        "USW00000001",
        "A FIELD",
        41.995,
        -87.9336,
        None,
        "US",
        "IL",
        "KXYZ",
        None,
        None,
        "02530",
        "GSN",
        "HCN",
    )
    for lines in ([header, line], [f"{header},ISO_CODE", f"{line},US"], [fixed], [f"{fixed} US"]):
        assert [tuple(each.values()) for each in read("stations", file_of(*lines))] == [row]


@pytest.mark.parametrize("elevation", ["9999.0", "8191.0"])
@pytest.mark.parametrize(("written", "wmo_id"), [("2530", "02530"), ("400", None), ("NA", None), ("0", None)])
def test_what_is_no_id_or_elevation_is_null(read, elevation, written, wmo_id):
    header = "GHCN_ID,LATITUDE,LONGITUDE,ELEVATION,NAME,WMO_ID,ICAO,ISO_CODE"
    fixed = f"ACW00000001  17.1167  -61.7833 {elevation}    {'A FIELD':38} {written:5} AG"
    for lines in ([header, f"ACW00000001,17.1167,-61.7833,{elevation},A FIELD,{written},,AG"], [fixed]):
        rows = read("stations", file_of(*lines), columns="elevation_m,icao,wmo_id")
        assert rows == [{"elevation_m": None, "icao": None, "wmo_id": wmo_id}]


def test_the_real_station_list(read, shared_data):
    path = shared_data / "ghcnh/ghcnh-station-list.slice.csv"
    frame = pandas.read_csv(path)
    theirs = zip(frame["GHCN_ID"], frame["NAME"].str.strip(), frame["LATITUDE"])
    ours = read("stations", path, columns="station,name,latitude")
    assert [tuple(row.values()) for row in ours] == list(theirs)
