"""A worked port. The triple in daily/ specifies it in SQL and in PySpark, and catches their slips."""

from pathlib import Path

import duckdb
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")

SQL = Path(__file__).with_name("daily.sql").read_text()
PYSPARK = Path(__file__).with_name("daily_spark.py").read_text()
COUNTS_NULLS = r"1 changed[\s\S]*expected +'pig' +2 +7.5\n +actual +'pig' +3 "
KEEPS_EMPTY_BAGS = r"1 extra[\s\S]*extra +null +1 +40.0"


@pytest.fixture
def triple(pig):
    return pig.triple("daily")


@pytest.fixture(scope="module")
def spark(java_home):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("JAVA_HOME", java_home(17))
        environment.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "1",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        }
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


def check_sql(triple, sql):
    with duckdb.connect() as database:
        database.register("visits", triple.given["visits"].to_arrow())
        triple.check({"totals": database.sql(sql, params=triple.params)})


def check_pyspark(triple, spark, code):
    names = {}
    exec(code, names)
    visits = spark.createDataFrame(triple.given["visits"].to_arrow())
    triple.check({"totals": names["daily"](visits, **triple.params)})


def test_sql(triple):
    check_sql(triple, SQL)


def test_pyspark(triple, spark):
    check_pyspark(triple, spark, PYSPARK)


def test_spark_also_takes_the_rows_from_pandas(triple, spark):
    visits = spark.createDataFrame(triple.given["visits"].to_pandas())
    assert [tuple(row)[:3] for row in visits.collect()] == [row[:3] for row in triple.given["visits"]]


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        ("count(who)", "count(*)", COUNTS_NULLS),
        (
            "CROSS JOIN unnest(tags) AS items(item)",
            "LEFT JOIN unnest(tags) AS items(item) ON true",
            KEEPS_EMPTY_BAGS,
        ),
        (" DESC", "", "wrong order"),
    ],
    ids=["counts nulls", "keeps empty bags", "sorts upwards"],
)
def test_a_slip_in_sql_is_caught(triple, right, wrong, report):
    with pytest.raises(AssertionError, match=report):
        check_sql(triple, SQL.replace(right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [('count("who")', 'count("*")', COUNTS_NULLS), ("explode", "explode_outer", KEEPS_EMPTY_BAGS)],
    ids=["counts nulls", "keeps empty bags"],
)
def test_a_slip_in_pyspark_is_caught(triple, spark, right, wrong, report):
    with pytest.raises(AssertionError, match=report):
        check_pyspark(triple, spark, PYSPARK.replace(right, wrong))
