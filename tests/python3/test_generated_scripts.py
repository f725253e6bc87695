"""Random scripts give the same rows batched, unbatched and with Pig's own operators, and make the same calls.

tests/cluster/test_stacks.py also runs this file on Tez and on Pig 0.17. PIGKIT_TEST_SCRIPTS sets how many.
"""

import os
import random
import re
import shutil
from collections import Counter
from functools import partial
from pathlib import Path

import pytest

from pigunit_py.runtime import compiler

SCRIPTS = int(os.environ.get("PIGKIT_TEST_SCRIPTS", 24))
COUNT_IN_A_FILE = """
def count(name, times=1):  # since Pig can lose the counters of local jobs that run side by side
    with open(CALLS, "a") as file:
        file.write(f"{name} " * times)
"""
FUNCTIONS = """
def counted(name, schema, function, **options):
    def call(*values):
        count(name)
        return None if None in values else function(*values)
    call.__name__ = name
    return outputSchema(schema, **options)(call)

inc = counted("inc", "int", lambda x: x + 1)
add = counted("add", "int", lambda x, y: x + y)
odd = counted("odd", "boolean", lambda x: x % 2 != 0)
size = counted("size", "int", len)
upper = counted("upper", "chararray", str.upper)
seven = counted("seven", "int", lambda: 7)

@outputSchema("int")
def positive(x):
    assert x > 0, "Pig would not have made this call"
    count("positive")
    return x

@outputSchema("boolean")
def reached(x, end):
    assert x < end, "Pig would not have reached this row"
    count("reached")
    return True

@outputSchema("int", batch=True)
def negated(xs):
    count("negated", len(xs))
    return [None if x is None else -x for x in xs]

@outputSchema("{(n:int)}")
def both(x, y):
    count("both")
    return [x, y]

@algebraic("long")
class total:
    initial = intermediate = staticmethod(lambda values: sum(values))
    final = staticmethod(int)

@accumulator("long")
class counter:
    n = 0
    def accumulate(self, xs):
        self.n += len(xs)
    def final(self):
        return self.n
"""
# Each call, and what it means in Pig's own terms.
BUILT_IN = {
    "inc": "({0} + 1)",
    "add": "({0} + {1})",
    "odd": "({0} % 2 != 0)",
    "size": "((int) SIZE({0}))",
    "upper": "UPPER({0})",
    "seven": "7",
    "positive": "{0}",
    "reached": "({0} < {1})",
    "negated": "(0 - {0})",
    "both": "TOBAG({0}, {1})",
    "total": "SUM({0})",
    "counter": "COUNT({0})",
}
SCHEMA = "(x:int, y:int, s:chararray)"
FILES = {
    # Two groups with more rows than go to Python in one part, and a small one after each.
    "large": "".join(f"{n % 5}\t{y}\tz\n" for y, size in enumerate([9000, 3, 9000, 3]) for n in range(size)),
    "sorted": "".join(f"{n // 2}\t{n % 7}\tb\n" for n in range(-4, 20)),
}
JOINS = ["USING 'skewed'", "USING 'bloom'", "USING 'replicated'", ""]
OUTER_JOINS = ["LEFT USING 'skewed'", "FULL USING 'skewed'", "LEFT USING 'bloom'", "LEFT USING 'replicated'"]
OUTER_JOINS += ["LEFT", "RIGHT", "FULL"]


class Writer:
    """Writes the script of a seed, with either kind of call."""

    def __init__(self, seed, in_python):
        self.seed, self.chance, self.in_python = seed, random.Random(seed), in_python
        self.lines, self.aliases = [], []

    def call(self, name, *arguments):
        return f"py.{name}({', '.join(arguments)})" if self.in_python else BUILT_IN[name].format(*arguments)

    def pick(self, *writers):
        return self.chance.choice(writers)()

    def number(self, depth=2):
        column = self.chance.choice("xy")
        if not depth:
            return column
        inner = lambda: self.number(depth - 1)  # noqa: E731
        return self.pick(
            lambda: column,
            lambda: self.call("inc", inner()),
            lambda: self.call("negated", inner()),
            lambda: self.call("add", inner(), self.pick(inner, lambda: self.call("seven"))),
            lambda: self.call("size", self.text(depth - 1)),
            lambda: f"({inner()} {self.chance.choice('+-')} {inner()})",
            lambda: f"((int) SIZE((chararray) {inner()}))",
            lambda: f"({self.condition(depth - 1)} ? {inner()} : {inner()})",
            lambda: f"({column} > 0 ? {self.call('positive', column)} : 0)",
        )

    def text(self, depth=2):
        inner = lambda: self.text(depth - 1)  # noqa: E731
        return (
            self.pick(
                lambda: self.call("upper", inner()),
                lambda: f"CONCAT({inner()}, (chararray) {self.number(depth - 1)})",
            )
            if depth
            else "s"
        )

    def condition(self, depth=2):
        inner = lambda: self.condition(depth - 1)  # noqa: E731
        simple = [
            lambda: self.call("odd", self.number(depth)),
            lambda: f"({self.number(depth)} <= {self.number(depth)})",
            lambda: f"({self.number(depth)} IS NOT NULL)",
        ]
        joined = [lambda: f"({inner()} AND {inner()})", lambda: f"({inner()} OR {inner()})"]
        return self.pick(*simple, *(joined * 2 if depth else []))

    def define(self, statement):
        self.lines.append(f"r{len(self.lines)} = {statement};")
        return f"r{len(self.lines) - 1}"

    def named(self, alias, x, y, s):
        return self.define(f"FOREACH {alias} GENERATE (int) {x} AS x, (int) {y} AS y, {s} AS s")

    def load(self, file):
        return self.define(f"LOAD '{file}' AS {SCHEMA}")

    def joined(self, a, other, how):
        side, using, kind = how.partition("USING")
        right = self.define(f"DISTINCT (FOREACH {other} GENERATE x AS k)")
        keys = self.call("inc", self.number(1)), self.pick(lambda: "k", lambda: self.call("negated", "k"))
        pairs = self.define(f"JOIN {a} BY {keys[0]} {side}, {right} BY {keys[1]} {using}{kind}")
        return self.named(pairs, self.call("inc", "k"), self.number(), self.text())

    def merged(self):
        left, right = self.load("sorted"), self.define("LOAD 'sorted' AS (k:int)")
        pairs = self.define(f"JOIN {left} BY {self.call('inc', 'x')}, {right} BY k USING 'merge'")
        return self.named(pairs, self.call("inc", "k"), self.number(), self.text())

    def skipping_groups(self, a, *functions):
        """With `counter`, Pig streams each group to both branches of `?:`. Otherwise it combines."""
        rows = self.define(f"UNION {a}, {self.load('large')}")
        calls = [f"(group % 2 == 0 ? -1L : {self.call(name, f'{rows}.x')})" for name in functions]
        return self.named(f"(GROUP {rows} BY y)", calls[0], calls[-1], "(chararray) group")

    def rare_steps(self, a, other):
        return [
            lambda: self.skipping_groups(a, "counter", "total"),
            *(partial(self.joined, a, other, how) for how in JOINS),
            self.merged,
            *(partial(self.joined, a, other, how) for how in OUTER_JOINS),
            lambda: self.skipping_groups(a, "total"),
        ]

    def step(self, a, other):
        def grouped(function):
            key = f"(GROUP {a} BY {self.number(1)} % 3 PARALLEL 2)"
            return self.named(key, "group", self.call(function, f"{a}.x"), "'g'")

        def split():
            first, second = f"r{len(self.lines)}a", f"r{len(self.lines)}b"
            self.lines.append(
                f"SPLIT {a} INTO {first} IF {self.condition()}, {second} IF {self.condition()};"
            )
            self.aliases.append(first)
            return second

        def nested():
            block = (
                f"kept = FILTER {a} BY {self.condition(1)}; GENERATE group AS x, (int) COUNT_STAR(kept) AS y,"
            )
            return self.define(
                f"FOREACH (GROUP {a} BY x) {{ {block} (chararray) {self.call('inc', 'group')} AS s; }}"
            )

        return self.pick(
            lambda: self.named(a, self.number(), self.number(), self.text()),
            lambda: self.named(a, self.number(3), "y", "s"),
            lambda: self.define(
                f"FOREACH {a} GENERATE FLATTEN({self.call('both', 'x', self.number())}) AS x, y, s"
            ),
            lambda: self.define(f"FILTER {a} BY {self.condition()}"),
            lambda: self.define(f"UNION {a}, {self.named(other, self.number(), 'y', 's')}"),
            lambda: self.define(f"LIMIT (ORDER {a} BY x, y, s) 11"),
            lambda: self.define(f"DISTINCT {a}"),
            lambda: self.named(self.define(f"RANK {a} BY x"), "$0", self.number(), "s"),
            lambda: grouped("total"),
            lambda: grouped("counter"),
            lambda: self.pick(*self.rare_steps(a, other)),
            split,
            nested,
        )

    def script(self):
        self.lines.append(f"a = LOAD 'a' AS {SCHEMA};")
        self.aliases.append(self.named("a", self.number(), "y", self.text(1)))
        for _ in range(self.chance.randint(0, 3)):
            self.aliases.append(self.step(*self.chance.choices(self.aliases[-2:], k=2)))
        # The seeds take the rare steps in turn, so that a short run misses none.
        rare = self.rare_steps(self.aliases[-1], self.chance.choice(self.aliases))
        self.aliases.append(rare[self.seed % len(rare)]())
        stored = {*self.aliases[-2:], *self.chance.choices(self.aliases, k=self.chance.randint(0, 1))}
        if self.chance.random() < 0.5:  # a STORE splits the plan
            stored.remove(self.aliases[-2])
        return "\n".join(
            [*self.lines, *(f"STORE {alias} INTO '$OUTPUT/{alias}';" for alias in sorted(stored))]
        )


@pytest.mark.parametrize("seed", range(SCRIPTS))
def test_batching_changes_no_result(python3, seed, tmp_path_factory):
    chance = random.Random(seed)
    batch = chance.choice([1, 4, 8])
    size = chance.choice([batch, batch + 1, 2 * batch - 1, 2 * batch, 5 * batch + 3, 60])
    values = [None, *range(-3, 9)]
    rows = [
        (chance.choice(values), chance.choice(values), chance.choice([None, "a", "bé"])) for _ in range(size)
    ]

    def outcome(in_python, batch):
        script = Writer(seed, in_python).script()
        calls = tmp_path_factory.mktemp("calls") / "names"
        calls.touch()
        source = f"CALLS = {str(calls)!r}\n{COUNT_IN_A_FILE}{FUNCTIONS}"
        run = python3(source, f"SET pigkit.python.batch {batch};\n{script}", FILES, given={"a": rows})
        stored = {
            name: sorted(run.stored_text(name).splitlines()) for name in re.findall(r"PUT/(\w+)", script)
        }
        return stored, Counter(calls.read_text().split())

    print(Writer(seed, True).script())
    batched, alone = outcome(True, batch), outcome(True, 0)
    assert batched == alone
    assert batched[0] == outcome(False, 0)[0]


class ShapeWriter(Writer):
    """Writes statements that stop reading early, nest calls or stream bags. `x` counts 0, 0, 0, 1, 1, 1..."""

    def rows(self, loader="PigStorage"):
        return self.define(f"LOAD 'many' USING {loader}() AS {SCHEMA}")

    def changed(self, loader="PigStorage"):
        """Some of the rows, still in the order of `x`."""
        kept = self.define(f"FILTER {self.rows(loader)} BY {self.condition(1)} OR x % 3 == 0")
        return self.named(kept, "x", self.call("inc", self.number(1)), self.text(1))

    def limited(self):
        kept = (
            f"FILTER {self.rows()} BY {self.call('reached', 'x', '31')} AND ({self.condition(1)} OR x > 19)"
        )
        pairs = f"FOREACH {self.define(kept)} GENERATE FLATTEN({self.call('both', 'x', self.number())}), s"
        return [self.define(f"LIMIT {self.define(pairs)} {self.chance.randint(1, 60)}")]

    def block(self, *statements, a=None, key=None):
        a = a or self.rows()
        key = key or self.chance.choice(["x", "x % 7", "y"])
        return [self.define(f"FOREACH (GROUP {a} BY {key}) {{ {'; '.join(statements).format(a=a)}; }}")]

    def nested(self):
        return self.block(
            f"kept = FILTER {{a}} BY {self.condition(1)}",
            f"made = FOREACH kept GENERATE {self.call('inc', self.number(1))} AS n",
            "different = DISTINCT made",
            f"GENERATE group, (group % 2 == 0 ? SUM(made.n) : -1L), {self.call('total', 'different')}",
        )

    def nested_limit(self):
        return self.block(
            "sorted = ORDER {a} BY x, y, s",
            f"kept = FILTER sorted BY {self.call('reached', 'x', '39')} AND ({self.condition(1)} OR x > 19)",
            "few = LIMIT kept 2",
            "GENERATE group, FLATTEN(few)",
            a=self.named(self.rows(), "x", "x % 5", "s"),
            key="y",
        )

    def nested_cross(self):
        return self.block(
            "xs = FOREACH {a} GENERATE x",
            "others = FOREACH {a} GENERATE y, s",
            "pairs = CROSS xs, others",
            f"kept = FILTER pairs BY {self.call('odd', self.number(1))}",
            "GENERATE group, COUNT_STAR(kept)",
        )

    def accumulated(self):
        counted, total = self.call("counter", "{a}.y"), self.call("total", "{a}.y")
        return self.block(f"GENERATE group, {counted}, (MAX({{a}}.x) % 2 == 0 ? {total} : -1L), MIN({{a}}.y)")

    def shared_reducer(self):
        a, results = self.rows(), []
        for key in "xy":
            item = self.call("add", "group", f"(int) SIZE(TOTUPLE({a}))")
            results.append(self.define(f"FOREACH (GROUP {a} BY {key}) GENERATE {item}, FLATTEN({a}.s)"))
        return results

    def streamed(self):
        return [self.define(f"STREAM {self.changed()} THROUGH `cat`")]

    def merged_with_fewer(self):
        left, right = self.changed(), self.define("LOAD 'sorted' AS (k:int)")
        return [self.define(f"JOIN {left} BY {self.call('inc', 'x')}, {right} BY k USING 'merge'")]

    def merged_with_more(self):
        left, right = self.changed(), self.define("LOAD 'many' AS (k:int)")
        return [self.define(f"JOIN {left} BY x, {right} BY k USING 'merge'")]

    def collected(self):
        return [self.define(f"GROUP {self.changed('Collected')} BY x USING 'collected'")]

    def fetched(self):
        first = self.named(self.define(f"LIMIT {self.rows()} 70"), "x", self.number(), self.text())
        self.lines.append(f"DUMP {self.define(f'FILTER {first} BY {self.condition()}')};")
        return []


SHAPES = ["limited", "nested", "nested_limit", "nested_cross", "accumulated", "shared_reducer", "streamed"]
SHAPES += ["merged_with_fewer", "merged_with_more", "collected", "fetched"]


@pytest.fixture(scope="module")
def collected_jar(tmp_path_factory):
    classes = compiler.classes([Path(__file__).parents[2] / "benchmarks/java/Collected.java"])
    archive = Path(shutil.make_archive(tmp_path_factory.mktemp("jar") / "collected", "zip", classes))
    return archive.rename(archive.with_suffix(".jar"))


@pytest.mark.parametrize("seed", range(max(1, SCRIPTS // 24)))
@pytest.mark.parametrize("shape", SHAPES)
def test_batching_changes_no_shapes_rows_or_counts(python3, collected_jar, shape, seed):
    chance = random.Random(f"{shape} {seed}")
    values = ["", "no number", *range(-3, 9)]  # Pig warns of each that it cannot cast
    many = "".join(
        f"{n // 3}\t{chance.choice(values)}\t{chance.choice(['', 'a', 'bé'])}\n" for n in range(120)
    )

    def outcome(in_python, batch):
        writer = ShapeWriter(f"{shape} {seed}", in_python)
        stored = getattr(writer, shape)()
        settings = f"SET pigkit.python.batch {batch}; SET pig.accumulative.batchsize 9;"
        settings += f" REGISTER '{collected_jar}';" * (shape == "collected")
        script = "\n".join(
            [settings, *writer.lines, *(f"STORE {each} INTO '$OUTPUT/{each}';" for each in stored)]
        )
        print(script)
        run = python3(FUNCTIONS, script, FILES | {"many": many})
        rows = [sorted(run.stored_text(each).splitlines()) for each in stored] or [run.stdout]
        return rows, {group: run.counters.get(group) for group in ("pigkit", "org.apache.pig.PigWarning")}

    batched = outcome(True, chance.choice([4, 16, 4096]))
    assert all(batched[0])
    assert batched[1]["pigkit"] or shape in ("accumulated", "fetched")
    assert batched == outcome(True, 0)
    assert batched[0] == outcome(False, 0)[0]
