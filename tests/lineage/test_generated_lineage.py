"""Changes every loaded column that the lineage leaves out, and has Pig show that the result stays."""

import os
import random
from collections import Counter

import pytest

from pigunit_py import plugin
from pigunit_py.commands.described import model_of
from pigunit_py.lineage.summary import location
from pigunit_py.plan.lineage import Lineage, Place, rows_of
from pigunit_py.plan.names import Names

NAMES = ["c0", "c1", "c2", "c3", "c4"]
SCHEMA = f"({', '.join(f'{each}:int' for each in NAMES)}, t:(x:int, y:int), g:{{(x:int, y:int)}}, m:map[int])"
# Pig's rule for merging two FOREACHes crashes on a range that has no schema.
START = """SET pig.optimizer.rules.disabled 'MergeForEach';
DEFINE over(rows, key, value) RETURNS kept {
    SPLIT $rows INTO high IF $key > 0, low OTHERWISE;
    $kept = FOREACH high GENERATE $value + 1, c1 .. c3;
};"""
# CUBE puts the text 'unknown' in place of a null, even in a column of numbers, and a later GROUP crashes.
NO_NULLS = "p = FILTER in1 BY <a> + <b> IS NOT NULL; "
# Each is the number of columns that it gives, and statements that end in defining `out`. They take `in1` and
# `in2`, and the new files `typed`, `raw1` and `raw2`. <a> to <e> are NAMES in a drawn order.
SOURCES = [
    (5, "out = typed;"),
    (5, "out = FOREACH typed GENERATE <a>, FLATTEN(t), m#'p', t.y;"),
    (4, "out = FOREACH typed GENERATE <a>, FLATTEN(g), <b>;"),
    (4, "out = FOREACH typed { f = FILTER g BY x > 0; GENERATE COUNT(f), SUM(g.y), <a>, SIZE(g); };"),
    (4, "out = FOREACH typed { v = t.x + 1; GENERATE v, <a>, (IsEmpty(g) ? <b> : <c>), <d>; };"),
    (5, "out = FOREACH raw1 GENERATE $4, $1 .. $3, $0;"),
    (4, "out = FOREACH raw1 GENERATE $0, $2 ..;"),
    (7, "out = FOREACH raw1 GENERATE $3, *, $1;"),
    (10, "out = JOIN raw1 BY $1, raw2 BY $0;"),
    (5, "out = UNION raw1, raw2;"),
    (6, "out = FOREACH (GROUP raw1 BY $2) GENERATE group, FLATTEN(raw1);"),
    (6, "out = RANK raw1 BY $3;"),
]
STEPS = [
    (5, "out = FOREACH in1 GENERATE <a> + <b>, (<c> > 1 ? <d> : 0), <e>, <e> AS again, SIZE(<a>);"),
    (6, "out = FOREACH in1 GENERATE c3 .., .. c1, FLATTEN(TOTUPLE(<a>, <b>));"),
    (3, "out = FOREACH in1 GENERATE FLATTEN(TOBAG(<a>, <b>)), <c>, CASE <d> WHEN 1 THEN <e> ELSE 7 END;"),
    (5, "out = FILTER in1 BY <a> != 1 OR <b> IS NULL;"),
    (5, "SPLIT in1 INTO rest IF <a> == 0, out OTHERWISE;"),
    (4, "out = over(in1, <a>, <b>);"),
    (5, "out = UNION in1, in2;"),
    (4, "l = FOREACH in1 GENERATE c0 .. c2; r = FOREACH in2 GENERATE c4, c1; out = UNION ONSCHEMA l, r;"),
    (10, "out = JOIN in1 BY <a>, in2 BY <b>;"),
    (10, "out = JOIN in1 BY (<a>, <b>) FULL, in2 BY (<c>, <d>);"),
    (10, "l = LIMIT in1 2; out = CROSS l, in2;"),
    (5, "s = ORDER in1 BY <a> DESC, <b>; out = LIMIT s 3;"),
    (3, "p = FOREACH in1 GENERATE <a>, <b>, <c>; out = DISTINCT p;"),
    (6, "out = RANK in1 BY <a> DENSE;"),
    (6, "out = RANK in1;"),
    (5, "out = FOREACH (GROUP in1 BY (<a>, <b>)) GENERATE FLATTEN(group), group.$1, 1, MAX(in1.c0);"),
    (3, "out = FOREACH (GROUP in1 BY <a>) GENERATE FLATTEN(in1.(<b>, <c>)), COUNT_STAR(in1);"),
    (7, "out = FOREACH (COGROUP in1 BY <a>, in2 BY <b>) GENERATE group, SUM(in1.<c>), FLATTEN(in2);"),
    (3, "out = FOREACH (COGROUP in1 BY <a> INNER, in2 BY <b>) GENERATE COUNT(in1), COUNT(in2.<c>), group;"),
    (5, "out = FOREACH (GROUP in1 BY <a>) { s = ORDER in1 BY <b>; l = LIMIT s 1; GENERATE FLATTEN(l); };"),
    (
        3,
        "k = GROUP in1 BY <a>; out = FOREACH k { f = FILTER in1 BY <b> > 0; p = f.<c>; u = DISTINCT p;"
        " n = FOREACH in1 GENERATE <d> * 2; GENERATE COUNT(u), SUM(n), MIN(f.<e>); };",
    ),
    (
        10,
        "k = COGROUP in1 BY <a>, in2 BY <b>; out = FOREACH k { x = CROSS in1, in2; GENERATE FLATTEN(x); };",
    ),
    (
        3,
        "w = FOREACH (GROUP in2 ALL) GENERATE MIN(in2.<a>) AS lo, SUM(in2.<b>) AS n;"
        " f = FILTER in1 BY <c> >= w.lo; out = FOREACH f GENERATE <d> + w.n, <e>, w.lo;",
    ),
    (
        4,
        NO_NULLS + "k = CUBE p BY CUBE(<a>, <b>); out = FOREACH k GENERATE FLATTEN(group), SUM(cube.<c>), 1;",
    ),
    (3, NO_NULLS + "k = CUBE p BY ROLLUP(<a>, <b>); out = FOREACH k GENERATE FLATTEN(group), MAX(cube.<c>);"),
    (3, "p = FOREACH in1 GENERATE <a>, <b>; s = STREAM p THROUGH `cat`; out = FOREACH s GENERATE *, $1;"),
]
ROWS = 7


class Generator:
    def __init__(self, chance):
        self.chance, self.lines, self.files = chance, [START], {}

    def relation(self, steps):
        """The alias of a relation with NAMES, made by these steps. The last of them comes first."""
        width, text = steps[0] if steps else self.chance.choice(SOURCES)
        aliases = {"in1": lambda: self.relation(steps[1:]), "in2": lambda: self.relation([])}
        aliases |= {"typed": lambda: self.load(SCHEMA), "raw1": self.load, "raw2": self.load}
        for word, make in aliases.items():
            text = text.replace(word, make()) if word in text else text
        for letter, name in zip("abcde", self.chance.sample(NAMES, 5)):
            text = text.replace(f"<{letter}>", name)
        picks = self.chance.sample([*range(width)] * (1 if width > 4 else 2), 5)
        alias, items = f"r{len(self.lines)}", ", ".join(f"(int)${at} AS {it}" for at, it in zip(picks, NAMES))
        self.lines += [text, f"{alias} = FOREACH out GENERATE {items};"]
        return alias

    def load(self, schema=""):
        name = f"f{len(self.files)}"
        self.files[name] = [self.column(at) for at in range(8 if schema else 5)]
        self.lines.append(f"{name} = LOAD '$DIR/{name}'{f' AS {schema}' * bool(schema)};")
        return name

    def column(self, at):
        """`x` is a null."""
        shapes = {5: ["(?,?)"], 6: ["{}", "{(?,?)}", "{(?,?),(?,?)}"], 7: ["[p#?,q#?]"]}.get(at, ["?"])
        cells = self.chance.choices(shapes, k=ROWS)
        return ["".join(self.chance.choice("001122x") if it == "?" else it for it in each) for each in cells]

    def write(self, folder):
        """A spare field keeps each file's size the same. Pig reads larger files first, which decides ties."""
        for name, columns in self.files.items():
            rows = ["\t".join(row) for row in zip(*columns)]
            lines = [f"{row}\t".ljust(50, ".") for row in rows] if columns[5:] else rows
            (folder / name).write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize("seed", range(int(os.environ.get("PIGKIT_TEST_LINEAGE_SEEDS", 1))))
def test_a_column_that_is_not_listed_changes_nothing(pig, pytestconfig, tmp_path, seed):
    chance = random.Random(seed)
    made = Generator(chance)
    chains = [[each] for each in SOURCES] + [[each, *chance.sample(STEPS, seed % 2)] for each in STEPS]
    results = [(made.relation(chain), chance.randrange(5)) for chain in chains]
    tagged = ", ".join(f"(FOREACH {alias} GENERATE '{alias}', ${at})" for alias, at in results)
    script = tmp_path / "s.pig"
    script.write_text("\n".join([*made.lines, f"results = UNION {tagged};"]))

    model = model_of(plugin.session_of(pytestconfig).engine, script, {"DIR": "."}, [])
    assert not "\n".join(f"{each.statement.span.text} {each.message}" for each in model.problems)
    relations = Names(model).relations()
    places = [
        it for alias, at in results for it in (Place(relations[alias], (at,)), rows_of(relations[alias]))
    ]
    listed = {(location(load)[2:], path[:1]) for (load, path), _ in Lineage().all_origins(places)}

    def run():
        made.write(tmp_path)
        return Counter(
            map(tuple, pig.run(script, params={"DIR": tmp_path}, allow=["sh"], timeout=600)["results"])
        )

    before = run()
    everything = [(name, at) for name, columns in made.files.items() for at in range(len(columns))]
    others = [(name, at) for name, at in everything if not {(name, (at,)), (name, ())} & listed]
    for name, at in others:
        made.files[name][at] = made.column(at)
    assert run() == before
    assert len(others) > len(everything) / 2
    assert len({alias for alias, value in before if value is not None}) > len(results) * 0.8
