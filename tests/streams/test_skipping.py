"""Skipping row groups and stripes never changes a FILTER's result. Pig, given every row, is the reference."""

import io
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import groupby
from math import inf, nan

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pyorc
import pytest
from pyarrow import orc as arrow_orc

from pigkit.library.parquet import statistics
from pigkit.streams.batches import Packed
from pigkit.streams.inputs import FileInput
from pigkit.streams.plan import LoadPlan
from pigkit.streams.reading import Reading
from pigkit.values.times import from_millis
from pigunit_py import PigError

MILLIS = [-(10**13), -1001, -1, 0, 1, 1_600_000_000_000]
TIMES = [f"ToDate('{from_millis(at).isoformat(timespec='milliseconds')}')" for at in MILLIS[1:]]
WHOLE = ["-1", "0", "5", "16777217", "2147483647", "4294967301L", "9007199254740993L"]
REAL = ["-0.0", "0.0", "0.1", "0.1F", "5", "16777216.0F", "9007199254740992.0", "1.0/0.0", "0.0/0.0"]
TEXTS = ["", "5", "05", "a", "ab", "é", "\ue000", "\uffee", "😀", "é" * 3000, "z" * 5000]
# For each column: Pig's type, Arrow's type, its values, and the constants to compare it with.
COLUMNS = {
    "i": ("int", pa.int32(), [-1, 0, 5, 2**24 + 1, 2**31 - 1], WHOLE + REAL),
    "n": ("long", pa.int64(), [-1, 5, 2**24 + 1, 2**32 + 5, 2**53 + 1], WHOLE + REAL),
    "f": ("float", pa.float32(), [-inf, -0.0, 0.0, 0.1, 5, inf, nan], REAL),
    "d": ("double", pa.float64(), [-inf, -0.0, 0.0, 0.1, 5, inf, nan], REAL),
    "s": ("chararray", pa.string(), TEXTS, [f"'{text}'" for text in TEXTS[:-2]]),
    "b": ("boolean", pa.bool_(), [True, False], ["true", "false"]),
    "m": ("bigdecimal", pa.decimal128(30, 2), [*map(Decimal, ["-1.5", "0.1", "5", "1e27"])], ["0.10BD", "5"]),
    "t": ("datetime", pa.timestamp("us"), [at * 1000 + 999 for at in MILLIS[1:]], TIMES),
    "day": ("datetime", pa.date32(), [date(1500, 3, 1), date(1969, 12, 31), date(1970, 1, 1)], TIMES),
    # ORC has none of these.
    "u": ("long", pa.uint32(), [0, 5, 2**31, 2**32 - 1], WHOLE),
    "big": ("biginteger", pa.uint64(), [0, 5, 2**63, 2**64 - 1], ["5", "9223372036854775808BI"]),
    "sec": ("datetime", pa.timestamp("s", "UTC"), [at // 1000 for at in MILLIS], TIMES),
    # These are loaded as another type than the file's, which orders them differently.
    "digits": ("chararray", pa.int32(), [5, 10, 100], ["'5'", "'10'", "'2'"]),
}
SCHEMA = ", ".join(["id:int", *(f"{name}:{column[0]}" for name, column in COLUMNS.items())])
NOT_IN_ORC = ["u", "big", "sec"]
# Saves the filter that a loader is told of. Starting pyarrow for each filter would take too long.
SPY = """
    import json

    @loader(seeks=True)
    def load(source, to):
        with open(to, "w") as file:
            json.dump(source._plan.filter, file)
        return []
"""


def random_filter(chance, name, depth=1):
    kind = chance.choice(["compare"] * 6 + ["null"] + ["NOT", "NOT", "AND", "OR"] * depth)
    if kind == "NOT":
        return f"NOT ({random_filter(chance, name, depth)})"
    if kind in ("AND", "OR"):
        other = chance.choice([name, *COLUMNS])
        return f"({random_filter(chance, name, 0)}) {kind} ({random_filter(chance, other, 0)})"
    if kind == "null":
        return f"{name} IS {chance.choice(['', 'NOT '])}NULL"
    type, _, _, constants = COLUMNS[name]
    casts = {"chararray": ["(chararray)(int)"], "boolean": [], "datetime": [], "biginteger": []}
    cast = chance.choice([""] * 6 + casts.get(type, ["(int)", "(float)", "(double)"] * (name != "m")))
    sides = [cast + name, chance.choice(constants)]
    chance.shuffle(sides)
    return chance.choice([" == ", " != ", *[" < ", " <= ", " > ", " >= "] * (name != "b")]).join(sides)


def written(write, table, **options):
    sink = io.BytesIO()
    write(table, sink, **options)
    return sink.getvalue()


def by_duckdb(table, path):
    """It cuts long texts short in its statistics."""
    duckdb.connect().from_arrow(table).write_parquet(str(path))
    return path.read_bytes()


def in_stripes(table, rows):
    table = table.append_column("padding", pa.array([0.5] * len(table)))  # this fills a stripe at once
    return written(arrow_orc.write_table, table, batch_size=rows, stripe_size=1, compression="uncompressed")


def ids_read(loader, data, steps):
    plan = LoadPlan(loader.load, {"missing_columns": "null"}, SCHEMA)
    plan.filter = steps
    used = {"id", *(name for kind, _, name in steps if kind == "Column")}
    chosen = [field for field in plan.fields if field.name in used]
    batches = Reading(plan, chosen).batches([FileInput("file", io.BytesIO(data))])
    columns = (batch.columns["id"] for batch in batches)
    return {id for column in columns for id in (column.values() if isinstance(column, Packed) else column)}


def test_skipping_never_changes_the_result(run_in, parquet, orc, tmp_path, tmp_path_factory):
    chance, told = random.Random(3), tmp_path_factory.mktemp("told") / "filter"
    drawn = {
        name: pa.array(chance.choices([*values, None], k=60), type)
        for name, (_, type, values, _) in COLUMNS.items()
    }
    table = pa.table({"id": pa.array(range(60), pa.int32()), **drawn})
    filters = ["s > '\uffee'", "s < '😀'", "d > 5", "d < 0.0", "f > 0.1", "(int) n == 5", "s MATCHES 'a.*'"]
    filters += [random_filter(chance, name) for name in [*COLUMNS] * 6]

    # One FILTER holds them all, with a test of `id` before each, at which its steps are cut apart.
    script = f"""
        whole = LOAD 'all.parquet' USING org.pigkit.Loader('loaders/parquet.py') AS ({SCHEMA});
        verdicts = FOREACH whole GENERATE id, {", ".join(f"(({test}) ? 1 : 0)" for test in filters)};
        spied = LOAD 'spy.py' USING org.pigkit.Loader('spy.py', 'to={told}') AS ({SCHEMA});
        none = FILTER spied BY b IS NULL {"".join(f" OR id IS NULL OR ({test})" for test in filters)};"""
    run = run_in(script, {"spy.py": SPY, "all.parquet": written(pq.write_table, table)}, "verdicts", "none")
    runs = groupby(json.loads(told.read_text()), ["Column", "int", "id"].__eq__)
    _, *each_steps = (list(steps)[2:-1] for is_id, steps in runs if not is_id)
    passing = [{id for id, *verdicts in run["verdicts"] if verdicts[n]} for n in range(len(filters))]

    files = [(parquet, written(pq.write_table, table, row_group_size=rows)) for rows in (1, 3)]
    files += [(orc, in_stripes(table.drop_columns(NOT_IN_ORC), rows)) for rows in (1, 3)]
    files += [(parquet, written(pq.write_table, table, row_group_size=2, write_statistics=False))]
    files += [(parquet, by_duckdb(table[at : at + 2], tmp_path / "duck")) for at in range(0, 12, 2)]
    skipping = [0] * len(files)
    for at, (loader, data) in enumerate(files):
        held = ids_read(loader, data, [])
        for test, steps, passed in zip(filters, each_steps, passing, strict=True):
            read = ids_read(loader, data, steps)
            assert read >= held & passed, (test, at)
            skipping[at] += read < held
    assert min(skipping[0], skipping[2], skipping[4]) > len(filters) / 4


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_what_cannot_pass_is_not_read(run_in, kind):
    """Each row but the wanted ones has a number that is too large for its column."""
    count, first = 8, 10**12
    days = [datetime(2020, month, 1, tzinfo=UTC) for month in range(1, count + 1)]
    table = pa.table(
        {
            "n": [1 if at in (2, 4, 6) else 2**40 for at in range(count)],
            "id": range(first, first + count),
            "day": [day.date() for day in days],
            "name": list("abcdefgh"),
        }
    )
    data = in_stripes(table, 1) if kind == "orc" else written(pq.write_table, table, row_group_size=1)
    script = f"""
        a = LOAD 'in' USING org.pigkit.Loader('loaders/{kind}.py')
            AS (n:int, absent:int, id:long, day:datetime, name:chararray);
        b = FOREACH a GENERATE n, id AS key, day, name;
        c = FILTER b BY (key > {first + 1}L AND key < {first + 3}L) OR day == ToDate('2020-05-01T00:00Z')
            OR name == 'g' OR name IS NULL;"""
    rows = run_in(script, {"in/absent=1/a": data}, "c")["c"]
    assert rows == [(1, first + at, days[at], "abcdefgh"[at]) for at in (2, 4, 6)]


@pytest.mark.parametrize("column", ["id", "folder"])
def test_a_later_filter_hides_no_row_from_an_assert(run_in, column):
    files = {f"in/folder={n}/a": written(pq.write_table, pa.table({"id": [n]})) for n in range(2)}
    script = f"""a = LOAD 'in' USING org.pigkit.Loader('loaders/parquet.py') AS (id:long, folder:int);
        ASSERT a BY id > 0, 'a zero'; b = FILTER a BY {column} == 1;"""
    with pytest.raises(PigError, match="a zero"):
        run_in(script, files, "b")


def test_a_later_filter_hides_no_row_from_a_function_with_a_memory(run_in):
    functions = """
        from pigkit import outputSchema
        seen = []

        @outputSchema("int", deterministic=False)
        def place(id):
            seen.append(id)
            return len(seen)
    """
    data = written(pq.write_table, pa.table({"id": range(6)}), row_group_size=1)
    script = """REGISTER 'f.py' USING python3 AS py;
        a = LOAD 'in' USING org.pigkit.Loader('loaders/parquet.py') AS (id:long);
        first = FILTER a BY py.place(id) <= 3; b = FILTER first BY id >= 2;"""
    assert run_in(script, {"f.py": functions, "in": data}, "b")["b"] == [(2,)]


def test_a_merge_join_may_filter_its_right_side(run_in):
    files = {f"in/{n}": written(pq.write_table, pa.table({"id": [n]})) for n in range(3)}
    script = """left_ = LOAD 'in' USING org.pigkit.Loader('loaders/parquet.py') AS (id:long);
        right_ = LOAD 'in' USING org.pigkit.Loader('loaders/parquet.py') AS (id:long);
        late = FILTER left_ BY id > 0; early = FILTER right_ BY id < 2;
        both = JOIN late BY id, early BY id USING 'merge';"""
    assert run_in(script, files, "both")["both"] == [(1, 1)]


def test_stripes_are_skipped_unread_only_with_pyorc_and_an_index(orc, monkeypatch):
    table = pa.table({"id": pa.array(range(3), pa.int32())})
    steps = [("Column", "int", "id"), ("Constant", "int", 1), ("Equal", "boolean", None)]
    assert ids_read(orc, in_stripes(table, 1), steps) == {1}
    monkeypatch.setattr(statistics, "of_batch", lambda *_: None)
    assert ids_read(orc, in_stripes(table, 1), steps) == {1}
    unindexed = io.BytesIO()
    with pyorc.Writer(unindexed, "struct<id:int>", row_index_stride=0) as writer:
        writer.write((7,))
    assert ids_read(orc, unindexed.getvalue(), steps) == {7}
    monkeypatch.setattr(statistics, "if_installed", lambda _: None)
    assert ids_read(orc, in_stripes(table, 1), steps) == {0, 1, 2}


def test_row_groups_are_skipped_unread(parquet, monkeypatch):
    monkeypatch.setattr(statistics, "of_batch", lambda *_: None)
    table = pa.table({"id": [0, 1, 2], "t": pa.array([0, 1000, 2000], pa.timestamp("us")), "s": list("abc")})
    for name, type, value in (("id", "int", 1), ("t", "datetime", 1), ("s", "chararray", "b")):
        steps = [("Column", type, name), ("Constant", type, value), ("Equal", "boolean", None)]
        typed = table.set_column(0, "id", table["id"].cast(pa.int32()))
        assert ids_read(parquet, written(pq.write_table, typed, row_group_size=1), steps) == {1}
