"""The Pig functions of the clustering jobs. Each takes its centres as an option, in `encode`'s form."""

from heapq import nlargest
from itertools import compress
from math import sqrt

from pigkit import algebraic, outputSchema
from pigkit.library import add_up
from pigkit.library.clustering.blocks import assign, packed, point_at, totals_of
from pigkit.library.clustering.points import Point, decoded, nearest, seeded_hash, total  # noqa: F401
from pigkit.type_names import Any, Dict, List, Optional, Sequence, Tuple  # noqa: F401
from pigkit.values import JYTHON

# Beyond this, a sum of squared distances could overflow.
_LARGEST = 1e140


@outputSchema("(id:chararray, point:())", untyped="text")
def as_point(row):
    # type: (Sequence[Any]) -> Optional[Tuple[str, Point]]
    """Parses a row of text: the path, the id and the coordinates. A blank line gives null."""
    try:
        point = tuple([float(text) + 0.0 for text in row[2:]])  # adding 0 turns -0 into 0
        if sum(map(abs, point)) < _LARGEST and point:
            return row[1], point
    except (TypeError, ValueError):
        pass
    if "".join(filter(None, row[1:])).strip():
        line = " ".join(text or "" for text in row[1:])
        raise ValueError("%s, in the row '%s': %s" % (row[0], line[:80], _why_unreadable(row[2:])))
    return None


def _why_unreadable(coordinates):
    # type: (Sequence[Optional[str]]) -> str
    for place, text in enumerate(coordinates, 1):
        if text is None:
            return "coordinate %d is empty" % place
        try:
            float(text)
        except ValueError:
            return "coordinate %d, '%s', is not a number" % (place, text)
    if coordinates:
        return "coordinates must be finite, and below %g" % _LARGEST
    return "expected an id and then coordinates. If they are not divided by tabs, set SEPARATOR"


@outputSchema("block:bytearray", batch=not JYTHON)
def in_blocks(points):
    # type: (Any) -> Any
    """Returns the packed batch for the first row, and null for the rest. Jython gets one point a call."""
    return packed([points]) if JYTHON else [packed(points)] + [None] * (len(points) - 1)


@algebraic("{(point:())}")
class shuffled_sample(object):
    """The first `size` distinct points of a seeded shuffle, except those within `radius` of a centre."""

    def __init__(self, size=1, seed=0, centres="", radius=0.0):
        # type: (int, int, str, float) -> None
        self.size, self.seed, self.centres, self.limit = size, seed, decoded[centres], radius * radius

    def initial(self, points):
        # type: (List[Point]) -> Any
        if self.centres:
            points = _where(points, self.centres, lambda squared: squared > self.limit)
        return self.intermediate([{seeded_hash(self.seed, point): point for point in points}])

    def intermediate(self, states):
        # type: (Any) -> Any
        merged = {}  # type: Dict[float, Point]
        for state in states:
            merged.update(state)
        return {place: merged[place] for place in sorted(merged)[: self.size]}

    def final(self, state):
        # type: (Any) -> Any
        return [(state[place],) for place in sorted(state)]


@algebraic(
    "(clusters:{(size:long, total:())}, inertia:double, farthest:{(distance:double, cluster:int, point:())})",
    untyped="bytes",
)
class cluster_totals(object):
    """A round of k-means: the number and the sum of the points that are nearest to each centre.

    It also keeps the points that are farthest from their centres, enough to refill every empty cluster.
    """

    def __init__(self, centres):
        # type: (str) -> None
        self.centres = decoded[centres]

    def initial(self, blocks):
        # type: (List[bytes]) -> Any
        block, count, dimensions = b"".join(blocks), len(self.centres), len(self.centres[0])
        clusters, distances, totals = assign(block, self.centres)
        far = nlargest(count, distances)[-1]
        farthest = [
            (each, clusters[i], point_at(block, i, dimensions))
            for i, each in enumerate(distances)
            if each >= far
        ]
        return totals, add_up(distances), nlargest(count, farthest)

    def intermediate(self, states):
        # type: (Any) -> Any
        totals, inertias, farthest = zip(*states)
        merged = sorted([each for some in farthest for each in some], reverse=True)
        return _added(totals), add_up(inertias), merged[: len(self.centres)]

    def final(self, state):
        # type: (Any) -> Any
        return state


@algebraic("{(size:long, total:())}")
class canopy_totals(object):
    """The number and the sum of the points within `radius` of each centre."""

    def __init__(self, centres, radius=0.0):
        # type: (str, float) -> None
        self.centres, self.limit = decoded[centres], radius * radius

    def initial(self, points):
        # type: (List[Point]) -> Any
        members = [_where(points, [each], lambda squared: squared <= self.limit) for each in self.centres]
        return totals_of(members, len(self.centres[0]))

    def intermediate(self, states):
        # type: (Any) -> Any
        return _added(states)

    def final(self, state):
        # type: (Any) -> Any
        return state


def _where(points, centres, wanted):
    # type: (Sequence[Point], Sequence[Point], Any) -> List[Point]
    """The points whose distance to the nearest centre is `wanted`."""
    return list(compress(points, map(wanted, nearest(points, centres)[1])))


def _added(many_totals):
    # type: (Any) -> List[Tuple[int, Point]]
    return [(sum(size for size, _ in parts), total(each for _, each in parts)) for parts in zip(*many_totals)]


@outputSchema("(cluster:int, distance:double)", batch=not JYTHON)
def nearest_centre(points, centres=""):
    # type: (Any, str) -> Any
    """Takes a batch of points, or on Jython one point."""
    clusters, distances, _ = assign(packed([points] if JYTHON else points), decoded[centres])
    found = list(zip(clusters, map(sqrt, distances)))
    return found[0] if JYTHON else found


@outputSchema("{(canopy:int)}")
def canopies_over(point, centres="", radius=0.0):
    # type: (Point, str, float) -> List[int]
    _, distances = nearest(decoded[centres], [point])
    return [index for index, squared in enumerate(distances) if squared <= radius * radius]
