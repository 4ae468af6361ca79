"""A run is held to its task."""

import json
import os
import random

import pytest

from tests.loop.task.steps import begin, configure, kinds, replace, run, verify, work
from tests.loop_project import Project
from tests.support import require_fit

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
PLAN = "- [ ] first\n- [ ] second\n"


def planned(project, plan=PLAN, **options):
    begin(project, {"PLAN.md": plan}, task_file="PLAN.md", **options)
    work(project)


def test_it_ships_with_the_last_item_and_says_whose_word_that_is(project):
    planned(project, description="Write the notes")
    replace(project, "PLAN.md", "[ ] first", "[x] first")
    assert (verify(project), project.result.failures) == ("FIX", ["second"])
    told, context = project.result.next_action.instructions, project.result.context
    assert "Write the notes" in told
    assert "- second: do it, then tick it in PLAN.md" in told
    assert (context.criteria_met, context.criteria_total) == (1, 2)
    status = json.loads(run(project, "status", "--json").stdout)
    require_fit("status", status)
    assert [item["met"] for item in status["task"]["items"]] == [True, False]
    replace(project, "PLAN.md", "[ ] second", "[X] second")
    assert verify(project) == "SHIP"
    assert "The agent ticked 2 items" in project.result.reasoning
    assert "[x] second (the agent's word)" in run(project, "history").stdout
    assert run(project, "history", "--replay").returncode == 0


@pytest.mark.parametrize(
    ("plans", "failures"),
    [
        (["- [x] first\n"], ["second"]),
        (["- [x] first\n- [x] second, in part\n"], ["second"]),
        (["- [x] first\n```\n- [x] second\n```\n"], ["second"]),
        (["- [x] first\n- [ ] second\n", "- [x] second\n"], []),
        (["- [x] first\n- [ ] second\n", "- [ ] first\n- [x] second\n"], ["first"]),
        (["- [x] first\n- [ ] second\n", None], ["second"]),
        (["1. [x] ~~Second~~ ✅\n   Done in app.py.\n2. [x] **first**\n3. [ ] third\n"], []),
    ],
)
def test_the_items_are_pinned(project, plans, failures):
    planned(project)
    for plan in plans:
        project.write("PLAN.md", plan) if plan else (project.root / "PLAN.md").unlink()
        verify(project)
    assert project.result.failures == failures
    assert (project.result.decision == "SHIP") == (not failures)


def test_items_with_the_same_words_are_each_counted(project):
    planned(project, "- [ ] test it\n- [ ] test it\n")
    project.write("PLAN.md", "- [x] test it\n- [ ] test it\n")
    assert (verify(project), project.result.failures) == ("FIX", ["test it (2)"])


def test_a_story_is_met_when_it_passes_and_a_broken_file_is_named(project):
    plan = {"userStories": [{"id": "US-1", "title": "Take notes", "passes": False}]}
    begin(project, {"prd.json": plan}, '[task]\nfile = "prd.json"')
    work(project)
    assert verify(project) == "FIX"
    assert "US-1: Take notes: do it, then set `passes`" in project.result.next_action.instructions
    replace(project, "prd.json", "false", "true,")
    assert verify(project) != "SHIP"
    assert "prd.json: is not valid JSON" in project.result.next_action.instructions
    replace(project, "prd.json", "true,", "true")
    assert verify(project) == "SHIP"


def test_a_command_decides_its_item_ticked_or_not(project):
    planned(project, "- [x] a tool (check: `./tool`)\n", accept=["echo missing; test -f LICENSE"])
    replace(project, "PLAN.md", "./tool", "true")
    assert (verify(project), len(project.result.failures)) == ("FIX", 2)
    assert project.text(".self-evolving-loop/reports/check-item-2.txt") == "missing\n"
    project.write("tool", "#!/bin/sh\n")
    (project.root / "tool").chmod(0o755)
    project.write("LICENSE", "")
    project.write("PLAN.md", "")
    assert verify(project) == "SHIP"


def test_a_persons_item_ends_the_run_once_nothing_else_remains(project):
    planned(project, "- [ ] first\n- [x] approve it (manual)\n", max_iterations=2)
    assert (verify(project), project.result.failures) == ("FIX", ["first"])
    replace(project, "PLAN.md", "[ ] first", "[x] first")
    assert (verify(project), project.result.cause) == ("ABORT", "needs_human")
    assert "approve it" in project.result.reasoning
    assert "override SHIP" in project.result.next_action.instructions


def test_closing_an_item_resets_the_count_toward_stuck_but_only_once(project):
    planned(project, PLAN + "- [ ] third\n", more="[rule]\nmax_evolutions = 1")
    verdicts = []
    for mark in "  x x":
        project.write("PLAN.md", f"- [{mark}] first\n- [ ] second\n- [ ] third\n")
        verdicts.append(verify(project))
    assert verdicts == ["FIX", "EVOLVE", "FIX", "EVOLVE", "FIX"]
    assert (verify(project), project.result.cause) == ("ABORT", "stuck")


@pytest.mark.parametrize(("more", "cap"), [("", 12), ("[rule]\nmax_iterations = 10", 10)])
def test_only_a_cap_that_nobody_gave_grows(project, more, cap):
    planned(project, more=more)
    assert run(project, "status", "--jq", ".max_iterations").stdout == f"{cap}\n"


@pytest.mark.parametrize("name", ["PLAN.md", "progress.txt", ".ralph/status.json"])
def test_the_plan_and_the_notes_are_no_work(project, name):
    begin(project, {"PLAN.md": "- [x] first\n"}, task_file="PLAN.md")
    project.write(name, "- [x] first\n\nDone.\n")
    assert (verify(project), kinds(project)) == ("FIX", ["nothing_changed!"])
    project.write("docs/progress.md", "How progress bars work.\n")
    assert verify(project) == "SHIP"


def test_a_run_that_begins_by_itself_takes_the_configured_file(project):
    configure(project, '[task]\nfile = "PLAN.md"')
    project.fix()
    assert verify(project) == "BLOCKED"
    assert project.result.blocked[0].reason == "PLAN.md: the task file does not exist"
    project.write("PLAN.md", PLAN)
    assert verify(project) == "FIX"
    project.write("PLAN.md", "- [x] first\n")
    assert (verify(project), project.result.failures) == ("FIX", ["second"])


@pytest.mark.parametrize("command", [["init"], ["install", "codex"]])
def test_a_plan_that_is_there_is_suggested(project, command):
    project.write("fix_plan.md", PLAN)
    assert "start --task fix_plan.md" in run(project, *command).stdout


def test_a_report_is_held_to_the_task_without_any_checks(tmp_path):
    loop = Project(tmp_path)
    loop.edit("PLAN.md", PLAN)
    assert loop.run("start", "--task", "PLAN.md", "--accept", "test -f app.py").returncode == 0
    loop.edit("PLAN.md", PLAN.replace("[ ]", "[x]"))
    assert (loop.judge(), loop.decision["failures"]) == ("FIX", ["test -f app.py"])
    loop.edit("app.py", "")
    assert loop.judge() == "SHIP"


@pytest.mark.parametrize(("others", "cause"), [([], "needs_human"), ([{"id": "AC-2"}], "fixable")])
def test_a_reports_manual_criterion_is_for_a_person(tmp_path, others, cause):
    loop = Project(tmp_path)
    described = [{"id": "AC-2", "description": "Totals add up"}]
    loop.write("reports/analysis.json", {"acceptance_criteria": described})
    loop.judge(score=70, passed=False, failed_criteria=[{"id": "AC-1", "manual": True}, *others])
    assert loop.decision["cause"] == cause
    assert ("AC-2: Totals add up" in loop.decision["next_action"]["instructions"]) == bool(others)


@pytest.mark.parametrize("seed", range(10))
def test_no_way_of_ticking_runs_for_ever_or_ships_an_open_item(tmp_path, seed):
    rng, loop, names = random.Random(seed), Project(tmp_path), "abcde"
    loop.checkpoint(iteration=0, cap=0)
    loop.edit("PLAN.md", "".join(f"- [ ] {name}\n" for name in names))
    loop.write("config.toml", '[task]\nfile = "PLAN.md"')
    assert loop.judge() == "FIX"
    last_seen = dict.fromkeys(names, " ")
    for number in range(10 + len(names) - 1):
        shown = {name: rng.choice("x x") for name in rng.sample(names, rng.randrange(5))}
        loop.edit("PLAN.md", "".join(f"- [{shown[n]}] {n}\n- [ ] new {number}\n" for n in shown))
        last_seen |= shown
        failing = rng.sample("pq", rng.randrange(2))
        loop.edit("app.py", str(number))
        loop.report_failing(failing, note=number) if failing else loop.report(note=number)
        verdict = loop.decide()
        assert (verdict == "SHIP") == (" " not in last_seen.values() and not failing)
        if verdict in ("SHIP", "ABORT"):
            break
    assert verdict in ("SHIP", "ABORT")
