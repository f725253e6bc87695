"""Coverage of generated scripts, against counts that Pig makes with other statements."""

import os
import random
import re
import shutil
import subprocess
import sys

import pytest
from test_pig_coverage import cover  # noqa: F401

from pigunit_py.runtime import compiler

SCHEMA = "(k:int, s:chararray, t:(x:int, y:int), raw, d:double)"
CONDITIONS = ["k > 1", "s == 'p'", "t.x IS NULL", "k IN (0, 2) OR s MATCHES 'q'", "NOT (d < 1.0)", "k > 9"]
KEYS = [
    "k",
    "s",
    "t",
    "raw",
    "d",
    "(k, s)",
    "(t.x, raw)",
    "(k, t)",
    "k % 2",
    "UPPER(s)",
    "*",
    "(k .. s)",
    "1",
]


def rows(chance):
    cells = [["", "1", "2"], ["", "p", "q"], ["", "(1,1)", "(1,)", "(2,1)"], ["", "x"], ["", "0.5", "NaN"]]
    return "".join("\t".join(map(chance.choice, cells)) + "\n" for _ in range(chance.randrange(2, 6)))


@pytest.mark.parametrize("seed", range(2))
def test_rows_and_branches(cover, pig, tmp_path, seed):  # noqa: F811
    chance = random.Random(seed)
    files = {name: rows(chance) for name in "ab"}
    loads = [f"{name} = LOAD '$DIR/{name}' AS {SCHEMA};" for name in "ab"]
    lines, checks = (
        list(loads),
        [],
    )  # a check is a line, the words for a gap, and the rows that would close it
    for number, key in enumerate(KEYS[seed::2]):
        condition, outer = chance.choice(CONDITIONS), chance.choice(["", "LEFT", "RIGHT", "FULL"])
        lines += [
            f"f{number} = FILTER a BY {condition};",
            f"j{number} = JOIN a BY {key} {outer}, b BY {key};",
        ]
        marked = f"JOIN ma BY {key} FULL, mb BY {key}".replace("*", "(k .. d)")
        ways = {"never matched a row": "$5 + $11 == 2"}
        ways |= {} if outer else {"never dropped a row without a match": "$5 + $11 IS NULL"}
        ways |= {"never had a row of a without a match": "$11 IS NULL"} if outer in ("LEFT", "FULL") else {}
        ways |= {"never had a row of b without a match": "$5 IS NULL"} if outer in ("RIGHT", "FULL") else {}
        checks += [(len(lines), words, f"FILTER ({marked}) BY {each}") for words, each in ways.items()]
        dropped = f"FILTER a BY ({condition} ? 1 : 0) IS NULL OR ({condition} ? 1 : 0) == 0"
        checks.append((len(lines) - 1, "never dropped a row", dropped))
    aliases = [line.split()[0] for line in lines]
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    marks = [f"m{name} = FOREACH {name} GENERATE *, 1;" for name in "ab"]
    plain = [*lines, *marks, *(f"c{at} = {statement};" for at, (*_, statement) in enumerate(checks))]
    names = [*aliases, *(f"c{at}" for at in range(len(checks)))]
    tagged = ", ".join(f"(FOREACH {name} GENERATE '{name}')" for name in names)
    found = pig.run("\n".join([*plain, f"tags = UNION {tagged};"]), params={"DIR": tmp_path})["tags"]
    counts = {name: list(found).count((name,)) for name in names}

    everything = f"{' ' * 9}tags = UNION {', '.join(f'(FOREACH {each} GENERATE 1)' for each in aliases)};"
    report = cover(
        "\n".join([*lines, everything]), f"pig.run('s.pig', params={{'DIR': '{tmp_path}'}})['tags']"
    )
    assert list(report.hits().values())[:-1] == [counts[each] for each in aliases]
    gaps = {f"line {line} never produced a row" for line, each in enumerate(aliases, 1) if not counts[each]}
    for at, (line, words, _) in enumerate(checks):
        gaps |= {f"line {line} {words}"} if counts[aliases[line - 1]] and not counts[f"c{at}"] else set()
    assert set(report.gaps()) == gaps


PROGRAM = """import org.apache.hadoop.fs.*;
public class Copy {
    public static void main(String[] paths) throws Exception {
        org.apache.hadoop.conf.Configuration settings = new org.apache.hadoop.conf.Configuration();
        FileSystem files = FileSystem.getLocal(settings);
        FileUtil.copy(files, new Path(paths[0]), files, new Path(paths[1]), false, settings);
    }
}"""


def test_rows_are_followed_through_native(tmp_path):
    """Pig runs the program under a security manager, which Java 24 has dropped."""
    if not (java_8 := os.environ.get("PIGKIT_TEST_JAVA8")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set PIGKIT_TEST_JAVA8 to a Java 8's home")
    (tmp_path / "Copy.java").write_text(PROGRAM)
    archive = shutil.make_archive(tmp_path / "c", "zip", compiler.classes([tmp_path / "Copy.java"]))
    jar, triple = shutil.move(archive, tmp_path / "c.jar"), tmp_path / "t"
    triple.mkdir()
    script = f"""a = LOAD '$INPUT' AS (n:int);
        b = FILTER a BY n > 1;
        c = NATIVE '{jar}' STORE b INTO 'to' LOAD 'from' AS (n:int) `Copy to from`;
        unused = NATIVE '{jar}' STORE b INTO 'x' LOAD 'y' `Copy x y`;
        STORE c INTO '$OUTPUT';"""
    for name, text in {"script.pig": script, "input": "1\n2\n", "output": "2\n"}.items():
        (triple / name).write_text(text)
    command = [sys.executable, "-m", "pigunit_py", "test", "--coverage"]
    environment = os.environ | {"PIGKIT_JAVA_HOME": java_8}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert re.search(r"script.pig +4/5 +2/2 +85%  4\n", done.stdout), done.stdout
