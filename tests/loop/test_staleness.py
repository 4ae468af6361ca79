"""Without `[checks]`, a green report is no evidence about files that changed after its tests."""

import json
import os
import time

import pytest

import loopjudge
from tests.real_project import Project

FILES = {"src/app.py": "x = 1\n", "src/old.py": "", "tests/data.csv": "1\n", "README.md": "A\n"}


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


@pytest.fixture(params=["git", "plain"])
def project(tmp_path, request):
    """Its tests ran a minute ago, on files that are older."""
    project = Project(tmp_path)
    project.write(FILES)
    for name in [*FILES, "src"]:
        aged(tmp_path / name, 100)
    if request.param == "git":
        project.commit()
        aged(tmp_path / ".git/index", 90)
    project.log.write_text("===== 3 passed in 0.01s =====\n")
    aged(project.log, 60)
    return project


def decide(project, score=100):
    report = {
        "timestamp": time.time(),
        "score": score,
        "evidence_source": "actual_execution",
        "test_exit_code": 0,
    }
    project.log.with_name("validation.json").write_text(json.dumps(report))
    result = loopjudge.decide(project.root)
    return result.blocked[0].reason if isinstance(result, loopjudge.Blocked) else result.decision


@pytest.mark.parametrize("name", ["src/app.py", "src/new.js", "src/query.sql", "tests/data.csv"])
def test_a_later_edit_blocks_until_the_tests_are_run_again(project, name):
    project.write({name: "2\n"})
    assert decide(project).startswith(f"{name} was changed after")
    aged(project.log, 0)
    assert decide(project) == "SHIP"


def test_committing_the_edit_does_not_hide_it(project):
    project.write({"src/app.py": "x = 2\n"})
    project.commit()
    assert decide(project).startswith("src/app.py")


@pytest.mark.parametrize("project", ["git"], indirect=True)
@pytest.mark.parametrize("is_staged", [False, True])
def test_a_later_removal_blocks(project, is_staged):
    time.sleep(0.05)  # File times advance in ticks.
    project.write({"src/old.py": None})
    if is_staged:
        project.git("add", "src")
    assert decide(project).startswith("src/old.py")


@pytest.mark.parametrize(
    ("name", "age"),
    [
        ("README.md", 0),
        ("progress.txt", 0),
        ("docs/conf.py", 0),
        ("tests/README.md", 0),
        ("src/app.py", 59),
        ("src/app.py", -3600),
    ],
)
def test_docs_notes_and_other_clocks_do_not_block(project, name, age):
    project.write({name: "2\n"})
    aged(project.root / name, age)
    project.commit()
    assert decide(project) == "SHIP"


def test_a_report_that_would_not_ship_is_judged(project):
    project.write({"src/app.py": "x = 2\n"})
    assert decide(project, score=40) == "FIX"
