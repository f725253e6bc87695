"""`--requirements`, with wheels that the tests write, so that uv needs no network."""

import os
import platform
import sys
import zipfile
from pathlib import Path

import pytest

from pigkit.failures import PlainError
from pigkit.worker import packages as in_worker
from pigunit_py.errors import PigkitError
from pigunit_py.runtime.packages import Requirements

VERSION = "{}.{}".format(*sys.version_info)
MACHINE = platform.machine()
JOB = {
    "requirements.txt": "--no-index\n--find-links wheels\npacked\n",
    "word.txt": "word",
    "f.py": """
import packed
from pigkit import data_file, loader, outputSchema, storer

WORD = open(data_file("word.txt")).read()

@loader("text:chararray")
def load(source):
    yield (f"{WORD} {packed.TAG}",)

@outputSchema("chararray")
def add(text):
    return f"{text} {packed.TAG}"

@storer(suffix=".txt")
def store(rows):
    yield from (f"{text} {packed.TAG} {WORD}" for text, in rows)
""",
    "job.pig": """REGISTER 'f.py' USING python3 AS f;
        a = LOAD 'rows.tsv' USING org.pigkit.Loader('f.py');
        STORE (FOREACH a GENERATE f.add(text)) INTO 'out' USING org.pigkit.Storer('f.py');""",
}


def write_wheel(folder, tag="py3-none-any", package="packed", needs=()):
    metadata = ["Metadata-Version: 2.1", f"Name: {package}", "Version: 1"]
    files = {
        f"{package}.py": f"TAG = {tag!r}\n",
        f"{package}-1.dist-info/METADATA": "\n".join(metadata + [f"Requires-Dist: {each}" for each in needs]),
        f"{package}-1.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{package}-1.dist-info/RECORD": "",
    }
    (folder / "wheels").mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"wheels/{package}-1-{tag}.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


def stored(project, done):
    assert done.returncode == 0, done.stderr
    return (project.folder / "out/part-m-00000.txt").read_text().split()


def test_an_export_brings_its_packages_to_functions_loaders_and_storers(project, tmp_path):
    project.write(JOB)
    write_wheel(project.folder)
    assert project.pigkit("export", tmp_path, "--requirements", "requirements.txt").returncode == 0
    done = project.pigkit("run", "job.pig", f"-pPIGKIT={tmp_path}")
    assert stored(project, done) == ["word", *["py3-none-any"] * 3, "word"]
    assert list(project.temporary.iterdir()) == []


@pytest.mark.usefixtures("docker")
def test_a_container_gets_the_wheel_for_its_own_python(project):
    project.write(JOB)
    fitting = f"cp311-cp311-manylinux_2_28_{MACHINE}"
    for tag in (fitting, f"cp311-cp311-manylinux_2_39_{MACHINE}", f"cp312-cp312-manylinux_2_28_{MACHINE}"):
        write_wheel(project.folder, tag)
    done = project.pigkit("run", "--docker", "job.pig", PIGKIT_REQUIREMENTS="requirements.txt")
    assert stored(project, done) == ["word", *[fitting] * 3, "word"]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIGKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


def test_packs_for_other_nodes_once_until_an_included_file_changes(here, capsys):
    theirs = "cp39-cp39-manylinux2014_aarch64"
    for tag in (theirs, "py3-none-any", "cp39-cp39-manylinux_2_28_aarch64"):
        write_wheel(here, tag)
    Path("all.txt").write_text("-r some.txt  # as Windows saves it\r\n", encoding="utf-16")
    Path("some.txt").write_text(JOB["requirements.txt"])
    wanted = Requirements(Path("all.txt"), "3.9", "manylinux_2_26_aarch64")
    packed = wanted.zip_for_nodes(sys.executable)
    assert theirs.encode() in zipfile.ZipFile(packed).read("packed.py")
    assert wanted.zip_for_nodes(sys.executable) == packed
    assert capsys.readouterr().err.count("Installing") == 1
    with pytest.raises(PlainError, match=f"they are for Python 3.9. Pack them with --node-python {VERSION}"):
        in_worker.use(str(wanted.folder_for_nodes(sys.executable)))

    Path("some.txt").write_text("--no-index\nabsent\n")
    with pytest.raises(PigkitError, match=r"(?s)Cannot install all.txt for Python 3.9 on many.*absent"):
        wanted.zip_for_nodes(sys.executable)


def test_dependencies_are_those_of_the_nodes_python_and_machine(here):
    needs = {
        "old": 'python_version < "3.10"',
        "new": 'python_version >= "3.10"',
        "arm": 'platform_machine == "aarch64"',
        "intel": 'platform_machine == "x86_64"',
    }
    write_wheel(here, needs=[f"{name}; {marker}" for name, marker in needs.items()])
    for name in needs:
        write_wheel(here, package=name)
    Path("all.txt").write_text(JOB["requirements.txt"])
    folder = Requirements(Path("all.txt"), "3.9", "manylinux_2_28_aarch64").folder_for_nodes(sys.executable)
    assert {file.stem for file in folder.glob("*.py")} == {"packed", "old", "arm"}


def test_bytecode_stays_valid_whatever_time_its_source_gets(here):
    write_wheel(here)
    Path("all.txt").write_text(JOB["requirements.txt"])
    (compiled,) = Requirements(Path("all.txt")).folder(sys.executable).rglob("packed.*.pyc")
    assert compiled.read_bytes()[4] == 0b11  # PEP 552: by hash, and checked


@pytest.mark.parametrize(
    ("tags", "fits"),
    [
        ("manylinux_2_5_{}", True),
        ("manylinux2014_{}", True),
        ("linux_{}", True),
        ("manylinux_2_999_{} manylinux_2_17_{}", True),
        ("manylinux_2_999_{}", False),
        ("manylinux_2_17_s390x", False),
        ("musllinux_1_2_{}", False),
        ("macosx_11_0_{} macosx_11_0_universal2", False),
    ],
)
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the cases are for Linux with glibc")
def test_a_worker_refuses_wheels_for_another_machine(here, tags, fits):
    (here / in_worker.MANIFEST).write_text(f"{VERSION}\nfast-1 {tags.replace('{}', MACHINE)}")
    if fits:
        in_worker.use(str(here))
    else:
        own = f"manylinux_{platform.libc_ver()[1].replace('.', '_')}_{MACHINE}"
        with pytest.raises(PlainError, match=rf"fast-1 is built for .* --node-platform {own}$"):
            in_worker.use(str(here))
    assert (str(here) in sys.path) == fits


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("-e .", "line 2: pigkit would not notice"),
        ("./mine[extra]", "line 2: pigkit would not notice"),
        ("mine @ file://{}/mine", "line 2: pigkit would not notice"),
        ("-r all.txt", "includes itself"),
        ("--constraint=absent.txt", "absent.txt: No such file"),
    ],
)
def test_refuses_what_it_cannot_keep_up_to_date(here, line, said):
    os.mkdir("mine")
    Path("all.txt").write_text(f"# first\n{line.format(here)}\n")
    with pytest.raises(PigkitError, match=said):
        Requirements(Path("all.txt")).folder(sys.executable)
