import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pigkit.schema import SCALAR_TYPES, Field, parse_schema, schema_text

names = st.sampled_from([None, "a", "b::c", "long", "x_1"])
fields = st.recursive(
    st.builds(Field, names, st.sampled_from(sorted(SCALAR_TYPES))),
    lambda inner: (
        st.builds(Field, names, st.sampled_from(["tuple", "bag"]), st.lists(inner, max_size=3))
        | st.builds(Field, names, st.just("map"), st.lists(inner, max_size=1))
    ),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(fields, max_size=4))
def test_a_schema_reads_back(schema):
    assert list(parse_schema(schema_text(schema))) == schema


def test_pigs_short_forms():
    long_form = "a:bytearray, b:bag{(n:int)}, t:tuple(x:bytearray), m:map[]"
    assert schema_text(parse_schema("a, b:{t:(n:INT)}, t:(x), m:[]")) == long_form


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a:string", "expected a type, found 'string'"),
        ("a:(b:int", "found the end"),
        ("a:{n:int}", "a bag holds tuples"),
        ("a:int b:int", "expected a comma"),
        ("(" * 5000, "nested more than 100 deep"),
    ],
)
def test_a_bad_schema_says_why(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_schema(text)
