"""`pigkit check` beside `pig -check`, and on a long script beside a short one."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, PigJob, scaled, scratch
from pigunit_py.check import checking
from pigunit_py.commands.described import model_of
from pigunit_py.engine.engine import Engine
from pigunit_py.model import Job
from pigunit_py.runtime.launcher import Launcher

SAMPLE = 5  # of the scripts, for the peer
# Ten statements. TERM is right, a finding of a rule, or an error that only Pig's last check finds.
BLOCK = """
sales# = LOAD 'sales#' AS (shop:chararray, day:chararray, sold:int, price:double);
shops# = LOAD 'shops#' USING PigStorage(',') AS (name:chararray, city:chararray);
recent# = FILTER sales# BY day >= '2020-01-01' AND sold > #;
joined# = JOIN recent# BY shop, shops# BY name;
paid# = FOREACH joined# GENERATE UPPER(city) AS city, sold, sold * price AS paid;
cities# = GROUP paid# BY city;
totals# = FOREACH cities# GENERATE group AS city, SUM(paid#.paid) AS paid, COUNT(paid#) AS sales;
big# = FILTER totals# BY TERM;
sorted# = ORDER big# BY paid DESC;
STORE sorted# INTO 'totals#';
"""
RIGHT, FOUND, REFUSED = "paid > 100", "paid == null", "city * 2 > 100"
PIGS_OWN_PARSING = """
import time
from java.util import HashMap
from org.apache.pig.parser import QueryParserDriver
from org.apache.pig.scripting import ScriptPigContext
context, text, start = ScriptPigContext.get().getPigContext(), open("right.pig").read(), time.time()
QueryParserDriver(context, "scope", HashMap()).parse(text).validate(context, "scope", True)
print(time.time() - start)
"""


def written(path: Path, blocks: range, term: str) -> Path:
    path.write_text("".join(BLOCK.replace("#", str(each)).replace("TERM", term) for each in blocks))
    return path


def many_scripts() -> Iterator[Figure]:
    folder, count = scratch(), max(SAMPLE, scaled(100))
    scripts = [written(folder / f"job{each}.pig", range(each, each + 2), FOUND) for each in range(count)]
    ours = Command([*PIGKIT, "check"], folder, exit_status=1)()
    assert ours.text().count(b"null-comparison") == 2 * count
    peers = [PigJob(each, cwd=folder, options=["-check"])() for each in scripts[:SAMPLE]]
    yield Figure(
        f"Checking {count} scripts of 20 statements",
        ours.seconds,
        sum(each.seconds for each in peers) * count / SAMPLE,
        "`pig -check` for each",
        target=20,
        aim=50,
        cpu=ours.cpu_seconds,
        peer_cpu=sum(each.cpu_seconds for each in peers) * count / SAMPLE,
        note=f"the peer ran on {SAMPLE} of them, and starts from pigkit's class archive",
    )


def long_script() -> Iterator[Figure]:
    folder, few = scratch(), max(2, scaled(20))
    (folder / "parse.py").write_text(PIGS_OWN_PARSING)

    def seconds(blocks: int, term: str) -> float:
        """The least of three rounds, less Pig's own time on the script with no error."""
        script = written(folder / "long.pig", range(blocks), term)
        written(folder / "right.pig", range(blocks), RIGHT)
        ours, pigs = [], []
        for _ in range(3):
            start = time.perf_counter()
            assert len(checking.check({script: model_of(engine, script, {}, [])})) == blocks
            ours.append(time.perf_counter() - start)
            pigs.append(float(engine.run(Job(script=folder / "parse.py", folders=[folder])).stdout))
        return min(ours) - min(pigs)

    with Engine(Launcher()) as engine:
        for term, name in ((FOUND, "a finding"), (REFUSED, "an error of Pig's")):
            long, short = seconds(10 * few, term), seconds(few, term)
            title = f"Checking {100 * few:,} statements with {name} in every ten, less Pig's own parsing"
            yield Figure(title, long, short, f"{10 * few} statements", target=1 / 12, aim=1 / 10)


CASES: dict[str, Case] = {"many_scripts": many_scripts, "long_script": long_script}
