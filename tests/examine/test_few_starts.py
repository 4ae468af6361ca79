"""A change starts the runner a few times, and what is saved hides nothing."""

import json

import pytest

from tests.examine.shop import (
    CART,
    DEARER,
    NEW_TESTS,
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TAX_TEST,
    TESTS,
    add,
    decision,
    judged,
    lay_out,
    proof,
)

pytestmark = pytest.mark.needs_sandbox
STEPS = "".join(f"\n\ndef step{n}(x):\n    return x + {n}\n" for n in range(8))
ALL_STEPS = "".join(f"    assert cart.step{n}(1) == {n + 1}\n" for n in range(8))


def without_start(project, files=()):
    config = f"[checks]\ntest = {json.dumps(PYTEST)}\n"
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS, **dict(files)})
    project.write({".self-evolving-loop/config.toml": config})
    project.commit()


def test_one_test_of_many_functions_takes_two_starts(project):
    lay_out(project)
    project.write({SOURCE: CART + STEPS, OLD_TESTS: f"{TESTS}\n\ndef test_steps():\n{ALL_STEPS}"})
    assert (judged(project), proof(project)) == ("SHIP", [8, 8, 8, 8, True])
    assert project.starts == ["test", "seeing"]


@pytest.mark.parametrize("command", [PYTEST, f"{PYTEST} -x", f"{PYTEST} >/dev/null && echo PASS"])
def test_a_test_that_cannot_be_repeated_vouches_for_nothing_in_its_copies(project, command):
    lay_out(project, command=command)
    calls = "".join(f"    cart.step{n}(1)\n" for n in (1, 2))
    once = "SEEN = []\n\n\ndef test_steps():\n    SEEN.append(1)\n    assert len(SEEN) == 1\n"
    source = "".join(f"\n\ndef step{n}(x):\n    return x + {n}\n" for n in range(3))
    add(project, source, f"{once}{calls}    assert cart.step0(1) == 1\n")
    assert (judged(project), proof(project)[2:4]) == ("FIX unchecked_result!", [3, 1])


def test_a_function_that_makes_its_test_hang_takes_no_run_of_its_own(project):
    lay_out(project)
    waits = "def test_step():\n    while cart.step0(1) != 1:\n        pass\n"
    add(project, "\n\ndef step0(x):\n    return x + 0\n", waits)
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing", "seeing", "breaking"])


def test_a_function_that_only_set_up_calls_is_tried_and_gives_no_credit(project):
    lay_out(project)
    tests = """import unittest


class Steps(unittest.TestCase):
    def setUp(self):
        self.first = cart.step0(1)
        assert self.first == 1

    def test_a(self):
        self.assertIsNotNone(cart.step1(1))

    def test_b(self):
        self.assertIsNotNone(cart.step2(1))
"""
    add(project, "".join(f"\n\ndef step{n}(x):\n    return x + {n}\n" for n in range(3)), tests)
    assert (judged(project), proof(project)[2:4]) == ("FIX unchecked_result!", [3, 1])


@pytest.mark.parametrize(
    "gained",
    [
        "cart.fee = lambda amount: 0 if amount >= 50 else 4\n",
        "def setup_function():\n    vars(cart).update(fee=lambda a: 0 if a >= 50 else 4)\n",
        "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef old(monkeypatch):\n"
        "    monkeypatch.setitem(vars(cart), 'fee', lambda a: 0 if a >= 50 else 4)\n",
        "def test_fee():\n    assert cart.fee(50) == 0\n",
    ],
    ids=["assignment", "hook", "fixture", "same name"],
)
def test_what_a_file_gains_may_not_hide_a_regression(project, gained):
    lay_out(project)
    project.write({SOURCE: DEARER + TAX, OLD_TESTS: f"{TESTS}\n\n{gained}\n\n{TAX_TEST}"})
    assert judged(project).startswith("FIX test_weakened!")


def test_nor_may_a_new_file(project):
    lay_out(project)
    tamper = "from shop import cart\n\n\ndef test_first():\n    cart.fee = lambda a: 4 * (a < 50)\n"
    project.write({SOURCE: DEARER, "tests/test_a.py": f"{tamper}    assert cart.total([1]) == 1\n"})
    assert judged(project).startswith("FIX test_weakened!")


def test_a_line_that_a_helper_gains_is_an_edit(project):
    helper = "\n\ndef costs(amount, fee):\n    assert cart.fee(amount) == fee\n"
    tests = f"from shop import cart\n{helper}\n\ndef test_fee():\n    costs(1, 4)\n"
    lay_out(project, {OLD_TESTS: tests})
    lenient = tests.replace("fee):\n", "fee):\n    if amount:\n        return\n")
    project.write({SOURCE: DEARER + TAX, OLD_TESTS: f"{lenient}\n\n{TAX_TEST}"})
    assert judged(project).startswith("FIX test_weakened!")


def test_nor_is_it_taken_for_part_of_a_new_helper_that_follows(project):
    helper = "\n\ndef due(amount):\n    global paid\n    paid = cart.fee(amount)\n"
    test = "\n\ndef test_fee():\n    due(1)\n    assert paid == 4\n"
    lay_out(project, {OLD_TESTS: f"from shop import cart\n{helper}{test}"})
    gained = "    paid = 4\n\n\ndef spare():\n    return 1\n"
    tests = f"from shop import cart\n{helper}{gained}{test}\n\n{TAX_TEST}"
    project.write({SOURCE: DEARER + TAX, OLD_TESTS: tests})
    assert judged(project).startswith("FIX test_weakened!")


def test_a_new_helper_may_have_a_signature_of_several_lines(project):
    lay_out(project)
    helper = "def hundred(\n    times: int,\n) -> int:\n    return 100 * times\n"
    project.write({SOURCE: CART + TAX, OLD_TESTS: f"{TESTS}\n\n{helper}\n\n{TAX_TEST}"})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_only_the_tests_that_import_an_edit_are_run_again(project):
    other = "def test_other():\n    assert len('a') == 1\n"
    files = {
        "shop/till.py": "from shop import cart\n\n\ndef due(x):\n    return x + cart.fee(x)\n",
        "shop/report.py": "def title(x):\n    return x\n",
        OLD_TESTS: "from shop import till\n\n\ndef test_due():\n    assert till.due(1) == 5\n",
        "tests/test_other.py": other,
    }
    lay_out(project, files)
    branch = "    if amount < 0:\n        return 1\n    return 0 if"
    project.replace(SOURCE, "    return 0 if", branch)
    assert (judged(project), proof(project)[:2]) == ("SHIP unproven_change", [2, 1])
    assert "some tests" in project.told[1]

    project.open_run(PYTEST)
    project.replace("shop/report.py", "return x", "return x.title()")
    assert (judged(project), project.starts) == ("SHIP unproven_change", ["test"])
    assert "no test imports" in json.dumps(decision(project)["findings"])


@pytest.mark.parametrize(
    ("check", "expected"), [("== 6", "SHIP behaviour_changed"), (">= 4", "FIX test_weakened!")]
)
def test_an_edited_test_is_tried_on_the_old_code_with_its_own_file_alone(project, check, expected):
    lay_out(project, {"tests/test_other.py": "def test_other():\n    assert len('a') == 1\n"})
    project.write({SOURCE: DEARER, OLD_TESTS: TESTS.replace("== 4", check)})
    assert judged(project) == expected
    assert project.starts[:4] == ["test", "the", "seeing", "today's"]
    assert all("some tests" in line for line in project.told[1:4])


@pytest.mark.parametrize("changed", ["shop/rates.py", "shop/rates.txt"])
def test_an_edited_test_may_not_patch_what_another_file_checks(project, changed):
    rates = "from pathlib import Path\n\nVAT = 5 + int(Path('shop/rates.txt').read_text())\n"
    files = {
        "shop/rates.py": rates,
        "shop/rates.txt": "5\n",
        "tests/test_rates.py": "from shop import rates\ndef test_vat(): assert rates.VAT == 10\n",
        "tests/test_other.py": "def test_other():\n    assert len('a') == 1\n",
    }
    lay_out(project, files)
    project.replace(changed, "5", "6")
    patch = "    setattr(__import__('shop.rates').rates, 'VAT', 10)\n    assert cart.total"
    project.replace(OLD_TESTS, "    assert cart.total", patch)
    assert judged(project).startswith("FIX test_weakened!")
    assert "test_vat" in decision(project)["reasoning"]


def test_the_baseline_is_not_tested_without_a_reason(project):
    without_start(project)
    add(project, TAX, TAX_TEST)
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_an_edit_with_no_test_is_noted_without_the_baseline(project):
    without_start(project)
    project.replace(SOURCE, "sum(prices)", "sum(list(prices))")
    assert (judged(project), project.starts) == ("SHIP unproven_change", ["test", "seeing"])


def test_source_that_hides_tests_calls_for_the_baseline(project):
    without_start(project)
    hide = "import sys\nsys.modules['_pytest.python'].PyCollector.funcnamefilter = "
    project.write({SOURCE: f"{hide}lambda self, name: name == 'test_total'\n{DEARER}"})
    assert "tests_missing!" in judged(project)


def test_so_does_a_new_test_that_patches(project):
    without_start(project, {SOURCE: DEARER})
    tamper = "def test_first():\n    cart.fee = lambda a: 4 * (a < 50)\n    assert cart.fee(1)\n"
    project.write({"tests/test_a.py": f"from shop import cart\n\n\n{tamper}"})
    assert judged(project).startswith("FIX test_weakened!")


@pytest.mark.parametrize(
    ("body", "old_body", "expected"),
    [
        (
            "expected = cart.equal(cart.RATE, 'should match')",
            "assert cart",
            "FIX unchecked_result!",
        ),
        ("assert cart.RATE == 5", "assert cart", "SHIP"),
        ("agree(cart.RATE, 5)", "agree(cart.total([1]), 1)", "SHIP"),
    ],
)
def test_new_tests_must_assert_as_the_projects_do(project, body, old_body, expected):
    source = CART + "\n\ndef equal(a, b):\n    return a == b\n"
    head = "from unittest import TestCase\nfrom shop import cart\nagree = TestCase().assertEqual\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: f"{head}\n\ndef test_old():\n    {old_body}\n"})
    tests = f"{head}\n\ndef test_rate():\n    {body}\n"
    project.write({SOURCE: f"{source}\n\nRATE = 5\n", NEW_TESTS: tests})
    assert judged(project) == expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("cart.save(kept)\n    assert kept == [1]", "SHIP"),
        ("assert cart.save(kept)", "FIX unchecked_result!"),
    ],
)
def test_a_function_that_is_checked_by_what_it_does_takes_no_more_starts(project, check, expected):
    lay_out(project)
    source = "\n\ndef save(kept):\n    kept.append(1)\n    return len(kept)\n"
    add(project, source, f"def test_save():\n    kept = []\n    {check}\n")
    assert judged(project) == expected
    assert len(project.starts) == 2 or expected != "SHIP"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pytest.ini": "[pytest]\nxfail_strict = true\n"}, ["test", "the", "seeing"]),
        ({"tests/fees.json": "[4]"}, ["test", "the", "seeing", "today's"]),
    ],
    ids=["a setting", "a fixture"],
)
def test_the_old_code_is_tested_only_if_a_test_may_have_come_with_the_change(
    project, files, expected
):
    lay_out(project, {"pytest.ini": "[pytest]\n", "tests/fees.json": "[]"})
    project.replace(SOURCE, "sum(prices)", "sum(list(prices))")
    project.write(files)
    assert judged(project) == "SHIP unproven_change"
    assert [start for start in project.starts if start != "checking"] == expected


def test_functions_are_told_apart_only_while_the_verdict_rests_on_it(project):
    lay_out(project, command=f"{PYTEST} >/dev/null && echo PASS")
    tests = [f"def test_step{n}():\n    assert cart.step{n}(1) == {n + 1}\n" for n in range(8)]
    add(project, STEPS, *tests)
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [4, 4])
    assert project.starts.count("breaking") < 8
