import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopjudge.agents.event import current_conversation
from loopjudge.agents.hook import answer
from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.install.settings import read_time_limit
from loopjudge.agents.time_limit import usable_seconds
from loopjudge.config.loop import Settings
from loopjudge.loop.store.locking import holding_checks
from loopjudge.project.tree.excluded import FOLDERS
from tests.support import ENV, loopjudge


def stop(project, agent="claude", conversation="one", **fields):
    return answer(agent, project.event(agent, conversation, **fields), None)


@pytest.mark.parametrize("agent", HOSTS)
@pytest.mark.needs_sandbox
def test_the_installed_command_holds_the_agent_until_ship(project, agent):
    project.install(agent)
    assert project.stop(agent) is None
    project.start()
    held = project.stop(agent)
    assert set(held) == ({"followup_message"} if agent == "cursor" else {"decision", "reason"})
    assert held.get("decision", "block") == "block"
    assert "test_mul" in held.get("reason", held.get("followup_message"))
    project.fix()
    assert set(project.stop(agent)) == (set() if agent == "cursor" else {"systemMessage"})
    assert (project.stop(agent), project.verdicts()) == (None, ["FIX", "SHIP"])


def test_a_way_out_is_offered_from_the_first_evolve_and_works(project):
    project.install("claude")
    project.start()
    way_out = "cannot be done as asked"
    assert [way_out in stop(project)["reason"] for _ in range(2)] == [False, True]
    project.paths.stops[1].write_text("the task contradicts itself")
    reply = stop(project)
    assert "decision" not in reply
    assert "contradicts itself" in reply["systemMessage"]
    assert project.verdicts() == ["FIX", "EVOLVE", "ABORT"]


def test_the_first_conversation_to_stop_owns_the_run(project):
    project.install("claude")
    project.start()
    assert stop(project)["decision"] == "block"
    before = project.tree()
    assert (stop(project, conversation="two"), stop(project, conversation=None)) == (None, None)
    assert project.tree() == before


@pytest.mark.parametrize(
    ("agent", "fields"),
    [
        ("claude", {"session_crons": [{"id": "a", "recurring": False}]}),
        ("gemini", {"prompt_response": "[no response text]"}),
        ("claude", {"permission_mode": "plan"}),
        ("claude", {"hook_event_name": "SubagentStop"}),
        ("claude", {"cursor_version": "3"}),
        ("cursor", {"status": "aborted"}),
        ("cursor", {"status": "error"}),
    ],
)
def test_a_stop_that_claims_nothing_is_not_judged(project, agent, fields):
    project.install(agent)
    project.start()
    before = project.tree()
    assert (stop(project, agent, **fields), project.tree()) == (None, before)


@pytest.mark.parametrize(
    ("field", "work"),
    [("background_tasks", {"type": "subagent"}), ("session_crons", {"recurring": True})],
)
def test_the_same_background_work_puts_off_only_one_stop(project, field, work):
    project.install("claude")
    project.start()
    replies = [stop(project, **{field: [{"id": name, **work}]}) for name in "abb"]
    assert ["nothing was judged" in str(reply) for reply in replies] == [True, True, False]
    assert project.verdicts() == ["FIX"]


@pytest.mark.parametrize(("version", "key"), [("2.1.162", "decision"), ("2.1.163", "hookSpecific")])
def test_claude_codes_hold_is_no_hook_error_where_its_version_allows(project, version, key):
    project.install("claude")
    project.start()
    transcript = project.root.parent / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "version": version}) + "\n")
    reply = stop(project, transcript_path=str(transcript))
    assert next(iter(reply)).startswith(key)
    assert "test_mul" in str(reply)


def test_a_run_belongs_to_codexs_root_conversation_and_never_to_an_empty_one(project):
    project.install("codex")
    assert loopjudge("start", "--session", "", cwd=project.root).returncode == 2
    env = {"CODEX_SESSION_ID": "root", "CODEX_THREAD_ID": "subagent"}
    loopjudge("start", cwd=project.root, env=env)
    assert "Only conversation root is judged" in loopjudge("status", cwd=project.root).stdout


def test_the_run_is_found_after_cd_and_among_several_workspaces(project, monkeypatch):
    project.install("claude")
    project.start()
    elsewhere = str(project.root.parent)
    assert stop(project, cwd=elsewhere) is None
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    assert stop(project, cwd=elsewhere, background_tasks=[{"status": "completed"}])["decision"]
    roots = [elsewhere, None, str(project.root)]
    assert "followup_message" in stop(project, "cursor", workspace_roots=roots)


def test_a_run_that_began_by_itself_holds_nobody(project):
    project.install("claude")
    assert loopjudge("verify", cwd=project.root).returncode == 10
    assert stop(project) is None


def test_a_check_that_cannot_start_lets_the_agent_stop(project):
    project.write("check.sh", "echo FAIL; exit 1\n")
    project.install("claude", "sh check.sh")
    project.start()
    project.write("check.sh", "no-such-runner\n")
    assert "cannot start" in stop(project).pop("systemMessage")
    assert project.verdicts() == []


def test_a_blocked_attempt_holds_the_agent(project):
    project.install("claude")
    project.start()
    project.write(".self-evolving-loop/state/checkpoint.json", "{")
    assert "checkpoint.json" in stop(project)["reason"]


def test_a_long_reply_fits_the_hosts_limit(project):
    lines = "".join(f"not ok {n} - {'界' * 250} {n}\n" for n in range(1, 41))
    project.write("out.tap", f"TAP version 13\n{lines}1..40\n")
    project.install("claude", "cat out.tap; exit 1")
    project.start()
    reply = stop(project)
    assert len(json.dumps(reply, indent=2)) < 10_000
    assert "界" in reply["reason"]
    assert reply["reason"].endswith("stop and end your turn.")


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], "{}"),
        (["copilot"], "{}"),
        (["claude", "--nonsense"], "{}"),
        (["claude", "--dir", "missing"], "{}"),
        (["claude"], "[1"),
    ],
)
def test_our_own_error_never_holds_the_agent(project, arguments, stdin):
    project.install("claude")
    project.start()
    done = loopjudge("hook", *arguments, cwd=project.root, stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Error" in done.stderr


@pytest.mark.needs_sandbox
def test_with_no_open_run_nothing_heavy_is_imported(project):
    def imported():
        command = [sys.executable, "-X", "importtime", "-P", "-m", "loopjudge", "hook", "claude"]
        done = subprocess.run(command, cwd=project.root, input=b"{}", env=ENV, capture_output=True)
        assert (done.returncode, done.stdout) == (0, b"")
        names = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        return names & {"loopjudge.agents.event", "typer", "pydantic", "dataclasses", "tree_sitter"}

    assert imported() == {"loopjudge.agents.event"}
    project.install("claude")
    project.start()
    project.fix()
    stop(project)
    assert (project.verdicts(), imported()) == (["SHIP"], {"loopjudge.agents.event"})


@pytest.mark.parametrize("agent", HOSTS)
def test_a_hosts_settings_are_no_part_of_the_code_that_is_judged(agent):
    assert HOSTS[agent].settings.partition("/")[0] in FOLDERS


def test_start_takes_the_conversation_from_the_agents_shell(project, monkeypatch):
    project.install("codex")
    done = loopjudge("start", "--jq", ".session", cwd=project.root, env={"CODEX_THREAD_ID": "t1"})
    assert done.stdout == "t1\n"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "c1")
    assert current_conversation() == "c1"
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    assert current_conversation() is None


def test_of_two_conversations_that_stop_at_once_one_is_held(project):
    project.install("claude")
    project.start()
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda name: stop(project, conversation=name), "ab"))
    assert (replies.count(None), project.verdicts()) == (1, ["FIX"])


@pytest.mark.needs_sandbox
def test_the_agent_is_told_how_to_ask_and_the_person_how_to_approve(project):
    project.install("claude")
    project.start()
    project.write("test_app.py", project.text("test_app.py").replace("3), 6)", "3), 5)"))
    prompt = stop(project)["reason"]
    assert (prompt.count("Ask a person"), f"into {project.paths.stops[1]} " in prompt) == (1, True)
    project.write(project.paths.stops[1], "Is 5 right?")
    message = stop(project)["systemMessage"]
    assert 'loopjudge override SHIP --reason "intended: test_weakened"' in message


@pytest.mark.parametrize(
    ("agent", "edit", "seconds"),
    [
        ("claude", {}, 1740),
        ("claude", {"timeout": 100}, 75),
        ("claude", {"timeout": None}, 540),
        ("gemini", {"timeout": 400_000}, 340),
        ("cursor", {"timeout": None}, 3120),
    ],
)
def test_the_deadline_follows_the_installed_limit_not_the_setting(project, agent, edit, seconds):
    project.install(agent)
    project.edit_handler(agent, **edit)
    raised = Settings(evidence={"timeout_seconds": 1000})
    assert usable_seconds(read_time_limit(HOSTS[agent], project.root), raised) == seconds


def test_a_hook_does_not_wait_for_other_checks_past_its_limit(project):
    project.install("claude")
    project.edit_handler("claude", timeout=0.1)
    project.start()
    with holding_checks(project.paths, print, lambda: False):
        event = json.dumps(project.event("claude")).encode()
        done = project.shell(project.handler("claude")["command"], event)
    assert (done.returncode, b"checks.lock" in done.stderr, project.verdicts()) == (1, True, [])
