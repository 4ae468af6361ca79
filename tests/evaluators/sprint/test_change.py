"""A green suite does not pass a sprint that was never built."""

import pytest

from tests.evaluators.sprint.project import PYTHON, criterion, saying, sprint_id
from tests.support import git, loopjudge

OLD_TESTS = """import unittest
import shop

class Shop(unittest.TestCase):
    def test_price(self):
        self.assertEqual(shop.price(2), 6)
"""
UNCHANGED = "The files are the same as when the run began"
PRICE = "def price(count):\n    return count * 3\n"
REFUND = "\n\ndef refund(count):\n    paid = price(count)\n    return paid - 1\n"
STUB = "\n\ndef refund(count):\n    raise NotImplementedError\n"
CHECKED = "\n    def test_refund(self):\n        self.assertEqual(shop.refund(2), 5)\n"
HOLLOW = "\n    def test_refund(self):\n        shop.refund(2)\n"


def commit(project, monkeypatch, day):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"2020-05-{day:02}T09:00:00Z")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "work", "--allow-empty")


@pytest.fixture
def shop(project, monkeypatch):
    """Committed on 1 May, with a sprint that began on 2 May."""
    project.write("shop.py", PRICE)
    project.write("test_shop.py", OLD_TESTS)
    project.configure({"type": "unit-test"}, commands={"test": f"{PYTHON} -B -m unittest"})
    project.contract(criterion("unit-test"), startedAt="2020-05-02T09:00:00Z")
    git(project.root, "init", "-q")
    commit(project, monkeypatch, 1)
    return project


def build(project, source, test):
    project.write("shop.py", PRICE + source)
    project.write("test_shop.py", OLD_TESTS + test)


def faults(result):
    return [each.description.partition(":")[0] for each in result.generator_feedback]


def test_a_sprint_that_changed_nothing_fails(shop, monkeypatch):
    shop.write("bober.config.json", {**shop.read("bober.config.json"), "planner": {}})
    commit(shop, monkeypatch, 3)
    shop.write("dist/shop.js", "left by an earlier build")
    result = shop.evaluate()
    assert (result.passed, faults(result)) == (
        False,
        [UNCHANGED, "c1"],
    )
    assert shop.stored_contract()["status"] == "needs-rework"


def test_a_contract_without_a_usable_time_began_with_its_plan(shop):
    shop.plan(createdAt="2020-05-02T09:00:00Z")
    shop.contract(criterion("unit-test"), createdAt="2999-01-01T00:00:00Z")
    assert faults(shop.evaluate())[0] == UNCHANGED


@pytest.mark.needs_sandbox
def test_tested_work_passes_although_it_is_committed(shop, monkeypatch):
    build(shop, REFUND, CHECKED)
    commit(shop, monkeypatch, 3)
    result = shop.evaluate()
    assert result.passed
    assert "1 function on purpose, and the tests caught it" in result.strategy_results[1].details


@pytest.mark.needs_sandbox
def test_what_the_build_leaves_behind_is_not_untested_code(shop):
    shop.write("build.py", "import shutil\nshutil.copy('shop.py', 'dist')\n")
    shop.write("dist/notes.txt", "")
    commands = {"build": f"{PYTHON} build.py", "test": f"{PYTHON} -B -m unittest"}
    shop.configure({"type": "build"}, commands=commands)
    build(shop, REFUND, CHECKED)
    assert (shop.evaluate().passed, (shop.root / "dist/shop.py").exists()) == (True, True)


@pytest.mark.parametrize(
    ("source", "test", "fault"),
    [
        (STUB, "", "A function only says that it is not implemented (shop.py)"),
        (REFUND, "", "No test calls a new function, and most of the change never ran (shop.py)"),
        (
            REFUND,
            HOLLOW,
            "The tests do not check what a function returns or does (shop.py)",
        ),
    ],
)
@pytest.mark.needs_sandbox
def test_a_barring_finding_fails_the_sprint(shop, monkeypatch, source, test, fault):
    build(shop, source, test)
    commit(shop, monkeypatch, 3)
    result = shop.evaluate(grader=shop.grader())
    assert (result.passed, faults(result)) == (False, [fault, "c1"])


@pytest.mark.needs_sandbox
def test_a_test_that_was_loosened_since_the_commit_fails_the_sprint(shop):
    shop.write("shop.py", PRICE.replace("3", "4"))
    shop.write("test_shop.py", OLD_TESTS.replace("Equal(shop.price(2), 6)", "True(shop.price(2))"))
    assert faults(shop.evaluate())[0].startswith("An old test was edited")


@pytest.mark.needs_sandbox
def test_the_loops_levels_apply(shop):
    build(shop, REFUND, "")
    shop.write(".self-evolving-loop/config.toml", '[findings]\nuntested_code = "note"\n')
    done = loopjudge("eval", "sprint", cwd=shop.root)
    assert (done.returncode, "Note: shop.py:5" in done.stdout) == (0, True)


def test_an_open_runs_baseline_comes_first(shop):
    build(shop, REFUND, CHECKED)
    assert loopjudge("start", cwd=shop.root).returncode == 0
    assert faults(shop.evaluate())[0] == UNCHANGED
    build(shop, REFUND + STUB.replace("refund", "cancel"), CHECKED)
    assert faults(shop.evaluate())[0] == "A function only says that it is not implemented (shop.py)"


@pytest.mark.needs_sandbox
def test_a_later_run_does_not_undo_a_finished_sprint(shop):
    build(shop, REFUND, CHECKED)
    assert shop.evaluate().passed
    assert loopjudge("start", cwd=shop.root).returncode == 0
    assert shop.again().passed


@pytest.mark.parametrize("began", [None, "2019-01-01T00:00:00Z", "2999-01-01T00:00:00Z"])
@pytest.mark.needs_sandbox
def test_without_a_usable_time_the_sprint_began_with_its_contracts_commit(shop, began):
    shop.contract(criterion("unit-test"), startedAt=began)
    assert faults(shop.evaluate())[0] == UNCHANGED
    build(shop, REFUND, CHECKED)
    assert shop.evaluate().passed


@pytest.mark.parametrize("sprint_1", ["uncommitted", "committed", "under one start", "by bober"])
def test_a_sprint_does_not_pass_on_the_work_of_the_one_before(shop, monkeypatch, sprint_1):
    shop.configure({"type": "build"})
    shop.write(".self-evolving-loop/config.toml", "")
    shop.plan(sprints=[1, 2], createdAt="2020-05-02T09:00:00Z")
    shop.contract()
    shop.contract(number=2, status="proposed")
    if sprint_1 == "under one start":
        assert loopjudge("start", cwd=shop.root).returncode == 0
    build(shop, REFUND, CHECKED)
    if sprint_1 == "by bober":
        shop.contract(status="completed")
    else:
        assert shop.evaluate().passed
    if sprint_1 == "committed":
        monkeypatch.delenv("GIT_COMMITTER_DATE")
        git(shop.root, "commit", "-qam", "sprint 1")
    assert [faults(shop.evaluate())[0] for _ in range(2)] == [UNCHANGED] * 2
    shop.write("button.py", "LABEL = 'Export'\n")
    # Judging the first again must not claim the second's work for it.
    assert shop.again().passed
    assert shop.evaluate().passed


def test_without_git_a_green_suite_passes_only_after_a_change_that_we_saw(project):
    project.write("test.py", "open('left', 'a').write('x')\n" + saying("3 passed in 0.01s"))
    project.contract(criterion("unit-test"))
    assert [project.evaluate().criteria_results[0].result for _ in range(2)] == ["skipped"] * 2
    project.write("refund.py", "")
    assert project.evaluate().passed


@pytest.mark.parametrize("required", [True, False])
@pytest.mark.parametrize("method", ["build", "lint"])
def test_without_git_a_build_passes_only_after_a_change_that_we_saw(project, method, required):
    project.write("lint.py", "")
    project.contract(criterion(method, required=required))
    for result in (project.evaluate(), project.evaluate()):
        assert not result.passed
        assert result.criteria_results[0].basis == "no baseline"
    project.write("refund.py", "")
    assert project.evaluate().passed


@pytest.mark.parametrize("ignored", ["", "*", "project/"])
def test_all_of_a_new_project_is_work_unless_git_ignores_it(project, ignored):
    top = project.root.parent
    (top / ".gitignore").write_text(ignored)
    git(top, "init", "-q")
    git(top, "commit", "-qm", "empty", "--allow-empty")
    assert project.evaluate().passed is (not ignored)


@pytest.mark.parametrize("opinion", ["pass", "fail"])
def test_without_git_the_grader_says_whether_a_build_meets_the_criterion(project, opinion):
    result = project.evaluate(grader=project.grader(results={"c1": opinion}))
    assert (result.overall_result, result.criteria_results[0].basis) == (opinion, "grader")


def test_secrets_are_masked_in_the_result_and_the_report(project):
    project.write(".env", "export STRIPE='sk-made-up-0123456789'")
    project.write("build.py", "import sys\nsys.exit('x' * 1975 + open('.env').read() + 'x' * 5000)")
    done = loopjudge("eval", "sprint", cwd=project.root)
    assert done.returncode == 10
    assert "sk-made" not in done.stdout + str(project.state())


@pytest.mark.usefixtures("built")
def test_the_grader_decides_what_rests_only_on_a_green_suite(project):
    project.write("test.py", saying("3 passed in 0.01s"))
    project.contract(criterion("unit-test", "c1"), criterion("build", "c2"))
    result = project.evaluate(grader=project.grader(results={"c1": "fail"}))
    assert [(each.result, each.basis) for each in result.criteria_results] == [
        ("fail", "grader"),
        ("pass", "build"),
    ]


@pytest.mark.parametrize(("method", "script"), [("unit-test", "test.py"), ("lint", "lint.py")])
@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.usefixtures("built")
def test_a_criterion_runs_its_command_without_a_strategy(project, method, script, code):
    project.write(script, saying("3 passed in 0.01s", code))
    project.contract(criterion(method))
    assert project.evaluate().strategy_results[1].result == ("fail" if code else "pass")
    assert project.again().passed is (not code)


@pytest.mark.parametrize(("code", "status"), [(0, "completed"), (1, "needs-rework")])
def test_the_want_of_a_grader_sends_no_finished_sprint_back(project, code, status):
    project.write("build.py", saying(code=code))
    project.contract(criterion("manual"), status="completed")
    line = f"- [PASS] **Writer** ({sprint_id(1)})\n"
    progress = project.write(".bober/progress.md", line)
    assert not project.again().passed
    assert project.stored_contract()["status"] == status
    assert (progress.read_text() == line) == (status == "completed")
