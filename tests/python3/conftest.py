import textwrap

import pytest


@pytest.fixture
def python3(pig, tmp_path):
    """Runs Pig Latin with a file of Python, and any others, registered as `py`."""

    def run(source, script, files=(), **options):
        header = "from pigkit import *\n"
        for name, text in {"f.py": header + textwrap.dedent(source), **dict(files)}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text), encoding="utf-8")
        return pig.run(f"REGISTER 'f.py' USING python3 AS py;\n{script}", folder=tmp_path, **options)

    return run
