"""MinHash and scripts/near_duplicate_mail.pig, against exact Jaccard similarity. -s shows the figures."""

import hashlib
import random
import re
import runpy
import statistics
from itertools import combinations
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SIMILARITY = runpy.run_path(str(ROOT / "udfs/similarity.py"))
minhash, bands, bucket_pairs = (SIMILARITY[name] for name in ("minhash", "minhash_bands", "bucket_pairs"))


def signatures(trial, size, similarity):
    """Of two sets with that many items between them."""
    items = [(f"{trial} {n}",) for n in range(size)]
    apart = round(size * (1 - similarity))
    return minhash(items[apart // 2 :]), minhash(items[: size - (apart + 1) // 2])


@pytest.mark.parametrize("size", [10, 100, 1000])
def test_the_estimate_is_unbiased_and_as_close_as_documented(size):
    estimates = [SIMILARITY["minhash_similarity"](*signatures(trial, size, 0.5)) for trial in range(100)]
    assert statistics.mean(estimates) == pytest.approx(0.5, abs=0.015)
    assert statistics.stdev(estimates) < 0.06


@pytest.mark.parametrize("size", [10, 200])
def test_similar_sets_share_a_bucket_and_others_seldom_do(size):
    def share_of_meetings(similarity):
        pairs = (signatures(trial, size, similarity) for trial in range(200))
        return statistics.mean(bool(set(bands(one)) & set(bands(other))) for one, other in pairs)

    assert share_of_meetings(0.8) >= 0.99
    assert share_of_meetings(0.2) <= 0.02


def test_a_stored_signature_never_changes():
    assert minhash([("é", 7), ("é", 7)], 3) == hashlib.md5("é\t7".encode()).digest()[4:8] * 3


def test_both_pythons_give_the_same_signatures_buckets_and_pairs(pig):
    draw = random.Random(0)
    rows = [
        ([(draw.choice(["a", "é", "😀", None]), draw.randrange(n)) for _ in range(n)],)
        for n in (0, 1, 9, 300)
    ]
    script = """REGISTER 'udfs/similarity.py' USING %s AS sim;
        rows = LOAD 'rows' AS (items:{(word:chararray, n:long)});
        found = FOREACH rows GENERATE
            sim.minhash(items), sim.minhash_bands(sim.minhash(items), 0.5), sim.bucket_pairs(items.word);"""
    given = {"rows": [*rows, (None,)]}
    one, other = (
        pig.run(script % each, given=given, aliases=["found"])["found"] for each in ("python3", "jython")
    )
    assert list(map(tuple, one)) == list(map(tuple, other))
    assert [row[0] for row in one] == [minhash(items) for (items,) in given["rows"]]


def test_a_huge_bucket_gives_a_chain_and_a_warning():
    assert sorted(bucket_pairs(list(zip(range(100))))) == list(combinations(range(100), 2))
    with pytest.warns(UserWarning, match="a bucket of 20000"):
        assert bucket_pairs(list(zip(range(20_000)))) == [(n, n + 1) for n in range(19_999)]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("minhash", ([("a",)], 0), "size must be at least 1"),
        ("minhash", ([("a",)], 5000), "size must be at most 1024"),
        ("minhash_bands", (bytes(512), 80), "above 0 and at most 1, not 80"),
        ("minhash_bands", (bytes(8), 0.5), "too short"),
        ("minhash_bands", (b"abc",), "expected a signature"),
        ("minhash_similarity", (bytes(8), bytes(4)), "one size, found 2 and 1"),
    ],
)
def test_names_the_cause(name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        SIMILARITY[name](*arguments)


def test_a_flood_of_copies_is_chained_and_hides_no_other_pair(pig, tmp_path):
    bodies = (
        ["Buy our pond pumps today"] * 30 + ["The heron came at dawn"] * 2 + ["", "-- \nOne of many ponds"]
    )
    mbox = "".join(
        f"From a Mon Apr  5 08:30:00 1993\nMessage-ID: <{n}>\n\n{x}\n\n" for n, x in enumerate(bodies)
    )
    (tmp_path / "box").write_bytes(mbox.replace("\n", "\r\n").encode())
    params = {"INPUT": str(tmp_path / "box"), "BUCKET": 5, "SIMILARITY": 1}
    run = pig.run("scripts/near_duplicate_mail.pig", params=params, aliases=["pairs"])
    pairs = {(int(row[0]), int(row[1])) for row in run["pairs"]}
    assert len(pairs) == 29 + 1 and (30, 31) in pairs
    assert {each for pair in pairs for each in pair} == set(range(32))


def without_signature(body):
    lines = body.rstrip().split("\n")
    ends = [at for at, line in enumerate(lines) if line in ("--", "-- ") and len(lines) - at <= 13]
    return "\n".join(lines[: min(ends, default=None)])


@pytest.fixture(scope="module")
def exact_similarities(shared_data):
    """Of all pairs, from scikit-learn's own three-word phrases."""
    from sklearn.feature_extraction.text import CountVectorizer

    messages = list(runpy.run_path(str(ROOT / "loaders/mail.py"))["load"].rows(shared_data / "20news"))
    phrases = CountVectorizer(token_pattern=r"[^\W_]+(?:'[^\W_]+)*", ngram_range=(3, 3), binary=True)
    held = phrases.fit_transform([without_signature(each["body"] or "") for each in messages])
    shared = (held @ held.T).toarray()
    names = [short(f"{each['path']}#{each['position']}") for each in messages]
    return {
        frozenset([names[a], names[b]]): shared[a, b] / (shared[a, a] + shared[b, b] - shared[a, b] or 1)
        for a, b in combinations(range(len(names)), 2)
    }


def short(place):
    return re.sub(".*/20news/", "", place)


@pytest.mark.parametrize("least", [0.8, 0.3])
def test_recall_and_precision_on_20_newsgroups(pig, shared_data, exact_similarities, least):
    params = {"INPUT": str(shared_data / "20news"), "SIMILARITY": least}
    run = pig.run("scripts/near_duplicate_mail.pig", params=params, aliases=["pairs", "candidates"])
    found = {frozenset(map(short, row[3:])): row[2] for row in run["pairs"]}
    wanted = {pair for pair, similarity in exact_similarities.items() if similarity >= least}
    right, compared = wanted & set(found), len(run["candidates"])
    print(
        f"\nAt {least}: recall {len(right)}/{len(wanted)}, precision {len(right)}/{len(found)};"
        f" {sum(found[pair] < 1 for pair in right)} are not identical;"
        f" it compared {compared} of {len(exact_similarities):,} pairs"
    )
    assert len(right) >= 0.98 * len(wanted) > 40
    assert found == pytest.approx({pair: exact_similarities[pair] for pair in right}, abs=0.01)
    assert len(run["pairs"]) == len(found) and compared < len(exact_similarities) / 100
