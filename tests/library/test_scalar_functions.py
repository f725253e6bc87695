"""Functions of single values, in real Jython, against the standard library and worked cases."""

import base64
import functools
import hashlib
import math
import random
import re
from datetime import UTC, datetime
from urllib.parse import parse_qsl, quote_plus, urlsplit
from zoneinfo import ZoneInfo

import pytest
from scipy.spatial.transform import Rotation

from pigunit_py import PigError

REGISTER = """
REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;
REGISTER '$PIGKIT/udfs/filters.py' USING jython AS f;
"""
MIXED = "ab é語😀𐐀"


@pytest.fixture
def each(pig):
    def run(expressions, schema, rows):
        """What the expressions give for each row."""
        script = f"{REGISTER} rows = LOAD 'rows' AS ({schema}); result = FOREACH rows GENERATE {expressions};"
        rows = [row if isinstance(row, tuple) else (row,) for row in rows]
        done = pig.run(script, given={"rows": rows}, aliases=["result"])
        run.warnings = done.warnings
        return [row if len(row) > 1 else row[0] for row in done["result"]]

    return run


def texts(letters, count, most=12, seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices(letters, k=draw.randint(0, most))) for _ in range(count)]


def test_null_gives_null(each):
    calls = [
        f"ev.{name}(x)" for name in ("url_parts", "url_params", "word_tokens", "word_ngrams", "md5", "sha")
    ]
    calls += ["ev.base64_encode(x)", "ev.base64_decode(x)", "ev.base64_to_bytes(x)", "ev.coalesce(x, x)"]
    calls += ["ev.edit_distance('a', x)", "ev.great_circle_km(0, 0, 0, x)", "f.sample_by_key(x, 1)"]
    calls += ["f.in_bounding_box(x, 0, 0, 0, 1, 1)", "f.in_time_range(x, '2020-01-01', '2021-01-01')"]
    assert each(", ".join(calls), "x", [None]) == [(None,) * len(calls)]


def test_urls_split_and_decode_as_in_urllib(each):
    urls = ["", "/a?b", "example.org/a", "//host", "mailto:a@example.org", "file:///etc/x", "http://h:/#"]
    urls += [
        "HTTP://u:p@w@[2001:DB8::1]:8080/A;b?c=d?e#f#g",
        "https://bücher.example/ü?q=%E9&r=%zz%4&=&&s&s=2",
    ]
    urls += [f"http://h/?{quote_plus(t)}={quote_plus(t[::-1])}&é={t}" for t in texts(MIXED + "&=+%#/", 200)]
    urls += ["?latin=caf%E9+au+lait&cut=%F0%9F%98x&mixed=%C3%C3%A9%FF1"]
    urls = [url.strip() for url in urls]
    expected = []
    for split in map(urlsplit, urls):
        parts = (split.scheme, split.hostname, split.port, split.path, split.query, split.fragment)
        parameters = dict(parse_qsl(split.query, keep_blank_values=True)[::-1])
        expected.append((tuple(part or None for part in parts), parameters))
    assert each("ev.url_parts(url), ev.url_params(url)", "url:chararray", urls) == expected


def test_a_bad_port_is_null_with_a_warning(each):
    assert (
        each("ev.url_parts(url)", "url:chararray", ["//h:x", "//h:65536", "//[::1", "//[::1]x"]) == [None] * 4
    )
    assert each.warnings


def test_words_in_many_scripts(each):
    cases = {
        "": "",
        "'Tis rock'n'roll -- snake_case, 3.5": "tis rock'n'roll snake case 3 5",
        "Don’t Cafe\u0301, soft\xadware 😀 snake_case": "don't café software snake case",
        "ПРИВЕТ, Мир! ΟΔΟΣ": "привет мир οδος",
        "हिन्दी भाषा।": "हिन्दी भाषा",
        "مَرْحَبًا، می\u200cخواهم": "مَرْحَبًا می\u200cخواهم",
        "東京タワーへ行く、abc語": "東 京 タワー へ 行 く abc 語",
        "한국어 문장. ภาษาไทย 𐐀𐐁": "한국어 문장 ภาษาไทย 𐐨𐐩",
        "é" + "a'" * 20000: "é" + "a'" * 19999 + "a",
    }
    found = each("ev.word_tokens(text), ev.word_ngrams(text, 3)", "text:chararray", cases)
    for (tokens, ngrams), expected in zip(found, map(str.split, cases.values()), strict=True):
        assert [word for (word,) in tokens] == expected
        assert ngrams == [(" ".join(expected[at : at + 3]),) for at in range(len(expected) - 2)]
    assert each("ev.word_tokens(text, false)", "text", ["Été Pig".encode()]) == [[("Été",), ("Pig",)]]


@functools.cache
def levenshtein(a, b):
    if not (a and b):
        return len(a + b)
    return min(
        levenshtein(a[1:], b) + 1, levenshtein(a, b[1:]) + 1, levenshtein(a[1:], b[1:]) + (a[0] != b[0])
    )


def test_edit_distance_counts_code_points(each):
    pairs = list(zip(texts(MIXED, 300, 6), texts(MIXED, 300, 6, seed=1)))
    assert each("ev.edit_distance(a, b)", "a:chararray, b:chararray", pairs) == [
        levenshtein(*p) for p in pairs
    ]


def test_digests_and_base64_keep_every_byte(each):
    draw = random.Random(2)
    blobs = [draw.randbytes(size) for size in range(1, 130)]
    expressions = "ev.md5(x), ev.sha(x, 224), ev.sha(x, 384), ev.base64_encode(x)"
    expressions += ", ev.base64_to_bytes(ev.base64_encode(x))"
    assert each(expressions, "x", blobs) == [
        (
            *(hashlib.new(name, x).hexdigest() for name in ("md5", "sha224", "sha384")),
            base64.b64encode(x).decode(),
            x,
        )
        for x in blobs
    ]


def test_base64_as_people_write_it(each):
    text = "é😀?>" * 20
    codes = [
        base64.encodebytes(text.encode()).decode(),
        base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    ]
    bad = ["Zm9v!", "Z", "Zg==Zg==", "/9j/4A==", "é"]
    assert (
        each("ev.base64_decode(code)", "code:chararray", [*codes, "", *bad]) == [text, text, ""] + [None] * 5
    )
    assert each.warnings


def test_great_circle_is_the_angle_between_the_places(each):
    draw = random.Random(3)
    rows = [tuple(draw.uniform(-limit, limit) for limit in (90, 180, 90, 180)) for _ in range(100)]
    rows += [(10.0, 20.0, -10.0, -160.0), (1.0, 179.9, 1.0, -179.9), (5.0, 5.0, 5.0, 5.0)]

    def kilometres(*places):
        a, b = (
            Rotation.from_euler("yz", (-places[at], places[at + 1]), degrees=True).apply((1, 0, 0))
            for at in (0, 2)
        )
        return 6371.0088 * 2 * math.atan2(math.dist(a, b), math.dist(a, -b))

    schema = "a:double, b:double, c:double, d:double"
    found = each("ev.great_circle_km(a, b, c, d)", schema, [*rows, (120.0, 30.0, 0.0, 0.0)])
    assert found == [pytest.approx(kilometres(*row), abs=1e-3) for row in rows] + [None]


def test_coalesce_keeps_or_widens_types(each):
    time = datetime(2020, 1, 1, tzinfo=UTC)
    calls = ["ev.coalesce(i, l) + 1L", "ev.coalesce(x, x)", "ev.coalesce(t, t)", "ev.coalesce(raw, 'none')"]
    rows = [(1, None, 0.5, time, "é".encode()), (None, 2**40, None, None, None)]
    found = [each(call, "i:int, l:long, x:float, t:datetime, raw", rows) for call in calls]
    assert found == [[2, 2**40 + 1], [0.5, None], [time, None], ["é", "none"]]


def test_sample_by_key_follows_its_stated_rule(each):
    keys = range(2000)
    calls = "f.sample_by_key(n, 0.3), f.sample_by_key((long) n, 0.3), f.sample_by_key((chararray) n, 0.3)"
    found = each(f"{calls}, f.sample_by_key(n, 0.6, 'é')", "n:int", keys)

    def kept(text, rate):
        return int(hashlib.md5(text.encode()).hexdigest(), 16) / 2**128 < rate

    assert found == [(kept(f"0:{key}", 0.3),) * 3 + (kept(f"é:{key}", 0.6),) for key in keys]
    assert sum(row[0] for row in found) == pytest.approx(600, abs=80)


def test_bounding_boxes(each):
    cases = {
        (0, 0, 0, 0, 1, 1): True,
        (1.1, 0, 0, 0, 1, 1): False,
        (0, 2, 0, 0, 1, 1): False,
        (0, -175, -1, 170, 1, -170): True,
        (0, 0, -1, 170, 1, -170): False,
        (0, 350, -1, -20, 1, 0): True,
        (0, -180, -1, 170, 1, 180): True,
        (0, math.nan, -1, -180, 1, 180): False,
        (0, math.nan, -1, 170, 1, -170): False,
        (0, 185, -1, 170, 1, -170): True,
        (0, -175, -1, 350, 1, -170): True,
        (0, -90, -1, 350, 1, -170): False,
    }
    draw = random.Random(0)
    for _ in range(200):
        west, east = draw.randrange(1, 1800) / 10, -draw.randrange(1, 1800) / 10
        cases |= {(0, edge, -1, west, 1, east): True for edge in (west, east)}
    schema = ", ".join(f"{name}:double" for name in "abcdeg")
    assert each("f.in_bounding_box(a, b, c, d, e, g)", schema, cases) == list(cases.values())


def test_time_ranges_are_half_open_in_every_form(each):
    times = [datetime(2024, 5, day, tzinfo=UTC) for day in (1, 2, 3)]
    rows = [(time, int(time.timestamp() * 1000), time.isoformat(), None) for time in times]
    calls = [
        f"f.in_time_range({form}, '2024-05-02T02:00+02:00', ToDate('2024-05-03T00:00Z'))" for form in "abc"
    ]
    calls += ["f.in_time_range(a, open, 1714608000000L)", "f.in_time_range('soon', open, open)"]
    found = each(", ".join(calls), "a:datetime, b:long, c:chararray, open:long", rows)
    assert found == [(False,) * 3 + (True, None), (True,) * 3 + (False, None), (False,) * 4 + (None,)]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("ev.coalesce(n, text)", "expected matching types, found n:int and text:chararray"),
        ("ev.great_circle_km(n, n, n, text)", "expected a number, found text:chararray"),
        ("ev.sha(text, 100)", "224, 256, 384 or 512, found 100"),
        ("ev.word_ngrams(text, 0)", "n must be at least 1"),
        ("ev.edit_distance(text, text)", "the limit is 50000"),
        ("f.sample_by_key(n, 10)", "expected a rate from 0 to 1, found 10"),
        ("f.in_bounding_box(n, n, 5, 0, 4, 1)", "found south 5.0 and north 4.0"),
        ("f.in_bounding_box(n, n, 0, (double) 'NaN', 4, 1)", "found west nan and east 1.0"),
        ("f.in_time_range('2020-01-01', 'May', 'June')", "cannot read the bound"),
        ("f.in_time_range(n, 0L, 1L)", "milliseconds as a long"),
    ],
)
def test_misuse_is_an_error_that_says_why(each, call, cause):
    with pytest.raises(PigError, match=cause):
        each(call, "n:int, text:chararray", [(1, "a" * 30000)])


def test_ascii_splits_as_other_text_does(each):
    plain = texts("a'Z'1' _-\t", 300)
    found = each("ev.word_tokens(text), ev.word_tokens(CONCAT(text, '…'))", "text:chararray", plain)
    expected = [list(zip(re.findall("[a-z1]+(?:'[a-z1]+)*", text.lower()))) for text in plain]
    assert found == list(zip(expected, expected))


def test_a_day_starts_even_where_summer_time_skips_midnight(each):
    days = [("2018-11-04", "America/Sao_Paulo"), ("2022-09-11", "America/Santiago")]
    starts = [datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone)).timestamp() for day, zone in days]
    skipped = [("2018-11-04T00:30", "America/Sao_Paulo"), ("2011-12-30", "Pacific/Apia")]
    found = each("ev.date_to_millis(day, '', zone)", "day:chararray, zone:chararray", days + skipped)
    assert found == [start * 1000 for start in starts] + [None, None]


def test_coalesce_reads_an_untyped_field_as_pigs_cast_does(each):
    found = each("ev.coalesce(raw, 'none'), (chararray) raw", "raw", [(b"caf\xe9 au lait",)])
    assert found == [("caf\ufffd au lait",) * 2]
