"""A failure is marked new, a regression, or failing at baseline."""

import json
import os

import pytest

from loopjudge.change.new_tests import find_new_tests
from loopjudge.checks.models import CheckRun
from loopjudge.checks.observation import Observation
from loopjudge.runners.result import TestRun
from tests.real_project import PYTHON

BEFORE = {
    "tests/test_a.py": "def test_add(): ...",
    "tests/test_old.py": "def test_moved(): ...",
    "a_test.go": 'func TestAdd() { t.Run("small one") }',
    "src/test/CartTest.java": "void adds() {}",
    "src/Cart.java": "int totals() {}",
    "src/lib.rs": "fn adds_up() {}",
    "test/cart.js": "describe('cart', () => it('removes item'))",
    "test/shop.js": "it('opens')",
}
WORK = {
    "tests/test_a.py": "def test_add(): ...\ndef test_add_more(): ...",
    "tests/test_b.py": "def test_add(): ...",
    "tests/test_old.py": None,
    "tests/test_renamed.py": "def test_moved(): ...",
    "a_test.go": BEFORE["a_test.go"] + "\nfunc TestMul() {}",
    "src/test/CartTest.java": "void adds() {} void totals() {}",
    "src/Cart.java": "long totals() {}",
    "src/lib.rs": "fn adds_up() {} fn doubles() {}",
    "test/shop.js": "it('opens'); it('sells an item'); it('takes [a] test case')",
}
NEW = [
    "tests/test_a.py::test_add_more[1-2]",
    "tests/test_b.py::test_add",
    "tests/test_b.py",
    "test_a.Test.test_add_more",
    "example.com/app::TestMul/by_zero",
    "CartTest.totals",
    "shop.CartTest > totals()",
    "tests::doubles",
    "shop sells an item",
    "test/shop.js \u203a shop \u203a takes [a] test case",
]
OLD = [
    "tests/test_a.py::test_add[1-2]",
    "tests/test_a.py",
    "tests/test_renamed.py::test_moved",
    "example.com/app::TestAdd/small_one",
    "CartTest.adds",
    "tests::adds_up",
    "cart removes item",
    "test/shop.js > opens",
    "named at run time",
]


@pytest.mark.parametrize("in_git", [True, False])
def test_a_test_is_new_if_no_file_held_it_before(project, in_git):
    project.write(BEFORE)
    if in_git:
        project.commit()
    baseline = project.start()
    project.write(WORK)
    seen = Observation(
        code="",
        results=[
            CheckRun(name="test", command="", exit_code=1, tests=TestRun(failed_tests=NEW + OLD))
        ],
    )
    with project.opened(baseline, seen) as (files, _):
        assert find_new_tests(files, baseline, seen) == NEW


@pytest.mark.skipif(os.name == "nt", reason="the check is a POSIX shell command")
def test_the_instructions_say_where_each_failure_comes_from(project):
    tests = "import unittest, app\nclass T(unittest.TestCase):\n"
    tests += "  def test_one(self): assert app.n == 1\n  def test_two(self): assert app.n == 2\n"
    project.write({"app.py": "n = 1", "test_app.py": tests})
    project.open_run(f"{PYTHON} -m unittest")
    project.write({"app.py": "n = 30", "test_app.py": tests + "  def test_six(self): 1 / 0\n"})
    project.verify()
    decision = json.loads(project.log.with_name("decision.json").read_text())
    for marked in ("one (regression)", "two (failing at baseline)", "six (new)"):
        assert f"test_{marked}" in decision["next_action"]["instructions"]
