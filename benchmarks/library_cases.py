"""Each library function, its nearest Java counterpart, and the rows that both are given."""

import base64
import random
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks import Check, same_rows
from benchmarks import library_checks as checks
from benchmarks.inputs import WORD, WORDS, Column, Table, decimals, joined, one_of

BAG_SIZE = 20


def _bag(limit: int, size: int = BAG_SIZE, suffix: str = "") -> Column:
    return joined("{" + ",".join([f"(%s{suffix})"] * size) + "}", *[one_of(range(limit))] * size)


def _base64(chance: random.Random, count: int) -> Iterator[str]:
    return (
        base64.b64encode(str(text).encode()).decode() for text in joined("%s %s", WORD, WORD)(chance, count)
    )


def _mostly_numbers(chance: random.Random, count: int) -> list[str]:
    return chance.choices([f"{n / 100:.2f}" for n in range(99_900)] + ["n/a"] * 11_100, k=count)


_DAYS = [f"{y}-{m:02}-{d:02}" for y in range(1990, 2031) for m in range(1, 13) for d in range(1, 29)]
_HALF_BAG = _bag(30, BAG_SIZE // 2)
_READING = joined("%s\t%s\t%s", one_of(range(10)), decimals(1, 999, 5), one_of(range(1, 100)))

TABLES = {
    table.name: table
    for table in [
        Table("text", "text:chararray", joined("%s %s %s", WORD, WORD, WORD)),
        Table("pairs", "a:chararray, b:chararray", joined("%s\t%s", one_of(WORDS + [""] * len(WORDS)), WORD)),
        Table("names", "a:chararray, b:chararray", joined("%s\t%s", WORD, WORD)),
        Table("base64", "code:chararray", _base64),
        Table("emails", "email:chararray", joined("%s%s%s.org", WORD, one_of("@@@ "), WORD)),
        Table("urls", "url:chararray", joined("http://%s.org/%s?q=%s", WORD, WORD, WORD)),
        Table("digits", "text:chararray", _mostly_numbers),
        Table("days", "day:chararray", one_of(_DAYS)),
        Table(
            "places", "lat:double, lon:double", joined("%s\t%s", decimals(-90, 90, 2), decimals(-180, 180, 2))
        ),
        Table("readings", "key:int, x:double, n:int", _READING),
        Table("bags", "a:{(n:int, s:chararray)}", _bag(30, suffix=",x"), BAG_SIZE),
        Table("two_bags", "a:{(n:int)}, b:{(m:int)}", joined("%s\t%s", _HALF_BAG, _HALF_BAG), BAG_SIZE),
        Table("numbers", "a:{(x:double)}", _bag(1000, suffix=".5"), BAG_SIZE),
        Table("times", "a:{(time:long)}", _bag(10_000, suffix="000"), BAG_SIZE),
    ]
}


@dataclass(frozen=True)
class Function:
    """`ours` and `peer` are expressions, or nested blocks, that call the functions by those names."""

    file: str
    name: str
    table: str
    ours: str
    peer: str = ""
    peer_class: str = ""
    check: Check = same_rows
    options: tuple[str, ...] = ()
    needs_jython: bool = False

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

FUNCTIONS = [
    Function(
        "eval", "sort_chars", "names", "ours(a)", "", _P + "string.Reverse", check=checks.SORTED_LETTERS
    ),
    Function(
        "eval", "date_to_millis", "days", "ours(day)", "ToMilliSeconds(ToDate(day, 'yyyy-MM-dd', 'UTC'))"
    ),
    Function("eval", "email_local", "emails", "ours(email)", "REGEX_EXTRACT(email, '(.+)@.', 1)"),
    Function("eval", "email_domain", "emails", "ours(email)", "LOWER(REGEX_EXTRACT(email, '.@([^@]+)', 1))"),
    Function("eval", "url_parts", "urls", "ours(url)", "", _D + "urls.URLInfo", check=checks.SAME_URLS),
    Function("eval", "url_params", "urls", "ours(url)", "peer(url).$5", _D + "urls.URLInfo"),
    Function("eval", "word_tokens", "text", "ours(text)", "", _D + "text.opennlp.TokenizeSimple"),
    Function(
        "eval",
        "word_ngrams",
        "text",
        "ours(text)",
        "peer(TOKENIZE(text))",
        _D + "stats.MarkovPairs",
        check=checks.SAME_WORDS,
    ),
    Function("eval", "edit_distance", "names", "ours(a, b)", "", _LEVENSHTEIN),
    Function("eval", "md5", "text", "ours(text)", "", _D + "hash.MD5"),
    Function("eval", "sha", "text", "ours(text)", "", _D + "hash.SHA"),
    Function("eval", "base64_encode", "text", "ours(text)", "", _D + "util.Base64Encode"),
    Function("eval", "base64_decode", "base64", "ours(code)", "", _D + "util.Base64Decode"),
    Function("eval", "base64_to_bytes", "base64", "ours(code)", "", _D + "util.Base64Decode"),
    Function(
        "eval",
        "great_circle_km",
        "places",
        "ours(lat, lon, 51.5, 0.0)",
        "peer(lat, lon, 51.5, 0.0) * 1.6093486",
        _D + "geo.HaversineDistInMiles",
    ),
    Function("eval", "coalesce", "pairs", "ours(a, b)", "", _D + "util.Coalesce"),
    Function("filters", "is_email", "emails", "ours(email)", f"email MATCHES {_EMAIL}"),
    Function("filters", "is_number", "digits", "ours(text)", "", _P + "IsNumeric"),
    Function("filters", "is_date", "days", "ours(day)", "ToDate(day) IS NOT NULL"),
    Function(
        "filters",
        "sample_by_key",
        "text",
        "ours(text, 0.1)",
        "peer(text)",
        _D + "sampling.SampleByKey('0.1')",
        check=checks.OTHER_SAMPLE,
    ),
    Function(
        "filters",
        "in_bounding_box",
        "places",
        "ours(lat, lon, 0.0, 0.0, 60.0, 90.0)",
        "lat >= 0 AND lat <= 60 AND lon >= 0 AND lon <= 90",
    ),
    Function("filters", "in_time_range", "days", "ours(day, '2000-05-01', '2020-05-01')", _IN_RANGE),
    Function(
        "algebraic", "geometric_mean", "readings", "ours(rows.x)", "AVG(rows.x)", check=checks.OTHER_WORK
    ),
    Function("algebraic", "variance", "readings", "ours(rows.x)", "", _D + "stats.VAR"),
    Function(
        "algebraic",
        "stddev",
        "readings",
        "ours(rows.x)",
        "peer(rows.x)",
        _D + "stats.VAR",
        check=checks.ROOT_OF_PEER,
    ),
    Function(
        "algebraic",
        "sample_variance",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.VAR",
        check=checks.OTHER_WORK,
    ),
    Function(
        "algebraic",
        "sample_stddev",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.VAR",
        check=checks.OTHER_WORK,
    ),
    Function(
        "algebraic", "harmonic_mean", "readings", "ours(rows.x)", "AVG(rows.x)", check=checks.OTHER_WORK
    ),
    Function(
        "algebraic",
        "weighted_mean",
        "readings",
        "ours(rows.(x, n))",
        "AVG(rows.x), AVG(rows.n)",
        check=checks.OTHER_WORK,
    ),
    Function(
        "algebraic", "vector_mean", "readings", "FLATTEN(ours(rows.(x, n)))", "AVG(rows.x), AVG(rows.n)"
    ),
    Function(
        "algebraic",
        "max_row",
        "readings",
        "ours(rows.(x, n)).$0",
        "",
        _P + "ExtremalTupleByNthField('1', 'max')",
    ),
    Function(
        "algebraic",
        "min_row",
        "readings",
        "ours(rows.(x, n)).$0",
        "",
        _P + "ExtremalTupleByNthField('1', 'min')",
    ),
    Function(
        "algebraic", "value_counts", "readings", "FLATTEN(ours(rows.n))", "", _D + "bags.CountEach('flatten')"
    ),
    Function(
        "algebraic",
        "mode",
        "readings",
        "ours(rows.n)",
        "FLATTEN(peer(rows.n))",
        _D + "bags.CountEach('flatten')",
        check=checks.MOST_COMMON,
    ),
    Function(
        "algebraic",
        "approx_distinct",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.HyperLogLogPlusPlus('14')",
        check=checks.within(5),
        needs_jython=True,
    ),
    Function(
        "algebraic",
        "approx_quantiles",
        "readings",
        "ours(rows.x)",
        "",
        _D + "stats.StreamingQuantile('0.5', '0.9')",
        checks.within(10),
        ("fractions=0.5,0.9",),
        needs_jython=True,
    ),
    Function(
        "algebraic",
        "reservoir_sample",
        "readings",
        "ours(rows.(x, n))",
        "",
        _D + "sampling.ReservoirSample('100')",
        check=checks.OTHER_SAMPLE,
    ),
    Function("bags", "bag_append", "bags", "ours(a, (0, 'y'))", "", _D + "bags.AppendToBag"),
    Function("bags", "bag_prepend", "bags", "ours(a, (0, 'y'))", "", _D + "bags.PrependToBag"),
    Function("bags", "bag_concat", "two_bags", "ours(a, b)", "", _D + "bags.BagConcat"),
    Function("bags", "bag_zip", "two_bags", "ours(a, b)", "", _D + "bags.ZipBags"),
    Function("bags", "bag_enumerate", "bags", "ours(a)", "", _D + "bags.Enumerate"),
    Function("bags", "bag_nth", "bags", "ours(a, 5)", "", _D + "bags.TupleFromBag"),
    Function("bags", "bag_split", "bags", "ours(a, 5)", "peer(5, a)", _D + "bags.BagSplit('true')"),
    Function("bags", "bag_pairs", "two_bags", "SIZE(ours(a))", "", _D + "bags.UnorderedPairs"),
    Function("bags", "bag_distinct_by", "bags", "ours(a, 0)", "peer(a)", _D + "bags.DistinctBy('0')"),
    Function("bags", "bag_union", "two_bags", "ours(a, b)", "", _D + "sets.SetUnion", check=checks.SAME_SETS),
    Function(
        "bags",
        "bag_intersection",
        "two_bags",
        "ours(a, b)",
        _BOTH_SORTED,
        _D + "sets.SetIntersect",
        check=checks.SAME_SETS,
    ),
    Function(
        "bags",
        "bag_difference",
        "two_bags",
        "ours(a, b)",
        _BOTH_SORTED,
        _D + "sets.SetDifference",
        check=checks.SAME_SETS,
    ),
    Function("bags", "median", "numbers", "TOTUPLE(ours(a))", _SORTED, _D + "stats.Median"),
    Function(
        "bags", "quantiles", "numbers", "ours(a, 0.25, 0.75)", _SORTED, _D + "stats.Quantile('0.25', '0.75')"
    ),
    Function(
        "bags",
        "sessionize",
        "times",
        "ours(a, '30m')",
        _SORTED,
        _D + "sessions.Sessionize('30m')",
        check=checks.SAME_SESSIONS,
    ),
]
