import os

import pytest

from tests.agents.project import Project
from tests.support import ENV


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name in set(os.environ) - set(ENV) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return Project(tmp_path / "my project")
