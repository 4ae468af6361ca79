import json
import tomllib

import pytest

from loopjudge.agents.install import thin
from loopjudge.agents.install.director import JUDGES, LEARNERS, TEMPLATES
from tests.support import git

MODEL_JUDGE = "---\nname: completion-judge\n---\nWeigh it up.\n"
LEARNER = """source=$(jq -r '.evidence_source // "none"' loop/reports/validation.json)\n"""


@pytest.fixture
def loop(project):
    for judge, learner in zip(JUDGES, LEARNERS, strict=True):
        project.write(judge, MODEL_JUDGE)
        project.write(learner, json.dumps(LEARNER) if learner.endswith("toml") else LEARNER)
    return project


def decide(loop, score):
    """VALIDATE as a default installation does it, with no time or exit code; then DECIDE."""
    loop.write("notes.txt", str(len(loop.verdicts())))
    report = {"passed": score > 80, "score": score, "failed_criteria": [], "suggestions": []}
    loop.write(".self-evolving-loop/reports/validation.json", report)
    return loop.shell(thin.command_in(loop.text(JUDGES[0]))).stdout.decode().splitlines()[0]


@pytest.mark.needs_sandbox
def test_the_thin_agents_command_judges_a_loop_and_feeds_learn(loop):
    loop.commit()
    loop.install("director-mode")
    assert [decide(loop, 60), decide(loop, 60)] == ["Decision: FIX", "Decision: EVOLVE"]
    assert len(list(loop.paths.validation.parent.rglob("validation*.json"))) == 2
    assert "test_mul" in loop.paths.test_output.read_text()
    assert loop.paths.diff.exists()
    summary = json.loads(loop.paths.decision.read_text())["evidence_summary"]
    assert summary["validation_source"] == "actual_execution"
    for learner in LEARNERS:
        assert "'.evidence_summary.validation_source // " in loop.text(learner)
        assert "loop/reports/decision.json" in loop.text(learner)
    loop.fix()
    assert decide(loop, 95) == "Decision: SHIP"


def test_the_fixer_is_told_to_read_our_instructions(loop):
    for name in TEMPLATES:
        loop.write(name, "# Fixer\n")
    loop.commit()
    before = loop.tree()
    loop.install("director-mode")
    git(loop.root, "stash", "push", "-u")
    assert all(".next_action.instructions" in loop.text(name) for name in (*TEMPLATES, JUDGES[0]))
    assert loop.install("director-mode").changes == []
    loop.uninstall("director-mode")
    assert loop.tree() == before


def test_tests_that_vanish_into_the_loops_stash_are_explained(loop):
    loop.commit()
    loop.install("director-mode")
    loop.write(".self-evolving-loop/state/checkpoint.json", {"status": "in_progress"})
    loop.write("test_more.py", loop.text("test_app.py"))
    assert decide(loop, 60) == "Decision: FIX"
    git(loop.root, "stash", "push", "-u", "-m", "evolving-loop-iter-1")
    loop.fix()
    assert decide(loop, 95) == "Decision: FIX"
    assert "stash `evolving-loop-iter-1`" in loop.paths.decision.read_text()


def test_each_host_gets_the_agent_in_its_own_form(loop):
    loop.install("director-mode")
    codex = tomllib.loads(loop.text(JUDGES[1]))
    assert codex["name"] == "completion-judge"
    assert "repeat VALIDATE" in codex["developer_instructions"]
    assert len({thin.command_in(loop.text(name)) for name in JUDGES}) == 1


@pytest.mark.parametrize("committed", [False, True])
def test_a_stash_takes_nothing_of_ours(loop, committed):
    loop.write(".self-evolving-loop/.gitignore", "backups/\n")
    if committed:
        loop.commit()
    before = loop.tree()
    loop.install("director-mode")
    ours = [*JUDGES, *LEARNERS, ".self-evolving-loop/config.toml"]
    installed = [loop.text(name) for name in ours]
    loop.write("scratch.txt", "")
    git(loop.root, "stash", "push", "-u")
    assert not (loop.root / "scratch.txt").exists()
    assert [loop.text(name) for name in ours] == installed
    assert loop.paths.archive.is_dir()
    loop.uninstall("director-mode")
    assert loop.tree() == before
    assert "S " not in git(loop.root, "ls-files", "-t")


def test_a_newer_upstream_agent_is_the_one_that_comes_back(loop):
    loop.install("director-mode")
    loop.write(JUDGES[0], "newer")
    loop.install("director-mode")
    loop.write(JUDGES[2], "newest")
    loop.uninstall("director-mode")
    assert [loop.text(name) for name in JUDGES] == ["newer", MODEL_JUDGE, "newest"]


@pytest.mark.parametrize("reinstalled", [False, True])
def test_edits_to_the_thin_agent_are_not_lost(loop, reinstalled):
    loop.install("director-mode")
    edited = loop.text(JUDGES[0]).replace("haiku", "sonnet")
    loop.write(JUDGES[0], edited)
    if reinstalled:
        loop.install("director-mode")
    loop.uninstall("director-mode")
    assert (loop.text(JUDGES[0]), loop.text(JUDGES[0] + ".edited")) == (MODEL_JUDGE, edited)
