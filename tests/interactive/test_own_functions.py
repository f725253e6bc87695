"""Functions that a program or a notebook defines, and that no file holds."""

from __future__ import annotations

import functools
import threading
from dataclasses import dataclass
from decimal import Decimal

import pytest

from pigunit_py import PigkitError

LOAD = "sales = LOAD 'sales.tsv' AS (fruit, sold);\n"


def test_a_programs_functions_bring_what_they_use(real):
    prices = {"pear": Decimal("0.50"), "apple": Decimal("0.25")}

    def bill(fruit: str, sold: int) -> Bill:
        return Bill(fruit, prices[fruit] * sold)

    script = LOAD + "bills = FOREACH sales GENERATE FLATTEN(bill(fruit, sold)); STORE bills INTO 'bills';"
    bills = real.run(script, functions=[bill])["bills"]
    assert bills.columns == ["bill::fruit", "bill::cost"]
    assert bills == [("pear", Decimal("4.50")), ("apple", Decimal("0.75")), ("apple", Decimal("1.00"))]


@dataclass
class Bill:
    fruit: str
    cost: Decimal


def test_a_cached_function_of_the_main_program_is_sent_whole(real):
    def factorial(n: int) -> int:
        return n * factorial(n - 1) if n else 1

    factorial.__module__ = "__main__"
    factorial = functools.cache(factorial)
    run = real.run(LOAD + "b = FOREACH sales GENERATE factorial(sold);", functions=[factorial])
    assert run["b"] == [362880, 6, 24]


def test_a_traceback_shows_the_programs_own_line(real):
    def broken(sold: int) -> int:
        return sold // 0

    with pytest.raises(PigkitError, match=r"test_own_functions.py.*in broken\n +return sold // 0") as raised:
        real.run(LOAD + "b = FOREACH sales GENERATE broken(sold);", functions=[broken], aliases=["b"])
    assert "pigkit/worker" not in str(raised.value)


def test_what_cannot_be_sent_is_refused(real):
    lock = threading.Lock()
    for functions, said in [
        ({"f": lambda: lock}, "Cannot send f to Pig: cannot pickle '_thread.lock'"),
        ([lambda: 1], "cannot call a function named '<lambda>'"),
        ([len], "len is neither a def"),
    ]:
        with pytest.raises(PigkitError, match=said):
            real.run(LOAD, functions=functions)
