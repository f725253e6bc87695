"""Random scripts give the same rows batched, unbatched and with Pig's own operators, and make the same calls.

tests/cluster/test_stacks.py also runs this file on Tez and on Pig 0.17. PIGKIT_TEST_SCRIPTS sets how many.
"""

import os
import random
import re

import pytest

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
    "negated": "(0 - {0})",
    "both": "TOBAG({0}, {1})",
    "total": "SUM({0})",
    "counter": "COUNT({0})",
}
SCHEMA = "(x:int, y:int, s:chararray)"


class Writer:
    """Writes the script of a seed, with either kind of call."""

    def __init__(self, seed, in_python):
        self.chance, self.in_python = random.Random(seed), in_python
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

    def step(self, a, other):
        def grouped(function):
            key = f"(GROUP {a} BY {self.number(1)} % 3 PARALLEL 2)"
            return self.named(key, "group", self.call(function, f"{a}.x"), "'g'")

        def joined(how):
            right = self.define(f"DISTINCT (FOREACH {other} GENERATE x AS k)")
            pairs = self.define(f"JOIN {a} BY {self.number(1)}, {right} BY k {how}")
            return self.named(pairs, self.call("inc", "k"), self.number(), self.text())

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
            lambda: joined(""),
            lambda: joined("USING 'replicated'"),
            split,
            nested,
        )

    def script(self):
        self.lines.append(f"a = LOAD 'a' AS {SCHEMA};")
        self.aliases.append(self.named("a", self.number(), "y", self.text(1)))
        for _ in range(self.chance.randint(1, 4)):
            self.aliases.append(self.step(*self.chance.choices(self.aliases[-2:], k=2)))
        stored = {self.aliases[-1], *self.chance.choices(self.aliases, k=self.chance.randint(0, 2))}
        return "\n".join(
            [*self.lines, *(f"STORE {alias} INTO '$OUTPUT/{alias}';" for alias in sorted(stored))]
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("PIGKIT_TEST_SCRIPTS", 24))))
def test_batching_changes_no_result(python3, seed):
    chance = random.Random(seed)
    batch = chance.choice([1, 4, 8])
    size = chance.choice([batch, batch + 1, 2 * batch - 1, 2 * batch, 5 * batch + 3, 60])
    values = [None, *range(-3, 9)]
    rows = [
        (chance.choice(values), chance.choice(values), chance.choice([None, "a", "bé"])) for _ in range(size)
    ]

    def outcome(in_python, batch):
        script = Writer(seed, in_python).script()
        run = python3(FUNCTIONS, f"SET pigkit.python.batch {batch};\n{script}", given={"a": rows})
        stored = {
            name: sorted(run.stored_text(name).splitlines()) for name in re.findall(r"PUT/(\w+)", script)
        }
        return stored, {name: n for name, n in run.counters.get("pigkit", {}).items() if n}

    print(Writer(seed, True).script())
    batched, alone = outcome(True, batch), outcome(True, 0)
    assert batched == alone
    assert batched[0] == outcome(False, 0)[0]
