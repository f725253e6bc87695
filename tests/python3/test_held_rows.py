"""Rows that a batch still holds when its task ends fail the job."""

import pytest

from pigunit_py import PigError

# Stands for a Pig that does not tell the plan when the input has ended. Its listener follows pigkit's own.
SABOTAGE = """
from org.apache.pig.tools.pigstats import PigProgressNotificationListener, ScriptState

class Listener(PigProgressNotificationListener):
    def initialPlanNotification(self, script, jobs):
        for job in jobs:
            job.setEndOfAllInputInMap(False)

EVENTS = "launchStarted jobsSubmitted jobStarted jobFinished jobFailed outputCompleted progressUpdated"
for event in EVENTS.split() + ["launchCompleted"]:
    setattr(Listener, event + "Notification", lambda *arguments: None)
ScriptState.get().registerListener(Listener())
"""


def test_they_are_an_error_and_not_a_loss(python3):
    script = """a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE py.same(n); DESCRIBE b;
        REGISTER 'sabotage.py' USING jython AS s; STORE b INTO '$OUTPUT';"""
    with pytest.raises(PigError, match="The task ended with 3 rows still held back"):
        python3("def same(n): return n", script, {"sabotage.py": SABOTAGE}, given={"a": [1, 2, 3]})
