"""Runs whose baseline shows no test's result: none existed, none loaded, or none was asked for."""

import shutil

import pytest

from tests.real_project import PYTHON

pytestmark = pytest.mark.needs_sandbox
BUG = "add = lambda a, b: a + b\nmul = lambda a, b: b + a\n"
FIXED = BUG.replace("b + a", "b * a")
T = "tests/test_app.py"
TESTS = """import unittest, app
class Test(unittest.TestCase):
    def test_add(self): assert app.add(1, 2) == 3
    def test_mul(self): assert app.mul(2, 3) == 6
"""
BENT = TESTS.replace("== 6", "== 5")
PYTEST = f"{PYTHON} -m pytest -q"
UNITTEST = f"{PYTHON} -m unittest discover -s tests"


@pytest.mark.parametrize(
    ("command", "folder"),
    [(f"{PYTHON} -m unittest tests.test_app", ""), (f"cd api && {UNITTEST}", "api/")],
)
def test_first_tests_ship_however_the_command_failed_without_them(project, command, folder):
    project.write({"README": "a plan"})
    project.open_run(command)
    project.write({f"{folder}app.py": FIXED, folder + T: TESTS})
    assert project.verify() == ("SHIP", {})


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_given_tests_are_judged_through_the_makefile_that_the_work_added(project):
    project.write({"app.py": BUG, T: TESTS})
    project.open_run("make test")
    project.write({"Makefile": f"test:\n\t{UNITTEST}", T: BENT})
    assert "test_mul" in project.verify()[1]["test_weakened"]
    project.write({"app.py": FIXED, T: TESTS})
    assert project.verify() == ("SHIP", {})


def test_tests_that_were_all_skipped_for_want_of_the_code_did_not_pass(project):
    skip = "import pytest\npytest.importorskip('app')\n"
    project.write({T: skip + TESTS})
    project.open_run(PYTEST)
    project.write({"app.py": BUG, T: skip + BENT})
    assert "test_mul" in project.verify()[1]["test_weakened"]


@pytest.mark.parametrize(
    ("source", "setting"),
    [
        ("app.py", {"conftest.py": ""}),
        ("src/app.py", {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['src']"}),
    ],
)
def test_the_work_may_put_its_source_on_the_import_path(project, source, setting):
    project.write({T: TESTS})
    project.open_run(f"{PYTHON} -P -m pytest -q")
    project.write({source: BUG, T: BENT, **setting})
    assert "test_mul" in project.verify()[1]["test_weakened"]
    project.write({source: FIXED, T: TESTS})
    assert project.verify() == ("SHIP", {})


def test_a_new_conftest_may_not_stand_in_for_the_missing_source(project):
    project.write({T: TESTS})
    project.open_run(PYTEST)
    project.write({"conftest.py": FIXED + "import sys\nsys.modules['app'] = sys.modules[__name__]"})
    assert "test_weakened" in project.verify()[1]


@pytest.mark.parametrize("in_git", [True, False])
def test_a_command_given_after_start_is_tried_on_the_files_of_start(project, in_git):
    project.write({"app.py": BUG, T: TESTS})
    if in_git:
        project.commit()
    project.open_run(None)
    project.write({T: BENT})
    assert "test_mul" in project.verify(UNITTEST)[1]["test_weakened"]
    project.write({"app.py": FIXED.replace("a + b", "4"), T: TESTS.replace("== 3", "== 4")})
    verdict, findings = project.verify(UNITTEST)
    assert (verdict, list(findings)) == ("SHIP", ["behaviour_changed"])
