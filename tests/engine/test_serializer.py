import base64
import zlib

# The string "abc", by the Java Object Serialization Specification.
SERIALIZED = b"\xac\xed\x00\x05t\x00\x03abc"
FUNCTIONS = """
from org.apache.pig.impl.util import ObjectSerializer

@outputSchema('pair:(written:chararray, read:chararray)')
def both(text):
    return ObjectSerializer.serialize('abc'), ObjectSerializer.deserialize(text)
"""


def test_the_engines_serializer_keeps_pigs_format(pig, tmp_path):
    (tmp_path / "f.py").write_text(FUNCTIONS)
    text = base64.b64encode(zlib.compress(SERIALIZED)).decode()
    script = f"""REGISTER '{tmp_path}/f.py' USING jython AS f;
        a = LOAD 'a' AS (text:chararray); b = FOREACH a GENERATE FLATTEN(f.both(text));"""
    (tmp_path / "job.pig").write_text(script)
    ((written, read),) = pig.run(tmp_path / "job.pig", given={"a": [(text,)]})["b"]
    assert (zlib.decompress(base64.b64decode(written)), read) == (SERIALIZED, "abc")
