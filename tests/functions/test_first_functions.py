"""sort_chars, date_to_millis, the email functions and the is_ filters, as a stock Pig runs them."""

import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from pigunit_py import PigError

ROOT = Path(__file__).parents[2]
REGISTER = """REGISTER 'udfs/eval.py' USING jython AS ev; REGISTER 'udfs/filters.py' USING jython AS f;
    REGISTER 'udfs/algebraic.py' USING jython AS agg;"""


def apply(pig, call, texts, declared="x:chararray"):
    script = f"{REGISTER} a = LOAD 'a' AS ({declared}); b = FOREACH a GENERATE x, {call};"
    run = pig.run(script, given={"a": [(text,) for text in texts]}, aliases=["b"])
    return dict(run["b"])


def millis(iso):
    return round(datetime.fromisoformat(iso).timestamp() * 1000)


def test_sort_chars_orders_by_code_point(pig):
    texts = ["tgibbs", "", "bBaA1 ", "éz", "\U0001f600\uffffa", "\ue000\U00010000"]
    expected = {text: "".join(sorted(text)) for text in texts} | {None: None}
    assert apply(pig, "ev.sort_chars(x)", expected) == expected


def test_date_to_millis_reads_the_common_forms_and_never_guesses(pig):
    readable = {
        "20130105": "2013-01-05T00:00Z",
        "Jan 5, 2013": "2013-01-05T00:00Z",
        "january 15 2013": "2013-01-15T00:00Z",
        "5 Jan 2013 10:30": "2013-01-05T10:30Z",
        " 2012-11-28 22:42:00 ": "2012-11-28T22:42Z",
        "2012-02-29": "2012-02-29T00:00Z",
        "2012-11": "2012-11-01T00:00Z",
        "2012-11-28T22": "2012-11-28T22:00Z",
        "2012-11-28T22:42:00.123456Z": "2012-11-28T22:42:00.123Z",
        "2012-11-28T22:42:00+05:30": "2012-11-28T17:12Z",
        "2012-11-28 22:42:00 -0800": "2012-11-29T06:42Z",
        "20121128T224200,5-08": "2012-11-29T06:42:00.500Z",
        "2013-005": "2013-01-05T00:00Z",
        "2013-W01-1": "2012-12-31T00:00Z",
        "1969-12-31T23:59:59": "1969-12-31T23:59:59Z",
    }
    unreadable = ["2013-02-29", "20131301", "2013-01-05T25:00", "01/02/2013", "13/02/2013", "01-02-03"]
    unreadable += ["1-2-2013", "Jan 5, 13", "2013", "201301", "1357344000", "2013-01-05x", "", "é", None]
    expected = {text: millis(iso) for text, iso in readable.items()} | dict.fromkeys(unreadable)
    assert apply(pig, "ev.date_to_millis(x)", expected) == expected
    is_date = {text: text and found is not None for text, found in expected.items()} | {"": False}
    assert apply(pig, "f.is_date(x)", expected) == is_date


def test_date_to_millis_takes_a_pattern_and_a_zone_and_warns(pig):
    script = f"""{REGISTER} a = LOAD 'a' AS (x:chararray, n:int);
        b = FOREACH a GENERATE ev.date_to_millis(x, 'dd/MM/yyyy HH:mm'),
            ev.date_to_millis(x, 'dd/MM/yyyy HH:mm', 'America/New_York'),
            ev.date_to_millis(n, null, '+01:00');
        STORE b INTO '$OUTPUT';"""
    run = pig.run(script, given={"a": [("01/07/2013 12:00", 20130105), ("10/03/2013 02:30", None)]})
    assert run["b"] == [
        (millis("2013-07-01T12:00Z"), millis("2013-07-01T16:00Z"), millis("2013-01-04T23:00Z")),
        (millis("2013-03-10T02:30Z"), None, None),  # New York's clocks skipped that hour
    ]
    assert any("date_to_millis cannot read '10/03/2013 02:30'" in warning for warning in run.warnings)


@pytest.mark.parametrize("arguments", [("yyyy-bb",), ("yyyy", "Mars/Olympus")])
def test_a_bad_pattern_or_zone_is_an_error_and_no_null(pig, arguments):
    with pytest.raises(PigError, match="bad date pattern or time zone"):
        pig.call("udfs/eval.py", "date_to_millis", "2013", *arguments)


def test_email_parts(pig):
    expected = {"Ann@Example.COM": ("Ann", "example.com"), ' "a@b"@c.org ': ('"a@b"', "c.org")}
    expected |= dict.fromkeys(["ann", "@example.com", "ann@", "", None], (None, None))
    assert apply(pig, "TOTUPLE(ev.email_local(x), ev.email_domain(x))", expected) == expected


def test_is_email(pig):
    good = ["a@b.co", "ann.lee+pig@mail.example.com", "o'neil@x-y.org", "zoé@exämple.fr", "用户@例子.中国"]
    bad = ["", "ann", "a@b", "a@@b.co", "a b@c.co", ".a@b.co", "a..b@c.co", "a@-b.co", "a@b..co", "a@1.2.3.4"]
    bad += ["Ann <a@b.co>", "a@b.co, c@d.co", "a" * 65 + "@b.co", "a@" + "b" * 250 + "!"]
    expected = dict.fromkeys(good, True) | dict.fromkeys(bad, False) | {None: None}
    assert apply(pig, "f.is_email(x)", expected) == expected


def test_is_number(pig):
    good = ["0", "-12", "+1.", ".5", " 6.02E23 ", "1e-3"]
    bad = [
        "",
        ".",
        "-",
        "e5",
        "1e",
        "1,000",
        "1 2",
        "1_0",
        "0x1F",
        "1d",
        "1f",
        "NaN",
        "inf",
        "1e999",
        "١٢",
        "--1",
    ]
    expected = dict.fromkeys(good, True) | dict.fromkeys(bad, False) | {None: None}
    assert apply(pig, "f.is_number(x)", expected) == expected


def test_untyped_fields_are_text_and_filters_filter(pig):
    script = f"""{REGISTER} a = LOAD 'a' AS (email, day, n);
        kept = FILTER a BY f.is_email(email) AND f.is_date(day) AND f.is_number(n);
        b = FOREACH kept GENERATE ev.sort_chars(email), ev.email_local(email), ev.date_to_millis(day);
        c = FOREACH (GROUP a ALL) GENERATE agg.geometric_mean(a.n);"""
    given = {"a": [("é@a.bc".encode(), b"19700102", b"2"), (None, b"19700102", b"8"), (b"x", None, None)]}
    run = pig.run(script, given=given, aliases=["b", "c"])
    assert run["b"] == [(".@abcé", "é", 86_400_000)]
    assert run["c"] == [(4.0,)]


def test_a_cold_pig_in_another_folder_and_zone_needs_only_the_files_path(tmp_path):
    (tmp_path / "in").write_text("Jan 2, 1970\n")
    (tmp_path / "s.pig").write_text(
        f"""REGISTER '{ROOT}/udfs/eval.py' USING jython AS ev;
        a = LOAD 'in'; b = FOREACH a GENERATE ev.date_to_millis($0); DUMP b;"""
    )
    done = subprocess.run(
        [sys.executable, "-m", "pigunit_py", "pig", "-x", "local", "s.pig"],
        cwd=tmp_path,
        env=os.environ | {"TZ": "Asia/Tokyo"},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "(86400000)\n", done.stderr
