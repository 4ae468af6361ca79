"""The manual's examples of checks, findings and the sandbox, run as they are printed."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from loopjudge.project.classify.protected import Protection
from tests.examine.shop import CART, PYTEST, TAX, TAX_TEST, add, decision, judged, lay_out
from tests.real_project import PYTHON
from tests.support import ENV, LOOPJUDGE

ROOT = Path(__file__).parents[2]
CONFIG = ".self-evolving-loop/config.toml"
TEST = "from app import mul\ndef test_mul(): assert mul(2, 3) == 6\n"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the examples need a POSIX shell")


def read(page):
    return (ROOT / page).read_text("utf-8")


def example(page, language, word):
    blocks = re.findall(rf"(?s)```{language}\n(.*?)```", read(page))
    [block] = [text for text in blocks if word in text]
    return block


def run(script, folder, tools, **variables):
    """`ruff` stands for any linter."""
    programs = {"loopjudge": shlex.join(LOOPJUDGE), "python": PYTHON, "ruff": "true"}
    for name, program in (programs | {"pytest": f"{PYTHON} -m pytest"}).items():
        (tools / name).write_text(f'#!/bin/sh\nexec {program} "$@"\n')
        (tools / name).chmod(0o755)
    variables |= {
        "PATH": f"{tools}{os.pathsep}{ENV['PATH']}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    return subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=ENV | variables, capture_output=True, text=True
    )


@pytest.fixture
def app(project):
    project.write({"app.py": "mul = lambda a, b: a + b\n", "test_app.py": TEST})
    project.commit()
    return project


@pytest.mark.needs_sandbox
def test_the_first_settings_refuse_a_test_that_was_edited_to_pass(app, tmp_path):
    app.replace("test_app.py", "6", "5")
    app.write({CONFIG: example("docs/settings.md", "toml", "ruff check")})
    done = run("loopjudge verify", app.root, tmp_path)
    assert done.returncode == 10, done.stderr
    findings = json.loads(app.log.with_name("decision.json").read_text())["findings"]
    assert [found["kind"] for found in findings] == ["test_weakened"]


@pytest.mark.needs_sandbox
def test_the_findings_page_shows_a_real_finding_and_how_to_get_past_it(project, tmp_path):
    page = "docs/findings.md"
    suite = (
        "import unittest, cart\nclass T(unittest.TestCase):\n    def test_a(self): cart.total([])\n"
    )
    project.write({"cart.py": CART.split("\n\n\n")[0], "test_cart.py": suite})
    project.open_run(f"{PYTHON} -m unittest")
    project.replace("cart.py", "sum(prices)", "sum(prices)\n" + TAX.replace("tax", "discount"))
    weak_test = "    def test_b(self): self.assertTrue(cart.discount(10))\n"
    project.write({"test_cart.py": suite + weak_test})
    command, _, shown = example(page, "console", "verify").removeprefix("$ ").partition("\n")
    done = run(command, project.root, tmp_path)
    assert (done.returncode, done.stdout) == (10, shown)
    for word in ("override", "--allow"):
        assert run(example(page, "sh", word), project.root, tmp_path).returncode == 0


@pytest.mark.needs_sandbox
def test_the_findings_page_turns_a_note_into_a_bar(project):
    lay_out(project, more=example("docs/findings.md", "toml", "[findings]"))
    project.write({"shop/cart.py": CART.replace("sum(prices)", "sum(list(prices))")})
    assert judged(project) == "FIX unproven_change!"


@pytest.mark.parametrize("machine", ["bare"], indirect=True)
def test_the_sandbox_page_cures_a_machine_that_has_none(project, machine, tmp_path):
    lay_out(project)
    add(project, TAX, TAX_TEST)
    doctor = run(example("docs/sandbox.md", "sh", "doctor"), project.root, tmp_path)
    assert "FAIL  sandbox" in doctor.stdout
    assert judged(project) == "ABORT change_not_examined!"
    cure = example("docs/sandbox.md", "toml", "required")
    project.write({CONFIG: f"{(project.root / CONFIG).read_text()}\n{cure}"})
    assert judged(project) == "SHIP"


def test_the_changelogs_settings_for_the_earlier_verdicts_run_no_probe(project, tmp_path):
    lay_out(project, more=example("CHANGELOG.md", "toml", "stub"), command=f"echo ran; {PYTEST}")
    add(
        project, "\n\ndef tax(amount):\n    raise NotImplementedError\n" + TAX.replace("tax", "vat")
    )
    done = run("loopjudge verify", project.root, tmp_path)
    assert (done.returncode, decision(project)["findings"]) == (0, [])
    # Each run of the tests is announced, with its command.
    assert done.stderr.count("echo ran") == 1


@pytest.mark.needs_sandbox
def test_the_study_of_commits_runs(app, tmp_path):
    for old, new in (("+", "*"), ("a * b", "b * a")):
        app.replace("app.py", old, new)
        app.commit()
    script = example("docs/tried.md", "sh", "commits.py").replace("HEAD~12", "HEAD~1")
    script = script.replace("TEST COMMAND", "pytest").replace("INSTALL COMMAND", "true")
    done = run(script.replace("CLONE", shlex.quote(str(app.root))), ROOT, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "SHIP" in done.stdout


def test_the_files_called_protected_are_so_until_lifted():
    page = read("docs/reference/examination.md")
    rows = re.findall(r"(?m)^\| (?:Tests, fixtures|What configures|Only the test).*", page)
    names = re.findall(r"`(.*?)`", "".join(rows))
    paths = [name.replace("*", "a") + "a" * name.endswith("/") for name in names]
    lifted = tomllib.loads(re.findall(r"`(protect = .*?)`", page)[0])["protect"]
    protection = Protection("", lifted, [], str)
    assert len(rows) == 3
    assert [p for p in paths if not (protection.covers(p) or protection.covers_settings(p))] == []
    assert (protection.covers("django/test/a.py"), protection.covers("a/test/a.py")) == (
        False,
        True,
    )
