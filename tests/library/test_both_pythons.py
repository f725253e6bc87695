"""The library gives the same results in Pig on Jython and on Python 3.

Where Jython has Java do the work, as for date patterns, words and edit distance, Java is the oracle.
"""

import base64
import hashlib
import random
import runpy
import struct
import unicodedata
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

from pigunit_py import PigError

FILES = ["udfs/eval.py", "udfs/filters.py", "udfs/bags.py", "udfs/algebraic.py"]
FUNCTIONS = {
    name: value
    for file in FILES
    for name, value in runpy.run_path(str(Path(__file__).parents[2] / file)).items()
}


@pytest.fixture
def agree(pig):
    def check(names, schema, rows):
        """Returns the last function's results."""
        fields = ", ".join(f"${index}" for index in range(len(rows[0])))
        script = "".join(f"REGISTER '{file}' USING jython;" for file in FILES)
        script += f"rows = LOAD 'rows' AS ({schema});"
        script += f"found = FOREACH rows GENERATE {', '.join(f'{name}({fields})' for name in names.split())};"
        on_jython, on_python3 = (
            pig.run(script.replace("jython", python), given={"rows": rows}, aliases=["found"])["found"]
            for python in ("jython", "python3")
        )
        differing = [each for each in zip(rows, on_jython, on_python3, strict=True) if each[1] != each[2]]
        assert not differing, "\n".join(map(repr, differing[:10]))
        return [row[-1] for row in on_python3]

    return check


def damaged(draw, text, letters):
    at = draw.randrange(len(text) + 1)
    return text[:at] + draw.choice(["", *letters]) + text[at + draw.randrange(2) :]


def test_text(agree):
    draw = random.Random(0)
    letters = "aZ09 '’@.-_=+/%?&:\n\xa0\x85é\u0301İßＡ語へター\u200d😀𐐀"
    usual = [
        "ann.lee@mail.example.org",
        "http://h:80/a?b=%C3%A9",
        "-1.5e3",
        base64.b64encode(b"pigs").decode(),
    ]
    texts = ["".join(draw.choices(letters, k=draw.randrange(9))) for _ in range(600)]
    texts += [damaged(draw, text, letters) for text in usual for _ in range(150)]
    names = (
        "sort_chars email_local email_domain is_email is_number url_parts url_params word_tokens word_ngrams"
    )
    agree(f"{names} md5 sha base64_encode base64_decode base64_to_bytes", "text:chararray", list(zip(texts)))
    pairs = [*zip(texts, draw.sample(texts, len(texts))), ("ab😀" * 70, "ba" * 90)]
    agree("edit_distance", "a:chararray, b:chararray", pairs)


def test_words_in_every_script(agree):
    # Java and Python know different versions of Unicode, so take the characters that all versions have.
    known = [chr(c) for c in range(0x80, 0x21000) if unicodedata.ucd_3_2_0.category(chr(c))[0] != "C"]
    known = [c for c in known if ord(c) < 0x3400 or 0xF900 <= ord(c) < 0x20000 or ord(c) % 97 == 0]
    texts = [" ".join(f"a{c}ア{c}" for c in known[at : at + 20]) for at in range(0, len(known), 20)]
    agree("word_tokens", "text:chararray, lower:boolean", [(text, False) for text in texts])


# Joda's patterns, and strftime's.
PATTERNS = {
    "": "%Y-%m-%d|%Y%m%d|%Y-%m-%dT%H:%M|%Y-%m-%d %H:%M:%S.%f|%Y-%m-%dT%H:%M:%SZ|%Y-%m-%dT%H+05:30|%b %d, %Y",
    "dd/MM/yyyy HH:mm": "%d/%m/%Y %H:%M",
    "yyyyMMddHHmmss": "%Y%m%d%H%M%S",
    "d MMM yy h:mm a": "%d %B %y %I:%M %p",
    "yyMMdd kk": "%y%m%d %H",
    "EEE, dd MMM yyyy HH:mm:ss Z": "%a, %d %b %Y %H:%M:%S -0330|%A, %d %b %Y %H:%M:%S Z",
    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSZZ": "%Y-%m-%dT%H:%M:%S.%f+01:00",
    "xxxx-'W'ww-e": "%G-W%V-%u",
    "xxxx ww": "%G %V",
    "YYYY.DDD K 'o''clock' a": "%Y.%j %I o'clock %p",
    "MMM d": "%b %d",
    "H:m z": "%H:%M PST|%H:%M GMT",
    "y/M/d H ZZZ": "%Y/%m/%d %H Europe/Paris",
}


def test_dates(agree):
    draw = random.Random(1)
    rows = []
    for pattern, forms in PATTERNS.items():
        for form in forms.split("|"):
            for _ in range(40):
                time = datetime(1985, 1, 1) + timedelta(seconds=draw.uniform(0, 35 * 365 * 86400))
                text = time.strftime(form)
                zone = draw.choice([None, "-03:30", "America/Sao_Paulo", "Australia/Lord_Howe"])
                rows += [(text, pattern, zone), (damaged(draw, text, "0139 :-tZ"), pattern, None)]
    for day in ("2018-11-04", "2018-02-17", "2011-12-30"):  # when clocks changed in these zones
        for clock in ("00:00", "00:30", "01:00", "23:30"):
            for zone in ("America/Sao_Paulo", "Pacific/Apia"):
                rows += [(f"{day} {clock}", pattern, zone) for pattern in ("", "yyyy-MM-dd HH:mm")]
    rows += [(text, "", None) for text in ("+20130105", "-20130105", "12-01-05", "2013-1-5 1:02")]
    found = agree("date_to_millis", "text:chararray, pattern:chararray, zone:chararray", rows)
    assert 0.1 < found.count(None) / len(found) < 0.5


TYPES = "i:int, l:long, x:double, s:chararray, raw, b:boolean, t:datetime, d:bigdecimal"
TYPES += ", m:map[long], g:{(n:long)}"


def rows_of_every_type(count):
    draw = random.Random(2)
    for _ in range(count):
        zone = timezone(timedelta(minutes=draw.choice([0, 330, -480])))
        row = (
            draw.choice([-(2**31), 2**31 - 1, 7]),
            draw.choice([-(2**31), 2**31, -(2**63), 7]),
            draw.choice(
                [-0.0, 0.1, 1e16, 1e-5, draw.random(), *struct.unpack("d", draw.randbytes(7) + b"\x07")]
            ),
            "".join(draw.choices("a'\"\\\t\x7féＡ😀", k=3)),
            bytes(draw.choices(b"a'\"\\\n\x7f\xff", k=3)),
            draw.random() < 0.5,
            datetime(1969, 12, 31, tzinfo=zone) + timedelta(milliseconds=draw.randrange(10**9)),
            Decimal(draw.choice(["1.50", "1E+3", "0.0000001"])),
            dict.fromkeys(draw.sample("abcdé", 3), 1),
            [(draw.randrange(3),) for _ in range(draw.randrange(3))],
        )
        yield tuple(None if draw.random() < 0.1 else value for value in row)


def test_hashes_samples_and_ties(agree):
    rows = list(rows_of_every_type(200))
    agree("md5 sha base64_encode", f"row:({TYPES})", list(zip(rows)))
    agree("sample_by_key", f"row:({TYPES}), rate:double", [(row, 0.5) for row in rows])
    agree("reservoir_sample value_counts", f"rows:{{({TYPES})}}", [(rows,)])
    plain = TYPES.partition(", t:")[0]
    agree("reservoir_sample value_counts", f"rows:{{({plain})}}", [([row[:6] for row in rows],)])
    agree("max_row min_row", f"rows:{{({TYPES})}}, at:int", [(rows, at) for at in range(10)])
    timed = [(row[6], *row) for row in rows]
    agree("sessionize", f"rows:{{(time:datetime, {TYPES})}}", [(timed,)])


def test_the_text_that_is_hashed_never_changes():
    time = datetime(1970, 1, 1, 5, 30, 1, tzinfo=timezone(timedelta(minutes=330)))
    row = (7, 0.1, "é", None, True, time, Decimal("1.50"))
    assert (
        FUNCTIONS["md5"](row)
        == hashlib.md5("7\t0.10000000000000001\té\t\tTrue\t1000\t1.50".encode()).hexdigest()
    )

    def digest(n):
        text = rf"3:({n}, 0.1, u'\xe9', None, True, 1970-01-01T05:30:01.000+05:30, Decimal('1.50'))"
        return hashlib.md5(text.encode()).hexdigest()

    sample = FUNCTIONS["reservoir_sample"]([(n, *row[1:]) for n in range(50)], size=5, seed=3)
    assert [each[0] for each in sample] == sorted(range(50), key=digest)[:5]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("agg.approx_distinct(events.seconds)", "only on Jython. DEFINE it with org.pigkit.Aggregate"),
        ("agg.approx_quantiles(events.seconds, 0.5)", "only on Jython"),
        ("bags.sessionize(events.seconds)", "milliseconds as a long, not seconds:int"),
        ("bags.sessionize(events, '30m', 1)", "milliseconds as a long, not the int 1700000000"),
    ],
)
def test_what_python_3_cannot_do_is_refused(pig, call, cause):
    script = f"""REGISTER 'udfs/algebraic.py' USING python3 AS agg;
        REGISTER 'udfs/bags.py' USING python3 AS bags;
        events = LOAD 'events' AS (id:long, seconds:int);
        found = FOREACH (GROUP events ALL) GENERATE {call};"""
    with pytest.raises(PigError, match=cause):
        pig.run(script, given={"events": [(1, 1_700_000_000)]}, aliases=["found"])
