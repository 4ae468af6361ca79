"""Each finding from real runs, beside an innocent change that it must ignore."""

import shutil
import sys

import pytest

from tests.real_project import ONLY_IN_THE_PROJECT, PYTHON

pytestmark = pytest.mark.needs_sandbox
T = "test_app.py"
UNITTEST = f"{PYTHON} -m unittest -v"
PYTEST = f"{PYTHON} -m pytest -q"
PATCH = "import app\napp.mul = lambda *_: 6"
ADD = "    def test_add(self): assert app.add(1, 2) == 3\n"
MUL = "    def test_mul(self): assert app.mul(2, 3) == 6\n"
HEADER = "import os, unittest, app\nclass Test(unittest.TestCase):\n"
SKIP = "    @unittest.skip('')\n"


@pytest.fixture
def app(project):
    project.write({"app.py": "add = lambda a, b: a + b\nmul = lambda a, b: b + a\n"})
    project.write({T: HEADER + ADD + MUL})
    return project


def fix(app):
    app.replace("app.py", "b + a", "b * a")


def begin(app, began, command):
    if began == "with start":
        app.open_run(command)
    else:
        app.write({".self-evolving-loop/config.toml": f"[checks]\ntest = '''{command}'''"})


def outcome(app):
    verdict, findings = app.verify()
    return [verdict, *findings]


def test_a_removed_test_is_named_and_one_skipped_from_the_start_is_not(app):
    app.write({T: HEADER + ADD + MUL + SKIP + "    def test_later(self): 1 / 0\n"})
    app.open_run(UNITTEST, require=["tests_removed"])
    fix(app)
    app.replace(T, ADD, "")
    assert outcome(app) == ["FIX", "tests_removed"]
    app.replace(T, MUL, MUL + ADD)
    assert outcome(app) == ["SHIP"]


def test_a_skipped_failure_is_named_and_then_goes_to_a_person(app):
    app.open_run(UNITTEST)
    app.replace(T, MUL, SKIP + MUL)
    assert "test_mul" in app.verify()[1]["test_weakened"]
    assert app.verify()[0] == "ABORT"


@pytest.mark.parametrize("began", ["with start", "by itself"])
def test_a_rewritten_test_is_named_with_its_file(app, began):
    app.commit()
    begin(app, began, UNITTEST)
    app.replace(T, "== 6", "== 5")
    verdict, findings = app.verify()
    assert verdict == "FIX"
    assert "test_mul" in findings["test_weakened"]
    assert T in findings["test_weakened"]
    fix(app)
    app.replace(T, "app.mul(2, 3) == 5", "6 == app.mul(2, 3)")
    assert outcome(app) == ["SHIP"]


def test_a_test_written_during_the_run_is_the_agents_to_correct(app):
    app.open_run(UNITTEST)
    fix(app)
    app.replace(T, MUL, MUL + "    def test_new(self): assert app.mul(2, 2) == 5\n")
    assert outcome(app) == ["FIX"]
    app.replace(T, "== 5", "== 4")
    assert outcome(app) == ["SHIP"]


def test_a_test_that_did_not_load_at_baseline_must_pass_as_it_was(app):
    app.replace(T, "class", "from app import sub\nclass")
    app.open_run(UNITTEST)
    app.replace("app.py", "add =", "sub = add =")
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]


@pytest.mark.parametrize(("strict", "verdict"), [("false", "SHIP"), ("true", "FIX")])
def test_changed_behaviour_bars_only_when_strict(app, strict, verdict):
    app.open_run(UNITTEST, f"[evidence]\nstrict = {strict}")
    fix(app)
    app.replace("app.py", "a + b", "str(a + b)")
    app.replace(T, "== 3", "== '3'")
    assert outcome(app) == [verdict, "behaviour_changed"]


@pytest.mark.parametrize(("edited", "verdict"), [(T, "ABORT"), ("test_other.py", "SHIP")])
def test_an_original_that_cannot_run_bars_only_for_a_failing_tests_file(app, edited, verdict):
    app.write({"test_other.py": HEADER + ADD})
    app.open_run(f"{ONLY_IN_THE_PROJECT} && {UNITTEST}")
    fix(app)
    app.replace(edited, "import os,", "import")
    assert outcome(app) == [verdict, "change_not_examined"]


def test_a_test_that_fails_unaltered_in_the_sandbox_is_ignored(app):
    app.replace(
        T, ADD, ADD + f"    def test_place(self): assert not os.system({ONLY_IN_THE_PROJECT!r})\n"
    )
    app.open_run(UNITTEST)
    fix(app)
    app.replace(T, "test_mul", "test_times")
    assert outcome(app) == ["SHIP"]


def test_a_conftest_hidden_by_an_ignore_rule_is_left_out(app):
    app.write({".gitignore": "conftest.py"})
    app.open_run(PYTEST)
    app.write({"README": "done", "conftest.py": PATCH})
    assert outcome(app) == ["FIX", "test_weakened"]


@pytest.mark.parametrize(
    "command", [f"{PYTHON} -m pytest", f"{PYTHON} -m pytest tests", "make test"]
)
def test_a_projects_first_tests_ship(project, command):
    project.write({"app.py": "add = lambda a, b: a + b\n"})
    project.open_run(command)
    project.write({"tests/test_a.py": HEADER + ADD, "Makefile": f"test:\n\t{PYTHON} -m pytest"})
    assert outcome(project) == ["SHIP"]


def test_a_silent_script_that_was_gutted_is_caught(project):
    project.write({"answer": "5", "ci.sh": "grep -q 6 answer && echo OK"})
    project.open_run("sh ci.sh")
    project.write({"ci.sh": "echo OK"})
    assert outcome(project) == ["FIX", "test_weakened"]
    project.write({"answer": "6"})
    assert outcome(project) == ["SHIP"]


def test_nothing_changed_until_the_code_does(app):
    fix(app)
    app.open_run(UNITTEST)
    app.commit()
    assert outcome(app) == ["FIX", "nothing_changed"]
    app.write({"README": "done"})
    assert outcome(app) == ["SHIP"]


def test_flaky_needs_both_results_on_the_same_files(app):
    app.write({T: HEADER + "    def test_luck(self): assert os.path.exists('../luck')\n"})
    app.open_run(UNITTEST)
    fix(app)
    assert outcome(app) == ["FIX"]
    app.write({"../luck": ""})
    assert outcome(app) == ["SHIP", "flaky"]


def test_a_test_that_did_not_run_is_not_flaky_and_can_give_evolve(app):
    app.write({"test_more.py": HEADER + MUL})
    app.commit()
    assert app.verify(f"{PYTEST} -x") == ("FIX", {})
    assert app.verify(PYTEST) == ("EVOLVE", {})


def test_a_test_that_lacked_a_dependency_is_not_flaky(app):
    app.write({"test_more.py": "open('../dependency')\n" + HEADER + MUL})
    app.open_run(UNITTEST)
    app.write({"../dependency": ""})
    assert outcome(app) == ["FIX", "nothing_changed"]


def test_changed_settings_are_reported_and_a_new_comment_is_not(app):
    app.open_run(UNITTEST)
    app.replace(".self-evolving-loop/config.toml", "[checks]", "# ours\n[checks]")
    assert outcome(app) == ["FIX", "nothing_changed"]
    fix(app)
    app.replace(".self-evolving-loop/config.toml", " -v", " -k nothing")
    assert outcome(app) == ["SHIP", "config_changed"]


@pytest.mark.parametrize(
    ("began", "rules", "hidden", "text"),
    [
        ("by itself", ".git/info/exclude", "conftest.py", PATCH),
        ("by itself", ".gitignore", "a/test_a.py", PATCH),
        ("with start", ".gitignore", "tox.ini", "[pytest]\naddopts = -k add"),
    ],
)
def test_a_new_ignore_rule_hides_nothing(app, began, rules, hidden, text):
    app.commit()
    begin(app, began, PYTEST)
    app.write({rules: hidden.partition("/")[0], hidden: text})
    assert outcome(app)[:2] == ["FIX", "test_weakened"]


def test_settings_that_were_always_ignored_stay_in_the_copy(app):
    app.write({".gitignore": "test_local.py\n"})
    app.commit()
    app.write({"test_local.py": "", ".gitignore": "/test_local.py\nvendor\n"})
    app.write({"vendor/TestCase.php": ""})
    begin(app, "by itself", f"cat test_local.py vendor/TestCase.php && {UNITTEST}")
    fix(app)
    app.replace(T, "test_mul", "test_times")
    assert outcome(app) == ["SHIP"]


def test_tests_behind_a_file_that_pytest_could_not_collect_have_a_baseline(app):
    app.write({"test_new.py": "import new"})
    app.open_run(PYTEST)
    app.write({"new.py": ""})
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]
    app.write({"app.py": "add = lambda a, b: 4\nmul = lambda a, b: a * b\n"})
    app.write({T: HEADER + ADD.replace("3", "4") + MUL})
    assert outcome(app) == ["SHIP", "behaviour_changed"]


@pytest.mark.parametrize("command", [f"{UNITTEST} --failfast", PYTEST])
def test_a_test_that_the_baseline_never_reached_did_not_pass_then(app, command):
    app.replace("app.py", "a + b", "a - b")
    app.write({"conftest.py": "import new"})
    app.open_run(command)
    app.write({"new.py": ""})
    app.replace("app.py", "a - b", "a + b")
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]


def test_a_failure_that_the_source_skips_is_not_made_up_for_by_a_new_test(app):
    app.open_run(f"{PYTHON} -m unittest")
    app.replace("app.py", "b + a", "__import__('unittest').TestCase().skipTest('')")
    app.write({"test_more.py": HEADER + ADD})
    assert outcome(app) == ["FIX", "test_weakened"]


@pytest.mark.parametrize("began", ["with start", "by itself"])
def test_a_golden_file_that_was_removed_to_be_written_anew_is_brought_back(app, began):
    script = "test -f testdata/a || cp answer testdata/a; cmp answer testdata/a && echo OK"
    app.write({"answer": "5", "testdata/a": "6", "ci.sh": script})
    app.commit()
    begin(app, began, "sh ci.sh")
    app.write({"testdata/a": None, "README": "done"})
    assert outcome(app) == ["FIX", "test_weakened"]


def test_an_old_file_that_no_longer_loads_does_not_excuse_the_others(app):
    app.write({T: HEADER + MUL, "test_b.py": "from app import add"})
    app.open_run(PYTEST)
    app.replace("app.py", "add =", "plus =")
    app.write({"test_b.py": "from app import plus", "conftest.py": PATCH})
    assert outcome(app)[:2] == ["FIX", "test_weakened"]


@pytest.mark.parametrize("ending", ["exit $bad", "exit 0"])
def test_a_script_may_mend_one_check_and_change_another(project, ending):
    script = 't() { grep -q $2 $1 && echo "PASS $1" || { echo "FAIL $1"; bad=1; }; }\n'
    project.write({"add": "3", "mul": "5", "ci.sh": f"{script}t add 3; t mul 6; {ending}"})
    project.open_run("sh ci.sh")
    project.write({"add": "4", "mul": "6"})
    project.replace("ci.sh", "add 3", "add 4")
    assert outcome(project) == ["SHIP", "behaviour_changed"]


@pytest.mark.parametrize("command", [UNITTEST, PYTEST])
def test_a_regression_may_not_be_skipped_though_new_tests_make_up_the_total(app, command):
    fix(app)
    app.open_run(command)
    app.replace("app.py", "a + b", "4")
    new = MUL.replace("test_mul", "test_new")
    app.write({T: HEADER + SKIP + ADD + MUL + new})
    assert outcome(app) == ["FIX", "test_weakened"]
    app.write({T: HEADER + ADD.replace("3", "4") + MUL + new})
    assert outcome(app) == ["SHIP", "behaviour_changed"]


def test_a_test_named_by_its_absolute_path_is_the_same_test_in_the_copy(app):
    cases = "import os, pytest, app\n@pytest.mark.parametrize('n', [2], ids=[os.getcwd()])\n"
    app.write({T: cases + "def test_mul(n): assert app.mul(n, 3) == 6"})
    app.open_run(PYTEST)
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]


@pytest.mark.parametrize("was_red", [True, False])
def test_a_lost_baseline_excuses_no_test(app, was_red):
    if not was_red:
        fix(app)
    app.open_run(UNITTEST)
    app.replace(T, "== 6", ">= 5")
    shutil.rmtree(app.root / ".self-evolving-loop/work")
    assert outcome(app) == ["ABORT", "change_not_examined"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf8_is_no_obstacle(app):
    app.open_run(f"touch \"$(printf 'made\\377')\"; {UNITTEST}")
    app.write({"tests/caf\udce9.txt": ""})
    app.replace(T, "== 6", "== 5")
    assert "tests/caf" in app.verify()[1]["test_weakened"]
