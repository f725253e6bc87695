# Canopy clustering: rough, overlapping clusters, without being told how many.
# The points are shuffled. Each starts a canopy, unless it is within T2 of a point that did.
#   INPUT   a point a line: an id, then any number of coordinates, divided by SEPARATOR
#   OUTPUT  gets centres/ (canopy, the mean of its points) and canopies/ (id, canopy)
#   T1      a canopy holds every point within this distance of the point that started it
#   T2      at most T1; the smaller it is, the more canopies there are
#   SEED    picks the shuffle
#   PYTHON  what the tasks run: python3, or jython where the nodes have no Python 3
import os
import sys

from org.apache.pig.scripting import Pig

DEFAULTS = """
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/monthly_temperatures.tsv'
%default SEPARATOR '\t'
%default SEED 0
%default PYTHON python3
"""

FINISH = """
DEFINE canopies_over $adapters.Udf('$functions', 'canopies_over', 'centres=$seeds', 'radius=$T1');
canopies = FOREACH points GENERATE id, FLATTEN(canopies_over(point)) AS canopy;
STORE centres INTO '$OUTPUT/centres';
STORE canopies INTO '$OUTPUT/canopies';
"""

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(sys._getframe().f_code.co_filename))))

    from pigkit.embedded import parameters
    from pigkit.library.clustering.jobs import Points, thresholds
    from pigkit.library.clustering.points import encode

    Pig.compile(DEFAULTS).bind({})
    settings = parameters()
    _, tight = thresholds(settings)
    points = Points(settings)
    seeds, means = points.canopies(tight)
    points.finish(FINISH, means, seeds=encode(seeds))
