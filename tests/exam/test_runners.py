"""The exam under real runners, and commands of several suites."""

import json

import pytest

from tests.exam.steps import STATED, folder_of, suite
from tests.examine.shop import decision
from tests.examine.test_toolchains import Pieces
from tests.examine.toolchains import set_up, write
from tests.real_project import PYTHON

pytestmark = pytest.mark.needs_sandbox

# The probes have tests of their own, and would take most of the time here.
NO_PROBES = "[findings]\n" + "".join(
    f'{kind} = "off"\n' for kind in ("untested_code", "unchecked_result", "unproven_change")
)
PLACES = {
    "pytest": ("pytest", "test_exam.py"),
    "node": ("node", "exam.test.js"),
    "jest": ("jest", "src/exam.test.ts"),
    "vitest": ("vitest", "src/exam.test.ts"),
    "go": ("go", "exam_test.go"),
    "go without -v": ("go", "exam_test.go"),
    "cargo": ("cargo with tests/", "tests/exam.rs"),
    "rspec": ("rspec", "spec/exam_spec.rb"),
}


@pytest.mark.parametrize("name", PLACES)
def test_it_fails_the_mistake_and_passes_the_cure(project, tmp_path, name):
    """The exam's test has the same name as the agent's, which Go allows only once in a package."""
    toolchain = set_up(project, PLACES[name][0])
    pieces, (_, before, after) = Pieces(toolchain.syntax), toolchain.tests
    write(project, toolchain, [pieces.fee], [pieces.fee_test])
    exam = {PLACES[name][1]: "\n".join([before, pieces.exact("tax", 50, 10), after])}
    command = toolchain.command.replace(" -v", "") if "without" in name else toolchain.command
    project.open_run(command, NO_PROBES, exam_folder=folder_of(tmp_path, exam))

    write(project, toolchain, *pieces.adding(pieces.giving("tax", "n - 80"), pieces.tax_test))
    assert project.verify() == ("FIX", {})
    (failure,) = decision(project)["failures"]
    assert failure.startswith("exam: ")
    assert "tax" in failure.lower()
    write(project, toolchain, *pieces.adding(pieces.tax, pieces.tax_test))
    assert project.verify() == ("SHIP", {})
    assert "and it fails without the change" in decision(project)["reasoning"]


@pytest.mark.parametrize("is_chained", [False, True])
def test_it_reaches_the_second_suite_of_a_monorepo(project, tmp_path, is_chained):
    api, web = (f"(cd {name} && {PYTHON} -m pytest -q)" for name in ("api", "web"))
    project.write(
        {f"{name}/test_old.py": "def test_old(): assert 1 + 1" for name in ("api", "web")}
    )
    more = NO_PROBES if is_chained else f"web = {json.dumps(web)}\n{NO_PROBES}"
    exam = folder_of(tmp_path, {"web/test_exam.py": STATED})
    project.open_run(f"{api} && {web}" if is_chained else api, more, exam_folder=exam)
    project.write({"web/test_half.py": suite(even="self.assertEqual(half(4), 2)")})
    for sign, verdict in (("//", "FIX"), ("/", "SHIP")):
        project.write({"web/half.py": f"def half(n):\n    return n {sign} 2\n"})
        assert project.verify() == (verdict, {})


def test_old_failures_that_are_allowed_are_not_the_exams(project, tmp_path):
    project.write({"test_old.py": "def test_old(): assert 1 == 2\ndef test_good(): assert 1 + 1\n"})
    exam = folder_of(tmp_path, {"test_exam.py": "import test_old\n" + STATED})
    project.open_run(f"{PYTHON} -m pytest -q", NO_PROBES, exam_folder=exam, allow=["old_failures"])
    project.write({"test_half.py": suite(even="self.assertEqual(half(4), 2)")})
    for sign, failures in (("//", ["exam: test_exam.py::Half::test_odd"]), ("/", [])):
        project.write({"half.py": f"def half(n):\n    return n {sign} 2\n"})
        assert project.verify()[0] == ("FIX" if failures else "SHIP")
        assert decision(project)["failures"] == failures


def test_a_script_that_counts_no_tests(project, tmp_path):
    project.write({"tests/old.sh": "echo PASS old\n", "greet.sh": "echo hi\n"})
    exam = folder_of(tmp_path, {"tests/exam.sh": 'test "$(sh greet.sh)" = hello\n'})
    project.open_run('for test in tests/*.sh; do sh "$test" || exit 1; done', exam_folder=exam)
    for word, verdict in (("hullo", "FIX"), ("hello", "SHIP")):
        project.write({"greet.sh": f"echo {word}\n"})
        assert project.verify()[0] == verdict
