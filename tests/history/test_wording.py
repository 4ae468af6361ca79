"""What a person reads in each view, whichever release decided the verdict."""

import json
import shutil
from pathlib import Path

import pytest

from loopjudge.agents.reply import render_reply as render_hook_reply
from loopjudge.findings.finding import found, not_examined
from loopjudge.findings.kinds import KINDS
from loopjudge.history.markdown import render_markdown
from loopjudge.history.page import render_page
from loopjudge.history.read import read_history
from loopjudge.history.text import render_for_reviewer, render_history
from loopjudge.history.to_do import render_to_do
from loopjudge.loop.judge.reply import render_reasons
from loopjudge.loop.model.decision import Blocked, FailedCheck
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal, run_numbers
from loopjudge.sandbox import obstacles

FIXTURES = Path(__file__).parents[1] / "fixtures"
SERVER = obstacles.tests_fail("test_a", refused=["127.0.0.1:5432"])


def views(history):
    return [
        render_history(history, 10_000),
        render_markdown(history).replace("\\", ""),
        render_page(history, "shop"),
        render_for_reviewer(history),
    ]


def unexamined(obstacle):
    return not_examined("the change", obstacle, None, bars=True)


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_verdict_of_an_earlier_release_gets_its_summary_and_steps(tmp_path, release):
    paths = Paths(tmp_path)
    shutil.copytree(FIXTURES / release, paths.folder)
    for number in run_numbers(paths):
        history = read_history(paths, number)
        assert all(views(history))
        for decision in history.rounds:
            assert decision.summary
            assert "Shown:" not in decision.summary
            assert not any(finding.detail in decision.summary for finding in decision.findings)
            steps = decision.next_action.steps
            assert bool(steps) == (decision.decision in ("FIX", "EVOLVE"))
            assert "Ask a person" not in " ".join(steps)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"change_not_examined", "old_failures"}))
def test_a_person_is_asked_in_a_sentence_and_not_by_a_name(loop, kind):
    changes = {"decision": "ABORT", "cause": "needs_human"}
    changes["findings"] = [found(kind, "Restore it.", bars=True)]
    run = Run(number=1, standing=loop.round("a").model_copy(update=changes))
    to_do = render_to_do(run, is_latest=True)
    assert to_do.startswith(KINDS[kind].sentence)
    assert ("Is that intended?" in to_do) == KINDS[kind].may_be_intended
    assert "Restore it" not in to_do


def test_an_unexamined_change_gives_its_cause_and_cure_once_and_asks_nothing(loop):
    finding = unexamined(SERVER).with_its_cure().public
    loop.round("a")
    changes = {"decision": "ABORT", "cause": "needs_human", "reasoning": finding.detail}
    changes["findings"] = [finding.model_dump()]
    loop.edit_journal("judged", 0, lambda record: record["decision"].update(changes))
    run = Journal.read(loop.paths).run
    hook = json.dumps(render_hook_reply("claude", {}, run.standing, run, loop.paths))
    for view in [*views(read_history(loop.paths, None)), hook]:
        assert (view.count(SERVER.cause), view.count("network = true")) == (1, 1)
        assert "intended" not in view


@pytest.mark.parametrize(
    ("obstacle", "cure"),
    [
        (SERVER, "the action's input `network` to true, or use `--network`."),
        (obstacles.DID_NOT_END, "the label `loopjudge:allow-change_not_examined`."),
        (obstacles.TIME_IS_UP, "those of the base branch."),
    ],
)
def test_a_pull_request_has_cures_of_its_own(obstacle, cure):
    detail = unexamined(obstacle).with_its_cure(is_pull_request=True).detail
    assert obstacle.cause in detail
    assert detail.endswith(cure)


def test_a_tools_full_stop_is_not_doubled(loop):
    failed = FailedCheck(check="check_started", reason="it cannot start: No such file.", repair="")
    assert ".." not in render_reasons(Blocked(blocked=[failed, failed]))
    for _ in range(2):
        decision = loop.round({"id": "It works.", "description": "no"})
    assert decision.decision == "EVOLVE"
    assert ".." not in decision.reasoning + decision.next_action.instructions
