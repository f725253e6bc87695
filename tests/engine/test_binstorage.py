"""Given rows go to Pig as BinStorage, and come back as batches."""

from datetime import UTC

from hypothesis import given, settings
from hypothesis import strategies as st

from pigunit_py.model import Job

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.decimals(allow_nan=False, allow_infinity=False),
    st.datetimes(timezones=st.just(UTC)).map(lambda moment: moment.replace(microsecond=0)),
)
values = st.recursive(
    scalars,
    lambda inner: st.tuples(inner, inner) | st.lists(st.tuples(inner)) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(st.lists(values, max_size=3).map(tuple), min_size=8, max_size=12))
def test_rows_come_back_equal(engine, rows):
    job = Job(script="a = LOAD 'absent';", given={"a": lambda _: (None, rows)}, aliases=["a"])
    assert engine.run(job).relations["a"].rows == rows
