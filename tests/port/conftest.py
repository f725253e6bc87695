import os

import pytest


@pytest.fixture(scope="session")
def java_17():
    if not (home := os.environ.get("PIGKIT_TEST_JAVA17")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("set PIGKIT_TEST_JAVA17 to a Java 17's home")
    return home
