import pytest

from tests.agents.conftest import project
from tests.loop.task.steps import configure
from tests.support import git

__all__ = ["project"]


@pytest.fixture
def branch(project):
    """A green base with settings, and a branch that has left it."""
    project.fix()
    configure(project)
    project.commit()
    git(project.root, "branch", "base")
    git(project.root, "checkout", "-qb", "work")
    return project
