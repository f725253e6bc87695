# -*- coding: utf-8 -*-
import datetime
import decimal

from pigkit import count, outputSchema, warn
from pigkit.schema import Field

NOON = datetime.datetime(2013, 1, 5, 12, 0, 0, 4000)


@outputSchema("n:long")
def one(x):
    return 1 if x % 2 else 2**40 // 2**40  # an int, or a long


@outputSchema("f:float")
def half(x):
    return 0.5


@outputSchema("d:datetime")
def noon(x):
    return NOON


@outputSchema("b:{(l:long, f:float, d:datetime, t:(m:map[long], inner:{(x:double)}))}")
def deep(x):
    return ((n, n, NOON, [{"k": n}, {n}]) for n in (1, 2))


@outputSchema("t:(bi:biginteger, bd:bigdecimal, raw:bytearray, flag:boolean, day:datetime, m:map[])")
def rare(x):
    return 5, decimal.Decimal("0.10"), b"\xff\x00", 1, NOON.date(), {"long": 2**40, "time": NOON, "n": 1}


@outputSchema("t:(encoded:chararray, literal:chararray, same:chararray)")
def texts(text):
    return text.encode("utf8"), "café", text


@outputSchema("kinds:chararray")
def kinds(*values):
    def kind(value):
        if isinstance(value, (tuple, list, dict)):
            inside = value.values() if isinstance(value, dict) else value
            return "%s(%s)" % (type(value).__name__, " ".join(map(kind, inside)))
        return type(value).__name__

    return " ".join(map(kind, values))


@outputSchema("answer:int")
def answer():
    return 42


@outputSchema("later:datetime")
def next_day(time):
    return time + datetime.timedelta(days=1)


@outputSchema("year:int")
def year_of_noon(x):
    return noon(x=x).year


@outputSchema("short:chararray")
def shorten(text, width=3, dots=False):
    return text[:width] + ("..." if dots else "")


@outputSchema(lambda inputs: Field(None, inputs[0].type, inputs[0].fields))
def same(value):
    return value


@outputSchema(lambda inputs: Field(None, inputs[0].type))
def zero(value):
    return 0


def _numbered(inputs):
    if inputs[0].type != "bag":
        raise ValueError("expected a bag, found " + inputs[0].type)
    return Field("numbered", "bag", inputs[0].fields + (Field("i", "long"),))


@outputSchema(_numbered)
def numbered(bag):
    return (row + (i,) for i, row in enumerate(bag))


@outputSchema("t:(a:int, b:{(n:long)})")
def unfit(case):
    return {"int": (2**31, []), "long": (1, [2**63]), "fields": (1,), "raise": None}[case] or 1 // 0


@outputSchema("t:(bare:{(n:long)}, rows:{(t:(n:long), b:{(x:double)})}, l:map[long], raw:map[bytearray])")
def nearly(key):
    fitting = ((2**40,), [(0.5,)])
    return [2**40, 1], [fitting, ((2**40,), [(1,)])], {key: 2**40}, {key: b"\xff"}


@outputSchema("n:int")
def noisy(n):
    warn("café is closed")
    count("seen", n)
    return n


@outputSchema("text:chararray")
def unchanged(text):
    return text
