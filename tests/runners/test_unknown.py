import pytest

from loopjudge.runners.read import parse_log


@pytest.mark.parametrize(
    "text",
    [
        "OK",
        "PASS",
        "✓ adds\n✓ removes\n",
        "PASS test_adds\nPASS test_removes\n",
        "Running checks\n▶ lint\n  ✓ lint\nAll 12 checks passed\n",
        "3 passed, 0 failed",
        "10/10 tests passed",
        "OK\nPassed: 5 of 5",
        "4/5 passed, 1 skipped",
        "0/3 passed\n1/3 passed\n2/3 passed\n3/3 passed\nTotal: 3/3 passed\n",
        "Test 1/2 passed\nStep 1 of 2 passed\n[1/2] passed\n",
        "PASS 1/2 adds\nPASS 2/2 removes\n",
        "passed 01/14/2026",
        "passed: 3 failed: 0",
        "Passed 3, Failed 0, Errors 0: OK",
        "PASS: 3\nFAIL: 0\n",
        "✓ adds\n✅ Passed: 3\n❌ Failed: 0\n",
        '{"passed": 10, "failed": 0}',
        "PASS rejects a 404 error\nPASS returns 500 errors as JSON\n",
        "attempt 1 failed, retrying\nPASS\n",
        "> shop@1.0.0 test\n> node check.js\n\n\n  Cart\n    ✓ adds\n",
        "[       OK ] Cart.Adds (0 ms)\n[  PASSED  ] 1 test.\n",
    ],
)
def test_a_script_that_passes_can_ship(text):
    tests = parse_log(text)
    assert (tests.outcome, tests.recognised, tests.can_ship) == ("unknown", True, True)


@pytest.mark.parametrize(
    "failure",
    [
        "FAIL removes",
        "FAILED: removes",
        "  ✗ removes",
        "✖ removes",
        "not ok - removes",
        "[  FAILED  ] Cart.Removes",
        "3 passed, 1 failed",
        "9 passed, 10 failed",
        "2 of 5 tests failed",
        "1/5 failed",
        "Passed: 3, Failed: 2",
        "Failures: 1",
        "failed=2",
        '{"numFailedTests": 2}',
        "5 checks, 1 failure",
        "Found 2 errors.",
        "1 FAILED TEST",
        "passed 3, failed 2",
        "3/5 passed",
        "Result: 9/10 tests passed (90%)",
        "3 of 5 checks PASSED",
        "3 out of 5 passing",
        "Passed: 3 / 5",
        "passed 3 of 5 tests",
        "3/5 passed, 1 skipped",
    ],
)
def test_a_stated_failure_outweighs_a_mark_of_passing(failure):
    tests = parse_log(f"PASS adds\n{failure}\n")
    assert (tests.outcome, tests.can_ship) == ("unknown", False)
    assert tests.first_error == " ".join(failure.split())


@pytest.mark.parametrize(
    ("text", "recognised"),
    [
        ("Looks good to me", False),
        ("BYPASS the TOKEN", False),
        ("ERROR in the build", True),
        ("0 passed", True),
        ("NOT OK", True),
    ],
)
def test_without_a_mark_of_passing_nothing_ships(text, recognised):
    tests = parse_log(text)
    assert (tests.recognised, tests.can_ship) == (recognised, False)


@pytest.mark.parametrize(
    "cause",
    [
        "sh: 1: pytest: not found",
        "/usr/bin/python3: No module named pytest",
        "ModuleNotFoundError: No module named 'cart'",
        "cart.c:3:1: error: expected ';'",
        "Segmentation fault (core dumped)",
    ],
)
def test_a_line_that_looks_like_the_cause_is_the_first_error(cause):
    assert parse_log(f"building\n{cause}\nmake: *** [test] Error 1\n").first_error == cause
    cut = parse_log(f"== test session starts ==\n{cause}\n")
    assert (cut.outcome, cut.first_error) == ("incomplete", cause)


@pytest.mark.parametrize(
    "text",
    ["0 tests passed", "No tests passed", "0/5 passed", "PASS: 0\nFAIL: 0", "Ran 0 tests\nOK"],
)
def test_a_script_that_ran_nothing_cannot_ship(text):
    tests = parse_log(text)
    assert (tests.recognised, tests.can_ship) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "2 passed in 0.01s",
        "Tests: 3 passed, 3 total",
        "PASS src/cart.test.js\nTests: 3 passed, 3 total",
        "✓ locks after 3 failed attempts\n10 tests passed",
        "  ✓ login: 12ms\n1 passed",
        "checking\nRan 3 tests in 0.1s\nOK",
        "\nResults\n  cart\n  3 passed",
    ],
)
def test_a_script_that_writes_like_a_runner_can_ship(text):
    assert parse_log(text).can_ship


@pytest.mark.parametrize(
    "shares", ["1/2 2/2", "2/3 3/3", "1/3 2/3 2/3", "1/3 2/3 3/3 2/3", "1/3 2/3 3/3 4/5"]
)
def test_only_a_tally_that_runs_up_to_its_total_states_no_failure(shares):
    assert not parse_log("".join(f"{share} passed\n" for share in shares.split())).can_ship
