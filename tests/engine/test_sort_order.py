from dataclasses import replace

import pytest

from pigunit_py.model import Order

LOAD = "a = LOAD 'x' AS (k:chararray, n:int);"
ROWS = [("x", 3), ("y", 1), ("x", 2)]
NESTED = "FOREACH (GROUP a BY k) { s = ORDER a BY n DESC; %s }"
SORTED = "g = " + NESTED % "GENERATE group AS k, s;" + ";"


@pytest.mark.parametrize(
    ("steps", "order"),
    [
        ("b = DISTINCT a;", None),
        ("b = LIMIT a 2;", None),
        ("b = ORDER a BY n DESC, k;", Order((1, 0))),
        ("s = ORDER a BY n; f = FILTER s BY n > 0; l = LIMIT f 2; b = FOREACH l GENERATE n, k;", Order((0,))),
        ("s = ORDER a BY n; b = FOREACH s GENERATE k, n AS m, n;", Order((1,))),
        ("s = ORDER a BY n; b = FOREACH s GENERATE k;", Order(None)),
        ("s = ORDER a BY n; b = FOREACH s GENERATE (boolean)k, n / 2 AS n;", Order(None)),
        ("s = ORDER a BY n; b = DISTINCT s;", None),
        ("b = FOREACH (GROUP a ALL) { s = ORDER a BY n; GENERATE 0, FLATTEN(s); }", Order((2,))),
        ("b = " + NESTED % "GENERATE FLATTEN(s);", Order((1,), within=(0,))),
        ("b = " + NESTED % "GENERATE FLATTEN(s.n), group;", Order((0,), within=(1,))),
        ("b = " + NESTED % "l = LIMIT s 2; GENERATE FLATTEN(l) AS (x, y);", Order((1,), within=(0,))),
        ("b = " + NESTED % "GENERATE FLATTEN(s.n);", None),
        (SORTED + "f = FOREACH g GENERATE k, FLATTEN(s.n); b = FILTER f BY n > 0;", Order((1,), (0,))),
        (SORTED + "f = FOREACH g GENERATE k, FLATTEN(s.n); b = FOREACH f GENERATE n;", None),
        (
            "b = FOREACH (GROUP a BY (k, n%2)) {s = ORDER a BY n; GENERATE FLATTEN(group), FLATTEN(s.n); }",
            Order((2,), within=(0, 1)),
        ),
        (SORTED + "o = ORDER g BY k; b = FOREACH o GENERATE k, FLATTEN(s.n);", Order((0, 1))),
        (SORTED + "o = ORDER g BY k; b = FOREACH o GENERATE FLATTEN(s.n);", Order(None)),
        ("s = ORDER a BY n; b = STREAM s THROUGH `cat`;", Order(None)),
        ("s = ORDER a BY n; b = RANK s;", Order((2,))),
        ("b = RANK a BY n DESC;", Order((0,))),
        ("s = ORDER a BY n; d = DISTINCT a; b = JOIN s BY k, d BY k USING 'replicated';", Order((1,))),
        ("s = ORDER a BY n; d = DISTINCT a; b = JOIN s BY k, d BY k;", None),
    ],
)
def test_the_order_of_rows_follows_the_plan(run, steps, order):
    relation = run(LOAD + steps, "b", given={"a": ROWS}).relations["b"]
    assert (relation.order and replace(relation.order, descending=()), relation.bag_orders) == (order, {})
    if order and order.key:  # and Pig's rows do come in that order
        for group in {tuple(row[at] for at in order.within) for row in relation.rows}:
            rows = [row for row in relation.rows if tuple(row[at] for at in order.within) == group]
            keys = [row[order.key[0]] for row in rows]
            is_rank = "RANK a" in steps  # whose first column rises whichever way its key goes
            assert keys == sorted(keys, reverse=relation.order.descending[0] and not is_rank)


@pytest.mark.parametrize(
    ("steps", "keys"),
    [
        ("b = " + NESTED % "GENERATE a, s, s AS again, COUNT(s);", {(1,): (1,), (2,): (1,)}),
        ("b = " + NESTED % "f = FILTER s BY n > 0; l = LIMIT f 2; GENERATE l;", {(0,): (1,)}),
        ("b = " + NESTED % "GENERATE s.n, s.k, s.(n, k) AS both;", {(0,): (0,), (1,): None, (2,): (0,)}),
        ("b = " + NESTED % "p = FOREACH s GENERATE n, n + 1; GENERATE p;", {(0,): (0,)}),
        ("b = " + NESTED % "d = DISTINCT s; GENERATE d;", {}),
        ("b = " + NESTED % "GENERATE FLATTEN(a), (group, s);", {(2, 1): (1,)}),
        ("b = " + NESTED % "GENERATE (group == 'x' ? s : {}) AS t, (true ? s : a);", {(0,): (1,)}),
        (SORTED + "b = FOREACH g GENERATE (bag{tuple(chararray, long)})s;", {(0,): None}),
        (SORTED + "f = FILTER g BY k != ''; b = FOREACH f { l = LIMIT s 1; GENERATE l, k; }", {(0,): (1,)}),
        (SORTED + "b = JOIN a BY k, g BY k;", {(3,): (1,)}),
        (SORTED + "b = COGROUP a BY k, g BY k;", {(2, 1): (1,)}),
        (SORTED + "h = GROUP g ALL; b = FOREACH h GENERATE group, FLATTEN(g);", {(2,): (1,)}),
        (SORTED + "b = RANK g;", {(2,): (1,)}),
        (SORTED + "SPLIT g INTO x IF k == 'x', y OTHERWISE; b = UNION x, y;", {(1,): (1,)}),
        (SORTED + "h = GROUP a BY k; b = UNION g, h;", {}),
        ("s = ORDER a BY n; b = GROUP s BY k;", {}),
    ],
)
def test_the_order_of_bags_follows_the_plan(run, steps, keys):
    result = run(f"{LOAD} {steps} STORE b INTO 'out';", "b", given={"a": ROWS})
    wanted = {path: Order(key, descending=(True,)) for path, key in keys.items()}
    assert result.relations["b"].bag_orders == wanted
    assert result.stores[0].bag_orders == wanted
