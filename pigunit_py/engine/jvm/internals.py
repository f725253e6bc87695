"""The list of every private member of Pig, Hadoop and Jython that the engine uses.

All but Tez's are looked up as the engine starts, so a version that lacks one fails at once and names it.
"""

from java.lang import String, UnsupportedOperationException
from java.util import Collection, List, Map, Set
from org.antlr.runtime import CommonTokenStream
from org.antlr.runtime.tree import CommonTree, Tree
from org.apache.hadoop.metrics2.lib import DefaultMetricsSystem
from org.apache.pig.newplan import Operator
from org.apache.pig.tools.pigstats import PigStats
from org.pigkit.engine import CachingInterpreter

from pigkit.jython import private
from pigkit.type_names import Any  # noqa: F401

from .script_files import ScriptFiles

# For reading statements and plans.
NEW_PARSER = private.method("org.apache.pig.parser.QueryParserUtils", "createParser", CommonTokenStream)
LOGICAL_PLAN = private.field("org.apache.pig.PigServer$Graph", "lp")
_DRIVER = "org.apache.pig.parser.QueryParserDriver"
_TOKENIZE = private.method(_DRIVER, "tokenize", String, String)
EXPAND_MACROS = private.method(_DRIVER, "expandMacro", Tree)
IMPORT_FILE = private.method(_DRIVER, "macroImport", CommonTree)
DEFINE_MACRO = private.method(_DRIVER, "makeMacroDef", CommonTree, Map)
INLINE_MACROS = private.method(_DRIVER, "inlineMacro", List, List)
ERROR_LOCATION = private.field("org.apache.pig.parser.PigRecognitionException", "location")
_PLANNER = "org.apache.pig.parser.LogicalPlanGenerator"
FOREACH_FLAGS = [private.field(_PLANNER, name) for name in ("inForeachPlan", "inNestedCommand")]
ADD_IN_ORDER = private.method(
    "org.apache.pig.newplan.DependencyOrderWalker", "doAllPredecessors", Operator, Set, Collection
)
FUNCTIONS = private.field("org.apache.pig.impl.PigContext", "definedFunctions")
PARAMETERS = private.field("org.apache.pig.impl.PigContext", "preprocessorContext")
MARK_STORES_AS_DONE = private.method("org.apache.pig.PigServer$Graph", "countExecutedStores")
MACRO_FILES = ScriptFiles()  # by name
private.field(_DRIVER, "fnameMap").set(None, MACRO_FILES)
EXECUTION_ENGINE = private.field("org.apache.pig.impl.PigContext", "executionEngine")
# It is public, but Jython would mistake it for the instance method of the same name.
SET_STATS = private.method("org.apache.pig.tools.pigstats.PigStats", "start", PigStats)

# For keeping files in the scratch folder.
FILE_SYSTEMS = private.static("org.apache.hadoop.fs.FileSystem", "SERVICE_FILE_SYSTEMS")
FILE_SYSTEMS_LOADED = private.field("org.apache.hadoop.fs.FileSystem", "FILE_SYSTEMS_LOADED")

# Static state for which there is no public reset.
DEFAULT_RESOURCES = private.static("org.apache.hadoop.conf.Configuration", "defaultResources")
FUTURE_IMPORTS = private.field("org.python.util.PythonInterpreter", "cflags")
PATCHED_NAMES = private.field("org.python.core.PyJavaType", "modified")
_METRICS = "org.apache.hadoop.metrics2.lib."
_HOOKS = "org.apache.hadoop.util.ShutdownHookManager"
_METRIC_NAMES = private.field(_METRICS + "DefaultMetricsSystem", "sourceNames")
CACHES = [
    MACRO_FILES,
    private.files_pig_skips(),  # pigkit.own_namespace() adds to it
    # These would hold on to every test's jobs and classes.
    private.field(_METRICS + "UniqueNames", "map").get(_METRIC_NAMES.get(DefaultMetricsSystem.INSTANCE)),
    private.static("org.apache.hadoop.util.ReflectionUtils", "CONSTRUCTOR_CACHE"),
    private.field(_HOOKS, "hooks").get(private.static(_HOOKS, "MGR")),
]

TEZ_SESSIONS = "org.apache.pig.backend.hadoop.executionengine.tez.TezSessionManager"


def parse(text, file_name):
    # type: (str, Any) -> Any
    """Pig's syntax tree. With a file's name, the text passes through the job's editor as a script does."""
    return NEW_PARSER.invoke(None, [_TOKENIZE.invoke(None, [text, file_name])]).query().getTree()


def allow_new_tez_sessions():
    # type: () -> None
    private.field(TEZ_SESSIONS, "shutdown").setBoolean(None, False)


def quickest_interpreter():
    # type: () -> Any
    """Gives Pig an interpreter that compiles each file once, and returns the one that Pig now has.

    Pig's field is final, and only Unsafe can set it. Where Java denies that, Pig keeps its own interpreter,
    which gives the same results more slowly.
    """
    field = private.field("org.apache.pig.scripting.jython.JythonScriptEngine$Interpreter", "interpreter")
    unsafe = private.static("sun.misc.Unsafe", "theUnsafe")
    try:
        unsafe.putObject(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), CachingInterpreter())
    except (UnsupportedOperationException, AttributeError):  # a later Java will drop these methods
        pass
    return private.pigs_interpreter()
