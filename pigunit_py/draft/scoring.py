"""Tells how many planted bugs a new triple catches. `pigkit mutate` also tells which it misses."""

import random
import time
from collections.abc import Callable
from dataclasses import replace

from pigunit_py.draft.reading import results
from pigunit_py.draft.state import Draft
from pigunit_py.engine.describing import describe
from pigunit_py.engine.engine import Engine
from pigunit_py.harness import case as cases
from pigunit_py.mutation.mutants import mutants
from pigunit_py.mutation.planting import Score, verdict
from pigunit_py.plan.operators import upstream

SECONDS = 20


def score(engine: Engine, draft: Draft, progress: Callable[[str], None], seconds: float = SECONDS) -> str:
    """The bugs come in a shuffled order, so that those tried in the time are a fair sample."""
    case = cases.load(draft.folder, draft.root)
    job = replace(case.job, timeout=SECONDS)
    model, right = describe(engine, job), engine.run(case.job)
    bugs = mutants(model, upstream(results(model).values()))
    random.Random(0).shuffle(bugs)
    deadline, verdicts = time.monotonic() + seconds, []
    for number, bug in enumerate(bugs, 1):
        progress(f"planting bug {number} of {len(bugs)}")
        verdicts.append(verdict(engine, job, bug, right, case.rules))
        if time.monotonic() > deadline:
            break
    sample = f", in a sample from {len(bugs)}" * (len(verdicts) < len(bugs))
    return f"Score: {Score.of(verdicts)}{sample}." if bugs else "The script has no place to plant a bug."
