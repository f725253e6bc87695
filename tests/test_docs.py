"""Runs the examples of each page, in order, in an empty folder.

A fence marked `file=NAME` is written there. A `console` fence holds `$ command` lines, each followed by what
it prints on stdout, where `...` stands for anything; in one marked `console fails`, the last command must
fail. At the end, the triples and test_*.py files that the page wrote must pass.
"""

import doctest
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FENCE = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
RUN_BY_PYTEST = re.compile(r"script\.pig|case\.toml|test_\w+\.py")


def examples(page):
    """The words that mark each example's fence, and its text."""
    fences = FENCE.findall(page.read_text(encoding="utf-8"))
    return [
        (marks.split(), textwrap.dedent(text) if indent else text)
        for indent, _, marks, text in fences
        if "file=" in marks or marks.startswith("console")
    ]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, inner_pytest):
    written, ran_commands = [], False
    for marks, text in examples(page):
        if name := next((mark.removeprefix("file=") for mark in marks if mark.startswith("file=")), None):
            written.append(inner_pytest.path / name)
            written[-1].parent.mkdir(parents=True, exist_ok=True)
            written[-1].write_text(text, encoding="utf-8")
        else:
            run_console(text, inner_pytest.path, last_fails="fails" in marks)
            ran_commands = True
    if any(RUN_BY_PYTEST.fullmatch(path.name) for path in written):
        assert inner_pytest("--import-mode=importlib", "-o", "pythonpath=.").ret == pytest.ExitCode.OK
    else:
        has_code = any(path.suffix in (".py", ".pig") for path in written)
        assert ran_commands or not has_code, "nothing runs this page's files"


def run_console(text, folder, last_fails):
    commands = COMMAND.findall(text)
    assert commands, f"no line starts with '$ ' in:\n{text}"
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for number, (command, printed) in enumerate(commands, 1):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=300
        )
        said = f"$ {command}\n{done.stdout}{done.stderr}"
        assert bool(done.returncode) == (last_fails and number == len(commands)), said
        leeway = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(printed, done.stdout, leeway), said
