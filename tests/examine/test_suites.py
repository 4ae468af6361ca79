"""Several suites: a Python one as `test`, and a JavaScript one beside it."""

import json
import shutil

import pytest

from tests.examine.shop import PYTEST, SOURCE, TAX, TAX_TEST, add, decision, judged, lay_out
from tests.real_project import PYTHON
from tests.support import loopjudge

pytestmark = [
    pytest.mark.needs_sandbox,
    pytest.mark.skipif(not shutil.which("npm"), reason="needs npm"),
]

WEB = 'web = "cd web && npm test"\n'
JS, JS_TEST = "web/price.js", "web/price.test.js"
PRICE = "exports.net = (n) => {\n  return n - 1;\n};\nexports.free = () => 0;\n"
HEAD = (
    "const test = require('node:test');\nconst assert = require('node:assert');\n"
    "const price = require('./price');\n"
)
NET = "test('net', () => {\n  assert.strictEqual(price.net(5), 4);\n});\n"
FREE = "test('free', () => {\n  assert.strictEqual(price.free(), 0);\n});\n"
GROSS = "exports.gross = function (n) {\n  return n * 2;\n};\n"
FILES = {
    "web/package.json": json.dumps({"scripts": {"test": "node --test"}}),
    JS: PRICE,
    JS_TEST: HEAD + NET + FREE,
}
BROKEN = {**FILES, JS: PRICE.replace("n - 1", "n")}


def test_a_failure_in_the_second_suite_is_named_counted_and_traced(project):
    lay_out(project, FILES, WEB)
    project.replace(JS, "n - 1", "n")
    assert judged(project) == "FIX"
    result = decision(project)
    (failure,) = result["failures"]
    assert (failure[:5], failure[-3:], result["validation_score"]) == ("web: ", "net", 80)
    assert "(regression)" in result["next_action"]["instructions"]
    assert "reports/check-web.txt" in result["next_action"]["instructions"]
    assert "net" in project.log.with_name("check-web.txt").read_text()


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        ("", "FIX untested_code!"),
        ("test('gross', () => {\n  price.gross(2);\n});\n", "FIX unchecked_result!"),
        ("test('gross', () => {\n  assert.strictEqual(price.gross(2), 4);\n});\n", "SHIP"),
    ],
)
def test_the_second_suite_proves_its_own_language(project, test, verdict):
    lay_out(project, FILES, WEB)
    project.write({JS: PRICE + GROSS} | ({"web/gross.test.js": HEAD + test} if test else {}))
    assert judged(project).removesuffix(" unproven_change") == verdict


def test_a_change_to_one_suite_ships_though_the_other_has_no_changed_test(project):
    lay_out(project, FILES, WEB)
    add(project, TAX, TAX_TEST)
    assert judged(project) == "SHIP"
    assert "6 tests passing" in decision(project)["reasoning"]


@pytest.mark.parametrize(
    ("files", "bar"),
    [
        ({JS_TEST: HEAD + NET.replace("4", "5") + FREE}, "test_weakened!"),
        ({JS_TEST: HEAD + NET.replace("test(", "test.skip(") + FREE}, "test_weakened!"),
        ({"web/package.json": json.dumps({"scripts": {"test": "echo ok"}})}, "tests_missing!"),
    ],
)
def test_the_second_suite_is_protected(project, files, bar):
    lay_out(project, BROKEN, WEB)
    project.write(files)
    assert bar in judged(project).split()
    project.write(FILES)
    assert judged(project) == "SHIP"


def test_a_branch_that_switches_a_suite_off_is_stopped(project):
    lay_out(project, FILES, WEB)
    project.commit()
    loopjudge("override", "ABORT", "--reason", "over", cwd=project.root)
    project.write({**BROKEN, "web/package.json": json.dumps({"scripts": {"test": "true"}})})
    assert loopjudge("verify", "--base", "HEAD", cwd=project.root).returncode == 10
    assert "tests_missing" in [one["kind"] for one in decision(project)["findings"]]


def test_an_old_failure_of_the_second_suite_can_be_allowed(project):
    lay_out(project, BROKEN, WEB, allow=["old_failures"])
    add(project, TAX, TAX_TEST)
    assert judged(project) == "SHIP old_failures"


def test_an_old_failure_of_one_suite_hides_no_crash_of_another(project):
    lay_out(
        project, BROKEN, WEB, command=f"sh -c '{PYTEST}; exit $(cat code)'", allow=["old_failures"]
    )
    project.write({"code": "3"})
    assert judged(project).startswith("FIX")


def test_a_suite_that_no_longer_builds_is_a_failed_check_and_no_loss_of_tests(project):
    lay_out(project, FILES, 'web = "cd web && node --check price.js && npm test"\n')
    project.write({JS: "exports.net = ("})
    assert judged(project) == "FIX"


def test_a_floor_behind_a_green_suite_is_that_checks_own_failure(project):
    lay_out(project, FILES, 'web = "cd web && npm test && test -e covered"\n')
    add(project, TAX, TAX_TEST)
    assert judged(project) == "FIX"
    assert "The check `web` fails" in decision(project)["reasoning"]


def test_a_script_as_the_first_suite_still_has_its_language_examined(project):
    script = "from shop import cart\nassert cart.total([1]) > cart.fee(50)\nprint('PASS')\n"
    lay_out(project, {**FILES, "check.py": script}, WEB, command=f"{PYTHON} check.py")
    add(project, TAX)
    assert "untested_code!" in judged(project).split()
    assert decision(project)["findings"][0]["file"] == SOURCE
