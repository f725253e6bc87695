"""Pig's warnings and Hadoop's counters."""

from __future__ import absolute_import

from pigkit.type_names import Any, Dict, List, Optional, Set, Tuple  # noqa: F401
from pigkit.values import JYTHON, as_text

if JYTHON:
    from org.apache.commons.logging import LogFactory
    from org.apache.pig import PigWarning
    from org.apache.pig.backend.hadoop.executionengine.mapReduceLayer import PigHadoopLogger
    from org.apache.pig.tools.pigstats import PigStatusReporter


PIG_WARNINGS = "org.apache.pig.PigWarning"  # the group of the counters that Pig shows as warnings
_MOST_LOGGED = 10
_logged = set()  # type: Set[str]


class Tally(object):
    """What a Python 3 worker has yet to report to its task."""

    current = None  # type: Optional[Tally]

    def __init__(self):
        # type: () -> None
        self.counts = {}  # type: Dict[Tuple[str, str], int]
        self.messages = []  # type: List[str]

    def take(self):
        # type: () -> Tuple[Any, Any]
        """The counts and the messages, as Java reads them. The tally is then empty."""
        counts, messages, self.counts, self.messages = self.counts, self.messages, {}, []
        return [(group, name, amount) for (group, name), amount in counts.items()], list(zip(messages))


def warn(message):
    # type: (str) -> None
    """Counts a UDF_WARNING_1. Pig shows only the count, so the first few messages are logged too."""
    message = as_text(message)
    if JYTHON:
        logger = PigHadoopLogger.getInstance()
        logger.warn("pigkit", message, PigWarning.UDF_WARNING_1)
        if logger.getAggregate() and _is_worth_logging(message):
            LogFactory.getLog(PigHadoopLogger).warn(message)
    elif Tally.current:
        count("UDF_WARNING_1", 1, PIG_WARNINGS)
        if _is_worth_logging(message):
            Tally.current.messages.append(message)
    else:
        import warnings

        warnings.warn(message, stacklevel=2)


def count(name, amount=1, group="pigkit"):
    # type: (str, int, str) -> None
    """Adds to one of the job's counters. Outside a job, this does nothing."""
    if JYTHON:
        PigStatusReporter.getInstance().incrCounter(as_text(group), as_text(name), amount)
    elif Tally.current:
        counts, counter = Tally.current.counts, (as_text(group), as_text(name))
        counts[counter] = counts.get(counter, 0) + int(amount)


def _is_worth_logging(message):
    # type: (str) -> bool
    if len(_logged) >= _MOST_LOGGED or message in _logged:
        return False
    _logged.add(message)
    return True
