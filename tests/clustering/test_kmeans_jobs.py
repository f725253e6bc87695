"""scripts/kmeans.py and scripts/canopy.py in real Pig, against scikit-learn and NumPy."""

import subprocess
import sys

import numpy as np
import pytest

from pigkit.library.clustering.points import seeded_hash
from pigunit_py import PigError


def blobs(count, dimensions, seed):
    random = np.random.default_rng(seed)
    return random.normal(size=(4, dimensions))[random.integers(4, size=count)] * 3 + random.normal(
        size=(count, dimensions)
    )


def write(path, points, separator="\t", end="\n"):
    rows = ([f"p{index}", *map(repr, point)] for index, point in enumerate(np.asarray(points).tolist()))
    path.write_bytes("".join(separator.join(row) + end for row in rows).encode())
    return str(path)


def scikit_learn(points, start, **options):
    from sklearn.cluster import KMeans

    return KMeans(len(start), init=np.array(start), n_init=1, algorithm="lloyd", **options).fit(points)


def centres_of(run):
    return np.array([row[1:] for row in sorted(run.stored("centres"))])


def labels_of(run):
    return [label for _, label, _ in sorted(run.stored("clusters"), key=lambda row: int(row[0][1:]))]


@pytest.mark.parametrize(
    ("count", "dimensions", "python"), [(3000, 3, "python3"), (60, 1, "jython"), (60, 100, "python3")]
)
def test_gives_scikit_learns_centres_from_the_same_start(pig, tmp_path, count, dimensions, python):
    points = blobs(count, dimensions, seed=dimensions)
    params = {"INPUT": write(tmp_path / "points", points), "CENTRES": write(tmp_path / "start", points[:4])}
    run = pig.run("scripts/kmeans.py", params=params | {"PYTHON": python})
    expected = scikit_learn(points, points[:4])
    assert centres_of(run) == pytest.approx(expected.cluster_centers_, rel=1e-9)
    assert labels_of(run) == list(expected.labels_)


def test_refills_an_empty_cluster_and_stops_at_the_round_limit(pig, tmp_path):
    points = blobs(200, 2, seed=5)
    start = [*points[:2], [1e3, 1e3]]
    params = {"INPUT": write(tmp_path / "points", points), "CENTRES": write(tmp_path / "start", start)}
    run = pig.run("scripts/kmeans.py", params=params | {"ROUNDS": 2, "TOLERANCE": 0})
    assert centres_of(run) == pytest.approx(scikit_learn(points, start, max_iter=2).cluster_centers_)
    assert centres_of(run) != pytest.approx(scikit_learn(points, start).cluster_centers_)


def canopies_one_by_one(points, loose, tight):
    seeds = []
    for point in sorted(points.tolist(), key=lambda point: seeded_hash(0, point)):
        if not seeds or np.linalg.norm(np.array(seeds) - point, axis=1).min() > tight:
            seeds.append(point)
    members = [np.flatnonzero(np.linalg.norm(points - seed, axis=1) <= loose) for seed in seeds]
    return sorted((points[each].mean(axis=0).tolist(), each.tolist()) for each in members)


def test_canopies_are_those_of_the_sequential_algorithm(pig, tmp_path):
    # More points than one pass fetches, and some far out that the first pass misses.
    points = np.vstack([blobs(3000, 2, seed=1), [[50.0 * i, 100.0] for i in range(12)]])
    run = pig.run("scripts/canopy.py", params={"INPUT": write(tmp_path / "points", points), "T1": 6, "T2": 4})
    expected = canopies_one_by_one(points, 6, 4)
    assert centres_of(run) == pytest.approx(np.array([mean for mean, _ in expected]))
    assert sorted(run.stored("canopies")) == sorted(
        (f"p{index}", canopy) for canopy, (_, members) in enumerate(expected) for index in members
    )


def test_starts_from_canopies_in_a_file_saved_by_a_spreadsheet(pig, tmp_path):
    points = blobs(100, 2, seed=2)
    path = tmp_path / "my points é.csv"
    write(path, points, separator=",", end="\r\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b",,\r\n\r\n")
    run = pig.run("scripts/kmeans.py", params={"INPUT": str(path), "SEPARATOR": ",", "T1": 5, "T2": 4})
    expected = scikit_learn(points, [mean for mean, _ in canopies_one_by_one(points, 5, 4)])
    assert centres_of(run) == pytest.approx(expected.cluster_centers_)
    assert labels_of(run) == list(expected.labels_)


@pytest.mark.parametrize(
    ("text", "params", "cause"),
    [
        ("id\tx\na\t1\n", {}, "points, in the row 'id x': coordinate 1, 'x', is not a number"),
        ("a\t1\t2\nb\t1\n", {}, "1 with 1, such as 'b'; 1 with 2, such as 'a'"),
        ("a\t1\nb\t1.0\nc\t2\n", {"K": 3}, "K is 3, but the input has only 2 distinct points"),
        ("\n", {}, "There are no points in"),
        ("a\t1\n", {"K": "many"}, "K must be a whole number, from 1 to 2000, not 'many'"),
        ("a\t1\n", {"K": 1, "T1": 2}, "Give only one start"),
        ("a\t1\n", {"T1": 1, "T2": 2}, "cannot be less than T2"),
        ("a\t1\n", {"OUTPUT": "."}, "already exists"),
    ],
)
def test_names_the_cause(pig, tmp_path, text, params, cause):
    (tmp_path / "points").write_text(text)
    with pytest.raises(PigError) as raised:
        pig.run("scripts/kmeans.py", params={"INPUT": str(tmp_path / "points")} | params)
    assert cause in raised.value.cause


def test_pigkit_run_reports_each_round_and_uses_the_combiner(tmp_path):
    command = [sys.executable, "-m", "pigunit_py", "run", "kmeans", "-v", "-p", "OUTPUT=it's here"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "12 points of 12 dimensions" in done.stderr
    assert "Round 1: inertia" in done.stderr
    assert "Converged in round 2" in done.stderr
    rounds = [line for line in done.stderr.splitlines() if line.startswith("job_") and ",totals" in line]
    assert ["COMBINER" in line for line in rounds] == [True, True]
    assert [path.name for path in tmp_path.iterdir()] == ["it's here"]
    assert len((tmp_path / "it's here/centres/part-m-00000").read_text().splitlines()) == 4
