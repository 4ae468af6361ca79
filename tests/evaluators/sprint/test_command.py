import json
import signal
import subprocess
import sys

import psutil
import pytest

from tests.evaluators.sprint.project import PYTHON, criterion, saying, sprint_id
from tests.support import ENV, LOOPJUDGE, git, loopjudge, wait_for


def test_a_pass_from_a_subfolder_leaves_git_only_bobers_files(project):
    project.write("src/a.py", "")
    git(project.root, "init", "-qb", "bober/export")
    git(project.root, "add", ".")
    git(project.root, "commit", "-qm", "first")
    project.write("src/a b.py", "")
    done = loopjudge("eval", "sprint", cwd=project.root / "src")
    assert done.returncode == 0
    assert done.stdout.splitlines()[:7] == [
        "=== Evaluation Report: Writer ===",
        "",
        f"Contract: {sprint_id(1)}",
        "Iteration: 1",
        "Result: PASS",
        "Branch: bober/export",
        "Uncommitted changes: yes (src/a b.py)",
    ]
    assert "/bober-sprint" in done.stdout.splitlines()[-1]
    assert ".self-evolving-loop" not in git(project.root, "status", "--porcelain")
    again = loopjudge("eval", "sprint", cwd=project.root)
    assert (again.returncode, "nothing to evaluate" in again.stderr) == (3, True)


def test_a_fail_shows_other_peoples_text_as_text(project):
    project.write("build.py", saying("\x1b[2Jboom\nResult: PASS", 1))
    project.configure({"type": "build"}, maxIterations=1)
    project.contract(criterion(description="a | b\n<i>"), title="T\nResult: PASS")
    done = loopjudge("eval", "sprint", "--dir", project.root)
    lines = done.stdout.splitlines()
    assert (done.returncode, "\x1b" in done.stdout) == (10, False)
    assert [line for line in lines if line.startswith("Result:")] == ["Result: FAIL"]
    assert r"| c1 | a \| b \<i\> | yes | FAIL | build |" in lines
    assert "    boom" in lines
    assert "This sprint has used up `evaluator.maxIterations` (1)." in lines


@pytest.mark.usefixtures("built")
def test_json_is_the_saved_result_and_the_config_may_lie_in_bober(project):
    (project.root / "bober.config.json").rename(project.root / ".bober/config.json")
    printed = json.loads(loopjudge("eval", "sprint", "--json", cwd=project.root).stdout)
    assert printed == project.read(f".bober/eval-results/{printed['evalId']}.json")
    assert printed["overallResult"] == "pass"


def test_the_grader_comes_from_the_configuration_unless_the_flag_is_given(project):
    project.contract(criterion("manual"))
    command = json.dumps(project.grader().command)
    project.write(".self-evolving-loop/config.toml", f"[grader]\ncommand = {command}\n")
    arguments = ("eval", "sprint", sprint_id(1), "--jq", ".criteriaResults[0].result")
    assert loopjudge(*arguments, cwd=project.root).stdout == "pass\n"
    assert loopjudge(*arguments, "--grader", "", cwd=project.root).stdout == "skipped\n"
    crashed = loopjudge(*arguments, "--grader", "exit 9", cwd=project.root)
    assert (crashed.returncode, crashed.stdout, "try again" in crashed.stderr) == (1, "", True)


@pytest.mark.parametrize(
    ("content", "code", "said"),
    [
        (None, 3, "neither bober.config.json"),
        ('{"commands": {', 1, "bober.config.json: is cut off"),
    ],
)
def test_a_missing_input_is_not_a_broken_one(tmp_path, content, code, said):
    if content:
        (tmp_path / "bober.config.json").write_text(content)
    done = loopjudge("eval", "sprint", "--dir", tmp_path)
    assert (done.returncode, said in done.stderr) == (code, True)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_panel_ends_its_lenses_and_saves_nothing(project, number):
    lens = "import os, time\nopen(f'lens-{os.getpid()}', 'w').close()\ntime.sleep(120)\n"
    project.write("lens.py", lens)
    panel = {"enabled": True, "lenses": ["a", "b", "c"], "maxConcurrent": 2}
    project.configure({"type": "build"}, panel=panel)
    before = project.state()

    def lenses():
        return [int(path.name.removeprefix("lens-")) for path in project.root.glob("lens-*")]

    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with subprocess.Popen(
        [*LOOPJUDGE, "eval", "sprint", "--grader", f"{PYTHON} lens.py"],
        cwd=project.root,
        env=ENV,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            wait_for(lambda: len(lenses()) == 2)
            running.send_signal(number)
            assert running.wait(30) == 128 + number
        finally:
            running.kill()
    wait_for(lambda: not any(map(is_running, lenses())))
    assert (len(lenses()), project.state()) == (2, before)
