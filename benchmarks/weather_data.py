"""Made-up NOAA records. A few years of weather are drawn once, then relabelled for each station and year."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path

from benchmarks import generated

CLIMATES = 24
YEARS = range(1981, 2021)
DAYS = [date(2001, 1, 1) + timedelta(days) for days in range(365)]
# These stand for the station and the year. Nothing else in a record has them.
USAF, YEAR = "@@@@@@", "####"
GSOD_HEADER = b"STN--- WBAN   YEARMODA    TEMP       DEWP      SLP        STP       VISIB      WDSP\n"

# Where each column of a CSV form stands in the fixed-width form, or in one of its optional groups.
_GSOD_CELLS = {
    "TEMP": "25-30",
    "TEMP_ATTRIBUTES": "32-33",
    "DEWP": "36-41",
    "DEWP_ATTRIBUTES": "43-44",
    "SLP": "47-52",
    "SLP_ATTRIBUTES": "54-55",
    "STP": "59-63",
    "STP_ATTRIBUTES": "65-66",
    "VISIB": "69-73",
    "VISIB_ATTRIBUTES": "75-76",
    "WDSP": "79-83",
    "WDSP_ATTRIBUTES": "85-86",
    "MXSPD": "89-93",
    "GUST": "96-100",
    "MAX": "103-108",
    "MAX_ATTRIBUTES": "109",
    "MIN": "111-116",
    "MIN_ATTRIBUTES": "117",
    "PRCP": "119-123",
    "PRCP_ATTRIBUTES": "124",
    "SNDP": "126-130",
    "FRSHTT": "133-138",
}
_ISD_CELLS = {
    "REPORT_TYPE": "42-46",
    "CALL_SIGN": "52-56",
    "QUALITY_CONTROL": "57-60",
    "WND": "61-63,64,65,66-69,70",
    "CIG": "71-75,76,77,78",
    "VIS": "79-84,85,86,87",
    "TMP": "88-92,93",
    "DEW": "94-98,99",
    "SLP": "100-104,105",
}
_ISD_GROUPS = {
    "AA1": "1-2,3-6,7,8",
    "AW1": "1-2,3",
    "GA1": "1-2,3,4-9,10,11-12,13",
    "GD1": "1,2-3,4,5-10,11,12",
    "KA1": "1-3,4,5-9,10",
    "KA2": "1-3,4,5-9,10",
    "MA1": "1-5,6,7-11,12",
    "OC1": "1-4,5",
}
_PLACE = ["LATITUDE", "LONGITUDE", "ELEVATION", "NAME"]
# GHCNh has 53 variables of six cells each. Most are empty in any one report.
_GHCNH_VARIABLES = [
    *["temperature", "dew_point_temperature", "station_level_pressure", "sea_level_pressure"],
    *["wind_direction", "wind_speed", "precipitation", "relative_humidity", "visibility", "ceiling_height"],
    *(f"other_{number}" for number in range(42)),
    "REM",
]
_GHCNH_ENDINGS = [
    "",
    "_Measurement_Code",
    "_Quality_Code",
    "_Report_Type",
    "_Source_Code",
    "_Source_Station_ID",
]
CSV_COLUMNS = {
    "ghcnh": [
        *["STATION", "Station_name", "DATE", "Year", "Month", "Day", "Hour", "Minute", *_PLACE[:3]],
        *(variable + ending for variable in _GHCNH_VARIABLES for ending in _GHCNH_ENDINGS),
    ],
    "gsod_csv": ["STATION", "DATE", *_PLACE, *_GSOD_CELLS],
    "isd_csv": ["STATION", "DATE", "SOURCE", *_PLACE, *_ISD_CELLS, *_ISD_GROUPS, "REM"],
}

Year = Callable[[random.Random], Iterator[str]]


def _celsius(chance: random.Random, mean: float, day: date) -> float:
    return mean - 12 * math.cos(day.timetuple().tm_yday / 58) + chance.gauss(0, 4)


def _gsod(chance: random.Random) -> Iterator[str]:
    mean = chance.uniform(-5, 22)
    for day in DAYS:
        degrees, pressure = _celsius(chance, mean, day) * 1.8 + 32, chance.gauss(1013, 8)
        high = degrees + chance.uniform(3, 15) if chance.random() < 0.98 else 9999.9
        wind, rain = chance.uniform(0, 20), max(chance.gauss(0, 0.3), 0)
        yield (
            f"{USAF} 99999  {YEAR}{day:%m%d}  {degrees:6.1f} 24  {degrees - 8:6.1f} 24  {pressure:6.1f} 24  "
            f"{pressure - 20:6.1f} 24  {chance.uniform(1, 15):5.1f} 24  {wind:5.1f} 24  "
            f"{wind + 6:5.1f}  999.9  {high:6.1f}* {degrees - chance.uniform(3, 15):6.1f}  "
            f"{rain:5.2f}G 999.9  0{rain > 0:d}0000"
        )


def _isd(chance: random.Random) -> Iterator[str]:
    """Hourly METAR reports and some specials, about as long and varied as an airport's."""
    mean, minute = chance.uniform(-5, 22), chance.randrange(45, 60)
    place = f"{chance.randrange(-60000, 70000):+06}{chance.randrange(-179000, 179000):+07}"
    for day in DAYS:
        times = [hour * 100 + minute for hour in range(24)]
        for time in sorted(times + [chance.randrange(24) * 100 + chance.randrange(60) for _ in range(4)]):
            tenths, pressure = round(_celsius(chance, mean, day) * 10), round(chance.gauss(10130, 80))
            temperature = chance.choices([f"{tenths:+05}5", f"{tenths:+05}7", "+99999"], [96, 1, 3])[0]
            direction, knots = chance.randrange(1, 37) * 10, chance.randrange(1, 25)
            rain, cloud = max(round(chance.gauss(-20, 20)), 0), chance.randrange(1, 100) * 30
            groups = f"AA101{rain:04}95" + "AU110020015AW1615" * (rain > 0)
            groups += f"GA1085+{cloud:05}5999GD14991+{cloud:05}59GF199999990990{cloud:05}1991991"
            groups += f"KA1060M{tenths + 20:+05}1KA2060N{tenths - 20:+05}1" * (time // 100 % 6 == 5)
            groups += f"MA1{pressure:05}5{pressure - 200:05}5" + f"OC1{knots * 7:04}5" * (knots > 20)
            remark = (
                f"METAR XXXX {day:%d}{time:04}Z {direction:03}{knots:02}KT 10SM OVC{cloud // 30:03} RMK AO2"
            )
            remark += f" SLP{pressure % 1000:03} T{abs(tenths):04}"
            rest = f"ADD{groups}REMMET{len(remark):03}{remark}"
            yield (
                f"{len(rest):04}{USAF}99999{YEAR}{day:%m%d}{time:04}7{place}FM-15+0205XXXX V030"
                f"{direction:03}5N{round(knots * 5.14):04}5{cloud:05}5MN0160935N5"
                f"{temperature}{tenths - 40:+05}5{pressure:05}5{rest}"
            )


def _csv_line(cells: Iterable[str]) -> str:
    return ",".join(f'"{cell}"' if cell else "" for cell in cells)


def _cut(line: str, places: str) -> str:
    """The parts of a line at places such as "88-92,93", counted from 1, with commas between them."""
    return ",".join([line[span] for span in _spans(places)])


@cache
def _spans(places: str) -> list[slice]:
    ends = (place.split("-") for place in places.split(","))
    return [slice(int(each[0]) - 1, int(each[-1])) for each in ends]


def _gsod_csv(chance: random.Random) -> Iterator[str]:
    for line in _gsod(chance):
        day = f"{YEAR}-{line[18:20]}-{line[20:22]}"
        cells = [_cut(line, places) for places in _GSOD_CELLS.values()]
        yield _csv_line([f"{USAF}99999", day, "41.995", "-87.934", "205.0", "NORTH FIELD, XX", *cells])


def _isd_csv(chance: random.Random) -> Iterator[str]:
    for line in _isd(chance):
        time = f"{YEAR}-{line[19:21]}-{line[21:23]}T{line[23:25]}:{line[25:27]}:00"
        place = str(int(line[28:34]) / 1000), str(int(line[34:41]) / 1000), "205.0", "NORTH FIELD, XX"
        cells = [_cut(line, places) for places in _ISD_CELLS.values()]
        groups, _, remark = line[105:].partition("REM")
        for name, places in _ISD_GROUPS.items():
            _, found, rest = groups.partition(name)
            cells.append(_cut(rest, places) if found else "")
        yield _csv_line([f"{USAF}99999", time, line[27], *place, *cells, remark])


def _ghcnh(chance: random.Random) -> Iterator[str]:
    """Lines of about 1,000 bytes, as an airport's are."""
    for line in _isd(chance):
        month, day, hour, minute = line[19:21], line[21:23], line[23:25], line[25:27]
        start = f"XXW00{USAF}|NORTH FIELD|{YEAR}-{month}-{day}T{hour}:{minute}:00|{YEAR}|{month}|{day}|{hour}"
        origin, tenths = "FM15|343|000000-99999", int(line[87:92])
        cells = ["|||||" if tenths == 9999 else f"{tenths / 10}||{line[92]}|{origin}"]
        cells += [f"{chance.randrange(1000):03}||5|{origin}" for _ in range(16)] + ["|||||"] * 35
        yield f"{start}|{minute}|41.995|-87.934|205.0|{'|'.join(cells)}|{line.partition('REM')[2]}|||{origin}"


def _isd_lite(chance: random.Random) -> Iterator[str]:
    mean = chance.uniform(-5, 22)
    for day in DAYS:
        for hour in range(24):
            tenths = round(_celsius(chance, mean, day) * 10)
            wind = chance.randrange(37) * 10, chance.randrange(120)
            values = tenths, tenths - 40, round(chance.gauss(10130, 80)), *wind, 4, -1, -9999
            yield f"{YEAR} {day:%m %d} {hour:02}" + "".join(f"{value:6}" for value in values)


def _dly(chance: random.Random) -> Iterator[str]:
    for month in range(1, 13):
        days = sum(day.month == month for day in DAYS)
        for element in ("TMAX", "TMIN", "PRCP"):
            cells = "".join(f"{chance.randrange(350):5}  7" for _ in range(days)) + "-9999   " * (31 - days)
            yield f"XXC00{USAF}{YEAR}{month:02}{element}{cells}"


def _ghcn_csv(chance: random.Random) -> Iterator[str]:
    for day in DAYS:
        for element in ("TMAX", "TMIN", "PRCP"):
            yield f"XXC00{USAF},{YEAR}{day:%m%d},{element},{chance.randrange(350)},,,7,0700"


def _stations(chance: random.Random) -> Iterator[str]:
    for number in range(1000):
        place = (
            f"{chance.uniform(-60, 70):8.4f} {chance.uniform(-179, 179):9.4f} {chance.uniform(0, 900):6.1f}"
        )
        yield f"XX{USAF}{number:03} {place}    FIELD {USAF} {number}".ljust(85)


FORMS: dict[str, Year] = {
    "gsod": _gsod,
    "gsod_csv": _gsod_csv,
    "isd": _isd,
    "isd_csv": _isd_csv,
    "ghcnh": _ghcnh,
    "isd_lite": _isd_lite,
    "dly": _dly,
    "ghcn_csv": _ghcn_csv,
    "stations": _stations,
}


@cache
def _year(form: str, climate: int) -> tuple[bytes, int]:
    lines = list(FORMS[form](random.Random(climate)))
    return "".join(line + "\n" for line in lines).encode(), len(lines)


def archive(form: str, lines: int) -> Path:
    """A folder of that many lines: a file for each year, in which the stations' files are joined."""

    def write(folder: Path) -> None:
        folder.mkdir()
        left = lines
        for station, year in ((station, year) for station in count() for year in YEARS):
            if not left:
                return
            text, size = _year(form, (station * 7 + year) % CLIMATES)
            if size > left:
                text, size = b"".join(islice(text.splitlines(keepends=True), left)), left
            text = text.replace(USAF.encode(), b"%06d" % station).replace(YEAR.encode(), b"%d" % year)
            with open(folder / f"000000-99999-{year}", "ab") as file:
                if form in CSV_COLUMNS and not file.tell():
                    names = CSV_COLUMNS[form]
                    file.write(("|".join(names) if form == "ghcnh" else _csv_line(names)).encode() + b"\n")
                file.write(GSOD_HEADER + text if form == "gsod" else text)
            left -= size

    return generated(f"weather-2-{form}-{lines}", write)
