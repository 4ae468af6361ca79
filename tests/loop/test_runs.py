"""Rounds, runs, stops and overrides."""

import json
import os
import shutil

import pytest

import loopjudge
from loopjudge.loop.store import journal as journal_module
from tests.loop_project import ABSENT, Project, pytest_log, stamp


def override(project, verdict, **options):
    return loopjudge.override(verdict, "I looked", root=project.root, **options)


@pytest.mark.parametrize(
    ("rounds", "verdicts"),
    [
        ("a a a a a", "FIX EVOLVE EVOLVE EVOLVE ABORT"),
        ("ab ba", "FIX EVOLVE"),
        ("a b a", "FIX FIX EVOLVE"),
        ("abc bc c c", "FIX FIX FIX EVOLVE"),
        ("a a b", "FIX EVOLVE FIX"),
        ("a a a a b b ab", "FIX EVOLVE EVOLVE EVOLVE FIX EVOLVE ABORT"),
    ],
)
def test_recurrence(project, rounds, verdicts):
    assert project.play(rounds) == verdicts


def test_a_low_score_is_no_recurring_failure(project):
    assert [project.judge(score=70), project.judge(score=70)] == ["FIX", "FIX"]


def test_a_red_run_that_names_nothing_recurs_by_its_first_error(project):
    logs = [f"FAIL: no answer at db.py:{n} after {n} ms\n" for n in (10, 25)]
    assert [project.judge(log, test_exit_code=1) for log in logs] == ["FIX", "EVOLVE"]


def test_instructions_say_what_fails_and_what_changed(project):
    project.play("ab")
    project.report_failing("bcd", suggestions=["round down"])
    project.decide()
    said = project.result.next_action.instructions
    assert "- tests/test_shop.py::test_b: assert 1 == 2" in said
    assert "Fixed since last round: tests/test_shop.py::test_a." in said
    assert "Broken since last round: tests/test_shop.py::test_c, " in said
    assert (project.result.next_action.focus, "round down" in said) == ("test_b", True)


def test_reports_in_history_count_once_and_copies_not_at_all(project):
    project.write("history/notes.json", "[1")
    project.write("history/1.json", project.validation(failed_criteria=["AC-1", "AC-2"]))
    project.report(failed_criteria=["AC-1"])
    project.write("history/2.json", json.loads(project.read("reports/validation.json")))
    assert project.decide() == "FIX"
    assert project.judge(failed_criteria=["AC-2", "AC-3"]) == "EVOLVE"
    assert project.judge() == "SHIP"
    assert project.judge(failed_criteria=["AC-1", "AC-2"]) == "FIX"


def test_a_pass_at_the_checkpoints_cap_says_how_to_ship_it(project):
    project.checkpoint(iteration=10)
    assert (project.judge(), project.result.cause) == ("ABORT", "max_iterations")
    assert "would have shipped" in project.result.reasoning


def test_ship_on_last_round(project):
    project.write("config.toml", "[rule]\nship_on_last_round = true")
    project.checkpoint(iteration=10)
    assert (project.judge(), project.result.confidence) == ("SHIP", "high")


def test_the_cap_comes_from_override_start_checkpoint_then_configuration(project):
    project.write("config.toml", "[rule]\nmax_iterations = 2")
    project.checkpoint(iteration=0, cap=0)
    assert project.play("a b") == "FIX ABORT"
    project.run("start")
    project.checkpoint(iteration=0, cap=3)
    assert project.play("a b c") == "FIX FIX ABORT"
    project.run("start", "--max-iterations", 1)
    assert project.play("a") == "ABORT"
    override(project, "FIX", max_iterations=3)
    assert project.play("b c") == "FIX ABORT"


def test_start_ignores_what_was_there_before_it(project):
    project.checkpoint(iteration=10)
    project.judge()
    project.write("state/stop", "")
    assert project.run("start").returncode == 0
    assert (project.decision, project.decide()) == (None, "BLOCKED")
    assert (project.judge(), project.result.run, project.result.iteration) == ("SHIP", 2, 1)


def test_a_started_run_is_not_bound_to_the_checkpoint_that_was_left_over(project):
    project.checkpoint(request="the last task")
    project.run("start", "--max-iterations", 1)
    assert project.decide() == "BLOCKED"
    project.checkpoint(iteration=0, request="this task")
    assert (project.play("a"), project.result.run) == ("ABORT", 1)


def test_start_replaces_an_open_run_only_by_force(project):
    project.play("a")
    assert "--force" in project.run("start").stderr
    assert project.run("start", "--force").returncode == 0
    assert project.play("a") == "FIX"


def test_asking_again_changes_nothing(project):
    project.play("a")
    project.write("state/phase.txt", "VALIDATE\n")
    project.checkpoint(iteration=2)
    before = {path: data for path, data in project.files().items() if path.name != "memo.json"}
    assert project.decide() == "FIX"
    assert before.items() <= project.files().items()


def test_asking_again_puts_a_lost_decision_back(project):
    project.play("a")
    (project.loop / "reports/decision.json").unlink()
    assert (project.decide(), project.decision["decision"], project.logged) == (
        "FIX",
        "FIX",
        ["FIX"],
    )


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda project: None, "FIX"),
        (lambda project: project.checkpoint(iteration=2), "EVOLVE"),
        (lambda project: project.edit("app.py", "x = 1"), "EVOLVE"),
    ],
    ids=["nothing", "checkpoint", "code"],
)
def test_the_same_bytes_are_new_once_something_has_changed(project, change, verdict):
    project.play("a")
    change(project)
    assert project.decide() == "FIX"
    project.save_report_again()
    assert project.decide() == verdict


def copy_of(project):
    """As `cp -r` makes it: every file has a new time."""
    copy = Project(project.root.with_name("copy"))
    shutil.copytree(project.root, copy.root, copy_function=shutil.copy, dirs_exist_ok=True)
    return copy


def test_a_copy_of_the_project_does_not_judge_its_report_again(project):
    project.play("a")
    copy = copy_of(project)
    assert json.loads(copy.run("status", "--json").stdout)["report_waiting"] is False
    assert loopjudge.decide(copy.root, dry_run=True).decision == "FIX"
    assert ([copy.decide(), copy.decide()], copy.logged) == (["FIX", "FIX"], ["FIX"])
    copy.checkpoint()
    copy.save_report_again()
    assert copy.decide() == "EVOLVE"


@pytest.mark.parametrize(("begin", "verdict"), [("judge", "EVOLVE"), ("start", "FIX")])
def test_deleting_the_caches_changes_no_verdict(project, begin, verdict):
    project.report_failing("a")
    project.decide() if begin == "judge" else project.run("start")
    (project.loop / "work/memo.json").unlink()
    journal_module._RECENT.clear()
    project.edit("app.py", "x = 1")
    project.save_report_again()
    assert project.decide() == verdict


def test_a_backup_restored_in_place_does_not_judge_its_report_again(project):
    project.play("a")
    backup = copy_of(project)
    shutil.copytree(backup.root, project.root, copy_function=shutil.copy, dirs_exist_ok=True)
    assert (project.decide(), project.logged) == ("FIX", ["FIX"])


def test_a_copy_that_keeps_whole_seconds_does_not_judge_its_report_again(project):
    project.play("a")
    for path in project.root.rglob("*"):
        seconds = int(path.stat().st_mtime)
        os.utime(path, (seconds, seconds))
    assert (project.decide(), project.logged) == ("FIX", ["FIX"])


def test_a_copied_ship_is_not_for_code_that_is_edited_in_the_copy(project):
    project.judge()
    copy = copy_of(project)
    copy.edit("app.py", "x = 1")
    assert [copy.decide(), copy.decide()] == ["BLOCKED", "BLOCKED"]


def test_a_correction_takes_the_place_of_its_round(project):
    project.play("a")
    when = stamp()
    for names, verdict in (("b", "FIX"), ("bc", "FIX"), ("a", "EVOLVE")):
        project.report_failing(names, timestamp=when, note=names)
        assert (project.decide(), project.result.round) == (verdict, 2)
    assert project.play("b") == "FIX"


def test_a_correction_can_take_a_ship_back(project):
    when = stamp()
    assert [project.judge(timestamp=when, score=score) for score in (90, 50)] == ["SHIP", "FIX"]
    assert (project.result.run, project.result.round) == (1, 1)


def test_ship_is_for_this_code_only(project):
    project.edit("app.py", "x = 1")
    project.judge()
    project.edit("app.py", "x = 2")
    assert (project.decide(), project.decision) == ("BLOCKED", None)
    project.edit("app.py", "x = 1")
    assert (project.decide(), project.decision["decision"], project.logged) == (
        "SHIP",
        "SHIP",
        ["SHIP"],
    )


@pytest.mark.parametrize(("edits", "verdict"), [(False, "SHIP"), (True, "BLOCKED")])
def test_late_evidence_counts_only_for_the_same_code(project, edits, verdict):
    assert project.judge(ABSENT) == "BLOCKED"
    if edits:
        project.edit("app.py", "x = 1")
    project.write("reports/test-output.txt", pytest_log())
    assert [project.decide(), project.decide()] == [verdict, verdict]


def test_only_a_rewritten_file_makes_another_blocked_attempt(project):
    project.report(ABSENT)
    assert {project.decide() for _ in range(8)} == {"BLOCKED"}
    for rewrite in (project.save_report_again, project.checkpoint, project.checkpoint):
        rewrite()
        assert project.decide() == "BLOCKED"
    project.save_report_again()
    assert (project.decide(), project.result.cause) == ("ABORT", "no_evidence")
    assert not project.result.evidence_gate.passed


def test_a_verdict_ends_a_row_of_blocks(project):
    for names in "ab":
        assert {project.judge(test_exit_code=ABSENT) for _ in range(4)} == {"BLOCKED"}
        assert project.play(names) == "FIX"


def test_blocks_after_a_ship_end_in_a_run_of_their_own(project):
    project.judge()
    verdicts = [project.judge(test_exit_code=ABSENT) for _ in range(5)]
    assert (verdicts[-2:], project.result.run) == (["BLOCKED", "ABORT"], 2)


def test_abort_stands_for_new_reports(project):
    project.judge(safety_issues="rm -rf")
    project.report()
    assert "judges it" not in project.run("status").stdout
    assert (project.decide(), project.logged) == ("ABORT", ["ABORT"])
    assert "loopjudge start" in project.result.next_action.instructions


@pytest.mark.parametrize(
    "checkpoints",
    [
        [{"iteration": 3, "started_at": "tuesday"}],
        [{"iteration": 3, "request": "another"}],
        [{"iteration": 0}],
        [{"iteration": 3, "status": "aborted"}, {"iteration": 3}],
    ],
)
def test_another_task_ends_an_abort(project, checkpoints):
    project.checkpoint(iteration=3, started_at="monday", request="one")
    project.judge(safety_issues="rm -rf")
    for fields in checkpoints:
        assert project.decide() == "ABORT"
        project.checkpoint(**fields)
        project.decide()
    assert (project.judge(), project.result.run) == ("SHIP", 2)


def test_another_task_inherits_no_verdict_and_no_failure(project):
    project.checkpoint(request="one")
    project.play("a")
    project.checkpoint(request="two")
    assert [project.decide(), project.play("a")] == ["BLOCKED", "FIX"]


def test_a_stop_is_logged_once_and_only_pauses(project):
    project.play("a")
    project.write("stop", "lunch\n")
    assert [project.decide(), project.play("b")] == ["ABORT", "ABORT"]
    assert "lunch" in project.result.reasoning
    (project.loop / "stop").unlink()
    assert [project.decide(), project.play("a")] == ["ABORT", "EVOLVE"]
    assert (project.logged, project.result.round) == (["FIX", "ABORT", "EVOLVE"], 2)


def test_a_stop_does_not_take_back_a_ship(project):
    project.judge()
    project.write("stop", "")
    assert [project.decide(), project.judge()] == ["SHIP", "ABORT"]


def test_an_override_is_no_round_and_stands_until_the_next_report(project):
    project.play("a")
    given = override(project, "EVOLVE")
    assert (given.override.replaced, given.round, project.phase) == ("FIX", 1, "LEARN\n")
    assert [project.decide(), project.play("b")] == ["EVOLVE", "FIX"]
    assert (project.result.round, project.logged) == (2, ["FIX", "EVOLVE", "FIX"])


def test_an_override_never_shows_a_gate_that_did_not_pass(project):
    project.play("a")
    project.judge(evidence_source="guess")
    assert not override(project, "SHIP").evidence_gate.passed
    assert project.decide() == "SHIP"


def test_an_override_needs_no_files_and_its_abort_stands(project):
    assert override(project, "ABORT").validation_score is None
    assert [project.decide(), project.judge()] == ["ABORT", "ABORT"]


def test_a_run_keeps_the_settings_that_it_began_with(project):
    project.judge(score=70)
    project.write("config.toml", "[rule]\nship_score = 10")
    assert project.judge(score=70) == "FIX"
    assert [finding.kind for finding in project.result.findings] == ["config_changed"]
    assert [project.judge(), project.judge(score=20)] == ["SHIP", "SHIP"]


def test_earlier_rounds_are_archived_where_the_folder_exists(project):
    archive = project.loop / "reports/rounds"
    archive.mkdir(parents=True)
    project.play("a b c")
    names = sorted(path.name for path in archive.glob("validation*.json"))
    assert names == ["validation-1-001.json", "validation-1-002.json"]


def test_a_script_of_ones_own_shows_progress_and_recurrence(project):
    logs = [
        "".join(f"✗ {name}: got {ord(name)}\n" for name in names) for names in ("abc", "ab", "ba")
    ]
    assert [project.judge(log, test_exit_code=1) for log in logs] == ["FIX", "FIX", "EVOLVE"]


def test_progress_against_a_report_in_history_counts_only_criteria(project):
    project.write("history/1.json", project.validation(failed_criteria=["AC-1", "AC-2"]))
    project.report_failing("ab", failed_criteria=["AC-1"])
    assert project.decide() == "FIX"


def test_blocked_attempts_do_not_carry_over_to_another_task(project):
    for request in "aaaab":
        project.checkpoint(request=request)
        assert project.judge(ABSENT) == "BLOCKED"


def test_a_log_beside_the_code_is_no_change_to_it(project):
    project.judge()
    project.edit("watch.log", "SHIP")
    assert project.decide() == "SHIP"
