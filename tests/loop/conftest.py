import pytest

from tests.loop_project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "café shop")
