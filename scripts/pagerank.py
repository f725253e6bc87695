# PageRank. It stores rows of page and rank, and the ranks add up to 1.
#   INPUT      a link a line: the page that it is on, SEPARATOR, and the page that it leads to
#   DAMPING    the chance that a surfer follows a link, rather than jumping to any page
#   TOLERANCE  it has converged when the ranks' changes add up to less than this
#   PARTS      how many tasks share the graph; by default one for each 64 MB. One part needs one round
#   ROUNDS     the most rounds to run, each of which is a Pig job
import os
import sys

from org.apache.pig.scripting import Pig

DEFAULTS = """
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/links.tsv'
%default SEPARATOR '\t'
%default DAMPING 0.85
%default TOLERANCE 0.000000001
%default ROUNDS 200
"""
BYTES_IN_A_PART = 64 << 20

START = """
REGISTER '$PIGKIT/pigkit.jar';
%declare functions 'pigkit/library/pagerank.py'
notes = LOAD '$notes' USING org.apache.pig.impl.io.InterStorage()
    AS (part:int, is_ranks:boolean, numbers:bytearray);
"""

ROUND = """
DEFINE solve org.pigkit.python3.Udf('$functions', 'solve',
    'parts=$parts', 'damping=$DAMPING', 'jump=$jump', 'tolerance=$TOLERANCE');
links = LOAD '$INPUT' USING org.pigkit.Loader('$functions',
    'parts=$parts', 'separator=$SEPARATOR', 'partitions=');
by_part = COGROUP links BY part, notes BY part PARALLEL $parts;
solved = FOREACH by_part GENERATE FLATTEN(solve(group, links.links, notes))
    AS (pages, total, followed, change, sent);
next_notes = FOREACH solved GENERATE FLATTEN(sent);
STORE next_notes INTO '$next_notes' USING org.apache.pig.impl.io.InterStorage();
sums = FOREACH solved GENERATE pages, total, followed, change;
"""

FINISH = """
DEFINE ranks_in org.pigkit.python3.Udf('$functions', 'ranks_in', 'total=$total');
ranks = FOREACH (FILTER notes BY is_ranks) GENERATE FLATTEN(ranks_in(numbers));
STORE ranks INTO '$OUTPUT';
"""

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(sys._getframe().f_code.co_filename))))

    from pigkit import embedded
    from pigkit.embedded import number, report

    Pig.compile(DEFAULTS).bind({})
    settings = embedded.parameters()
    embedded.check_output(settings)
    number(settings, "DAMPING", float, 0, 0.99)
    rounds, tolerance = number(settings, "ROUNDS", int, 2), number(settings, "TOLERANCE", float, 0)
    settings.setdefault("PARTS", str(1 + embedded.size_of(settings["INPUT"]) // BYTES_IN_A_PART))
    parts = number(settings, "PARTS", int, 1, 10000)

    notes, jump = embedded.scratch_file(""), 1.0
    for done in range(1, rounds + 1):
        next_notes = embedded.scratch_path()
        sums = embedded.query(
            START + ROUND, "sums", parts=parts, notes=notes, next_notes=next_notes, jump=repr(jump)
        )
        if not sums:
            raise ValueError("There are no links in %s" % settings["INPUT"])
        embedded.remove(notes)
        pages, total, followed, change = map(sum, zip(*sums))
        notes, jump = next_notes, (total - followed) / pages
        if parts > 1:
            report("Round %d: the ranks changed by %.3g" % (done, change / total))
        if parts == 1 or (done > 1 and change <= tolerance * total):
            report("The ranks of %d pages converged" % pages)
            break
    else:
        report("Not converged after ROUNDS=%d" % rounds)

    embedded.run(START + FINISH, notes=notes, total=repr(total))
