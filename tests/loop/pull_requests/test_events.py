"""What GitHub checks out, and what it tells, differs by event."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.evaluators.app.harness import serving
from tests.loop.task.steps import CONFIG, run
from tests.support import ENV, git

QUEUE_LABELS = Path(__file__).parents[3] / "action/queue_labels.py"


@pytest.mark.parametrize(
    "event",
    [
        '{"pull_request": {"head": {"sha": "SHA"}}}',
        '{"workflow_run": {"head_sha": "SHA"}}',
        '{"issue": {"pull_request": {"url": "x"}}}',
    ],
)
def test_only_a_job_that_holds_the_pull_request_gets_a_verdict(branch, tmp_path, event):
    branch.write("docs/notes.txt", "more")
    branch.commit()
    file = tmp_path / "event.json"
    file.write_text(event.replace("SHA", git(branch.root, "rev-parse", "HEAD").strip()))
    env = {"GITHUB_EVENT_PATH": str(file), "GITHUB_WORKSPACE": str(branch.root)}
    assert run(branch, "verify", "--base", "base", env=env).returncode == 0
    git(branch.root, "checkout", "-q", "base")
    done = run(branch, "verify", "--base", "base", env=env)
    assert (done.returncode, "has not checked out" in done.stderr) == (1, True)


def test_settings_that_the_base_got_later_apply(branch):
    git(branch.root, "checkout", "-q", "base")
    branch.write(CONFIG, branch.text(CONFIG) + '\nlint = "exit 1"\n')
    branch.commit()
    git(branch.root, "checkout", "-q", "work")
    assert run(branch, "verify", "--base", "base").returncode == 10


@pytest.mark.parametrize("status", [200, 403])
def test_a_merge_queue_gets_its_pull_requests_labels(tmp_path, status):
    given, saved = tmp_path / "given.json", tmp_path / "saved.json"
    event = {"merge_group": {"head_ref": "refs/heads/gh-readonly-queue/fix/pr-1/pr-12-0a1b2c"}}
    given.write_text(json.dumps(event))
    labels = {"labels": [{"name": "loopjudge:allow-stub"}]}
    with serving() as api:
        api.routes["GET /repos/o/r/pulls/12"] = (status, labels)
        env = {"GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "o/r", "LOOPJUDGE_TOKEN": "t"}
        env |= {"GITHUB_EVENT_PATH": str(given), "no_proxy": "*"}
        said = subprocess.check_output([sys.executable, QUEUE_LABELS, saved], env=ENV | env)
    assert json.loads(saved.read_text()).get("pull_request") == (labels if status == 200 else None)
    assert (b"pull-requests: read" in said) == (status == 403)
