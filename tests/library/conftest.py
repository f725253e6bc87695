import pytest

from pigunit_py.runtime import jars


@pytest.fixture(scope="session")
def peers():
    """Pig Latin that registers DataFu and Piggybank."""
    return "".join(f"REGISTER '{jar}';\n" for jar in jars.fetch("datafu") + jars.fetch("piggybank"))
