"""Runs one job's script the way org.apache.pig.Main would."""

import sys

import jarray
from java.io import BufferedReader, File, FileInputStream, InputStreamReader, Serializable, StringReader
from java.lang import Class, String, System, Throwable
from java.util import ArrayList, HashSet
from org.apache.log4j import Logger
from org.apache.pig.impl import PigContext, PigImplConstants
from org.apache.pig.impl.util import ObjectSerializer, PropertiesUtil, UDFContext, Utils
from org.apache.pig.parser import QueryParserStringStream
from org.apache.pig.scripting import ScriptEngine
from org.apache.pig.tools.grunt import GruntParser
from org.apache.pig.tools.pigstats import PigStatsUtil, ScriptState

from pigkit.type_names import Any, List  # noqa: F401

from . import internals, messages
from .aliases import Server
from .export_plan import at_its_call
from .launches import Launches
from .probes import Probes
from .stand_ins import StandIns


class Grunt(GruntParser):  # type: ignore[misc]
    def __init__(self, text, server):
        # type: (str, Server) -> None
        GruntParser.__init__(self, StringReader(text), server)
        self.server = server

    def processScript(self, name, *rest):
        # type: (Any, *Any) -> None
        properties = self.server.getPigContext().getProperties()
        self.super__processScript(internals.MACRO_FILES.to_run(name, properties), *rest)

    def processExplain(self, alias, script, is_verbose, style, target, *rest):
        # type: (Any, Any, bool, str, Any, *Any) -> None
        """`explain -out` writes past Hadoop's file system, so a test's plan goes to stdout instead."""
        target = target if self.server.is_real else None
        with self.server.untouched():
            self.super__processExplain(alias, script, is_verbose, style, target, *rest)

    def processIllustrate(self, *arguments):
        # type: (*Any) -> None
        with self.server.untouched():
            self.super__processIllustrate(*arguments)


def run(job, channel, new_server=Server, new_grunt=Grunt):
    # type: (messages.Run, Any, Any, Any) -> messages.Report
    context = new_context(job)
    launches = Launches(context, job, channel.send)
    ScriptState.start(context.getExecutionEngine().instantiateScriptState()).setFileName(job.script)
    stand_ins = StandIns(context, job, channel.ask)
    if job.is_measuring:
        launches.probes = Probes(context, job.may_drop_results, channel.ask)
    System.setProperty("pigkit.python.lines", job.python_lines)
    report = messages.Report()
    try:
        language = ScriptEngine.getSupportedScriptLang(job.script)
        if language:
            _run_embedded(context, job.script, language.name(), launches)
        else:
            _run_pig_latin(context, job, stand_ins, report, new_server, new_grunt)
    except Throwable as error:
        Logger.getLogger("org.apache.pig.Main").error(error.getMessage(), error)
        report.failed, report.thrown_in = True, _frames(error)
        stand_ins.add_evidence(report)
    finally:
        QueryParserStringStream.editor = None
        context.getExecutionEngine().destroy()
        if context.getExecType().name().startswith("TEZ"):
            _end_tez_sessions()
    report.failed |= bool(job.real and launches.has_failed)
    report.stores, report.launches = launches.stores, launches.finished
    report.refused_storer = launches.refused_storer
    report.captured = stand_ins.captured_locations()
    report.imported = [each.file.getCanonicalPath() for each in internals.MACRO_FILES.values()]
    if launches.probes:
        report.measured = launches.probes.launches
    return report


def _frames(error):
    # type: (Any) -> List[str]
    if error is None:
        return []
    frames = ["%s.%s" % (at.getClassName(), at.getMethodName()) for at in error.getStackTrace()]
    return frames + _frames(error.getCause())


def _end_tez_sessions():
    # type: () -> None
    """Pig would hand the next test a session that still has this one's jars and folders."""
    Class.forName(internals.TEZ_SESSIONS).shutdown()
    internals.allow_new_tez_sessions()


def new_context(job):
    # type: (messages.Request) -> Any
    # Called directly, `serialize` would be handed Jython's wrapper of the array.
    serialize = Class.getMethod(ObjectSerializer, "serialize", [Serializable])
    argv = serialize.invoke(None, [jarray.array([job.script], String)])
    properties = PropertiesUtil.loadDefaultProperties()
    properties.putAll(job.properties)
    properties.setProperty(PigImplConstants.PIG_OPTIMIZER_RULES_KEY, ObjectSerializer.serialize(HashSet()))
    properties.setProperty(PigContext.JOB_NAME, "PigLatin:" + File(job.script).getName())
    properties.setProperty(PigContext.PIG_CMD_ARGS_REMAINDERS, argv)
    UDFContext.getUDFContext().setClientSystemProps(properties)
    context = PigContext(properties)
    context.setParams(ArrayList(job.params))
    context.setParamFiles(ArrayList(job.param_files))
    internals.MACRO_FILES.copies = job.copies or {}
    return context


def _run_embedded(context, script, language, launches):
    # type: (Any, str, str, Launches) -> None
    # Pig has Jython index the jars for an embedded script, which `import *` needs.
    sys.packageManager.addJar(ScriptEngine.getJarPath(PigContext), False)  # type: ignore[attr-defined]
    context.connect()
    launches.remember_fixed_settings()
    ScriptEngine.getInstance(language).run(context, script)


def with_parameters(context, script):
    # type: (Any, str) -> Any
    source = FileInputStream(script)
    try:
        with_bootup = Utils.getCompositeStream(source, context.getProperties())
        return context.doParamSubstitution(BufferedReader(InputStreamReader(with_bootup)))
    finally:
        source.close()


def _run_pig_latin(context, job, stand_ins, report, new_server, new_grunt):
    # type: (Any, messages.Run, StandIns, messages.Report, Any, Any) -> None
    text = with_parameters(context, job.script)
    server = new_server(context, job, stand_ins)
    grunt = new_grunt(stand_ins.edit(text), server)  # for its commands, which the parser never sees
    grunt.setInteractive(False)
    PigStatsUtil.getEmptyPigStats()
    server.setBatchOn()
    server.setSkipParseInRegisterForBatch(True)
    try:
        grunt.parseStopOnError(True)
        if not server.given.unused:  # a mistyped alias must not let the real input be read
            server.executeBatch()
            server.keep(server.definitions.unkept)
        elif not server.all_parsed:
            server.parseAndBuild()
    except Throwable as error:
        raise at_its_call(error, internals.LOGICAL_PLAN.get(server.getCurrentDAG()))
    finally:
        report.read_all = bool(grunt.isDone() and server.all_parsed)
        report.places = server.given.places
        report.definitions = [(it.name, it.location, it.is_stored) for it in server.definitions.all]
