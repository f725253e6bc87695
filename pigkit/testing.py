"""Checks for authors' own tests. Runs on Jython and on Python 3."""

from __future__ import absolute_import

import pickle
import random

from pigkit.function.binding import Binding
from pigkit.function.declaration import UNKNOWN, declaration_of
from pigkit.function.decorators import outputSchema
from pigkit.schema import Field
from pigkit.type_names import Any, Dict, List, Optional, Sequence, Tuple  # noqa: F401

_TRIALS = 100
_TOLERANCE = 1e-9


def check_algebraic(aggregate, rows, **options):
    # type: (Any, Any, **Any) -> Any
    """Checks that any split and order of the rows gives one answer, and returns it.

    Pig decides how rows reach an aggregate's stages, and small tests meet only one way. This tries a
    hundred, the same on every run. Floats may differ by one part in 1e9, and a bag's order does not count.
    `rows` may be a DataFrame, which also names the bag's columns.
    """
    declared = declaration_of(aggregate)
    if declared is None or declared.kind != "Aggregate":
        raise TypeError("%s has no @algebraic" % aggregate.__name__)
    fields = []  # type: List[Field]
    if hasattr(type(rows), "columns"):
        from pigkit.values.arrays import plain

        labels = rows.column_names if hasattr(type(rows), "column_names") else rows.columns
        fields, rows = [Field(str(name), "any") for name in labels], plain(rows, UNKNOWN)
    answer, failure = _run_trials(declared, list(rows), options, fields)
    if failure:
        raise AssertionError(failure)
    return answer


def trials_as_function(names, name, options):
    # type: (Dict[str, Any], str, Sequence[str]) -> Any
    """The same check as a Pig function of a bag, for the `pig` fixture. It gives (answer, failure or null).

    `names` are the globals of the aggregate's file, and `options` are as in a DEFINE.
    """
    binding = Binding("Aggregate", names, name, options)
    declared = binding.declared

    def schema(inputs):
        # type: (Sequence[Field]) -> Field
        return Field(None, "tuple", [binding.plan(inputs), Field("pigkit_failure", "chararray")])

    def trials(bag):
        # type: (List[Any]) -> Any
        return _run_trials(declared, bag, binding.options, ())

    return outputSchema(schema, untyped="bytes" if declared.raw else "text", joda=declared.joda)(trials)


def _run_trials(declared, rows, options, fields):
    # type: (Any, List[Any], Dict[str, Any], Sequence[Field]) -> Tuple[Any, Optional[str]]
    """The answer for all the rows at once, and what the first trial that differs from it gave."""
    convert = declared.result(declared.field or UNKNOWN).convert
    chance = random.Random(0)

    def answer(stages, batches):
        # type: (Any, List[List[Any]]) -> Any
        arguments = [declared.batch(batch, fields) for batch in _copy(batches)]
        states = [stages.initial(*each) for each in arguments if each]
        while len(states) > 1:
            chance.shuffle(states)
            size = chance.randint(2, len(states))
            states[:size] = [stages.intermediate(_copy(states[:size]))]
        return convert(stages.final(_copy(states[0])) if states else declared.empty)

    expected = answer(declared.new((), options), [rows])
    stages = declared.new((), options)  # as in Pig, one instance serves many groups
    for trial in range(_TRIALS):
        batches = _split(rows, trial, chance)
        found = answer(stages, batches)
        if not _alike(found, expected):
            words = "%s gives %r for all the rows at once, but %r for the batches %.1000r"
            return expected, words % (declared.name, expected, found, batches)
    return expected, None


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
    if one == other or type(one) is not type(other):
        return bool(one == other)
    if isinstance(one, float):
        both_nan = one != one and other != other
        return both_nan or abs(one - other) <= _TOLERANCE * min(abs(one), abs(other)) < float("inf")
    if isinstance(one, dict):
        return set(one) == set(other) and all(_alike(one[key], other[key]) for key in one)
    if isinstance(one, list):
        one, other = tuple(sorted(one, key=repr)), tuple(sorted(other, key=repr))
    return isinstance(one, tuple) and len(one) == len(other) and all(map(_alike, one, other))
