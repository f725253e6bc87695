"""Applies a test's [paths] and [classes], as script/stand_ins.py decides, to all that Pig parses."""

import re

from java.lang import Class, Throwable
from org.apache.pig import FuncSpec
from org.apache.pig.parser import QueryParserStringStream
from org.apache.pig.scripting import ScriptEngine
from org.apache.pig.tools.parameters import PreprocessorContext
from org.pigkit.engine import CapturedRows

from pigkit.type_names import Any, Callable, Dict, List, Tuple  # noqa: F401

from . import internals, messages

_MAY_DECLARE_A_COMMAND = re.compile(r"(?i)%de\w+\s+\w+\s*`")
_CAPTURE = "org.pigkit.engine.CapturedRows"


class _Parameters(PreprocessorContext):  # type: ignore[misc]
    """Pig refuses a command that `allow` lacks even where it would not run it."""

    skips_commands = False

    def processShellCmd(self, name, command, overwrite=True):
        # type: (str, str, bool) -> None
        if self.skips_commands:
            self.processOrdLine(name, "1", overwrite)
        elif overwrite or name not in self.getParamVal():
            PreprocessorContext.processShellCmd(self, name, command, overwrite)


class StandIns(QueryParserStringStream.Editor):  # type: ignore[misc]
    def __init__(self, context, job, ask):
        # type: (Any, messages.Request, Callable[[messages.Message], Any]) -> None
        self.context, self.ask = context, ask
        self.is_needed = job.has_stand_ins
        self.captured = job.folder + "/captured"
        self.texts = []  # type: List[str]  # as Pig got them, in which to look for the cause of a failure
        self._answers = {}  # type: Dict[str, messages.EditedText]
        self._namespaces = {}  # type: Dict[str, str]  # by Python file
        parameters = _Parameters(50)
        parameters.skips_commands = job.skips_commands
        internals.PARAMETERS.set(context, parameters)
        CapturedRows.LOCATIONS.clear()
        QueryParserStringStream.editor = self

    def edit(self, text, is_macro_body=False):
        # type: (str, bool) -> str
        if text not in self._answers:
            question = messages.EditText(
                text=text, params=self.context.getPreprocessorContext().getParamVal()
            )
            is_needed = self.is_needed or _MAY_DECLARE_A_COMMAND.search(text)
            self._answers[text] = self.ask(question) if is_needed else messages.EditedText(text=text)
            self.texts.append(self._answers[text].text)
        for name, file, function in self._answers[text].classes:
            if function and not file:
                self.context.registerFunction(name, FuncSpec(function))
            elif function:
                self.context.registerFunction(name, self._python(file, function))
            elif file:
                self.context.addJar(file)
            else:
                self.context.registerFunction(name, FuncSpec(_CAPTURE, self.captured))
        return self._answers[text].text

    def to_register(self, path):
        # type: (str) -> List[str]
        """What to register, if anything. A script that `run` or `exec` starts reaches Grunt unedited."""
        edited = self.edit("REGISTER '%s'" % path)
        return [edited[len("REGISTER '") : -1]] if edited else []

    def captured_locations(self):
        # type: () -> List[Tuple[str, str]]
        return [("%s/%d" % (self.captured, at), each) for at, each in enumerate(CapturedRows.LOCATIONS)]

    def add_evidence(self, report):
        # type: (messages.Report) -> None
        """Adds what script/needs.py needs to explain a failure."""
        names = [place.function for place in report.places if place.function]
        report.texts, report.unloadable = self.texts, [name for name in names if not self._can_load(name)]

    def _can_load(self, function):
        # type: (str) -> bool
        """False also for a class that Pig has, such as HBaseStorage, without the jars that it needs."""
        try:
            Class.getDeclaredMethods(self.context.getClassForAlias(function))
        except Throwable:
            return False
        return True

    def _python(self, file, function):
        # type: (str, str) -> Any
        """Registering the file tells which adapter each function needs."""
        if file not in self._namespaces:
            namespace = "pigkit_stand_ins_%d" % len(self._namespaces)
            ScriptEngine.getInstance("python3").registerFunctions(file, namespace, self.context)
            self._namespaces[file] = namespace
        found = self.context.getFuncSpecFromAlias("%s.%s" % (self._namespaces[file], function))
        return found or FuncSpec("org.pigkit.python3.Udf", [file, function])  # which says what is wrong
