"""Jobs on real HDFS and YARN give the rows of local mode. PIGKIT_TEST_CLUSTER=all adds the slower ones."""

import functools
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean

import awkward_mail
import minicluster
import pyarrow as pa
import pytest
from pyarrow import parquet

from pigunit_py.runtime import cache, jars, library, modes, stack
from pigunit_py.runtime.export import export

CHECKOUT = Path(__file__).resolve().parents[2]
PIGKIT = [sys.executable, "-m", "pigunit_py"]
STREAMING = "org.apache.hadoop.streaming.HadoopStreaming"
SAMPLES = CHECKOUT / "scripts" / "samples"
READINGS = [(number, ("café", "lathe", "drill")[number % 3], 1.0 + number % 7) for number in range(120_000)]

RUNS_ALL = os.environ.get("PIGKIT_TEST_CLUSTER") == "all"  # as in CI

slow = pytest.mark.skipif(not RUNS_ALL, reason="set PIGKIT_TEST_CLUSTER=all")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's folder, with an export in it."""
    folder = tmp_path_factory.mktemp("cluster") / "project"
    shutil.copytree(Path(__file__).with_name("project"), folder)
    export(folder / "exported")
    shutil.copytree(SAMPLES, folder / "data")
    lines = (";".join(map(str, row)) + "\n" for row in READINGS)
    (folder / "data" / "readings").write_text("".join(lines), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def cluster(project):
    if not minicluster.can_start():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the cluster needs Linux namespaces")
    # Nothing can be downloaded on the cluster's network.
    modes.shaded_roaringbitmap()
    if RUNS_ALL:
        jars.fetch(f"{stack.STACKS['0.17.0']}+hadoop-3.3")
    with minicluster.started(hidden=[CHECKOUT, cache.root(), project]) as running:
        running.fs("-put", "data", "/data", cwd=project)
        yield running
        shutil.copytree(running.folder / "logs", project.parent / "logs")  # to read after a failure


def lines_in(folder):
    """The sorted lines of the part files, by the folder that holds them."""
    found = defaultdict(list)
    for part in folder.rglob("part-*"):
        found[part.parent.relative_to(folder).as_posix()] += part.read_text(encoding="utf-8").splitlines()
    assert found
    return {name: sorted(lines) for name, lines in found.items()}


def flags(params):
    return [each for name, value in params.items() for each in ("-p", f"{name}={value}")]


@pytest.fixture
def on_yarn(cluster, project, tmp_path):
    def run(command, data, mode="mapreduce", env=None, **params):
        params |= {"INPUT": f"/data/{data}", "OUTPUT": f"/{tmp_path.name}"}
        cluster.run([*PIGKIT, command[0], "-x", mode, *flags(params), *command[1:]], project, env)
        cluster.fs("-get", params["OUTPUT"], tmp_path / "yarn", cwd=project)
        return lines_in(tmp_path / "yarn")

    return run


def run_locally(project, output, command, data, **params):
    params |= {"INPUT": project / "data" / data, "OUTPUT": output}
    subprocess.run([*PIGKIT, command[0], *flags(params), *command[1:]], cwd=project, check=True)
    return lines_in(output)


@pytest.fixture
def locally(project, tmp_path):
    return functools.partial(run_locally, project, tmp_path / "local")


def test_the_cluster_has_only_loopback(cluster):
    interfaces = Path(f"/proc/{cluster.pid}/net/dev").read_text().splitlines()[2:]
    assert "lo" in [line.split(":")[0].strip() for line in interfaces]
    assert Path(f"/proc/{cluster.pid}/net/route").read_text().splitlines()[1:] == []
    assert os.readlink(f"/proc/{cluster.pid}/ns/net") != os.readlink("/proc/self/ns/net")


@pytest.fixture(scope="module")
def readings_job(project):
    """The parameters of readings.pig with one split, and its result in local mode."""
    ours = [CHECKOUT / "udfs/eval.py", library.build() / "pigkit.jar", project / "house/names.py"]
    params = {"LAUNCHER_FILES": ",".join(map(str, ours)), "MARKS": "", "SPLIT": 10**8}
    return params, run_locally(
        project, project.parent / "local", ["run", "readings.pig"], "readings", **params
    )


def test_functions_loader_and_storer_on_two_nodes_with_workers_killed(
    cluster, project, on_yarn, readings_job
):
    marks = cluster.folder / "marks"
    marks.mkdir()
    params, local = readings_job
    third = (project / "data/readings").stat().st_size // 3 + 1
    found = on_yarn(["run", "readings.pig"], "readings", **params | {"MARKS": marks, "SPLIT": third})

    assert sorted(mark.name for mark in marks.iterdir()) == ["loader", "storer"]
    assert found["copy"] == local["copy"] == sorted(";".join(map(str, row)) for row in READINGS)
    assert found["machines"] == local["machines"]
    numbers, _, values = zip(*READINGS[::3])
    expected = f"acfé\tCAFÉ!\t№CAFÉ!\t40000\t{sum(numbers)}\t{round(geometric_mean(values), 6)}"
    assert expected in found["machines"]

    splits, containers, seen = map(set, zip(*(line.split("\t") for line in found["tasks"])))
    assert len(splits) == len(containers) == 3
    assert cluster.nodes_with_tasks(min(containers)) == {"node1", "node2"}
    assert all(any(cluster.folder.glob(f"tmp/node{node}/dfs/**/blk_*")) for node in minicluster.NODES)
    assert seen == {""}
    assert {line.split("\t")[2] for line in local["tasks"]} == {params["LAUNCHER_FILES"]}


@slow
def test_the_mail_job_from_an_export(project, on_yarn, locally):
    def messages(run):
        lines = run(["pig", "exported/scripts/dedupe_mail.pig"], "mail", PIGKIT=project / "exported")["."]
        rows = [json.loads(line) for line in lines]
        return sorted(json.dumps(row | {"path": row["path"].rpartition("/data/")[2]}) for row in rows)

    found = messages(on_yarn)
    assert found == messages(locally)
    assert len(found) > 1


def test_functions_and_a_loader_with_no_jar(project, on_yarn, locally):
    arguments = ["pig", "no_jar.pig"], "climates.op"
    found = on_yarn(*arguments, PIGKIT=project / "exported")
    assert found == locally(*arguments, PIGKIT=project / "exported")
    assert len(found["rows"]) == 12 * 12 + 2


@pytest.mark.parametrize("mode", ["mapreduce", pytest.param("tez", marks=slow)])
def test_python_3_with_packages_modules_and_data_files(cluster, project, on_yarn, mode):
    """MapReduce gets the packages from `pigkit run`, and Tez from an export."""
    python = cluster.folder / "bare/bin/python"
    venv.create(python.parents[1], symlinks=True, clear=True)
    assert b"No module named" in subprocess.run([python, "-c", "import numpy"], capture_output=True).stderr
    with zipfile.ZipFile(project / "udfs/scale of.zip", "w") as archive:  # which must not arrive unpacked
        archive.writestr("scale", "2.5")
    env = {"PIGKIT_PYTHON": str(python)}
    # This also puts the packages in the cache, since uv reaches no registry from the cluster's network.
    export_it = [*PIGKIT, "export", f"for-{mode}", "--requirements", "requirements.txt"]
    subprocess.run(export_it, cwd=project, env=os.environ | env, check=True)
    if mode == "tez":
        command = ["pig", "-p", "PIGKIT=for-tez", "python3.pig"]
        env |= cluster.install_tez()
    else:
        command = ["run", "python3.pig", "--requirements", "requirements.txt"]
    rows = [line.split("|") for line in on_yarn(command, "readings", mode, env)["."]]

    assert [row[0] for row in rows] == ["CAFÉ!", "DRILL!", "LATHE!"]
    for (_, average, largest_batch, combined_in, ended_in, numpy), start in zip(rows, (0, 2, 1)):
        assert float(average) == pytest.approx(2.5 * mean(value for *_, value in READINGS[start::3]))
        assert int(largest_batch) > 100
        assert combined_in.startswith("container_") and ended_in.startswith("container_")
        assert combined_in != ended_in or mode == "tez"  # Tez uses a container again
        assert numpy.startswith(str(cluster.folder / "tmp")) and "/filecache/" in numpy  # YARN unpacked it


@slow
def test_an_accumulator(on_yarn):
    assert on_yarn(["run", "accumulate.pig"], "readings") == {
        "counts": ["café\t40000", "drill\t40000", "lathe\t40000"]
    }


@slow
def test_tez(cluster, on_yarn, readings_job):
    params, local = readings_job
    found = on_yarn(["run", "readings.pig"], "readings", mode="tez", env=cluster.install_tez(), **params)
    assert (found["copy"], found["machines"]) == (local["copy"], local["machines"])
    assert all(line.endswith("\t") for line in found["tasks"])  # no task saw the checkout


@slow
def test_an_installed_pig_and_hadoop(cluster, pig_home, on_yarn, locally):
    shutil.rmtree(pig_home / "lib/hadoop3-runtime")
    env = {"PIGKIT_PIG_HOME": str(pig_home)} | cluster.install_hadoop()
    found = on_yarn(["run", "weather_summary"], "gsod", env=env)
    assert found == locally(["run", "weather_summary"], "gsod")


@slow
def test_the_old_pig_from_java_8(on_yarn, readings_job):
    if not (java_8 := os.environ.get("PIGKIT_TEST_JAVA8")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set PIGKIT_TEST_JAVA8 to a Java 8's home")
    params, local = readings_job
    env = {"PIGKIT_PIG_VERSION": "0.17.0", "PIGKIT_JAVA_HOME": java_8}
    found = on_yarn(["run", "readings.pig"], "readings", env=env, **params)
    assert (found["copy"], found["machines"]) == (local["copy"], local["machines"])


@slow
def test_kmeans(on_yarn, locally):
    arguments = ["run", "kmeans", "-p", "ROUNDS=2"], "monthly_temperatures.tsv"  # each round is a job
    found = on_yarn(*arguments)
    assert found == locally(*arguments)
    assert (len(found["centres"]), len(found["clusters"])) == (4, 12)


OLD = """
rmf /data/readings-copy
fs -rm -r /data/mail
readings = LOAD '/data/readings' USING PigStorage(';') AS (id:long, machine:chararray, value:double);
some = FOREACH (FILTER readings BY id < 9000L) GENERATE id, machine, value * 1.0 AS value, {(id)} AS bag_of;
DEFINE keep(rows, name) RETURNS void { STORE $rows INTO '$name'; };
keep(some, '/data/gsod');
again = LOAD 'hdfs:///data/gsod' AS (id:long, machine:chararray, value:double);
machines = FOREACH again GENERATE machine, (id == 5L ? null : 'x') AS mark;
STORE machines INTO '$OUTPUT/machines.gz';
mv /data/gsod /data/moved
"""
CHANGES = {
    "value * 1.0": "value * (id == 7L ? 2.0 : (id < 100L ? 1 + 1e-15 : 1.0))",
    "null : 'x'": "'' : 'x'",
}


def listing(cluster):
    """Every file and folder on HDFS but YARN's own, with its size and time."""
    lines = cluster.fs("-ls", "-R", "/", cwd="/").splitlines()
    return [line for line in lines if not re.search(r" /tmp(/hadoop-yarn.*)?$", line)]


def diff(cluster, project, *arguments, status):
    return cluster.run([*PIGKIT, "diff", "-x", "mapreduce", *arguments], project, status=status)


@slow
def test_a_diff_of_two_scripts_changes_nothing(cluster, project):
    (project / "old.pig").write_text(OLD)
    (project / "new.pig").write_text(
        functools.reduce(lambda text, it: text.replace(*it), CHANGES.items(), OLD)
    )
    before = listing(cluster)
    done = diff(cluster, project, "old.pig", "new.pig", "--once", "--new-param", "OUTPUT=out", status=1)
    assert listing(cluster) == before
    found = dict(each.split(": ", 1) for each in done.stdout.replace("\n  ", " | ").splitlines())
    assert found["hdfs://127.0.0.1:8020/data/gsod"].startswith(
        "8,999 rows equal, 1 changed | changes by column: value 1"
    )
    assert found["$OUTPUT/machines.gz"].startswith("8,999 rows equal, 1 changed | changes by column: mark 1")
    assert "Copying" not in done.stderr


@slow
def test_a_diff_of_stored_data(cluster, project, tmp_path):
    lines = [f"{number % 20_000}\t{number % 7}.5\n" for number in range(0, 210_000, 7)]  # some come twice
    odd = ["\n", "\n", "caf\xe9\ta\rb\n"]
    table = pa.table({"id": range(30_000)})
    files = {
        "old/same/part-0": odd + lines,
        "new/same/part-0": [line.replace(".5\n", ".50\r\n") for line in lines[:10]],
        "new/same/part-1.gz": lines[:9:-1] + odd,
        "old/other/part-0": [*lines, "1\t1.0\n"],
        "new/other/part-0": [*lines[1:], *["1\t1.0\n"] * 3],
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        with (gzip.open if name.endswith(".gz") else open)(tmp_path / name, "wb") as file:
            file.write("".join(content).encode("latin-1"))
    for side, rows in {"old": table, "new": table.slice(1)}.items():
        parquet.write_to_dataset(rows, tmp_path / side / "table")
    cluster.fs("-put", "old", "new", "/data", cwd=tmp_path)
    options = ["--schema", "id:long, value:double", "--key", "id"]
    done = diff(cluster, project, "/data/old", "hdfs:///data/new", *options, status=1)
    assert re.findall(r"^\S.*", done.stdout, re.MULTILINE) == [
        "$OUTPUT/other: 30,000 rows equal, 1 missing, 2 extra",
        "$OUTPUT/same: 30,003 rows equal",
        "$OUTPUT/table: 29,999 rows equal, 1 missing",
    ]
    assert re.findall(r"Copying here: .*/data/(.*)/", done.stderr) == ["old/table", "new/table"]
    here = subprocess.run(
        [*PIGKIT, "diff", "old", "new", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == here.stdout


@slow
def test_a_diff_refuses_what_it_cannot_confine(cluster, project, tmp_path):
    """One JVM tries them all, and none gets as far as a job."""
    (tmp_path / "inner.pig").write_text("rmf /data/readings\n")
    load, store = "a = LOAD '/data/readings';", "STORE a INTO 'x';"
    scripts = {
        f"mv /data/news.mbox /data/readings\n{load}{store}": "needs the script's change to",
        f"fs -rm /data/read*\na = DISTINCT (LOAD '/{{data/readings,b}}');{store}": "needs the script's",
        f"{load}b = NATIVE 'x.jar' STORE a INTO 'in' LOAD 'out' `x`; STORE b INTO 'x';": "change real files",
        "SET pig.blacklist 'sh';\nexec inner.pig\n": "on a cluster a file command",
    }
    before = listing(cluster)
    said = cluster.run([sys.executable, "-c", TRY_EACH, *scripts], tmp_path).stdout.split("\0")
    assert listing(cluster) == before
    for message, expected in zip(said[:-1], scripts.values(), strict=True):
        assert expected in message


TRY_EACH = """
import contextlib, dataclasses, pathlib, sys
from pigunit_py.diff import cluster, sides
from pigunit_py.model import RealJob

with contextlib.ExitStack() as lifetime:
    job, there = RealJob(script="", folders=[pathlib.Path.cwd()]), cluster.Cluster("mapreduce", {}, lifetime)
    runner = sides.Runner("old", job, "mapreduce", {}, lifetime, there)
    for script in sys.argv[1:]:
        pathlib.Path("script.pig").write_text(script)
        runner.job = dataclasses.replace(runner.job, script=pathlib.Path("script.pig"))
        try:
            runner.results()
        except sides.PigkitError as error:
            print(error, end="\\0")
"""


@pytest.fixture
def streaming(cluster, project, tmp_path):
    """Runs the recipe in docs/reference/mail.md, with `changes` to its words, and returns the output."""
    jar = os.environ.get("PIGKIT_TEST_STREAMING_JAR")
    if not jar:
        pytest.skip("set PIGKIT_TEST_STREAMING_JAR to a Hadoop installation's hadoop-streaming jar")
    page = (CHECKOUT / "docs/reference/mail.md").read_text(encoding="utf-8")
    recipe = page.partition("```sh\nmapred streaming")[2].partition("```")[0]
    words = subprocess.check_output(["bash", "-c", rf"printf '%s\0' {recipe}"], text=True).split("\0")[:-1]

    def run(data, changes=()):
        changes = {"20_newsgroups": f"/data/{data}", "unique": f"/{tmp_path.name}", **dict(changes)}
        arguments = [changes.get(word, word) for word in words]
        cluster.hadoop(STREAMING, *arguments, cwd=project / "exported", more_jars=[jar])
        cluster.fs("-get", changes["unique"], tmp_path / "yarn", cwd=project)
        return lines_in(tmp_path / "yarn")["."]

    return run


def test_the_streaming_recipe(cluster, project, streaming, locally):
    awkward_mail.write(project / "data/mail-too", beside=SAMPLES / "mail")
    cluster.fs("-put", "data/mail-too", "/data", cwd=project)
    found = [line.replace("hdfs://127.0.0.1:8020", str(project)) for line in streaming("mail-too")]
    assert sorted(found) == awkward_mail.as_lines(locally(["run", "dedupe_mail"], "mail-too")["."])
    assert len(found) == 4 + len(awkward_mail.KEPT)


def test_a_streaming_mapper_refuses_half_an_mbox(cluster, streaming):
    whole_files = f"mapreduce.input.fileinputformat.split.minsize={2**63 - 1}"
    with pytest.raises(AssertionError, match="Streaming Command Failed"):
        streaming("news.mbox", {whole_files: "mapreduce.map.maxattempts=1"})
    assert any(f"-D {whole_files}" in log for log in cluster.task_logs().values())
