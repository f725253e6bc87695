"""What k-means does between Pig jobs. It follows scikit-learn's Lloyd algorithm in every choice."""

from __future__ import division

from math import log
from operator import sub

from pigkit.library import add_up
from pigkit.library.clustering.points import Point, distance, divided, nearest, seeded_hash, total  # noqa: F401
from pigkit.type_names import Any, List, Sequence  # noqa: F401

# Sums that are added in another order differ by about this share of their size.
_ROUNDING = 1e-13


def spread_out(sample, count, seed):
    # type: (Sequence[Point], int, int) -> List[Point]
    """Starting centres from distinct points, by greedy k-means++."""
    if len(sample) < count:
        raise ValueError("K is %d, but the input has only %d distinct points" % (count, len(sample)))
    centres = [sample[0]]
    _, distances = nearest(sample, centres)
    while len(centres) < count:
        trials = []
        for trial in range(2 + int(log(count))):
            candidate = sample[_weighted_choice(distances, seeded_hash(seed, (len(centres), trial)))]
            shorter = list(map(min, distances, nearest(sample, [candidate])[1]))  # type: Any
            trials.append((add_up(shorter), candidate, shorter))
        _, best, distances = min(trials)
        centres.append(best)
    return sorted(centres)


def _weighted_choice(weights, chance):
    # type: (Sequence[float], float) -> int
    left = chance * add_up(weights)
    for index, weight in enumerate(weights):
        left -= weight
        if left < 0:
            return index
    return weights.index(max(weights))


class Round(object):
    """The new centres, from what `cluster_totals` found for the old ones."""

    def __init__(self, centres, totals):
        # type: (Sequence[Point], Any) -> None
        clusters, self.inertia, farthest = totals
        sizes, sums = map(list, zip(*clusters))  # type: Any, Any
        self.variance = _variance(centres, clusters, self.inertia)

        empty = [index for index, size in enumerate(sizes) if not size]
        self.refilled = len(empty) if self.inertia else 0  # with no inertia, no point is off its centre
        for index, (_, donor, point) in zip(empty[: self.refilled], farthest):
            sizes[donor], sums[donor] = sizes[donor] - 1, tuple(map(sub, sums[donor], point))
            sizes[index], sums[index] = 1, point

        self.centres = [divided(each, size) if size else old for old, size, each in zip(centres, sizes, sums)]
        self.shift = add_up(map(distance, centres, self.centres))
        self._is_still = all(
            abs(old - new) <= _ROUNDING * abs(old)
            for pair in zip(centres, self.centres)
            for old, new in zip(*pair)
        )

    def has_converged(self, tolerance):
        # type: (float) -> bool
        """Whether the squares of the centres' moves add up to at most that share of the points' variance."""
        return self._is_still or self.shift <= tolerance * self.variance


def _variance(centres, clusters, inertia):
    # type: (Sequence[Point], Any, float) -> float
    """The mean of the coordinates' variances: the spread within the clusters, and that between them."""
    count = sum(size for size, _ in clusters)
    middle = divided(total(each for _, each in clusters), count)
    squares = inertia
    for centre, (size, each) in zip(centres, clusters):
        if size:
            mean = divided(each, size)
            squares += size * (distance(mean, middle) - distance(mean, centre))
    return max(squares, 0.0) / count / len(middle)
