"""Declared columns that come from `name=value` folders, from the files, or from both."""

import pytest

from pigunit_py import PigError

FORMS = {
    "jsonl": ("'loaders/jsonl.py'", '{{"n":{}}}', '{{"n":{},"year":{}}}'),
    "csv": ("'loaders/csv_file.py'", "n\n{}", "n,year\n{},{}"),
    "csv by position": ("'loaders/csv_file.py', 'by_position=true'", "a\n{}", "a,b\n{},{}"),
    "csv with no header": ("'loaders/csv_file.py', 'header=false'", "{}", "{},{}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_column_comes_from_the_folder_or_the_file(run_in, form):
    arguments, without_year, with_year = FORMS[form]
    files = {
        "in/a": with_year.format(1, 2011),
        "in/b": without_year.format(2),
        "in/old/raw/YEAR=2010/a": without_year.format(3),
        "in/year=2012/a": without_year.format(4),
        "in/year=__HIVE_DEFAULT_PARTITION__/a": without_year.format(5),
        "in/z": with_year.format(6, 2013),
        "deep/raw/year=2014/a": without_year.format(7),
        "year=unrelated/a": with_year.format(8, 2015),
    }
    locations = {"a": "in", "b": "in", "deep": "deep", "named": "in/year=2012", "own": "year=unrelated"}
    script = "".join(
        f"{alias} = LOAD '{location}' USING org.pigkit.Loader({arguments}) AS (n:int, year:int);"
        for alias, location in locations.items()
    )
    run = run_in(script + "early = FILTER b BY year < 2012;", files, "a", "early", "deep", "named", "own")
    assert run["a"] == [(1, 2011), (2, None), (3, 2010), (4, 2012), (5, None), (6, 2013)]
    assert run["early"] == [(1, 2011), (3, 2010)]
    assert (run["deep"], run["named"], run["own"]) == ([(7, 2014)], [(4, 2012)], [(8, 2015)])


def test_folders_are_unescaped_and_can_be_turned_off(jsonl):
    def site(data, **options):
        [row] = jsonl.load.rows(data, schema="site_id:chararray", path="SiteId=a%3Ab+c/f", **options)
        return row["site_id"]

    assert site(b"{}") == "a:b+c"
    assert site(b'{"site_id":null}') is None
    assert site(b"{}", partitions="") is None


def test_no_name_loses_a_column_or_a_row(run_in):
    folders = "Sales%20Region={}/_c0=2/order=3/年=4/月=5/_n=6/.x=7"
    files = {f"in/{folders.format(region)}/a": "n\n1" for region in ("north", "south")}
    load = "LOAD 'in' USING org.pigkit.Loader('loaders/csv_file.py'"
    script = f"""
        found = {load}); north = FILTER found BY sales_region == 'north';
        declared = {load}) AS (n:int, sales_region:chararray, c0:int, order_:int, column_5:int);
        given = {load}, 'partitions=sales_region:chararray, c0:long');
    """
    run = run_in(script, files, "north", "declared", "given")
    assert run["north"].columns == ["n", "sales_region", "c0", "order_", "column_4", "column_5", "n_2", "x"]
    assert run["north"] == [("1", "north", 2, 3, 4, 5, 6, 7)]
    assert run["declared"] == [(1, "north", 2, 3, 5), (1, "south", 2, 3, 5)]
    assert run["given"] == [("1", "north", 2), ("1", "south", 2)]


def test_a_partition_that_may_have_been_hidden_is_refused(run_in):
    files = {"in/year=2012/a": "n\n1", "in/_year=2011/a": "n\n2"}
    with pytest.raises(PigError, match=r"folders year=\.\.\. and _year=\.\.\., which may be hidden"):
        run_in("a = LOAD 'in' USING org.pigkit.Loader('loaders/csv_file.py');", files, "a")


def test_with_no_pig_a_partition_is_not_hidden_either(jsonl, tmp_path):
    (tmp_path / "_c0=1").mkdir()
    (tmp_path / "_c0=1/a").write_text("{}")
    assert list(jsonl.load.rows(tmp_path, schema="c0:int")) == [{"c0": 1}]
