"""`pigkit diff` on scripts. Each script costs a JVM, so each test looks at many STOREs."""

from datetime import date

SALES = "ann\t2024-01-02\t0.1\nann\t2024-01-02\t0.2\nbo\t2024-01-03\t5\n\t2024-01-04\t5\n"
LOAD = "sales = LOAD 'sales' AS (who:chararray, day:chararray, sum:double);\n"
OLD = f"""{LOAD}
named = FOREACH sales GENERATE who, sum * $RATE AS sum;
totals = FOREACH (GROUP named BY who) GENERATE group AS who, SUM(named.sum) AS sum;
STORE totals INTO '$OUTPUT/totals';
ranked = ORDER sales BY sum DESC;
STORE ranked INTO '$OUTPUT/ranked';
by_sum = ORDER sales BY sum;
STORE by_sum INTO '$OUTPUT/ties';
bags = FOREACH (GROUP sales ALL) {{ days = ORDER sales BY day; GENERATE days.day; }};
STORE bags INTO '$OUTPUT/bags';
flat = FOREACH (GROUP sales BY who) {{ up = ORDER sales BY sum; GENERATE group, FLATTEN(up.sum); }};
STORE flat INTO '$OUTPUT/flat';
names = FOREACH sales GENERATE who, day;
STORE names INTO 'names';
STORE sales INTO '$OUTPUT/binary' USING BinStorage();
STORE sales INTO '$OUTPUT/commas';
STORE sales INTO '$OUTPUT/dropped';
dice = FOREACH sales GENERATE 1.0 AS n;
STORE dice INTO '$OUTPUT/dice';
rmf keep
sh touch ran
"""
CHANGES = {
    "sum * $RATE": "sum * $RATE * (1 + 1e-15)",
    "BY sum DESC": "BY sum",
    "by_sum = ORDER sales BY sum": "by_sum = ORDER sales BY sum, day DESC",
    "BY day; GENERATE": "BY day DESC; GENERATE",
    "BY sum; GENERATE": "BY sum DESC; GENERATE",
    "GENERATE who, day": "GENERATE (who IS NULL ? '' : who) AS who, day",
    "commas'": "commas' USING PigStorage(',')",
    "dropped": "added",
    "1.0 AS n": "RANDOM() AS n",
}


def by_location(said):
    return dict(each.split(": ", 1) for each in said.replace("\n  ", " | ").splitlines())


def test_two_scripts(diff, tmp_path):
    new = OLD
    for before, after in CHANGES.items():
        new = new.replace(before, after)
    files = {"old.pig": OLD, "new.pig": new, "sales": SALES, "keep": "", "names/part-0": "earlier\n"}
    status, said = diff(files, "-p", "RATE=1.1", "--new-param", "OUTPUT=out")
    found = by_location(said)
    assert status == 1
    assert (found["$OUTPUT/totals"], found["$OUTPUT/ties"]) == ("3 rows equal", "4 rows equal")
    assert found["$OUTPUT/binary"] == "4 rows equal"
    assert "wrong order, first at row 1" in found["$OUTPUT/ranked"]
    assert "wrong order, first at row 1 of a group" in found["$OUTPUT/flat"]
    assert "1 changed" in found["$OUTPUT/bags"]
    assert "3 rows equal, 1 changed | changes by column: who 1" in found["./names"]
    assert "the storer was PigStorage('\\t'), and is PigStorage(',')" in found["$OUTPUT/commas"]
    assert found["$OUTPUT/dropped"] == "the new side stores nothing there"
    assert found["$OUTPUT/added"] == "the old side stores nothing there"
    varying = [each for each in found if "varies" in each]
    assert varying == ["The new side varies from run to run. Two runs gave, in $OUTPUT/dice"]
    after = {str(it.relative_to(tmp_path)): it.read_text() for it in tmp_path.rglob("*") if it.is_file()}
    assert after == files


def test_an_upgrade_and_the_first_alias_at_which_it_parts(diff, java_home):
    script = f"""{LOAD}
    days = FOREACH sales GENERATE day;
    pig = FOREACH days GENERATE day, version.of_jython() AS pig;
    few = DISTINCT pig;
    STORE few INTO '$OUTPUT';
    """
    version = "import sys\n@outputSchema('v:chararray')\ndef of_jython():\n    return sys.version[:5]\n"
    files = {"a.pig": f"REGISTER 'v.py' USING jython AS version;{script}", "v.py": version, "sales": SALES}
    old = ["--old-pig", "0.17", "--old-java", java_home(8)]
    status, said = diff(files, "a.pig", "a.pig", *old, "--trace", "--once")
    assert status == 1 and "'2.7.0'" in said, said
    assert "The scripts first part at pig: 0 rows equal, 4 changed" in said


def test_a_script_beside_stored_results(diff):
    script = f"""{LOAD}
    blank = FOREACH sales GENERATE (who IS NULL ? '' : who) AS who, day, sum;
    STORE blank INTO '$OUTPUT/text' USING PigStorage('|');
    STORE blank INTO '$OUTPUT/port' USING PigStorage('|');
    STORE blank INTO '$OUTPUT/slip' USING PigStorage('|');
    """
    port = {"sum": [5, 5, 0.2, 0.1], "day": [date(2024, 1, day) for day in (4, 3, 2, 2)]}
    files = {"a.pig": script, "sales": SALES, "out/text/part-0": SALES.replace("\t", "|")}
    files["out/port/part-0.parquet"] = port | {"who": ["", "bo", "ann", "ann"]}
    files["out/slip/part-0.parquet"] = port | {"who": [None, "bo", "ann", "ann"]}
    status, said = diff(files, "a.pig", "out", "-p", "OUTPUT=out", "--once")
    found = by_location(said)
    assert (status, found["$OUTPUT/text"]) == (1, "4 rows equal")
    assert found["$OUTPUT/port"] == "4 rows equal | day is chararray in old and datetime in new"
    assert found["$OUTPUT/slip"].startswith("3 rows equal, 1 changed")


def test_an_alias(diff):
    files = {"b.csv": "who\nann\nbo\n\n", "a.pig": f"{LOAD} who = DISTINCT (FOREACH sales GENERATE who);"}
    status, said = diff(files | {"sales": SALES}, "--alias", "who")
    assert (status, said) == (0, "who: 3 rows equal\n")


def test_a_script_that_fails(diff):
    status, said = diff({"a.pig": f"{LOAD} STORE sales INTO '$OUTPUT';", "b": ""})
    assert status == 2 and "a.pig failed" in said and "does not exist" in said
