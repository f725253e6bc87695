"""Prints what the parsers make of seeded odd texts. test_every_python.py runs it on two Pythons."""

import random
import runpy
import warnings
from functools import partial
from pathlib import Path

from pigkit.library.text.encoding import from_base64
from pigkit.library.times.patterns import iso_parser
from pigkit.schema import parse_schema
from pigkit.values.cells import cell_parser, column_parser

TIMES = ["2012-01-06T24:00:00", "2012-01-06 23:59:59.250Z", "2012-01-06", "2012-W01-5", "20120106T2400"]
NUMBERS = ["7", "-1.5e3", "1_0", "nan", "9" * 5000]
NESTED = ['{"k": 1.5}', '{"k": [1,],}', "[k#7]", '{"k": %s}' % ("9" * 5000)]
SAMPLES = {"datetime": TIMES, "long": NUMBERS, "biginteger": NUMBERS, "double": NUMBERS}
SAMPLES |= {"bigdecimal": NUMBERS, "map[biginteger]": NESTED, "map[chararray]": NESTED}
MAIL = [
    "From: Ann <a@example.org>\nTo: b@example.org, C <c@example.org>\n\nHi",
    'To: "B, b" <b@example.org>; c@example.org (C), [x] <d@example.org>\nFrom: a@example.org\n\nHi',
    "Date: Fri, 6 Jan 2012 23:00:00 +0100\nFrom: a@example.org\n\nHi",
    "Date: Friday, 06-Jan-12 24.00 EST\nFrom: a@example.org\n\nHi",
    "Subject: =?utf-8?b?w6k=w6k=?= =?latin-1?q?=E9?= x\nFrom: a@example.org\n\nHi",
    "From: a@example.org\nContent-Transfer-Encoding: base64\n\nw6k=\nw6k=\n",
    "From: a@example.org\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHi\n--b--\n",
]
FILES = {
    "csv_file.py": ["a,b\n1,x\n", 'a,b\n1,"x\0y"\n', "a,b\n1,x\0\n", 'a,b\r1,"x""\r"\r'],
    "jsonl.py": ['{"a": 1, "b": "x"}\n', '{"a": %s}\n' % ("9" * 5000), '{"b": "\\ud800"}\n'],
    "mail.py": MAIL,
}
OPTIONS = {"jsonl.py": {"schema": "a:biginteger, b:chararray"}}


def variants(samples, count):
    chance = random.Random(0)
    yield from samples
    for _ in range(count):
        text = chance.choice(samples)
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(min(len(text), 100) + 1)
            text = text[:at] + chance.choice('0249-+:.,=<(TWZ "\0\n٣') + text[at + chance.randint(0, 1) :]
        yield text


def report(what, read, texts):
    for text in texts:
        try:
            outcome = ascii(spelled(read(text)))
        except ValueError:
            outcome = "refused"
        except Exception as error:
            outcome = f"failed with {type(error).__name__}"
        print(what, ascii(text)[:150], outcome[:600])


def spelled(value):
    if isinstance(value, (dict, list)):
        return list(map(spelled, value.values() if isinstance(value, dict) else value))
    return hex(value) if isinstance(value, int) else value  # Python limits the decimal digits of an int


warnings.simplefilter("ignore")
report("base64", partial(from_base64, decode=False), variants(["w6k=", "w6k=w6k=", "QQ==QUJD"], 500))
report("iso", iso_parser("UTC"), variants(TIMES, 3000))
for kind, samples in SAMPLES.items():
    (field,) = parse_schema(kind)
    report(kind, cell_parser(field), variants(samples, 3000 if kind == "datetime" else 200))
    report(kind, column_parser(field), ([text] for text in variants(samples, 200)))
for name, samples in FILES.items():
    names = runpy.run_path(str(Path(__file__).parents[2] / "loaders" / name))
    read = partial(names["load"].rows, **OPTIONS.get(name, {}))
    report(name, lambda text, read=read: list(read(text.encode())), variants(samples, 100 * len(samples)))
