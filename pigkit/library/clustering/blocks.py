"""Many points as one bytearray of doubles, so that a round of k-means costs Pig nothing for each point."""

from __future__ import absolute_import

import struct
from itertools import chain

from pigkit.library.clustering.points import Point, distance, nearest, total  # noqa: F401
from pigkit.type_names import Any, List, Sequence, Tuple  # noqa: F401
from pigkit.values import if_installed


def packed(points):
    # type: (Sequence[Point]) -> bytes
    numbers = list(chain.from_iterable(points))
    return struct.pack("<%dd" % len(numbers), *numbers)


def point_at(block, index, dimensions):
    # type: (bytes, int, int) -> Point
    return struct.unpack("<%dd" % dimensions, block[8 * dimensions * index : 8 * dimensions * (index + 1)])


def assign(block, centres):
    # type: (bytes, Sequence[Point]) -> Tuple[List[int], List[float], List[Tuple[int, Point]]]
    """Each point's nearest centre, its squared distance, and the count and sum of each centre's points."""
    numpy, dimensions = if_installed("numpy"), len(centres[0])
    if numpy is None:
        numbers = struct.unpack("<%dd" % (len(block) // 8), block)
        points = list(zip(*[numbers[axis::dimensions] for axis in range(dimensions)]))
        clusters, distances = nearest(points, centres)
        members = [[] for _ in centres]  # type: List[List[Point]]
        for cluster, point in zip(clusters, points):
            members[cluster].append(point)
        return clusters, distances, totals_of(members, dimensions)

    axes = numpy.frombuffer(block, "<f8").reshape(-1, dimensions).T.copy()
    least, best = numpy.full(axes.shape[1], numpy.inf), numpy.zeros(axes.shape[1], int)
    for index, centre in enumerate(centres):
        squared = distance(axes, centre)
        best[squared < least] = index
        numpy.minimum(least, squared, out=least)
    sizes = numpy.bincount(best, None, len(centres)).tolist()
    sums = [numpy.bincount(best, axis, len(centres)).tolist() for axis in axes]
    return best.tolist(), least.tolist(), list(zip(sizes, zip(*sums)))


def totals_of(members, dimensions):
    # type: (Sequence[Sequence[Point]], int) -> List[Tuple[int, Point]]
    return [(len(points), total(points) or (0.0,) * dimensions) for points in members]
