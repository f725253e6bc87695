"""Approximate aggregates on the sketch libraries in pigkit.jar. Those are Java, so this needs Jython.

A state is the values themselves while they are few, which is exact and spares a job with millions of
small groups a sketch for each. Beyond that it is a sketch's bytes. Both sketches end up the same
however the input was split.
"""

from __future__ import absolute_import, division

from itertools import chain

from pigkit.library import once, schemas
from pigkit.library.comparing import canonical, has_nan
from pigkit.library.statistics import quantiles
from pigkit.library.statistics.doubles import floats
from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Dict, List, Sequence, Tuple  # noqa: F401
from pigkit.values import JYTHON, Long, Text, as_text

Summary = Tuple[bytes, float, float]  # a sketch, and the least and greatest values in it

EXACT_UP_TO = 1000
_LONG_LIMIT = 2**63


def needs_jython(_inputs=None):
    # type: (Any) -> None
    if not JYTHON:
        raise ValueError(
            "it uses a Java library, so it runs only on Jython. DEFINE it with org.pigkit.Aggregate, "
            "which a script may use beside Python 3 functions"
        )


def quantiles_schema(inputs, options):
    # type: (Sequence[Field], Dict[str, Any]) -> Field
    schemas.bag_of_numbers(inputs)
    # With no option from DEFINE, the call may give any number of fractions, which the plan cannot see.
    return schemas.doubles(options["fractions"].count(",") + 1 if options["fractions"] else 0)


def _java_class(name):
    # type: (str) -> Any
    needs_jython()
    from java.io import IOException
    from org.apache.pig.impl import PigContext

    try:
        return PigContext.resolveClassName(name)
    except IOException:
        raise RuntimeError("sketches need the jar: REGISTER '$PIGKIT/pigkit.jar';")


@once
def _hyperloglog():
    # type: () -> List[Any]
    return [_java_class("org.apache.datasketches.hll." + name) for name in ("HllSketch", "Union")]


@once
def _ddsketch():
    # type: () -> List[Any]
    names = ("DDSketch", "encoding.ByteArrayInput", "encoding.GrowingByteArrayOutput")
    return [_java_class("com.datadoghq.sketch.ddsketch." + name) for name in names]


def _byte_array(data):
    # type: (bytes) -> Any
    from org.python.core.util import StringUtil

    return StringUtil.toBytes(data)


class DistinctCount(object):
    def __init__(self, precision=14):
        # type: (int) -> None
        if not 4 <= precision <= 21:
            raise ValueError("the precision must be from 4 to 21, not %s" % precision)
        self.precision = precision
        if JYTHON:
            _hyperloglog()  # so that a missing jar shows on small input too

    def initial(self, values, *more_columns):
        # type: (Sequence[Any], *Sequence[Any]) -> Any
        if more_columns:
            values = list(zip(values, *more_columns))
        kind = type(values[0])
        if kind is Long:
            plain = min(values) >= -_LONG_LIMIT and max(values) < _LONG_LIMIT
        else:
            plain = kind in (Text, bytes, int) or (kind is float and not has_nan(values))
        distinct = set(values if plain else map(_countable, values))
        return distinct if len(distinct) <= EXACT_UP_TO else self._sketch(distinct, [])

    def intermediate(self, states):
        # type: (Sequence[Any]) -> Any
        sketches = [state for state in states if type(state) is bytes]
        distinct = set(chain.from_iterable([state for state in states if type(state) is not bytes]))
        return self._sketch(distinct, sketches) if sketches or len(distinct) > EXACT_UP_TO else distinct

    def final(self, state):
        # type: (Any) -> int
        if type(state) is not bytes:
            return len(state)
        # The default estimator depends on the order in which the values came.
        return int(_hyperloglog()[0].heapify(_byte_array(state)).getCompositeEstimate() + 0.5)

    def _sketch(self, values, sketches):
        # type: (Any, Sequence[bytes]) -> bytes
        sketch_class, union_class = _hyperloglog()
        union = union_class(self.precision)
        for data in sketches:
            union.update(sketch_class.heapify(_byte_array(data)))
        list(map(union.update, values))
        if b"" in values:
            union.update(0)  # the sketch ignores empty text
        return union.toCompactByteArray().tostring()  # type: ignore[no-any-return]


def _countable(value):
    # type: (Any) -> Any
    """A value that both a set and the sketch take: text, bytes or a number of 64 bits."""
    kind = type(value)
    if (kind is float and value == value) or (kind is Long and -_LONG_LIMIT <= value < _LONG_LIMIT):
        return value
    return repr(canonical(value))


class Quantiles(object):
    def __init__(self, fractions="", error=0.01):
        # type: (Any, float) -> None
        if not 0.0001 <= error < 1:
            raise ValueError("the error must be at least 0.0001 and below 1, not %s" % error)
        self.fractions = quantiles.fractions(str(0.5 if fractions == "" else fractions).split(","))
        self.error = error
        if JYTHON:
            _ddsketch()

    @staticmethod
    def _regroup_options(values):
        # type: (Sequence[Any]) -> Sequence[Any]
        """Reads `(bag, 0.5, 0.9)` as two fractions, but the 0.01 in `(bag, '0.5,0.9', 0.01)` as the error."""
        if len(values) == 2 and type(values[0]) in (Text, bytes) and type(values[1]) not in (Text, bytes):
            return values
        return [",".join([as_text(value) or "nan" for value in values]) if values[1:] else values[0]]

    def initial(self, values):
        # type: (Sequence[Any]) -> Any
        values = floats(values)
        total = sum(values)
        if total - total != 0:  # true only for infinity and NaN
            for value in values:
                if value - value != 0:
                    raise ValueError("expected finite numbers, found %r" % value)
        return values if len(values) <= EXACT_UP_TO else self._summary(values, [])

    def intermediate(self, states):
        # type: (Sequence[Any]) -> Any
        summaries = [state for state in states if type(state) is tuple]
        values = list(chain.from_iterable([state for state in states if type(state) is not tuple]))
        return self._summary(values, summaries) if summaries or len(values) > EXACT_UP_TO else values

    def final(self, state):
        # type: (Any) -> Tuple[float, ...]
        if type(state) is not tuple:
            return quantiles.quantiles(state, self.fractions)
        _, least, greatest = state
        at = self._merged([state]).getValueAtQuantile
        ends = {0.0: least, 1.0: greatest}
        return tuple([ends.get(part, min(max(at(part), least), greatest)) for part in self.fractions])

    def _merged(self, summaries):
        # type: (Sequence[Summary]) -> Any
        sketch_class, input_class, _ = _ddsketch()
        sketch = sketch_class(self.error)
        for data, _, _ in summaries:
            sketch.decodeAndMergeWith(input_class.wrap(_byte_array(data)))
        return sketch

    def _summary(self, values, summaries):
        # type: (List[float], Sequence[Summary]) -> Summary
        sketch = self._merged(summaries)
        list(map(sketch.accept, values))
        output = _ddsketch()[2].withDefaultInitialCapacity()
        sketch.encode(output, True)
        values = values + [end for summary in summaries for end in summary[1:]]
        return output.trimmedCopy().tostring(), min(values), max(values)
