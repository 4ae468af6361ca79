"""The grader's exam: what it is told and can see, and that it is paid once."""

import json
import time

import pytest

import loopjudge
from loopjudge.agents.hook import answer
from loopjudge.history.read import read_history
from loopjudge.loop.commands.decide import ask_now
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.text import render_moment
from tests.exam.steps import FAILURE, MISTAKEN, STATED, TASK, answer_of, begin, work
from tests.loop.task.steps import CONFIG, configure, kinds, run, verify
from tests.support import git, wait_for

pytestmark = pytest.mark.needs_sandbox

LONG_TASK = f"{TASK}.\n\n{'Keep it simple. ' * 40}\n\n    half(3) == 1.5"
GOOD = answer_of(("test_exam.py", "stated", STATED))


def test_it_is_asked_once_when_a_round_would_first_ship(shop, grader):
    configure(shop, grader.settings().replace("write_exam = true", ""))
    shop.write(".env", "API_KEY=sk-9f8e7d6c5b4a3210\n")
    task = f"{LONG_TASK} sk-9f8e7d6c5b4a3210"
    begin(shop, description=task, write_exam=True, accept=["test -s half.py"])
    shop.write("half.py", "def half(n):\n    raise NotImplementedError\n")
    assert (verify(shop), grader.questions) == ("FIX", [])
    work(shop, is_right=False)
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE])
    work(shop, is_right=True)
    assert (verify(shop), kinds(shop)) == ("SHIP", [])
    (question,) = grader.questions
    assert question["task"] == f"{LONG_TASK} ***"
    assert question["items"][0]["check"] == "test -s half.py"
    assert read_history(shop.paths, None).exam.source == grader.command


def test_a_neighbour_fails_one_round(shop, grader):
    configure(shop, grader.settings())
    grader.answers(
        answer_of(("test_exam.py", "stated", STATED), ("test_by.py", "neighbour", MISTAKEN))
    )
    begin(shop, description=TASK)
    work(shop, is_right=True)
    assert [verify(shop), verify(shop), kinds(shop)] == ["FIX", "SHIP", ["exam_failed"]]
    assert "test_zero" in shop.result.reasoning


def test_it_sees_only_the_baseline(machine, shop, grader):
    """With namespaces, that holds at the project's own path too."""
    places = [".", str(shop.root)] if machine == "overlay" else ["."]
    look = (
        f"for place in {places!r}:\n"
        "    seen = set(os.listdir(place)) - {'scribble', '__pycache__'}\n"
        "    assert seen == {'app.py', 'test_app.py', 'docs'}, seen\n"
        "    assert 'later' not in open(f'{place}/app.py').read()\n"
        "    open(f'{place}/scribble', 'w')\n"
        f"assert {str(shop.root)!r} not in os.environ.values()"
    )
    grader.answers(GOOD, first=look)
    configure(shop, grader.settings())
    shop.write(".env", "API_KEY=sk-9f8e7d6c5b4a3210\n")
    (shop.root / "outside").symlink_to(shop.root)
    begin(shop, description=TASK)
    work(shop, is_right=True)
    shop.write("app.py", shop.text("app.py") + "# later\n")
    shop.commit()
    assert verify(shop) == "SHIP", shop.result.reasoning
    assert not (shop.root / "scribble").exists()


def test_from_a_worktree_it_sees_neither_checkout(machine, shop, grader):
    tree = shop.root / ".claude/worktrees/task"
    git(shop.root, "worktree", "add", "-q", tree)
    hidden = [".git", str(tree), str(shop.root / ".git")] if machine == "overlay" else [".git"]
    grader.answers(GOOD, first=f"assert not any(map(os.path.exists, {hidden!r}))")
    configure(shop, grader.settings())
    shop.root, shop.paths = tree, Paths(tree)
    begin(shop, description=TASK)
    work(shop, is_right=False)
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE]), shop.result.reasoning


@pytest.mark.parametrize("place", [".self-evolving-loop/ask.sh", ".venv/bin/ask"])
def test_its_program_may_lie_in_the_project(machine, shop, grader, place):
    shop.write(".gitignore", ".venv\n")
    shop.write(place, grader.command)
    grader.command = f"sh {place}"
    configure(shop, grader.settings())
    begin(shop, description=TASK)
    work(shop, is_right=True)
    assert verify(shop) == "SHIP", shop.result.reasoning


@pytest.mark.parametrize(
    ("text", "first", "cause"),
    [
        ("", "sys.exit('please log in')", "exited with 1: please log in"),
        ("", "time.sleep(600)", "did not answer within 3 s"),
        ("I cannot do that.", "", "its answer"),
        ('{"files": []}', "", "holds no file"),
        (answer_of(("half.py", "stated", STATED)), "", "is not a test file"),
        (answer_of(("conftest.py", "stated", STATED)), "", "is not a test file"),
        (answer_of(("./test_app.py", "stated", STATED)), "", "is not a new file"),
        (answer_of(("tests\\..\\..\\test_a.py", "stated", STATED)), "", "outside the project"),
    ],
    ids=lambda value: value[:24],
)
def test_a_failure_goes_to_the_person_and_is_not_paid_twice(shop, grader, text, first, cause):
    configure(shop, grader.settings("timeout_seconds = 3\n"))
    grader.answers(text, first)
    begin(shop, description=TASK)
    work(shop, is_right=True)
    assert (verify(shop), shop.result.cause) == ("ABORT", "needs_human")
    assert cause in shop.result.reasoning
    configure(
        shop, grader.settings('timeout_seconds = 3\n[findings]\nchange_not_examined = "note"\n')
    )
    assert (verify(shop), len(grader.questions)) == ("SHIP", 1)


@pytest.mark.parametrize("cure", ["setting", "override"])
def test_the_cure_gets_the_same_change_its_exam(shop, grader, cure):
    configure(shop, grader.settings())
    grader.answers("nonsense")
    begin(shop, description=TASK)
    work(shop, is_right=False)
    assert verify(shop) == "ABORT"
    grader.answers(GOOD)
    assert verify(shop) == "ABORT"
    if cure == "setting":
        configure(shop, grader.settings("timeout_seconds = 100\n"))
    else:
        loopjudge.override("FIX", "logged in", root=shop.root)
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE])


def test_the_agent_cannot_choose_the_grader(shop, grader):
    configure(shop, grader.settings())
    begin(shop, description=TASK)
    work(shop, is_right=False)
    configure(shop, '[grader]\ncommand = "true"\n')
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE])


def test_an_answer_outlasts_a_round_with_no_verdict(shop, grader):
    configure(shop, grader.settings())
    begin(shop, description=TASK)
    work(shop, is_right=False)
    assert ask_now(shop.paths, Request(Verification(), dry_run=True)).decision == "FIX"
    assert (verify(shop), len(grader.questions)) == ("FIX", 1)


def test_a_task_with_nothing_to_test_ships_with_a_note(shop, grader):
    configure(shop, grader.settings())
    grader.answers('{"files": [], "untestable": "It only asks for a comment."}')
    begin(shop, description="Comment on mul")
    shop.write("app.py", "# Times.\n" + shop.text("app.py"))
    assert (verify(shop), kinds(shop)) == ("SHIP", ["change_not_examined"])
    assert "only asks for a comment" in shop.result.reasoning


def test_with_no_task_there_is_no_exam_and_no_ship(shop, grader):
    configure(shop, grader.settings())
    assert "no task to write it from" in run(shop, "start").stdout
    work(shop, is_right=True)
    assert (verify(shop), grader.questions) == ("ABORT", [])


def test_a_person_learns_at_once_that_there_is_no_grader(shop):
    assert "Set [grader] command" in run(shop, "start", TASK, "--write-exam").stderr
    configure(shop, "[task]\nwrite_exam = true\n")
    assert "Set [grader] command" in run(shop, "start", TASK).stdout
    assert "no grader to write one" in run(shop, "doctor").stdout


def test_a_pull_request_needs_none(shop, grader):
    configure(shop, grader.settings())
    work(shop, is_right=True)
    assert (run(shop, "verify", "--base", "HEAD").returncode, grader.questions) == (0, [])


def report(project):
    saved = {"score": 95, "passed": True, "timestamp": render_moment(time.time())}
    saved |= {"evidence_source": "actual_execution", "test_exit_code": 0}
    project.write(".self-evolving-loop/reports/test-output.txt", "Ran 2 tests in 0.1s\n\nOK\n")
    project.write(".self-evolving-loop/reports/validation.json", saved)


def test_a_loop_whose_tests_we_do_not_run_cannot_have_one(shop, grader):
    shop.write(CONFIG, grader.settings())
    report(shop)
    decision = loopjudge.decide(shop.root)
    assert decision.cause == "needs_human"
    assert "has no test command" in decision.reasoning


def test_the_watcher_takes_the_task_from_the_loops_files(shop, grader):
    configure(shop, grader.settings())
    analysis = {"acceptance_criteria": [{"id": "AC-1", "description": "half(3) is 1.5"}]}
    shop.write(".self-evolving-loop/reports/analysis.json", analysis)
    checkpoint = {"request": LONG_TASK, "status": "in_progress", "current_iteration": 1}
    shop.write(".self-evolving-loop/state/checkpoint.json", checkpoint)
    assert run(shop, "watch", "--detach").returncode == 0
    try:
        for rounds, is_right in enumerate((False, True), 1):
            work(shop, is_right=is_right)
            report(shop)
            wait_for(lambda: len(shop.verdicts()) == rounds, 120)  # noqa: B023
    finally:
        run(shop, "watch", "--stop")
    assert shop.verdicts() == ["FIX", "SHIP"]
    assert [(each["task"], each["analysis"]) for each in grader.questions] == [
        (LONG_TASK, analysis)
    ]


def say(project, text):
    event = project.event("claude", hook_event_name="UserPromptSubmit", prompt=text)
    return answer("claude", event, None)


def stop(project, limit_seconds=None):
    return json.dumps(answer("claude", project.event("claude"), None, lambda *_: limit_seconds))


def test_under_the_hooks_a_person_can_say_that_it_is_wrong(shop, grader):
    configure(shop, grader.settings())
    grader.answers(answer_of(("test_exam.py", "stated", MISTAKEN)))
    say(shop, LONG_TASK)
    assert grader.questions == []
    work(shop, is_right=True)
    held = stop(shop)
    assert '"block"' in held
    assert "If a test of the exam is wrong, ask a person" in held
    shop.write(".self-evolving-loop/state/stop", "Half of 0 is not 1.")
    assert "`approve`" in stop(shop)
    say(shop, "approve")
    assert "SHIP" in stop(shop)
    assert [question["task"] for question in grader.questions] == [LONG_TASK]


def test_the_next_prompt_asks_a_grader_that_failed_again(shop, grader):
    configure(shop, grader.settings())
    grader.answers("", first="sys.exit('please log in')")
    say(shop, TASK)
    work(shop, is_right=False)
    assert "please log in" in stop(shop)
    grader.answers(GOOD)
    say(shop, "I have logged in")
    assert FAILURE in stop(shop)
    assert [question["task"] for question in grader.questions] == [TASK, TASK]


def test_a_prompt_after_an_abort_keeps_the_exam(shop, grader):
    configure(shop, grader.settings("[rule]\nmax_iterations = 1\n"))
    say(shop, TASK)
    work(shop, is_right=False)
    assert "ABORT" in stop(shop)
    say(shop, "go on")
    work(shop, is_right=True)
    assert "The exam's 1 test passes" in stop(shop)
    assert len(grader.questions) == 1


def test_it_is_not_asked_when_the_hook_would_be_killed_first(shop, grader):
    configure(shop, grader.settings())
    say(shop, TASK)
    work(shop, is_right=True)
    assert "time limit leaves the grader too little" in stop(shop, limit_seconds=39)
    assert grader.questions == []
