"""Puts the static state of Java, Hadoop and Pig back, so that no test sees what an earlier one did.

Each test also gets a new thread, which renews all that Pig keeps in thread-local variables.
"""

from java.io import File
from java.lang import ClassLoader, System, Thread
from java.net import CookieHandler, ProxySelector, URLClassLoader
from java.util import Locale, Properties, TimeZone
from org.apache.commons.logging import LogFactory
from org.apache.hadoop.fs import FileSystem
from org.apache.hadoop.metrics2.impl import MetricsSystemImpl
from org.apache.hadoop.metrics2.lib import DefaultMetricsSystem
from org.apache.hadoop.security import UserGroupInformation
from org.apache.pig import JVMReuseImpl
from org.apache.pig.data import SchemaTupleBackend, SchemaTupleFrontend
from org.apache.pig.impl import PigContext
from org.joda.time import DateTimeUtils, DateTimeZone
from org.pigkit.engine import WarmLibrary

from pigkit.type_names import Any, List, Tuple  # noqa: F401

from . import internals

# Hadoop's own classes add such files as they load, and would not add them a second time.
_HADOOPS_RESOURCES = ("core-", "mapred-", "yarn-", "hdfs-", "tez-", "hadoop-")


class _UnpublishedMetrics(MetricsSystemImpl):  # type: ignore[misc]
    """Hadoop publishes metrics over JMX for each client that it makes, and never withdraws them."""

    def init(self, prefix):
        # type: (str) -> Any
        return self


class JavaState(object):
    def __init__(self, library_jar):
        # type: (str) -> None
        self.library = URLClassLoader([File(library_jar).toURI().toURL()], ClassLoader.getSystemClassLoader())
        DefaultMetricsSystem.setInstance(_UnpublishedMetrics())
        self.defaults = [  # each setter, with the value to give it
            (System.setIn, getattr(System, "in")),
            (TimeZone.setDefault, TimeZone.getDefault()),
            (Locale.setDefault, Locale.getDefault()),  # for every category
            (DateTimeZone.setDefault, DateTimeZone.getDefault()),
            (Thread.setDefaultUncaughtExceptionHandler, Thread.getDefaultUncaughtExceptionHandler()),
            (CookieHandler.setDefault, CookieHandler.getDefault()),
            (ProxySelector.setDefault, ProxySelector.getDefault()),
            (UserGroupInformation.setLoginUser, UserGroupInformation.getLoginUser()),
        ]  # type: List[Tuple[Any, Any]]
        self.properties = Properties()
        self.properties.putAll(System.getProperties())
        self.file_systems = dict(internals.FILE_SYSTEMS)

    def loaders(self):
        # type: () -> List[Any]
        """The class loaders whose classes a test sees only after REGISTER."""
        return [PigContext.getClassLoader(), self.library]

    def restore(self):
        # type: () -> None
        System.getProperties().clear()
        System.getProperties().putAll(self.properties)
        for set_default, value in self.defaults:
            set_default(value)
        DateTimeUtils.setCurrentMillisSystem()
        FileSystem.closeAll()  # a cached FileSystem remembers the folder that `cd` set
        internals.FILE_SYSTEMS.keySet().retainAll(self.file_systems.keys())
        resources = internals.DEFAULT_RESOURCES
        resources.retainAll([name for name in resources if name.startswith(_HADOOPS_RESOURCES)])
        DefaultMetricsSystem.setInstance(_UnpublishedMetrics())
        JVMReuseImpl().cleanupStaticData()
        SchemaTupleFrontend.reset()
        SchemaTupleBackend.reset()
        for cache in internals.CACHES:
            cache.clear()
        LogFactory.release(PigContext.getClassLoader())
        PigContext.getClassLoader().close()
        PigContext.setClassLoader(WarmLibrary(self.library))  # Pig wraps it in a new one
        Thread.currentThread().setContextClassLoader(PigContext.getClassLoader())
