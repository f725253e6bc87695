"""Writes made-up NOAA records, by the positions in NOAA's documents rather than by pigkit's tables."""

import csv
import io

GSOD_HEADER = (
    "STN--- WBAN   YEARMODA    TEMP       DEWP      SLP        STP       VISIB      WDSP     MXSPD   GUST"
    "    MAX     MIN   PRCP   SNDP   FRSHTT"
)
GSOD_NAMES = (
    "STATION,DATE,LATITUDE,LONGITUDE,ELEVATION,NAME,TEMP,TEMP_ATTRIBUTES,DEWP,DEWP_ATTRIBUTES,SLP,"
    "SLP_ATTRIBUTES,STP,STP_ATTRIBUTES,VISIB,VISIB_ATTRIBUTES,WDSP,WDSP_ATTRIBUTES,MXSPD,GUST,MAX,"
    "MAX_ATTRIBUTES,MIN,MIN_ATTRIBUTES,PRCP,PRCP_ATTRIBUTES,SNDP,FRSHTT"
)
ISD_NAMES = (
    "STATION,DATE,SOURCE,LATITUDE,LONGITUDE,ELEVATION,NAME,REPORT_TYPE,CALL_SIGN,QUALITY_CONTROL,"
    "WND,CIG,VIS,TMP,DEW,SLP"
)


def file_of(*lines):
    return "".join(line + "\n" for line in lines).encode()


def csv_line(cells, quoting=csv.QUOTE_ALL):
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator="").writerow(cells)
    return text.getvalue()


def gsod(
    station="012340-99999",
    day="20120105",
    temp=50.0,
    slp=1013.2,
    stp=1006.8,
    stp_count=24,
    high=68.0,
    low=32.0,
    prcp=0.5,
    flag="G",
    sndp=2.0,
    gust=999.9,
    frshtt="010010",
):
    return (
        f"{station[:6]} {station[7:]}  {day}  {temp:6.1f} 24  {41:6.1f} 23  {slp:6.1f} 22  {stp:6.1f} "
        f"{stp_count:2}  {10:5.1f} 21  {9:5.1f} 20  {18:5.1f}  {gust:5.1f}  {high:6.1f}* {low:6.1f}  "
        f"{prcp:5.2f}{flag} {sndp:5.1f}  {frshtt}"
    )


def gsod_as_csv(*lines):
    """The same days as NCEI writes them, with the station pressure cut to five characters."""
    rows = [csv_line(GSOD_NAMES.split(","))]
    spans = [
        (25, 30),
        (32, 33),
        (36, 41),
        (43, 44),
        (47, 52),
        (54, 55),
        (59, 63),
        (65, 66),
        (69, 73),
        (75, 76),
    ]
    spans += [(79, 83), (85, 86), (89, 93), (96, 100), (103, 108), (109, 109), (111, 116), (117, 117)]
    spans += [(119, 123), (124, 124), (126, 130), (133, 138)]
    for line in lines:
        start = [line[:6] + line[7:12], f"{line[14:18]}-{line[18:20]}-{line[20:22]}", "1.5", "2.5", "3.0"]
        rows.append(csv_line([*start, "NORTH FIELD, XX", *(line[first - 1 : last] for first, last in spans)]))
    return rows


def isd(
    station="012340-99999",
    time="201201051230",
    kind="FM-15",
    wind="1405N00525",
    ceiling="015245MN",
    visibility="0160005N1",
    temperature="+01505",
    dew="-00125",
    pressure="100385",
    position="+41995-087934",
    rest="",
):
    return (
        f"{len(rest):04}{station.replace('-', '')}{time}7{position}{kind}+0205XYZ  V020"
        f"{wind}{ceiling}{visibility}{temperature}{dew}{pressure}{rest}"
    )


def isd_as_csv(line, groups, quoting=csv.QUOTE_ALL):
    """A header and a row for the mandatory part of `line`, and for `groups`, a dict of cells."""

    def joined(start, *widths):
        parts = []
        for width in widths:
            parts.append(line[start - 1 : start - 1 + width])
            start += width
        return ",".join(parts)

    cells = [
        line[4:15],
        f"{line[15:19]}-{line[19:21]}-{line[21:23]}T{line[23:25]}:{line[25:27]}:00",
        line[27],
        int(line[28:34]) / 1000,
        int(line[34:41]) / 1000,
        float(line[46:51]),
        "NORTH FIELD, XX",
        *(line[41:46], line[51:56], line[56:60]),
        *(joined(61, 3, 1, 1, 4, 1), joined(71, 5, 1, 1, 1), joined(79, 6, 1, 1, 1)),
        *(joined(88, 5, 1), joined(94, 5, 1), joined(100, 5, 1)),
    ]
    return csv_line([*ISD_NAMES.split(","), *groups], quoting), csv_line([*cells, *groups.values()], quoting)


def isd_lite(*values, time="2012 01 05 12"):
    return time + "".join(f"{value:6}" for value in values)


def dly(element, month="201202", station="XXC00000001", **days):
    """`d1=(value, flags)` fills day 1."""
    cells = (days.get(f"d{day}", (-9999, "   ")) for day in range(1, 32))
    return station + month + element + "".join(f"{value:5}{flags}" for value, flags in cells)


def ghcnh(start=None, **variables):
    """A header and a line. Each variable is its first few cells, as in `temperature="9.4||1|FM12|223"`."""
    time = {
        "DATE": "2025-09-01T06:51:00",
        "Year": 2025,
        "Month": "09",
        "Day": "01",
        "Hour": "06",
        "Minute": 51,
    }
    cells = dict(start or {"STATION": "XXW00000001", **time})
    endings = ["", "_Measurement_Code", "_Quality_Code", "_Report_Type", "_Source_Code", "_Source_Station_ID"]
    for name, given in {"temperature": "", "altimeter": "", "wind_gust": "", **variables}.items():
        cells.update(zip([name + ending for ending in endings], [*given.split("|"), *[""] * 5]))
    return "|".join(cells), "|".join(map(str, cells.values()))
