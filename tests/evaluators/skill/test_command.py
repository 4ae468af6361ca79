"""`loopjudge eval skill`, and what a grader can and cannot change."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from loopjudge.evaluators.skill.facts import gather
from loopjudge.evaluators.skill.judge import judge
from loopjudge.evaluators.skill.opinion import ask_opinion
from loopjudge.evaluators.skill.workspace import read_workspace
from loopjudge.system.grader import Grader, GraderError
from tests.evaluators.skill.workspaces import graded
from tests.support import loopjudge

REPOSITORY = Path(__file__).parents[3]
PRAISE = {"quality_score": 10, "eval_confidence": "high"}


def script(root, answer):
    source = f"import sys\nopen('prompt', 'wb').write(sys.stdin.buffer.read())\nprint({answer!r})"
    (root / "grader.py").write_text(source)
    return f'"{sys.executable}" grader.py'


def ask(root, new=None, **answer):
    facts = gather(read_workspace(root, None)[0], new)
    grader = Grader(script(root, json.dumps(PRAISE | answer)), root)
    return judge(facts, ask_opinion(facts, grader))


def test_the_manuals_example_prints_what_the_manual_shows(tmp_path):
    manual = (REPOSITORY / "docs/evaluators/skill.md").read_text("utf-8")
    words, shown = re.search(r"\$ loopjudge (.*?)\n(.*?)```", manual, re.DOTALL).groups()
    shutil.copytree(REPOSITORY / "examples/skill", tmp_path / "examples/skill")
    done = loopjudge(*words.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (10, shown)


def test_the_grader_sees_the_skills_diff(tmp_path):
    graded(tmp_path, 1, 18)
    (tmp_path / "iteration-1/skill.patch").write_text("+Always give the year.\n")
    source = "import json, sys\nseen = 'Always give the year' in sys.stdin.read()\n"
    source += "print(json.dumps({'quality_score': 9 if seen else 1, 'eval_confidence': 'high'}))"
    (tmp_path / "reader.py").write_text(source)
    facts = gather(read_workspace(tmp_path, None)[0], None)
    assert ask_opinion(facts, Grader(f'"{sys.executable}" reader.py', tmp_path)).quality == 9


def test_the_file_holds_what_json_prints(tmp_path):
    graded(tmp_path / "w", 1, 18, failing="\x1b[31mRed\nline")
    graded(tmp_path / "w", 2, 2)
    done = loopjudge("eval", "skill", "w", "--iteration", 1, "--json", "--dir", tmp_path)
    written = json.loads((tmp_path / "w/iteration-1/judge-output.json").read_text("utf-8"))
    assert (done.returncode, json.loads(done.stdout)) == (0, written)
    assert (written["decision"], written["quality_score"]) == ("stop", 9)
    assert written["remaining_opportunities"][0] == 'Fix "Red line a" in eval-1: It is missing'
    assert list(written["signals"][0]) == ["label", "value", "verdict", "weight"]
    assert set(written["judged_by"].values()) == {"rules"}


@pytest.mark.parametrize(
    ("words", "code"),
    [(["--new"], 10), (["--new", "--existing"], 2), (["--iteration", 7], 3)],
)
def test_exit_codes(tmp_path, words, code):
    graded(tmp_path, 1, 18)
    assert loopjudge("eval", "skill", ".", *words, cwd=tmp_path).returncode == code


def test_the_grader_is_named_and_sees_the_failures(tmp_path):
    graded(tmp_path, 1, 18, failing="Rounds the total")
    answer = {**PRAISE, "quality_score": 7.5, "remaining_opportunities": ["Explain rounding"]}
    command = script(tmp_path, json.dumps(answer))
    done = loopjudge("eval", "skill", ".", "--grader", command, cwd=tmp_path)
    assert done.returncode == 10
    assert "Quality 7.5 of 10 (grader)" in done.stdout
    assert "Next: Explain rounding" in done.stdout
    assert "Rounds the total" in (tmp_path / "prompt").read_text("utf-8")


@pytest.mark.parametrize(
    ("passed", "baseline", "more", "decision"),
    [
        (18, 17, {}, "stop"),
        (20, 20, {}, "continue"),
        (20, 18, {}, "continue"),
        (15, 5, {}, "continue"),
        (18, 5, {"analytical_eval": True}, "continue"),
        (18, [], {}, "continue"),
    ],
)
def test_a_grader_lifts_the_quality_but_no_block(tmp_path, passed, baseline, more, decision):
    graded(tmp_path, 1, passed, **more)
    graded(tmp_path, 1, baseline, "without_skill")
    assert ask(tmp_path, new=True).decision == decision


def test_a_grader_can_doubt_the_tests_and_see_overfitting(tmp_path):
    graded(tmp_path, 1, 20)
    result = ask(tmp_path, eval_confidence="low", overfitting=True)
    assert (result.decision, result.judged_by.eval_confidence) == ("continue", "grader")
    assert "overfitting" in result.warnings[0]


@pytest.mark.parametrize(("excused", "decision"), [([1, 2], "stop"), ([1], "continue")])
def test_a_grader_says_which_failures_are_actionable(tmp_path, excused, decision):
    for number in (1, 2, 3):
        graded(tmp_path, number, [3], total=5)
    assert ask(tmp_path, unactionable_failures=excused).decision == decision


@pytest.mark.parametrize("answer", [{"quality_score": 11}, {"unactionable_failures": [9]}])
def test_an_answer_that_does_not_fit_is_refused(tmp_path, answer):
    graded(tmp_path, 1, 20)
    with pytest.raises(GraderError):
        ask(tmp_path, **answer)
