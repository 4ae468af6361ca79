"""The manual, the schemas and the help say what the code does."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest

from loopjudge.cli.app import COMMANDS, EVALUATORS
from loopjudge.config import Config, read_config
from loopjudge.loop.store.journal import read_records
from tests.generated import ROOT, generate
from tests.loop_project import ABSENT, Project, pytest_log, stamp
from tests.support import ENV, loopjudge, require_fit, wait_for

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))


def test_generated_files_are_up_to_date():
    made = generate()
    stale = [path for path, text in made.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `make schemas`"
    assert set((ROOT / "schemas").rglob("*.json")) <= set(made)


def test_real_files_fit_their_schemas(tmp_path):
    project = Project(tmp_path)
    project.judge(ABSENT)
    require_fit("blocked", project.result.model_dump(mode="json"))
    project.play("a")
    for name in (
        "reports/validation",
        "reports/decision",
        "reports/evidence-log",
        "state/checkpoint",
    ):
        require_fit(Path(name).name, json.loads(project.read(f"{name}.json")))
    require_fit("decision-log-line", json.loads(project.read("history/decision-log.jsonl")))
    assert project.run("verify", "--", "echo FAIL").returncode == 10
    require_fit("validation", json.loads(project.read("reports/validation.json")))
    for line in project.read("history/runs/1.jsonl").splitlines():
        require_fit("journal-line", json.loads(line))
    with pytest.raises(jsonschema.ValidationError):
        require_fit("validation", {"score": 101})


CART = """import unittest


class Cart(unittest.TestCase):
    def test_total(self):
        self.assertEqual(2 + 2, 4)

    def test_discount(self):
        self.assertEqual(10 - 1, 8)
"""


@pytest.mark.skipif(os.name == "nt", reason="the example needs a POSIX shell")
def test_the_readmes_first_screen(tmp_path):
    (tmp_path / "test_cart.py").write_text(CART)
    lines = blocks("README.md", "console")[0].splitlines()
    (init, watch, save), said = [line[2:] for line in lines[:3]], [line[9:] for line in lines[3:]]
    env = ENV | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{ENV['PATH']}"}
    subprocess.run(init, shell=True, cwd=tmp_path, env=env, check=True)
    words = shlex.split(watch.removesuffix("&"))
    with subprocess.Popen(
        words, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True
    ) as watcher:
        try:
            assert "watching" in watcher.stdout.readline()
            subprocess.run(save, shell=True, cwd=tmp_path, check=True)
            wait_for((tmp_path / ".self-evolving-loop/state/phase.txt").exists)
            assert [watcher.stdout.readline()[9:-1] for _ in said] == said
        finally:
            watcher.terminate()
    assert loopjudge("verify", cwd=tmp_path, env=env).returncode in (10, 11)


def test_the_manuals_report_decision_and_python(tmp_path, capsys):
    project = Project(tmp_path)
    report, decision = map(json.loads, blocks("docs/reference/files.md", "json"))
    require_fit("decision", decision)
    project.write("reports/test-output.txt", pytest_log())
    project.write("reports/validation.json", report | {"timestamp": stamp()})
    assert project.decide() == "SHIP"
    project.report_failing("a")
    exec(
        blocks("docs/reference/commands.md", "python")[0].replace(
            "path/to/project", tmp_path.as_posix()
        )
    )
    assert "test_a: assert 1 == 2" in capsys.readouterr().out


EVALUATORS_TABLES = ("grader", "app", "ticket")


@pytest.mark.parametrize("table", [n for n in Config.model_fields if n not in EVALUATORS_TABLES])
def test_every_setting_is_on_the_settings_page_with_its_default(table):
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    section = page.split(f"\n## `[{table}]`\n")[1].split("\n## ")[0]
    shown = {}
    for key, default in re.findall(r"(?m)^\| `(\w+)` \| (\S+) \|", section):
        shown[key] = None if default == "none" else json.loads(default.strip("`"))
    assert shown == Config().model_dump()[table]


@pytest.mark.parametrize("table", EVALUATORS_TABLES)
def test_every_setting_of_an_evaluator_is_on_its_own_page(table):
    page = f"evaluators/{table}.md"
    assert f"[`[{table}]`]({page}" in (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    shown = tomllib.loads(blocks(f"docs/{page}", "toml")[0])[table]
    assert set(shown) == set(Config().model_dump()[table])


def test_the_architecture_names_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", page)) - {"loopjudge/"}
    assert [path for path in paths if not (ROOT / "loopjudge" / path).exists()] == []


def test_the_manuals_jq_filters(tmp_path):
    filters = blocks("docs/settings.md", "toml")[-1]
    project = Project(tmp_path)
    project.write("config.toml", filters)
    theirs = {"score": ABSENT, "total": 90, "dimensions": {"quality": {"lint_errors": 0}}}
    assert [project.judge(**theirs, cost_usd=cost) for cost in (20, 21)] == ["SHIP", "ABORT"]
    assert read_config(ROOT).checks["test"] == "make test"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", linked.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", ["", "eval", *COMMANDS, *(f"eval {name}" for name in EVALUATORS)])
def test_every_help_has_an_example(name):
    done = loopjudge(*name.split(), "--help")
    assert re.search(rf"(?s)Examples?:.*loopjudge {name}", done.stdout)


def test_what_format_1_stored_still_opens(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / ".self-evolving-loop")
    project = Project(tmp_path)
    config = read_config(tmp_path)
    assert (config.rule.ship_score, config.evidence.protect) == (85, ["golden/**"])
    assert loopjudge("history", "--replay", cwd=tmp_path).returncode == 0
    status = json.loads(loopjudge("status", "--json", cwd=tmp_path).stdout)
    assert (status["run"], status["round"], status["decision"]["cause"]) == (2, 2, "override")
    assert (project.play("a"), project.result.round) == ("EVOLVE", 3)
    assert project.result.findings == []
    formats = [
        record.format
        for record in read_records(project.loop / "history/runs/2.jsonl")
        if record.kind == "judged"
    ]
    assert formats == [1, 1, 1, 3]
    assert loopjudge("history", "--replay", cwd=tmp_path).returncode == 0


def test_what_format_2_stored_still_opens(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/format-2", tmp_path / ".self-evolving-loop")
    config = read_config(tmp_path)
    assert (config.task.file, config.findings) == ("plan.md", {"unproven_change": "bar"})
    replay = loopjudge("history", "--replay", cwd=tmp_path)
    assert (replay.returncode, "7 verdicts" in replay.stdout) == (0, True)
    runs = json.loads(loopjudge("history", "--all", "--json", cwd=tmp_path).stdout)["runs"]
    assert [(run["task"], run["state"], run["rounds"]) for run in runs[::2]] == [
        ("Add tax", "shipped", 4),
        ("Add vat", "paused", 1),
    ]
    first = json.loads(loopjudge("history", "--run", 1, "--json", cwd=tmp_path).stdout)
    assert first["rounds"][-1]["proof"]["functions_checked"] == 1
