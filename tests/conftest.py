import importlib
import os
import shutil
from pathlib import Path

import pytest

from pigunit_py import plugin
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, image, jars, modes, stack

pytest_plugins = ["pytester"]

# The tests' JVMs live for seconds, in which Java's optimizing compiler and its collector's threads only
# take a core, as do NumPy's threads.
os.environ.setdefault("PIGKIT_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared_data():
    """Real files from NOAA and public mail archives, which the project does not ship."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real sample files are not in {folder}")
    return folder


@pytest.fixture
def inner_pytest(pig, pytestconfig, monkeypatch, request):
    """Runs pytest in `pytester`'s folder, in this process, and lends it the JVM that is already warm."""
    engine = plugin.session_of(pytestconfig).engine
    monkeypatch.setenv("PIGKIT_CACHE", str(cache.root()))  # before pytester moves the home folder
    pytester = request.getfixturevalue("pytester")
    importlib.import_module("pigunit_py.harness.triple")  # pytester forgets what an inner run imports

    class Lender:
        def pytest_sessionstart(self, session):
            plugin.session_of(session.config).engine = engine

    def run(*arguments, files=()):
        for name, content in dict(files).items():
            (pytester.path / name).parent.mkdir(parents=True, exist_ok=True)
            (pytester.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        quick = ["-p", "no:unraisableexception", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"]
        return pytester.runpytest_inprocess(*quick, *arguments, plugins=[Lender()])

    run.path = pytester.path
    return run


@pytest.fixture
def pig_home(tmp_path):
    """The real jars, laid out as in Apache's archive, with a setting of its own."""
    home = tmp_path / "pig"
    for jar in jars.fetch(stack.DEFAULT) + modes.shaded_roaringbitmap():
        place = f"lib/hadoop3-runtime/{jar.name}" if "hadoop" in jar.name else f"lib/{jar.name}"
        link = home / ("pig-0.18.0-core-h3.jar" if jar.name.startswith("pig-") else place)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(jar)
    (home / "conf").mkdir()
    (home / "conf" / "pig.properties").write_text("pig.datetime.default.tz=+05:00\n")
    return home


@pytest.fixture(scope="session")
def docker():
    """The name of our image, on an engine that answers. CI must have one."""
    try:
        image.engine()
    except PigkitError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))
    return image.ensure()


@pytest.fixture
def browser(tmp_path):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        assert os.environ.get("CI") != "true", "CI needs chromium and chromedriver"
        pytest.skip("chromium and chromedriver are not on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update window-size=1400,900" + " no-sandbox" * (os.geteuid() == 0)
    for flag in [*flags.split(), f"user-data-dir={tmp_path / 'profile'}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.fixture(scope="session")
def java_home():
    """Gives the home of a Java of some version. CI must have it."""

    def of(version):
        if not (home := os.environ.get(f"PIGKIT_TEST_JAVA{version}")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"set PIGKIT_TEST_JAVA{version} to its home"
            )
        return home

    return of
