"""Watches every plan that Pig launches, whether from STORE, DUMP, `exec` or an embedded script."""

import re

from java.io import IOException
from org.apache.hadoop.fs import FileSystem, Path
from org.apache.hadoop.mapreduce.lib.output import FileOutputFormat
from org.apache.pig.backend.hadoop.datastorage import ConfigurationUtil
from org.apache.pig.newplan.logical import Util
from org.apache.pig.newplan.logical.relational import LOForEach, LOLoad, LORank, LOSort, LOStore
from org.pigkit.engine import BatchStorer, ScratchFileSystem

from pigkit.jython.objects import fields_of
from pigkit.schema import from_fields
from pigkit.type_names import Any, Callable, Dict, List  # noqa: F401

from . import export_plan, internals, messages

_SCHEMES = (
    "hdfs webhdfs swebhdfs viewfs s3 s3a s3n gs wasb wasbs abfs abfss adl oss cos swift ftp sftp maprfs"
)
_BOOKKEEPING = ("org.apache.hadoop.", "org.apache.tez.", "Shuffle Errors", "MultiStore", "MultiInput")
# A test ignores SET for these, which choose a folder or codec for Pig's own files or reach a cluster.
_FIXED_SETTING = re.compile(
    r"(hadoop|mapred|mapreduce|yarn|tez|pig|fs|dfs|java)\.(.*[.-])?"
    r"(tmp|temp|local|staging|staging\.root|system|log|buffer|working)[.-]?dirs?$"
    r"|pig\.(blacklist|logfile|user\.cache\.location|ats\.enabled|tmpfilecompression.*)$"
    r"|fs\.(defaultFS|default\.name|(AbstractFileSystem\.)?[^.]+\.impl)$"
    r"|mapreduce\.(framework\.name|jobtracker\.address)$|mapred\.job\.tracker$|tez\.local\.mode$"
    r"|(mapreduce\.)?job\.end[.-]notification\.url$|yarn\.timeline-service\.enabled$"
)
_watched_classes = {}  # type: Dict[Any, Any]


def confine_file_systems():
    # type: () -> None
    internals.FILE_SYSTEMS_LOADED.setBoolean(None, True)
    internals.FILE_SYSTEMS.put("file", ScratchFileSystem.Local)
    for scheme in _SCHEMES.split():
        internals.FILE_SYSTEMS.put(scheme, ScratchFileSystem)


class Launches(object):
    def __init__(self, context, job, send):
        # type: (Any, messages.Run, Callable[[messages.Message], None]) -> None
        self.send = send
        self.context = context
        self.job = job
        self.stores = []  # type: List[messages.Stored]
        self.finished = []  # type: List[messages.Launch]
        self.refused_storer = ""
        self.has_failed = False
        self.fixed_settings = None  # type: Any
        self.probes = None  # type: Any  # in a run that measures coverage
        # Pig has properties that forbid `sh` and `sql`. They apply to nested scripts and backticks as well.
        self.guards = {} if "sh" in job.allow else {"pig.blacklist": "sh"}
        if "sql" not in job.allow:
            self.guards["pig.sql.type"] = "refused"
        context.getProperties().putAll(self.guards)
        engine = _watched(type(context.getExecutionEngine()))(context)
        engine.launches = self
        internals.EXECUTION_ENGINE.set(context, engine)

    def may_set(self, key):
        # type: (str) -> bool
        if self.job.real and not self.job.real.is_preview:
            return True
        parts = key.split(".")
        if len(parts) == 3 and (parts[0], parts[2]) == ("fs", "impl"):
            internals.FILE_SYSTEMS.putIfAbsent(parts[1], ScratchFileSystem)
        return key not in self.guards and not _FIXED_SETTING.match(key)

    def remember_fixed_settings(self):
        # type: () -> None
        """Saves the properties for `before` to restore: an embedded `Pig.set` bypasses `may_set`."""
        self.fixed_settings = dict(self.context.getProperties())

    def _restore_fixed_settings(self):
        # type: () -> None
        properties = self.context.getProperties()
        for key, value in dict(properties).items():
            if value != self.fixed_settings.get(key) and not self.may_set(key):
                properties.remove(key)
                if key in self.fixed_settings:
                    properties.put(key, self.fixed_settings[key])

    def before(self, plan):
        # type: (Any) -> List[messages.Stored]
        if self.job.most_rows < messages.ALL_ROWS:
            _read_only_the_start(plan, self.job.most_rows)
        if self.fixed_settings:
            self._restore_fixed_settings()
        self.send(messages.Running(steps=_steps(plan)))
        stores = [operator for operator in plan.getOperators() if isinstance(operator, LOStore)]
        is_sorted = _sorts(plan)  # an export takes time, and only order needs one
        return [
            _described(each, is_sorted) for each in stores if not each.isTmpStore() and self._is_to_file(each)
        ]

    def after(self, stores, stats):
        # type: (List[messages.Stored], Any) -> None
        self.send(messages.Running())
        jobs = [] if stats.isEmbedded() or stats.getJobGraph() is None else stats.getJobGraph().getJobList()
        if not stats.isSuccessful():
            self.has_failed = True
            if self.job.real and self.job.real.is_embedded:
                return  # the script may look at `isSuccessful()`, and go on
            causes = [job.getException() for job in jobs if job.getException()]
            raise causes[0] if causes else IOException(stats.getErrorMessage() or "A job failed")
        configuration = ConfigurationUtil.toConfiguration(self.context.getProperties())
        for store in stores:
            path = Path(store.location)
            files = FileSystem.get(path.toUri(), configuration)
            if hasattr(files, "pathToFile"):  # a real run may store on a cluster
                store.path = files.pathToFile(path).getPath()
                self.stores.append(store)
            elif self.job.real.cluster_folder:
                store.path = store.location
                self.stores.append(store)
        counted = [
            [group.getName(), counter.getName(), counter.getValue()]
            for job in jobs
            for group in job.getHadoopCounters() or []
            if not group.getName().startswith(_BOOKKEEPING)
            for counter in group
        ]
        self.finished.append(messages.Launch(paths=[store.path for store in stores], counters=counted))

    def _is_to_file(self, store):
        # type: (Any) -> bool
        """Refuses any other STORE, unless the test allows it."""
        is_to_file = isinstance(store.getStoreFunc().getOutputFormat(), FileOutputFormat)
        if not is_to_file and "storers" not in self.job.allow:
            self.refused_storer = store.getFileSpec().getFuncSpec().getClassName()
            raise IOException("%s writes to no file" % self.refused_storer)
        return is_to_file


def _sorts(plan):
    # type: (Any) -> bool
    return any(
        isinstance(step, (LOSort, LORank)) or (isinstance(step, LOForEach) and _sorts(step.getInnerPlan()))
        for step in plan.getOperators()
    )


def _described(store, is_sorted):
    # type: (Any, bool) -> messages.Stored
    schema = Util.translateSchema(store.getSchema())
    records = export_plan.Records()
    if is_sorted:
        records.add(store)
    return messages.Stored(
        alias=store.getAlias(),
        location=store.getFileSpec().getFileName(),
        storer=store.getStoreFunc().getClass().getName(),
        arguments=list(store.getFileSpec().getFuncSpec().getCtorArgs() or []),
        schema=None if schema is None else from_fields(fields_of(schema)),
        plan=records.list,
    )


def _read_only_the_start(plan, rows):
    # type: (Any, int) -> None
    """Where each loaded row gives one row of a preview, the loader can stop early.

    A LIMIT would do that too, but would sort the rows that it lets through.
    """
    steps = list(plan.getOperators())
    loads = [step for step in steps if isinstance(step, LOLoad)]
    stores = [step for step in steps if isinstance(step, LOStore)]
    one_to_one = [
        step
        for step in steps
        if isinstance(step, LOForEach) and not any(step.getInnerPlan().getSinks()[0].getFlattenFlags())
    ]
    is_chain = len(loads) == len(stores) == 1 and len(one_to_one) == len(steps) - 2
    if is_chain and isinstance(stores[0].getStoreFunc(), BatchStorer):
        loads[0].setLimit(rows)


def _steps(plan):
    # type: (Any) -> List[Any]
    places = [(step.getAlias(), step.getLocation()) for step in plan.getOperators()]
    return [(alias, place.line()) for alias, place in places if alias and place and place.line() > 0]


def _watched(engine_class):
    # type: (Any) -> Any
    """A subclass of MapReduce's or Tez's engine that reports to `launches`."""
    if engine_class not in _watched_classes:

        class Watched(engine_class):  # type: ignore[misc]
            def setProperty(self, key, value):
                # type: (str, str) -> None
                if self.launches.may_set(key):
                    engine_class.setProperty(self, key, value)

            def launchPig(self, plan, name, context):
                # type: (Any, str, Any) -> Any
                stores = self.launches.before(plan)
                read_probes = self.launches.probes and self.launches.probes.insert(plan)
                stats = engine_class.launchPig(self, plan, name, context)
                self.launches.after(stores, stats)
                if read_probes:
                    read_probes()
                return stats

        _watched_classes[engine_class] = Watched
    return _watched_classes[engine_class]
