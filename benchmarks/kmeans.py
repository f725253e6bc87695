"""k-means"""

import functools
import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Command, Figure, PigJob, compare, generated, scaled, scratch
from pigkit.library.clustering.points import encode
from pigunit_py.runtime import compiler, library

BINARY = "org.apache.pig.impl.io.InterStorage()"

# The job of one round in scripts/kmeans.py, and the same sums from a Java function and built-ins.
OURS = """
REGISTER '$PIGKIT/pigkit.jar';
DEFINE cluster_totals org.pigkit.Aggregate('pigkit/library/clustering/functions.py', 'cluster_totals',
    'centres={centres}');
points = LOAD '$INPUT' USING {binary} AS (id:chararray, point:());
totals = FOREACH (GROUP points ALL) GENERATE FLATTEN(cluster_totals(points.point));
clusters = FOREACH totals GENERATE FLATTEN(clusters) AS (size, total);
rows = FOREACH clusters GENERATE size, FLATTEN(total);
STORE rows INTO '$OUTPUT';
"""
JAVA = """
REGISTER '$JAR';
DEFINE nearest NearestCentre('{centres}');
points = LOAD '$INPUT' USING {binary} AS (id:chararray, point:({columns}));
assigned = FOREACH points GENERATE nearest(point) AS cluster, FLATTEN(point);
rows = FOREACH (GROUP assigned BY cluster) GENERATE COUNT(assigned), {sums};
STORE rows INTO '$OUTPUT';
"""


def measure() -> Iterator[Figure]:
    classes = compiler.classes([Path(__file__).parent / "java" / "NearestCentre.java"])
    jar = scratch() / "peer.jar"
    shutil.move(shutil.make_archive(str(jar), "zip", classes), jar)
    for count, dimensions, clusters in [(scaled(1_000_000), 4, 8), (scaled(200_000), 12, 30)]:
        chance = random.Random(1)
        centres = encode(tuple(chance.random() for _ in range(dimensions)) for _ in range(clusters))
        columns = ", ".join(f"x{index}:double" for index in range(dimensions))
        sums = ", ".join(f"SUM(assigned.x{index})" for index in range(dimensions))
        points = generated(
            f"points-{count}-{dimensions}", functools.partial(_store, count, dimensions, columns)
        )
        parts = {"centres": centres, "binary": BINARY, "columns": columns, "sums": sums}
        yield compare(
            f"A round: {count:,} points of {dimensions} dimensions, {clusters} centres",
            PigJob(OURS.format(**parts), {"INPUT": points}),
            PigJob(JAVA.format(**parts), {"INPUT": points, "JAR": jar}),
            "a Java UDF with `SUM`",
            target=1 / 1.4,
            aim=1,
        )

    count = scaled(100_000)
    job = [sys.executable, "-m", "pigunit_py", "run", str(library.DATA / "scripts" / "kmeans.py")]
    job += ["-p", f"INPUT={_text(count, 4)}", "-p", f"OUTPUT={scratch()}/out", "-p", "K=8"]
    job += ["-p", "ROUNDS=10", "-p", "TOLERANCE=0"]
    yield Figure(f"`pigkit run kmeans`: 10 rounds on {count:,} points", Command(job)().seconds)


def _text(count: int, dimensions: int) -> Path:
    def write(path: Path) -> None:
        chance = random.Random(0)
        with path.open("w") as file:
            for index in range(count):
                print(index, *(f"{chance.random():.6f}" for _ in range(dimensions)), sep="\t", file=file)

    return generated(f"points-{count}-{dimensions}.tsv", write)


def _store(count: int, dimensions: int, columns: str, path: Path) -> None:
    """In the form in which kmeans.py keeps its points between rounds."""
    script = f"""
        rows = LOAD '$INPUT' AS (id:chararray, {columns});
        points = FOREACH rows GENERATE id, TOTUPLE($1..);
        STORE points INTO '$OUTPUT' USING {BINARY};
    """
    shutil.move(PigJob(script, {"INPUT": _text(count, dimensions)})().output, path)
