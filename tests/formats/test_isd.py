import csv
import random
from datetime import UTC, datetime

import pytest
from noaa_lines import file_of, isd, isd_as_csv, isd_lite

from pigkit.library.noaa import isd_groups
from pigkit.streams import BadRecord, WrongFormat


@pytest.fixture
def report(read):
    def one(*names, keep_failed=False, **fields):
        (row,) = read("isd", file_of(isd(**fields)), keep_failed=keep_failed)
        return tuple(row[name] for name in names) if len(names) > 1 else row[names[0]]

    return one


def test_every_mandatory_field(read):
    (row,) = read("isd", file_of(isd(station="A12340-00123")))
    assert {name: value for name, value in row.items() if value not in (None, [], {})} == {
        "station": "A12340-00123",
        "time": datetime(2012, 1, 5, 12, 30, tzinfo=UTC),
        **{"temperature_c": 15.0, "temperature_quality": "5", "dew_point_c": -1.2, "dew_point_quality": "5"},
        **{"sea_level_pressure_hpa": 1003.8, "sea_level_pressure_quality": "5"},
        **{"wind_direction_deg": 140, "wind_direction_quality": "5", "wind_type": "N"},
        **{"wind_speed_mps": 5.2, "wind_speed_quality": "5"},
        **{"ceiling_m": 1524, "ceiling_quality": "5", "ceiling_unlimited": False, "ceiling_method": "M"},
        **{"cavok": False, "visibility_m": 16000, "visibility_quality": "5"},
        **{"visibility_variable": False, "visibility_variable_quality": "1"},
        **{"latitude": 41.995, "longitude": -87.934, "elevation_m": 205.0},
        **{"report_type": "FM-15", "source": "7", "call_sign": "XYZ", "quality_process": "V020"},
    }


def test_missing_codes_are_null(read):
    line = isd(
        kind="99999",
        wind="9999999999",
        ceiling="99999999",
        visibility="999999999",
        temperature="+99999",
        dew="+99999",
        pressure="999999",
        position="+99999+999999",
    ).replace("+0205XYZ  ", "+999999999")
    (row,) = read("isd", file_of(line))
    present = {name for name, value in row.items() if value not in (None, [], {}) and "quality" not in name}
    assert present == {"station", "time", "source"}


def test_nines_are_missing_only_where_they_fill_the_field(report):
    assert report("visibility_m", visibility="0099991N1") == 9999
    assert report("sea_level_pressure_hpa", pressure="099991") == 999.9


@pytest.mark.parametrize("quality", "01459ACIMPRU")
def test_accepted_quality_codes(report, quality):
    assert report("temperature_c", "temperature_quality", temperature="+0150" + quality) == (15.0, quality)


@pytest.mark.parametrize("quality", "23678Za")
def test_failed_values_are_null_unless_kept(report, quality):
    rest = (
        f"ADDAA10100259{quality}AJ100129{quality}99999999KA1120M+0100{quality}MW171{quality}OC10108{quality}"
    )
    names = "temperature_c", "precipitation_1h_mm", "snow_depth_mm", "wind_gust_mps"
    fields = {"temperature": "+0150" + quality, "rest": rest}
    assert report(*names, **fields) == (None, None, None, None)
    assert report(*names, **fields, keep_failed=True) == (15.0, 2.5, 120.0, 10.8)
    assert set(report(*(name.rpartition("_")[0] + "_quality" for name in names), **fields)) == {quality}
    bags = "extreme_temperatures", "present_weather"
    assert report(*bags, **fields) == ([("max", 12.0, None, quality, False)], [("manual", None, quality)])
    kept = report(*bags, **fields, keep_failed=True)
    assert kept == ([("max", 12.0, 10.0, quality, False)], [("manual", "71", quality)])


def test_calm_and_variable_wind(report):
    names = "wind_direction_deg", "wind_type", "wind_speed_mps"
    assert report(*names, wind="9999V00155") == (None, "V", 1.5)
    assert report(*names, wind="9999C00005") == (None, "C", 0.0)
    assert report(*names, wind="9999900001") == (None, "C", 0.0)


def test_an_unlimited_ceiling_is_not_a_height(report):
    assert report("ceiling_m", "ceiling_unlimited", ceiling="2200059N") == (None, True)


def test_times_before_1970_and_at_2400(report):
    assert report("time", time="190101010600") == datetime(1901, 1, 1, 6, tzinfo=UTC)
    assert report("time", time="196912312400") == datetime(1970, 1, 1, tzinfo=UTC)


def test_summaries_and_moves_are_rows_of_their_own(read):
    lines = isd(), isd(kind="SOD  ", temperature="+99999", position="+41983-087900")
    rows = read("isd", file_of(*lines), columns="report_type,temperature_c,latitude")
    assert [tuple(row.values()) for row in rows] == [("FM-15", 15.0, 41.995), ("SOD", None, 41.983)]


@pytest.mark.parametrize(
    ("rest", "depth", "trace"),
    [("ADDAA101000025", 0.0, True), ("ADDAA101000095", 0.0, False), ("ADDAA101999999", None, None)]
    + [("ADDAA101999929", None, True), ("ADDAA106002591", None, None), ("", None, None)],
)
def test_trace_differs_from_none_and_from_unreported(report, rest, depth, trace):
    assert report("precipitation_1h_mm", "precipitation_1h_trace", rest=rest) == (depth, trace)


def test_precipitation_periods_stay_apart(report):
    rest = "ADDAA124010095AA206003031AA301000595AA499000291"
    assert report(*(f"precipitation_{hours}h_mm" for hours in (1, 6, 24)), rest=rest) == (0.5, 3.0, 10.0)
    assert report("precipitation", rest=rest) == [
        (24, 10.0, False, "5", None),
        (6, 3.0, False, "1", "3"),
        (1, 0.5, False, "5", None),
        (None, 0.2, False, "1", None),
    ]


def test_snow_extremes_and_present_weather(report):
    rest = "ADDAJ100003599999999AT1MW16RA  5AU110030015AU237020015AW1715KA1240N-01671KA2999P+00501MW1001"
    assert report("snow_depth_mm", "snow_depth_trace", rest=rest) == (0.0, True)
    extremes = [("min", 24.0, -16.7, "1", False), ("max", None, 5.0, "1", True)]
    assert report("extreme_temperatures", rest=rest) == extremes
    assert report("present_weather", rest=rest) == [
        ("daily", "RA", "5"),
        ("metar", "-SN", "5"),
        ("metar", "+TSRA", "5"),
        ("automated", "71", "5"),
        ("manual", "00", "1"),
    ]


def test_ids_inside_remarks_are_only_text(report):
    remarks = "MET025AA101009995 EQD QNN REM..SYN003abc"
    rest = f"REM{remarks}EQDQ01 QNN  3PRSWM1QNNE11 1 00610"
    groups = {"REM": remarks, "EQD": "Q01 QNN  3PRSWM1", "QNN": "E11 1 00610"}
    assert report("groups", "precipitation", "unread", rest=rest) == (groups, [], None)


@pytest.mark.parametrize("unread", ["ZZ1AA101009995", "MA11021"])
def test_nothing_is_guessed_after_an_unknown_or_cut_group(report, unread):
    got = report("temperature_c", "groups", "precipitation", "unread", rest="ADDOC101081" + unread)
    assert got == (15.0, {"OC1": "01081"}, [], unread)


def test_the_length_field_may_be_wrong(read):
    line = isd(rest="ADDAA101002595REMMET040" + "x" * 40)
    rows = read("isd", file_of(line[:-26], line[:105]), columns="temperature_c,precipitation_1h_mm")
    assert [tuple(row.values()) for row in rows] == [(15.0, 2.5), (15.0, None)]


@pytest.mark.parametrize("rest", ["", "ADDAA101002595"])
def test_two_records_on_one_line_are_not_read_as_one(read, rest):
    with pytest.raises(BadRecord, match=f"line 2: a second record starts at position {106 + len(rest)}"):
        read("isd", file_of(isd(), isd(rest=rest) + isd()), columns="temperature_c")


def test_any_run_of_groups_is_walked_to_its_end():
    chance = random.Random(5)
    for _ in range(200):
        ids = chance.sample(sorted(isd_groups.LENGTHS), chance.randint(1, 12))
        groups = {id: "".join(chance.choices("ADREMQN019+", k=isd_groups.LENGTHS[id])) for id in ids}
        assert list(isd_groups.walk(["ADD" + "".join(id + raw for id, raw in groups.items())])) == [groups]


def test_a_garbled_group_is_a_bad_record(read):
    with pytest.raises(BadRecord, match="line 2: group AA1 is '010x2595': '0x25' is not a number"):
        read("isd", file_of(isd(), isd(rest="ADDAA1010x2595")))


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
@pytest.mark.parametrize("keep_failed", [False, True])
def test_csv_gives_what_fixed_width_gives(read, quoting, keep_failed):
    rest = 'ADDAA101000025AA206003096KA1120M-01111MA1102101099665OC101081REMMET008a, b "c"EQDN01 00000JPWTH 1'
    line = isd(temperature="-01507", wind="9999900001", ceiling="2200059N", rest=rest)
    cells = {"OC1": "0108,1", "AA1": "01,0000,2,5", "AA2": "06,0030,9,6", "AJ1": "", "KA1": "120,M,-0111,1"}
    cells |= {"MA1": "10210,1,09966,5", "REM": 'MET008a, b "c"', "EQD": "N01 00000JPWTH 1"}
    as_csv = read("isd", file_of(*isd_as_csv(line, cells, quoting)), keep_failed=keep_failed)
    assert as_csv == read("isd", file_of(line), keep_failed=keep_failed)


def test_csv_files_each_have_their_own_columns(read, tmp_path):
    rain, gust = isd_as_csv(isd(), {"AA1": "01,0025,9,5"}), isd_as_csv(isd(), {"OC1": "0108,1"})
    (tmp_path / "a.csv").write_bytes(file_of(*rain))
    (tmp_path / "b.csv").write_bytes(file_of(*gust))
    rows = read("isd", tmp_path, columns="precipitation_1h_mm,wind_gust_mps")
    assert [tuple(row.values()) for row in rows] == [(2.5, None), (None, 10.8)]
    with pytest.raises(WrongFormat, match="a later header differs from the first"):
        read("isd", file_of(*rain, *gust), bad_records="skip")


def test_lite_columns_and_the_station_from_the_name(read):
    data = file_of(
        isd_lite(-1, -42, 10243, 210, 26, 4, -1, 13), isd_lite(*[-9999] * 3, 0, 0, -9999, 0, -9999)
    )
    rows = read("isd_lite", data, path="/2012/A12340-99999-2012")
    start = "A12340-99999", datetime(2012, 1, 5, 12, tzinfo=UTC)
    assert [tuple(row.values()) for row in rows] == [
        (*start, -0.1, -4.2, 1024.3, 210, 2.6, 4, 0.0, True, 1.3, False),
        (*start, None, None, None, None, 0.0, None, 0.0, False, None, None),
    ]


def test_lite_needs_the_name_only_for_the_station(read):
    data = file_of(isd_lite(*[10] * 8))
    assert read("isd_lite", data, path="renamed.txt", columns="temperature_c") == [{"temperature_c": 1.0}]
    with pytest.raises(WrongFormat, match="the station only in a file name such as"):
        read("isd_lite", data, path="renamed.txt")
