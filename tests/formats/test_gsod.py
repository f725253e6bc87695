import gzip
import io
import tarfile
from datetime import UTC, datetime

import pytest
from noaa_lines import GSOD_HEADER, file_of, gsod, gsod_as_csv

from pigkit.streams import BadRecord


@pytest.fixture(params=["op", "csv"])
def day(request, read):
    def one(keep_failed=False, **fields):
        lines = [GSOD_HEADER, gsod(**fields)] if request.param == "op" else gsod_as_csv(gsod(**fields))
        (row,) = read("gsod", file_of(*lines), keep_failed=keep_failed)
        return row

    return one


def test_every_column_in_metric_units(day):
    assert day(gust=36.0) == {
        "station": "012340-99999",
        "time": datetime(2012, 1, 5, tzinfo=UTC),
        "temperature_c": 10.0,
        "temperature_count": 24,
        "max_temperature_c": 20.0,
        "max_from_hourly": True,
        "min_temperature_c": 0.0,
        "min_from_hourly": False,
        "dew_point_c": 5.0,
        "dew_point_count": 23,
        "sea_level_pressure_hpa": 1013.2,
        "sea_level_pressure_count": 22,
        "station_pressure_hpa": 1006.8,
        "station_pressure_count": 24,
        "visibility_m": pytest.approx(16093.44),
        "visibility_count": 21,
        "wind_speed_mps": pytest.approx(4.63),
        "wind_speed_count": 20,
        "max_wind_speed_mps": pytest.approx(9.26),
        "wind_gust_mps": pytest.approx(18.52),
        "precipitation_mm": 12.7,
        "precipitation_flag": "G",
        "snow_depth_mm": 50.8,
        "weather_flags": "010010",
        **{"fog": False, "rain": True, "snow": False, "hail": False, "thunder": True, "tornado": False},
    }


def test_each_field_has_its_own_missing_code(day):
    row = day(temp=9999.9, high=9999.9, slp=999.9, prcp=99.99, flag=" ", sndp=999.9, gust=999.9)
    names = "temperature_c max_temperature_c precipitation_mm precipitation_flag snow_depth_mm wind_gust_mps"
    assert [row[name] for name in names.split()] == [None] * 6
    assert row["sea_level_pressure_hpa"] == 999.9


@pytest.mark.parametrize(
    ("stored", "count", "pressure"),
    [(1006.8, 24, 1006.8), (1000.0, 24, 1000.0), (839.1, 24, 839.1), (999.9, 24, 999.9), (9999.9, 0, None)],
)
def test_station_pressure_though_csv_drops_a_digit(day, stored, count, pressure):
    assert day(stp=stored, stp_count=count)["station_pressure_hpa"] == pressure


@pytest.mark.parametrize("flag", "HIZ")
def test_a_zero_that_was_not_measured_is_null(day, flag):
    row = day(prcp=0, flag=flag)
    assert (row["precipitation_mm"], row["precipitation_flag"]) == (None, flag)
    assert day(prcp=0, flag=flag, keep_failed=True)["precipitation_mm"] == 0
    assert day(prcp=0, flag="D")["precipitation_mm"] == 0


def test_whole_degrees_celsius_come_out_whole(day):
    assert day(temp=33.8)["temperature_c"] == 1


def test_csv_saved_by_a_spreadsheet(read):
    header, row = gsod_as_csv(gsod())
    saved = row.replace('"01234099999"', "1234099999").replace('"010010"', "10010").replace('"  50.0"', "50")
    assert read("gsod", file_of(header.lower(), saved, ",,,")) == read("gsod", file_of(gsod()))
    unclear = file_of(header, row.replace("2012-01-05", "1/5/2012"))
    with pytest.raises(BadRecord, match=r"line 2: time: .*1/5/2012.*date_order=mdy"):
        read("gsod", unclear)
    assert read("gsod", unclear, date_order="mdy") == read("gsod", file_of(gsod()))


def test_a_year_in_a_tar_archive(read, tmp_path):
    with tarfile.open(tmp_path / "gsod_2012.tar", "w") as archive:
        for station in ("012340-99999", "A00001-00123"):
            data = gzip.compress(file_of(GSOD_HEADER, gsod(station), gsod(station, "20120106")))
            member = tarfile.TarInfo(f"./{station}-2012.op.gz")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    stations = [row["station"] for row in read("gsod", tmp_path)]
    assert stations == ["012340-99999"] * 2 + ["A00001-00123"] * 2
