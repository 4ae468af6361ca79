import json
import shlex
import shutil
import sys

import pytest

from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.hosts.claude import CAP_VARIABLE
from loopjudge.agents.install import shell
from loopjudge.config import read_config
from loopjudge.errors import InputError
from tests.support import git, loopjudge

CONFIG = ".self-evolving-loop/config.toml"
CLAUDE = HOSTS["claude"].settings


def theirs(agent):
    handler = {"command": "./notify.sh"}
    entry = handler if agent == "cursor" else {"hooks": [{"type": "command", **handler}]}
    return {"version": 1, "theme": "sépia", "hooks": {HOSTS[agent].event: [entry], "Other": []}}


@pytest.mark.parametrize("agent", [*HOSTS, "director-mode"])
def test_a_second_install_changes_nothing_and_uninstall_leaves_no_trace(project, agent):
    before = project.tree()
    assert project.install(agent).changes
    once = project.tree()
    assert (project.install(agent).changes, project.tree()) == ([], once)
    project.uninstall(agent)
    assert project.tree() == before
    assert (project.uninstall(agent).changes, project.tree()) == ([], before)


@pytest.mark.parametrize("agent", HOSTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_their_settings_are_kept_and_come_back_byte_for_byte(project, agent, encoding):
    text = json.dumps(theirs(agent), indent="\t", separators=(" ,", " : ")).replace("\n", "\r\n")
    project.write(HOSTS[agent].settings, text.encode(encoding))
    before = project.tree()
    project.install(agent)
    merged = project.settings(agent)
    merged["hooks"][HOSTS[agent].event].pop()
    for event in HOSTS[agent].clear_events:
        del merged["hooks"][event]
    merged.pop("env", None)
    merged.pop("permissions", None)
    assert merged == theirs(agent)
    project.uninstall(agent)
    assert project.tree() == before


@pytest.mark.parametrize("agent", HOSTS)
@pytest.mark.parametrize("reinstalled", [False, True])
def test_later_edits_outlast_uninstall(project, agent, reinstalled):
    project.write(HOSTS[agent].settings, theirs(agent))
    project.install(agent)
    project.write(HOSTS[agent].settings, project.settings(agent) | {"model": "large"})
    if reinstalled:
        project.edit_handler(agent, timeout=1)
        assert project.install(agent).changes
    project.uninstall(agent)
    assert project.settings(agent) == theirs(agent) | {"model": "large"}


@pytest.mark.parametrize(
    "content", ['{"hooks": ', "// mine\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}']
)
def test_unreadable_settings_are_left_alone(project, content):
    project.write(CLAUDE, content)
    before = project.tree()
    with pytest.raises(InputError, match=r"settings\.local\.json.*left alone") as refusal:
        project.install("claude")
    assert ("plain JSON" in str(refusal.value)) == (content in ('{"hooks": ', "// mine\n{}"))
    assert project.tree() == before


def test_the_time_limit_covers_every_run_of_the_checks(project):
    project.write(CONFIG, "[evidence]\ntimeout_seconds = 1000\n")
    for agent in HOSTS:
        project.install(agent)
    limits = [project.handler(agent)["timeout"] for agent in HOSTS]
    assert limits == [3180, 3180, 3_180_000, 3180]
    assert project.handler("cursor")["loop_limit"] is None


def test_a_cap_that_the_user_chose_stays(project):
    project.write(".claude/settings.json", {"env": {CAP_VARIABLE: "3"}})
    project.install("claude")
    assert "env" not in project.settings("claude")


def test_a_hook_in_the_teams_settings_is_not_doubled(project):
    entry = {"hooks": [{"type": "command", "command": "loopjudge hook claude"}]}
    project.write(".claude/settings.json", {"hooks": {"Stop": [entry]}})
    assert ".claude/settings.json" in project.install("claude").next[0]
    assert not (project.root / CLAUDE).exists()


@pytest.mark.parametrize(
    "config",
    [
        "# mine\r\n[rule]\r\nship_score = 90\r\n",
        "[checks]  # mine\nlint = 'true'\n[rule]\nship_score = 90",
        "# mine\nchecks = {test = 'old'}\nrule.ship_score = 90\n",
        "# mine\nchecks.lint = 'true'\nrule.ship_score = 90\n",
    ],
)
def test_the_test_command_joins_an_existing_config(project, config):
    project.write(CONFIG, config)
    before = project.tree()
    project.install("codex", 'echo "a\\b"')
    read = read_config(project.root)
    assert (read.checks["test"], read.rule.ship_score) == ('echo "a\\b"', 90)
    assert "# mine" in project.text(CONFIG)
    project.install("gemini", None)
    project.uninstall("codex")
    assert read_config(project.root) == read
    project.uninstall("gemini")
    assert project.tree() == before


def test_the_backup_outlasts_our_folder(project):
    project.write(CLAUDE, '{ "a" :1 }')
    project.install("claude")
    shutil.rmtree(project.paths.folder)
    project.uninstall("claude")
    assert project.text(CLAUDE) == '{ "a" :1 }'


def test_git_is_not_needed(project):
    shutil.rmtree(project.root / ".git")
    before = project.tree()
    project.install("claude")
    project.install("director-mode")
    project.uninstall("claude")
    project.uninstall("director-mode")
    assert project.tree() == before


def test_history_stays_and_stays_ignored(project):
    project.install("claude")
    project.start()
    assert "history" in project.uninstall("claude").next[0]
    assert project.paths.journal(1).exists()
    assert git(project.root, "status", "--porcelain") == ""


def test_install_says_what_changed_and_what_to_type(project):
    (project.root / "test_app.py").unlink()
    said = loopjudge("install", "codex", cwd=project.root).stdout
    for words in (".codex/hooks.json: added", "--test CMD", "/hooks", "loopjudge start"):
        assert words in said
    done = loopjudge("uninstall", "codex", "--jq", ".changes[0].change", cwd=project.root)
    assert done.stdout == "removed\n"
    assert loopjudge("install", "copilot", cwd=project.root).returncode == 2


def test_an_awkward_path_survives_each_shell(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/it's a $HOME/python")
    assert shlex.split(shell.render_command("hook", "codex"))[0] == sys.executable
    assert shell.render_for_windows([r"C:\py\python.exe", "-V"]) == "C:/py/python.exe -V"
    assert shell.render_for_windows([r"C:\it's a\python.exe", "-V"]) == (
        'powershell -NoProfile -Command "Set-Variable LASTEXITCODE 1; '
        "& 'C:/it''s a/python.exe' -V; exit (Get-Variable LASTEXITCODE -ValueOnly)\""
    )


def test_settings_with_an_invalid_byte_are_refused_and_nothing_is_changed(project):
    project.write(CLAUDE, '{"env": {"A": "café"}}'.encode("cp1252"))
    before = project.tree()
    with pytest.raises(InputError, match=r"local\.json: line 1: .*save the file as UTF-8"):
        project.install("claude")
    assert project.tree() == before


def test_a_config_with_an_invalid_byte_is_refused_only_if_it_must_be_edited(project):
    saved = '# café\n[checks]\ntest = "old"\n'.encode("cp1252")
    project.write(CONFIG, saved)
    before = project.tree()
    with pytest.raises(InputError, match=r"config\.toml: line 1: .*save the file as UTF-8"):
        project.install("claude", test="new")
    assert project.tree() == before
    project.install("claude", test="old")
    assert (project.root / CONFIG).read_bytes() == saved


def test_settings_keep_the_spelling_of_their_values(project):
    values = ['"Łódź 名前"'.encode(), b"1.50", b'"\\ud83d"']
    project.write(CLAUDE, b'{"env": {"A": %s, "B": %s, "C": %s}}' % tuple(values))
    path = project.root / CLAUDE
    project.install("claude")
    assert all(value in path.read_bytes() for value in [*values, b"hook claude"])
    path.write_bytes(path.read_bytes().replace(b'"A"', b'"edited"'))
    project.uninstall("claude")
    assert all(value in path.read_bytes() for value in values)
    assert b"hook claude" not in path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ends", [("\r\n", "\r\n"), ("\r\n", "\n")])
def test_a_new_test_command_changes_no_other_byte_of_the_config(project, encoding, ends):
    text = '# café{}[checks]{}test = "old"\r\n'.format(*ends)
    project.write(CONFIG, text.encode(encoding))
    project.install("claude", test="new")
    assert (project.root / CONFIG).read_bytes() == text.replace("old", "new").encode(encoding)


def test_an_edited_thin_agent_is_kept_byte_for_byte(project):
    name = ".claude/agents/completion-judge.md"
    project.install("director-mode")
    edited = (project.root / name).read_bytes() + "Łódź".encode() + b"\xff"
    project.write(name, edited)
    project.uninstall("director-mode")
    assert (project.root / f"{name}.edited").read_bytes() == edited
