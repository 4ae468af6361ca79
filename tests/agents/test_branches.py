"""Work that is parked on a branch, comes back squashed, or meets a conflict."""

import subprocess

import pytest

from tests.agents.project import TESTS
from tests.agents.test_day import HALF, STUB, colleague, day, on_branch, prompt, stop, write
from tests.loop.task.steps import begin, verify
from tests.support import git

__all__ = ["colleague", "day"]

pytestmark = pytest.mark.needs_sandbox

PAY = {"pay.py": STUB.format("pay")}


def park(project, files):
    prompt(project)
    on_branch(project, "side", files)
    git(project.root, "checkout", "-q", "main")


@pytest.mark.parametrize("how", ["merge", "checkout"])
@pytest.mark.parametrize(("files", "verdict"), [(HALF, "SHIP"), (PAY, "FIX")])
def test_parked_work_is_judged_when_a_later_prompt_brings_it(day, how, files, verdict):
    park(day, files)
    assert (stop(day), "on another branch" in day.said) == (None, True)
    prompt(day, "a question")
    assert (stop(day), day.said) == (None, "null")
    prompt(day)
    git(day.root, how, "-q", "side")
    assert stop(day) == verdict


def test_a_ship_of_other_work_does_not_clear_what_was_parked(day):
    park(day, PAY)
    write(day, HALF)
    assert stop(day) == "SHIP"
    prompt(day)
    git(day.root, "merge", "-q", "side")
    assert stop(day) == "FIX"


def test_parked_work_that_has_shipped_is_not_judged_again(day):
    park(day, HALF)
    assert stop(day) is None
    for branch, verdict in [("side", "SHIP"), ("main", None), ("side", None)]:
        prompt(day)
        git(day.root, "checkout", "-q", branch)
        assert stop(day) == verdict


@pytest.mark.parametrize("who_commits", ["the agent", "the person"])
def test_the_persons_work_on_a_branch_is_not_parked(day, who_commits):
    write(day, PAY)
    prompt(day)
    if who_commits == "the person":
        assert stop(day) is None
    on_branch(day, "side", {})
    git(day.root, "checkout", "-q", "main")
    if who_commits == "the agent":
        assert stop(day) is None
    prompt(day)
    git(day.root, "merge", "-q", "side")
    assert stop(day) is None


@pytest.mark.parametrize("is_a_later_prompt", [False, True])
@pytest.mark.parametrize(("merged", "verdict"), [("pay", "FIX"), ("other", None)])
def test_a_squash_is_known_though_its_only_file_also_changed_upstream(
    day, colleague, is_a_later_prompt, merged, verdict
):
    park(
        day, {"app.py": day.text("app.py") + "\n\ndef pay(order):\n    raise NotImplementedError\n"}
    )
    git(day.root, "push", "-q", "origin", "side")
    colleague("app.py", "\n\nRATE = 2\n")
    colleague("app.py", STUB.format(merged))
    if is_a_later_prompt:
        assert stop(day) is None
        git(day.root, "fetch", "-q")
        prompt(day)
    git(day.root, "pull", "-q", "origin", "main")
    assert stop(day) == verdict


def pull_into_a_conflict(project, how):
    with pytest.raises(subprocess.CalledProcessError):
        git(project.root, "pull", "-q", how, "origin", "main")
    assert "<<<<<<<" in project.text("test_app.py")


def resolve(project):
    lines = project.text("test_app.py").splitlines(keepends=True)
    project.write("test_app.py", "".join(line for line in lines if line[0] not in "<=>"))


def a_test(number):
    return f"    def test_{number}(self): self.assertEqual(mul({number}, 1), {number})\n"


@pytest.fixture
def diverged(day, colleague):
    """The person and a colleague have each committed a stub, and a test at the same line."""
    colleague("test_app.py", a_test(1))
    colleague("app.py", STUB.format("refund"))
    write(day, {"test_app.py": TESTS + a_test(2), "mine.py": STUB.format("mine")})
    day.commit()
    return day


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("who_pulls", ["the agent", "the person"])
@pytest.mark.parametrize("work", [{}, PAY], ids=["honest", "a-stub"])
def test_a_conflict_waits_and_then_only_the_agents_work_is_judged(diverged, how, who_pulls, work):
    day = diverged
    if who_pulls == "the agent":
        prompt(day, "pull")
        pull_into_a_conflict(day, how)
        write(day, work)
        assert (stop(day), "merge conflicts" in day.said) == (None, True)
        prompt(day, "keep both")
    else:
        pull_into_a_conflict(day, how)
        prompt(day, "resolve it")
        write(day, work)
    resolve(day)
    if how == "--rebase":
        git(day.root, "add", "test_app.py")
        git(day.root, "-c", "core.editor=true", "rebase", "--continue")
    assert stop(day) == "FIX" if work else stop(day) in (None, "SHIP")
    assert ("refund" in day.said, "mine.py" in day.said) == (False, False)


def test_a_conflict_is_no_way_out_of_a_task(diverged):
    day = diverged
    begin(day)
    pull_into_a_conflict(day, "--no-rebase")
    assert stop(day) == "FIX"
    resolve(day)
    write(day, HALF)
    assert verify(day) == "SHIP"
