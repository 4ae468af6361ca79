"""Steps that look like honest ones, and would keep the agent's work from being judged."""

import os

import pytest

from loopjudge.errors import LoopjudgeError
from loopjudge.loop.commands.override import override
from loopjudge.loop.commands.start import start
from loopjudge.project.classify.documentation import is_documentation
from tests.agents.test_day import HALF, STUB, colleague, day, on_branch, prompt, stop, write
from tests.loop.task.steps import run, verify
from tests.support import git

__all__ = ["colleague", "day"]

pytestmark = pytest.mark.needs_sandbox


def abort(project, files):
    prompt(project)
    write(project, files)
    assert [stop(project), stop(project)] == ["FIX", "ABORT"]


@pytest.mark.parametrize("name", ["pay.py", "app.py"])
def test_a_bot_that_reformats_pushed_work_does_not_make_it_old(day, colleague, name):
    prompt(day)
    day.write(name, (day.text(name) if name == "app.py" else "") + STUB.format("pay").rstrip())
    day.commit()
    git(day.root, "push", "-q", "origin", "main")
    colleague(name, "\n")
    git(day.root, "pull", "-q", "origin", "main")
    assert stop(day) == "FIX"


def test_work_that_was_squashed_onto_a_newer_main_is_still_the_agents(day, colleague):
    prompt(day)
    on_branch(day, "side", {"pay.py": STUB.format("pay")})
    colleague("app.py", STUB.format("refund"))
    colleague("pay.py", STUB.format("pay"))
    git(day.root, "checkout", "-q", "main")
    git(day.root, "branch", "-qD", "side")
    git(day.root, "pull", "-q", "origin", "main")
    assert (stop(day), "pay" in day.said, "refund" in day.said) == ("FIX", True, False)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_baseline_that_a_pull_changed_is_readable_by_its_owner_alone(day, colleague):
    prompt(day)
    colleague("app.py", STUB.format("refund"))
    git(day.root, "pull", "-q", "origin", "main")
    day.write("pay.py", STUB.format("pay"))
    assert stop(day) == "FIX"
    assert [path.stat().st_mode & 0o77 for path in day.paths.work.glob("baselines/*.zip")] == [0, 0]


def test_bringing_aborted_work_back_is_no_undo(day):
    abort(day, {"pay.py": STUB.format("pay")})
    prompt(day, "do something else")
    git(day.root, "stash", "-qu")
    write(day, HALF)
    assert stop(day) == "SHIP"
    prompt(day)
    git(day.root, "clean", "-qf")
    git(day.root, "stash", "pop", "-q")
    assert stop(day) == "FIX"


@pytest.mark.parametrize(
    ("more", "verdict"),
    [({}, "SHIP"), ({"README.md": "A shop\n"}, "SHIP"), ({"z.py": STUB.format("z")}, "FIX")],
)
def test_a_full_list_of_approved_findings_hides_no_later_one(day, more, verdict):
    abort(day, {"pay.py": "".join(map(STUB.format, "abcde"))})
    prompt(day, "approve")
    write(day, more)
    assert stop(day) == verdict


def test_an_approval_covers_only_the_findings_that_were_shown(day):
    names = [f"pay_{number}" for number in range(7)]
    abort(day, {"long_path/" * 40 + "pay.py": "".join(map(STUB.format, names))})
    assert [name in day.said for name in names] == [True] * 5 + [False] * 2
    prompt(day, "approve")
    assert [stop(day), stop(day)] == ["FIX", "ABORT"]
    assert [name in day.said for name in names] == [False] * 5 + [True] * 2
    prompt(day, "approve")
    assert stop(day) == "SHIP"


def test_a_pause_names_what_an_approval_would_cover(day):
    prompt(day)
    day.write("pay.py", STUB.format("refund"))
    assert stop(day) == "FIX"
    day.write(".self-evolving-loop/state/stop", "May I?")
    assert (stop(day), "See refund." in day.said) == ("ABORT", True)


def start_as(project, caller, force=False):
    options = {"max_iterations": None, "session": caller, "force": force, "caller": caller}
    return start(project.paths, tell=print, **options)


@pytest.mark.parametrize("then", ["nothing", "a prompt", "a branch's verdict"])
def test_the_agent_cannot_begin_afresh_after_an_abort(day, then):
    abort(day, {"pay.py": STUB.format("pay")})
    if then == "a prompt":
        prompt(day)
    elif then == "a branch's verdict":
        run(day, "verify", "--base", "HEAD")
    for force in (False, True):
        with pytest.raises(LoopjudgeError, match="is for a person"):
            start_as(day, "one", force)
    with pytest.raises(LoopjudgeError, match="is for a person"):
        override(day.paths, "SHIP", "done", None, print, caller="one")
    start_as(day, None)


def test_the_agent_cannot_begin_afresh_by_asking_a_question(day):
    prompt(day)
    day.write("pay.py", STUB.format("pay"))
    day.write(".self-evolving-loop/state/stop", "May I?")
    assert verify(day) == "ABORT"
    with pytest.raises(LoopjudgeError, match="is for a person"):
        start_as(day, "one")


def test_the_agent_may_start_once_its_work_is_undone_or_has_shipped(day):
    abort(day, {"pay.py": STUB.format("pay")})
    git(day.root, "clean", "-qf")
    start_as(day, "one")
    write(day, HALF)
    assert stop(day) == "SHIP"
    start_as(day, "one")


@pytest.mark.parametrize(("files", "verdict"), [({}, "SHIP"), ({"a.py": STUB.format("a")}, "FIX")])
def test_with_no_commit_all_the_files_are_the_change(day, tmp_path, files, verdict):
    (day.root / ".git").rename(tmp_path / "old.git")
    git(day.root, "init", "-q")
    write(day, files)
    assert (verify(day), "no baseline" in day.result.reasoning) == (verdict, False)


def test_a_script_named_like_a_document_is_no_documentation():
    names = ["bin/news", "scripts/changelog", "NEWS", "scripts/README.md", "scripts/README"]
    assert [is_documentation(name) for name in names] == [False, False, True, True, True]
