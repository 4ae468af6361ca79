"""The examples of docs/evidence.md and docs/proof.md, run as they are printed."""

import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from loopjudge.project.classify.protected import Protection
from tests.real_project import PYTHON
from tests.support import ENV, LOOPJUDGE

ROOT = Path(__file__).parents[2]
PAGE = "".join((ROOT / f"docs/reference/{name}.md").read_text("utf-8") for name in ("checks", "examination"))
TEST = "from app import mul\ndef test_mul(): assert mul(2, 3) == 6\n"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the examples need a POSIX shell")


def example(language, word):
    [block] = [text for text in re.findall(rf"(?s)```{language}\n(.*?)```", PAGE) if word in text]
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


def test_the_first_settings_refuse_a_test_that_was_edited_to_pass(app, tmp_path):
    app.replace("test_app.py", "6", "5")
    app.write({".self-evolving-loop/config.toml": example("toml", "ruff check")})
    done = run("loopjudge verify", app.root, tmp_path)
    assert done.returncode == 10, done.stderr
    findings = json.loads(app.log.with_name("decision.json").read_text())["findings"]
    assert [found["kind"] for found in findings] == ["test_weakened"]


def test_the_study_of_commits_runs(app, tmp_path):
    for old, new in (("+", "*"), ("a * b", "b * a")):
        app.replace("app.py", old, new)
        app.commit()
    script = example("sh", "commits.py").replace("HEAD~12", "HEAD~1")
    script = script.replace("TEST COMMAND", "pytest").replace("INSTALL COMMAND", "true")
    done = run(script.replace("CLONE", shlex.quote(str(app.root))), ROOT, tmp_path)
    assert done.returncode == 0, done.stderr
    assert "SHIP" in done.stdout


def test_the_files_called_protected_are_so_until_lifted():
    rows = re.findall(r"(?m)^\| (?:Tests, fixtures|What configures|Only the test).*", PAGE)
    names = re.findall(r"`(.*?)`", "".join(rows))
    paths = [name.replace("*", "a") + "a" * name.endswith("/") for name in names]
    lifted = tomllib.loads(re.findall(r"`(protect = .*?)`", PAGE)[0])["protect"]
    protection = Protection("", lifted, [], str)
    assert len(rows) == 3
    assert [p for p in paths if not (protection.covers(p) or protection.covers_settings(p))] == []
    assert (protection.covers("django/test/a.py"), protection.covers("a/test/a.py")) == (
        False,
        True,
    )
