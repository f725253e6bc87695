"""zstd, LZ4, LZO and Snappy with no native library: aircompressor's codecs, under the names that scripts use.

Hadoop's own zstd needs a native library, its LZO is a separate project, and its LZ4 and Snappy take a file
that is cut short for a whole one.
"""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import compiler, jars, stack, tools

BY_SUFFIX = {
    ".zst": "org.apache.hadoop.io.compress.ZStandardCodec",
    ".lz4": "org.apache.hadoop.io.compress.Lz4Codec",
    ".snappy": "org.apache.hadoop.io.compress.SnappyCodec",
    ".lzo": "com.hadoop.compression.lzo.LzopCodec",
    ".lzo_deflate": "com.hadoop.compression.lzo.LzoCodec",
}
_PROVIDERS = "META-INF/services/org.apache.hadoop.io.compress.CompressionCodec"


def jar() -> Path:
    """It must come before Hadoop on the class path."""
    sources = sorted(Path(__file__).parent.rglob("*.java"))
    names = "\n".join(BY_SUFFIX.values())
    return compiler.jar(sources, lambda: {_PROVIDERS: names.encode()}, [names])


@contextlib.contextmanager
def decompressed(file: Path) -> Iterator[IO[bytes]]:
    """The content of a file with one of these suffixes, read by the class that Pig would read it with."""
    with (
        tempfile.TemporaryFile() as errors,
        tools.modern_jvm().start(
            "org.pigkit.Decompress",
            [BY_SUFFIX[file.suffix], str(file.resolve())],
            cwd=file.resolve().parent,
            class_path_first=[jar(), *jars.fetch(stack.DEFAULT)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        assert process.stdout
        yield process.stdout
        if not process.stdout.read(1) and process.wait():  # unless the caller wanted only the start
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise PigkitError(f"{file} is truncated or damaged: {cause}")
