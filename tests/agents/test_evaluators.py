"""`install bober`, `harness` and `skill-creator`, with the commands that they install."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from loopjudge.agents.install.evaluators import TOOLS
from loopjudge.agents.install.thin import command_in
from tests.agents.test_manual import run
from tests.evaluators.app.harness import Site, serving
from tests.support import ENV, loopjudge

REPOSITORY = Path(__file__).parents[2]
ORIGINAL = "Judge the work yourself.\r\n"


def with_tool(project, name):
    project.write(TOOLS[name].markers[0], "Read agents/judge.md" if "skill" in name else "{}")
    project.write(TOOLS[name].file, ORIGINAL)


def checkup(project, name):
    done = loopjudge("doctor", "--json", cwd=project.root)
    checks = json.loads(done.stdout)["checks"]
    return done.returncode, [(c["status"], c["reason"]) for c in checks if c["check"] == name]


def follow(root, name, **values):
    """Install, then run the command as the thin agent is told to."""
    assert loopjudge("install", name, "--dir", root).returncode == 0
    command = command_in((root / TOOLS[name].file).read_text("utf-8"))
    for placeholder, value in values.items():
        command = command.replace(placeholder, value)
    return subprocess.run(command, shell=True, cwd=root, env=ENV, capture_output=True, text=True)


@pytest.mark.parametrize("name", TOOLS)
@pytest.mark.parametrize("has_tool", [True, False])
def test_a_second_install_changes_nothing_and_uninstall_leaves_no_trace(project, name, has_tool):
    if has_tool:
        with_tool(project, name)
    before = project.tree()
    assert [each.path for each in project.install(name, None).changes] == [TOOLS[name].file]
    once = project.tree()
    assert (project.install(name, None).changes, project.tree()) == ([], once)
    project.uninstall(name)
    assert project.tree() == before


def test_uninstalling_one_leaves_the_others(project):
    before = project.tree()
    for name in ("bober", "director-mode", "harness"):
        project.install(name, "true" if name == "director-mode" else None)
    project.uninstall("director-mode")
    project.uninstall("harness")
    assert checkup(project, "bober")[1][0][0] == "PASS"
    project.uninstall("bober")
    assert project.tree() == before


def test_edits_to_a_thin_agent_are_kept_beside_the_original(project):
    with_tool(project, "bober")
    project.install("bober", None)
    file = TOOLS["bober"].file
    project.write(file, project.text(file) + "Reply in French.\n")
    project.uninstall("bober")
    assert (project.root / file).read_bytes() == ORIGINAL.encode()
    assert project.text(f"{file}.edited").endswith("Reply in French.\n")


@pytest.mark.parametrize("name", TOOLS)
def test_doctor_follows_a_tool_through_install_and_update(project, name):
    with_tool(project, name)
    assert "its own model agent" in checkup(project, name)[1][0][1]
    project.install(name, None)
    code, found = checkup(project, name)
    assert (code, found[0][0]) == (0, "PASS")
    project.write(TOOLS[name].file, "A newer original.\n")
    code, found = checkup(project, name)
    assert (code, "was overwritten" in found[0][1]) == (1, True)
    project.install(name, None)
    project.uninstall(name)
    assert project.text(TOOLS[name].file) == "A newer original.\n"


def test_doctor_sees_that_the_program_is_gone(project):
    project.install("harness", None)
    tool = TOOLS["harness"]
    project.write(tool.file, tool.render(f"{project.root.as_posix()}/gone eval app GROUP"))
    code, found = checkup(project, "harness")
    assert (code, "which is gone" in found[0][1]) == (1, True)


def test_a_missing_grader_is_named_until_there_is_one(project):
    with_tool(project, "bober")
    assert any("[grader]" in step for step in project.install("bober", None).next)
    assert [status for status, _ in checkup(project, "bober")[1]] == ["PASS", "WARN"]
    project.write(".self-evolving-loop/config.toml", '[grader]\ncommand = "./grade"\n')
    assert [status for status, _ in checkup(project, "bober")[1]] == ["PASS"]


def test_bobers_plugin_is_named_until_its_own_evaluator_is_denied(project):
    with_tool(project, "bober")
    project.write(".claude/settings.local.json", {"enabledPlugins": {"bober@agent-bober": True}})
    rule = "Agent(bober:bober-evaluator)"
    assert any(rule in step for step in project.install("bober", None).next)
    assert any("plugin" in reason for _, reason in checkup(project, "bober")[1])
    project.write(".claude/settings.json", {"permissions": {"deny": [rule]}})
    assert not any("plugin" in reason for _, reason in checkup(project, "bober")[1])


def test_install_finds_the_tools_project_from_a_folder_in_it(project):
    with_tool(project, "harness")
    assert loopjudge("install", "harness", cwd=project.root / "docs").returncode == 0
    assert command_in(project.text(TOOLS["harness"].file)).endswith("eval app GROUP")
    assert loopjudge("uninstall", "harness", cwd=project.root / "docs").returncode == 0
    assert (project.root / TOOLS["harness"].file).read_bytes() == ORIGINAL.encode()


@pytest.mark.parametrize("option", ["--auto", "--test=true", "--task=a.md", "--allow=stub"])
def test_an_option_of_the_loop_is_refused_and_nothing_changes(project, option):
    before = project.tree()
    done = loopjudge("install", "bober", option, cwd=project.root)
    assert (done.returncode, option.partition("=")[0] in done.stderr) == (1, True)
    assert project.tree() == before


def test_installing_the_thin_agent_is_not_a_sprints_work(project):
    shutil.copytree(REPOSITORY / "examples/sprint", project.root, dirs_exist_ok=True)
    project.commit()
    assert loopjudge("start", cwd=project.root).returncode == 0
    done = follow(project.root, "bober", CONTRACT_ID="sprint-spec-20260502-csv-export-1")
    assert (done.returncode, "No file has changed" in done.stdout) == (10, True)


def test_a_skill_creator_without_a_judge_gets_the_line_that_the_manual_gives(project):
    line = project.install("skill-creator", None).next[0].partition("CLAUDE.md: ")[2]
    manual = " ".join((REPOSITORY / "docs/evaluators/skill.md").read_text("utf-8").split())
    assert line
    assert line in manual
    project.write("CLAUDE.md", line)
    assert [status for status, _ in checkup(project, "skill-creator")[1]] == ["PASS"]


@pytest.mark.skipif(not shutil.which("python3"), reason="the example runs `python3`")
def test_bobers_thin_agent_gets_the_result_that_the_orchestrator_expects(tmp_path):
    root = shutil.copytree(REPOSITORY / "examples/sprint", tmp_path / "my project")
    done = follow(root, "bober", CONTRACT_ID="sprint-spec-20260502-csv-export-1")
    assert (done.returncode, json.loads(done.stdout)["overallResult"]) == (0, "pass")


def test_the_harnesss_thin_skill_gets_a_report(tmp_path):
    with serving() as app:
        site = Site(tmp_path, app)
        assert follow(tmp_path, "harness", GROUP="A").returncode == 0
    assert "\nVERDICT: PASS\n" in site.read("specs/reviews/evaluator-report.md")


def test_skill_creators_thin_judge_gets_a_decision(tmp_path):
    root = shutil.copytree(REPOSITORY / "examples/skill", tmp_path / "project")
    done = follow(root, "skill-creator", ITERATION="dates-workspace/iteration-2")
    assert (done.returncode, json.loads(done.stdout)["decision"]) == (10, "continue")


@pytest.mark.skipif(not shutil.which("sh"), reason="the examples need a POSIX shell")
@pytest.mark.parametrize(
    ("page", "name"), [("sprint", "bober"), ("app", "harness"), ("skill", "skill-creator")]
)
def test_each_manual_page_opens_with_commands_that_work(project, page, name):
    with_tool(project, name)
    manual = (REPOSITORY / f"docs/evaluators/{page}.md").read_text("utf-8")
    done = run(project, re.search(r"```\w+\n(.*?)```", manual, re.DOTALL)[1])
    assert (done.returncode, f"PASS  {name}:" in done.stdout) == (0, True)
