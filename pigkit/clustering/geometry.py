"""The arithmetic of clustering. A point is a tuple of floats, and every distance here is squared."""

from __future__ import division

import hashlib
import struct
from operator import mul, sub

MYPY = False
if MYPY:
    from typing import Any, Iterable, List, Sequence, Tuple  # noqa: F401

    Point = Tuple[float, ...]


def encode(points):
    # type: (Iterable[Point]) -> str
    """Points as text for a DEFINE, with every digit kept."""
    return "/".join(",".join(map(repr, point)) for point in points)


def decode(text):
    # type: (str) -> List[Point]
    return [tuple(map(float, point.split(","))) for point in text.split("/") if point]


def distance(point, other):
    # type: (Point, Point) -> float
    gaps = list(map(sub, point, other))
    return sum(map(mul, gaps, gaps))  # type: ignore[no-any-return]


def nearest(point, centres):
    # type: (Point, Sequence[Point]) -> Tuple[int, float]
    """The index of the nearest centre, the first of equals, and the distance to it."""
    distances = [distance(point, centre) for centre in centres]
    least = min(distances)
    return distances.index(least), least


def total(points):
    # type: (Iterable[Point]) -> Point
    return tuple(map(sum, zip(*points)))


def divided(point, count):
    # type: (Point, int) -> Point
    return tuple(value / count for value in point)


def lot(seed, values):
    # type: (int, Sequence[float]) -> float
    """A number in [0, 1) that looks random, but depends on neither the order of rows nor the Jython."""
    digest = hashlib.md5(struct.pack(">q%dd" % len(values), seed, *values)).digest()
    return (struct.unpack(">q", digest[:8])[0] >> 11) / 2.0**53 + 0.5  # type: ignore[no-any-return]
