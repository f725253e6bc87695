"""Makes a DataFrame of the batches of columns in which an alias's rows arrive."""

import itertools
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from pigkit.worker import batch
from pigunit_py.engine.batches import rows
from pigunit_py.model import Batch, Schema
from pigunit_py.rows import data_frames


def data_frame(schema: Schema | None, batches: Sequence[Batch]) -> Any:
    """Goes from columns to columns, and makes no object for a row, a plain number, a text or a time."""
    if len({len(columns) for _, columns in batches}) != 1 or not schema:
        return data_frames.from_rows(schema, rows(batches))
    data_frames.import_pandas()
    pieces_by_column = zip(*(columns for _, columns in batches))
    kinds = itertools.chain((field.type for field in schema), itertools.repeat("bytearray"))
    columns = list(map(_column, pieces_by_column, kinds))
    return data_frames.from_columns(schema, columns, sum(count for count, _ in batches))


def _column(pieces: Sequence[Any], kind: str) -> Any:
    import numpy

    if kind in ("int", "long", "float", "double"):
        arrays = [batch.values_of(piece, as_array=True) for piece in pieces]
        if all(isinstance(each, numpy.ndarray) and each.dtype == arrays[0].dtype for each in arrays):
            return numpy.concatenate(arrays)
    if kind == "chararray" and data_frames.import_pandas().StringDtype().storage == "pyarrow":
        return _texts_in_arrow(pieces)
    if kind == "datetime" and (times := _times_in_one_zone(pieces)) is not None:
        return times
    return list(itertools.chain.from_iterable(map(batch.values_of, pieces)))


def _texts_in_arrow(pieces: Sequence[Any]) -> Any:
    """Where pandas keeps text in Arrow, a Python string for each cell would be made only to be dropped."""
    import pyarrow.compute

    pandas, text = data_frames.import_pandas(), pyarrow.large_string()
    chunks = [
        pyarrow.compute.split_pattern(pyarrow.array([piece], text), "\0").flatten()
        if isinstance(piece, str)
        else pyarrow.array(pandas.array(batch.values_of(piece), "string"), text)
        for piece in pieces
    ]
    return pandas.Series(pandas.arrays.ArrowStringArray(pyarrow.chunked_array(chunks, text)))


def _times_in_one_zone(pieces: Sequence[Any]) -> Any:
    import numpy

    stand_ins = [value for piece in pieces for value in (piece[1] if piece[0] == "stand-ins" else piece)]
    if not set(map(type, stand_ins)) <= {complex, type(None)}:  # a function did not keep to its schema
        return None
    pairs = numpy.array(stand_ins, complex)  # None becomes NaN, and then NaT
    offsets = numpy.unique(pairs.imag[~numpy.isnan(pairs.real)])
    if len(offsets) != 1:
        return None
    times = data_frames.import_pandas().Series(pairs.real.astype("datetime64[ms]")).dt.tz_localize("UTC")
    return data_frames.in_zone(times, timedelta(milliseconds=offsets[0]))
