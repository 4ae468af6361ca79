import pytest

from loopjudge.history.read import read_replay
from tests.agents.conftest import project as agents_project
from tests.exam.steps import Grader
from tests.loop.task.steps import configure

__all__ = ["agents_project"]


@pytest.fixture
def shop(agents_project):
    """A project whose tests pass. Whatever a test does to it must replay with no grader."""
    project = agents_project
    project.fix()
    configure(project)
    project.write(".self-evolving-loop/.gitignore", "*\n")
    project.commit()
    yield project
    assert not read_replay(project.paths, None).differences


@pytest.fixture
def grader(tmp_path):
    return Grader(tmp_path / "grader")
