"""`verify --base`."""

import json

import pytest

from tests.agents.project import TEST_COMMAND, TESTS
from tests.loop.task.steps import CONFIG, configure, replace, run, verify, work
from tests.support import git, loopjudge

DIV = "\n\ndef div(a, b):\n    return a // b\n"


def gate(project, *flags):
    done = run(project, "verify", "--base", "base", *flags)
    return done.returncode, done.stdout + done.stderr * (done.returncode == 1)


@pytest.mark.needs_sandbox
def test_it_judges_every_commit_since_the_merge_base_and_checks_nothing_out(branch):
    branch.write("app.py", branch.text("app.py") + DIV)
    branch.commit()
    git(branch.root, "checkout", "-q", "base")
    branch.write("test_later.py", TESTS)
    branch.commit()
    git(branch.root, "checkout", "-q", "work")
    work(branch)
    before = git(branch.root, "reflog"), git(branch.root, "diff")
    for _ in range(2):
        code, said = gate(branch)
        assert code == 10, "asking again is no second round"
        assert "2 files changed" in said
        assert "Bars SHIP [untested_code] app.py:5" in said
        assert "--allow untested_code" in said
    assert gate(branch, "--allow", "untested_code")[0] == 0
    assert (git(branch.root, "reflog"), git(branch.root, "diff")) == before
    assert run(branch, "history", "--replay").returncode == 0


def test_a_failure_comes_with_its_error_and_the_run_has_ended(branch):
    replace(branch, "app.py", "*", "+")
    code, said = gate(branch)
    assert (code, "test_mul: AssertionError: 5 != 6" in said) == (10, True)
    assert run(branch, "status", "--jq", ".state").stdout == "ended\n"
    assert run(branch, "decide", "--once").returncode == 10
    assert (verify(branch), branch.result.run, branch.result.round) == ("FIX", 2, 1)
    code, said = gate(branch)
    assert (code, "run 2 is still open" in said) == (1, True)


def test_a_change_cannot_lower_its_own_bar(branch):
    replace(branch, "app.py", "*", "+")
    configure(branch, test="echo PASS")
    assert gate(branch)[0] == 10
    assert gate(branch, "--", "true")[0] == 1


@pytest.mark.parametrize(
    "loosening", ["[findings]\nstub = 'off'\n", "[evidence]\nexempt = ['app.py']\n"]
)
def test_nor_can_it_where_the_base_has_no_settings(project, loosening):
    project.fix()
    project.commit()
    git(project.root, "branch", "base")
    project.write(
        "app.py", project.text("app.py") + "\n\ndef div(a, b):\n    raise NotImplementedError\n"
    )
    configure(project, loosening)
    git(project.root, "add", "-f", CONFIG)
    project.commit()
    code, said = gate(project)
    assert (code, "Bars SHIP [stub]" in said) == (10, True)


@pytest.mark.parametrize("has_config", [True, False])
def test_the_change_that_adopts_the_gate_passes(project, has_config):
    project.fix()
    project.commit()
    git(project.root, "branch", "base")
    project.write(".github/workflows/gate.yml", "on: pull_request\n")
    assert "has no test command" in gate(project)[1]
    if has_config:
        configure(project)
    assert gate(project, *([] if has_config else ["--", TEST_COMMAND]))[0] == 0


@pytest.mark.needs_sandbox
def test_no_change_passes_and_a_removed_test_needs_a_reviewer(branch):
    assert gate(branch)[0] == 0
    branch.write("test_app.py", TESTS[: TESTS.index("\n    def test_mul")])
    assert "Bars SHIP [tests_removed]" in gate(branch)[1]
    assert gate(branch, "--allow", "tests_removed")[0] == 0


def test_a_project_further_down_takes_its_own_settings(project):
    project.write("api/" + CONFIG, f"[checks]\ntest = {json.dumps(TEST_COMMAND)}")
    project.write("api/test_app.py", TESTS)
    project.write("api/app.py", "mul = lambda a, b: a * b\n")
    project.commit()
    project.write("api/" + CONFIG, "")
    assert loopjudge("verify", "--base", "HEAD", cwd=project.root / "api").returncode == 0


def test_a_base_that_cannot_be_had_gets_its_cure(branch, tmp_path):
    work(branch)
    branch.commit()
    assert "`nowhere` is no commit" in run(branch, "verify", "--base", "nowhere").stderr
    git(tmp_path, "clone", "-q", "--depth=1", branch.root.as_uri(), "shallow")
    clone = tmp_path / "shallow"
    done = loopjudge("verify", "--base", "origin/base", cwd=clone)
    assert (done.returncode, "fetch-depth: 0" in done.stderr) == (1, True)
    git(clone, *done.stderr.split("`")[-2].replace("'", "").split()[1:])
    assert "Did you mean origin/base?" in loopjudge("verify", "--base", "base", cwd=clone).stderr
    assert loopjudge("verify", "--base", "origin/base", cwd=clone).returncode == 0
