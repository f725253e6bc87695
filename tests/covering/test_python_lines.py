"""`pytest --cov` for Python 3 that runs inside Pig. The lines marked `# missed` are those that never run."""

import json

import coverage  # noqa: F401  # pytester forgets what an inner run imports, and a tracer loads only once
import pytest

CODE = {
    "code/functions.py": """from pigkit import outputSchema
import helper

@outputSchema('sign:int')
def sign(n):
    if n == 13:
        raise ValueError('unlucky')
    if n < 0:
        return -1  # missed
    return helper.one()
""",
    "code/helper.py": """def one():
    return 1

def two():
    return 2  # missed
""",
    "code/formats.py": """from pigkit import loader, storer

@loader('n:int')
def load(source):
    for line in source:
        if line == b'x':
            continue  # missed
        yield (int(line),)

@storer()
def store(rows):
    for row in rows:
        yield '%s\\n' % row[0]
""",
    "code/folds.py": """from pigkit import algebraic

@algebraic('total:long')
class Total:
    def initial(self, values):
        return sum(values)

    def intermediate(self, states):
        return sum(states)

    def final(self, state):
        return state
""",
    "elsewhere/unwanted.py": "import pigkit\n@pigkit.outputSchema('n:int')\ndef same(n): return n\n",
    "job.pig": """REGISTER '$PIGKIT/pigkit.jar';
        REGISTER 'code/functions.py' USING python3 AS f;
        REGISTER 'elsewhere/unwanted.py' USING python3 AS other;
        a = LOAD '$INPUT' USING org.pigkit.Loader('code/formats.py');
        b = FOREACH a GENERATE f.sign(other.same(n));
        STORE b INTO '$OUTPUT' USING org.pigkit.Storer('code/formats.py');""",
    "t/case.toml": "script = '../job.pig'",
    "t/input": "1\n2\n",
    "t/output": "1\n1\n",
    "test_error.py": """import pytest
def test(pig):
    with pytest.raises(Exception, match='unlucky'):
        pig.call('code/functions.py', 'sign', 13, using='python3')
    assert pig.check_algebraic('code/folds.py', 'Total', [(1,), (2,)], using='python3') == 3
""",
}


@pytest.mark.parametrize("flags", [[], ["--cov-branch"]])
def test_functions_loaders_and_storers_count(inner_pytest, flags):
    result = inner_pytest("--cov=code", "--cov-report=json:c.json", *flags, files=CODE)
    result.assert_outcomes(passed=2)
    files = json.loads((inner_pytest.path / "c.json").read_text())["files"]
    assert {name: file["missing_lines"] for name, file in files.items()} == {
        name: [number for number, line in enumerate(text.splitlines(), 1) if line.endswith("# missed")]
        for name, text in CODE.items()
        if name.startswith("code/")
    }
    if flags:
        missing = {name: file["missing_branches"] for name, file in files.items()}
        assert missing == {
            "code/functions.py": [[8, 9]],
            "code/helper.py": [],
            "code/folds.py": [],
            "code/formats.py": [[6, 7]],
        }
