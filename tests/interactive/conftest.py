import shutil

import pytest

from pigunit_py import Pig

SALES = "pear\t9\napple\t3\napple\t4\n"


@pytest.fixture(scope="session")
def warm(tmp_path_factory):
    """One Pig() for all these tests, in a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("analyst") / "données d'été"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        pig = Pig()
    with pig:
        yield pig, folder


@pytest.fixture
def real(warm, monkeypatch):
    """That Pig(), in a working folder that holds only sales.tsv."""
    pig, folder = warm
    monkeypatch.chdir(folder)
    for entry in folder.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    (folder / "sales.tsv").write_text(SALES)
    return pig


@pytest.fixture
def files(warm):
    """Gives the working folder's present content."""
    folder = warm[1]
    return lambda: {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }
