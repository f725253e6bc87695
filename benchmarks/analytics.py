"""Window functions, entropy and PageRank, beside Piggybank and DataFu."""

import random
from collections.abc import Iterator
from functools import partial

from benchmarks import Case, Figure, PigJob, Timing, compare, scaled
from benchmarks.inputs import Table, decimals, joined, one_of
from benchmarks.library import peer_definition
from pigunit_py.runtime import jars, library

TARGET, AIM = 1 / 1.3, 1
GROUP_SIZE = 50
PIGGYBANK, ENTROPY = "org.apache.pig.piggybank.evaluation.", "datafu.pig.stats.entropy."


def _job(definition: str, table: Table, rows: int, statements: str) -> PigJob:
    script = (
        f"{definition} rows = LOAD '$INPUT' AS ({table.schema}); {statements} STORE result INTO '$OUTPUT';"
    )
    return PigJob(script, {"INPUT": table.file(rows)})


def _sales(chance: random.Random, count: int) -> Iterator[str]:
    """A shop has one price on a day, so the order of tied rows changes no result."""
    for _ in range(count):
        shop, day = chance.randrange(count // GROUP_SIZE), chance.randrange(365)
        yield f"{shop}\t{day}\t{(shop + day * day) % 9973 / 100}"


SALES = Table("sales", "shop:int, day:int, price:double", _sales)
# Our call, and the type and the arguments of Over.
WINDOWS = {
    "row_number": ("s", "int", "s, 'row_number'"),
    "row_rank": ("s, s.day", "int", "s, 'rank', -1, -1, 1"),
    "lag": ("s, s.price", "double", "s.price, 'lag'"),
    "running_sum": ("s, s.price", "double", "s.price, 'sum(double)'"),
    "moving_mean": ("s, s.price, 6", "double", "s.price, 'avg(double)', 6, 0"),
}


IN_THE_BLOCK = "result = FOREACH (GROUP rows BY shop) { s = ORDER rows BY day; GENERATE FLATTEN(%s); };"
AFTER_THE_BLOCK = """
    shops = FOREACH (GROUP rows BY shop) { s = ORDER rows BY day; GENERATE s; };
    result = FOREACH shops GENERATE FLATTEN(%s);
"""


def window(name: str, statements: str = AFTER_THE_BLOCK) -> Iterator[Figure]:
    rows, (ours, kind, over) = max(scaled(1_000_000), GROUP_SIZE), WINDOWS[name]
    registered = "REGISTER '$PIGKIT/udfs/windows.py' USING python3 AS w;"
    where = ", called inside the nested block" if statements == IN_THE_BLOCK else ""
    stitched = f"{PIGGYBANK}Stitch(s, peer({over}))"
    yield compare(
        f"`{name}`, {rows:,} rows in groups of about {GROUP_SIZE}{where}",
        _job(registered, SALES, rows, statements % f"w.{name}({ours})"),
        _job(peer_definition(f"{PIGGYBANK}Over('{kind}')"), SALES, rows, IN_THE_BLOCK % stitched),
        "Piggybank `Over`",
        target=TARGET,
        aim=AIM,
    )


SURVEYS = Table(
    "surveys",
    "key:int, x:double, y:int",
    joined("%s\t%s\t%s", one_of(range(100)), decimals(0, 5, 1), one_of([*range(8), 0, 0, 1])),
)
# Our call, DataFu's class, and its job. Its `Entropy` needs a sorted bag, and is slower than counting first.
INFORMATION = {
    "entropy": (
        "rows.x",
        "EmpiricalCountEntropy",
        """counts = FOREACH (GROUP rows BY (key, x)) GENERATE group.key AS key, COUNT(rows) AS n;
        result = FOREACH (GROUP counts BY key) GENERATE group, peer(counts.n);""",
    ),
    "mutual_information": (
        "rows.(x, y)",
        "CondEntropy",
        f"""result = FOREACH (GROUP rows BY key) {{
            both = ORDER rows BY x, y;
            ys = ORDER rows BY y;
            GENERATE group, {ENTROPY}Entropy(ys.y) - peer(both.(x, y));
        }};""",
    ),
}


def information(name: str) -> Iterator[Figure]:
    rows, (bag, peer, statements) = scaled(2_000_000), INFORMATION[name]
    registered = "REGISTER '$PIGKIT/udfs/algebraic.py' USING python3 AS agg;"
    ours = f"result = FOREACH (GROUP rows BY key) GENERATE group, agg.{name}({bag});"
    yield compare(
        f"`{name}`, {rows:,} rows in 100 groups",
        _job(registered, SURVEYS, rows, ours),
        _job(peer_definition(ENTROPY + peer), SURVEYS, rows, statements),
        f"DataFu `{peer}`",
        target=TARGET,
        aim=AIM,
    )


def _links(chance: random.Random, count: int) -> Iterator[str]:
    """Distinct links, mostly to nearby or popular pages. A tenth of the pages are dead ends."""
    pages, links = count // 10 + 20, dict[str, None]()
    while len(links) < count:
        start = chance.randrange(pages * 9 // 10)
        is_near = chance.random() < 0.7
        end = (start + chance.randrange(-50, 50)) % pages if is_near else int(pages * chance.random() ** 3)
        links[f"{start}\t{end}"] = None
    return iter(links)


LINKS = Table("links", "source:int, target:int", _links)
DATAFU_RANKS = """
    weighted = FOREACH rows GENERATE source, target, 1.0 AS weight;
    pages = FOREACH (GROUP weighted BY source) GENERATE group, weighted.(target, weight);
    result = FOREACH (GROUP pages ALL) GENERATE FLATTEN(peer(pages));
"""


def _same_ranks(ours: Timing, peer: Timing) -> str:
    mine, theirs = (dict(map(bytes.split, each.text().splitlines())) for each in (ours, peer))
    assert mine and mine.keys() == theirs.keys(), "The pages differ."
    apart = sum(abs(float(rank) - float(theirs[page])) for page, rank in mine.items())
    assert apart < 1e-4, f"The ranks differ by {apart} in all."
    return f"all; the differences add up to {apart:.0e}"


def pagerank() -> Iterator[Figure]:
    links, tolerance = scaled(2_000_000), 1e-6
    peer = f"datafu.pig.linkanalysis.PageRank('dangling_nodes', 'true', 'tolerance', '{tolerance}')"
    yield compare(
        f"`pagerank`, {links:,} links",
        PigJob(library.build() / "scripts/pagerank.py", {"INPUT": LINKS.file(links), "TOLERANCE": tolerance}),
        _job(f"REGISTER '{jars.fetch('fastutil')[0]}'; {peer_definition(peer)}", LINKS, links, DATAFU_RANKS),
        "DataFu `PageRank`",
        check=_same_ranks,
        target=TARGET,
        aim=AIM,
    )


CASES: dict[str, Case] = {
    **{name: partial(window, name) for name in WINDOWS},
    "running_sum_nested": partial(window, "running_sum", IN_THE_BLOCK),
    **{name: partial(information, name) for name in INFORMATION},
    "pagerank": pagerank,
}
