import json

import pytest

from loopjudge.agents.doctor.project import diagnose
from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.hosts.claude import CAP_VARIABLE
from tests.agents.project import TEST_COMMAND
from tests.support import git, loopjudge

OURS = ".self-evolving-loop/"
CONFIG = OURS + "config.toml"
CLAUDE = HOSTS["claude"].settings
CHECKS = f"[checks]\ntest = {json.dumps(TEST_COMMAND)}\n"


def troubles(project):
    found = [each for each in diagnose(project.paths, print) if each.status != "PASS"]
    assert all(each.repair for each in found)
    return [f"{each.status} {each.check}: {each.reason}" for each in found]


@pytest.mark.needs_sandbox
def test_a_fresh_installation_has_no_fault_and_is_not_changed(project):
    for agent in (*HOSTS, "director-mode"):
        project.install(agent)
    before = project.tree()
    done = loopjudge("doctor", "--json", cwd=project.root)
    assert {each["status"] for each in json.loads(done.stdout)["checks"]} == {"PASS"}
    assert (done.returncode, project.tree()) == (0, before)


@pytest.mark.parametrize(
    ("agent", "name", "content", "expected"),
    [
        ("codex", CONFIG, "", "FAIL test_command: there is no test command"),
        ("codex", CONFIG, "checks.test = 'no-such-runner'", "FAIL test_command: `no-such-runner`"),
        ("codex", CONFIG, "checks.test = 'echo hello'", "FAIL runner: the runner of"),
        ("codex", CONFIG, "checks.test = 'echo all passed'", "WARN runner: the runner of"),
        ("codex", "app.py", "import no_such_package", "WARN test_command: `"),
        ("codex", CONFIG, f"{CHECKS}types = 'no-such-checker'", "FAIL checks: `no-such-checker`"),
        ("codex", CONFIG, f"{CHECKS}types = 'exit 2'", "WARN checks: `exit 2` already fails"),
        ("codex", CONFIG, "[rul]", "FAIL config:"),
        ("codex", OURS + "stop", "", "FAIL stop_file:"),
        ("codex", OURS + "state/stop", "", "FAIL stop_file:"),
        ("codex", OURS + "state/checkpoint.json", "{", "FAIL checkpoint:"),
        ("codex", OURS + "work/watch.pid", "12345", "FAIL watcher: the watcher (process 12345)"),
        ("codex", OURS + "history/runs/1.jsonl", "?\n", "FAIL journal:"),
        ("codex", ".codex/hooks.json", "{}", "FAIL codex: our hook is gone"),
        ("codex", ".codex/hooks.json", "{", "FAIL codex:"),
        ("claude", ".claude/settings.json", {"disableAllHooks": True}, "FAIL claude: Claude Code"),
        ("director-mode", ".claude/agents/completion-judge.md", "theirs", "FAIL director-mode:"),
    ],
)
@pytest.mark.needs_sandbox
def test_each_fault_is_named_alone(project, agent, name, content, expected):
    project.install(agent)
    project.write(name, content)
    (found,) = troubles(project)
    assert found.startswith(expected)


@pytest.mark.parametrize(
    ("agent", "fields", "expected"),
    [
        ("gemini", {"timeout": 60_000}, "time limit"),
        ("cursor", {"loop_limit": 5}, "cap of 5"),
        ("codex", {"command": "'/gone/my env/python' -m loopjudge hook codex"}, "my env/python"),
    ],
)
@pytest.mark.needs_sandbox
def test_installing_again_mends_a_faulty_hook(project, agent, fields, expected):
    project.install(agent)
    project.edit_handler(agent, **fields)
    (found,) = troubles(project)
    assert expected in found
    project.install(agent)
    assert troubles(project) == []


@pytest.mark.parametrize(
    ("variables", "rounds", "faults"),
    [({}, 9, 0), ({}, 10, 1), ({CAP_VARIABLE: "0"}, 99, 0), ({CAP_VARIABLE: "50"}, 99, 1)],
)
@pytest.mark.needs_sandbox
def test_claudes_cap_is_compared_with_the_runs(project, variables, rounds, faults):
    project.install("claude")
    project.write(CLAUDE, project.settings("claude") | {"env": variables})
    project.start(max_iterations=rounds)
    assert ["holds in a row" in found for found in troubles(project)] == [True] * faults


@pytest.mark.needs_sandbox
def test_a_config_change_that_a_stash_would_take_is_found(project):
    project.write(CONFIG, "")
    project.commit()
    assert "Commit" in project.install("director-mode").next[0]
    assert "would take .self-evolving-loop/config.toml" in troubles(project)[0]
    git(project.root, "commit", "-qam", "test command")
    assert troubles(project) == []


def test_a_fault_exits_with_1_and_a_repair(project):
    done = loopjudge("doctor", cwd=project.root)
    assert done.returncode == 1
    assert 'Repair: run `loopjudge init --test "pytest"`' in done.stdout
    assert not project.paths.folder.exists()


@pytest.mark.needs_sandbox
def test_a_limit_without_room_for_proof_seconds_is_only_a_warning(project):
    project.install("claude")
    project.write(CONFIG, project.text(CONFIG).replace("# proof_seconds", "proof_seconds"))
    found = [each for each in diagnose(project.paths, print) if each.status != "PASS"]
    assert [(each.status, "proof_seconds" in each.reason) for each in found] == [("WARN", True)]
    project.install("claude")
    assert project.handler("claude")["timeout"] == 1800 + 120
    assert {each.status for each in diagnose(project.paths, print)} == {"PASS"}


@pytest.mark.parametrize(("ours", "faults"), [("", 1), ("[features]\nhooks = true", 0)])
@pytest.mark.needs_sandbox
def test_codexs_switch_is_seen_in_the_project_and_at_home(project, tmp_path, ours, faults):
    project.install("codex")
    (tmp_path / "config.toml").write_text("[features]\nhooks = false\n")
    project.write(".codex/config.toml", ours)
    done = loopjudge("doctor", cwd=project.root, env={"CODEX_HOME": str(tmp_path)})
    assert (done.returncode, done.stdout.count("Codex runs no hooks")) == (faults, faults)
