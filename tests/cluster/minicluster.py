"""Real HDFS and YARN on one machine, whose tasks have only Java, Hadoop and Python.

The cluster lives in Linux namespaces of its own. Its network has no interface but loopback, which holds even
for the listeners that Hadoop gives no setting for. Its file system lacks the launcher's folders. And all
its processes end with the first, which ends when the pipe from pytest does.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pigunit_py.runtime import cache, compiler, jars, java, stack
from pigunit_py.runtime.relocation import HADOOP_PREFIX, relocated, renamed

NODE = Path(__file__).with_name("node")
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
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

    def run(self, command, cwd, env=None):
        """Runs a client on the cluster's network. Unlike a task, it sees every file."""
        enter = ["nsenter", f"--target={self.pid}", "--net", "--uts"]
        enter += [f"--pid=/proc/{self.pid}/ns/pid_for_children"]  # so that it ends with the cluster
        enter += [] if AS_ROOT else ["--user", "--preserve-credentials"]
        settings = {name: value for name, value in os.environ.items() if not name.startswith("HADOOP_")}
        settings["PIGKIT_JAVA_HOME"] = str(java.bundled().parents[1])  # whatever Java the machine has
        settings |= {"HADOOP_CONF_DIR": str(self.folder / "conf")} | (env or {})
        done = subprocess.run(
            [*enter, *command], cwd=cwd, env=settings, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == 0, f"{done.stderr[-6000:]}\n{self.task_errors()}"
        return done

    def hadoop(self, main_class, *arguments, cwd, more_jars=()):
        class_path = os.pathsep.join([f"{self.folder}/conf", f"{self.folder}/lib/*", *more_jars])
        return self.run([java.bundled(), *QUICK_START, "-cp", class_path, main_class, *arguments], cwd)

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
        return {log: log.read_text(errors="replace") for log in sorted(self.folder.glob("logs/*/*/stderr"))}

    def task_errors(self):
        lines = (line for log in self.task_logs().values() for line in log.splitlines())
        return "\n".join([line for line in lines if "Exception" in line or "Error" in line][-20:])


@contextlib.contextmanager
def started(hidden):
    with tempfile.TemporaryDirectory(prefix="pigkit-cluster-") as name:
        folder = Path(name)
        _install(folder)
        boot = [sys.executable, NODE / "boot.py", java.bundled().parents[1], folder / "java", *hidden, "--"]
        daemons = [folder / "java/bin/java", *QUICK_START, OPENS, "-Xmx1g", f"-Djava.io.tmpdir={folder}/tmp"]
        daemons += ["-cp", f"{folder}/conf:{folder}/lib/*:{folder}/classes", "Daemons"]
        python = Path(sys.base_prefix, "bin")  # outside any virtual environment, so without pigkit
        environment = {"PATH": f"{python}:{os.defpath}:/usr/sbin", "JAVA_HOME": f"{folder}/java"}
        with (
            (folder / "daemons.log").open("wb") as log,
            subprocess.Popen(
                [*UNSHARE, *boot, *daemons],
                cwd=folder,
                env=environment | {"HADOOP_CONF_DIR": f"{folder}/conf"},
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
                yield Cluster(folder, process.pid)
            finally:
                watchdog.cancel()
                process.stdin.close()
                process.wait(60)


def _install(folder):
    for name in ("conf", "lib", "java", "logs", "tmp"):
        (folder / name).mkdir()
    libraries = [jar for jar in jars.fetch(stack.DEFAULT) if jar.name.startswith(HADOOP_LIBRARIES)]
    # The minicluster jar lacks MapReduce's master and shuffle, so Hadoop's plain ones are renamed to fit it.
    for jar in [*libraries, *jars.fetch("minicluster"), *relocated("mapreduce-node", HADOOP_PREFIX, SHADED)]:
        shutil.copy(jar, folder / "lib")
    shutil.copytree(compiler.classes([NODE / "Daemons.java"]), folder / "classes")
    for name in ("log4j.properties", "container-log4j.properties", "tez-container-log4j.properties"):
        (folder / "conf" / name).write_text(LOG4J)
    for name, settings in _settings(folder).items():
        root = ElementTree.Element("configuration")
        for key, value in settings.items():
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


def _settings(folder):
    java_options = " ".join(["-Xmx400m", *QUICK_START])
    return {
        "core-site.xml": {
            "fs.defaultFS": "hdfs://127.0.0.1:8020",
            "hadoop.tmp.dir": folder / "tmp",
        },
        "hdfs-site.xml": {
            "dfs.replication": 1,
            "dfs.namenode.http-address": "127.0.0.1:9870",
            "dfs.datanode.address": "127.0.0.1:9866",
            "dfs.datanode.http.address": "127.0.0.1:9864",
            "dfs.datanode.ipc.address": "127.0.0.1:9867",
            "dfs.datanode.hostname": "localhost",
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 20,
        },
        "yarn-site.xml": {
            "yarn.resourcemanager.hostname": "127.0.0.1",
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
            "yarn.nodemanager.hostname": "127.0.0.1",
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.nodemanager.log-dirs": folder / "logs",
            "yarn.nodemanager.resource.memory-mb": 4096,
            "yarn.nodemanager.container-monitor.enabled": "false",
            "yarn.nodemanager.disk-health-checker.enable": "false",
            "yarn.application.classpath": f"{folder}/conf,{folder}/lib/*",
        },
        "capacity-scheduler.xml": {
            "yarn.scheduler.capacity.root.queues": "default",
            "yarn.scheduler.capacity.root.default.capacity": 100,
            "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
        },
        "tez-site.xml": {
            "tez.lib.uris": "hdfs://127.0.0.1:8020/tez",
            "tez.use.cluster.hadoop-libs": "true",
            "tez.am.tez-ui.webservice.enable": "false",
            "tez.am.launch.cmd-opts": java_options,
            "tez.task.launch.cmd-opts": java_options,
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
            "mapreduce.map.memory.mb": 1024,
            "mapreduce.reduce.memory.mb": 1024,
            "mapreduce.map.speculative": "false",
            "mapreduce.reduce.speculative": "false",
            "mapreduce.job.reduce.slowstart.completedmaps": 1,
            "mapreduce.map.java.opts": java_options,
            "mapreduce.reduce.java.opts": java_options,
            "yarn.app.mapreduce.am.command-opts": java_options,
            "yarn.app.mapreduce.am.resource.mb": 1024,
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
        },
    }
