"""Functions are broken in the run with markers, and that alters nothing that the markers show."""

import pytest

from tests.examine.shop import (
    CART,
    DEARER,
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TAX_TEST,
    TESTS,
    add,
    judged,
    lay_out,
    proof,
)
from tests.examine.test_toolchains import Pieces, begin
from tests.examine.toolchains import set_up, write

pytestmark = pytest.mark.needs_sandbox
DUE = """

def rate():
    return 20


def due(amount):
    if rate() != 20:
        return -1
    return amount
"""


def test_a_line_that_only_broken_code_reaches_has_not_run(project):
    lay_out(project)
    add(project, DUE, "def test_due():\n    assert cart.due(5) == 5\n")
    assert (judged(project), proof(project)[:4]) == ("SHIP unproven_change", [4, 3, 2, 2])
    assert project.starts == ["test", "seeing"]


def test_a_wrong_guess_is_made_good_by_a_sweep(project):
    lay_out(project)
    mentions = [f"def test_tax_{n}():\n    assert cart.tax\n" for n in range(3)]
    add(project, TAX, *mentions, "def test_z():\n    assert getattr(cart, 'ta' + 'x')(100) == 20\n")
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [1, 1])
    assert project.starts == ["test", "seeing", "breaking"]


def test_a_wrong_result_that_outlives_its_copy_spoils_nothing(project):
    lay_out(project)
    keeps = "SEEN = []\n\n\ndef test_tax():\n    SEEN.append(cart.tax(100))\n    assert SEEN\n"
    add(project, TAX, keeps, "def test_seen():\n    assert SEEN == [20]\n")
    assert (judged(project), proof(project)) == ("SHIP", [1, 1, 1, 1, True])
    assert project.starts[:3] == ["test", "seeing", "seeing"]


@pytest.mark.parametrize(
    ("files", "command"),
    [({}, f"{PYTEST} -x"), ({"pytest.ini": "[pytest]\naddopts = --maxfail=1\n"}, PYTEST)],
)
def test_no_start_is_wasted_on_a_runner_that_stops_at_a_failure(project, files, command):
    lay_out(project, files, command=command)
    add(project, TAX, TAX_TEST)
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing", "breaking"])


def test_nor_is_a_run_trusted_that_stopped_for_a_reason_we_missed(project):
    lay_out(
        project, {"conftest.py": "def pytest_configure(config):\n    config.option.maxfail = 1\n"}
    )
    other = "\n\ndef tip(amount):\n    return amount // 10\n"
    add(project, TAX + other, TAX_TEST, "def test_tip():\n    assert cart.tip(100) == 10\n")
    assert (judged(project), proof(project)) == ("SHIP", [2, 2, 2, 2, True])


def test_a_copy_of_a_deselected_test_shows_nothing(project):
    lay_out(project, command=f"{PYTEST} -k 'not test_tax or ljcopy'")
    add(project, TAX, TAX_TEST)
    assert judged(project).startswith("FIX untested_code!")


def test_a_panic_on_broken_code_ends_only_its_test(project):
    toolchain = set_up(project, "go")
    pieces = Pieces(toolchain.syntax)
    write(project, toolchain, [pieces.fee], [pieces.fee_test])
    project.open_run(toolchain.command)
    last = "func Last(all []int) int {\n\treturn len(all) - 1\n}\n"
    test = (
        "func TestLast(t *testing.T) {\n\tall := []int{7}\n"
        '\tt.Run("one", func(t *testing.T) {\n'
        "\t\tif all[Last(all)] != 7 {\n\t\t\tt.Fail()\n\t\t}\n\t})\n}\n"
    )
    write(project, toolchain, [pieces.fee, last], [pieces.fee_test, test])
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [1, 1])
    assert project.starts == ["test", "seeing"]


def test_a_function_that_ends_the_whole_run_is_left_out_of_the_next(project):
    toolchain, pieces = begin(project, "go")
    last = "func Last(all []int) int {\n\treturn len(all) - 1\n}\n"
    test = (
        "func TestLast(t *testing.T) {\n\tall, got := []int{7}, make(chan int)\n"
        "\tgo func() { got <- all[Last(all)] }()\n\tif <-got != 7 {\n\t\tt.Fail()\n\t}\n}\n"
    )
    steps = [pieces.giving(f"step{n}", f"n + {n}") for n in range(5)]
    tests = [pieces.exact(f"step{n}", 1, n + 1) for n in range(5)]
    write(project, toolchain, [pieces.fee, last, *steps], [pieces.fee_test, test, *tests])
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [6, 6])
    assert project.starts.count("breaking") == 3


def test_an_exception_under_tape_ends_only_its_test(project):
    set_up(project, "jest")
    head = "const test = require('tape')\nconst app = require('./app')\n"
    fee = "test('fee', (t) => { t.equal(app.fee(3), 7); t.end() })\n"
    last = "test('last', (t) => { t.ok(['a'][app.last(['a'])].length); t.end() })\n"
    source = "exports.fee = (n) => n + 4\n"
    project.write({"app.js": source, "app.test.js": head + fee})
    project.open_run("node app.test.js")
    project.write({"app.js": f"{source}exports.last = (all) => all.length - 1\n"})
    project.write({"app.test.js": head + fee + last})
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [1, 1])
    assert project.starts == ["test", "seeing"]


def test_a_later_stage_of_the_command_still_has_its_say(project):
    late = "from shop import cart\n\n\ndef test_late():\n    assert cart.odd(1) == 2\n"
    odd = "\n\ndef odd(n):\n    return n + 1\n"
    files = {SOURCE: CART + odd, "tests/test_late.py": late, "tests/test_other.py": TESTS}
    lay_out(project, files, command=f"{PYTEST} -k 'not late' && {PYTEST} -k late")
    project.write({SOURCE: CART + odd.replace("n + 1", "1 + n") + TAX})
    project.write({OLD_TESTS: f"{TESTS}\n\n{TAX_TEST}"})
    assert (judged(project), proof(project)) == ("SHIP", [2, 2, 1, 1, True])
    assert project.starts == ["test", "seeing", "seeing"]


def test_a_test_that_records_a_file_for_each_name_is_tried_under_its_own(project):
    fixture = """import pathlib, pytest


@pytest.fixture
def assert_golden(request):
    def compare(value):
        path = pathlib.Path("tests", request.node.name + ".txt")
        if not path.exists():
            path.write_text(str(value))
        assert path.read_text() == str(value)

    return compare
"""
    lay_out(project, {"conftest.py": fixture, "tests/test_tax.txt": "20"})
    tip = "\n\ndef tip(amount):\n    return amount // 10\n"
    golden = "def test_tax(assert_golden):\n    assert_golden(cart.tax(100))\n"
    add(project, TAX + tip, golden, "def test_tip():\n    assert cart.tip(100) == 10\n")
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [2, 2])


def test_a_test_that_is_awaited_can_be_copied(project):
    set_up(project, "node")
    head = "import test from 'node:test'\nimport assert from 'assert'\n"
    head += "import * as app from './app.mjs'\n"
    fee = "await test('fee', () => { assert.equal(app.fee(3), 7) })\n"
    both = "await test('both', () => { assert.equal(app.tax(100) + app.tip(100), 30) })\n"
    source = "export const fee = (n) => n + 4\n"
    project.write({"app.mjs": source, "app.test.mjs": head + fee})
    project.open_run("node --test")
    source += "export const tax = (n) => n / 5\nexport const tip = (n) => n / 10\n"
    project.write({"app.mjs": source, "app.test.mjs": head + fee + both})
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [2, 2])
    assert project.starts == ["test", "seeing"]


def test_an_old_test_that_fails_in_its_original_form_costs_no_sweep(project):
    lay_out(project)
    project.write({SOURCE: DEARER, OLD_TESTS: TESTS.replace("== 4", "== 6")})
    assert (judged(project), proof(project)) == ("SHIP behaviour_changed", [1, 1, 1, 1, True])
    assert len(project.starts) == 4
    assert "breaking" not in project.starts


@pytest.mark.parametrize(("cases", "recounts"), [("1", 0), ("1, 2", 1)])
def test_copies_do_not_count_when_we_ask_whether_the_old_source_ran_every_test(
    project, cases, recounts
):
    """Taken for a run that was cut short, it would leave the loosened test unknown."""
    two = f"import pytest\n{TESTS}\n\n@pytest.mark.parametrize('n', [{cases}])\n"
    two += "def test_cheap(n):\n    assert cart.fee(n) == 4\n"
    lay_out(project, {OLD_TESTS: two, "tests/test_other.py": "def test_other():\n    assert 1\n"})
    loosened = two.replace("fee(n) == 4", "fee(n) > 0").replace("== 4", "== 6")
    project.write({SOURCE: DEARER, OLD_TESTS: loosened})
    assert judged(project).startswith("FIX behaviour_changed test_weakened!")
    assert project.starts.count("counting") == recounts


def test_an_old_file_whose_tests_all_skip_is_no_later_stage(project):
    skipped = "import pytest\n\npytestmark = pytest.mark.skipif(True, reason='no server')\n"
    lay_out(project, {"tests/test_server.py": skipped + TESTS})
    source = CART.replace(
        "    return 0 if", "    if amount < 0:\n        return -1\n    return 0 if"
    )
    test = "\n\ndef test_dear():\n    assert cart.fee(99) == 0\n"
    project.write({SOURCE: source, OLD_TESTS: TESTS + test})
    assert judged(project) == "SHIP unproven_change"
    assert project.starts.count("seeing") == 1
