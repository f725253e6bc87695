"""Has Pig make the plan of a whole batch, as QueryParserDriver.parse does, but goes on after an error.

Nothing needs to be there: no data, no jar, and no imported file.
"""

import re
from collections import OrderedDict
from contextlib import closing

from java.io import File
from java.lang import Class, Throwable
from java.util import ArrayList, Collections, HashMap, HashSet
from java.util.jar import JarFile
from org.antlr.runtime.tree import CommonTreeNodeStream
from org.apache.commons.collections import IteratorUtils
from org.apache.pig import FuncSpec, PigException
from org.apache.pig.impl.plan import CompilationMessageCollector
from org.apache.pig.impl.util import UDFContext
from org.apache.pig.newplan import DependencyOrderWalker
from org.apache.pig.newplan.logical.visitor import (
    ColumnAliasConversionVisitor,
    DanglingNestedNodeRemover,
    DuplicateForEachColumnRewriteVisitor,
    ForEachUserSchemaVisitor,
    ImplicitSplitInsertVisitor,
    ScalarVisitor,
    SchemaAliasVisitor,
    TypeCheckingRelVisitor,
)
from org.apache.pig.parser import (
    AstValidator,
    LogicalPlanGenerator,
    PigRecognitionException,
    QueryParser,
    QueryParserDriver,
    QueryParserStringStream,
)
from org.apache.pig.scripting import ScriptEngine
from org.apache.pig.scripting.jython import JythonScriptEngine
from org.apache.pig.tools.pigstats import ScriptState

from pigkit.options import Signature
from pigkit.type_names import Any, Callable, Dict, List, Set, Tuple  # noqa: F401

from . import internals
from .export_plan import UNKNOWN_FUNCTION, Records, at_its_call, is_plumbing, predecessors
from .export_syntax import Texts, below, children, name_parts
from .statements import defined_aliases, defined_macro

_FILES = (QueryParser.LOAD, QueryParser.STORE)
_DEFAULT_LOADER, _PIG_STORAGE = "pig.default.load.func", "org.apache.pig.builtin.PigStorage"
_BLIND_LOADER = _PIG_STORAGE + "(',', '-noschema')"  # needs no file system for a location such as hbase://
_JYTHON = "org.apache.pig.scripting.jython.JythonFunction"
_BUILTIN = re.compile(r"org/apache/pig/builtin/(\w+)\.class")
_BUILTIN_NAMES = []  # type: List[str]  # read once
_TRUE_DIVISION = 0x2000  # the flag of `from __future__ import division`


def export(context, text, register):
    # type: (Any, str, Callable[..., None]) -> Dict[str, Any]
    """`register` carries out a REGISTER in a macro or an imported file."""
    errors = OrderedDict()  # type: Dict[Any, Any]  # by statement
    tree, streams = _expanded(context, text, errors)
    guessed = set()  # type: Set[Any]  # the LOADs and STOREs that do without their own function

    def planned():
        # type: () -> _Attempt
        while True:
            attempt = _Attempt(context, register, errors, guessed)
            if attempt.plan_all(children(tree)):
                return attempt

    attempt = planned()
    while not attempt.is_valid():
        count = 0
        while count < len(errors):  # an error can cause others, which an earlier step of Pig's finds
            count = len(errors)
            planned().note_invalid_operators()
        attempt = planned()
    texts = Texts(context, streams)
    records = Records(texts.place)
    numbers = {operator: records.add(operator) for operator in attempt.operators()}
    for operator, number in numbers.items():
        record, statement = records.list[number], attempt.statements.get(operator)
        if statement in errors:
            inputs = [{"#": records.add(each)} for each in set(attempt.named[statement].values())]
            records.list[number] = {
                "class": "Unknown",
                "alias": record["alias"],
                "schema": None,
                "inputs": inputs,
                "node": texts.place(statement),
            }
        elif "is_guess" in record:
            record.update({"is_guess": True, "arguments": []} if statement in guessed else {})
    for record in records.list:
        if record.get("function") == _JYTHON:
            record["jython"] = _jython_function(*record["arguments"])
    problems = [
        {
            "statement": texts.place(statement),
            "node": _node_in(error) and texts.place(_node_in(error)),
            "kind": type(_causes(error)[-1]).__name__,
            "message": _causes(error)[-1].getMessage() or _causes(error)[-1].toString(),
            "named": {name: records.add(each) for name, each in attempt.named.get(statement, {}).items()},
            "has_guess": any(map(attempt.is_missing, below(statement))),
        }
        for statement, error in errors.items()
    ]
    return dict(texts.exported, records=records.list, operators=sorted(numbers.values()), problems=problems)


def function_names(context, lacking):
    # type: (Any, Set[str]) -> List[str]
    """Of the namespaces that lack no file."""
    if not _BUILTIN_NAMES:
        with closing(JarFile(ScriptEngine.getJarPath(FuncSpec))) as jar:
            _BUILTIN_NAMES.extend(_BUILTIN.findall(Collections.list(jar.entries()).toString()))
    defined = internals.FUNCTIONS.get(context)
    names = [name for name in defined if defined[name].getClassName() != UNKNOWN_FUNCTION]
    return [name for name in names + _BUILTIN_NAMES if name.rpartition(".")[0] not in lacking]


def _jython_function(path, name):
    # type: (str, str) -> List[Any]
    """See Call.jython."""
    function = JythonScriptEngine.getFunction(path, name)
    code, signature = function.__code__, Signature(function)
    count = len(signature.names)
    most = None if signature.takes_more or not count else count  # with no parameter, Pig passes nothing
    if code.co_name == "pigkit_wrapper":
        wrapped = function.__closure__[code.co_freevars.index("_function")].cell_contents
        code = Signature(wrapped).function.__code__
    file, is_true_division = File(code.co_filename).getCanonicalPath(), bool(code.co_flags & _TRUE_DIVISION)
    return [file, code.co_firstlineno, count - len(signature.defaults), most, is_true_division]


def _expanded(context, text, errors):
    # type: (Any, str, Dict[Any, Any]) -> Tuple[Any, List[Any]]
    """The tree with its imports and macros put in, and the streams of the script and the macros' bodies."""
    driver, macros, seen = QueryParserDriver(context, "scope", HashMap()), ArrayList(), HashMap()
    tree = internals.parse(text, ScriptState.get().getFileName())
    streams = list(QueryParserStringStream.lastParse())

    def succeeds(statement, method, *arguments):
        # type: (Any, Any, *Any) -> Any
        try:
            return method.invoke(driver, list(arguments)) or True
        except Throwable as error:
            errors[statement] = error
            return False

    def pending(kind):
        # type: (int) -> List[Any]
        return [each for each in children(tree) if each.getType() == kind and each not in errors]

    while pending(QueryParser.IMPORT):
        for statement in pending(QueryParser.IMPORT):
            succeeds(statement, internals.IMPORT_FILE, statement)
    for statement in pending(QueryParser.STATEMENT):
        define = defined_macro(statement)
        if define:
            macros.addAll(filter(None, [succeeds(statement, internals.DEFINE_MACRO, define, seen)]))
    for call in pending(QueryParser.MACRO_INLINE):
        before = len(QueryParserStringStream.lastParse())
        if succeeds(call, internals.INLINE_MACROS, ArrayList([call]), macros):
            streams += list(QueryParserStringStream.lastParse())[before:]
    return tree, streams


class _Attempt(object):
    def __init__(self, context, register, errors, guessed):
        # type: (Any, Callable[..., None], Dict[Any, Any], Set[Any]) -> None
        self.context, self.register, self.errors, self.guessed = context, register, errors, guessed
        self.statements = {}  # type: Dict[Any, Any]  # of each operator that has an alias
        self.named = {}  # type: Dict[Any, Dict[str, Any]]  # the aliases that each refused statement names
        self._originals = {}  # type: Dict[Any, Any]  # of the validator's copies of the statements
        UDFContext.getUDFContext().reset()
        UDFContext.getUDFContext().setClientSystemProps(context.getProperties())
        self._validator = AstValidator(None)
        self._generator = LogicalPlanGenerator(None, context, "scope", HashMap())
        self._plan = self._generator.getLogicalPlan()

    def operators(self):
        # type: () -> List[Any]
        return [each for each in self._plan.getOperators() if not is_plumbing(each)]

    def plan_all(self, statements):
        # type: (List[Any]) -> bool
        """False if Pig refused a statement for the first time. That leaves a part of it in the plan."""
        is_whole = True
        for statement in statements:
            while not self._succeeds(statement, self._plan_one, statement):
                is_whole = False
        return is_whole

    def is_valid(self):
        # type: () -> bool
        return self._succeeds(None, self._plan.validate, self.context, "scope", True)

    def note_invalid_operators(self):
        # type: () -> None
        """Takes the steps of LogicalPlan.validate, which would need a new plan after each error."""
        plan = self._plan
        try:
            DanglingNestedNodeRemover(plan).visit()
            if self._accepts_each(ColumnAliasConversionVisitor) and self._accepts_each(SchemaAliasVisitor):
                ScalarVisitor(plan, self.context, "scope").visit()
                ForEachUserSchemaVisitor(plan).visit()
                ImplicitSplitInsertVisitor(plan).visit()
                DuplicateForEachColumnRewriteVisitor(plan).visit()
                self._accepts_each(TypeCheckingRelVisitor, CompilationMessageCollector())
        except Throwable:  # is_valid meets it again
            pass

    def _accepts_each(self, visitor, *more):
        # type: (Any, *Any) -> bool
        """It passes over all that comes from an operator with an error."""
        plan, seen, ordered, spoiled = self._plan, HashSet(), ArrayList(), set()  # type: Any, Any, Any, Any
        for operator in plan.getOperators():
            internals.ADD_IN_ORDER.invoke(DependencyOrderWalker(plan), [operator, seen, ordered])
        for operator in ordered:
            sources = predecessors(operator) + list(plan.getSoftLinkPredecessors(operator) or [])
            if spoiled.intersection(sources) or not self._succeeds(
                None, operator.accept, visitor(plan, *more)
            ):
                spoiled.add(operator)
        return not spoiled

    def _succeeds(self, statement, step, *arguments):
        # type: (Any, Callable[..., None], *Any) -> bool
        """With no statement, an error is blamed on the one that it names."""
        try:
            step(*arguments)
        except Throwable as thrown:
            error = at_its_call(thrown, self._plan)
            statement = statement or self._statement_of(_node_in(error))
            if statement is None or statement in self.errors:
                raise
            if not self._leave_out_function(statement):
                self.errors[statement] = error
            return False
        return True

    def _plan_one(self, statement):
        # type: (Any) -> None
        aliases = self._generator.getOperators()
        if statement in self.errors:
            defined = defined_aliases(statement)
            names = [
                each.getText().strip("'")
                for each in below(statement)
                if each not in defined and each.getText()
            ]
            known = {
                name: aliases.get(self._generator.getLastRel() if name == "@" else name) for name in names
            }
            self.named[statement] = {name: each for name, each in known.items() if each}
            for alias in defined:
                stand_in = internals.parse("%s = LOAD 'unknown';" % alias.getText(), None)
                self._generate(stand_in.getChild(0), statement)
        elif statement.getType() == QueryParser.REGISTER:
            self.register(*[each.getText().strip("'") for each in children(statement)[::2]])
        else:
            self._stand_in_for_missing(statement)
            self._generate(statement, statement)

    def _generate(self, tree, statement):
        # type: (Any, Any) -> None
        for flag in internals.FOREACH_FLAGS:  # an error inside a FOREACH leaves them on
            flag.setBoolean(self._generator, False)
        self._validator.setTreeNodeStream(CommonTreeNodeStream(tree))
        checked = self._validator.statement().getTree()
        self._originals[checked] = statement
        self._generator.setTreeNodeStream(CommonTreeNodeStream(checked))
        before, properties = self._plan.size(), self.context.getProperties()
        usual = properties.getProperty(_DEFAULT_LOADER, _PIG_STORAGE)
        properties.setProperty(_DEFAULT_LOADER, _BLIND_LOADER if statement in self.guessed else usual)
        try:
            self._generator.statement()
        finally:
            properties.setProperty(_DEFAULT_LOADER, usual)
        if statement in self.errors or statement in self.guessed:
            added = IteratorUtils.toList(self._plan.getOperators()).subList(before, self._plan.size())
            self.statements.update((each, statement) for each in added)

    def _statement_of(self, node):
        # type: (Any) -> Any
        while node is not None and node not in self._originals:
            node = node.getParent()
        return self._originals.get(node)

    def _stand_in_for_missing(self, statement):
        # type: (Any) -> None
        for node in below(statement):
            if self.is_missing(node):
                name = _function_name(node)
                self.context.registerFunction(name, FuncSpec(UNKNOWN_FUNCTION, [name, _needed_type(node)]))
            elif node.getType() == QueryParser.EXECCOMMAND:  # SHIP wants its files to be there
                while node.getChildCount():
                    node.deleteChild(0)

    def is_missing(self, node):
        # type: (Any) -> bool
        return node.getType() == QueryParser.FUNC_EVAL and not self._can_make(_function_name(node))

    def _can_make(self, name):
        # type: (str) -> bool
        try:
            Class.getDeclaredMethods(self.context.getClassForAlias(name))
            spec = self.context.getFuncSpecFromAlias(name)
            return spec is None or (
                spec.getClassName() != UNKNOWN_FUNCTION and bool(self.context.instantiateFuncFromSpec(spec))
            )
        except Throwable:
            return False

    def _leave_out_function(self, statement):
        # type: (Any) -> bool
        """Takes USING out of a LOAD or STORE. Its class may be missing, or need the data for a schema."""
        uses = [
            each for each in below(statement) if each.getType() in (QueryParser.FUNC, QueryParser.FUNC_REF)
        ]
        uses = [each for each in uses if each.getParent().getType() in _FILES]
        for each in uses:
            each.getParent().deleteChild(each.getChildIndex())
            self.guessed.add(statement)
        return bool(uses)


def _function_name(call):
    # type: (Any) -> str
    return "".join(each.getText() for each in name_parts(call))


def _needed_type(call):
    # type: (Any) -> str
    """Pig casts a bytearray to any other scalar, but to no condition, and FLATTEN keeps it one column."""
    types = {QueryParser.BOOL_COND: "boolean", QueryParser.FLATTEN: "bag{}"}
    return types.get(call.getParent().getType(), "bytearray")


def _causes(error):
    # type: (Any) -> List[Any]
    found = []
    while error is not None and error not in found:
        found.append(error)
        error = error.getCause() or (getattr(error, "getEx", None) and error.getEx())
    return found


def _node_in(error):
    # type: (Any) -> Any
    """The node that the innermost cause with a place names."""
    for cause in reversed(_causes(error)):
        if isinstance(cause, PigRecognitionException):
            location = internals.ERROR_LOCATION.get(cause)
        else:
            location = cause.getSourceLocation() if isinstance(cause, PigException) else None
        if location and location.node():
            return location.node()
    return None
