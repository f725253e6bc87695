from types import SimpleNamespace

import pytest

from pigunit_py.engine.engine import Engine
from pigunit_py.harness.lender import Lender
from pigunit_py.harness.session import Session


@pytest.mark.parametrize("docker", [False, True])
def test_an_engine_that_started_early_is_not_lent_to_a_run_that_wants_docker(monkeypatch, docker):
    session = SimpleNamespace()
    monkeypatch.setattr(Engine, "start", lambda _: None)  # no job runs, so this spares a JVM
    monkeypatch.setattr(Session, "of", lambda _: session)
    lender = Lender()
    lender.start()
    lender.pytest_collection(
        SimpleNamespace(config=SimpleNamespace(option=SimpleNamespace(pig_docker=docker)))
    )
    lender.close()
    assert hasattr(session, "engine") is not docker
