"""pig.call and pig.check_algebraic, on each Python."""

import pandas as pd
import pytest

from pigkit import algebraic
from pigkit.testing import check_algebraic
from pigunit_py import PigError, PigkitError

SOURCE = """\
from pigkit import algebraic, outputSchema, own_namespace
from units import ONE
own_namespace()

@outputSchema("double")
def half(n):
    return n / 2


@algebraic("double")
class mean(object):
    def __init__(self, plus=0, label=""):
        self.plus = plus + len(label)

    def initial(self, values):
        return sum(values), len(values) * ONE

    def intermediate(self, states):
        return tuple(map(sum, zip(*states)))

    def final(self, state):
        return state[0] / state[1] + self.plus


@algebraic("double")
class mean_of_means(mean):
    def intermediate(self, states):
        return sum(float(total) / size for total, size in states), len(states)


@algebraic("double")
class broken(mean):
    def final(self, state):
        return 1 // 0
"""
PYTHONS = ["jython", "python3"]


@pytest.fixture
def file(tmp_path):
    folder = tmp_path / "my udfs"
    folder.mkdir()
    (folder / "units.py").write_text("ONE = 1")
    (folder / "means.py").write_text(SOURCE)
    return folder / "means.py"


def test_a_call_runs_on_the_python_that_is_named(pig, file):
    assert pig.call(file, "half", 3) == pig.call(file, "half", 3, using="jython") == 1.0
    assert pig.call(file, "half", 3, using="python3") == 1.5
    assert pig.call(file, "half", 3, schema="n:double") == 1.5


@pytest.mark.parametrize(("using", "expected"), [("jython", 1.0), ("python3", 1.5)])
def test_the_check_gives_the_answer_of_that_python(pig, file, using, expected):
    assert pig.check_algebraic(file, "mean", [1, 2, None], using=using) == expected
    assert pig.check_algebraic(file, "mean", [1, 2], using=using, plus=10, label="é'") == expected + 12
    assert pig.check_algebraic(file, "mean", [], using=using) is None


@pytest.mark.parametrize("using", PYTHONS)
def test_the_check_says_what_is_wrong(pig, file, using):
    with pytest.raises(AssertionError, match=r"mean_of_means gives 6\.0 for all the rows at once, but"):
        pig.check_algebraic(file, "mean_of_means", [1, 1, 4, 8, 16], using=using)
    with pytest.raises(PigError, match=r"broken in .*means\.py(?s:.*)means\.py\", line 34, in final"):
        pig.check_algebraic(file, "broken", [1], using=using)
    with pytest.raises(PigError, match="no such function; it has: broken, half, mean, mean_of_means"):
        pig.check_algebraic(file, "median", [1], using=using)


def test_the_check_runs_an_aggregate_of_the_library(pig):
    assert pig.check_algebraic("$PIGKIT/udfs/algebraic.py", "stddev", [10, 30], using="jython") == 10.0


def test_a_mistake_in_the_call_is_named(pig, file):
    with pytest.raises(PigkitError, match="'using' is 'jython' or 'python3', not 'python'"):
        pig.call(file, "half", 3, using="python")
    with pytest.raises(PigkitError, match="each of the 1 arguments, but has 2"):
        pig.call(file, "half", 3, schema="a:int, b:int")


def test_a_python_3_file_on_jython_names_the_argument_to_pass(pig, tmp_path):
    (tmp_path / "hinted.py").write_text("def f(n: int): return n")
    with pytest.raises(PigError, match='Pass using="python3"'):
        pig.call(tmp_path / "hinted.py", "f", 3)


def test_a_dataframe_names_the_columns_for_the_check():
    @algebraic("double", rows=True)
    class paid:
        def initial(self, sales: pd.DataFrame):
            return (sales.price * sales.quantity).sum()

        def intermediate(self, states):
            return sum(states)

        def final(self, state):
            return state

    assert check_algebraic(paid, pd.DataFrame({"quantity": [3, 1, 5], "price": [2.0, 10.0, None]})) == 16.0
