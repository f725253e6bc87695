"""A loader on either side of a merge join."""

import pytest

from pigunit_py.model import PigError

LOADER = """
    @loader("k:int, double_k:int, square:int")
    def load(source):
        return source.parse_lines(lambda line: (int(line), 2 * int(line), int(line) ** 2))
"""
FILES = {"f.py": LOADER} | {
    f"in/part={n}/a": "".join(f"{k}\n" for k in range(n * 10 + 10, n * 10 + 20)) for n in (0, 1, 2)
}
LOAD = "LOAD 'in' USING org.pigkit.Loader('f.py');"


def test_each_side_keeps_its_own_columns_and_partitions(run_in):
    script = f"""
        SET mapreduce.input.fileinputformat.split.maxsize 15;
        l = {LOAD} r = {LOAD}
        l = FILTER l BY k % 3 == 0;
        r = FILTER r BY part > 0;
        j = FOREACH (JOIN l BY k, r BY k USING 'merge') GENERATE l::double_k, r::square;
    """
    assert sorted(run_in(script, FILES, "j")["j"]) == [(2 * k, k * k) for k in range(21, 40, 3)]


def test_empty_files_on_the_right(run_in):
    script = f"l = {LOAD} r = {LOAD} j = FOREACH (JOIN l BY k, r BY k USING 'merge') GENERATE r::k;"
    files = FILES | {"in/part=0/0": "", "in/part=1/z": "", "in/part=2/z": ""}
    assert sorted(run_in(script, files, "j")["j"]) == [(k,) for k in range(10, 40)]


def test_joins_whose_right_sides_cannot_be_told_apart_are_refused(run_in):
    def join(name, column):
        return f"""
            l = {LOAD} r = {LOAD}
            {name} = FOREACH (JOIN l BY k, r BY k USING 'merge') GENERATE r::{column};
            STORE {name} INTO '{name}';
        """

    with pytest.raises(PigError, match="Put `exec;` between"):
        run_in(join("a", "double_k") + join("b", "square"), FILES)
    run = run_in(join("a", "double_k") + "exec;" + join("b", "square"), FILES, "a", "b")
    assert (sorted(run["a"]), sorted(run["b"])) == (
        [(2 * k,) for k in range(10, 40)],
        [(k * k,) for k in range(10, 40)],
    )
