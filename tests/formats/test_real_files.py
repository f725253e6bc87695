"""Real downloads through real Pig, against figures and parsers that owe nothing to pigkit."""

import email.policy
import email.utils
import gzip
import mailbox
from collections import Counter
from datetime import timedelta, timezone
from pathlib import Path

import pytest
from ish_parser import ish_report

ROOT = Path(__file__).resolve().parents[2]


def load(pig, loader, path, columns, *options):
    """The columns of each row, by name."""
    arguments = ", ".join(f"'{each}'" for each in (f"loaders/{loader}.py", *options))
    script = f"""
        REGISTER '$PIGKIT/pigkit.jar';
        loaded = LOAD '$DATA' USING org.pigkit.Loader({arguments});
        chosen = FOREACH loaded GENERATE {columns};
    """
    return list(pig.run(script, params={"DATA": str(path)}, aliases=["chosen"])["chosen"])


def files(truth, shared_data, *folders):
    found = [
        (shared_data / name, facts) for name, facts in truth["files"].items() if name.split("/")[0] in folders
    ]
    assert found
    return found


def assert_temperatures(values, facts):
    values = [value for value in values if value is not None]
    got = {"count": len(values), "min_c": min(values, default=None), "max_c": max(values, default=None)}
    assert {**got, "sum_c": sum(values)} == pytest.approx(facts, abs=0.0051)


def test_isd(pig, truth, shared_data):
    for path, facts in files(truth, shared_data, "isd", "isd-csv"):
        columns = "temperature_c, temperature_quality, time, groups, precipitation, unread"
        degrees, quality, times, groups, rain, unread = zip(
            *load(pig, "isd", path, columns, "keep_failed=true")
        )
        assert len(degrees) == facts["records"]
        assert_temperatures(degrees, facts["temperature"])
        assert Counter(quality) == facts["temperature_quality_codes"]
        assert set(unread) == {None}
        passed = [row[0] for row in load(pig, "isd", path, "temperature_c")]
        assert_temperatures(passed, facts["temperature_excluding_quality_2367"])
        if "sections" in facts:
            sections = {id: sum(id in each for each in groups) for id in ("REM", "EQD", "QNN", "AA1")}
            sections["ADD"] = sum(bool(set(each) - {"REM", "EQD", "QNN"}) for each in groups)
            assert sections == facts["sections"]
            traces = [trace for bag in rain for _, _, trace, *_ in bag]
            assert traces.count(True) == facts["aa_groups_with_trace"]
            assert len(times) - len(set(times)) == facts["repeated_station_timestamps"]


def test_isd_lite(pig, truth, shared_data):
    for path, facts in files(truth, shared_data, "isd-lite"):
        columns = "station, temperature_c, precipitation_1h_trace, precipitation_6h_trace"
        stations, degrees, hourly, six_hourly = zip(*load(pig, "isd_lite", path, columns))
        assert Counter(stations) == {path.name[:12]: facts["records"]}
        assert_temperatures(degrees, facts["temperature"])
        assert (hourly.count(True), six_hourly.count(True)) == (facts["trace_1h"], facts["trace_6h"])


def test_gsod(pig, truth, shared_data):
    for path, facts in files(truth, shared_data, "gsod-op", "gsod-csv"):
        columns = """temperature_c, max_temperature_c, min_temperature_c, precipitation_mm,
            precipitation_flag, max_from_hourly, station_pressure_hpa"""
        mean, high, low, rain, flags, starred, pressure = zip(*load(pig, "gsod", path, columns))
        assert len(mean) == facts["records"]
        for values, name in ((mean, "temperature"), (high, "max_temperature"), (low, "min_temperature")):
            assert_temperatures(values, facts[name])
        assert Counter(flags) == facts["prcp_flags"]
        assert rain.count(None) == facts["prcp_missing"] + flags.count("H") + flags.count("I")
        assert starred.count(True) == facts["max_starred"]
        if nines := facts.get("stp_999_9_by_obs_count"):
            assert (pressure.count(None), pressure.count(999.9)) == (nines.get("0", 0), nines.get("24", 0))
            assert sum(value >= 1000 for value in pressure if value) == facts["stp_below_100"]


def test_weather_summary(pig, truth, shared_data):
    expected = [
        (
            f"{path.name[:6]}-{path.name.replace('-', '')[6:11]}",
            int(path.name.split(".")[0][-4:]),
            pytest.approx(facts["temperature"]["sum_c"] / facts["records"], abs=0.0051),
            facts["min_temperature"]["min_c"],
            facts["max_temperature"]["max_c"],
        )
        for path, facts in sorted(files(truth, shared_data, "gsod-op", "gsod-csv"), key=lambda f: f[0].name)
    ]
    params = {"INPUT": f"{shared_data}/gsod-*"}
    run = pig.run(ROOT / "scripts/weather_summary.pig", params=params, aliases=["summary"])
    assert sorted(run["summary"]) == expected


def test_ghcn(pig, truth, shared_data):
    for path, facts in files(truth, shared_data, "ghcn-dly", "ghcn-by-year"):
        rows = load(
            pig,
            "ghcn",
            path,
            "element, value, quality_flag, trace, observation_time, time",
            "keep_failed=true",
        )
        _, _, flags, traces, observed, _ = zip(*rows)
        assert len(rows) == facts["values"]
        assert len(rows) - flags.count(None) == facts["values_with_qflag"]
        assert traces.count(True) == facts["trace_values"]
        assert len(rows) - observed.count(None) == facts.get("with_obs_time", 0)
        for element in ("TMAX", "TMIN", "TAVG"):
            assert_temperatures([row[1] for row in rows if row[0] == element], facts[element])
        passed = [
            value
            for element, value in load(pig, "ghcn", path, "element, value")
            if element in ("TMAX", "TMIN")
        ]
        assert_temperatures(passed, facts["temperature_without_qflag"])


def test_stations(pig, truth, shared_data):
    for path, facts in files(truth, shared_data, "stations"):
        stations, latitudes, elevations = zip(*load(pig, "stations", path, "station, latitude, elevation_m"))
        assert len(set(stations)) == facts["records"]
        placeholders = sum(
            map(path.read_text().count, ('"+00.000","+000.000"', '"+00000","+000000"', '"-99999","-999999"'))
        )
        assert latitudes.count(None) == facts.get("empty_latitude", 0) + placeholders
        assert all(-450 < metres < 9000 for metres in elevations if metres)


def test_isd_agrees_with_ish_parser(read, shared_data):
    def number(measurement, missing):
        return None if measurement._obs_value in missing else float(measurement._obs_value)

    for path in (shared_data / "isd").iterdir():
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for line, row in zip(data.decode().splitlines(), read("isd", path, keep_failed=True), strict=True):
            report = ish_report().loads(line)
            theirs = {
                "station": f"{report.weather_station}-{report.wban}",
                "time": report.datetime,
                "latitude": report.latitude,
                "longitude": report.longitude,
                "elevation_m": report.elevation,
                "report_type": report.report_type._obs_value,
                "temperature_c": number(report.air_temperature, [999.9]),
                "temperature_quality": report.air_temperature._obs_quality,
                "dew_point_c": number(report.dew_point, [999.9]),
                "dew_point_quality": report.dew_point._obs_quality,
                "sea_level_pressure_hpa": number(report.sea_level_pressure, [9999.9]),
                "wind_direction_deg": number(report.wind_direction, ["999"]),
                "wind_direction_quality": report.wind_direction._obs_quality,
                "wind_speed_mps": number(report.wind_speed, [999.9]),
                "wind_speed_quality": report.wind_speed._obs_quality,
                # NOAA's document defines 22000 as unlimited, which ish_parser leaves as a height.
                "ceiling_m": number(report.sky_ceiling, [99999, 22000]),
                "ceiling_quality": report.sky_ceiling._obs_quality,
                "visibility_m": number(report.visibility_distance, [999999]),
                "visibility_quality": report.visibility_distance._obs_quality,
            }
            assert {name: row[name] for name in theirs} == theirs
            additional = report.additional()
            assert row["groups"].keys() - {"REM", "EQD", "QNN"} == additional.keys()
            assert all(row["groups"][id] == raw for id, raw in additional.items() if isinstance(raw, str))
            rain = [additional[id].precipitation for id in additional if id.startswith("AA")]
            assert [(hours or 99, mm) for hours, mm, *_ in row["precipitation"]] == [
                (each["hours"], number(each["depth"], [999.9, 9999])) for each in rain
            ]


def test_mail_counts(pig, truth, shared_data):
    rows = load(pig, "mail", f"{shared_data}/{{mbox,mime}}", "path, message_id, body")
    for path, facts in files(truth, shared_data, "mbox", "mime"):
        ids = [id for where, id, _ in rows if where == str(path)]
        assert len(ids) == facts["messages"]
        if "has_message_id" in facts:
            assert (ids != [None]) == facts["has_message_id"]
        else:
            assert (len(set(ids) - {None}), ids.count(None)) == (
                facts["distinct_message_ids"],
                facts["no_message_id"],
            )


def test_mail_agrees_with_the_standard_library(read, shared_data):
    def parse(data):
        # It strips the angle brackets from a boundary, and then cannot find it.
        data = data.replace(b"<<001-3e1dcd5a-119e>>", b"boundary")
        return email.message_from_bytes(data, policy=email.policy.default)

    theirs = []
    for path in sorted((shared_data / "mbox").iterdir()):
        box = mailbox.mbox(path, create=False)
        theirs += [parse(box.get_bytes(key)) for key in box.iterkeys()]
        box.close()
    theirs += [parse(path.read_bytes()) for path in sorted((shared_data / "20news").glob("*/*"))]
    # mailbox leaves >From lines quoted.
    ours = read("mail", shared_data / "mbox", quoting="none") + read("mail", shared_data / "20news")
    for row, message in zip(ours, theirs, strict=True):
        raw = {name.lower(): value for name, value in message.raw_items()}
        assert row["headers"].keys() == raw.keys()
        assert row["message_id"] == (raw.get("message-id", "").strip().strip("<>") or None)
        assert row["attachments"] == [
            (part.get_filename(),) for part in message.walk() if part.get_filename()
        ]
        # It puts U+FFFD for undeclared bytes, which pigkit reads as Latin-1.
        subject, body = message["subject"], message.get_body(("plain", "html")).get_content()
        assert "\ufffd" in subject or row["subject"] == subject.strip()
        # get_body() gives only the first plain part, where pigkit joins them all.
        several = [part.get_content_type() for part in message.walk()].count("text/plain") > 1
        first_part = row["body"][: len(body)] if several else row["body"]
        assert "\ufffd" in body or first_part == body.replace("\r\n", "\n"), row["path"]
        # It takes +02 for two minutes, and does not read GMT+12 or +3000.
        # It knows only the zone names of RFC 5322.
        zone = raw.get("date", "none").split()[-1]
        if zone in ("none", "BST", "ECT", "TUR") or zone.count(":") == 2:  # a time, with no zone after it
            assert row["sent"] is None
        elif not any(odd in raw["date"] + "$" for odd in ("+02$", "GMT+", "+3000")):
            hours = {"CET": 1, "MET": 1, "MEZ": 1, "IDT": 3, "KST": 9, "ACST": 9.5, "NZST": 12}.get(zone, 0)
            sent = email.utils.parsedate_to_datetime(raw["date"])
            assert row["sent"] == sent.replace(tzinfo=sent.tzinfo or timezone(timedelta(hours=hours))), zone


def test_dedupe_mail_keeps_the_first_copy(pig, truth, shared_data):
    folder, facts = shared_data / "20news", truth["20news"]
    run = pig.run(ROOT / "scripts/dedupe_mail.pig", params={"INPUT": str(folder)}, aliases=["firsts"])
    later_copies = {
        str(folder / name) for names in facts["duplicate_sets"].values() for name in sorted(names)[1:]
    }
    kept = sorted(row[1] for row in run["firsts"])
    assert len(kept) == 313
    assert kept == sorted({str(path) for path in folder.glob("*/*")} - later_copies)
