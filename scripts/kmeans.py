# k-means clustering. Python does the looping, and each round is one Pig job on the combiner.
#   INPUT      a point a line: an id, then any number of coordinates, divided by SEPARATOR
#   OUTPUT     gets centres/ (cluster, coordinates) and clusters/ (id, cluster, distance)
#   K          the number of clusters, which start from a sample that SEED picks. Or, in its place:
#   CENTRES    starting centres, in the form of INPUT
#   T1, T2     the distances of canopy clustering, whose centres are the start
#   ROUNDS     the most rounds to run
#   TOLERANCE  it has converged when the centres move by less than this, as with scikit-learn's tol
#   PYTHON     what the tasks run: python3, or jython where the nodes have no Python 3
import os
import sys

from org.apache.pig.scripting import Pig

DEFAULTS = """
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/monthly_temperatures.tsv'
%default SEPARATOR '\t'
%default SEED 0
%default PYTHON python3
%default ROUNDS 100
%default TOLERANCE 0.0001
"""

ROUND = """
DEFINE cluster_totals $adapters.Aggregate('$functions', 'cluster_totals', 'centres=$centres');
blocks = LOAD '$packed' USING org.apache.pig.impl.io.InterStorage() AS (block:bytearray);
totals = FOREACH (GROUP blocks ALL) GENERATE FLATTEN(cluster_totals(blocks));
"""

FINISH = """
DEFINE nearest_centre $adapters.Udf('$functions', 'nearest_centre', 'centres=$centres');
clusters = FOREACH points GENERATE id, FLATTEN(nearest_centre(point)) AS (cluster, distance);
STORE centres INTO '$OUTPUT/centres';
STORE clusters INTO '$OUTPUT/clusters';
"""

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(sys._getframe().f_code.co_filename))))

    from pigkit.embedded import number, parameters, report
    from pigkit.library.clustering.jobs import MOST_CENTRES, Points, thresholds
    from pigkit.library.clustering.kmeans import Round, spread_out
    from pigkit.library.clustering.points import encode

    Pig.compile(DEFAULTS).bind({})
    settings = parameters()
    rounds, tolerance = number(settings, "ROUNDS", int, 1), number(settings, "TOLERANCE", float, 0)
    from_canopies = "T1" in settings or "T2" in settings
    if ("K" in settings) + ("CENTRES" in settings) + from_canopies > 1:
        raise ValueError("Give only one start: K, or CENTRES, or T1 and T2")

    if from_canopies:
        _, tight = thresholds(settings)
        points = Points(settings)
        centres = points.canopies(tight)[1]
    elif "CENTRES" in settings:
        points = Points(settings)
        centres = points.given_centres()
    else:
        settings.setdefault("K", "4")
        count = number(settings, "K", int, 1, MOST_CENTRES)
        points = Points(settings)
        centres = spread_out(points.sample(max(1000, 3 * count)), count, int(settings["SEED"]))

    packed = points.in_blocks()
    for done in range(1, rounds + 1):
        (totals,) = points.query(ROUND, "totals", packed=packed, centres=encode(centres))
        latest = Round(centres, totals)
        centres = latest.centres
        refilled = ", %d empty refilled" % latest.refilled if latest.refilled else ""
        report(
            "Round %d: inertia %.6g, centres moved %.6g%s"
            % (done, latest.inertia, latest.shift**0.5, refilled)
        )
        if latest.has_converged(tolerance):
            report("Converged in round %d" % done)
            break
    else:
        report("Not converged after ROUNDS=%d. To go on, give these centres as CENTRES" % rounds)

    points.finish(FINISH, centres, centres=encode(centres))
