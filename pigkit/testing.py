"""Checks for authors' own tests."""

import pickle
import random

from pigkit.function.declaration import UNKNOWN, declaration_of

MYPY = False
if MYPY:
    from typing import Any, List  # noqa: F401

_TRIALS = 100
_TOLERANCE = 1e-9


def check_algebraic(aggregate, rows, **options):
    # type: (Any, Any, **Any) -> Any
    """Checks that any split and order of the rows gives one answer, and returns it.

    Pig decides how rows reach an aggregate's stages, and small tests meet only one way. This tries a
    hundred, the same on every run. Floats may differ by one part in 1e9, and a bag's order does not count.
    """
    declared = declaration_of(aggregate)
    if declared is None or declared.kind != "Aggregate":
        raise TypeError("%s has no @algebraic" % aggregate.__name__)
    rows = list(rows)
    expected = aggregate(_copy(rows), **options)
    stages = declared.new((), options)
    convert = declared.result(declared.field or UNKNOWN).convert
    chance = random.Random(0)
    for trial in range(_TRIALS):
        batches = _split(rows, trial, chance)
        states = [stages.initial(*batch) for batch in map(declared.batch, _copy(batches)) if batch]
        while len(states) > 1:
            chance.shuffle(states)
            size = chance.randint(2, len(states))
            states[:size] = [stages.intermediate(_copy(states[:size]))]
        found = convert(stages.final(_copy(states[0])) if states else declared.empty)
        if not _alike(found, expected):
            raise AssertionError(
                "%s gives %r for all the rows at once, but %r for the batches %.1000r"
                % (declared.name, expected, found, batches)
            )
    return expected


def _split(rows, trial, chance):
    # type: (List[Any], int, random.Random) -> List[List[Any]]
    if trial < 2:
        return [[row] for row in rows] if trial else [rows[::-1]]
    rows = chance.sample(rows, len(rows))
    cuts = sorted(chance.randint(0, len(rows)) for _ in range(chance.randint(1, 8)))
    return [rows[start:end] for start, end in zip([0] + cuts, cuts + [len(rows)]) if start < end]


def _copy(value):
    # type: (Any) -> Any
    """States are pickled between tasks, and a stage may change what it is given."""
    return pickle.loads(pickle.dumps(value, 2))


def _alike(one, other):
    # type: (Any, Any) -> bool
    if isinstance(one, float) and isinstance(other, float) and one != other:
        both_nan = one != one and other != other
        return both_nan or abs(one - other) <= _TOLERANCE * min(abs(one), abs(other)) < float("inf")
    if isinstance(one, dict) and isinstance(other, dict):
        return set(one) == set(other) and all(_alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return _alike(tuple(sorted(one, key=repr)), tuple(sorted(other, key=repr)))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_alike, one, other))
    return bool(one == other)
