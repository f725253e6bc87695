"""Made-up rows. Whether they catch a bug is always decided by running the script with that bug in Pig."""

import contextlib
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from pigunit_py import plugin
from pigunit_py.cli import main
from pigunit_py.commands import grow as command
from pigunit_py.grow import texts
from pigunit_py.grow.growing import grow
from pigunit_py.harness import case as cases
from pigunit_py.mutation.planting import differ

OVER_TEN = "a = LOAD 'a' AS (name:chararray, n:int);\nout = FILTER a BY n > 10;\nSTORE out INTO 'out';"


class Triple:
    def __init__(self, engine, folder, script, given, files):
        self.engine, self.folder, self.script = engine, folder, script
        contents = {"script.pig": script, "expected/out.csv": "", "pigkit.toml": "", **files}
        for name, content in (contents | {f"given/{name}": text for name, text in given.items()}).items():
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def grow(self, **options):
        return grow(self.engine, cases.load(self.folder, self.folder), **{"seconds": 600, **options})

    def run(self, script=None):
        return self.engine.run(
            replace(cases.load(self.folder, self.folder).job, script=script or self.script)
        )

    def rows(self):
        return self.run().relations["out"].rows

    def missed(self, *bugs):
        assert all(self.script.count(old) == 1 for old, _ in bugs)
        right = self.run()
        return [bug for bug in bugs if not differ(right, self.run(self.script.replace(*bug)))]

    def given(self, name):
        return (self.folder / "given" / name).read_bytes()


@pytest.fixture
def triple(pig, pytestconfig, tmp_path):
    def triple(script, given, files=(), name="t"):
        return Triple(plugin.session_of(pytestconfig).engine, tmp_path / name, script, given, dict(files))

    return triple


def test_rows_pass_joins_and_stand_at_each_bound(triple):
    script = """shops = LOAD 'shops' AS (id:int, city:chararray, note:chararray);
        sales = LOAD 'sales' AS (shop:int, day:chararray, price:double, count:int);
        north = FILTER shops BY city MATCHES 'Oslo|Bergen';
        spring = FILTER sales BY day >= '2020-03-01' AND day < '2020-06-01';
        joined = FOREACH (JOIN north BY id, spring BY shop) GENERATE id, price * count AS paid;
        sums = FOREACH (GROUP joined BY id) GENERATE group, SUM(joined.paid) AS total;
        out = LIMIT (ORDER (FILTER sums BY total > 0) BY total DESC) 3;"""
    made = triple(script, {"shops.csv": "id,city,note\n", "sales.csv": "shop,day,price,count\n"})
    grown = made.grow()
    assert grown.notes == [] and sum(grown.added.values()) <= 30
    bugs = [(">=", ">"), ("day <", "day <="), ("03-01", "02-29"), ("06-01", "05-31"), ("|Bergen", "")]
    bugs += [("SUM", "MAX"), ("* count", "+ count"), (" DESC", ""), (") 3", ") 4"), (") 3", ") 2")]
    assert made.missed(*bugs) == []
    assert all(re.search(rb",note\d+$", line) for line in made.given("shops.csv").splitlines()[1:])
    assert len(re.findall(rb",\d{4}-\d\d-\d\d,", made.given("sales.csv"))) >= 4


def test_an_anti_join_and_a_scalar(triple):
    script = """people = LOAD 'people' AS (id, balance:int);
        orders = LOAD 'orders' AS (buyer);
        least = LOAD 'least' AS (amount:int);
        idle = FILTER (JOIN people BY id LEFT, orders BY buyer) BY buyer IS NULL;
        out = FILTER idle BY balance > least.amount;"""
    made = triple(script, {"people.tsv": "", "orders.tsv": "", "least.tsv": ""})
    assert made.grow().added["given/least.tsv"] == 1
    assert made.missed((" LEFT", ""), ("IS NULL", "IS NOT NULL"), (">", ">=")) == []


def test_untyped_and_nested_columns_hold_what_the_script_makes_of_them(triple):
    script = """a = LOAD 'a';
        b = FOREACH a GENERATE (int)$0 AS n, (map[])$1 AS m, FLATTEN((bag{tuple(int)})$2) AS inside;
        out = FILTER b BY n == 7 AND m#'kind' == 'x' AND inside > 1000;"""
    made = triple(script, {"a.tsv": ""})
    assert made.grow().notes == []
    assert made.missed(("== 7", ">= 7"), ("m#'kind' == 'x' AND", ""), ("> 1000", ">= 1000")) == []


def test_a_function_is_called_and_no_row_makes_it_fail(triple):
    script = """REGISTER 'f.py' USING jython AS f;
        a = LOAD 'a' AS (n:int, m:int);
        ASSERT a BY m > 0;
        out = FOREACH (GROUP (FILTER a BY f.doubled(n) >= 5000) ALL) GENERATE COUNT($1);"""
    function = "@outputSchema('n:int')\ndef doubled(n):\n    return n * 2\n"  # fails on null
    made = triple(script, {"a.csv": "n,m\n"}, {"f.py": function})
    assert made.grow().notes == []
    assert made.missed((">= 5000", "> 5000"), (">= 5000", "IS NOT NULL")) == []


def test_a_limit_with_no_order_never_has_to_choose(triple):
    made = triple("a = LOAD 'a' AS (n:int); out = LIMIT (FILTER a BY n > 3 AND n < 9) 1;", {"a.tsv": ""})
    made.grow()
    assert len({int(each) for each in made.given("a.tsv").split() if 3 < int(each) < 9}) == 1


def test_each_input_has_several_rows_and_equal_rows(triple):
    script = """a = LOAD 'a' AS (k:int, n:int); b = LOAD 'b' AS (k:int);
        sums = FOREACH (GROUP (JOIN a BY k, b BY k) BY a::k) GENERATE group, SUM($1.n) AS n;
        out = LIMIT (ORDER sums BY n) 5000;"""
    made = triple(script, {"a.csv": "", "b.csv": ""})
    assert made.grow().notes == ["script.pig:3: the LIMIT is not tested, since that takes over 5,000 rows."]
    losses = ["a = DISTINCT a", "b = DISTINCT b", "b = LIMIT b 1"]
    assert made.missed(*(("sums =", f"{each}; sums =") for each in losses)) == []


@pytest.mark.parametrize(("order", "tie"), [("DESC", 9), ("ASC", 1)])
def test_top_never_has_to_choose(triple, order, tie):
    script = f"""DEFINE best TOP('{order}'); a = LOAD 'a' AS (name:chararray, n:int);
        out = FOREACH (GROUP a ALL) GENERATE best(1, 1, a);"""
    grown = triple(script, {"a.tsv": f"ann\t{tie}\nbo\t{tie}\ncy\t5\n"}).grow()
    assert not grown.added and "chance would decide which rows TOP keeps" in grown.notes[0]


def test_it_says_what_no_row_reaches(triple):
    made = triple("a = LOAD 'a' AS (n:int);\nout = FILTER a BY n > 5 AND n < 3;", {"a.tsv": ""})
    notes = made.grow().notes
    assert notes[0] == "out has no rows."
    assert "script.pig:2: never produced a row." in notes


def test_the_same_script_gets_the_same_rows_and_then_no_more(triple):
    one, other = (triple(OVER_TEN, {"a.csv": "name,n\n"}, name=name) for name in "xy")
    assert one.grow() == other.grow() and one.given("a.csv") == other.given("a.csv")
    assert one.grow().added == {}


def test_the_time_limit_is_reported(triple):
    assert "stopped after 0 seconds" in triple(OVER_TEN, {"a.tsv": ""}).grow(seconds=0).notes[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"\xef\xbb\xbf# mine\r\nn;name\r\n50;Ann"),
        ("a.csv", b"n\n50\n"),
        ("a.tsv", "Ann\t50\r\n".encode("utf-16")),
        ("a.jsonl", b'{"name": "Ann", "n": 50}\n'),
        ("a.json", b'[{"name": "Ann", "n": 50}]\n'),
    ],
)
def test_a_file_keeps_what_it_has(triple, name, content):
    made = triple(OVER_TEN, {name: content})
    made.grow()
    assert made.given(name).startswith(content.removesuffix(b"]\n"))
    assert {50, 11} <= {n for _, n in made.rows()}


@pytest.fixture
def run_command(triple, monkeypatch, pytestconfig):
    """Runs `pigkit grow` on the warm engine."""
    engine = plugin.session_of(pytestconfig).engine
    monkeypatch.setattr(command, "Engine", lambda *_: contextlib.nullcontext(engine))
    return lambda made, *options: CliRunner().invoke(main, ["grow", str(made.folder), *options])


def test_the_command_records_the_result(triple, run_command):
    made = triple(OVER_TEN, {"a.csv": "name,n\nAnn,50\n"}, {"expected/out.csv": "name,n\nAnn,50\n"})
    done = run_command(made, "--update")
    assert done.exit_code == 0 and "Added" in done.output
    assert ",11\n" in Path(made.folder, "expected/out.csv").read_text()


@pytest.mark.parametrize(
    ("script", "message"), [(OVER_TEN.replace(">", "<"), "fails already"), (OVER_TEN + "oops;", "oops")]
)
def test_the_command_leaves_a_failing_triple_alone(triple, run_command, script, message):
    made = triple(script, {"a.csv": "name,n\nAnn,50\n"}, {"expected/out.csv": "name,n\nAnn,50\n"})
    done = run_command(made, "--update")
    assert done.exit_code == 1 and message in done.output
    assert made.given("a.csv") == b"name,n\nAnn,50\n"


@pytest.mark.parametrize("pattern", [r"(\S+) \[([^\]]+)\] \d{3}", r".*a.+b?(c|de)*", r"[^a-z]\W[x-z\d]{2,}"])
def test_made_up_text_fits_its_pattern(pattern):
    assert all(re.fullmatch(pattern, texts.fitting(pattern, random.Random(seed))) for seed in range(50))


def test_a_function_that_is_a_whole_condition_and_a_full_join(triple):
    script = """a = LOAD 'a' AS (url:chararray); b = LOAD 'b' AS (url:chararray);
        shop = FILTER a BY STARTSWITH(url, '/shop/');
        out = JOIN shop BY url FULL, b BY url;"""
    made = triple(script, {"a.tsv": "", "b.tsv": ""})
    assert made.grow().notes == []
    assert {(bool(a), bool(b)) for a, b in made.rows()} == {(True, True), (True, False), (False, True)}


def test_a_tsv_gets_the_rows_that_it_can_hold(triple):
    made = triple(OVER_TEN.replace("n > 10", "n > 10 AND name != ''"), {"a.tsv": "ann\t30\n"})
    assert "Some rows are left out, since given/a.tsv cannot hold them. A .jsonl can." in made.grow().notes
    assert made.missed(("n > 10", "n >= 10"), ("10", "11")) == []


def test_pig_says_what_the_rows_miss_where_the_prediction_is_wrong(triple):
    """The search takes a STREAM to pass its rows on, and this one makes every number positive."""
    script = """a = LOAD 'a' AS (n:int);
        b = STREAM a THROUGH `tr -d -` AS (n:int);
        out = FILTER b BY n IS NULL OR n >= 0;"""
    assert "script.pig:3: never dropped a row." in triple(script, {"a.tsv": ""}).grow().notes


def test_made_up_rows_do_not_run_where_they_could_change_real_data(triple, tmp_path):
    made = triple(f"{OVER_TEN}\nsh touch {tmp_path}/ran", {"a.tsv": ""}, {"case.toml": 'allow = ["sh"]'})
    grown = made.grow()
    assert grown.added and "untried" in grown.notes[-1]
    assert not (tmp_path / "ran").exists()
