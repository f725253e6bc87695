import codecs
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import awkward_mail
import pytest
from column_tables import weather_table
from noaa_lines import file_of, gsod, gsod_as_csv, isd, isd_as_csv

from pigkit.layout import column_table
from pigkit.library.mail import messages as mail
from pigkit.library.noaa import ghcn, ghcnh, isd_lite, stations
from pigkit.library.noaa import gsod as gsod_format
from pigkit.library.noaa import isd as isd_format
from pigunit_py import PigError

ROOT = Path(__file__).resolve().parents[2]
MAPPED = "columns=message_id,path,position,sender,subject,sent,body"


@pytest.mark.parametrize("format", [gsod_format, isd_format, isd_lite, ghcnh, ghcn, stations, mail])
def test_the_docs_list_the_columns(format):
    page = ROOT / "docs" / "reference" / ("mail.md" if format is mail else "weather.md")
    table = (column_table if format is mail else weather_table)(format.COLUMNS)
    assert table + "\n" in page.read_text() + "\n", f"{page.name} should hold this table:\n{table}"


def test_splits_of_either_form_lose_and_double_nothing(pig, tmp_path):
    days = [f"{year}0105" for year in range(1901, 2001)]
    (tmp_path / "days.csv").write_bytes(file_of(*gsod_as_csv(*(gsod(day=day) for day in days))))
    (tmp_path / "days.op").write_bytes(file_of(*(gsod(day=day) for day in days)))
    script = """
        SET mapreduce.input.fileinputformat.split.maxsize 9000;
        SET pig.splitCombination false;
        REGISTER '$PIGKIT/pigkit.jar';
        days = LOAD '$DATA' USING org.pigkit.Loader('loaders/gsod.py');
        years = FOREACH days GENERATE GetYear(time), temperature_c;
    """
    run = pig.run(script, params={"DATA": str(tmp_path)}, aliases=["years"])
    assert sorted(run["years"]) == sorted([(year, 10.0) for year in range(1901, 2001)] * 2)


def test_nested_columns_and_bad_records(pig, tmp_path):
    (tmp_path / "a").write_bytes(file_of(isd(rest="ADDAA101000595AA206003091MA1102101099665"), isd()[:80]))
    (tmp_path / "b.csv").write_bytes(file_of(*isd_as_csv(isd(), {"AA1": "24,0100,9,5"})))
    script = """
        REGISTER '$PIGKIT/pigkit.jar';
        reports = LOAD '$DATA' USING org.pigkit.Loader('loaders/isd.py', 'bad_records=$BAD');
        rain = FOREACH reports GENERATE FLATTEN(precipitation.(hours, depth_mm)), groups#'MA1';
    """
    run = pig.run(script, params={"DATA": str(tmp_path), "BAD": "skip"}, aliases=["rain"])
    assert run["rain"] == [(1, 0.5, "102101099665"), (6, 3.0, "102101099665"), (24, 10.0, None)]
    with pytest.raises(PigError, match="a, line 2: the line has 80 characters"):
        pig.run(script, params={"DATA": str(tmp_path), "BAD": "fail"}, aliases=["rain"])


def test_a_maildir_whose_names_hold_colons(pig, tmp_path):
    for name in (
        "cur/1700000000.M1P1.host:2,S",
        ".Sent/cur/1700000001.M1P1.host:2,",
        "tmp/1700000002.M1.host",
    ):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"To: a@example.org\nSubject: {name.partition('/')[0]}\n\na\tb\n")
    script = """
        REGISTER '$PIGKIT/pigkit.jar';
        messages = LOAD '$DATA' USING org.pigkit.Loader('loaders/mail.py');
        seen = FOREACH messages GENERATE subject, body, headers#'to', FLATTEN(recipients.kind);
    """
    run = pig.run(script, params={"DATA": str(tmp_path)}, aliases=["seen"])
    assert run["seen"] == [(folder, "a\tb\n", "a@example.org", "to") for folder in ("cur", ".Sent")]


def test_the_streaming_recipe_keeps_what_dedupe_mail_keeps(pig, tmp_path):
    """By Streaming's contract. tests/cluster runs the same under Streaming itself, given its jar."""

    def python(script, *arguments, data, **variables):
        command = [sys.executable, ROOT / script, *arguments]
        return subprocess.check_output(command, input=data, env={**os.environ, **variables})

    def mapped(path):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = io.BytesIO(data.removeprefix(codecs.BOM_UTF8))
        return python(
            "loaders/mail.py",
            MAPPED,
            data=b"".join(line.removesuffix(b"\n") + b"\n" for line in lines),
            mapreduce_map_input_file=f"file:{path}",
            mapreduce_map_input_start="0",
            mapreduce_map_input_length=str(path.stat().st_size),
            textinputformat_record_delimiter="\n",
        )

    folder = tmp_path / "mail"
    awkward_mail.write(folder, beside=ROOT / "scripts/samples/mail")
    lines = b"".join(map(mapped, sorted(filter(Path.is_file, folder.rglob("*")), reverse=True)))
    # Hadoop sorts by the key alone, and promises no order among its values.
    shuffled = sorted(lines.splitlines(keepends=True), key=lambda line: line.partition(b"\t")[0])
    reduced = python("scripts/dedupe_mail_reducer.py", data=b"".join(shuffled)).decode()
    stored = (
        pig.run(ROOT / "scripts/dedupe_mail.pig", params={"INPUT": str(folder)}).stored_text().splitlines()
    )
    assert sorted(reduced.splitlines()) == awkward_mail.as_lines(stored)
    kept = sorted(Path(json.loads(line)["path"]).name for line in stored)
    assert kept == sorted(["101", "208", "drafts.mbox", "drafts.mbox", *awkward_mail.KEPT])
