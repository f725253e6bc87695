"""Runs DataFu's and Piggybank's jars and our functions on the same generated rows."""

import random
from base64 import b64encode
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

draw = random.Random(6)
LETTERS = "abcdefgh éß語"


def text(letters=LETTERS, most=20):
    return "".join(draw.choices(letters, k=draw.randint(1, most)))


def url():
    port = draw.choice(["", ":80", ":8443"])
    query = "&".join(f"{text('abc', 2)}={text('xyz123', 4)}" for _ in range(draw.randint(1, 4)))
    return (
        f"{draw.choice(['http', 'https', 'ftp'])}://{text('abc', 5)}.example.org{port}/{text('ab/.')}?{query}"
    )


def bag(size=None):
    return [(draw.randrange(4), draw.choice("abc")) for _ in range(size or draw.randint(1, 12))]


def visits():
    start = datetime(2024, 5, 1, tzinfo=UTC)
    return [((start + timedelta(minutes=10 * n)).isoformat(), n) for n in draw.sample(range(40), 12)]


def columns(run, alias, names):
    return {name: [row[at : at + 2] for row in run[alias]] for name, at in zip(names, range(0, 999, 2))}


def generate(pairs):
    return ", ".join(f"{ours} AS ours{n}, {theirs} AS theirs{n}" for n, (ours, theirs) in enumerate(pairs))


SCALARS = {
    "md5": ("ev.md5(text)", "datafu.pig.hash.MD5(text)"),
    "sha256": ("ev.sha(text)", "datafu.pig.hash.SHA(text)"),
    "sha1": ("ev.sha(text, 1)", "Sha1(text)"),
    "sha512": ("ev.sha(text, 512)", "Sha512(text)"),
    "base64_encode": ("ev.base64_encode(text)", "datafu.pig.util.Base64Encode(text)"),
    "base64_decode": ("ev.base64_decode(code)", "datafu.pig.util.Base64Decode(code)"),
    "coalesce": ("ev.coalesce(a, b, 7L)", "datafu.pig.util.Coalesce(a, b, 7L)"),
    "word_tokens": ("ev.word_tokens(words)", "datafu.pig.text.opennlp.TokenizeSimple(words)"),
    "url_params": ("ev.url_params(url)", "datafu.pig.urls.URLInfo(url).$5"),
    "url_parts": (
        "ev.url_parts(url).(host, scheme, path, port)",
        "datafu.pig.urls.URLInfo(url).($1, $2, $3, $4)",
    ),
    "is_number": ("f.is_number(number)", "org.apache.pig.piggybank.evaluation.IsDouble(number)"),
    "great_circle_km": (
        "ev.great_circle_km(lat1, lon1, lat2, lon2) / 6371.0088",
        "datafu.pig.geo.HaversineDistInMiles(lat1, lon1, lat2, lon2) / 3958.75",
    ),
}


@pytest.fixture(scope="module")
def scalars(pig, peers):
    rows = [
        (
            *(
                text(),
                text("abé  ", 30) + " z",
                url(),
                text("0123-.e", 4),
                b64encode(text().encode()).decode(),
            ),
            *(draw.choice([None, 1, 2**40]) for _ in range(2)),
            *(draw.uniform(-limit, limit) for limit in (90, 180, 90, 180)),
        )
        for _ in range(300)
    ]
    script = f"""{peers}
        REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;
        REGISTER '$PIGKIT/udfs/filters.py' USING jython AS f;
        DEFINE Sha1 datafu.pig.hash.SHA('1');
        DEFINE Sha512 datafu.pig.hash.SHA('512');
        rows = LOAD 'rows' AS (text:chararray, words:chararray, url:chararray, number:chararray,
            code:chararray, a:long, b:long, lat1:double, lon1:double, lat2:double, lon2:double);
        both = FOREACH rows GENERATE {generate(SCALARS.values())};"""
    return columns(pig.run(script, given={"rows": rows}, aliases=["both"]), "both", SCALARS)


@pytest.mark.parametrize("name", SCALARS)
def test_scalar(scalars, name):
    ours, theirs = zip(*scalars[name])
    assert len(set(map(repr, ours))) > 1
    assert ours == (pytest.approx(theirs) if name == "great_circle_km" else theirs)


BAGS = {
    "bag_append": ("(a, t)", "datafu.pig.bags.AppendToBag(copy, t)"),
    "bag_prepend": ("(a, t)", "datafu.pig.bags.PrependToBag(a, t)"),
    "bag_concat": ("(a, b)", "datafu.pig.bags.BagConcat(a, b)"),
    "bag_zip": ("(a, numbers)", "datafu.pig.bags.ZipBags(a, numbers)"),
    "bag_enumerate": ("(a, 1)", "Enumerate(a)"),
    "bag_nth": ("(a, 2)", "datafu.pig.bags.TupleFromBag(a, 2)"),
    "bag_split": ("(a, 3)", "BagSplit(3, a)"),
    "bag_pairs": ("(a)", "datafu.pig.bags.UnorderedPairs(a)"),
    "bag_distinct_by": ("(a, 1)", "DistinctBy(a)"),
    "bag_union": ("(a, b)", "datafu.pig.sets.SetUnion(a, b)"),
    "bag_intersection": ("(a, b)", "datafu.pig.sets.SetIntersect(sorted_a, sorted_b)"),
    "bag_difference": ("(a, b)", "datafu.pig.sets.SetDifference(sorted_a, sorted_b)"),
    "median": ("(numbers)", "datafu.pig.stats.Median(sorted_numbers).$0"),
    "quantiles": ("(numbers, 0, 0.25, 0.75, 0.9, 1)", "Quantile(sorted_numbers)"),
    "sessionize": ("(views, '30m')", "Sessionize(sorted_views)"),
}


@pytest.fixture(scope="module", params=["jython", "Udf"])
def bags(pig, peers, request):
    rows = []
    for _ in range(100):
        a, b, views = bag(), bag(), visits()
        numbers = [(draw.uniform(-9, 9),) for _ in a]
        rows.append((a, a, b, bag(1)[0], numbers, views, *map(sorted, (a, b, numbers, views))))
    defines = "".join(f"DEFINE {name} org.pigkit.Udf('udfs/bags.py', '{name}');" for name in BAGS)
    pair, number, view = "{(n:int, s:chararray)}", "{(x:double)}", "{(time:chararray, n:int)}"
    script = f"""{peers} REGISTER '$PIGKIT/pigkit.jar';
        {defines if request.param == "Udf" else "REGISTER '$PIGKIT/udfs/bags.py' USING jython;"}
        DEFINE Enumerate datafu.pig.bags.Enumerate('1');
        DEFINE BagSplit datafu.pig.bags.BagSplit('true');
        DEFINE DistinctBy datafu.pig.bags.DistinctBy('1');
        DEFINE Quantile datafu.pig.stats.Quantile('0', '0.25', '0.75', '0.9', '1');
        DEFINE Sessionize datafu.pig.sessions.Sessionize('30m');
        rows = LOAD 'rows' AS (a:{pair}, copy:{pair}, b:{pair}, t:(n:int, s:chararray), numbers:{number},
            views:{view}, sorted_a:{pair}, sorted_b:{pair}, sorted_numbers:{number}, sorted_views:{view});
        both = FOREACH rows GENERATE
            {generate((name + ours, theirs) for name, (ours, theirs) in BAGS.items())};"""
    return columns(pig.run(script, given={"rows": rows}, aliases=["both"]), "both", BAGS)


def numbered_sessions(rows):
    numbers = {}
    return [(*row, numbers.setdefault(id, len(numbers))) for *row, id in rows]


@pytest.mark.parametrize("name", BAGS)
def test_bag_function(bags, name):
    sets = dict.fromkeys(["bag_union", "bag_intersection", "bag_difference"], sorted)
    comparable = {**sets, "sessionize": numbered_sessions}.get(name, lambda result: result)
    ours, theirs = (list(map(comparable, side)) for side in zip(*bags[name]))
    assert any(ours)
    assert ours == theirs


AGGREGATES = {
    "variance": ("", "rows.x", "datafu.pig.stats.VAR(rows.x)"),
    "max_row": (", 'position=1'", "rows", "Largest(rows)"),
    "min_row": (", 'position=1'", "rows", "Smallest(rows)"),
    "value_counts": ("", "rows.s", "CountEach(rows.s)"),
    "approx_distinct": ("", "rows.x", "CountUnique(rows.x)"),
    "approx_quantiles": (", 'fractions=0.1,0.5,0.9'", "rows.x", "StreamingQuantile(rows.x)"),
}


@pytest.fixture(scope="module")
def aggregates(pig, peers):
    rows = [(draw.choice([0, 1, 1]), draw.uniform(50, 99), draw.choice("aaaaaabbbc")) for _ in range(6000)]
    script = f"""{peers} REGISTER '$PIGKIT/pigkit.jar';
        DEFINE Largest org.apache.pig.piggybank.evaluation.ExtremalTupleByNthField('2', 'max');
        DEFINE Smallest org.apache.pig.piggybank.evaluation.ExtremalTupleByNthField('2', 'min');
        DEFINE CountEach datafu.pig.bags.CountEach('flatten');
        DEFINE CountUnique datafu.pig.stats.HyperLogLogPlusPlus('14');
        DEFINE StreamingQuantile datafu.pig.stats.StreamingQuantile('0.1', '0.5', '0.9');
        rows = LOAD 'rows' AS (key:int, x:double, s:chararray);"""
    for name, (options, _, _) in AGGREGATES.items():
        script += f"DEFINE {name} org.pigkit.Aggregate('udfs/algebraic.py', '{name}'{options});\n"
    # Apart, since a function that is not Algebraic would keep the rest off the combiner.
    for name, (_, bag, theirs) in AGGREGATES.items():
        script += f"{name}_ours = FOREACH (GROUP rows BY key) GENERATE group, {name}({bag});\n"
        script += f"{name}_theirs = FOREACH (GROUP rows BY key) GENERATE group, {theirs};\n"
    aliases = [f"{name}_{side}" for name in AGGREGATES for side in ("ours", "theirs")]
    run = pig.run(script, given={"rows": rows}, aliases=aliases)
    return {alias: dict(run[alias]) for alias in aliases}


@pytest.mark.parametrize("name", AGGREGATES)
def test_aggregate(aggregates, name):
    for key in (0, 1):
        ours, theirs = aggregates[f"{name}_ours"][key], aggregates[f"{name}_theirs"][key]
        if name == "value_counts":
            assert sorted(ours) == sorted(theirs)
        else:
            tolerance = 0.05 if name.startswith("approx") else 1e-9
            assert ours == theirs or ours == pytest.approx(theirs, rel=tolerance)


def test_reservoir_sample(pig, peers):
    """DataFu's cannot be seeded, so only the shares can agree."""
    run = pig.run(
        f"""{peers} REGISTER '$PIGKIT/pigkit.jar';
        DEFINE Ours org.pigkit.Aggregate('udfs/algebraic.py', 'reservoir_sample', 'size=600');
        DEFINE Theirs datafu.pig.sampling.ReservoirSample('600');
        rows = LOAD 'rows' AS (s:chararray);
        both = FOREACH (GROUP rows ALL) GENERATE Ours(rows), Theirs(rows);""",
        given={"rows": list(zip("aaaaaabbbc" * 500))},
        aliases=["both"],
    )
    ours, theirs = run["both"][0]
    assert len(ours) == len(theirs) == 600
    assert Counter(ours) == pytest.approx(Counter(theirs), abs=90)


def test_sample_by_key(pig, peers):
    """The hashes differ, so each keeps other keys: as many, and all the rows of each."""
    run = pig.run(
        f"""{peers} REGISTER '$PIGKIT/udfs/filters.py' USING jython AS f;
        DEFINE Theirs datafu.pig.sampling.SampleByKey('0.3', 'salt');
        rows = LOAD 'rows' AS (key:int);
        ours = FILTER rows BY f.sample_by_key(key, 0.3);
        theirs = FILTER rows BY Theirs(key);""",
        given={"rows": list(zip(range(2000))) * 2},
        aliases=["ours", "theirs"],
    )
    for kept in map(Counter, (run["ours"], run["theirs"])):
        assert set(kept.values()) == {2}
        assert len(kept) == pytest.approx(600, abs=80)


def test_the_differences_that_the_manual_states(pig, peers):
    calls = {
        ("quantiles(hundred, 0.07)", "Quantile(hundred)"): ((7.5,), (8.0,)),
        ("bag_difference(twice, none)", "datafu.pig.sets.SetDifference(twice, none)"): ([(1,)], [(1,), (1,)]),
        ("bag_pairs(missing)", "datafu.pig.bags.UnorderedPairs(missing)"): (None, []),
        ("bag_nth(hundred, -1)", "datafu.pig.bags.TupleFromBag(hundred, -1)"): ((100,), None),
    }
    schema = ", ".join(f"{name}:{{(n:int)}}" for name in ("hundred", "twice", "none", "missing"))
    run = pig.run(
        f"""{peers} REGISTER '$PIGKIT/pigkit.jar'; REGISTER '$PIGKIT/udfs/bags.py' USING jython;
        DEFINE approx_distinct org.pigkit.Aggregate('udfs/algebraic.py', 'approx_distinct');
        DEFINE Quantile datafu.pig.stats.Quantile('0.07');
        DEFINE CountUnique datafu.pig.stats.HyperLogLogPlusPlus('14');
        rows = LOAD 'rows' AS ({schema}); both = FOREACH rows GENERATE {generate(calls)};
        gaps = LOAD 'gaps' AS (n:int);
        counts = FOREACH (GROUP gaps ALL) GENERATE approx_distinct(gaps), CountUnique(gaps);""",
        given={"rows": [(list(zip(range(1, 101))), [(1,), (1,)], [], None)], "gaps": [1, None]},
        aliases=["both", "counts"],
    )
    assert run["counts"] == [(1, 2)]
    assert columns(run, "both", calls) == {call: [results] for call, results in calls.items()}
