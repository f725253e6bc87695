"""Goes from the batches in which an alias's rows arrive to whole columns, with no object for a row."""

import itertools
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from pigkit.worker import batch
from pigunit_py.rows import data_frames


def values(pieces: Sequence[Any]) -> list[Any]:
    return list(itertools.chain.from_iterable(map(batch.values_of, pieces)))


def for_pandas(pieces: Sequence[Any], kind: str) -> Any:
    """Nor is an object made for a plain number, a text or a time."""
    import numpy
    import pandas

    if kind in ("int", "long", "float", "double"):
        arrays = [batch.values_of(piece, as_array=True) for piece in pieces]
        if all(isinstance(each, numpy.ndarray) and each.dtype == arrays[0].dtype for each in arrays):
            return numpy.concatenate(arrays)
    if kind == "chararray" and pandas.StringDtype().storage == "pyarrow":
        return _texts_in_arrow(pieces)
    if kind == "datetime" and (times := _times_in_one_zone(pieces)) is not None:
        return times
    return values(pieces)


def _texts_in_arrow(pieces: Sequence[Any]) -> Any:
    """Where pandas keeps text in Arrow, a Python string for each cell would be made only to be dropped."""
    import pandas
    import pyarrow.compute

    text = pyarrow.large_string()
    chunks = [
        pyarrow.compute.split_pattern(pyarrow.array([piece], text), "\0").flatten()
        if isinstance(piece, str)
        else pyarrow.array(pandas.array(batch.values_of(piece), "string"), text)
        for piece in pieces
    ]
    return pandas.Series(pandas.arrays.ArrowStringArray(pyarrow.chunked_array(chunks, text)))


def _times_in_one_zone(pieces: Sequence[Any]) -> Any:
    import numpy
    import pandas

    stand_ins = [value for piece in pieces for value in (piece[1] if piece[0] == "stand-ins" else piece)]
    if not set(map(type, stand_ins)) <= {complex, type(None)}:  # a function did not keep to its schema
        return None
    pairs = numpy.array(stand_ins, complex)  # None becomes NaN, and then NaT
    offsets = numpy.unique(pairs.imag[~numpy.isnan(pairs.real)])
    if len(offsets) != 1:
        return None
    times = pandas.Series(pairs.real.astype("datetime64[ms]")).dt.tz_localize("UTC")
    return data_frames.in_zone(times, timedelta(milliseconds=offsets[0]))
