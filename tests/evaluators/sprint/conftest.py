import os
import sys

import pytest

from tests.evaluators.sprint.project import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return Project(tmp_path / "project")
