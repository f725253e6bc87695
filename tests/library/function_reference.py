"""Reads the library's docstrings. Run this file to rewrite docs/reference/functions.md from them."""

import inspect
import math
import re
import runpy
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "reference" / "functions.md"
MACROS = "scripts/macros.pig"
# What a file's examples take for granted.
PRELUDES = {
    "udfs/eval.py": "REGISTER '$PIGKIT/udfs/eval.py' USING python3 AS ev;",
    "udfs/filters.py": "REGISTER '$PIGKIT/udfs/filters.py' USING python3 AS f;",
    "udfs/algebraic.py": "REGISTER '$PIGKIT/udfs/algebraic.py' USING python3 AS agg;",
    "udfs/bags.py": "REGISTER '$PIGKIT/udfs/bags.py' USING python3 AS bags;",
    "udfs/windows.py": "REGISTER '$PIGKIT/udfs/windows.py' USING python3 AS w;",
    "udfs/similarity.py": "REGISTER '$PIGKIT/udfs/similarity.py' USING python3 AS sim;",
    MACROS: f"IMPORT '$PIGKIT/{MACROS}';",
}
INTRODUCTION = """\
# Library functions

<!-- Written by `python tests/library/function_reference.py`. Edit the docstrings, not this page. -->

[The library](library.md) says how to call these, and what they share.
In each example, the comments under a statement are its rows as `DUMP` prints them.
"""


@dataclass(frozen=True)
class Entry:
    file: str
    name: str
    parameters: str
    result: str
    doc: str

    @property
    def prose(self):
        return self.doc.partition("Example:\n")[0].strip()

    @property
    def example(self):
        return textwrap.dedent(self.doc.partition("Example:\n")[2]).strip()


def entries():
    return [entry for file in PRELUDES for entry in (_macros() if file == MACROS else _functions(file))]


def _functions(file):
    for name, function in runpy.run_path(str(ROOT / file)).items():
        if declared := getattr(function, "pigkit", None):
            if declared.kind == "Udf":
                parameters = [str(each) for each in inspect.signature(declared.target).parameters.values()]
            else:
                defaults = declared.signature.defaults
                parameters = [
                    "bag",
                    *(f"{name}={_shown(defaults[name])}" for name in declared.signature.names),
                ]
            result = "" if callable(declared.schema) else declared.schema
            yield Entry(file, name, ", ".join(parameters), result, inspect.cleandoc(function.__doc__))


def _shown(default):
    return "e" if default == math.e else repr(default)


def _macros():
    text = (ROOT / MACROS).read_text(encoding="utf-8")
    for comment, name, parameters in re.findall(r"/\*\*\n(.*?) \*/\nDEFINE (\w+)\((.*?)\)", text, re.DOTALL):
        yield Entry(MACROS, name, parameters, "", re.sub(r"(?m)^ \* ?", "", comment))


def page():
    found = {file: [] for file in PRELUDES}
    for entry in entries():
        found[entry.file].append(entry)
    lines = [INTRODUCTION.rstrip()]
    for file, held in found.items():
        lines.append(f"\n## {file}\n\n```pig\n{PRELUDES[file]}\n```")
        for entry in held:
            result = f" → `{entry.result}`" if entry.result else ""
            lines.append(f"\n### {entry.name}\n\n`{entry.name}({entry.parameters})`{result}\n")
            lines.append(f"{entry.prose}\n\n```pig\n{entry.example}\n```")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
