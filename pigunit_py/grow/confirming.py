"""Has Pig measure which branches the rows take, since the search only predicts that."""

import shutil
from collections.abc import Iterator

from pigunit_py.coverage.measuring import MeasuredRun
from pigunit_py.coverage.outline import Outline
from pigunit_py.coverage.summary import STARVED, UNCHECKED, FileCoverage
from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.plan.model import Model


def gaps(engine: Engine, job: Job, model: Model) -> Iterator[tuple[str, str]]:
    """Each `FILE:LINE` that leads to a result and lacks something, and what it lacks."""
    try:
        result = engine.run(job)
        shutil.rmtree(result.folder, ignore_errors=True)
        result.checked.aliases.update(result.relations)
        outlines = [Outline(each, describing.parse(engine, each, result.params)) for each in model.scripts]
        run = MeasuredRun(job, result, outlines)
        run.measure(engine)
    except PigkitError:
        yield str(job.script), "its coverage could not be measured"
        return
    for outline in outlines:
        path = outline.script.path
        for line, words in FileCoverage("", outline, run.counts.get(path, {})).all_gaps:
            if path and words not in (STARVED, UNCHECKED):
                yield f"{path.name}:{line}", words
