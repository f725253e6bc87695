"""Each library function, its nearest Java counterpart, and the rows that both are given."""

import base64
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_BAG_SIZE = 20
_WORDS = ["".join(random.Random(n).choices("etaoinshrdlu", k=3 + n % 6)) for n in range(5000)]


@dataclass(frozen=True)
class Input:
    schema: str
    line: Callable[[random.Random], str]
    rows_in_line: int = 1  # rows inside bags count

    def lines(self, rows: int) -> Iterator[str]:
        draw = random.Random(0)
        return (self.line(draw) + "\n" for _ in range(rows // self.rows_in_line))


def _bag(draw: random.Random, limit: int, size: int = _BAG_SIZE, suffix: str = "") -> str:
    return "{" + ",".join(f"({draw.randrange(limit)}{suffix})" for _ in range(size)) + "}"


def _words(draw: random.Random, count: int, between: str = " ") -> str:
    return between.join(draw.choices(_WORDS, k=count))


INPUTS = {
    "text": Input("text:chararray", lambda draw: _words(draw, 3)),
    "pairs": Input(
        "a:chararray, b:chararray", lambda draw: draw.choice(["", _words(draw, 1)]) + "\t" + _words(draw, 1)
    ),
    "names": Input("a:chararray, b:chararray", lambda draw: _words(draw, 2, "\t")),
    "base64": Input("code:chararray", lambda draw: base64.b64encode(_words(draw, 2).encode()).decode()),
    "emails": Input("email:chararray", lambda draw: _words(draw, 2, draw.choice("@@@ ")) + ".org"),
    "urls": Input("url:chararray", lambda draw: "http://{}.org/{}?q={}".format(*draw.choices(_WORDS, k=3))),
    "digits": Input(
        "text:chararray", lambda draw: f"{draw.uniform(0, 999):.2f}" if draw.random() < 0.9 else "n/a"
    ),
    "days": Input(
        "day:chararray",
        lambda draw: f"{draw.randint(1990, 2030)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
    ),
    "places": Input(
        "lat:double, lon:double", lambda draw: f"{draw.uniform(-90, 90):.2f}\t{draw.uniform(-180, 180):.2f}"
    ),
    "readings": Input(
        "key:int, x:double, n:int",
        lambda draw: f"{draw.randrange(10)}\t{draw.uniform(1, 999):.5f}\t{draw.randint(1, 99)}",
    ),
    "bags": Input("a:{(n:int, s:chararray)}", lambda draw: _bag(draw, 30, suffix=",x"), _BAG_SIZE),
    "two_bags": Input(
        "a:{(n:int)}, b:{(m:int)}",
        lambda draw: "\t".join(_bag(draw, 30, _BAG_SIZE // 2) for _ in "ab"),
        _BAG_SIZE,
    ),
    "numbers": Input("a:{(x:double)}", lambda draw: _bag(draw, 1000, suffix=".5"), _BAG_SIZE),
    "times": Input("a:{(time:long)}", lambda draw: _bag(draw, 10_000, suffix="000"), _BAG_SIZE),
}


@dataclass(frozen=True)
class Case:
    """`ours` and `peer` are expressions, or nested blocks, that call the functions by those names."""

    file: str
    name: str
    input: str
    ours: str
    peer: str = ""
    peer_class: str = ""
    same: bool = True  # whether both print the same rows
    options: tuple[str, ...] = ()

    @property
    def peer_name(self) -> str:
        if not self.peer_class:
            return "builtins"
        owner = (
            "DataFu " if "datafu" in self.peer_class else "Piggybank " if "bank" in self.peer_class else ""
        )
        return f"{owner}`{self.peer_class.partition('(')[0].rpartition('.')[2]}`"

    def statement(self, expression: str) -> str:
        expression = expression or self.ours.replace("ours(", "peer(")
        if self.file == "filters":
            return f"FILTER rows BY {expression}"
        if self.file == "algebraic":
            return f"FOREACH (GROUP rows BY key) GENERATE group, {expression}"
        return f"FOREACH rows {expression}" if expression[0] == "{" else f"FOREACH rows GENERATE {expression}"


_D = "datafu.pig."
_P = "org.apache.pig.piggybank.evaluation."
_LEVENSHTEIN = "InvokeForInt('org.apache.commons.lang.StringUtils.getLevenshteinDistance', 'String String')"
_EMAIL = "'[\\\\w.+-]+@[\\\\w-]+(\\\\.[\\\\w-]+)+'"
_IN_RANGE = "ToDate(day) >= ToDate('2000-05-01') AND ToDate(day) < ToDate('2020-05-01')"
# DataFu needs sorted bags, so sorting them is part of its job.
_SORTED = "{ s = ORDER a BY $0; GENERATE peer(s); }"
_BOTH_SORTED = "{ s = ORDER a BY $0; t = ORDER b BY $0; GENERATE peer(s, t); }"

CASES = [
    Case(
        "eval",
        "sort_chars",
        "names",
        "ours(a)",
        "",
        _P + "string.Reverse",
        same=False,
    ),
    Case("eval", "date_to_millis", "days", "ours(day)", "ToMilliSeconds(ToDate(day, 'yyyy-MM-dd', 'UTC'))"),
    Case("eval", "email_local", "emails", "ours(email)", "REGEX_EXTRACT(email, '(.+)@.', 1)"),
    Case("eval", "email_domain", "emails", "ours(email)", "LOWER(REGEX_EXTRACT(email, '.@([^@]+)', 1))"),
    Case("eval", "url_parts", "urls", "ours(url)", "", _D + "urls.URLInfo", same=False),
    Case("eval", "url_params", "urls", "ours(url)", "peer(url).$5", _D + "urls.URLInfo"),
    Case("eval", "word_tokens", "text", "ours(text)", "", _D + "text.opennlp.TokenizeSimple"),
    Case(
        "eval",
        "word_ngrams",
        "text",
        "ours(text)",
        "peer(TOKENIZE(text))",
        _D + "stats.MarkovPairs",
        same=False,
    ),
    Case("eval", "edit_distance", "names", "ours(a, b)", "", _LEVENSHTEIN),
    Case("eval", "md5", "text", "ours(text)", "", _D + "hash.MD5"),
    Case("eval", "sha", "text", "ours(text)", "", _D + "hash.SHA"),
    Case("eval", "base64_encode", "text", "ours(text)", "", _D + "util.Base64Encode"),
    Case("eval", "base64_decode", "base64", "ours(code)", "", _D + "util.Base64Decode"),
    Case("eval", "base64_to_bytes", "base64", "ours(code)", "", _D + "util.Base64Decode"),
    Case(
        "eval",
        "great_circle_km",
        "places",
        "ours(lat, lon, 51.5, 0.0)",
        "peer(lat, lon, 51.5, 0.0) * 1.6093486",
        _D + "geo.HaversineDistInMiles",
    ),
    Case("eval", "coalesce", "pairs", "ours(a, b)", "", _D + "util.Coalesce"),
    Case("filters", "is_email", "emails", "ours(email)", f"email MATCHES {_EMAIL}"),
    Case("filters", "is_number", "digits", "ours(text)", "", _P + "IsNumeric"),
    Case("filters", "is_date", "days", "ours(day)", "ToDate(day) IS NOT NULL"),
    Case(
        "filters",
        "sample_by_key",
        "text",
        "ours(text, 0.1)",
        "peer(text)",
        _D + "sampling.SampleByKey('0.1')",
        same=False,
    ),
    Case(
        "filters",
        "in_bounding_box",
        "places",
        "ours(lat, lon, 0.0, 0.0, 60.0, 90.0)",
        "lat >= 0 AND lat <= 60 AND lon >= 0 AND lon <= 90",
        same=False,
    ),
    Case("filters", "in_time_range", "days", "ours(day, '2000-05-01', '2020-05-01')", _IN_RANGE),
    Case("algebraic", "geometric_mean", "readings", "ours(rows.x)", "AVG(rows.x)", same=False),
    Case("algebraic", "variance", "readings", "ours(rows.x)", "", _D + "stats.VAR"),
    Case("algebraic", "stddev", "readings", "ours(rows.x)", "peer(rows.x)", _D + "stats.VAR", same=False),
    Case("algebraic", "sample_variance", "readings", "ours(rows.x)", "", _D + "stats.VAR", same=False),
    Case("algebraic", "sample_stddev", "readings", "ours(rows.x)", "", _D + "stats.VAR", same=False),
    Case("algebraic", "harmonic_mean", "readings", "ours(rows.x)", "AVG(rows.x)", same=False),
    Case(
        "algebraic", "weighted_mean", "readings", "ours(rows.(x, n))", "AVG(rows.x), AVG(rows.n)", same=False
    ),
    Case("algebraic", "vector_mean", "readings", "FLATTEN(ours(rows.(x, n)))", "AVG(rows.x), AVG(rows.n)"),
    Case(
        "algebraic",
        "max_row",
        "readings",
        "ours(rows.(x, n)).$0",
        "",
        _P + "ExtremalTupleByNthField('1', 'max')",
    ),
    Case(
        "algebraic",
        "min_row",
        "readings",
        "ours(rows.(x, n)).$0",
        "",
        _P + "ExtremalTupleByNthField('1', 'min')",
    ),
    Case(
        "algebraic", "value_counts", "readings", "FLATTEN(ours(rows.n))", "", _D + "bags.CountEach('flatten')"
    ),
    Case(
        "algebraic",
        "mode",
        "readings",
        "ours(rows.n)",
        "FLATTEN(peer(rows.n))",
        _D + "bags.CountEach('flatten')",
        same=False,
    ),
    Case(
        "algebraic",
        "approx_distinct",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.HyperLogLogPlusPlus('14')",
        same=False,
    ),
    Case(
        "algebraic",
        "approx_quantiles",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.StreamingQuantile('0.5', '0.9')",
        False,
        ("fractions=0.5,0.9",),
    ),
    Case(
        "algebraic",
        "reservoir_sample",
        "readings",
        "ours(rows.(x, n))",
        "",
        _D + "sampling.ReservoirSample('100')",
        same=False,
    ),
    Case("bags", "bag_append", "bags", "ours(a, (0, 'y'))", "", _D + "bags.AppendToBag"),
    Case("bags", "bag_prepend", "bags", "ours(a, (0, 'y'))", "", _D + "bags.PrependToBag"),
    Case("bags", "bag_concat", "two_bags", "ours(a, b)", "", _D + "bags.BagConcat"),
    Case("bags", "bag_zip", "two_bags", "ours(a, b)", "", _D + "bags.ZipBags"),
    Case("bags", "bag_enumerate", "bags", "ours(a)", "", _D + "bags.Enumerate"),
    Case("bags", "bag_nth", "bags", "ours(a, 5)", "", _D + "bags.TupleFromBag"),
    Case("bags", "bag_split", "bags", "ours(a, 5)", "peer(5, a)", _D + "bags.BagSplit('true')"),
    Case("bags", "bag_pairs", "two_bags", "SIZE(ours(a))", "", _D + "bags.UnorderedPairs"),
    Case("bags", "bag_distinct_by", "bags", "ours(a, 0)", "peer(a)", _D + "bags.DistinctBy('0')"),
    Case("bags", "bag_union", "two_bags", "ours(a, b)", "", _D + "sets.SetUnion", same=False),
    Case(
        "bags",
        "bag_intersection",
        "two_bags",
        "ours(a, b)",
        _BOTH_SORTED,
        _D + "sets.SetIntersect",
        same=False,
    ),
    Case(
        "bags",
        "bag_difference",
        "two_bags",
        "ours(a, b)",
        _BOTH_SORTED,
        _D + "sets.SetDifference",
        same=False,
    ),
    Case("bags", "median", "numbers", "TOTUPLE(ours(a))", _SORTED, _D + "stats.Median"),
    Case(
        "bags", "quantiles", "numbers", "ours(a, 0.25, 0.75)", _SORTED, _D + "stats.Quantile('0.25', '0.75')"
    ),
    Case(
        "bags",
        "sessionize",
        "times",
        "ours(a, '30m')",
        _SORTED,
        _D + "sessions.Sessionize('30m')",
        same=False,
    ),
]
