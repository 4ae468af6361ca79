import pytest

from tests.evaluators.sprint.project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
