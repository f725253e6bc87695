"""The Pig jobs that scripts/kmeans.py and scripts/canopy.py share. They run on Jython, inside Pig."""

from pigkit.embedded import check_output, number, query, report, run, scratch_file, scratch_path
from pigkit.library.clustering.points import Point, divided, encode, nearest  # noqa: F401
from pigkit.type_names import Any, Dict, List, Tuple  # noqa: F401

# Every task holds all the centres, and measures each point against each.
MOST_CENTRES = 2000
_CANDIDATES_A_PASS = 2000

_START = """
REGISTER '$PIGKIT/pigkit.jar';
%declare functions 'pigkit/library/clustering/functions.py'
"""
_ADAPTERS = {"python3": "org.pigkit.python3", "jython": "org.pigkit"}
_PARSE = """
DEFINE as_point $adapters.Udf('$functions', 'as_point');
lines = LOAD '%s' USING PigStorage('$SEPARATOR', '-tagPath -noschema');
parsed = FOREACH lines GENERATE FLATTEN(as_point(TOTUPLE(*))) AS (id, point);
points = FILTER parsed BY point IS NOT NULL;
"""
_KEEP = """
STORE points INTO '$kept' USING org.apache.pig.impl.io.InterStorage();
lengths = FOREACH points GENERATE id, (int) SIZE(point) AS dimensions;
shapes = FOREACH (GROUP lengths BY dimensions) GENERATE group, COUNT_STAR(lengths), MIN(lengths.id);
"""
_LOAD = """
points = LOAD '$kept' USING org.apache.pig.impl.io.InterStorage() AS (id:chararray, point:());
"""
_PACK = """
DEFINE in_blocks $adapters.Udf('$functions', 'in_blocks');
blocks = FILTER (FOREACH points GENERATE in_blocks(point) AS block) BY block IS NOT NULL;
STORE blocks INTO '$packed' USING org.apache.pig.impl.io.InterStorage();
"""
_SAMPLE = """
DEFINE shuffled_sample $adapters.Aggregate('$functions', 'shuffled_sample',
    'size=$size', 'seed=$SEED', 'centres=$centres', 'radius=$radius');
chosen = FOREACH (GROUP points ALL) GENERATE FLATTEN(shuffled_sample(points.point));
"""
_CANOPY_TOTALS = """
DEFINE canopy_totals $adapters.Aggregate('$functions', 'canopy_totals', 'centres=$centres', 'radius=$T1');
totals = FOREACH (GROUP points ALL) GENERATE FLATTEN(canopy_totals(points.point));
"""
_CENTRES = """
centres = LOAD '$listed' AS (cluster:int, $coordinates);
"""


def thresholds(settings):
    # type: (Dict[str, str]) -> Tuple[float, float]
    loose, tight = number(settings, "T1", float, 0), number(settings, "T2", float, 0)
    if loose < tight:
        raise ValueError("T1 is the wider distance, so it cannot be less than T2")
    return loose, tight


class Points(object):
    """The rows of $INPUT, checked once and kept in a form that is quick to read again."""

    def __init__(self, settings):
        # type: (Dict[str, str]) -> None
        number(settings, "SEED", int, 0, 2**63 - 1)
        check_output(settings)
        if settings["PYTHON"] not in _ADAPTERS:
            raise ValueError("PYTHON must be python3 or jython, not '%s'" % settings["PYTHON"])
        self._shared = {"kept": scratch_path(), "adapters": _ADAPTERS[settings["PYTHON"]]}
        shapes = sorted(query(_START + _PARSE % "$INPUT" + _KEEP, "shapes", **self._shared))
        if not shapes:
            raise ValueError("There are no points in %s" % settings["INPUT"])
        if len(shapes) > 1:
            counts = ["%d with %d, such as '%s'" % (size, length, name) for length, size, name in shapes]
            raise ValueError("The points differ in their number of coordinates: %s" % "; ".join(counts))
        self.dimensions, self.size, _ = shapes[0]
        report("%d points of %d dimensions" % (self.size, self.dimensions))

    def query(self, pig_latin, alias, **values):
        # type: (str, str, **Any) -> List[Any]
        """Runs a script that can use the alias `points`, and returns the rows of `alias`."""
        return query(_START + _LOAD + pig_latin, alias, **dict(values, **self._shared))

    def finish(self, pig_latin, means, **values):
        # type: (str, List[Point], **Any) -> None
        """Runs a script that can use `points`, and the numbered `means` as the alias `centres`."""
        listed = scratch_file(
            "".join("\t".join(map(repr, (i,) + mean)) + "\n" for i, mean in enumerate(means))
        )
        columns = ", ".join("x%d:double" % (i + 1) for i in range(self.dimensions))
        values.update(self._shared, listed=listed, coordinates=columns)
        run(_START + _LOAD + _CENTRES + pig_latin, **values)

    def in_blocks(self):
        # type: () -> str
        """The path of a copy of the points' coordinates, with many points in each row."""
        packed = scratch_path()
        run(_START + _LOAD + _PACK, packed=packed, **self._shared)
        return packed

    def given_centres(self):
        # type: () -> List[Point]
        """The rows of $CENTRES, in their order."""
        rows = query(_START + _PARSE % "$CENTRES", "points", **self._shared)
        most = min(self.size, MOST_CENTRES)
        if not 1 <= len(rows) <= most:
            raise ValueError("CENTRES holds %d centres; these points can have 1 to %d" % (len(rows), most))
        for name, centre in rows:
            if len(centre) != self.dimensions:
                message = "The centre '%s' has %d coordinates, but the points have %d"
                raise ValueError(message % (name, len(centre), self.dimensions))
        return [centre for _, centre in rows]

    def sample(self, size, apart_from=(), radius=0.0):
        # type: (int, Any, float) -> List[Point]
        """The first distinct points of a seeded shuffle."""
        rows = self.query(_SAMPLE, "chosen", size=size, centres=encode(apart_from), radius=repr(radius))
        return [point for (point,) in rows]

    def canopies(self, tight):
        # type: (float) -> Tuple[List[Point], List[Point]]
        """The point that starts each canopy, and the mean of the points within $T1 of it.

        The result is that of taking the shuffled points one by one, however the input is split: each pass
        fetches the next points that are not yet within $T2 of a point that started a canopy.
        """
        seeds = []  # type: List[Point]
        while True:
            candidates = self.sample(_CANDIDATES_A_PASS, seeds, tight)
            fresh = []  # type: List[Point]
            for point in candidates:
                if not fresh or nearest([point], fresh)[1][0] > tight * tight:
                    fresh.append(point)
            seeds += fresh
            report("%d canopies" % len(seeds))
            if len(seeds) > MOST_CENTRES:
                raise ValueError("There are more than %d canopies. Choose a larger T2" % MOST_CENTRES)
            if len(candidates) < _CANDIDATES_A_PASS:
                break
        totals = self.query(_CANOPY_TOTALS, "totals", centres=encode(seeds))
        in_order = sorted((divided(total, size), seed) for seed, (size, total) in zip(seeds, totals))
        return [seed for _, seed in in_order], [mean for mean, _ in in_order]
