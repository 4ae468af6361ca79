"""What counts as a failure: a check's complaints, old failures, flaky tests, and the time."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.agents.project import TEST_COMMAND, TESTS
from tests.examine.toolchains import NODE_MODULES
from tests.loop.task.steps import begin, kinds, replace, run, verify, work
from tests.loop_project import Project, pytest_log

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")
PYTHON = shlex.quote(sys.executable)
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -B -m pytest -q -p no:cacheprovider"
ESLINT = 'module.exports = [{ rules: { "no-debugger": "error" } }]'
RUFF = f"{PYTHON} -m ruff check --no-cache --select F821"
# The command, the file, and a line that it complains of in the same words each time.
TOOLS = {
    "ruff": (f"{RUFF} old.py", "old.py", "unknown\n"),
    "ruff, concise": (f"{RUFF} --output-format concise old.py", "old.py", "unknown\n"),
    "mypy": (f"{PYTHON} -m mypy --cache-dir /dev/null old.py", "old.py", "len(1)\n"),
    "eslint": (f"{NODE_MODULES}/.bin/eslint old.js", "old.js", "debugger\n"),
    "tsc": (f"{NODE_MODULES}/.bin/tsc --noEmit --lib es5 old.ts", "old.ts", "nothing;\n"),
    "tsc, pretty": (
        f"{NODE_MODULES}/.bin/tsc --noEmit --lib es5 --pretty old.ts",
        "old.ts",
        "no;\n",
    ),
    "grep": ("! grep -n TODO old.txt", "old.txt", "TODO\n"),
}
OLD = {
    "test_old.py": "import unittest\n\nclass Old(unittest.TestCase):\n    def test_a(self): 1 / 0\n"
}
DIV = "\n\ndef div(a, b):\n    return a // b\n"
DIV_TEST = TESTS + "\n    def test_div(self):\n        self.assertEqual(app.div(6, 3), 2)\n"


def lint(command):
    return f"lint = {json.dumps(command)}\n"


@pytest.mark.parametrize("tool", TOOLS)
def test_fewer_complaints_is_progress_and_moving_them_is_not(project, tool):
    command, name, line = TOOLS[tool]
    if "node_modules" in command and not (
        shutil.which("node") and Path(command.split()[0]).exists()
    ):
        is_required = os.environ.get("LOOPJUDGE_REQUIRE_TOOLCHAINS")
        (pytest.fail if is_required else pytest.skip)(f"needs {tool}; .ci/run installs it")
    project.write("eslint.config.js", ESLINT)
    project.fix()
    project.write(
        ".self-evolving-loop/config.toml", f"[checks]\ntest = 'echo PASS'\n{lint(command)}"
    )
    seen = []
    for content in (line * 3, line * 2, "\n" * 10 + line * 2):
        project.write(name, content)
        seen.append((verify(project), len(project.result.failures)))
    assert seen == [("FIX", 3), ("FIX", 2), ("EVOLVE", 2)]
    assert "reports/check-lint.txt" in project.result.next_action.instructions
    assert "12" in project.text(".self-evolving-loop/reports/check-lint.txt")


def test_a_check_that_prints_nothing_is_one_failure(project):
    begin(project, more=lint("false"))
    assert (verify(project), project.result.failures) == ("FIX", ["lint"])


def test_progress_beyond_the_failures_that_have_a_name_is_seen_by_the_counts(tmp_path):
    loop, verdicts = Project(tmp_path), []
    for failing in (10_050, 10_020, 10_020):
        log = pytest_log([str(number) for number in range(failing)], 11_000)
        verdicts.append(loop.judge(log, test_exit_code=1))
    assert verdicts == ["FIX", "FIX", "EVOLVE"]


@pytest.mark.parametrize(
    ("test", "old"),
    [(TEST_COMMAND, OLD), (PYTEST, OLD), (PYTEST, {"test_old.py": "import no_such_driver\n"})],
)
@pytest.mark.needs_sandbox
def test_with_old_failures_allowed_the_change_is_judged_as_on_a_green_suite(project, test, old):
    begin(project, old, test=test, allow=["old_failures"])
    source = project.text("app.py") + DIV
    project.write("app.py", source.replace("a * b", "a + b"))
    assert (verify(project), len(project.result.failures)) == ("FIX", 1)
    project.write("app.py", source)
    assert (verify(project), kinds(project)[0]) == ("FIX", "untested_code!")
    project.write("test_app.py", "import app\n" + DIV_TEST)
    assert (verify(project), kinds(project)) == ("SHIP", ["old_failures"])
    assert (project.result.validation_score, project.result.proof.functions_checked) == (100, 1)
    assert run(project, "history", "--replay").returncode == 0


@pytest.mark.needs_sandbox
def test_an_old_failure_may_be_left_but_not_edited_to_pass(project):
    begin(project, OLD, allow=["old_failures"])
    replace(project, "test_old.py", "1 / 0", "self.assertTrue(str(1))")
    assert (verify(project), kinds(project)) == ("FIX", ["test_weakened!"])


@pytest.mark.parametrize(
    "test", [f"{PYTEST} -x", f"{TEST_COMMAND} -f", f"{TEST_COMMAND} && false", f"{PYTEST} -c x.ini"]
)
def test_a_run_that_ends_at_an_old_failure_excuses_nothing(project, test):
    begin(project, OLD | {"x.ini": "[pytest]\naddopts = -x"}, test=test, allow=["old_failures"])
    work(project)
    assert verify(project) == "FIX"


@pytest.mark.parametrize(
    ("test", "files", "verdict"),
    [
        ("make test", {"Makefile": f"test:\n\t{PYTEST}\n\tsh smoke.sh\n"}, "FIX"),
        ("make all", {"Makefile": f"all: unit\n\tsh smoke.sh\nunit:\n\t{PYTEST}\n"}, "FIX"),
        ("make test", {"Makefile": f"test:\n\t@echo testing\n\t{PYTEST}\n\nx:\n\ttrue\n"}, "SHIP"),
        ("sh ci.sh", {"ci.sh": f"set -eu\n{PYTEST}\nsh smoke.sh\n"}, "FIX"),
        ("sh ci.sh", {"ci.sh": f"set -eu\n# The tests.\n{PYTEST}\n"}, "SHIP"),
        (f"{PYTEST}; ! grep -q more docs/notes.txt", {}, "FIX"),
        (f"export APP_ENV=test && {PYTEST}", {}, "SHIP"),
    ],
)
def test_an_old_failure_hides_no_later_step(project, test, files, verdict):
    begin(project, OLD | files | {"smoke.sh": "exit 1\n"}, test=test, allow=["old_failures"])
    work(project)
    assert verify(project) == verdict


def test_old_complaints_count_where_they_end_a_chain_and_a_note_says_so(project):
    begin(project, {"old.py": "unknown\n"}, lint(f"{RUFF} . && false"), allow=["old_failures"])
    work(project)
    assert (verify(project), kinds(project)) == ("FIX", ["old_failures"])
    assert "`lint` still count" in project.result.findings[0].detail


def test_old_complaints_are_excused_by_their_number(project):
    begin(project, {"old.py": "unknown\n"}, lint(f"{RUFF} ."), allow=["old_failures"])
    project.write("old.py", "unknown\nunknown\n")
    assert (verify(project), len(project.result.failures)) == ("FIX", 1)
    project.write("old.py", "\n\nunknown\n")
    assert (verify(project), kinds(project)) == ("SHIP", ["old_failures"])


def test_an_item_is_never_an_old_failure(project):
    begin(project, accept=["false"], allow=["old_failures"])
    work(project)
    assert verify(project) == "FIX"


def test_without_the_flag_start_and_stuck_name_it(project):
    begin(project, OLD, "[rule]\nmax_evolutions = 0")
    assert "--allow old_failures" in run(project, "start", "--force").stdout
    assert [verify(project), verify(project), project.result.cause] == ["FIX", "ABORT", "stuck"]
    assert "--allow old_failures" in project.result.reasoning


@pytest.mark.parametrize(("failures", "verdict"), [(2, "SHIP"), (3, "EVOLVE")])
def test_a_regression_is_run_again_before_an_evolve(project, tmp_path, failures, verdict):
    left = tmp_path / "left"
    left.mkdir()
    body = f"[os.rmdir(p) or self.fail() for p in glob.glob({str(left / '*')!r})[:1]]"
    begin(
        project, {"test_clock.py": "import glob, os\n" + OLD["test_old.py"].replace("1 / 0", body)}
    )
    for number in range(failures):
        (left / str(number)).mkdir()
    work(project)
    assert verify(project) == "FIX"
    work(project)
    assert verify(project) == verdict
    assert kinds(project) == (["flaky"] if verdict == "SHIP" else [])


def test_past_the_time_limit_a_round_ships_or_aborts(project):
    begin(project, max_minutes=1e-9)
    assert (verify(project), project.result.cause) == ("ABORT", "time_limit")
    begin(project, more="[rule]\nmax_minutes = 1e-9")
    work(project)
    assert verify(project) == "SHIP"
    begin(project, max_minutes=600)
    assert verify(project) == "FIX"
