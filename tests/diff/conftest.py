import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from pigunit_py.cli import main


@pytest.fixture
def diff(tmp_path, monkeypatch):
    """Writes files, and runs `pigkit diff` beside them. A dict of columns becomes a Parquet file."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, dict):
                parquet.write_table(pa.table(content), tmp_path / name, row_group_size=20)
            else:
                (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = arguments if arguments and arguments[0][0] != "-" else (*list(files)[:2], *arguments)
        done = CliRunner().invoke(main, ["diff", *arguments])
        return done.exit_code, done.stdout if done.exit_code < 2 else done.stderr

    return run
