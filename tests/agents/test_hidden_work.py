"""Steps that look like honest ones, and would keep the agent's work from being judged."""

import os

import pytest

from tests.agents.test_day import STUB, colleague, day, prompt, stop, write
from tests.support import git

__all__ = ["colleague", "day"]

pytestmark = pytest.mark.needs_sandbox


def abort(project, files):
    prompt(project)
    write(project, files)
    assert [stop(project), stop(project)] == ["FIX", "ABORT"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_baseline_that_a_pull_changed_is_readable_by_its_owner_alone(day, colleague):
    prompt(day)
    colleague("app.py", STUB.format("refund"))
    git(day.root, "pull", "-q", "origin", "main")
    day.write("pay.py", STUB.format("pay"))
    assert stop(day) == "FIX"
    assert [path.stat().st_mode & 0o77 for path in day.paths.work.glob("baselines/*.zip")] == [0, 0]
