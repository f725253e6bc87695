import random
from pathlib import Path

import pytest

from pigunit_py.script.scan import Script

SCRIPT = r"""#!/usr/bin/pig
%default DAY `date; $SH`
%declare IN '/data/$DAY' REGISTER lib/*.jar -- it's $NOT
/* LOAD 'no'; */ IMPORT 'm.pig';
DEFINE m(r) RETURNS o {
    $o = FOREACH $r { x = {(1)}; GENERATE x; }
    STORE $o INTO 'in;macro';
};
DEFINE c `cut -d';'` SHIP('a.sh', 'b.sh') CACHE('c#d');
ls = LOAD '${IN}x \$NO' USING PigStorage(',') AS (b:{(n:int)});
f = FOREACH ls GENERATE {(1)}, $0, '--' AS s; SPLIT f INTO g IF s == 'x', h OTHERWISE;
rmf out/*/a $OUT
exec -param A=1 other.pig
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_statements_and_what_they_name(line_end):
    script = Script(SCRIPT.replace("\n", line_end))
    assert [(*script.position(each.start), each.command) for each in script.all_statements()] == [
        *[(2, 1, "%default"), (3, 1, "%declare"), (3, 26, "register"), (4, 18, ""), (5, 1, ""), (6, 5, "")],
        *[(7, 5, ""), (9, 1, ""), (10, 1, ""), (11, 1, ""), (11, 47, ""), (12, 1, "rmf"), (13, 1, "exec")],
    ]
    assert script.position(script.statements[4].end) == (8, 2)
    assert [(each.use, each.token.value) for each in script.paths()] == [
        *[("register", "lib/*.jar"), ("import", "m.pig"), ("store", "in;macro"), ("ship", "a.sh")],
        *[("ship", "b.sh"), ("cache", "c#d"), ("load", r"${IN}x \$NO"), ("rmf", "out/*/a"), ("rmf", "$OUT")],
        ("script", "other.pig"),
    ]
    spelled = [script.text[each.start : each.end] for each in script.references()]
    assert spelled == ["$SH", "$DAY", "$o", "$r", "$o", "${IN}", "$OUT"]
    declared = [(each.name, each.is_default, each.value.value) for each in script.declarations()]
    assert declared == [("DAY", True, "date; $SH"), ("IN", False, "/data/$DAY")]


def test_only_embedded_python_is_read_from_its_strings():
    python = Script("# $NO\nPig.compile('''a = LOAD '$IN';''')", Path("job.py"))
    assert [python.position(each.token.start) for each in python.paths()] == [(2, 25)]
    assert not Script("REGISTER 'u.py' USING org.apache.pig.scripting.jython.JythonScriptEngine;").is_python


def test_any_text_is_scanned_and_no_word_is_lost_or_repeated():
    pieces = [*"'\"`\\${}();%= \n\r", "--", "/*", "*/", "x", "rmf ", "%default A ", " returns ", " foreach "]
    chance = random.Random(1)
    for _ in range(3000):
        script = Script("".join(chance.choices(pieces, k=chance.randint(0, 20))))
        tokens = [*script.comments, *(token for each in script.all_statements() for token in each.tokens)]
        assert all(script.text[each.start : each.end] == each.text for each in tokens)
        assert sum(each.text.count("x") for each in tokens) == script.text.count("x")
        assert all(each.start < each.end for each in script.all_statements())
