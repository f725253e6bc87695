"""Pig's own errors: each at its line, in plain words, and none that may come of a guess."""

import pytest

LOAD = "a = LOAD 'a' AS (name:chararray, n:int, t:(size:int));\n"
REFUSED = [
    ("b = FILTER a BY nmae == 'x';", 17, "There is no column 'nmae' here. Did you mean 'name'?"),
    ("b = FOREACH a GENERATE t.sise;", 26, "There is no column 'sise' here. Did you mean 'size'?"),
    (
        "g = GROUP a BY n; b = FOREACH g GENERATE name;",
        42,
        "There is no column 'name' here. Did you mean 'a.name'?",
    ),
    (
        "visits = DISTINCT a; b = DISTINCT visist;",
        35,
        "No alias 'visist' is defined before this line. Did you mean 'visits'?",
    ),
    (
        "j = JOIN a BY n, visits BY n; b = ORDER j BY n;",
        46,
        "'n' could be a::n or visits::n. Write one of these.",
    ),
    ("b = JOIN a BY n, visits BY name;", 5, "One key is int and another chararray. Cast one."),
    ("b = FOREACH a GENERATE name * 2;", 29, "Multiply cannot take chararray and int."),
    ("b = FILTER a BY name > 2;", 22, "GreaterThan cannot take chararray and int."),
    ("b = FOREACH a GENERATE SUM(n);", 24, "SUM does not take arguments of these types."),
    ("b = FOREACH a GENERATE $3;", 24, "There is no $3: the 3 columns count from $0."),
    ("b = FOREACH a GENERATE n, n;", 15, "Two columns are called 'n'. Rename one with AS."),
]
UNPARSED = [
    ("\tSTOR a INTO 'x';", 2, "No statement starts with 'STOR'. Did you mean 'STORE'?"),
    ("b = FILTER a BY n = 1;", 19, "Pig cannot read this at '='."),
    ("b = FILTER a BY n = 1;", 19, "Pig cannot read this at '='."),
    ("b = FILTR a BY n > 1;", 1, "Pig cannot read this at 'b'. Did you mean 'FILTER'?"),
    ("cp one", 1, "This command lacks an argument."),
    ('b = FILTER a BY name == "x";', 25, "Unexpected character '\"'."),
    ("input = LOAD 'x';", 1, "No statement can start with 'input'. It may be a reserved word."),
    ("b = DISTINCT a c = DISTINCT a;", 16, "Pig expects ';' before 'c'."),
    ("SET default_parallel many", 1, "Invalid value for default_parallel."),
    ("b = FILTER a BY nn > 1;", 17, "There is no column 'nn' here. Did you mean 'n'?"),
    ("STORE a INTO 'x'", 1, "This statement lacks its ';', or a quote or bracket is never closed."),
]


@pytest.mark.parametrize(("lines", "end"), [(REFUSED, "\n"), (UNPARSED, "\n"), (UNPARSED, "\r\n")])
def test_every_error_is_at_its_place_in_plain_words(check, lines, end):
    found = check((LOAD + "".join(f"{text}\n" for text, _, _ in lines)).replace("\n", end))
    expected = [(line, column, message) for line, (_, column, message) in enumerate(lines, 2)]
    assert [(each.line, each.message) for each in found] == [(line, message) for line, _, message in expected]
    assert [each.column for each in found] == [column for _, column, _ in expected]


def test_what_cannot_be_known_gives_no_finding(check):
    script = """REGISTER '/opt/acme.jar'; IMPORT '/opt/macros.pig';
run absent.pig
DEFINE toMap acme.ToMap();
a = LOAD 'hbase://t' USING acme.Table(); b = FILTER a BY anything > 1;
c = LOAD 'c' AS ($COLUMNS); d = FILTER c BY anything > 1;
e = LOAD 'e' AS (raw); f = FOREACH e GENERATE acme.Parse(raw); g = FILTER f BY parsed.n > 1;
h = FOREACH e GENERATE toMap(raw), Count(raw), $EXPRESSION;
i = imported(e); j = DISTINCT from_the_other_script;
%default IN ''
k = LOAD '$IN' USING PigStorage(','); l = FOREACH k GENERATE named_beside_the_data;
DEFINE m(r) RETURNS o { $o = GROUP $r $HOW; }; n = m(e);
$MORE;
"""
    assert check(script) == []


def test_declared_columns_are_known_without_their_loader(check):
    (found,) = check(
        "a = LOAD 'hbase://t' USING acme.Table() AS (key, city);\nb = FILTER a BY ctiy == '$CITY';"
    )
    assert (found.line, found.message) == (2, "There is no column 'ctiy' here. Did you mean 'city'?")


def test_an_error_is_given_once_in_the_file_that_has_it(check):
    files = {
        "m.pig": "DEFINE big(rows) RETURNS out {\n  $out = FILTER $rows BY m > 1;\n};",
        "part.pig": "c = DISTINCT a;\nd = FILTER c BY n == null;",
    }
    found = check(LOAD + "IMPORT 'm.pig';\nx = big(a); y = big(a);\nrun part.pig", files)
    assert [(each.file, each.line, each.rule) for each in found] == [
        ("m.pig", 2, "pig-error"),
        ("part.pig", 2, "null-comparison"),
    ]


@pytest.mark.parametrize(
    ("script", "line", "message"),
    [
        (
            LOAD + "DEFINE m(r) RETURNS o {\n  $o = FILTER $r BY n = 1;\n};\nb = m(a);",
            5,
            "In the macro 'm': Pig cannot read this at '='.",
        ),
        ("DEFINE m(r, c) RETURNS o {\n  $o = FOREACH $r GENERATE a::$c;\n};", 2, "Unexpected character '$'."),
        (LOAD + "%default $N 1\n", 2, "Pig cannot read the declaration in line 2."),
        (
            LOAD + "-- $N\nb = LIMIT a $N;\n%default N 1\n",
            3,
            "The parameter 'N' is used before it has a value.",
        ),
        ("\0".join(LOAD * 2), 1, "The file is not UTF-8. It may be UTF-16. Save it as UTF-8."),
        ("\ufeff" + LOAD, 1, "The file starts with a byte order mark. Save it as UTF-8 without one."),
    ],
)
def test_text_that_pig_refuses_early(check, script, line, message):
    assert [(each.line, each.message) for each in check(script)] == [(line, message)]


def test_a_command_in_a_macro_is_not_run(check, tmp_path):
    macro = f"DEFINE m(r) RETURNS o {{\n%declare X `touch {tmp_path}/ran`\n"
    macro += "$o = FILTER $r BY n == null;\n};\n"
    for script, files in ((macro, {}), ("IMPORT 'm.pig';", {"m.pig": macro})):
        assert [each.line for each in check(f"{script}{LOAD}b = m(a);", files)] == [3]
    assert not (tmp_path / "ran").exists()


def test_each_of_many_type_errors_is_found(check):
    block = "b = FILTER a BY name * 2 > 1; c = ORDER b BY n; d = FILTER c BY true;\n"
    assert [(each.line, each.column) for each in check(LOAD + block * 12)] == [
        (at, 22) for at in range(2, 14)
    ]
