"""Makes the files of small triples, for an inner pytest to run."""

import re

LOAD = "a = LOAD '$INPUT' AS (name:chararray, n:double);\n"
STORE = "STORE a INTO '$OUTPUT';\n"
INPUT = "bo\t2\nann\t1\n"
OUTPUT = "ann\t1.0\nbo\t2.0\n"


def triple(name="t", **changes):
    """A passing triple's files. In a keyword, `__` stands for `/` and `_` for `.`; None removes a file."""
    files = {"script_pig": LOAD + STORE, "input__rows": INPUT, "output": OUTPUT} | changes
    paths = {key: re.sub(r"(?<!/)_", ".", key.replace("__", "/")) for key in files}
    return {f"{name}/{paths[key]}": text for key, text in files.items() if text is not None}


def verdicts(inner_pytest, triples, *arguments):
    """The failure of each triple by its name; '' for one that passes."""
    files = {
        path: text for name, changes in triples.items() for path, text in triple(name, **changes).items()
    }
    reports = inner_pytest(*arguments, files=files).reprec.getreports("pytest_runtest_logreport")
    return {report.head_line: report.longreprtext for report in reports if report.when == "call"}
