"""The expected counts are worked out by hand from each test's rows."""

from xml.etree import ElementTree

import pytest

PEOPLE = "people = LOAD 'people' AS (name:chararray, age:int);\n"
ROWS = "[('ann', 30), ('bo', 10), ('cy', None)]"


class Report:
    def __init__(self, result, xml):
        self.result = result
        self.text = result.stdout.str().partition(" Pig coverage ")[2]
        self.xml = ElementTree.parse(xml).getroot() if xml.exists() else None

    def gaps(self, name="s.pig"):
        section = self.text.partition(f"\n{name}\n")[2].split("\n\n")[0]
        return [line.strip() for line in section.splitlines() if line.startswith("  ")]

    def hits(self, name="s.pig"):
        lines = self.xml.iterfind(f".//class[@filename='{name}']/lines/line")
        return {int(line.get("number")): int(line.get("hits")) for line in lines}


@pytest.fixture
def cover(inner_pytest):
    """Runs passing tests with coverage. `test` is the body of one, or the text of several."""

    def run(script, test, *flags, files=(), passed=1):
        if not test.startswith(("def ", "import ")):
            test = "def test(pig):\n" + "".join(f"    {line.strip()}\n" for line in test.splitlines())
        files = {"s.pig": script, "test_s.py": test, **dict(files)}
        result = inner_pytest("--pig-coverage-xml=c.xml", *flags, files=files)
        result.assert_outcomes(passed=passed)
        report = Report(result, inner_pytest.path / "c.xml")
        assert "not measured" not in report.text
        return report

    return run


def test_each_kind_of_branch_is_named_when_it_is_missed(cover):
    report = cover(
        PEOPLE
        + """named = FILTER people BY name IS NOT NULL;
        SPLIT named INTO old IF age > 90, some IF name != '', rest OTHERWISE;
        sorted = FOREACH some GENERATE name, (age > 5 ? 'big' : 'small'),
            CASE name WHEN 'zed' THEN 1
                WHEN 'ann' THEN 2 WHEN 'bo' THEN 3 WHEN 'cy' THEN 4 END,
            CASE WHEN age > 20 THEN 1 WHEN age > 25 THEN 2L
                ELSE 3 END;
        pets = LOAD 'pets' AS (owner:chararray);
        owners = JOIN sorted BY name, pets BY owner USING 'replicated';
        all_pets = JOIN sorted BY name FULL OUTER, pets BY owner;
        packed = FOREACH (GROUP people ALL) {
            nobody = FILTER people BY age < 0;
            GENERATE COUNT(nobody);
        }
        """,
        f"""run = pig.run('s.pig', given={{'people': {ROWS}, 'pets': [('ann',), ('ann',)]}})
        [run[alias] for alias in ('old', 'rest', 'owners', 'all_pets', 'packed')]""",
    )
    assert report.gaps() == [
        "line 2 never dropped a row",
        "line 3 never sent a row to old",
        "line 3 never kept a row out of some",
        "line 3 never sent a row to rest",
        "line 4 never found `age > 5` false",
        "line 5 never took `WHEN 'zed'`",
        "line 5 never had a row that fits no WHEN",
        "line 7 never took `WHEN age > 25`",
        "line 11 never had a row of pets without a match",
        "line 13 never kept a row",
    ]
    assert report.hits() == {1: 3, 2: 3, 3: 3, 4: 3, 5: 3, 6: 3, 7: 3, 8: 3, 9: 2, 10: 2, 11: 4, 12: 1, 13: 1}
    report.result.stdout.re_match_lines([r"s\.pig +8/8 +14/24 +68%  2-7, 11, 13$"])


def test_a_script_whose_rows_take_every_way_is_covered(cover):
    report = cover(
        PEOPLE
        + """SPLIT people INTO known IF age IS NOT NULL, /* and */ old IF (age > 20 ? 1 : 0) == 1;
        SPLIT known INTO young IF age < 18, rest OTHERWISE ALL;
        kinds = FOREACH (UNION young, rest, old) {
            size = ((age > 20 ? 'big' : 'small'));
            GENERATE size, (CASE WHEN age > 20 THEN 1 ELSE 0 END > 0 ? (name == 'ann' ? 1 : 2) : 3),
                CASE (age > 20 ? 1 : 2) WHEN 1 THEN 'a' END;
        };
        sizes = GROUP kinds BY ($1 IN (1, 2) ? 'x' : 'y');""",
        "pig.run('s.pig', given={'people': [('ann', 30), ('al', 40), ('bo', 10), ('cy', None)]})['sizes']",
    )
    report.result.stdout.re_match_lines([r"s\.pig +5/5 +23/23 +100%$"])


def test_every_kind_of_condition_is_counted_and_null_drops_a_row(cover):
    conditions = [
        "s MATCHES 'a.*'",
        "flag",
        "n IN (1, 2)",
        "n > 0 AND n < 2",
        "n == 1 OR n == 2",
        "NOT n == 0",
    ]
    conditions += ["s IS NOT NULL", "STARTSWITH(s, 'a')", "(boolean) untyped", "(n > 0 ? true : false)"]
    lines = [f"b{number} = FILTER a BY {each};" for number, each in enumerate(conditions)]
    lines += [f"b = UNION {', '.join(f'b{number}' for number in range(len(conditions)))};"]
    lines += ["c = FOREACH b GENERATE (s MATCHES 'x' ? 1 : 0), CASE WHEN s MATCHES 'a.' THEN 1 END;"]
    script = "\n".join(["a = LOAD 'a' AS (s:chararray, n:int, flag:boolean, untyped);", *lines])
    report = cover(
        script, "assert len(pig.run('s.pig')['c']) == 10", files={"a": "ab\t1\ttrue\ttrue\n\t\t\t\n"}
    )
    assert report.gaps() == [
        "line 11 never found `n > 0` false",  # it was null
        "line 13 never found `s MATCHES 'x'` true",
        "line 13 never had a row that fits no WHEN",
    ]


def test_only_what_leads_to_a_check_counts(cover):
    report = cover(
        PEOPLE
        + """adults = FILTER people BY age >= 18;
        total = FOREACH (GROUP people ALL) GENERATE COUNT_STAR(people) AS n;
        STORE adults INTO 'between';
        exec;
        again = LOAD 'between/part*' AS (name:chararray, age:int);
        shares = FOREACH again GENERATE name, 1.0 / total.n;
        STORE shares INTO '$OUTPUT/shares';
        young = FILTER people BY age < 18;
        STORE young INTO '$OUTPUT/young';
        unused = DISTINCT people;
        none = FILTER people BY age > 200;
        DUMP none;""",
        f"""run = pig.run('s.pig', given={{'people': {ROWS}}})
        assert len(run.stored('shares')) == 1 and run.stdout == '' and run.schema('young')""",
    )
    assert report.gaps() == ["lines 9-11 lead to nothing that a test checks", "line 12 never produced a row"]
    assert report.hits() == {1: 3, 2: 1, 3: 1, 4: 1, 6: 1, 7: 1, 8: 1, 9: 0, 10: 0, 11: 0, 12: 0}


def test_counts_are_those_of_the_script_as_written_whatever_pig_optimizes(cover):
    report = cover(
        """a = LOAD 'numbers' AS (n:int);
        b = FOREACH a GENERATE n, n % 2 AS odd;
        c = FILTER b BY n > 2;
        d = FILTER c BY n > 4;
        e = ORDER d BY n DESC PARALLEL 2;
        f = LIMIT e 2;
        g = FILTER f BY n > 8;
        h = LOAD 'numbers' AS (n:int);
        i = LOAD 'numbers' AS (n:int);
        j = JOIN h BY n, i BY n USING 'merge';
        k = FOREACH (GROUP b BY odd) GENERATE COUNT(b) AS size;
        l = FOREACH (GROUP k ALL) GENERATE MAX(k.size) AS most;
        m = LIMIT b l.most - 1;
        n = CUBE b BY CUBE(odd);
        o = RANK n;
        p = STREAM g THROUGH `cat`;
        q = UNION m, j, (FOREACH o GENERATE $0, 1), (FOREACH p GENERATE 1, 1);
        ASSERT q BY $0 IS NOT NULL;
        r = ORDER q BY $0;
        STORE r INTO '$OUTPUT';""",
        "assert len(pig.run('s.pig').stored()) == 18",
        files={"numbers": "".join(f"{n}\n" for n in range(10))},
    )
    assert list(report.hits().values()) == [
        10,
        10,
        7,
        5,
        5,
        2,
        1,
        10,
        10,
        10,
        2,
        1,
        4,
        3,
        3,
        1,
        18,
        18,
        18,
        18,
    ]
    assert report.gaps() == ["line 10 never dropped a row without a match"]


def test_a_join_matches_as_pig_does(cover):
    report = cover(
        """a = LOAD 'a' AS (x:int, y:bigdecimal); b = LOAD 'b' AS (x:long, y:bigdecimal);
        nulls = JOIN a BY (x, y) LEFT, b BY (x, y);
        scales = JOIN a BY y, b BY y;
        c = LOAD 'a'; d = LOAD 'b';
        whole = JOIN c BY *, d BY *;
        loose = JOIN c BY $0, d BY $0 USING 'skewed';""",
        "run = pig.run('s.pig'); [run[each] for each in ('nulls', 'scales', 'whole', 'loose')]",
        files={"a": "\t1.0\n", "b": "\t1.00\n"},
    )
    assert report.gaps() == [
        "line 2 never matched a row",
        "line 3 never dropped a row without a match",
        "line 5 never produced a row",
        "line 6 never produced a row",
    ]


def test_a_format_string_of_embedded_python_takes_no_statements(cover):
    script = """#!/usr/bin/python
from org.apache.pig.scripting import Pig
Pig.compile('''a = LOAD 'a';
b = LIMIT a 1;
STORE b INTO 'out';''').bind().runSingle()
print "%s" % 1
"""
    report = cover("", "pig.run('e.py').stored('out')", files={"e.py": script, "a": "1\n2\n"})
    assert report.hits("e.py") == {3: 2, 4: 1, 5: 1}


def test_groups_are_counted_as_pig_makes_them(cover):
    script = """a = LOAD 'a' AS (x:int, y:chararray);
        b = LOAD 'b' AS (x:int, y:chararray);
        one = GROUP a BY x;
        both = COGROUP a BY x, b BY x;
        pairs = COGROUP a BY (x, y), b BY (x, y);
        some = COGROUP a BY x, b BY x INNER;
        rows = GROUP (LOAD 'a') BY *;"""
    test = """run = pig.run('s.pig')
        assert [len(run[each]) for each in ('one', 'both', 'pairs', 'some', 'rows')] == [3, 5, 7, 3, 4]"""
    report = cover(script, test, files={"a": "1\tp\n1\t\n2\tq\n\tr\n", "b": "1\tp\n1\t\n3\tq\n\tr\n"})
    assert report.hits() == {1: 4, 2: 4, 3: 3, 4: 5, 5: 7, 6: 3, 7: 4}


MACROS = """-- 😀
DEFINE over(rows, least) RETURNS kept {
    SPLIT $rows INTO $kept IF age >= $least, others OTHERWISE;
};
DEFINE labelled(rows) RETURNS out {
    all_ages = over($rows, 0);
    flags = FOREACH all_ages GENERATE '😀', name AS a, name AS b, (age > 0 ? true : false) AS c;
    $out = FOREACH flags GENERATE
        (c ? a : b);
};
DEFINE save(rows) RETURNS void { STORE $rows INTO '$OUTPUT'; };
DEFINE idle(rows) RETURNS out {
    a = FILTER $rows BY age > 1;
    $out = DISTINCT a;
};
"""


def test_macros_are_reported_in_their_own_file(cover):
    report = cover(
        "%default LIB 'lib'\nIMPORT '$LIB/m.pig';\n"
        + PEOPLE
        + "adults = over(people, 18); nobody = over(people, 99);\nnames = labelled(people);\nsave(adults);",
        f"run = pig.run('s.pig', given={{'people': {ROWS}}}); run['names'], run['adults'], run['nobody']",
        files={"lib/m.pig": MACROS},
    )
    assert report.gaps("lib/m.pig") == [
        "line 3 never sent a row to others",
        "line 7 never found `age > 0` false",
        "line 9 never found `c` false",
        "not counted, as no script calls them: idle",
    ]
    assert report.hits("lib/m.pig") == {3: 3, 6: 2, 7: 2, 8: 2, 9: 2, 11: 1}
    assert report.gaps() == ["line 4 never produced a row"]
    assert report.hits() == {3: 3, 4: 0, 5: 2, 6: 1}


def test_a_macro_that_nothing_calls_counts_if_its_file_is_named(cover):
    script = f"IMPORT 'm.pig';\n{PEOPLE}adults = over(people, 18);"
    test = f"pig.run('s.pig', given={{'people': {ROWS}}})['adults']"
    report = cover(script, test, "--pig-coverage-source=m.pig", files={"m.pig": MACROS})
    assert "lines 6-14 lead to nothing that a test checks" in report.gaps("m.pig")


def test_the_statement_where_the_rows_died_is_named_and_those_after_it_are_folded(cover):
    later = "".join(f"old = FILTER old BY age > {age};\n" for age in range(50))
    script = f"{PEOPLE}old = FILTER people BY age > 99;\n{later}both = JOIN old BY age, people BY age;"
    report = cover(script, f"pig.run('s.pig', given={{'people': {ROWS}}})['both']")
    assert report.gaps() == ["line 2 never produced a row", "lines 3-53 got no rows"]


def test_a_branch_may_come_from_a_parameter_or_an_argument_or_be_in_a_macro(cover):
    script = """%default PICK '(n > 0 ? 1 : 0)'
        DEFINE m(x, value) RETURNS y {
            p = FOREACH $x GENERATE n, $value, 0.5f AS f, null AS w;
            $y = FOREACH p GENERATE n, $1, (n > 1 ? f : w);
        };
        a = LOAD 'a' AS (n:int);
        b = m(a, '(n > 5 ? 1 : 0)');
        c = FOREACH b GENERATE *, $PICK;"""
    report = cover(script, "pig.run('s.pig')['c']", files={"a": "1\n2\n"})
    assert report.gaps() == ["line 3 never found `n > 5` true", "line 8 never found `n > 0` false"]


@pytest.mark.parametrize(
    ("between", "location", "read"),
    [
        ("", "tmp/{good,mended}", False),
        ("", "tmp/{some,mended}/part*", True),
        ("rmf tmp/some\nSTORE a INTO 'tmp/some'; exec;", "tmp/some", False),
        ("mv tmp/some moved", "moved", True),
        ("cp tmp/some copy\nrmf tmp", "copy", True),
        ("fs -cp tmp/good copy", "copy", False),
    ],
)
def test_a_store_counts_only_if_its_own_files_are_read(cover, between, location, read):
    script = f"""a = LOAD 'a' AS (v:int);
        some = FILTER a BY v > 1;
        STORE some INTO 'tmp/some'; STORE a INTO 'tmp/good'; exec;
        {between}
        b = LOAD '{location}';"""
    assert cover(script, "pig.run('s.pig')['b']", files={"a": "1\n2\n"}).hits()[2] == read


def test_lines_are_the_files_own_after_parameters_replacements_and_run(cover):
    report = cover(
        """a = LOAD 'absent' AS (n:int);
        a = FILTER a BY n > $LOW;
        a = FILTER a BY n > $HIGH;
        run other.pig
        c = FOREACH b GENERATE $MORE, (n > 0 ? 1 : 0);
        d = FILTER c BY false;  -- pragma: no cover
        e = FILTER c BY true;  -- pragma: no branch
        """.replace("\n", "\r\n"),
        """given = {'a': "a = LOAD 'numbers'" + chr(10) * 4 + 'AS (n:int);'}
        params = {'LOW': 1, 'HIGH': 0, 'MORE': '(n > 2 ? 1 : 0)'}
        pig.run('s.pig', params=params, given=given)['e']""",
        files={"numbers": "1\n2\n3\n", "other.pig": "b = DISTINCT a;"},
    )
    assert report.gaps() == ["line 3 never dropped a row", "line 5 never found `n > 0` false"]
    assert (report.hits(), report.hits("other.pig")) == ({1: 3, 2: 2, 3: 2, 5: 2, 7: 2}, {1: 2})


def test_a_column_that_nothing_uses_covers_no_branch(cover):
    script = """a = LOAD 'numbers' AS (n:int, other:int);
        b = FOREACH a GENERATE (n > 1 ? 1 : 0) AS used, (other > 1 ? 1 : 0), ('$X' == 'x' ? 1 : 0) AS x;
        c = FOREACH (ORDER b BY used) GENERATE used, x;"""
    report = cover(script, "pig.run('s.pig', params={'X': 'x'})['c']", files={"numbers": "1\t1\n2\t2\n"})
    assert report.gaps() == [
        "line 2 never found `other > 1` true",
        "line 2 never found `other > 1` false",
        "line 2 never found `'$X' == 'x'` false",
    ]


def test_a_statement_whose_rows_are_given_has_not_run(cover):
    script = PEOPLE + "adults = FILTER people BY age >= 18;\nnames = FOREACH adults GENERATE name;"
    report = cover(script, "pig.run('s.pig', given={'adults': [('ann', 30)]})['names']")
    assert report.gaps() == ["lines 1-2 lead to nothing that a test checks"]


ADULTS = PEOPLE + "adults = FILTER people BY age >= 18;\nSTORE adults INTO '$OUTPUT';\n"
TRIPLE = {
    "kept/case.toml": "script = '../s.pig'",
    "kept/given/people.tsv": "ann\t30\n",
    "kept/output": "ann\t30\n",
}
SHARED_RUN = """import pytest
@pytest.fixture(scope='module')
def run(pig):
    return pig.run('s.pig', given={'people': [('bo', 1), ('cy', 2)]})
def test_one(run): assert len(run['people']) == 2
def test_other(run): assert run['adults'] == []
"""


def test_triples_and_fixture_tests_add_up(cover):
    report = cover(ADULTS, SHARED_RUN, "--pig-coverage-under=100", files=TRIPLE, passed=3)
    assert (report.hits(), report.result.ret) == ({1: 3, 2: 1, 3: 1}, 0)


def test_too_little_coverage_fails_and_untested_scripts_count(cover):
    files = {**TRIPLE, "jobs/other.pig": "a = LOAD 'x';", ".venv/theirs.pig": "a = LOAD 'x';"}
    report = cover(
        ADULTS, "pass", "--pig-coverage-under=66.7", "--pig-coverage-source=.", files=files, passed=2
    )
    report.result.stdout.re_match_lines(
        [r"jobs/other\.pig +0/1 +0/0 +0%  1", "TOTAL +3/4 +1/2 +66%", r"Coverage is 66\.66%, .* under 66\.7%"]
    )
    assert report.result.ret == 1


def test_a_moved_result_and_an_embedded_script_are_followed(cover):
    embedded = """#!/usr/bin/python
from org.apache.pig.scripting import Pig
if __name__ == '__main__':
    "Load the numbers"
    Pig.compile('''a = LOAD 'numbers' AS (n:int);
        b = FILTER a BY n > $least;
        STORE b INTO '$OUTPUT';''').bind({'least': '0'}).runSingle()
"""
    report = cover(
        "a = LOAD 'numbers';\nSTORE a INTO 'draft';\nSTORE (DISTINCT a) INTO 'other';\nfs -mv draft $OUTPUT",
        "pig.run('s.pig').stored(), pig.run('e.py').stored()",
        files={"numbers": "1\n2\n", "e.py": embedded},
    )
    assert report.hits() == {1: 2, 2: 2, 3: 0}
    assert (report.hits("e.py"), report.gaps("e.py")) == ({5: 2, 6: 2, 7: 2}, ["line 6 never dropped a row"])


FRAGILE = """from pigkit import outputSchema
@outputSchema('inverse:double')
def inverse(n):
    return 1 / n
"""


def test_a_verdict_stands_when_the_script_cannot_be_measured(inner_pytest):
    """Pig moves the FILTER before the FOREACH, so only the run that measures divides by zero."""
    script = """REGISTER 'f.py' USING python3 AS f; a = LOAD 'input' AS (n:int);
        b = FOREACH a GENERATE n, f.inverse(n); c = FILTER b BY n != 0; STORE c INTO '$OUTPUT';"""
    files = {"t/script.pig": script, "t/f.py": FRAGILE, "t/input": "0\n2\n", "t/output": "2\t0.5\n"}
    result = inner_pytest("--pig-coverage", files=files)
    result.assert_outcomes(passed=1)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["t/script.pig::t was not measured: *"])


def test_a_test_sees_one_run_with_pigs_own_plan(cover):
    script = """a = LOAD 'numbers' AS (n:int); b = FOREACH (GROUP a ALL) GENERATE SUM(a.n);
        EXPLAIN b;\nsh bash note.sh $LOG"""
    test = """def test(pig, tmp_path):
        run = pig.run('s.pig', params={'LOG': tmp_path / 'log'}, aliases=['b'], allow=['sh'])
        assert run['b'] == [(3,)] and 'Combine Plan' in run.stdout and 'Probe' not in run.stdout
        assert (tmp_path / 'log').read_text().split() == ['ran']"""
    assert cover(script, test, files={"numbers": "1\n2\n", "note.sh": "echo ran >> $1"}).hits() == {1: 1}


def test_a_covered_script_is_not_measured_again_for_the_table_alone(inner_pytest, tmp_path):
    test = f"""import pytest
@pytest.mark.parametrize('number', range(3))
def test(pig, number):
    pig.run('s.pig', params=dict(LOG='{tmp_path}/log'), aliases=['a'], allow=['sh'])['a']"""
    files = {
        "s.pig": "sh bash note.sh $LOG\na = LOAD 'note.sh';",
        "note.sh": "echo ran >> $1",
        "test_s.py": test,
    }
    inner_pytest("--pig-coverage", "--pig-coverage-under=100", files=files).assert_outcomes(passed=3)
    assert (tmp_path / "log").read_text().count("ran") == 3 + 1


def test_only_the_definition_that_a_test_gets_is_checked(cover):
    script = "a = LOAD 'x';\nSTORE a INTO 'first';\na = LOAD 'y';\nb = LIMIT a 1;\nb = LOAD 'y';"
    report = cover(script, "run = pig.run('s.pig'); run['a'], run['b@1']", files={"x": "1\n", "y": "1\n2\n"})
    assert report.hits() == {1: 0, 2: 0, 3: 2, 4: 1, 5: 0}


def test_stand_ins_leave_the_script_covered(cover):
    script = """REGISTER '/opt/geo.jar';
        IMPORT '/opt/prod/read.pig';
        visits = read('/warehouse/visits');
        near = FILTER visits BY com.acme.Near(km);
        STORE near INTO 'db.near' USING com.acme.Table();"""
    files = {
        "lib.pig": "DEFINE read(path) RETURNS out {\n$out = LOAD '$path' AS (km:int);\n};",
        "stubs.py": "import pigkit\n@pigkit.outputSchema('boolean')\ndef near(km): return km < 5",
        "visits": "1\n9\n",
    }
    test = """paths = {'/opt/geo.jar': '', '/opt/prod/read.pig': 'lib.pig', '/warehouse/visits': 'visits'}
        classes = {'com.acme.Near': 'stubs.py:near', 'com.acme.Table': ''}
        assert pig.run('s.pig', paths=paths, classes=classes)['near'] == [(1,)]"""
    report = cover(script, test, files=files)
    assert (report.hits(), report.hits("lib.pig"), report.gaps()) == ({3: 2, 4: 1, 5: 1}, {2: 2}, [])


@pytest.mark.parametrize("flag", ["--pig-coverage-under=101", "--pig-coverage-source=absent"])
def test_a_mistaken_option_is_refused(inner_pytest, flag):
    assert inner_pytest(flag).ret == pytest.ExitCode.USAGE_ERROR
