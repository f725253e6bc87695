"""The clustering functions under CPython, where many seeded cases are cheap."""

import numpy as np
import pytest

from pigkit.library.clustering import blocks
from pigkit.library.clustering.functions import as_point, cluster_totals, shuffled_sample
from pigkit.library.clustering.kmeans import Round, spread_out
from pigkit.library.clustering.points import decoded, encode, nearest, seeded_hash
from pigkit.testing import check_algebraic


def rows_of(points):
    return [(tuple(point),) for point in np.asarray(points, dtype=float).tolist()]


def converge(points, start):
    centres = decoded[encode(np.asarray(start).tolist())]
    for done in range(1, 300):
        latest = Round(centres, cluster_totals([blocks.packed(points)], centres=encode(centres)))
        centres = latest.centres
        if latest.has_converged(1e-4):
            return np.array(centres), done, latest
    raise AssertionError("no convergence")


@pytest.mark.parametrize("seed", range(25))
def test_follows_scikit_learn_round_for_round(seed):
    from sklearn.cluster import KMeans

    random = np.random.default_rng(seed)
    dimensions, count = random.integers(1, 6), random.integers(2, 7)
    points = random.normal(size=(150, dimensions)) * 10.0 ** random.integers(-3, 4) + random.choice([0, 1e4])
    start = points[:count].copy()
    if seed % 2:
        start[-1] += 1e3 * points.std()  # no point is nearest to it
    centres, rounds, latest = converge(points, start)
    expected = KMeans(count, init=start, n_init=1).fit(points)
    assert centres == pytest.approx(expected.cluster_centers_, abs=1e-6 * points.std(), rel=0)
    assert rounds == expected.n_iter_
    assert latest.variance == pytest.approx(points.var(axis=0).mean(), rel=1e-6)


def test_refills_several_empty_clusters_with_the_farthest_points():
    centres, _, _ = converge([[0], [1], [10], [30]], [[0.0], [0.0], [-100.0]])
    assert sorted(centres.ravel()) == [0.5, 10, 30]


def test_an_empty_cluster_stays_put_when_every_point_is_on_a_centre():
    centres, rounds, _ = converge([[1], [1], [1]], [[1.0], [7.0]])
    assert (centres.ravel().tolist(), rounds) == ([1, 7], 1)


def test_aggregates_do_not_depend_on_splits():
    rows = rows_of(np.random.default_rng(0).integers(9, size=(80, 2)))
    packed = list(map(blocks.packed, rows))
    clusters, _, _ = check_algebraic(cluster_totals, packed, centres="1.0,1.0/7.0,7.0/99.0,99.0")
    assert sum(size for size, _ in clusters) == 80
    assert (
        check_algebraic(shuffled_sample, rows, size=5)
        == sorted(set(rows), key=lambda r: seeded_hash(0, r[0]))[:5]
    )


def test_the_start_has_a_centre_in_each_distant_group():
    sample = [(1000.0 * group + offset,) for group in range(8) for offset in range(20)]
    for seed in range(10):
        assert [centre // 1000 for (centre,) in spread_out(sample, 8, seed)] == list(range(8))


def test_lots_are_even():
    counts, _ = np.histogram([seeded_hash(3, (float(i),)) for i in range(5000)], bins=10, range=(0, 1))
    assert counts.sum() == 5000
    assert abs(counts - 500).max() < 4 * np.sqrt(500)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (("a,1,2",), "set SEPARATOR"),
        (("a", "1", None), "coordinate 2 is empty"),
        (("a", "nan"), "must be finite"),
        (("a", "1e200"), "must be finite"),
    ],
)
def test_refuses_a_row_that_is_no_point(fields, cause):
    with pytest.raises(ValueError, match=cause):
        as_point(("file", *fields))


@pytest.mark.parametrize("dimensions", [2, 12])
def test_of_equally_near_centres_the_first_wins(dimensions):
    points, centres = np.random.default_rng(0).integers(4, size=(2, 200, dimensions)).astype(float)
    squared = ((points[:, None] - centres) ** 2).sum(axis=2)
    found = nearest(list(map(tuple, points.tolist())), list(map(tuple, centres.tolist())))
    assert found == (squared.argmin(axis=1).tolist(), squared.min(axis=1).tolist())
    assert blocks.assign(blocks.packed(points), centres.tolist())[:2] == found


@pytest.mark.parametrize("dimensions", [1, 12, 100])
def test_numpy_changes_no_result(monkeypatch, dimensions):
    points = np.random.default_rng(0).normal(size=(300, dimensions))
    arguments = blocks.packed(points), [*points[:9].tolist(), [1e6] * dimensions]
    clusters, distances, totals = blocks.assign(*arguments)
    monkeypatch.setattr(blocks, "if_installed", lambda _: None)
    plain = blocks.assign(*arguments)
    # From Python 3.12, `sum` rounds less than numpy does.
    assert (clusters, pytest.approx(distances, rel=1e-14)) == plain[:2]
    assert [(size, pytest.approx(each, abs=1e-12)) for size, each in totals] == plain[2]
