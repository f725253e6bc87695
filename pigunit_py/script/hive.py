"""Tells whether a job needs Hive's jars, which must be on the class path before Java starts."""

import re
from collections.abc import Iterable

from pigunit_py.model import Job
from pigunit_py.script.scan import Script

_NAMES = re.compile(r"\b(?:OrcStorage|HiveUD[AT]?F)\b")


def is_needed(scripts: Iterable[Script], job: Job) -> bool:
    """Whether a script or parameter names one of Pig's Hive classes, where a test does not replace it."""
    given = {name.rpartition(".")[2].partition("@")[0] for name in job.given}
    statements = (each for script in scripts for each in script.all_statements())
    words = [token.text for each in statements if each.tokens[0].text not in given for token in each.tokens]
    words += [
        *job.params.values(),
        *(file.read_text(errors="replace") for file in job.param_files if file.is_file()),
    ]
    replaced = {entry.key.rpartition(".")[2] for entry in job.stand_ins}
    return not replaced.issuperset(_NAMES.findall(" ".join(words)))
