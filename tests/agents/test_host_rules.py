"""Where a host has a rule of its own."""

import json
import os
import subprocess
import sys

import pytest

from loopjudge.agents.hook import answer
from loopjudge.agents.install.apply import install, uninstall
from loopjudge.loop.paths import Paths
from loopjudge.system.splice import without_comments
from tests.agents.project import TEST_COMMAND
from tests.support import git

GEMINI = ".gemini/settings.json"


@pytest.mark.skipif(os.name == "nt", reason="there it uses PowerShell")
def test_gemini_is_not_denied_once_our_python_has_moved(project):
    project.install("gemini")
    moved = project.handler("gemini")["command"].replace(sys.executable, "/no/such/python")
    assert subprocess.run(["sh", "-c", moved], capture_output=True).returncode == 1


@pytest.mark.parametrize(
    "text",
    [
        '// one {\n{\n  /* two, */ "url": "http://a/*b*/", // three "\n  "b": 1 // four\n}\n',
        '{ // one\r\n  "hooks": { // two\r\n  }\r\n}',
        '{"hooks": {"AfterAgent": [/* one */]} // two\n}',
        "{ // one\n}",
        "// one",
    ],
)
def test_geminis_comments_survive_installing_and_uninstalling(project, text):
    def read():
        now = project.text(GEMINI)
        assert all(word in now for word in ("one", "two", "three", "four") if word in text)
        return json.loads(without_comments(now))

    project.write(GEMINI, text)
    before = json.loads(without_comments(text).strip() or "{}")
    project.install("gemini")
    assert "loopjudge" in project.handler("gemini", read())["command"]
    project.write(GEMINI, project.text(GEMINI) + "\n// edited")
    project.uninstall("gemini")
    assert read() == before


def test_codexs_hooks_go_into_the_main_checkout(project, tmp_path):
    side = Paths(tmp_path / "side")
    git(project.root, "worktree", "add", "-q", str(side.root))
    install(side, "codex", TEST_COMMAND)
    assert "loopjudge" in project.handler("codex")["command"]
    uninstall(side, "codex")
    assert not (project.root / ".codex").exists()


def test_claude_code_is_denied_in_both_of_its_shells(project):
    project.install("claude")
    rules = project.settings("claude")["permissions"]["deny"]
    assert {"Bash(*loopjudge override*)", "PowerShell(*loopjudge override*)"} <= set(rules)


@pytest.mark.parametrize("kind", ["shell", "monitor", "local_bash", None])
def test_only_an_agent_in_the_background_puts_a_stop_off(project, kind):
    project.install("claude")
    project.start()
    tasks = [{"id": "b1", "type": kind, "status": "running"}]
    event = project.event("claude", "one", background_tasks=tasks)
    assert answer("claude", event, None)["decision"] == "block"


def test_a_cursor_chat_that_is_not_judged_is_told_once(project):
    def prompt(chat):
        event = project.event("cursor", chat, hook_event_name="beforeSubmitPrompt", prompt="Go")
        return answer("cursor", event, None)

    project.install("cursor")
    project.start(session="abandoned")
    refusal = prompt("later")
    assert (refusal["continue"], "not judged" in refusal["user_message"]) == (False, True)
    assert [prompt("later"), prompt("abandoned")] == [{"continue": True}] * 2
