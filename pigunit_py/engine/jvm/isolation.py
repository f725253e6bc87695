"""Puts the JVM back as it was, so that no test sees what an earlier one did.

Each test also gets a new thread, which renews all that Pig keeps in thread-local variables.
"""

import math
import sys
import time

from java.lang import Class, ClassLoader, System, Thread
from java.util import Locale, Properties, TimeZone
from org.apache.commons.logging import LogFactory
from org.apache.hadoop.fs import FileSystem
from org.apache.hadoop.metrics2.impl import MetricsSystemImpl
from org.apache.hadoop.metrics2.lib import DefaultMetricsSystem
from org.apache.pig import JVMReuseImpl
from org.apache.pig.data import SchemaTupleBackend, SchemaTupleFrontend
from org.apache.pig.impl import PigContext
from org.joda.time import DateTimeUtils, DateTimeZone
from org.pigkit.engine import CachingInterpreter
from org.python.core import PyJavaPackage

from . import imports, private

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

_PIGS_INTERPRETER = "org.apache.pig.scripting.jython.JythonScriptEngine$Interpreter"


class _UnpublishedMetrics(MetricsSystemImpl):  # type: ignore[misc]
    """Hadoop publishes metrics over JMX for each client that it makes, and never withdraws them."""

    def init(self, prefix):
        # type: (str) -> Any
        return self


class JavaState(object):
    def __init__(self):
        # type: () -> None
        self.properties = Properties()
        self.properties.putAll(System.getProperties())
        self.zone, self.locale = TimeZone.getDefault(), Locale.getDefault()
        self.joda_zone = DateTimeZone.getDefault()
        hook_manager = private.static("org.apache.hadoop.util.ShutdownHookManager", "MGR")
        metrics = "org.apache.hadoop.metrics2.lib."
        names = private.field(metrics + "DefaultMetricsSystem", "sourceNames").get(
            DefaultMetricsSystem.INSTANCE
        )
        self.caches = [
            private.static("org.apache.pig.parser.QueryParserDriver", "fnameMap"),  # macro files by name
            # These would hold on to every test's jobs and classes.
            private.field(metrics + "UniqueNames", "map").get(names),
            private.static("org.apache.hadoop.util.ReflectionUtils", "CONSTRUCTOR_CACHE"),
            private.field("org.apache.hadoop.util.ShutdownHookManager", "hooks").get(hook_manager),
        ]

    def restore(self):
        # type: () -> None
        System.getProperties().clear()
        System.getProperties().putAll(self.properties)
        TimeZone.setDefault(self.zone)
        Locale.setDefault(self.locale)
        DateTimeZone.setDefault(self.joda_zone)
        DateTimeUtils.setCurrentMillisSystem()
        FileSystem.closeAll()  # they remember `cd`
        DefaultMetricsSystem.setInstance(_UnpublishedMetrics())
        JVMReuseImpl().cleanupStaticData()
        SchemaTupleFrontend.reset()
        SchemaTupleBackend.reset()
        for cache in self.caches:
            cache.clear()
        LogFactory.release(PigContext.getClassLoader())
        PigContext.getClassLoader().close()
        PigContext.setClassLoader(ClassLoader.getSystemClassLoader())  # Pig wraps it in a new one
        Thread.currentThread().setContextClassLoader(PigContext.getClassLoader())


class JythonState(object):
    def __init__(self):
        # type: () -> None
        for name in [name for name in sys.modules if name.startswith("pigkit_engine")]:
            del sys.modules[name]  # Pig inspects every module at each REGISTER
        private.field(_PIGS_INTERPRETER, "interpreter")  # Pig's first use of it changes sys.path
        self.interpreter = CachingInterpreter()
        private.replace_final(_PIGS_INTERPRETER, "interpreter", self.interpreter)
        self.globals = self.interpreter.getLocals()
        self.folder = sys.getCurrentWorkingDir()  # type: ignore[attr-defined]
        self.encoding = sys.getdefaultencoding()
        self.recursion_limit = sys.getrecursionlimit()
        self.lists = [
            (name, list(getattr(sys, name))) for name in ("path", "meta_path", "path_hooks", "argv")
        ]
        modules = [module for module in sys.modules.values() if type(module) is type(private)]
        tables = [sys.modules, sys.__dict__] + [module.__dict__ for module in modules]  # type: Any
        if "os" in sys.modules:
            tables.append(sys.modules["os"].environ)
        # Written in Java, so importing them afresh would not undo a patch.
        self.java_modules = [(module, dict(module.__dict__)) for module in (math, time)]
        self.tables = [(table, table.copy(), table.items()) for table in tables]

    def restore(self):
        # type: () -> None
        for table, original, entries in self.tables:
            if table.items() != entries:  # to compare the tables themselves, Jython sorts them
                table.update(original)  # never emptied: this code needs the builtins too
                for added in [name for name in table.keys() if name not in original]:  # noqa: SIM118
                    del table[added]
        for module, members in self.java_modules:
            for name, member in members.items():
                if module.__dict__.get(name) is not member:
                    setattr(module, name, member)
        for name, items in self.lists:
            setattr(sys, name, list(items))
        sys.path_importer_cache.clear()
        imports.forget_users_archives()
        sys.setCurrentWorkingDir(self.folder)  # type: ignore[attr-defined]
        if sys.getdefaultencoding() != self.encoding:  # setting it imports a codec
            sys.getCodecState().setDefaultEncoding(self.encoding)
        sys.setrecursionlimit(self.recursion_limit)
        self.interpreter.setLocals(self.globals)
        private.static(_PIGS_INTERPRETER, "filesLoaded").clear()  # pigkit.own_namespace() adds to it
        self.interpreter.forgetFutureImports()
        if PigContext.getClassLoader().getURLs():
            _forget_registered_classes(sys.packageManager.topLevelPackage)  # type: ignore[attr-defined]


def _forget_registered_classes(package):
    # type: (Any) -> None
    """Jython remembers each Java class that was imported, whichever jar it came from."""
    for name, member in package.__dict__.items():
        if isinstance(member, PyJavaPackage):
            _forget_registered_classes(member)
        elif isinstance(member, type) and Class.getClassLoader(member) is PigContext.getClassLoader():
            del package.__dict__[name]
