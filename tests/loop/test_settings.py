"""config.toml and the jq filters."""

import re

import pytest

from loopjudge import LoopjudgeError
from loopjudge.config import Config, parse_config
from loopjudge.loop.commands.init import render_config
from tests.loop_project import ABSENT


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[rule]\nship_scor = 1", "did you mean `ship_score`"),
        ("[rules]", "did you mean `rule`"),
        ("max_iterations = 3", "did you mean `rule.max_iterations`"),
        ("[rule]\nship_score = '80'", "rule.ship_score"),
        ("[rule]\nship_score = nan", "rule.ship_score"),
        ("[rule]\nmax_blocked = 0", "rule.max_blocked"),
        ("[checks]\ntest = ''", "checks.test"),
        ("[rule", "not valid TOML"),
    ],
)
def test_a_bad_configuration_names_file_and_cause(project, text, said):
    project.write("config.toml", text)
    with pytest.raises(LoopjudgeError, match=rf"config\.toml.*{re.escape(said)}"):
        project.judge()
    project.write("config.toml", "")
    assert project.decide() == "SHIP"


def test_an_error_leaves_no_old_ship_to_answer_a_new_report(project):
    project.judge()
    project.write("config.toml", "[rule")
    with pytest.raises(LoopjudgeError):
        project.play("a")
    assert project.decision is None


def test_the_template_shows_the_real_defaults():
    config = parse_config(
        re.sub(r"(?m)^# (\w+ = |\[\w+\])", r"\1", render_config({"test": 'a "b" \\'})), "template"
    )
    rule = config.rule.model_copy(update={"max_minutes": None})  # It has no default.
    assert (rule, config.gate) == (Config().rule, Config().gate)
    assert config.checks["test"] == 'a "b" \\'


@pytest.mark.parametrize(
    ("setting", "fields", "verdict"),
    [
        ("report = '{score: .total} + .'", {"score": ABSENT, "total": 90}, "SHIP"),
        ("ship_only_if = '.lint == 0'", {"lint": 0}, "SHIP"),
        ("ship_only_if = '.lint == 0'", {"lint": 2}, "FIX"),
        ("ship_only_if = 'true'", {"score": 10}, "FIX"),
        ("abort_if = '.cost > 20'", {"cost": 21}, "ABORT"),
        ("abort_if = '.cost > 20'", {"cost": 20}, "SHIP"),
        ("abort_if = '.cost'", {"cost": 20}, "BLOCKED"),
        ("ship_only_if = 'empty'", {}, "BLOCKED"),
        ("ship_only_if = 'true, false'", {}, "BLOCKED"),
        ("report = '.score'", {}, "BLOCKED"),
        ("report = '.['", {}, "BLOCKED"),
    ],
)
def test_filters(project, setting, fields, verdict):
    project.write("config.toml", f"[jq]\n{setting}")
    assert project.judge(**fields) == verdict


def test_work_resumes_once_a_broken_filter_is_fixed(project):
    project.write("config.toml", "[jq]\nabort_if = 'def f: f; f'")
    assert (project.judge(), project.failed_checks) == ("BLOCKED", ["jq"])
    project.write("config.toml", "[jq]\nabort_if = 'false'")
    assert project.decide() == "SHIP"


def test_a_junit_glob_that_the_run_did_not_write_is_named(project):
    project.write("config.toml", '[checks]\ntest = "echo PASS"\n[evidence]\njunit = "out/*.xml"')
    assert project.judge() == "FIX"
    assert "wrote no file that matches [evidence] junit (`out/*.xml`)" in project.result.reasoning
