import math
import random
from collections import Counter
from datetime import UTC, datetime

import pytest

IMPORT = "IMPORT '$PIGKIT/scripts/macros.pig';\n"


def test_newest_per_key_agrees_with_datafu(pig, peers):
    draw = random.Random(1)
    rows = [(draw.randrange(5), draw.choice("abc"), time) for time in draw.sample(range(10**6), 400)]
    run = pig.run(
        f"""{peers}{IMPORT} IMPORT 'datafu/dedup.pig';
        rows = LOAD 'rows' AS (shop:int, item:chararray, time:long);
        ours = newest_per_key(rows, '(shop, item)', time);
        theirs = dedup(rows, '(shop, item)', time);""",
        given={"rows": rows},
        aliases=["ours", "theirs"],
    )
    assert len(run["ours"]) == 15
    assert sorted(run["ours"]) == sorted(run["theirs"])


def test_newest_per_key_loses_no_key_and_settles_ties(pig):
    early, late = datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC)
    rows = [("a", late, 1.5), ("a", late, 2.5), ("a", late, None), ("a", early, 9.0), ("a", None, 9.0)]
    rows += [("b", None, 1.0), (None, early, 1.0), (None, late, 0.5)]
    run = pig.run(
        f"""{IMPORT} rows = LOAD 'rows' AS (key:chararray, time:datetime, value:float);
        newest = newest_per_key(rows, key, time);
        named = FOREACH newest GENERATE key, time, value + 1;""",
        given={"rows": rows},
        aliases=["named"],
    )
    assert Counter(run["named"]) == Counter([("a", late, 3.5), ("b", None, 2.0), (None, late, 1.5)])


def test_diff_rows_is_the_difference_of_multisets(pig):
    draw = random.Random(2)
    before, after = (
        [(draw.choice([None, 1, 2, 3]), draw.choice([None, "", "a"])) for _ in range(40)] for _ in range(2)
    )
    run = pig.run(
        f"""{IMPORT} before = LOAD 'a' AS (id:int, copies:chararray);
        after = LOAD 'b' AS (id:int, copies:chararray);
        changes = diff_rows(before, after);""",
        given={"before": before, "after": after},
        aliases=["changes"],
    )
    expected = [("removed", n, *row) for row, n in (Counter(before) - Counter(after)).items()]
    expected += [("added", n, *row) for row, n in (Counter(after) - Counter(before)).items()]
    assert Counter(run["changes"]) == Counter(expected)


def test_diff_by_key_agrees_with_datafu(pig, peers):
    draw = random.Random(3)
    before, after = ([(key, draw.randrange(2)) for key in draw.sample(range(40), 30)] for _ in range(2))
    run = pig.run(
        f"""{peers}{IMPORT} IMPORT 'datafu/diff_macros.pig';
        monday = LOAD 'a' AS (id:int, value:int); tuesday = LOAD 'b' AS (id:int, value:int);
        ours = diff_by_key(monday, tuesday, id);
        theirs = diff_macro(monday, tuesday, id, '');""",
        given={"monday": before, "tuesday": after},
        aliases=["ours", "theirs"],
    )
    words = {"added": "added", "missing": "removed", "changed": "changed"}
    expected = [
        (words[change.split()[0]], (old or new)[0], [old] if old else [], [new] if new else [])
        for change, old, new in run["theirs"]
    ]
    assert {row[0] for row in expected} == set(words.values())
    assert sorted(run["ours"]) == sorted(expected)


def test_tf_idf_agrees_with_datafu_and_with_its_formula(pig, peers):
    draw = random.Random(4)
    texts = {id: draw.choices("abcdefghij", range(1, 11), k=draw.randint(3, 15)) for id in range(8)}
    run = pig.run(
        f"""{peers}{IMPORT} IMPORT 'datafu/tf_idf.pig';
        posts = LOAD 'posts' AS (id:int, text:chararray);
        uses = FOREACH posts GENERATE id, FLATTEN(TOKENIZE(text)) AS word;
        ours = tf_idf(uses, id, word);
        theirs = DataFu_NlpTFIDF(posts, 100);""",
        given={"posts": [(id, " ".join(words)) for id, words in texts.items()]},
        aliases=["ours", "theirs"],
    )
    weights = {(id, term): weight for id, terms in run["theirs"] for term, weight in terms}
    assert sorted(row[:2] for row in run["ours"]) == sorted(weights)
    for id, term, count, tf, idf, score in run["ours"]:
        assert (count, tf) == (texts[id].count(term), count / len(texts[id]))
        assert score == pytest.approx(tf * math.log(8 / sum(term in words for words in texts.values())))
        # DataFu's term frequency is the "augmented" one.
        augmented = 0.5 + 0.5 * count / max(Counter(texts[id]).values())
        assert augmented * idf == pytest.approx(weights[id, term], rel=1e-5)


def test_tf_idf_skips_rows_with_a_null(pig):
    script = f"{IMPORT} uses = LOAD 'a' AS (id:int, word:chararray); scores = tf_idf(uses, id, word);"
    uses = [(1, "a"), (1, None), (2, "b"), (None, "b"), (3, None)]
    run = pig.run(script, given={"uses": uses}, aliases=["scores"])
    assert run["scores"] == [
        (id, word, 1, 1.0, math.log(2), math.log(2)) for id, word in ((1, "a"), (2, "b"))
    ]


def test_stratified_sample_is_exact_fair_and_repeatable(pig):
    rows = [("big", n) for n in range(100)] + [("rare", 0), (None, 1)]
    rows += [("twins", n % 2) for n in range(1000)]
    run = pig.run(
        f"""{IMPORT} rows = LOAD 'a' AS (kind:chararray, i:int); turned = LOAD 'b' AS (kind:chararray, i:int);
        one = stratified_sample(rows, kind, 0.07, 1);
        same = stratified_sample(turned, kind, 0.07, 1);
        other = stratified_sample(rows, kind, 0.07, 2);""",
        given={"rows": rows, "turned": rows[::-1]},
        aliases=["one", "same", "other"],
    )
    drawn = Counter(run["one"])
    assert Counter(kind for kind, _ in run["one"]) == {"big": 7, "rare": 1, None: 1, "twins": 70}
    assert drawn <= Counter(rows)
    assert 20 < drawn["twins", 0] < 50
    assert drawn == Counter(run["same"]) != Counter(run["other"])


@pytest.mark.parametrize("fields", ["shop, time", "'$0', '$1'", "'($0, shop)', time"])
def test_newest_per_key_takes_names_or_positions_and_combines(pig, fields):
    run = pig.run(
        f"""{IMPORT} rows = LOAD 'rows' AS (shop:int, time:int);
        newest = newest_per_key(rows, {fields});
        EXPLAIN newest;""",
        given={"rows": [(time % 2, time) for time in range(100)]},
        aliases=["newest"],
    )
    assert sorted(run["newest"]) == [(0, 98), (1, 99)]
    assert "Aggregate$Intermediate" in run.stdout.partition("Combine Plan")[2]


@pytest.mark.parametrize("key", ["id", "'$0'"])
def test_a_key_that_both_relations_have_is_neither_added_nor_removed(pig, key):
    old = [(1, "a"), (1, "b"), (2, "a"), (3, "a"), (3, "a"), (4, "a"), (5, "a"), (5, "b"), (None, None)]
    new = [(1, "a"), (2, "a"), (2, "b"), (3, "a"), (4, "a"), (6, "a")]
    run = pig.run(
        f"""{IMPORT} old = LOAD 'a' AS (id:int, tag:chararray);
        new = LOAD 'b' AS (id:int, tag:chararray);
        changes = diff_by_key(old, new, {key});""",
        given={"old": old, "new": new},
        aliases=["changes"],
    )
    assert run["changes"] == [
        ("changed", 1, [(1, "b")], []),
        ("changed", 2, [], [(2, "b")]),
        ("changed", 3, [(3, "a")], []),
        ("removed", 5, [(5, "a"), (5, "b")], []),
        ("added", 6, [], [(6, "a")]),
        ("removed", None, [(None, None)], []),
    ]


@pytest.mark.parametrize("schema", ["id:long, price:double", "id, price"])
def test_equal_values_of_different_types_are_no_difference(pig, schema):
    run = pig.run(
        f"""{IMPORT} old = LOAD 'a' AS (id:int, price:int); new = LOAD 'b' AS ({schema});
        rows = diff_rows(old, new); keys = diff_by_key(old, new, id);
        ids = FOREACH rows GENERATE change, id;""",
        given={"old": [(1, 10), (2, 20)], "new": [(1, 10), (2, 21)]},
        aliases=["ids", "keys"],
    )
    assert run["ids"] == [("removed", 2), ("added", 2)]
    assert run["keys"] == [("changed", 2, [(2, 20)], [(2, 21)])]


def test_diff_rows_takes_nested_values(pig):
    kept, lost = ([(1,), (2,)], {"a": 1}, (1, None)), (None, None, None)
    schema = "items:{(i:int)}, tags:map[int], pair:(x:int, y:int)"
    run = pig.run(
        f"""{IMPORT} before = LOAD 'a' AS ({schema}); after = LOAD 'b' AS ({schema});
        changes = diff_rows(before, after);""",
        given={"before": [kept, lost, lost], "after": [kept, ([], {}, (None, 2))]},
        aliases=["changes"],
    )
    assert run["changes"] == [("removed", 2, *lost), ("added", 1, [], {}, (None, 2))]


def test_a_relation_may_be_named_documents(pig):
    script = f"{IMPORT} documents = LOAD 'a' AS (id:int, word); scores = tf_idf(documents, id, word);"
    run = pig.run(script, given={"documents": [(1, "a")]}, aliases=["scores"])
    assert run["scores"] == [(1, "a", 1, 1.0, 0.0, 0.0)]


SAME_KEYS = {
    "datetime": [f"2020-01-01T0{hour}:00:00.000+0{hour}:00" for hour in range(6)],
    "bigdecimal": ["10", "1E+1", "10.0", "10.00", "10.000", "10.0000"],
    "double": ["0.0", "-0.0"] * 3,
    "float": ["NaN"] * 6,
    "(x:bigdecimal, y:double)": ["(1,0.0)", "(1.0,-0.0)", "(1.00,0.0)"] * 2,
}


@pytest.mark.parametrize("kind", SAME_KEYS)
def test_equal_keys_are_one_key_with_any_number_of_reducers(pig, tmp_path, kind):
    for name, keys in (("a", SAME_KEYS[kind]), ("b", SAME_KEYS[kind][::-1][:5])):
        (tmp_path / name).write_text("".join(f"{key}\t{n}\n" for n, key in enumerate(keys)))
    run = pig.run(
        f"""{IMPORT} SET default_parallel 3;
        a = LOAD 'a' AS (k:{kind}, n:int); b = LOAD 'b' AS (k:{kind}, n:int);
        newest = newest_per_key(a, k, n); rows = diff_rows(a, b); keys = diff_by_key(a, b, k);
        scores = tf_idf(a, k, k); drawn = stratified_sample(a, k, 0.1, 1);""",
        folder=tmp_path,
        aliases=["newest", "rows", "keys", "scores", "drawn"],
    )
    assert [n for _, n in run["newest"]] == [5]
    assert [(change, copies, n) for change, copies, _, n in run["rows"]] == [("removed", 1, 5)]
    assert [(change, len(before), after) for change, _, before, after in run["keys"]] == [("changed", 1, [])]
    assert [row[2:] for row in run["scores"]] == [(6, 1.0, 0.0, 0.0)]
    assert len(run["drawn"]) == 1


def test_results_keep_the_names_and_the_spelling_of_the_keys(pig, tmp_path):
    (tmp_path / "a").write_text("2020-01-01T05:00:00.000+05:00\t1.50\n")
    (tmp_path / "b").write_text("")
    run = pig.run(
        f"""{IMPORT} a = LOAD 'a' AS (t:datetime, d:bigdecimal); b = LOAD 'b' AS (t:datetime, d:bigdecimal);
        keys = diff_by_key(a, b, '(t, d)'); named = FOREACH keys GENERATE key.t, key.d; DUMP named;
        scores = tf_idf(a, t, d); DUMP scores; EXPLAIN scores; EXPLAIN keys;""",
        folder=tmp_path,
    )
    assert run.stdout.count("(2020-01-01T05:00:00.000+05:00,1.50") == 2
    assert run.stdout.count("TOP$Intermed") >= 2
