"""Pig's warnings and Hadoop's counters."""

from __future__ import absolute_import

from pigkit.values import JYTHON, as_text

if JYTHON:
    from org.apache.commons.logging import LogFactory
    from org.apache.pig import PigWarning
    from org.apache.pig.backend.hadoop.executionengine.mapReduceLayer import PigHadoopLogger
    from org.apache.pig.tools.pigstats import PigStatusReporter

_MOST_LOGGED = 10
_logged = set()  # type: set[str]


def warn(message):
    # type: (str) -> None
    """Counts a UDF_WARNING_1. Pig shows only the count, so the first few messages are logged too."""
    if not JYTHON:
        import warnings

        warnings.warn(message, stacklevel=2)
        return
    message = as_text(message)
    logger = PigHadoopLogger.getInstance()
    logger.warn("pigkit", message, PigWarning.UDF_WARNING_1)
    if len(_logged) < _MOST_LOGGED and message not in _logged and logger.getAggregate():
        _logged.add(message)
        LogFactory.getLog(PigHadoopLogger).warn(message)


def count(name, amount=1, group="pigkit"):
    # type: (str, int, str) -> None
    """Adds to one of the job's counters. Outside a job, this does nothing."""
    if JYTHON:
        PigStatusReporter.getInstance().incrCounter(as_text(group), as_text(name), amount)
