"""The watcher and the hook hold a change to the same proof as `verify`."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.examine.shop import SOURCE, TAX, TAX_TEST, add, decision, lay_out
from tests.support import ENV, LOOPJUDGE, loopjudge, wait_for

pytestmark = pytest.mark.needs_sandbox
HOLLOW = "def test_tax():\n    cart.tax(100)\n"
HANGS_IF_WRONG = (
    "def test_tax():\n    while cart.tax(100) != 20:\n        __import__('time').sleep(1)\n"
)


@contextmanager
def watching(project, log):
    env = ENV | {"TMPDIR": tempfile.gettempdir()}
    with open(log, "w") as output:
        watcher = subprocess.Popen(
            [*LOOPJUDGE, "watch"], cwd=project.root, env=env, stdout=output, stderr=output
        )
    try:
        yield
    finally:
        watcher.terminate()
        watcher.wait(30)


def report(project, score):
    project.write({".self-evolving-loop/reports/validation.json": json.dumps({"score": score})})


def verdicts(project):
    log = project.root / ".self-evolving-loop/history/decision-log.jsonl"
    return (
        [json.loads(line)["cause"] for line in log.read_text().splitlines()] if log.exists() else []
    )


def test_the_watcher_examines_the_change_and_shows_its_progress(project, tmp_path):
    lay_out(project)
    with watching(project, tmp_path / "log"):
        for rounds, tests in enumerate((HOLLOW, TAX_TEST), 1):
            add(project, TAX, tests)
            report(project, 90 + rounds)
            wait_for(lambda rounds=rounds: len(verdicts(project)) == rounds, 120)
    assert verdicts(project) == ["fixable", "passed"]
    assert "changed lines the tests run and check" in (tmp_path / "log").read_text()
    assert loopjudge("history", "--replay", cwd=project.root).returncode == 0


def test_a_stop_file_interrupts_a_probe_and_nothing_is_left(project, tmp_path):
    lay_out(project)
    add(project, TAX, HANGS_IF_WRONG)
    before = (project.root / SOURCE).read_bytes()
    with watching(project, tmp_path / "log"):
        report(project, 90)
        wait_for(lambda: "on purpose" in (tmp_path / "log").read_text(), 120)
        project.write({".self-evolving-loop/state/stop": "enough"})
        wait_for(lambda: verdicts(project), 60)
    assert verdicts(project) == ["user_stop"]
    assert (project.root / SOURCE).read_bytes() == before
    assert not list(Path(tempfile.gettempdir()).iterdir())


def stop(project):
    event = {"session_id": "one", "cwd": str(project.root), "hook_event_name": "Stop"}
    return json.loads(loopjudge("hook", "claude", cwd=project.root, stdin=json.dumps(event)).stdout)


def test_the_hook_tells_the_agent_where_and_how_to_ask(project):
    lay_out(project)
    add(project, TAX, HOLLOW)
    reason = stop(project)["reason"]
    assert all(words in reason for words in ("shop/cart.py:13", "function tax", "state/stop"))
    assert 'override SHIP --reason "intended: unchecked_result"' in stop(project)["systemMessage"]


def test_the_hooks_installed_limit_ends_the_probes(project):
    lay_out(project, more="[evidence]\nproof_seconds = 3000")
    loopjudge("install", "claude", cwd=project.root)
    path = project.root / ".claude/settings.local.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 13
    path.write_text(json.dumps(settings))
    add(project, TAX, HANGS_IF_WRONG)
    assert "ABORT" in stop(project)["systemMessage"]
    assert "the time was up" in decision(project)["reasoning"]
