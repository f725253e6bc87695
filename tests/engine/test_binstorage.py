from datetime import UTC

from hypothesis import given, settings
from hypothesis import strategies as st

from pigunit_py.engine import binstorage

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


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(values, max_size=3).map(tuple), max_size=3))
def test_rows_come_back_equal(rows):
    assert binstorage.decode(binstorage.encode(rows, None)) == rows
