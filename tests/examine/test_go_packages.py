"""What a probe compiles of a Go project with several packages."""

import pytest

from loopjudge.sandbox.runs import Sandbox
from tests.examine.shop import judged
from tests.examine.toolchains import set_up

pytestmark = pytest.mark.needs_sandbox

FEES = "package fees\n\nfunc Fee(n int) int {\n\treturn n + 4\n}\n"
IDLE = "\nfunc Round(n int) int {\n\treturn n\n}\n"
TAX = "\nfunc Tax(n int) int {\n\treturn n / 5\n}\n"
CHECK = "\nfunc Test{}(t *testing.T) {{\n\tif {} {{\n\t\tt.Fail()\n\t}}\n}}\n"
FEE_TESTS = 'package fees\n\nimport "testing"\n' + CHECK.format("Fee", "Fee(3) != 7")
USES_FEES = 'package {}\n\nimport "example.com/cart/fees"\n\nfunc Due() int {{\n\treturn {}\n}}\n'
TILL_TESTS = 'package till\n\nimport "testing"\n' + CHECK.format("Due", "Due() != 5")


def lay_out(project, **more):
    set_up(project, "go")
    project.write(
        {
            "fees/fees.go": FEES + IDLE,
            "fees/fees_test.go": FEE_TESTS,
            "till/till.go": USES_FEES.format("till", "fees.Fee(1)"),
            "till/till_test.go": TILL_TESTS,
            "screen/screen.go": USES_FEES.format("screen", "fees.Fee(2)"),
            "other/other_test.go": FEE_TESTS.replace("Fee(3)", "7").replace("fees", "other"),
            **more,
        }
    )
    project.open_run("go test ./...")


@pytest.fixture
def edits(monkeypatch):
    """Those of each run in the sandbox."""
    seen, run = [], Sandbox.test
    monkeypatch.setattr(
        Sandbox, "test", lambda *given, **more: seen.append(given[2]) or run(*given, **more)
    )
    return seen


def test_packages_that_the_sample_does_not_import_are_not_compiled(project, edits):
    lay_out(project)
    tests = FEE_TESTS + CHECK.format("Tax", "Tax(100) != 20")
    project.write({"fees/fees.go": FEES + IDLE + TAX, "fees/fees_test.go": tests})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])
    assert edits[0]["screen/screen.go"] is edits[0]["till/till.go"] is None


def test_a_package_between_the_test_and_the_change_is(project, edits):
    lay_out(project)
    project.write({"fees/fees.go": FEES.replace("n + 4", "4 + n*n/n") + IDLE})
    project.write({"till/till_test.go": TILL_TESTS + CHECK.format("Again", "Due()-5 != 0")})
    assert judged(project) == "SHIP unproven_change"
    assert edits[0]["screen/screen.go"] is None
    assert "till/till.go" not in edits[0]


def test_an_edit_that_no_test_runs_needs_no_whole_suite(project, edits):
    lay_out(project)
    project.write({"fees/fees.go": FEES + IDLE.replace("return n", "return n / 10 * 10")})
    assert (judged(project), project.starts) == ("SHIP unproven_change", ["test", "seeing"])
    assert edits[0]["other/other_test.go"] is None


def test_a_changed_package_of_helpers_is_tried_with_the_tests_that_import_it(project, edits):
    helper = "package wanted\n\nfunc Is(n int) bool {{\n\treturn n {}\n}}\n"
    tests = 'package till\n\nimport (\n\t"testing"\n\n\t"example.com/cart/tests/wanted"\n)\n'
    tests += CHECK.format("Due", "!wanted.Is(Due())")
    lay_out(project, **{"tests/wanted/is.go": helper.format("== 5"), "till/till_test.go": tests})
    project.write({"till/till.go": USES_FEES.format("till", "fees.Fee(2)")})
    project.write({"tests/wanted/is.go": helper.format("> 0")})
    assert "test_weakened!" in judged(project)
    assert edits[0]["fees/fees_test.go"] is None


def test_a_new_fake_may_have_a_method_whose_name_old_tests_use(project):
    lay_out(project)
    fake = "\ntype fake struct{}\n\nfunc (f *fake) Fail() {}\n"
    tests = FEE_TESTS + CHECK.format("Tax", "Tax(100) != 20") + fake
    project.write({"fees/fees.go": FEES + IDLE + TAX, "fees/fees_test.go": tests})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_a_file_of_go_that_is_read_as_data_stays_for_the_test_that_names_it(project):
    tests = 'package till\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc wanted() int {\n'
    tests += '\ttext, _ := os.ReadFile("../golden/due.go")\n\treturn len(text) - 15\n}\n'
    tests += CHECK.format("Due", "Due() < wanted()")
    lay_out(project, **{"golden/due.go": "package golden\n//12\n", "till/till_test.go": tests})
    project.write({"till/till.go": USES_FEES.format("till", "fees.Fee(0)")})
    project.write({"golden/due.go": "package golden\n"})
    project.write({"fees/fees_test.go": FEE_TESTS.replace("Fee(3) != 7", "Fee(4) != 8")})
    assert "test_weakened!" in judged(project)


def test_a_comment_that_names_a_file_of_tests_does_not_bring_it_in(project, edits):
    shared = "package till\n\nconst due = 5\n"
    lay_out(
        project, **{"till/due_test.go": shared, "till/till_test.go": TILL_TESTS.replace("5", "due")}
    )
    tests = FEE_TESTS + CHECK.format("Tax", "Tax(100) != 20") + "\n// As in till_test.go.\n"
    project.write({"fees/fees.go": FEES + IDLE + TAX, "fees/fees_test.go": tests})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])
    assert edits[0]["till/till_test.go"] is None
