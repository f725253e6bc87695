"""The project's triples on each stack of docs/reference/cluster.md, and what the pinned jars support."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import compiler, java, launcher, modes

CHECKOUT = Path(__file__).resolve().parents[2]
TRIPLES = CHECKOUT / "tests" / "triples"
JAVA_8 = {"PIGKIT_JAVA_HOME": os.environ.get("PIGKIT_TEST_JAVA8", "")}
OLD_PIG = {"PIGKIT_PIG_VERSION": "0.17.0"}
TEZ = {"PIGKIT_TEST_MODE": "tez_local"}
RUNS_ALL = os.environ.get("PIGKIT_TEST_CLUSTER") == "all"
# Tez takes seconds to start each of their many jobs.
SLOW_ON_TEZ = ("kmeans", "canopy")

slow = pytest.mark.skipif(not RUNS_ALL, reason="set PIGKIT_TEST_CLUSTER=all")

# Reports what it runs on, so that a setting that is ignored cannot pass.
WITNESS = '''
def test_stack(pig, tmp_path):
    (tmp_path / "witness.py").write_text("""
import sys
from java.lang import System
from org.apache.hadoop.util import VersionInfo
from org.apache.pig import Main
from org.apache.pig.impl.util import UDFContext

@outputSchema("chararray")
def stack():
    pig = Main.getMajorVersion() + "." + Main.getMinorVersion()
    jython = "%d.%d.%d" % sys.version_info[:3]
    java = System.getProperty("java.specification.version")
    mode = UDFContext.getUDFContext().getJobConf().get("exectype").lower()
    return " ".join([pig, jython, VersionInfo.getVersion(), java, mode])
""")
    script = "REGISTER 'witness.py' USING jython AS w; a = LOAD 'a' AS (x:int);"
    script += "b = FOREACH (GROUP a ALL) GENERATE w.stack();"
    assert pig.run(script, given={"a": [(1,)]}, folder=tmp_path)["b"] == [(EXPECTED,)]
'''


def needs_java_8():
    if not JAVA_8["PIGKIT_JAVA_HOME"]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set PIGKIT_TEST_JAVA8 to a Java 8's home")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        pytest.param(OLD_PIG | JAVA_8, "0.17 2.7.0 3.3.6 1.8 local", id="pig-0.17-java-8"),
        pytest.param(TEZ, "0.18 2.7.4 3.5.0 25 tez", id="tez"),
        pytest.param(JAVA_8, "0.18 2.7.4 3.3.6 1.8 local", id="java-8", marks=slow),
    ],
)
def test_the_triples_pass(settings, expected, tmp_path):
    if "PIGKIT_JAVA_HOME" in settings:
        needs_java_8()
    (tmp_path / "test_witness.py").write_text(f"EXPECTED = {expected!r}\n{WITNESS}")
    left_out = SLOW_ON_TEZ if settings == TEZ and not RUNS_ALL else ()
    triples = [folder for folder in sorted(TRIPLES.iterdir()) if folder.name not in left_out]
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--rootdir={CHECKOUT}"]
    command += [
        f"--basetemp={tmp_path}/inner",
        "-p",
        "no:cacheprovider",
        *triples,
        CHECKOUT / "tests/python3/test_generated_scripts.py",
        tmp_path / "test_witness.py",
    ]
    settings = settings | {"PIGKIT_TEST_SCRIPTS": "4"}
    done = subprocess.run(command, cwd=CHECKOUT, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > len(triples)


def test_our_classes_name_none_that_java_8_lacks():
    """The compiler sees a newer Java's classes, and can name one unasked, as the common type of a `?:`."""
    needs_java_8()
    (runtime,) = Path(JAVA_8["PIGKIT_JAVA_HOME"]).rglob("rt.jar")
    with zipfile.ZipFile(runtime) as jar:
        known = {name.removesuffix(".class").encode() for name in jar.namelist()}
    for folder in ("bridge", "pigunit_py"):
        files = list(compiler.classes(sorted((CHECKOUT / folder).rglob("*.java"))).rglob("*.class"))
        named = {name for file in files for name in re.findall(rb"java/[\w/$]+", file.read_bytes())}
        assert b"java/lang/Object" in named
        assert named - known == set()


@slow
def test_says_when_the_old_pig_needs_java_8():
    command = [sys.executable, "-m", "pigunit_py", "run", "sensors"]
    done = subprocess.run(command, env=os.environ | OLD_PIG, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Pig 0.17 needs Java 8 for this script" in done.stderr


@pytest.mark.parametrize(
    ("name", "storage"),
    [("avro", "AvroStorage()"), ("rows.bz2", "PigStorage()"), ("rows.gz", "PigStorage()")],
)
def test_built_in_formats_have_their_jars(pig, name, storage):
    script = f"""
        a = LOAD 'a' AS (id:int, name:chararray);
        STORE a INTO '$OUTPUT/{name}' USING {storage};
        exec;
        b = LOAD '$OUTPUT/{name}' USING {storage} AS (id:int, name:chararray);
    """
    assert pig.run(script, given={"a": [(1, "café")]})["b"] == [(1, "café")]


def test_a_bloom_join_on_tez_finds_roaringbitmap(tmp_path):
    (tmp_path / "a").write_text("1\n2\n3\n")
    (tmp_path / "b").write_text("2\n4\n")
    (tmp_path / "join.pig").write_text(
        "a = LOAD 'a' AS (x:int); b = LOAD 'b' AS (x:int);\nc = JOIN a BY x, b BY x USING 'bloom'; DUMP c;"
    )
    command = [sys.executable, "-m", "pigunit_py", "run", "-x", "tez_local", "join.pig"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=180) == "(2,2)\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "join.pig"]


def test_local_tez_plans_only_the_reducers_that_a_script_asks_for(tmp_path):
    (tmp_path / "a").write_text("x y\n")
    (tmp_path / "count.pig").write_text(
        "a = LOAD 'a' AS (t:chararray); b = FOREACH a GENERATE FLATTEN(TOKENIZE(t)) AS w;"
        "c = GROUP b BY w; d = FOREACH c GENERATE FLATTEN(b); e = GROUP d BY w PARALLEL 2; DUMP e;"
    )
    command = [sys.executable, "-m", "pigunit_py", "run", "-v", "-x", "tez_local", "count.pig"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=180).stderr
    assert re.findall(r"^scope-\d+ +(\d+) ", log, re.MULTILINE) == ["1", "1", "2"]  # Pig's table of vertices


@pytest.fixture
def client(tmp_path, monkeypatch):
    """A machine with a cluster's configuration, and no Hadoop."""
    for name in ("HADOOP_HOME", "TEZ_HOME", "TEZ_CONF_DIR", "PIG_CLASSPATH", "PIGKIT_JAVA_HOME", "JAVA_HOME"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "core-site.xml").write_text("<configuration/>")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def install_hadoop(folder, monkeypatch, version):
    (folder / "bin").mkdir()
    (folder / "bin/hadoop").write_text(f"#!/bin/sh\necho /opt/hadoop-common-{version}.jar:/opt/guava.jar\n")
    (folder / "bin/hadoop").chmod(0o755)
    monkeypatch.setenv("HADOOP_HOME", str(folder))


def test_an_installed_hadoop_takes_the_place_of_the_pinned_one(client, monkeypatch):
    assert "hadoop-client-api-3.5.0.jar" in [jar.name for jar in modes.class_path("mapreduce", 25)]
    install_hadoop(client, monkeypatch, "3.5.0")
    names = [jar.name for jar in modes.class_path("mapreduce", 25)]
    assert names[:4] == [client.name, "hadoop-common-3.5.0.jar", "guava.jar", "pig-0.18.0.jar"]
    assert not [name for name in names if name.startswith("hadoop-client")]


def test_says_when_an_installed_hadoop_needs_an_older_java(client, monkeypatch):
    install_hadoop(client, monkeypatch, "3.3.6-amzn-1")
    with pytest.raises(PigkitError, match=r"3\.3\.6 cannot run on Java 25"):
        modes.class_path("mapreduce", 25)


@pytest.mark.parametrize(
    ("mode", "name", "value", "cause"),
    [
        ("mapreduce", "HADOOP_CONF_DIR", "/nowhere", "no core-site.xml in /nowhere"),
        ("mapreduce", "HADOOP_HOME", "/nowhere", "holds no bin/hadoop"),
        ("tez", "TEZ_HOME", "", "Set TEZ_HOME"),
        ("tez", "TEZ_HOME", "/nowhere", "holds no tez-api jar"),
        ("local", "PIGKIT_PIG_VERSION", "0.16", "Choose 0.18.0 or 0.17.0"),
    ],
)
def test_names_the_setting_that_is_wrong(client, monkeypatch, mode, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(PigkitError, match=cause):
        modes.class_path(mode, 25)


def test_a_cluster_gets_a_java_with_kerberos_or_is_told(client, monkeypatch, capsys):
    assert launcher.choose(False, "mapreduce").executable == java.bundled()
    assert re.search(r"Warning: .*jdk.security.jgss.*jdk.charsets", capsys.readouterr().err)

    secure = "<property><name>hadoop.security.authentication</name><value>Kerberos</value></property>"
    (client / "core-site.xml").write_text(f"<configuration>{secure}</configuration>")
    with pytest.raises(PigkitError, match="Nothing was submitted: the cluster uses Kerberos"):
        launcher.choose(False, "mapreduce")

    whole = client / "jdk/bin/java"
    whole.parent.mkdir(parents=True)
    whole.touch(mode=0o755)
    (client / "jdk/release").write_text('JAVA_VERSION="17.0.9"\nMODULES="jdk.charsets jdk.security.jgss"\n')
    monkeypatch.setenv("JAVA_HOME", str(client / "jdk"))
    chosen = launcher.choose(False, "mapreduce")
    assert (chosen.executable, chosen.java_version(), capsys.readouterr().err) == (whole, 17, "")
    assert launcher.choose(False, "local").executable == java.bundled()
