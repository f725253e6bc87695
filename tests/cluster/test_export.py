import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pigunit_py.cli import main
from pigunit_py.runtime import jars, java, library, stack
from pigunit_py.runtime.export import RECORD

CHECKOUT = Path(__file__).resolve().parents[2]


def export(folder, *options):
    return CliRunner().invoke(main, ["export", str(folder), *options])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "pigkit"
    assert export(folder).exit_code == 0
    return folder


def test_a_stock_pig_runs_a_job_from_another_folder(exported, tmp_path):
    """Nothing of pigkit's starts this Pig, and its Python has no pigkit installed."""
    class_path = os.pathsep.join(map(str, jars.fetch(stack.DEFAULT)))
    command = [
        java.bundled(),
        "-XX:TieredStopAtLevel=1",
        "-cp",
        class_path,
        "org.apache.pig.Main",
        "-x",
        "local",
    ]
    command += ["-p", f"PIGKIT={exported}", "-p", "OUTPUT=out", exported / "scripts/monthly_temperatures.pig"]
    path = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.defpath])
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    expected = (CHECKOUT / "tests/triples/monthly_temperatures/output").read_text()
    assert (tmp_path / "out/part-r-00000").read_text() == expected


def test_each_loader_is_one_file_that_needs_only_python(exported, tmp_path):
    def alone(name, *arguments):
        program = shutil.copy(exported / "standalone" / f"{name}.pyz", tmp_path)
        return subprocess.check_output([sys.executable, "-IS", program, *arguments], cwd=tmp_path, text=True)

    loaders = [path.stem for path in (CHECKOUT / "loaders").glob("*.py") if path.stem != "spreadsheet"]
    assert sorted(path.stem for path in (exported / "standalone").iterdir()) == sorted(loaders)
    for name in loaders:
        assert alone(name, "--help").startswith(f"usage: {name}.pyz")
    rows = alone(
        "gsod", "columns=station,temperature_c", CHECKOUT / "scripts/samples/gsod/900010-99999-2012.op"
    )
    assert rows.startswith("900010-99999\t-5.0\n900010-99999\t5.0\n")  # 23 °F and 41 °F


def test_keeps_the_users_own_files(tmp_path):
    (tmp_path / "udfs").mkdir()
    (tmp_path / "udfs/mine.py").write_text("mine")
    assert export(tmp_path).exit_code == export(tmp_path).exit_code == 0
    assert (tmp_path / "udfs/mine.py").read_text() == "mine"
    assert (tmp_path / "udfs/eval.py").read_bytes() == (CHECKOUT / "udfs/eval.py").read_bytes()


@pytest.mark.parametrize("exported_before", [False, True])
def test_replaces_a_users_file_only_by_force(tmp_path, exported_before):
    if exported_before:
        export(tmp_path)
    (tmp_path / "udfs").mkdir(exist_ok=True)
    (tmp_path / "udfs/eval.py").write_text("mine")
    before = files_in(tmp_path)
    refused = export(tmp_path)
    assert refused.exit_code == 1
    assert "  udfs/eval.py\n" in refused.output
    assert files_in(tmp_path) == before
    assert export(tmp_path, "--force").exit_code == 0
    assert (tmp_path / "udfs/eval.py").read_text() != "mine"


def test_updates_an_older_export(tmp_path, monkeypatch):
    older = tmp_path / "older.py"
    older.write_text("older")
    library.build()
    sources = library.sources() | dict.fromkeys(["udfs/eval.py", "udfs/gone.py", "udfs/edited.py"], older)
    with monkeypatch.context() as patch:
        patch.setattr(library, "sources", lambda: sources)
        export(tmp_path / "out")
    (tmp_path / "out/udfs/edited.py").write_text("mine")
    assert export(tmp_path / "out").exit_code == 0
    assert (tmp_path / "out/udfs/eval.py").read_text() != "older"
    assert not (tmp_path / "out/udfs/gone.py").exists()
    assert (tmp_path / "out/udfs/edited.py").read_text() == "mine"


def test_deletes_nothing_outside_the_folder(exported, tmp_path):
    shutil.copy(exported / "udfs/eval.py", tmp_path / "outside.py")
    checksum = json.loads((exported / RECORD).read_text())["udfs/eval.py"]
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / RECORD).write_text(json.dumps({"../outside.py": checksum}))
    assert export(tmp_path / "out").exit_code == 0
    assert (tmp_path / "outside.py").exists()


def test_refuses_a_file_where_it_needs_a_folder(tmp_path):
    (tmp_path / "udfs").write_text("mine")
    assert "udfs is a file" in export(tmp_path, "--force").output
    assert list(tmp_path.iterdir()) == [tmp_path / "udfs"]


def test_says_how_to_use_a_folder_with_a_space(tmp_path):
    assert f"ln -s '{tmp_path}/my café'" in export(tmp_path / "my café").output
