"""k-means"""

import ast
import random
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import (
    PIGKIT,
    Case,
    Command,
    Figure,
    PigJob,
    compare,
    generated,
    jar_of,
    scaled,
    scratch,
    timed,
)
from pigkit.library.clustering.points import encode
from pigunit_py.runtime import library

JOBS = "pigkit/library/clustering/jobs.py"
BINARY = "org.apache.pig.impl.io.InterStorage()"

# Follows the round of scripts/kmeans.py, and stores its totals as the Java job does.
STORE_TOTALS = """
clusters = FOREACH totals GENERATE FLATTEN(clusters) AS (size, total);
rows = FOREACH clusters GENERATE size, FLATTEN(total);
STORE rows INTO '$OUTPUT';
"""
JAVA = """
REGISTER '$JAR';
DEFINE nearest NearestCentre('$centres');
points = LOAD '$kept' USING {binary} AS (id:chararray, point:({columns}));
assigned = FOREACH points GENERATE nearest(point) AS cluster, FLATTEN(point);
rows = FOREACH (GROUP assigned BY cluster) GENERATE COUNT(assigned), {sums};
STORE rows INTO '$OUTPUT';
"""


def _shipped(file: str, name: str) -> str:
    """A step of the Pig Latin that scripts/kmeans.py runs. Its files import Java, so they are only read."""
    return _constant(JOBS, "_START") + _constant(JOBS, "_LOAD") + _constant(file, name)


def _constant(file: str, name: str) -> str:
    for statement in ast.parse((Path(__file__).parents[1] / file).read_bytes()).body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name:
            return str(ast.literal_eval(statement.value))
    raise LookupError(f"{file} no longer defines {name}.")


def one_round(count: int, dimensions: int, clusters: int, target: float, aim: float) -> Iterator[Figure]:
    count, chance = max(scaled(count), 50 * clusters), random.Random(1)  # the Java job omits an empty cluster
    centres = encode(tuple(chance.random() for _ in range(dimensions)) for _ in range(clusters))
    columns = ", ".join(f"x{index}:double" for index in range(dimensions))
    sums = ", ".join(f"SUM(assigned.x{index})" for index in range(dimensions))
    points = generated(f"points-{count}-{dimensions}", partial(_store, count, dimensions, columns))
    params = {"kept": points, "centres": centres, "adapters": "org.pigkit.python3"}
    packed = scratch() / "packed"
    packing = PigJob(_shipped(JOBS, "_PACK"), {**params, "packed": packed})()
    java = JAVA.format(binary=BINARY, columns=columns, sums=sums)
    yield compare(
        f"A round: {count:,} points of {dimensions} dimensions, {clusters} centres",
        PigJob(_shipped("scripts/kmeans.py", "ROUND") + STORE_TOTALS, {**params, "packed": packed}),
        PigJob(java, {**params, "JAR": jar_of("NearestCentre")}),
        "a Java UDF with `SUM`",
        target=target,
        aim=aim,
        note=f"with numpy, on points packed once before the first round, in {packing.seconds:.1f} s",
    )


def whole_job() -> Iterator[Figure]:
    count = scaled(100_000)
    job = [*PIGKIT, "run", str(library.build() / "scripts" / "kmeans.py")]
    job += ["-p", f"INPUT={_text(count, 4)}", "-p", f"OUTPUT={scratch()}/out", "-p", "K=8"]
    job += ["-p", "ROUNDS=10", "-p", "TOLERANCE=0"]
    yield timed(f"`pigkit run kmeans`: 10 rounds on {count:,} points", Command(job))


def _text(count: int, dimensions: int) -> Path:
    def write(path: Path) -> None:
        draw, line = random.Random(0).random, "%d" + "\t%.6f" * dimensions + "\n"
        with path.open("w") as file:
            file.writelines(line % (index, *[draw() for _ in range(dimensions)]) for index in range(count))

    return generated(f"points-{count}-{dimensions}.tsv", write)


def _store(count: int, dimensions: int, columns: str, path: Path) -> None:
    """In the form in which kmeans.py keeps its points between rounds."""
    script = f"""
        rows = LOAD '$INPUT' AS (id:chararray, {columns});
        points = FOREACH rows GENERATE id, TOTUPLE($1..);
        STORE points INTO '$OUTPUT' USING {BINARY};
    """
    shutil.move(PigJob(script, {"INPUT": _text(count, dimensions)})().output, path)


CASES: dict[str, Case] = {
    "round_4_dimensions": partial(one_round, 1_000_000, 4, 8, target=1 / 1.4, aim=1),
    "round_12_dimensions": partial(one_round, 200_000, 12, 30, target=1, aim=2),
    "round_12_dimensions_larger": partial(one_round, 1_000_000, 12, 30, target=1, aim=2),
    "whole_job": whole_job,
}
