"""Jobs on HDFS and YARN that Kerberos secures, by a user who has only a ticket."""

import os
import shutil
import sys
from pathlib import Path

import kerberos
import minicluster
import pytest

from pigunit_py.runtime import cache, modes

CHECKOUT = Path(__file__).resolve().parents[2]
PIGKIT = [sys.executable, "-m", "pigunit_py"]

pytestmark = pytest.mark.skipif(
    os.environ.get("PIGKIT_TEST_CLUSTER") != "all", reason="set PIGKIT_TEST_CLUSTER=all"
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(
        Path(__file__).with_name("project"), tmp_path_factory.mktemp("secured") / "project"
    )
    (folder / "readings").write_text("1;café;1.5\n2;lathe;2.5\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def cluster(project, java_home):
    java = Path(java_home(17), "bin/java").resolve().parents[1]
    if not (minicluster.can_start() and kerberos.program("krb5kdc")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs Linux namespaces and MIT's KDC")
    modes.class_path("local", 17), modes.shaded_roaringbitmap()  # nothing can be downloaded there
    with minicluster.started([CHECKOUT, cache.root(), project], secure_java=java) as running:
        keytab = running.folder / "user.keytab"
        running.run([kerberos.program("kinit"), "-kt", keytab, kerberos.USER], project)
        running.fs("-put", "-f", "readings", "readings", cwd=project)
        yield running


def test_a_python_3_function_loader_and_storer(cluster, project):
    run = [*PIGKIT, "run", "-x", "mapreduce", "secured.pig", "-p", "INPUT=readings", "-p", "OUTPUT=named"]
    cluster.run(run, project)
    assert cluster.fs("-cat", "named/part*", cwd=project) == "1;CAFÉ!;analyst\n2;LATHE!;analyst\n"
    assert (
        f"{kerberos.USER}@{kerberos.REALM} for hadoop/localhost" in (cluster.folder / "kdc.log").read_text()
    )


def test_a_diff_reads_with_the_ticket_and_says_when_there_is_none(cluster, project):
    diff = [*PIGKIT, "diff", "readings", "readings", "--old-exectype", "mapreduce"]
    assert cluster.run(diff, project).stdout == "2 rows equal\n"
    refused = cluster.run(diff, project, {"KRB5CCNAME": f"FILE:{project}/none"}, status=2)
    assert "KERBEROS" in refused.stderr
