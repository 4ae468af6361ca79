import os
import sys

import pytest

from tests.evaluators.sprint.project import Project
from tests.support import git


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return Project(tmp_path / "project")


@pytest.fixture
def built(project):
    """All of the project's files are the sprint's work."""
    git(project.root, "init", "-q")
    git(project.root, "add", str(project.write("README.md", "")))
    git(project.root, "commit", "-qm", "first")
