import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.script import misspelling

SCRIPT = "%default LIMIT 1\nb = LIMIT a $LIMIT; -- run daily\n"


def is_refused(script, names, **options):
    try:
        misspelling.check(Job(script=script, params=dict.fromkeys(names.split(), "2"), **options), "params")
    except PigkitError:
        return True
    return False


@pytest.mark.parametrize(
    ("name", "slips", "others"),
    [
        ("MIN_AGE", "min_age MINAGE MIN_AEG MIN_AG MIN_AGES MIN_AFE", "MAX_AGE MIN_AGE2 AGE MIN"),
        ("DAY1", "day1 DYA1", "DAY2 DAY DAY12"),
        ("COL_A_MIN", "col_a_min", "COL_B_MIN COL_MIN"),
        ("DATE", "DAET", "RATE DATA"),
        ("N", "n", "M NN"),
    ],
)
def test_a_slip_is_told_from_another_name(name, slips, others):
    script = SCRIPT.replace("LIMIT 1", f"{name} 1").replace("$LIMIT", f"${name}")
    assert [each for each in f"{slips} {others}".split() if is_refused(script, each)] == slips.split()


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("IMPORT 'plain.pig';", True),
        ("IMPORT 'loop.pig';", True),
        ("exec;\nexec\nrun plain.pig", True),
        ("IMPORT 'uses.pig';", False),
        ("IMPORT 'outer.pig';", False),
        ("exec -param X=1 uses.pig", False),
        ("a = LOAD 'x'; run uses.pig;", False),
        ("run -param_file more plain.pig", False),
        ("IMPORT '$MACROS';", False),
        ("%declare X '${LIMITS}'", False),
    ],
)
def test_other_files_may_use_the_name(tmp_path, line, refused):
    files = {"plain": "", "uses": "$LIMITS", "outer": "import 'uses.pig';", "loop": "import 'loop.pig';"}
    for name, text in files.items():
        (tmp_path / f"{name}.pig").write_text(text)
    assert is_refused(SCRIPT + line, "LIMITS", folders=[tmp_path]) == refused


def test_a_name_is_no_slip_if_the_other_is_set_or_anything_could_use_it(tmp_path):
    assert not is_refused(SCRIPT, "LIMIT LIMITS")
    assert not is_refused(SCRIPT, "LIMITS", given={"a": "a = LOAD '$LIMITS';"})
    for text in ("LIMIT = 3", "X = $LIMITS"):
        (tmp_path / "more").write_text(text)
        assert not is_refused(SCRIPT, "LIMITS", param_files=[tmp_path / "more"])
    (tmp_path / "job.py").write_text(f"Pig.compile({SCRIPT!r})")
    assert not is_refused(tmp_path / "job.py", "LIMITS")


def test_the_fixture_refuses_a_slip(pig):
    with pytest.raises(PigkitError, match=r"params: .*'limit'.*Did you mean 'LIMIT'"):
        pig.run(SCRIPT, params={"limit": 2})
