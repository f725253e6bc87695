"""The users' files that the topic `python3` times. No part of pigkit was tuned to them."""

# One source for Jython, streaming_python and Python 3. java/Scalars.java has the same functions.
SCALARS = r"""
import re

ORDER = re.compile(r"\b[A-Z]{2}-[0-9]{4}\b")

@outputSchema("slug:chararray")
def slug(title):
    return None if title is None else "-".join(title.lower().split(" "))

@outputSchema("digit:int")
def check_digit(code):
    if code is None:
        return None
    total = 0
    for place, digit in enumerate(code):
        total += int(digit) * (3 if place % 2 == 0 else 1)
    return -total % 10

@outputSchema("found:boolean")
def mentions_order(note):
    return note is not None and ORDER.search(note) is not None

@outputSchema("payment:double")
def monthly_payment(amount, percent, months):
    if amount is None or percent is None or months is None:
        return None
    rate = percent / 1200
    return amount * rate / (1 - (1 + rate) ** -months)

@outputSchema("leap:boolean")
def is_leap_year(year):
    return year is not None and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
"""

MODEL = {
    "python3": """
import joblib
import numpy as np
from pigkit import data_file, outputSchema

MODEL = joblib.load(data_file("model.joblib"))

@outputSchema("risk:double", batch=True)
def risk(age: np.ndarray, income: np.ndarray):
    return MODEL.predict_proba(np.column_stack([age, income]))[:, 1]
""",
    "streaming_python": """
import joblib
from pig_util import outputSchema

MODEL = joblib.load("model.joblib")

@outputSchema("risk:double")
def risk(age, income):
    return float(MODEL.predict_proba([[age, income]])[0, 1])
""",
}

MEAN = """
from pigkit import algebraic

@algebraic("double")
class mean:
    def initial(self, values: list[float]) -> tuple[float, int]:
        return sum(values), len(values)

    def intermediate(self, states: list[tuple[float, int]]) -> tuple[float, int]:
        return sum(total for total, _ in states), sum(count for _, count in states)

    def final(self, state: tuple[float, int]) -> float:
        return state[0] / state[1]
"""

SHOUT = """
from pigkit import outputSchema

@outputSchema("word:chararray")
def shout(word: str) -> str:
    return word.upper()
"""
