import itertools
import string

import duckdb
import pyarrow as pa
import pytest

from pigunit_py.diff import digests

LETTERS = string.ascii_letters
TEXTS = [None, "", "\0", "a", "a\0", "\0a", "aa", "NULL", "a, a", "'"]
ROWS = {
    "texts that differ at the end of each 8 bytes": [
        (f"1234567{a}1234567{b}1234567{c}",) for a, b, c in itertools.product(LETTERS, repeat=3)
    ],
    "numbers in any order": list(itertools.product([None, *range(-20, 20)], repeat=3)),
    "texts cut at any place": list(itertools.product(TEXTS, repeat=3)),
    "lists of texts": [(list(each),) for size in range(4) for each in itertools.product(TEXTS, repeat=size)],
    "neighbouring doubles in lists": [([0.1 + step * 2**-56],) for step in range(1000)],
}


@pytest.mark.parametrize("kind", ROWS)
def test_rows_share_a_digest_only_if_they_are_equal(kind):
    rows, database = ROWS[kind], duckdb.connect()
    sides = [iter([[pa.array(column) for column in zip(*each)]]) for each in (rows, rows[::-1])]
    assert list(digests.fill(database, sides, ()))[-1] == [len(rows)] * 2
    pairs = database.execute("SELECT max(number), min(number) FROM digests GROUP BY digest ORDER BY 1")
    assert pairs.fetchall() == [(at + 1, at - len(rows)) for at in range(len(rows))]
