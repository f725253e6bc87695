"""%%pig, and the notebook that the project ships."""

import json
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import nbclient
import nbformat
import pandas as pd
import pyarrow
import pytest
from IPython.core.compilerop import CachingCompiler

from pigunit_py.interactive.cells import Notebook
from pigunit_py.interactive.magic import CellError, PigMagic
from pigunit_py.runtime.own_files import DATA

NOTEBOOK = Path(__file__).resolve().parents[2] / "docs" / "guide" / "weather.ipynb"
LOAD = "sales = LOAD 'sales.tsv' AS (fruit:chararray, sold:int);\n"


@pytest.fixture
def variables():
    return {}


@pytest.fixture
def cell(real, variables):
    magic = PigMagic(SimpleNamespace(user_ns=variables), real)
    return lambda text, options="": magic.run(options, text)


def test_an_alias_keeps_the_values_that_its_cell_had(cell, variables):
    variables.update(least=3, label="it's $5")
    cell(LOAD + "many = FILTER sales BY sold > $least;", "-n 0")
    variables["least"] = 8
    shown = cell("both = FOREACH many GENERATE sold, $least, '$label';\nDUMP both;")
    assert shown.rows == [(9, 8, "it's $5"), (4, 8, "it's $5")]


def test_an_edited_default_takes_effect_and_a_variable_overrides_it(cell, variables):
    cell(f"%default n 1\n{LOAD}old = FOREACH sales GENERATE $n AS old;", "-n 0")
    edited = "%default n 2\nnew = FOREACH old GENERATE old, $n;"
    assert cell(edited).rows[0] == (1, 2)
    variables["n"] = 3
    assert cell(edited).rows[0] == (1, 3)


FUNCTIONS = """
from dataclasses import dataclass
from pigkit import algebraic
@dataclass(frozen=True, slots=True, order=True)
class State:
    most: int
def scaled(sold: int) -> int:
    return sold * 12 // divisor
@algebraic()
class most:
    def initial(self, numbers): return State(max(numbers))
    def intermediate(self, states): return max(states)
    def final(self, state) -> int: return state.most
"""


def test_a_cell_calls_the_notebooks_functions_as_they_now_are(cell, variables):
    variables.update(__name__="__main__", divisor=1)
    exec(compile(FUNCTIONS, CachingCompiler().cache(FUNCTIONS), "exec"), variables)
    cell(LOAD + "many = FOREACH sales GENERATE scaled(sold);", "-n 0")
    variables["divisor"] = 2
    assert cell("top = FOREACH (GROUP many ALL) GENERATE most(many.scaled);").rows == [(54,)]
    variables["divisor"] = 0
    with pytest.raises(CellError, match=r"scaled: Zero.*\n.*\n.*in scaled\n +return sold(?s:.*)were \(9\)"):
        cell("DUMP many;")


@pytest.mark.parametrize("make", [pd.DataFrame, pyarrow.table])
def test_an_ordinary_tables_names_and_times_change_as_a_files_do(cell, variables, make):
    times = pd.to_datetime(["1969-12-31 23:59:59.123456789"])
    columns = {
        "Order ID": [7],
        "order id": [8],
        "end": times,
        "userId": ["a"],
        "2024": times - times.floor("s"),
    }
    variables["orders"] = make(columns)
    shown = cell(
        "out = FOREACH orders GENERATE order_id, order_id_2, end_, userId, column_2024;", "-i orders"
    )
    assert shown.rows == [(7, 8, datetime(1969, 12, 31, 23, 59, 59, 123000, UTC), "a", 123)]


def test_data_frames_go_in_and_come_out(cell, variables):
    variables["prices"] = pd.DataFrame({"fruit": ["pear"], "cents": [50]})
    variables["rows"] = [("pear", 2)]
    cell(LOAD, "-n 0 -i prices -i sales=rows")
    variables["prices"].loc[0, "cents"] = 0
    cell(
        "paid = FOREACH (JOIN sales BY fruit, prices BY fruit) GENERATE sales::fruit, sold * cents AS c;",
        "-o paid",
    )
    assert variables["paid"].to_dict("list") == {"fruit": ["pear"], "c": [100]}


def test_a_store_happens_once_even_inside_a_macro(cell, files):
    saving = "DEFINE save(rows) RETURNS same { $same = FILTER $rows BY true; STORE $same INTO 'saved'; };\n"
    cell(saving + LOAD + "same = save(sales);\nSTORE sales INTO 'out';\nsh echo once >> diary.txt")
    shutil.rmtree("saved")
    before = files()
    assert cell("STORE same INTO 'again'; DUMP same;").total == 3
    assert {name: data for name, data in files().items() if not name.startswith("again")} == before
    assert Path("again/part-m-00000").read_text() == Path("sales.tsv").read_text()
    with pytest.raises(CellError, match=r"^line 2: .*exists\n.*add --overwrite"):
        cell("STORE same INTO 'again';")


def test_a_failure_gives_its_line_and_forgets_the_cell(cell):
    cell(LOAD + "later = FOREACH sales GENERATE price;", "-n 0")
    with pytest.raises(CellError) as failure:
        cell("-- a comment\nsales = FOREACH sales GENERATE colour;")
    assert failure.value._render_traceback_()[0].startswith("line 3: Invalid field projection")
    with pytest.raises(CellError, match=r"^an earlier cell's `later = FOREACH"):
        cell("DUMP later;")
    assert cell("DUMP sales;").total == 3


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ("", "STORE a INTO '$OUTPUT';", "no variable OUTPUT"),
        ("-i price", "", "Did you mean 'prices'"),
        ("", "a = LIMIT b $prices;", "'prices' must be text or a number"),
        ("--output", "", "usage: %%pig"),
    ],
)
def test_mistakes_are_named(cell, variables, options, text, words):
    variables["prices"] = pd.DataFrame({"cents": [50]})
    with pytest.raises(CellError, match=words):
        cell(text, options)


def test_only_the_statements_that_a_cell_needs_are_repeated(real):
    notebook = Notebook(real.session.parse)
    first = "REGISTER 'u.jar'\n%declare X `date`\nDEFINE m(x) RETURNS y { $y = LIMIT $x 1; };\n"
    first += "a = LOAD 'a'; gone = LOAD '$X'; SPLIT a INTO b IF true, c OTHERWISE; rmf out;\nd = m(b);"
    for text in [first, first, "d = FOREACH d { e = LIMIT z 1; GENERATE e; }"]:
        notebook.remember(notebook.prepare(text, {}, {}, []))
    assert notebook.prepare("f = LIMIT @ 1;", {}, {}, []).earlier_lines[:-1] == [
        "DEFINE m(x) RETURNS y { $y = LIMIT $x 1; };",
        "REGISTER 'u.jar';",
        "a = LOAD 'a';",
        "SPLIT a INTO b IF true, c OTHERWISE;",
        "d = m(b);",
        "d = FOREACH d { e = LIMIT z 1; GENERATE e; };",
    ]


def test_the_weather_notebook_runs_and_plots(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    mistake = nbformat.v4.new_code_cell("%%pig\nx = FOREACH days GENERATE colour;")
    mistake.metadata.tags = ["raises-exception"]
    notebook.cells.append(mistake)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
    assert "<td" in json.dumps(outputs)
    assert mistake.outputs[-1].traceback[0].startswith("line 2: Invalid field projection")
    # The sample's columns: the date is the third, and the lowest temperature, in °F, the nineteenth.
    days = [line.split() for line in (DATA / "scripts/samples/climates.op").read_text().splitlines()[1:]]
    in_winter = sum(day[2][4:6] in ("12", "01", "02") and float(day[18].rstrip("*")) < 32 for day in days)
    texts = "\n".join(output["data"]["text/plain"] for output in outputs if "data" in output)
    assert re.search(rf"^Dec-Feb +{in_winter}$", texts, re.MULTILINE)
