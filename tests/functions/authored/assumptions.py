"""Tries the assumptions of pigkit.jython.private that no other test would name as the cause."""

import sys

from java.util import ArrayList
from org.apache.pig.scripting.jython import JythonScriptEngine, JythonUtils

from pigkit import outputSchema
from pigkit.jython import private


@outputSchema("ok:boolean")
def check():
    private.pigs_interpreter()
    private.files_pig_skips()
    private.pig_called("check")
    assert hasattr(JythonScriptEngine, "registerFunctions"), "REGISTER runs that method"

    moved = {}
    names = {"move": lambda: private.replace_globals(sys._getframe(1), moved)}
    eval(compile("move()\nmoved = True", "<check>", "exec"), names)
    assert "moved" in moved, "a running file's globals can be replaced"

    carried = JythonUtils.pythonToPig(private.carry(ArrayList([1])))
    assert carried == ArrayList([1]), "Pig passes on whatever a str gives as its Java form"

    ran = []
    ArrayList((private.AfterRegister(lambda: ran.append(True)),))
    assert ran, "Jython asks a tuple's item for its Java form when Java reads it"
    return True
