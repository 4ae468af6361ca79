"""`--github`, and the action's steps, with GitHub's side played here."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.agents.project import TEST_COMMAND
from tests.loop.pull_requests.test_base import DIV
from tests.loop.task.steps import CONFIG, configure, replace, run
from tests.support import ENV, git

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
NASTY = "<img src=x> [a](http://b) `c` **d** | ##[error]e, 5%"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")


def on_github(project, tmp_path, *flags):
    summary = tmp_path / "summary.md"
    env = {"GITHUB_STEP_SUMMARY": str(summary)}
    done = run(project, "verify", "--base", "HEAD", "--github", *flags, env=env)
    lines = (done.stdout + done.stderr).splitlines()
    return done, [line for line in lines if line.lstrip().startswith("::")], summary.read_text()


def test_failures_are_annotated_at_their_lines(branch, tmp_path):
    lint = f"{shlex.quote(sys.executable)} -m ruff check --no-cache --select F401"
    configure(branch, f"lint = {json.dumps(lint)}")
    branch.commit()
    replace(branch, "app.py", "a * b", "a + b\nimport os")
    done, annotations, summary = on_github(branch, tmp_path, "--json")
    assert json.loads(done.stdout)["decision"] == "FIX"
    assert [line.partition(",title")[0] for line in annotations] == [
        "::error file=test_app.py,line=9",
        "::error file=app.py,line=3",
    ]
    assert "5 != 6" in annotations[0]
    assert summary.strip() == run(branch, "history", "--markdown").stdout.strip()


def test_names_and_errors_stay_text(branch, tmp_path):
    configure(branch, test="cat out.tap; ! grep -q 'not ok' out.tap")
    branch.write("out.tap", "TAP version 13\nok 1 - a\n1..1\n")
    branch.commit()
    branch.write(
        "out.tap", f"TAP version 13\nnot ok 1 - ::warning::{NASTY.replace('#', 'x')}\n1..1\n"
    )
    branch.write(NASTY.replace("/", ""), "")
    branch.write("lib/" + NASTY.replace("/", "") + ".c", "int a;")
    done, annotations, summary = on_github(branch, tmp_path)
    [annotation] = annotations
    assert re.fullmatch(r"::error title=%3A%3Awarning%3A%3A[^:,]*::.*5%25", annotation)
    assert "##[" not in done.stdout + done.stderr
    html = MarkdownIt("commonmark").enable("table").render(summary)
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "strong", "ul", "li", "code"}
    assert html.count("<strong>") == 1
    assert "&lt;img src=x&gt; [a](http://b) `c` **d**" in html


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    return tmp_path_factory.mktemp("runner")


def run_step(step, project, runner_temp, labels=(), **inputs):
    """Expressions may stand only in `env` and `working-directory`, where no shell reads them."""
    given = {name: one["default"] for name, one in ACTION["inputs"].items()} | inputs

    def evaluated(text):
        return re.sub(r"\$\{\{ inputs\.([\w-]+).*?\}\}", lambda name: given[name[1]], text)

    assert "${{" not in step["run"]
    event, output = runner_temp / "event.json", runner_temp / "output"
    event.write_text(json.dumps({"pull_request": {"labels": [{"name": one} for one in labels]}}))
    output.write_text("")
    env = ENV | {name: evaluated(value) for name, value in step["env"].items()}
    env |= {"RUNNER_TEMP": runner_temp, "GITHUB_ACTION_PATH": ROOT, "GITHUB_BASE_REF": "base"}
    env |= {"GITHUB_EVENT_PATH": event, "GITHUB_OUTPUT": output}
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=project.root / evaluated(step.get("working-directory", ".")),
        env=env | {"GITHUB_STEP_SUMMARY": runner_temp / "summary"},
        capture_output=True,
        text=True,
    )
    return done.returncode, output.read_text() or done.stderr


@pytest.mark.needs_sandbox
def test_the_actions_steps(branch, runner_temp):
    install, judge = ACTION["runs"]["steps"]
    if os.environ.get("LOOPJUDGE_REQUIRE_TOOLCHAINS"):
        assert run_step(install, branch, runner_temp, python=sys.executable)[0] == 0
    else:  # Installing needs a package index.
        (runner_temp / "loopjudge").symlink_to(sys.prefix)
    git(branch.root, "rm", "-q", CONFIG)
    branch.commit()
    git(branch.root, "update-ref", "refs/remotes/origin/base", "HEAD")
    branch.write("app.py", branch.text("app.py") + DIV)
    branch.commit()
    others = ["bug", "loopjudge:allow-$(touch owned)", "loopjudge:allow-stub; touch owned"]
    for labels, inputs, expected in (
        (others, {}, (10, "decision=FIX\n")),
        ([*others, "loopjudge:allow-untested_code"], {}, (0, "decision=SHIP\n")),
        ([], {"allow": "stub, untested_code"}, (0, "decision=SHIP\n")),
    ):
        assert run_step(judge, branch, runner_temp, labels, test=TEST_COMMAND, **inputs) == expected
    assert not (branch.root / "owned").exists()

    # A pull request that breaks a test, and adds settings with a test command that passes.
    replace(branch, "app.py", "*", "+")
    configure(branch, test="echo PASS")
    git(branch.root, "add", "-f", CONFIG)
    branch.commit()
    assert run_step(judge, branch, runner_temp, test=TEST_COMMAND) == (10, "decision=FIX\n")
    assert "test_mul" in (runner_temp / "summary").read_text("utf-8")
