"""Which of the replaced classes come first on Pig's class path."""

import zipfile
from pathlib import Path

import pytest

from pigunit_py.engine.package import engine_jar
from pigunit_py.errors import PigkitError
from pigunit_py.real_run import java_classes
from pigunit_py.runtime import patches
from pigunit_py.runtime.launcher import Launcher

ALL = [each for each in vars(patches).values() if isinstance(each, patches.Patch)]


def with_jar_first(monkeypatch, name, mode="local"):
    monkeypatch.setenv("PIG_CLASSPATH", name)
    return Launcher(mode)


def replaced(pig):
    names = zipfile.ZipFile(java_classes.jar(pig)).namelist()
    return {Path(name).stem for name in names if name.startswith("org/apache/") and "$" not in name}


def test_every_replaced_class_is_listed():
    assert {patch.source for patch in ALL} == set(Path(patches.__file__).parent.glob("*.java"))


def test_each_mode_gets_only_its_own(tmp_path, monkeypatch):
    both = {"InputOutputFileValidatorVisitor", "PigTextInputFormat"}
    assert replaced(Launcher("local")) == {*both, "MRTaskContext"}
    assert replaced(Launcher("tez_local")) == {*both, "TezLocalCacheManager"}
    (tmp_path / "core-site.xml").write_text("<configuration/>")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    assert replaced(Launcher("mapreduce")) == replaced(Launcher("tez")) == set()


def test_an_unchecked_pig_gets_none_and_each_feature_says_so(monkeypatch, project):
    pig = with_jar_first(monkeypatch, "pig-0.19.0-core-h3.jar")
    assert replaced(pig) == set()
    with pytest.raises(PigkitError, match=r"A test.* needs pig 0\.17 or 0\.18, and this is 0\.19"):
        engine_jar(pig)
    said = project.pigkit("run", "kmeans", "--overwrite").stderr
    assert "--overwrite needs pig 0.17 or 0.18" in said and "`rmf`" in said


def test_an_unchecked_tez_that_may_delete_files_is_refused(monkeypatch):
    old_tez = with_jar_first(monkeypatch, "tez-dag-0.7.0.jar", "tez_local")
    assert patches.SPARED_FILES.source not in patches.applying(old_tez)
    with pytest.raises(PigkitError, match=r"needs tez-dag 0\.10, and this is 0\.9"):
        patches.applying(with_jar_first(monkeypatch, "tez-dag-0.9.2.jar", "tez_local"))
