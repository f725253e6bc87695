"""Real HDFS and YARN with two nodes on one machine, whose tasks have only Java, Hadoop and Python.

The cluster lives in Linux namespaces of its own. Its network has no interface but loopback, which holds even
for the listeners that Hadoop gives no setting for. Its file system lacks the launcher's folders. And all
its processes end with the first, which ends when the pipe from pytest does.
"""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import kerberos

from pigunit_py.runtime import cache, compiler, jars, java, stack
from pigunit_py.runtime.relocation import HADOOP_PREFIX, relocated, renamed

NODE = Path(__file__).with_name("node")
NODES = (1, 2)
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-XX:ActiveProcessorCount=1"]
QUICK_START += ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED"
# What a real Hadoop has in its lib folder and Pig counts on finding there.
HADOOP_LIBRARIES = ("hadoop-client", "commons-", "guava", "jackson", "reload4j", "slf4j", "snappy")
SHADED = [
    *("com.google.inject", "com.fasterxml", "io.netty", "javax.ws", "javax.servlet"),
    *("javax.inject", "org.glassfish", "org.eclipse"),
    *("org.apache.commons", "org.iq80", "org.fusesource"),
]
LOG4J = """\
log4j.rootLogger=WARN,out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.target=System.err
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=%d %p %c: %m%n
"""
AS_ROOT = os.geteuid() == 0
UNSHARE = ["unshare", *([] if AS_ROOT else ["--map-root-user"]), "--net", "--uts", "--mount"]
UNSHARE += ["--pid", "--kill-child", "--mount-proc"]


def can_start():
    return shutil.which("unshare") and not subprocess.run([*UNSHARE, "true"], capture_output=True).returncode


@dataclass
class Cluster:
    folder: Path  # seen by both the tasks and the tests
    pid: int
    java_home: Path
    java_options: list[str]  # for every JVM

    def run(self, command, cwd, env=None, status=0):
        """Runs a client on the cluster's network. Unlike a task, it sees every file."""
        enter = ["nsenter", f"--target={self.pid}", "--net", "--uts"]
        enter += [f"--pid=/proc/{self.pid}/ns/pid_for_children"]  # so that it ends with the cluster
        enter += [] if AS_ROOT else ["--user", "--preserve-credentials"]
        settings = {name: value for name, value in os.environ.items() if not name.startswith("HADOOP_")}
        settings["PIGKIT_JAVA_HOME"] = str(self.java_home)  # whatever Java the machine has
        settings["PIGKIT_JAVA_OPTIONS"] = shlex.join(self.java_options)
        settings |= kerberos.environment(self.folder)
        settings |= {"HADOOP_CONF_DIR": str(self.folder / "conf")} | (env or {})
        done = subprocess.run(
            [*enter, *command], cwd=cwd, env=settings, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == status, f"{done.stdout[-3000:]}{done.stderr[-6000:]}\n{self.task_errors()}"
        return done

    def hadoop(self, main_class, *arguments, cwd, more_jars=()):
        classes = _from_archive(self.folder, f"{self.folder}/conf", *more_jars)
        command = [self.java_home / "bin/java", *self.java_options, *classes, main_class]
        return self.run([*command, *arguments], cwd)

    def fs(self, *arguments, cwd):
        return self.hadoop("org.apache.hadoop.fs.FsShell", *arguments, cwd=cwd).stdout

    def install_tez(self):
        """Returns the variables that lead a client to it."""
        home = self.folder / "tez"
        if not home.exists():
            home.mkdir()
            for jar in [_hadoop_with_plain_protobuf(), *jars.fetch("tez+roaringbitmap")]:
                shutil.copy(jar, home)
            self.fs("-put", home, "/tez", cwd=home)
        return {"TEZ_HOME": str(home)}

    def install_hadoop(self):
        """Returns the variable that leads a client to the nodes' jars, as `hadoop classpath` would."""
        command = self.folder / "bin/hadoop"
        command.parent.mkdir()
        class_path = os.pathsep.join(map(str, [self.folder / "conf", *sorted(self.folder.glob("lib/*.jar"))]))
        command.write_text(f"#!/bin/sh\necho {class_path}\n")
        command.chmod(0o755)
        return {"HADOOP_HOME": str(self.folder)}

    def task_logs(self):
        return {log: log.read_text(errors="replace") for log in sorted(self.folder.glob("logs/*/*/*/stderr"))}

    def nodes_with_tasks(self, container):
        """The nodes that ran a task of the job to which this container belongs."""
        (own,) = self.folder.glob(f"logs/*/*/{container}")
        containers = sorted(self.folder.glob(f"logs/*/{own.parent.name}/*"), key=lambda each: each.name)
        return {each.parents[1].name for each in containers[1:]}  # the first is the job's master

    def task_errors(self):
        lines = (line for log in self.task_logs().values() for line in log.splitlines())
        return "\n".join([line for line in lines if "Exception" in line or "Error" in line][-20:])


@contextlib.contextmanager
def started(hidden, secure_java=None):
    """Given a Java that has Kerberos, the cluster is secured, and has a KDC of its own."""
    with tempfile.TemporaryDirectory(prefix="pigkit-cluster-") as name:
        folder, java_home = Path(name), secure_java or java.bundled().parents[1]
        options = [*QUICK_START, *(kerberos.java_options(folder) if secure_java else [])]
        _install(folder, options, kerberos.settings(folder) if secure_java else {})
        boot = [sys.executable, NODE / "boot.py", java_home, folder / "java", *hidden, "--"]
        daemons = [folder / "java/bin/java", *options, OPENS, "-Xmx1g", f"-Djava.io.tmpdir={folder}/tmp"]
        daemons += [f"-XX:DumpLoadedClassList={folder}/loaded.classes"]
        daemons += ["-cp", f"{folder}/conf:{folder}/lib/*:{folder}/classes", "Daemons"]
        daemons += [f"node{node}.xml" for node in NODES]
        if secure_java:
            daemons = kerberos.beside_a_kdc(folder, daemons)
        python = Path(sys.base_prefix, "bin")  # outside any virtual environment, so without pigkit
        environment = {"PATH": f"{python}:{os.defpath}:/usr/sbin", "JAVA_HOME": f"{folder}/java"}
        with (
            (folder / "daemons.log").open("wb") as log,
            subprocess.Popen(
                [*UNSHARE, *boot, *daemons],
                cwd=folder,
                env=environment | {"HADOOP_CONF_DIR": f"{folder}/conf"} | kerberos.environment(folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            ) as process,
        ):
            watchdog = threading.Timer(180, process.kill)
            watchdog.start()
            try:
                is_ready = b"ready\n" in process.stdout
                watchdog.cancel()
                assert is_ready, (folder / "daemons.log").read_text()[-6000:]
                if not secure_java:  # that cluster runs too few jobs to gain
                    _archive_classes(folder, java_home)
                yield Cluster(folder, process.pid, java_home, options)
            finally:
                watchdog.cancel()
                process.stdin.close()
                process.wait(60)


def _archive_classes(folder, java_home):
    """Containers load many of the classes that the daemons did, and start far sooner from an archive."""
    lines = (folder / "loaded.classes").read_text().splitlines()
    (folder / "wanted.classes").write_text("\n".join(it.split()[0] for it in lines if it[:1].isalpha()))
    dump = ["-Xshare:dump", f"-XX:SharedClassListFile={folder}/wanted.classes", *_from_archive(folder)]
    subprocess.run([java_home / "bin/java", *QUICK_START, *dump], check=True, capture_output=True)


def _from_archive(folder, *more_classes):
    """Java uses an archive only if the class path starts with the jars that it was made from."""
    class_path = os.pathsep.join([*map(str, sorted(folder.glob("lib/*.jar"))), *more_classes])
    return [f"-XX:SharedArchiveFile={folder}/classes.jsa", "-cp", class_path]


def _install(folder, java_options, security):
    for name in ("conf", "lib", "java", "logs", "tmp"):
        (folder / name).mkdir()
    libraries = [jar for jar in jars.fetch(stack.DEFAULT) if jar.name.startswith(HADOOP_LIBRARIES)]
    # The minicluster jar lacks MapReduce's master and shuffle, so Hadoop's plain ones are renamed to fit it.
    for jar in [*libraries, *jars.fetch("minicluster"), *relocated("mapreduce-node", HADOOP_PREFIX, SHADED)]:
        shutil.copy(jar, folder / "lib")
    shutil.copytree(compiler.classes([NODE / "Daemons.java"]), folder / "classes")
    with zipfile.ZipFile(folder / "lib/_logging.jar", "w") as first_jar:
        for name in ("log4j.properties", "container-log4j.properties", "tez-container-log4j.properties"):
            (folder / "conf" / name).write_text(LOG4J)
            first_jar.writestr(name, LOG4J)
    (folder / "conf/pig.properties").write_text("pig.jobcontrol.sleep=300\n")  # Pig's own choice is 5 s
    files = _settings(folder, java_options) | {f"node{node}.xml": _of_node(folder, node) for node in NODES}
    for name, settings in files.items():
        root = ElementTree.Element("configuration")
        for key, value in (settings | security).items():  # each file follows its own defaults
            entry = ElementTree.SubElement(root, "property")
            ElementTree.SubElement(entry, "name").text = key
            ElementTree.SubElement(entry, "value").text = str(value)
        ElementTree.ElementTree(root).write(folder / "conf" / name)


def _hadoop_with_plain_protobuf():
    """Hadoop's RPC classes, calling protobuf by the name that Tez and Pig know, as in an installed Hadoop."""
    (api,) = [jar for jar in jars.fetch(stack.DEFAULT) if jar.name.startswith("hadoop-client-api")]
    package = f"{HADOOP_PREFIX}.com.google.protobuf"

    def write(path):
        with zipfile.ZipFile(api) as source, zipfile.ZipFile(path, "w") as target:
            for name in source.namelist():
                if package.replace(".", "/").encode() in (content := source.read(name)):
                    target.writestr(name, content)

    users = cache.entry(f"relocated/{api.parent.name}/hadoop-rpc.jar", write)
    return renamed(users, f"rule {package}.** com.google.protobuf.@1\n")


def _of_node(folder, node):
    return {
        "hadoop.tmp.dir": folder / f"tmp/node{node}",  # holds its blocks and its tasks' files
        "yarn.nodemanager.log-dirs": folder / f"logs/node{node}",
        "dfs.datanode.address": f"127.0.0.1:{node}1001",
        "dfs.datanode.http.address": f"127.0.0.1:{node}1002",
        "dfs.datanode.ipc.address": f"127.0.0.1:{node}1003",
        "yarn.nodemanager.address": f"127.0.0.1:{node}1004",
        "yarn.nodemanager.localizer.address": f"127.0.0.1:{node}1005",
        "yarn.nodemanager.webapp.address": f"127.0.0.1:{node}1006",
        "mapreduce.shuffle.port": f"{node}1007",
    }


def _settings(folder, options):
    tez_options = " ".join(["-Xmx400m", *options])
    java_options = " ".join([tez_options, *_from_archive(folder, "$CLASSPATH")])
    return {
        "core-site.xml": {
            "fs.defaultFS": "hdfs://127.0.0.1:8020",
            "hadoop.tmp.dir": folder / "tmp",
        },
        "hdfs-site.xml": {
            "dfs.replication": 1,
            "dfs.namenode.http-address": "127.0.0.1:9870",
            "dfs.datanode.hostname": "localhost",
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 20,
        },
        "yarn-site.xml": {
            "yarn.resourcemanager.hostname": "127.0.0.1",
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
            "yarn.nodemanager.hostname": "127.0.0.1",
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.nodemanager.resource.memory-mb": 4096,  # room for two tasks, so three need both nodes
            "yarn.scheduler.minimum-allocation-mb": 512,
            "yarn.nodemanager.container-monitor.enabled": "false",
            "yarn.nodemanager.disk-health-checker.enable": "false",
            "yarn.application.classpath": f"{folder}/conf,{folder}/lib/*",
        },
        "capacity-scheduler.xml": {
            "yarn.scheduler.capacity.root.queues": "default",
            "yarn.scheduler.capacity.root.default.capacity": 100,
            "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
            "yarn.scheduler.capacity.schedule-asynchronously.enable": "false",  # it wakes every 5 ms
        },
        "tez-site.xml": {
            "tez.lib.uris": "hdfs://127.0.0.1:8020/tez",
            "tez.use.cluster.hadoop-libs": "true",
            "tez.am.tez-ui.webservice.enable": "false",
            "tez.am.launch.cmd-opts": tez_options,
            "tez.task.launch.cmd-opts": tez_options,
        },
        "mapred-site.xml": {
            "mapreduce.framework.name": "yarn",
            "mapreduce.application.classpath": f"{folder}/conf,{folder}/lib/*",
            "mapreduce.jobhistory.address": "127.0.0.1:10020",
            "mapreduce.jobhistory.webapp.address": "127.0.0.1:19888",
            "mapreduce.jobhistory.admin.address": "127.0.0.1:10033",
            "mapreduce.client.submit.file.replication": 1,
            "mapreduce.client.completion.pollinterval": 200,
            "mapreduce.task.io.sort.mb": 8,
            "mapreduce.map.memory.mb": 1536,
            "mapreduce.reduce.memory.mb": 1536,
            "mapreduce.map.speculative": "false",
            "mapreduce.reduce.speculative": "false",
            "mapreduce.job.reduce.slowstart.completedmaps": 1,
            "mapreduce.map.java.opts": java_options,
            "mapreduce.reduce.java.opts": java_options,
            "yarn.app.mapreduce.am.command-opts": java_options,
            "yarn.app.mapreduce.am.resource.mb": 512,
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
        },
    }
