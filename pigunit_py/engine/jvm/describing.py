"""Reads a script with Pig's own Grunt and exports its plan. It runs no job and no command."""

import itertools
import re

from java.io import BufferedReader, FileReader, StringReader
from java.lang import Class, InterruptedException, RuntimeException, Throwable
from org.apache.pig.impl.io import FileLocalizer
from org.apache.pig.parser import QueryParserStringStream, RegisterResolver
from org.apache.pig.tools.grunt import GruntParser
from org.apache.pig.tools.pigstats import ScriptState

from pigkit.type_names import Any, Dict, List, Optional, Set  # noqa: F401

from . import internals, messages, planning, script
from .aliases import Server
from .export_syntax import Text
from .launches import Launches
from .stand_ins import StandIns
from .statements import Passage, own

_MOST_NESTED_SCRIPTS = 50


def parse(request):
    # type: (messages.Parse) -> messages.Parsed
    tries = [[Text(each).exported for each in spellings] for spellings in request.texts]
    return messages.Parsed(texts=[min(each, key=lambda text: bool(text["error"])) for each in tries])


def describe(request, channel):
    # type: (messages.Describe, Any) -> messages.Description
    context = script.new_context(request)
    Launches(context, request, channel.send)  # for its rules on SET
    ScriptState.start(context.getExecutionEngine().instantiateScriptState()).setFileName(request.script)
    stand_ins = StandIns(context, request, channel.ask)
    reader = _Reader(Server(context, request, stand_ins))
    try:
        reader.read_batch(lambda: stand_ins.edit(script.with_parameters(context, request.script)))
    finally:
        QueryParserStringStream.editor = None
    imported = [each.file.getCanonicalPath() for each in internals.MACRO_FILES.values()]
    functions = planning.function_names(context, reader.lacking)
    return messages.Description(
        batches=reader.batches, imported=imported, errors=reader.errors, functions=functions
    )


class _Reader(object):
    def __init__(self, server):
        # type: (Server) -> None
        self.server, self.context = server, server.getPigContext()
        self.batches = []  # type: List[Dict[str, Any]]
        self.errors = []  # type: List[List[str]]  # that ended the reading of a file
        self.unparsed = []  # type: List[Dict[str, Any]]  # in the batch that is being read
        self.commands = []  # type: List[Any]  # likewise
        self.depth = 0
        self.lacking = set()  # type: Set[str]  # the namespaces of the files that could not be registered
        server.setSkipParseInRegisterForBatch(True)

    def read_batch(self, text):
        # type: (Any) -> None
        outer = self.unparsed, self.commands
        self.unparsed, self.commands = [], []
        self.server.setBatchOn()
        self.read(text)
        whole = "".join(each.text() + "\n" for each, _ in self.server.batches[-1].passages)
        try:
            batch = planning.export(self.context, whole, self.register)
        except RuntimeException as error:  # Pig's own check crashed, and names no statement to go on after
            self.errors.append(["SyntaxError", "Pig cannot make a plan of the script: %s" % error.toString()])
            batch = planning.export(self.context, "", self.register)
        self.batches.append(dict(batch, unparsed=self.unparsed, commands=self.commands))
        self.server.discardBatch()
        self.unparsed, self.commands = outer

    def lines(self):
        # type: () -> int
        """How many the batch has so far."""
        return sum(line + each.text().count("\n") for each, line in self.server.batches[-1].passages[-1:])

    def add(self, text):
        # type: (str) -> None
        """Each passage starts a line, so that a command's place among them is a number of lines."""
        self.server.registerQuery(text, self.lines() + 1)

    def note(self, name, arguments, batch=None):
        # type: (str, Any, Optional[int]) -> None
        """`fs` and `sh` have their words in one array."""
        arguments = arguments[0] if name in ("FsCommand", "ShCommand") else arguments
        words = [each for each in arguments if hasattr(each, "split")]  # text, of either kind
        self.commands.append([name, words, self.lines(), batch])

    def read(self, text):
        # type: (Any) -> None
        """`text` is a function, since filling in the parameters can fail too."""
        try:
            rest = text()
            while rest:
                rest = self._read_until_error(rest)
        except InterruptedException:
            raise
        except Throwable as error:
            self.errors.append([type(error).__name__, error.getMessage() or error.toString()])

    def _read_until_error(self, text):
        # type: (str) -> str
        """Returns what follows the first command that Grunt refuses."""
        grunt = _Grunt(StringReader(text), self.server)
        grunt.reader = self
        grunt.setInteractive(False)
        try:
            while not grunt.isDone():
                before = grunt.token
                grunt.parse()
        except InterruptedException:
            raise
        except Throwable as error:
            message, first, last = error.getMessage() or error.toString(), before.next, grunt.token
            start = _index(text, before.endLine, before.endColumn)
            start = _index(text, first.beginLine, first.beginColumn - 1) if first else start
            if last is not before:  # a command ends with its line
                end = text.find("\n", _index(text, last.endLine, last.endColumn - 1))
            else:
                end = -1 if "Encountered: <EOF>" in message else text.find(";", start)
            end = end + 1 or len(text)
            refused = {"text": text[start:end], "name": ScriptState.get().getFileName(), "nodes": []}
            self.unparsed.append(dict(refused, error=[None, message]))
            return text[end:]
        return ""

    def register(self, path, language=None, namespace=None):
        # type: (str, Optional[str], Optional[str]) -> None
        try:
            if not path.lower().startswith("ivy:"):  # which would download
                RegisterResolver(self.server).parseRegister(path, language, namespace)
                return
        except Throwable as error:  # its functions will be unknown
            for found in re.findall(r"(?:Syntax|Indentation|Tab)Error.*", error.toString())[-1:]:
                self.errors.append(["RegisterError", "%s: Python cannot read it. %s" % (path, found)])
        self.lacking.add(namespace or "")


def _index(text, line, columns):
    # type: (str, int, int) -> int
    """Of the place after so many columns of a line, as Grunt counts them: a tab fills up to 8."""
    start = 0
    for found in itertools.islice(re.finditer(r"\r\n?|\n", text), max(0, line - 1)):
        start = found.end()
    return next(
        at for at in itertools.count(start) if at == len(text) or len(text[start:at].expandtabs()) >= columns
    )


def _process_pig(grunt, text):
    # type: (Any, str) -> None
    passage = Passage(text if text.endswith(";") else text + ";")
    if passage.tree is not None:
        grunt.reader.server.register_passage(passage, grunt.reader.lines() + 1)
        return
    grunt.reader.unparsed.append(Text(text + ";", ScriptState.get().getFileName()).exported)
    # Later statements need its alias. This loader is nowhere, so it becomes a guess.
    stand_in = "%s = LOAD 'unknown' USING pigkit_unparsed();" % text.partition("=")[0].strip()
    if Passage(stand_in).tree is not None:
        grunt.reader.add(own(stand_in, text) + ";")


def _process_dump(grunt, alias):
    # type: (Any, str) -> None
    grunt.reader.add(own("STORE %s INTO 'dump';" % (alias or "@"), "DUMP %s" % (alias or "")))


def _process_register(grunt, *arguments):
    # type: (Any, *Any) -> None
    grunt.reader.note("Register", arguments)
    grunt.reader.register(*arguments)


def _process_script(grunt, name, is_batch, params, files):
    # type: (Any, Optional[str], bool, Any, Any) -> None
    reader, context = grunt.reader, grunt.reader.context
    if name is None or reader.depth == _MOST_NESTED_SCRIPTS:
        return

    def text():
        # type: () -> str
        file = FileLocalizer.fetchFile(context.getProperties(), name).file
        return context.doParamSubstitution(BufferedReader(FileReader(file)), params, files)  # type: ignore[no-any-return]

    outer = ScriptState.get().getFileName()
    context.getPreprocessorContext().paramScopePush()
    reader.depth += 1
    ScriptState.get().setFileName(name if is_batch else outer)
    (reader.read_batch if is_batch else reader.read)(text)
    ScriptState.get().setFileName(outer)
    reader.depth -= 1
    reader.note("Script", [name], len(reader.batches) - 1 if is_batch else None)
    context.getPreprocessorContext().paramScopePop()


def _noting(name):
    # type: (str) -> Any
    return lambda grunt, *arguments: grunt.reader.note(name.replace("process", ""), arguments)


# Every command is only noted, except for SET and these.
_COMMANDS = {
    each.getName(): _noting(each.getName())
    for each in Class.getDeclaredMethods(GruntParser)
    if each.getName().startswith(("process", "print")) and each.getName() != "processSet"
}  # type: Dict[str, Any]
_COMMANDS.update(processPig=_process_pig, processDump=_process_dump, processScript=_process_script)
_COMMANDS.update(processRegister=_process_register)
_Grunt = type(GruntParser)("_Grunt", (GruntParser,), _COMMANDS)
