from pigunit_py.model import Measuring

DATABASE = """public class Database extends org.apache.pig.builtin.PigStorage {
    public org.apache.hadoop.mapreduce.OutputFormat getOutputFormat() {
        return new org.apache.hadoop.mapreduce.lib.output.NullOutputFormat();
    }
    public void putNext(org.apache.pig.data.Tuple row) {
        System.out.println("inserted " + row);
    }
}"""


def test_the_run_that_measures_coverage_writes_to_no_database(run, java_jar):
    script = f"REGISTER {java_jar('Database', DATABASE)}; a = LOAD 'in'; STORE a INTO 'x' USING Database();"
    options = {"files": {"in": "1\n2\n"}, "allow": ["storers"]}
    assert run(script, **options).stdout.count("inserted") == 2
    measured = run(script, measuring=Measuring(may_drop_results=False, note=list), **options)
    assert "inserted" not in measured.stdout
    (launch,) = measured.measured["launches"]
    assert [counts[0] for at, counts in launch["counts"] if launch["records"][at]["class"] == "Load"] == [2]
