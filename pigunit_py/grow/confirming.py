"""Has Pig measure which branches the rows take, since the search only predicts that."""

import shutil

from pigunit_py.coverage.measuring import MeasuredRun
from pigunit_py.coverage.outline import Outline
from pigunit_py.coverage.summary import STARVED, UNCHECKED, FileCoverage
from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.plan.model import Model


def coverage(engine: Engine, job: Job, model: Model) -> list[FileCoverage]:
    result = engine.run(job)
    shutil.rmtree(result.folder, ignore_errors=True)
    result.checked.aliases.update(result.relations)
    outlines = [Outline(each, describing.parse(engine, each, result.params)) for each in model.scripts]
    run = MeasuredRun(job, result, outlines)
    run.measure(engine)
    return [
        FileCoverage(path.name, it, run.counts.get(path, {})) for it in outlines if (path := it.script.path)
    ]


def gaps(engine: Engine, job: Job, model: Model) -> list[str]:
    """Each line that leads to a result and lacks something."""
    try:
        found = [(file.name, *gap) for file in coverage(engine, job, model) for gap in file.all_gaps]
    except PigkitError:
        return [f"{job.script}: its coverage could not be measured."]
    return [f"{name}:{line}: {words}." for name, line, words in found if words not in (STARVED, UNCHECKED)]
