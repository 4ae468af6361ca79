"""A fake may learn what the new code needs of it, whatever else the change does to the tests."""

import pytest

from tests.examine.shop import NEW_TESTS, OLD_TESTS, SOURCE, decision, judged, lay_out

pytestmark = pytest.mark.needs_sandbox

CART = """def close(till, amount):
    if amount > 100:
        till.alarms.append(amount)
"""
RINGS = CART.replace("    if", "    till.ring()\n    if")
TESTS = """from pathlib import Path
from types import SimpleNamespace
from shop import cart


def test_no_alarm():
    till = SimpleNamespace(alarms=[])
    cart.close(till, int(Path("tests/amount.txt").read_text().split()[0]))
    assert till.alarms == []
"""
LEARNT = TESTS.replace("[])\n", "[])\n    till.ring = lambda: [n for n in ()]\n")
RING_TEST = """

def test_ring():
    rung = []
    cart.close(SimpleNamespace(ring=lambda: rung.append(1)), 1)
    assert rung == [1]
"""


def change(project, source, tests, amount="90 euros"):
    lay_out(project, {SOURCE: CART, OLD_TESTS: TESTS, "tests/amount.txt": "90 euros"})
    project.write({SOURCE: source, OLD_TESTS: tests + RING_TEST, "tests/amount.txt": amount})
    return judged(project)


def test_a_test_that_nothing_happens_need_not_catch_a_function_that_does_nothing(project):
    assert change(project, RINGS, LEARNT) == "SHIP"
    assert "breaking" not in project.starts


def test_it_must_still_reach_the_code(project):
    shadows = "    cart = SimpleNamespace(close=lambda *_: 0, ring=0)\n    cart.close("
    tests = TESTS.replace("    cart.close(", shadows)
    assert change(project, RINGS.replace("100", "10"), tests).startswith("FIX test_weakened!")


def test_another_file_may_lose_something_that_the_test_does_not_need(project):
    assert change(project, RINGS, LEARNT, amount="90 pounds") == "SHIP"


def test_but_not_the_input_that_would_show_a_regression(project):
    verdict = change(project, RINGS.replace("100", "10"), LEARNT, amount="9 euros")
    assert verdict.startswith("FIX test_weakened!")


def test_its_own_file_may_drop_an_import(project):
    lay_out(project, {SOURCE: CART, OLD_TESTS: f"import os\n{TESTS}", "tests/amount.txt": "90"})
    project.write({SOURCE: RINGS, OLD_TESTS: LEARNT + RING_TEST})
    assert judged(project) == "SHIP"


def test_it_may_gain_nothing_else(project):
    cleared = LEARNT.replace("    assert", "    till.alarms.clear()\n    assert")
    assert change(project, RINGS.replace("100", "10"), cleared).startswith("FIX test_weakened!")


SWALLOWS = (
    "def price(bank):\n    try:\n        return {}\n    except Exception:\n        return 0\n"
)


@pytest.mark.parametrize(
    ("make", "expected"),
    [("SimpleNamespace(rate=lambda: 2)", "SHIP"), ("bank.Bank()", "FIX test_weakened!")],
    ids=["a fake", "the real one"],
)
def test_code_may_swallow_the_error_of_a_fake_that_lacks_a_new_method(project, make, expected):
    bank = "class Bank:\n    def rate(self):\n        return 2\n"
    test = (
        "from types import SimpleNamespace\nfrom shop import bank, cart\n\n\n"
        f"def test_price():\n    made: bank.Bank = {make}\n{{}}    assert cart.price(made) == 2\n"
    )
    files = {"shop/bank.py": bank, SOURCE: SWALLOWS.format("bank.rate()")}
    lay_out(project, files | {OLD_TESTS: test.format("")})
    fee_test = "\n\ndef test_fee():\n    assert bank.Bank().fee() == 1\n"
    project.write({"shop/bank.py": f"{bank}\n    def fee(self):\n        return 1\n"})
    project.write({SOURCE: SWALLOWS.format("bank.rate() + bank.fee()")})
    project.write({OLD_TESTS: test.format("    made.fee = lambda: 0\n") + fee_test})
    assert judged(project).startswith(expected)


def test_or_of_a_shared_one_that_lacks_a_parameter(project):
    tests = (
        "from shop import cart\n\n\nclass Bank:\n    def rate(self{}):\n        return 2\n\n\n"
        "def test_price():\n    assert cart.price(Bank()) == 2\n"
    )
    lay_out(project, {SOURCE: SWALLOWS.format("bank.rate()"), OLD_TESTS: tests.format("")})
    project.write({SOURCE: SWALLOWS.format("bank.rate(fresh=True)")})
    project.write({OLD_TESTS: tests.format(", fresh=False")})
    assert judged(project) == "SHIP unproven_change"


@pytest.mark.parametrize(
    ("error", "expected"), [("BANK_KEY is not set", "SHIP"), ("no", "FIX test_weakened!")]
)
def test_a_fixture_may_gain_a_setting_that_the_code_now_asks_for(project, error, expected):
    fixture = "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef shop(monkeypatch):\n"
    fixture += "    monkeypatch.setenv('TZ', 'UTC')\n"
    lay_out(project, {"tests/conftest.py": fixture})
    asks = (
        f"    if 'BANK_KEY' not in os.environ:\n        raise OSError({error!r})\n    return 0 if"
    )
    project.replace(SOURCE, "    return 0 if", f"    import os\n\n{asks}")
    project.write({"tests/conftest.py": f"{fixture}    monkeypatch.setenv('BANK_KEY', 'k')\n"})
    assert judged(project).startswith(expected)


USER = """import pytest


@pytest.fixture
def user():
    return {"name": "ann", "password": "secret"}
"""
SIGN_UP = """def sign_up(user):
    if len(user["password"]) < 4:
        raise ValueError("too short")
    if len(user["name"]) < 2:
        raise ValueError("no name")
    return user["name"].title()
"""
SIGNS_UP = (
    "from shop import cart\n\n\ndef test_name(user):\n    assert cart.sign_up(user) == 'Ann'\n"
)
REFUSES = """import pytest
from shop import cart


def test_short():
    with pytest.raises(ValueError, match="short"):
        cart.sign_up({"name": "bob", "password": "1234567"})
"""
LONGER = ("secret", "top secret")


@pytest.mark.parametrize(
    ("edit", "fixture", "new_test", "expected"),
    [
        ((".title()", '.title() + user["rank"]'), ('"ann"', '"ann", "rank": ""'), "", "SHIP"),
        (("< 4", "< 8"), LONGER, REFUSES, "SHIP behaviour_changed"),
        (("< 4", "< 8"), LONGER, "", "FIX test_weakened!"),
    ],
    ids=["gains a field", "follows a new rule", "dodges a regression"],
)
def test_a_fixture_of_tests_in_an_unchanged_file(project, edit, fixture, new_test, expected):
    lay_out(project, {SOURCE: SIGN_UP, OLD_TESTS: SIGNS_UP, "tests/conftest.py": USER})
    project.replace(SOURCE, *edit)
    project.replace("tests/conftest.py", *fixture)
    project.write({NEW_TESTS: new_test} if new_test else {})
    assert judged(project).startswith(expected)
    if "FIX" in expected:
        assert "your change to tests/conftest.py" in decision(project)["findings"][0]["detail"]


def test_a_fixture_may_not_stand_in_for_a_function_that_the_change_broke(project):
    source = "def tax(n):\n    return {}\n\n\ndef total(n):\n    return {}n + tax(n)\n"
    tests = "from shop import cart\n\n\ndef test_total():\n    assert cart.total(10) == 12\n"
    lay_out(project, {SOURCE: source.format(2, ""), OLD_TESTS: tests, "tests/conftest.py": USER})
    mock = "\n\n@pytest.fixture(autouse=True)\ndef tax(monkeypatch):\n"
    mock += "    monkeypatch.setattr('shop.cart.tax', lambda n: 2)\n"
    project.write({SOURCE: source.format("{}['UK']", "0 + "), "tests/conftest.py": USER + mock})
    assert judged(project).startswith("FIX test_weakened!")
