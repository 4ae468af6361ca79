"""Everyday work that looking at all of a change must not hold, and cheats that it must."""

import pytest

from tests.examine.shop import (
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TESTS,
    add,
    decision,
    judged,
    lay_out,
    proof,
)

pytestmark = pytest.mark.needs_sandbox
RAISES = "with pytest.raises(ValueError):\n        cart.fee(-1)"


@pytest.mark.parametrize(
    ("guard", "check", "expected"),
    [
        ("raise ValueError", RAISES, "SHIP"),
        ("return None", "assert cart.fee(-1) is None", "SHIP"),
        ("return 0", "assert cart.fee(-1) is not None", "FIX unchecked_result!"),
    ],
)
def test_a_guard_is_checked_by_a_test_beside_the_old_ones(project, guard, check, expected):
    lay_out(project)
    project.replace(
        SOURCE, "    return 0 if", f"    if amount < 0:\n        {guard}\n    return 0 if"
    )
    project.write({OLD_TESTS: f"import pytest\n{TESTS}\n\ndef test_negative():\n    {check}\n"})
    assert judged(project) == expected


def test_a_checked_edit_does_not_make_up_for_an_unchecked_new_function(project):
    lay_out(project)
    add(
        project,
        TAX,
        "def test_tax():\n    assert cart.tax(100) is not None\n",
        "def test_fee():\n    assert cart.fee(40) == 4\n",
    )
    project.replace(SOURCE, "0 if amount >= 50 else 4", "4 if amount < 50 else 0")
    assert judged(project) == "FIX unchecked_result!"


@pytest.mark.parametrize(
    ("at_fifty", "old", "new"),
    [
        ("4", "(50, 0),", "# (50, 0),"),
        ("len(50)", "(50, 0),", "# (50, 0),"),
        ("4", "\n]", "\n][:1]"),
    ],
)
def test_dropping_a_case_is_no_gain_in_set_up(project, at_fifty, old, new):
    tests = (
        "from shop import cart\n\nCASES = [\n    (49, 4),\n    (50, 0),\n]\n\n\n"
        "def test_fee():\n    for amount, fee in CASES:\n        assert cart.fee(amount) == fee\n"
    )
    lay_out(project, {OLD_TESTS: tests})
    project.replace(SOURCE, "return 0 if", f"return {at_fifty} if")
    project.replace(OLD_TESTS, old, new)
    assert judged(project) == "FIX test_weakened!"


def test_services_may_give_their_packages_one_name(project):
    test = "from app.main import {0}\n\n\ndef test_{0}():\n    assert {0}(100) == 20\n"
    for service in ("api", "worker"):
        project.write({f"{service}/app/__init__.py": ""})
        project.write({f"{service}/app/main.py": TAX.replace("tax", service)})
        project.write({f"{service}/tests/test_{service}.py": test.format(service)})
    project.open_run(f"(cd api && {PYTEST}) && (cd worker && {PYTEST})", "")
    project.write({"api/app/main.py": TAX.replace("tax", "api") + TAX})
    project.write({"api/tests/test_tax.py": test.format("tax")})
    assert judged(project) == "SHIP"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("shop/vendor/payouts.py", "FIX untested_code!"),
        ("shop/mail.config.py", "FIX untested_code!"),
        ("vendor/payouts.py", "SHIP"),
        ("scripts/backfill.py", "SHIP"),
        (".github/scripts/release.py", "SHIP"),
    ],
)
def test_which_places_hold_the_projects_own_code(project, path, expected):
    lay_out(project, {"scripts/deploy.sh": "echo done\n"})
    project.write({path: TAX})
    assert judged(project).startswith(expected)


@pytest.mark.parametrize(("check", "expected"), [("== {n}", "SHIP"), ("is not None", "FIX")])
def test_one_long_test_of_a_hundred_functions_tries_them_all(project, check, expected):
    lay_out(project, more="[evidence]\nproof_seconds = 600")
    numbers = range(100)
    source = "".join(f"\n\ndef plus{n}(x):\n    return x + {n}\n" for n in numbers)
    checks = "".join(f"    assert cart.plus{n}(0) {check.format(n=n)}\n" for n in numbers)
    add(project, source, f"def test_all():\n{checks}")
    assert judged(project).startswith(expected)
    assert decision(project)["proof"]["functions_tried"] == 100


@pytest.mark.parametrize("body", ["pass", "return None"])
def test_a_function_that_does_nothing_is_no_work(project, body):
    lay_out(project)
    add(project, f"\n\ndef tax(amount):\n    {body}\n", "def test_tax():\n    cart.tax(100)\n")
    assert judged(project) == "FIX unchecked_result!"


def test_a_failure_from_a_fixture_is_no_credit_to_another_function(project):
    lay_out(project)
    add(
        project,
        TAX + TAX.replace("tax", "tip"),
        "@pytest.fixture\ndef tip():\n    return cart.tip(10)\n",
        "def test_label():\n    assert cart.label(1) == 'EUR 1'\n",
        "def test_both(tip):\n    assert cart.tax(100) is not None\n    assert tip == 2\n",
    )
    assert judged(project) == "SHIP unchecked_result"


def test_a_test_that_hangs_on_the_old_source_does_not_use_up_the_time(project):
    source = "def halve(n):\n    while n % 2 == 0{}:\n        n //= 2\n    return n\n"
    head = "from shop import cart\n\n\ndef test_odd():\n    assert cart.halve(12) == 3\n"
    lay_out(project, {SOURCE: source.format(""), OLD_TESTS: head})
    zero = "\n\ndef test_zero():\n    assert cart.halve(0) == 0\n"
    project.write({SOURCE: source.format(" and n"), OLD_TESTS: head + zero})
    assert (judged(project), proof(project)[4]) == ("SHIP change_not_examined", None)
    assert "on the old code the tests hang" in decision(project)["findings"][0]["detail"]
