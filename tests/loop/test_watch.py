"""The real watcher, in a process of its own."""

import json
import os
import shutil
import sys

import pytest

from loopjudge.loop.model.request import Request
from loopjudge.loop.paths import Paths
from loopjudge.loop.reconcile import reconcile
from tests.loop_project import ABSENT, Project, pytest_log
from tests.support import wait_for


@pytest.mark.parametrize("flags", [[], ["--poll"]], ids=["events", "poll"])
def test_each_report_is_judged_from_the_one_that_was_waiting(project, flags):
    project.report_failing("a")
    with project.watching("--json", *flags) as watcher:
        wait_for(lambda: project.phase == "EXECUTE\n")
        project.write("reports/test-output.txt", pytest_log())
        project.write("draft.json", project.validation())
        os.replace(project.loop / "draft.json", project.loop / "reports/validation.json")
        wait_for(lambda: project.phase == "SHIP\n")
    events = [json.loads(line) for line in project.watched().splitlines()]
    assert [event["decision"] for event in events if "decision" in event] == ["FIX", "SHIP"]
    assert watcher.returncode == 0 or os.name == "nt"


def look(project, still_seconds):
    answer = reconcile(Paths(project.root), Request(is_explicit=False, still_seconds=still_seconds))
    return answer.awaits or answer.result.decision or "BLOCKED"


@pytest.mark.parametrize(
    ("write", "in_the_end"),
    [
        (lambda project: project.write("reports/validation.json", '{"score": 9'), "BLOCKED"),
        (lambda project: project.report(pytest_log()[:140]), "FIX"),
        (lambda project: project.report(ABSENT), "EVOLVE"),
    ],
    ids=["half-a-report", "half-an-output", "last-rounds-output"],
)
def test_what_may_be_unfinished_is_waited_for(project, write, in_the_end):
    project.play("a")
    write(project)
    assert (look(project, 1.9), project.logged) == ("stillness", ["FIX"])
    assert look(project, 6) == in_the_end


def test_output_that_contradicts_the_report_may_be_about_to_be_replaced(project):
    project.report(pytest_log("a"))
    assert look(project, 1.9) == "stillness"
    project.write("reports/test-output.txt", pytest_log())
    assert (look(project, 0), project.logged) == ("SHIP", ["SHIP"])


def test_a_slow_test_does_not_cost_a_blocked_report_a_round(project):
    project.report(ABSENT)
    assert look(project, 2) == "BLOCKED"
    project.write("reports/test-output.txt", pytest_log()[:140])
    assert [look(project, 30), look(project, 60)] == ["stillness", "FIX"]


def test_the_last_rounds_green_output_does_not_ship_at_once(project):
    project.judge(score=50)
    project.report(ABSENT)
    assert look(project, 0) == "stillness"


@pytest.mark.parametrize(
    "overtake",
    [
        lambda project: project.write("reports/validation.json", "{"),
        lambda project: project.checkpoint(request="two"),
    ],
    ids=["half-a-report", "another-task"],
)
def test_a_ship_is_withdrawn_as_soon_as_it_is_overtaken(project, overtake):
    project.checkpoint(request="one")
    project.judge()
    overtake(project)
    look(project, 0)
    assert project.decision is None


def test_the_watcher_leaves_a_judged_report_alone(project):
    project.play("a")
    (project.loop / "reports/decision.json").unlink()
    project.checkpoint(iteration=2)
    assert (look(project, 9), project.decision) == ("FIX", None)
    assert (project.run("decide", "--once").returncode, project.decision["round"]) == (10, 1)


def test_a_loop_has_as_many_attempts_with_a_watcher_as_without(project):
    verdicts = []
    for _ in range(5):
        project.report(ABSENT)
        look(project, 9)
        project.checkpoint()
        look(project, 9)
        verdicts.append(project.decide())
    assert verdicts == ["BLOCKED"] * 4 + ["ABORT"]


def test_late_output_and_a_stop_file(project):
    with project.watching():
        project.report(ABSENT, score=50)
        wait_for(lambda: "Blocked" in project.watched())
        project.write("reports/test-output.txt", pytest_log())
        wait_for(lambda: project.phase == "EXECUTE\n")
        project.write("state/stop", "enough")
        wait_for(lambda: project.phase == "ABORT\n")
    assert project.logged == ["FIX", "ABORT"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot delete a locked file")
@pytest.mark.parametrize("is_remade", [False, True], ids=["gone", "remade-by-a-late-write"])
def test_the_watcher_outlives_its_folder(project, is_remade):
    with project.watching() as watcher:
        shutil.rmtree(project.loop)
        project.report()
        wait_for(lambda: project.phase == "SHIP\n")
        project.loop.rename(project.root.parent / "gone")
        if is_remade:
            (project.loop / "work").mkdir(parents=True, exist_ok=True)
        assert "has stopped" in project.run("watch", "--stop").stdout
        assert watcher.wait(30) == 0


def test_a_broken_project_and_a_slow_one_hold_up_no_other(project, tmp_path):
    broken, slow = Project(tmp_path / "broken"), Project(tmp_path / "slow")
    broken.write("config.toml", "[rule")
    sleeps = f'"{sys.executable}" -c "import time; time.sleep(300)"'
    slow.write("config.toml", f"[checks]\ntest = {json.dumps(sleeps)}")
    broken.report()
    slow.report()
    with project.watching(broken.root, slow.root, project.root):
        wait_for(lambda: "not valid TOML" in project.watched() and "sleep" in project.watched())
        project.report()
        wait_for(lambda: project.logged == ["SHIP"])
        broken.write("config.toml", "")
        wait_for(lambda: broken.logged == ["SHIP"])
    assert (project.watched().count("not valid TOML"), slow.logged) == (1, [])


def test_a_detached_watcher_is_the_only_one_until_it_is_stopped(project):
    def watcher():
        return json.loads(project.run("status", "--json").stdout)["watcher"]

    pid = json.loads(project.run("watch", "--detach", "--json").stdout)["pid"]
    try:
        assert watcher() == {"alive": True, "pid": pid}
        second = project.run("watch")
        assert (second.returncode, f"already watched by process {pid}" in second.stderr) == (
            1,
            True,
        )
        project.report()
        wait_for(lambda: project.logged == ["SHIP"])
    finally:
        assert project.run("watch", "--stop").returncode == 0
    assert watcher() == {"alive": False, "pid": None}
