"""The arithmetic of clustering. A point is a tuple of floats, and every distance here is squared."""

from __future__ import absolute_import, division

import hashlib
import struct
from operator import mul, sub

from pigkit.library import Cached, add_up
from pigkit.type_names import Any, Dict, Iterable, List, Sequence, Tuple  # noqa: F401

Point = Tuple[float, ...]

_SEARCH = """
def search(points, centres):
    indexes, distances = [], []
    for %(point)s in points:
        least, index = FAR, 0
        for %(centre)s in centres:
            squared = %(distance)s
            if squared < least:
                least = squared
                best = index
            index += 1
        indexes.append(best)
        distances.append(least)
    return indexes, distances
"""
_MOST_UNROLLED = 80  # the JVM does not compile a much longer method


def encode(points):
    # type: (Iterable[Point]) -> str
    """Points as text for a DEFINE, with every digit kept."""
    return "/".join(",".join(map(repr, point)) for point in points)


@Cached
def decoded(text):
    # type: (str) -> List[Point]
    return [tuple(map(float, point.split(","))) for point in text.split("/") if point]


def distance(point, other):
    # type: (Any, Point) -> Any
    """For many points at once, `point` may hold a numpy array for each coordinate."""
    gaps = list(map(sub, point, other))
    return add_up(map(mul, gaps, gaps))


def nearest(points, centres):
    # type: (Sequence[Point], Sequence[Point]) -> Tuple[List[int], List[float]]
    """For each point, the index of the nearest centre (the first of equals), and the distance to it."""
    return _search_in[len(centres[0])](points, centres)  # type: ignore[no-any-return]


@Cached
def _search_in(dimensions):
    # type: (int) -> Any
    """Compiles `_SEARCH` with a term for each coordinate, which Jython runs five times as fast as a loop."""
    parts = {"point": "point", "centre": "centre", "distance": "distance(point, centre)"}
    if dimensions <= _MOST_UNROLLED:
        axes = range(dimensions)
        parts["point"] = "".join("x%d, " % axis for axis in axes)
        parts["centre"] = "".join("c%d, " % axis for axis in axes)
        parts["distance"] = " + ".join("(x{0} - c{0}) * (x{0} - c{0})".format(axis) for axis in axes)
    names = {"distance": distance, "FAR": float("inf")}  # type: Dict[str, Any]
    eval(compile(_SEARCH % parts, "<nearest>", "exec"), names)
    return names["search"]


def total(points):
    # type: (Iterable[Point]) -> Point
    return tuple(map(add_up, zip(*points)))


def divided(point, count):
    # type: (Point, int) -> Point
    return tuple(value / count for value in point)


def seeded_hash(seed, values):
    # type: (int, Sequence[float]) -> float
    """A number in [0, 1) that looks random, but depends on neither the order of rows nor the Python."""
    digest = hashlib.md5(struct.pack(">q%dd" % len(values), seed, *values)).digest()
    return (struct.unpack(">q", digest[:8])[0] >> 11) / 2.0**53 + 0.5  # type: ignore[no-any-return]
