"""The parser of plain dates. Python's own `datetime` is the judge."""

import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from pigkit.streams import StreamError
from pigkit.streams.choices import check_order
from pigkit.values.times import parse_datetime, parse_millis

DAYS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%G-W%V-%u",
    "%Y-%j",
]
CLOCKS = ["T%H:%M:%S.%f%z", " %H:%M:%S,%f %z", "T%H%M%S.%f%z", " %I:%M:%S.%f %p %z"]


@pytest.mark.parametrize("day", DAYS)
def test_what_strftime_writes_is_read(day):
    chance = random.Random(day)
    for _ in range(300):
        millis = chance.randrange(-(10**13), 10**14)
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=millis)
        moment = moment.astimezone(timezone(timedelta(minutes=chance.choice([0, 330, -210]))))
        text = moment.strftime(day + chance.choice(CLOCKS))
        assert (parse_millis(text), parse_datetime(text).isoformat()) == (millis, moment.isoformat())
        assert parse_datetime(moment.strftime(day)).date() == moment.date()


def test_weeks_at_the_turn_of_the_year():
    for year in range(1995, 2030):
        for day in (date(year, 1, 1) + timedelta(days) for days in range(-5, 5)):
            assert parse_datetime(day.strftime("%GW%V%u")).date() == day


@pytest.mark.parametrize(
    "text",
    [
        "2021-03-04T05:06:00Z",
        "2021-03-04 05:06:00.000",
        " 2021/3/4 5:06 ",
        "4 MAR 2021 05:06 GMT",
        "2021-03-04t0506z",
        "2021-03-04 5:6:0",
        "2021-03-04T05.1",
    ],
)
def test_a_time_with_no_offset_is_utc(text):
    assert parse_datetime(text).isoformat() == "2021-03-04T05:06:00+00:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2021", "date_order=dmy"),
        ("25-04-2021", "date_order=dmy"),
        ("1900-02-29", "no such day"),
        ("2021-02-30T00:00:00Z", "no such day"),
        ("2021-366", "no such day"),
        ("2021-W53-1", "no such week"),
        ("2021-13-01", "no such month"),
        ("4 Marc 2021", "no such month"),
        ("2021-03-04 13:00 pm", "no such time"),
        ("2021-03-04T23:59:60Z", "no such time"),
        ("2021-03-04 10:00+25:00", "no such offset"),
        *[
            (text, "not a date")
            for text in ("", "3/4/21", "1325757600", "2021-03-04 10:00 EST", "2021-03-04 123")
        ],
    ],
)
def test_nothing_is_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_datetime(text)


def test_the_order_settles_only_what_is_ambiguous():
    assert parse_datetime("03/04/2021", "dmy").date() == date(2021, 4, 3)
    assert parse_datetime("03/04/2021", "mdy").date() == date(2021, 3, 4)
    assert parse_datetime("2021-03-04", "dmy").date() == date(2021, 3, 4)
    with pytest.raises(StreamError, match="not 'ymd'"):
        check_order("ymd")
