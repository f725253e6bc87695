import json


def test_a_json_array_larger_than_a_split_loads_beside_json_lines(run_in):
    objects = [{"n": n} for n in range(3000)]
    files = {
        "in/array": "\ufeff\n" + json.dumps(objects, indent=1),
        "in/lines": "\n".join(map(json.dumps, objects)),
    }
    script = """
        SET mapreduce.input.fileinputformat.split.maxsize 20000; SET pig.splitCombination false;
        a = LOAD 'in' USING org.pigkit.Loader('loaders/jsonl.py') AS (n:int);
    """
    assert sorted(run_in(script, files, "a")["a"]) == sorted([(n,) for n in range(3000)] * 2)
