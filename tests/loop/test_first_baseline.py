"""Where a run begins when nobody ran `start`, and what the watcher's log holds."""

import json
import os
import time

import pytest

from loopjudge.history.read import read_replay, read_runs
from loopjudge.loop.paths import Paths
from loopjudge.loop.watcher.project import Watched
from tests.agents.project import TEST_COMMAND, TESTS
from tests.loop_project import stamp
from tests.support import git

pytestmark = pytest.mark.needs_sandbox

APP = "def mul(a, b):\n    return a * b\n"
STUB = APP + "\n\ndef refund(order):\n    raise NotImplementedError\n"


@pytest.fixture
def commit(project, monkeypatch):
    def commit(seconds_ago=0):
        monkeypatch.setenv("GIT_COMMITTER_DATE", stamp(seconds_ago))
        git(project.root, "add", "-A", ".", ":!.self-evolving-loop")
        git(project.root, "commit", "-qm", "work")

    project.edit("app.py", APP)
    project.edit("test_app.py", TESTS)
    project.write("config.toml", f"[checks]\ntest = {json.dumps(TEST_COMMAND)}\n")
    git(project.root, "init", "-q")
    commit(3600)
    return commit


class Watcher:
    """The watcher's work on one project, a step at a time."""

    def __init__(self, project):
        self.events = []
        self.watched = Watched(project.root, self.events.append, None, lambda: None)

    def __enter__(self):
        assert self.watched.admit()
        return self

    def __exit__(self, *_):
        self.watched.release()

    def look(self):
        self.watched.serve(runs_checks=False, cancelled=lambda: False)

    @property
    def verdicts(self):
        return [event.result.decision for event in self.events if event.kind == "decision"]


def bars(project):
    return [finding.kind for finding in project.result.findings if finding.bars_ship]


@pytest.mark.parametrize(("committed_ago", "verdict"), [(0, "FIX"), (600, "SHIP")])
def test_a_commit_is_judged_if_it_came_after_started_at(project, commit, committed_ago, verdict):
    project.checkpoint(request="add\nrefunds", started_at=stamp(60))
    project.edit("app.py", STUB)
    commit(committed_ago)
    assert project.judge() == verdict
    paths = Paths(project.root)
    assert read_runs(paths).runs[-1].task == "add refunds"
    assert not read_replay(paths, None).differences


@pytest.mark.parametrize(
    ("older", "verdict"), [(["app.py", "old.py"], "SHIP"), (["SPEC.md"], "FIX"), ([], "FIX")]
)
def test_a_first_commit_after_started_at_is_old_only_if_its_source_is(
    project, commit, tmp_path_factory, older, verdict
):
    (project.root / ".git").rename(tmp_path_factory.mktemp("old") / ".git")
    project.edit("old.py", STUB)
    project.edit("SPEC.md", "A shop\n")
    for name in older:
        os.utime(project.root / name, (time.time() - 600,) * 2)
    project.checkpoint(request="build a shop", started_at=stamp(60))
    git(project.root, "init", "-q")
    commit()
    project.edit("README.md", "A shop\n")
    commit()
    assert project.judge() == verdict


def test_a_commit_after_a_first_one_that_holds_an_old_project_is_judged(
    project, commit, tmp_path_factory
):
    (project.root / ".git").rename(tmp_path_factory.mktemp("old") / ".git")
    os.utime(project.root / "app.py", (time.time() - 600,) * 2)
    project.checkpoint(request="add refunds", started_at=stamp(60))
    git(project.root, "init", "-q")
    commit()
    project.edit("pay.py", STUB)
    commit()
    assert (project.judge(), bars(project)) == ("FIX", ["stub"])


def test_with_no_started_at_the_task_began_with_its_analysis(project, commit):
    project.write("reports/analysis.json", {})
    os.utime(project.loop / "reports/analysis.json", (time.time() - 60,) * 2)
    project.edit("app.py", STUB)
    commit()
    assert project.judge() == "FIX"
    project.run("override", "SHIP", "--reason", "refunds come later", "--no-hold")
    project.edit("README.md", "A shop\n")
    assert project.judge() == "SHIP"


def test_a_finished_loops_checkpoint_does_not_date_todays_work(project, commit):
    project.checkpoint(request="last week's", started_at=stamp(60), status="completed")
    project.edit("app.py", STUB)
    commit()
    assert project.judge() == "SHIP"


def test_the_watcher_tells_the_persons_edits_from_the_tasks(project, commit):
    with Watcher(project) as watcher:
        project.edit("app.py", STUB)
        project.checkpoint(request="add payments", started_at=stamp())
        watcher.look()
        project.edit("pay.py", "def pay(order):\n    raise NotImplementedError\n")
        commit()
    # What it saw of this task outlives it, and a new watcher leaves that alone.
    with Watcher(project):
        assert (project.judge(), bars(project)) == ("FIX", ["stub"])
    assert "refund" not in project.result.reasoning


def test_with_no_task_a_run_begins_at_the_watchers_last_ship(project, commit):
    with Watcher(project) as watcher:
        project.edit("app.py", STUB)
        commit()
        assert (project.judge(), bars(project)) == ("FIX", ["stub"])
        project.run("override", "SHIP", "--reason", "refunds come later")
        watcher.look()
        project.edit("README.md", "A shop\n")
        assert project.judge() == "SHIP"
    assert watcher.verdicts == ["FIX", "SHIP", "SHIP"]


def test_a_watcher_that_finds_a_report_waiting_does_not_take_its_work_for_old(project, commit):
    project.edit("app.py", STUB)
    project.report()
    with Watcher(project):
        assert project.decide() == "FIX"


def test_what_a_dead_watcher_saw_at_its_start_is_ignored(project, commit):
    with Watcher(project):
        pass
    project.edit("app.py", STUB)
    commit()
    assert project.judge() == "SHIP"
