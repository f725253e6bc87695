"""A cluster's nodes may differ in their Python, so a text must be read alike on each."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pigkit.library.mail.headers import decode_words
from pigkit.library.text.encoding import from_base64
from pigkit.values.times import parse_datetime


def printed_by(python, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.check_output([python, *arguments], env=environment, text=True).splitlines()


def test_the_library_adds_one_value_after_another():
    code = (
        "from pigkit.library.statistics.means import *; from pigkit.library.clustering.points import total\n"
        "tenths = [0.1] * 10\n"
        "print(*WeightedMean().initial(tenths, [1] * 10), *VectorMean().initial(tenths), *total(zip(tenths)))"
    )
    printed = printed_by(os.environ.get("PIGKIT_PYTHON", sys.executable), "-c", code)
    assert printed == [
        "10.0 {0} 10 {0} {0}".format(0.1 + 0.1 + 0.1 + 0.1 + 0.1 + 0.1 + 0.1 + 0.1 + 0.1 + 0.1)
    ]


@pytest.mark.skipif("PIGKIT_PYTHON" not in os.environ, reason="PIGKIT_PYTHON names no other Python")
def test_another_python_reads_odd_texts_alike():
    script = Path(__file__).with_name("read_odd_texts.py")
    here, there = printed_by(sys.executable, script), printed_by(os.environ["PIGKIT_PYTHON"], script)
    assert len(here) == len(there) > 9000
    assert [pair for pair in zip(here, there) if pair[0] != pair[1]][:5] == []


def test_there_is_no_hour_24():
    with pytest.raises(ValueError, match="no such time of day"):
        parse_datetime("2012-01-06T24:00:00")


def test_padding_in_the_middle_of_base64():
    assert decode_words("=?utf-8?b?w6k=w6k=?=") == "éé"
    with pytest.warns(UserWarning, match="cannot decode"):
        assert from_base64("w6k=w6kA", False) is None
