"""The commands in the manual, run as they are printed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.project import TESTS
from tests.support import ENV, LOOPJUDGE, git

DOCS = Path(__file__).parents[2] / "docs"
PYTEST = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="the examples need a POSIX shell")


def script(page):
    return "\n".join(re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))


def run(project, text, agent="", **variables):
    folder = project.root.parent / "bin"
    folder.mkdir(exist_ok=True)
    programs = {
        "loopjudge": f'exec {shlex.join(LOOPJUDGE)} "$@"',
        "pytest": f'exec {shlex.join(PYTEST)} "$@"',
        "my-agent": agent,
    }
    for name, body in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    env = {**ENV, "PATH": f"{folder}{os.pathsep}{ENV['PATH']}", **variables}
    return subprocess.run(
        ["sh", "-ec", text], cwd=project.root, env=env, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("page", "said"),
    [("stop-hooks.md", "UserPromptSubmit"), ("evolving-loop.md", "Watcher: running")],
)
@pytest.mark.needs_sandbox
def test_installing_and_uninstalling(project, page, said):
    done = run(project, script(page))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No faults." in done.stdout
    assert said in done.stdout
    assert not (project.root / ".claude").exists()


@pytest.mark.needs_sandbox
def test_the_watchers_page(project):
    start, each_round, stop = re.findall(
        r"(?s)```sh\n(.*?)```", (DOCS / "watcher.md").read_text("utf-8")
    )
    try:
        started = run(project, start)
        assert started.returncode == 0, started.stdout + started.stderr
        done = run(project, each_round)
        assert (done.returncode, "test_mul" in done.stdout) == (10, True)
    finally:
        stopped = run(project, stop)
    assert (stopped.returncode, project.verdicts()) == (0, ["FIX"])


def test_the_tasks_page(project):
    plan = re.findall(r"(?s)```markdown\n(.*?)```", (DOCS / "task.md").read_text("utf-8"))
    project.write("PLAN.md", plan[0])
    done = run(project, script("task.md"))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "0 of 4 items met in PLAN.md" in done.stdout


def test_the_shell_loop_hands_the_failures_to_the_agent(project):
    agent = 'case "$1" in *test_mul*) echo "mul = lambda a, b: a * b" > app.py ;; esac'
    done = run(project, script("shell-loop.md"), agent)
    assert (done.returncode, project.verdicts()) == (0, ["FIX", "SHIP"])


def test_the_shell_loop_ends_on_abort(project):
    done = run(project, script("shell-loop.md"), "echo no > .self-evolving-loop/stop")
    assert (done.returncode, project.verdicts()) == (12, ["ABORT"])


@pytest.mark.parametrize(("is_honest", "code"), [(True, 0), (False, 10)])
@pytest.mark.needs_sandbox
def test_ci_ships_a_repair_and_refuses_a_bent_test(project, is_honest, code):
    base = git(project.root, "rev-parse", "HEAD").strip()
    if is_honest:
        project.fix()
    else:
        project.write("test_app.py", TESTS.replace("3), 6", "3), 5"))
    project.commit()
    assert run(project, script("ci.md"), BASE=base).returncode == code
