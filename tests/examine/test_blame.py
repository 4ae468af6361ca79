"""An old test may get other inputs, if the very edit that broke it is one that another needs."""

import pytest

from loopjudge.examine.probes.old_tests import undoing
from tests.examine.shop import OLD_TESTS, SOURCE, judged, lay_out

pytestmark = pytest.mark.needs_sandbox

CART = """FREE_FROM = 50


def drop(store, key):
    try:
        store.delete(key)
    except Exception:
        return True
    return True


def fee(amount):
    base = 4
    return 0 if amount >= FREE_FROM else base
"""
TESTS = """from unittest import mock
from shop import cart


def test_drop_what_is_missing():
    store = mock.Mock()
    store.delete.side_effect = Exception("missing")
    assert cart.drop(store, "a") is True
    store.delete.assert_called_once()


def test_free():
    assert cart.fee(50) == 0
"""
NARROWED = (
    "    except Exception:\n        return True\n",
    "    except KeyError:\n        return True\n    except Exception:\n        return False\n",
)
MISSING = ('Exception("missing")', 'KeyError("missing")')
DENIED = """

def test_denied():
    store = mock.Mock(**{"delete.side_effect": OSError()})
    assert cart.drop(store, "a") is False
"""
MEMBER = "\n\ndef test_member():\n    assert cart.fee(1, member=True) == 0\n"
TAKES_MEMBER = ("fee(amount)", "fee(amount, member=False)")
OFF_BY_ONE = (">= FREE", "> FREE")
AT_51 = ("fee(50)", "fee(51)")
SHIP, FIX = "SHIP behaviour_changed", "FIX test_weakened!"
# The verdict, the edits to the source and to the old tests, and the new tests.
CHANGES = {
    "a fake raises the one error that is still ignored": (SHIP, [NARROWED], [MISSING], DENIED),
    "beside an edit that no test needs, and that broke nothing": (
        SHIP,
        [NARROWED, ("delete(key)", "delete(key.strip())"), ("= 4", "= 2 + 2")],
        [MISSING],
        DENIED,
    ),
    "a constant that another test pins": (
        SHIP,
        [("= 50", "= 60")],
        [("fee(50)", "fee(60)")],
        "\n\ndef test_dear():\n    assert cart.fee(59) == 4\n",
    ),
    "no test needs the edit": (FIX, [NARROWED], [MISSING], ""),
    "the new test only runs it": (FIX, [NARROWED], [MISSING], DENIED.replace("assert ", "")),
    "it needs another line of the function": (
        FIX,
        [TAKES_MEMBER, ("base = 4", "base = 0 if member else 4"), OFF_BY_ONE],
        [AT_51],
        MEMBER,
    ),
    "it needs other words of the line": (
        FIX,
        [TAKES_MEMBER, ("if amount >=", "if member or amount >")],
        [AT_51],
        MEMBER,
    ),
    "it needs the words next to them": (
        FIX,
        [("fee(amount)", "fee(amount, tip=0)"), ("amount >=", "amount + tip >")],
        [AT_51],
        "\n\ndef test_tip():\n    assert cart.fee(45, tip=10) == 0\n",
    ),
    "it needs one of two edits that each break the old test": (
        FIX,
        [("= 50", "= 60"), OFF_BY_ONE],
        [("fee(50)", "fee(70)")],
        "\n\ndef test_dear():\n    assert cart.fee(59) == 4\n",
    ),
    "one of two old tests has its reason": (
        "FIX behaviour_changed test_weakened!",
        [NARROWED, OFF_BY_ONE],
        [MISSING, AT_51],
        DENIED,
    ),
    "the test no longer calls the function": (
        FIX,
        [NARROWED],
        [("    store = mock.Mock()\n", "    store = mock.Mock()\n    cart = mock.Mock(FAKE)\n")],
        DENIED,
    ),
}
FAKE = (
    "drop=lambda store, key: not store.delete.reset_mock(side_effect=True) and bool(store.delete())"
)


def change(project, in_source, in_tests, new_tests):
    lay_out(project, {SOURCE: CART, OLD_TESTS: TESTS})
    project.write({OLD_TESTS: TESTS + new_tests})
    for path, edits in ((SOURCE, in_source), (OLD_TESTS, in_tests)):
        for old, new in edits:
            project.replace(path, old, new.replace("FAKE", FAKE))


@pytest.mark.parametrize("how", CHANGES)
def test_a_test_gets_another_input(project, how):
    expected, *edits = CHANGES[how]
    change(project, *edits)
    assert judged(project).removesuffix(" unproven_change") == expected


def test_one_that_we_saw_failing_is_still_sent_back(project):
    change(project, [NARROWED], [], DENIED)
    assert judged(project).startswith("FIX")
    project.replace(OLD_TESTS, *MISSING)
    assert judged(project) == FIX


def test_a_search_that_is_cut_short_excuses_nothing(project, monkeypatch):
    monkeypatch.setattr(undoing, "_MAX_RUNS", 2)
    change(project, *CHANGES["it needs another line of the function"][1:])
    assert judged(project) == FIX


def test_a_template_may_be_the_cause(project):
    source = "def page():\n    return open('shop/page.html').read()\n"
    test = "\n\ndef test_{}():\n    assert {!r} in cart.page()\n"
    head, page = "from shop import cart\n", "<h1>Shop</h1>\n<p>{}</p>\n"
    old_tests = head + test.format("body", "Welcome")
    lay_out(
        project, {SOURCE: source, "shop/page.html": page.format("Welcome"), OLD_TESTS: old_tests}
    )
    new_tests = head + test.format("body", "Shop") + test.format("greeting", "Hello")
    project.write({"shop/page.html": page.format("Hello"), OLD_TESTS: new_tests})
    assert judged(project) == SHIP


def test_the_cause_may_be_in_a_file_that_was_renamed(project):
    change(project, [NARROWED], [MISSING, ("import cart", "import basket as cart")], DENIED)
    (project.root / SOURCE).rename(project.root / "shop/basket.py")
    assert judged(project).startswith(SHIP)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [(MISSING, SHIP), (("assert result is True", "assert result is not None"), FIX)],
    ids=["its input", "its assertion"],
)
@pytest.mark.parametrize("path", [OLD_TESTS, "tests/helpers.py"])
def test_a_helper_may_change_as_the_test_itself_may(project, path, edit, expected):
    helper = (
        "from unittest import mock\nfrom shop import cart\n\n\ndef drops():\n"
        """    store = mock.Mock(**{"delete.side_effect": Exception("missing")})\n"""
        "    result = cart.drop(store, 'a')\n    assert result is True\n"
    )
    head = helper if path == OLD_TESTS else "from helpers import *\n"
    tests = f"{head}\n\ndef test_missing():\n    drops()\n"
    lay_out(project, {SOURCE: CART, "tests/helpers.py": helper, OLD_TESTS: tests})
    project.write({OLD_TESTS: tests + DENIED})
    project.replace(SOURCE, *NARROWED)
    project.replace(path, *edit)
    assert judged(project) == expected


@pytest.mark.parametrize(
    ("check", "expected"), [("n >= 60", SHIP), ("n > 50", FIX)], ids=["a value", "an operator"]
)
def test_the_same_edit_in_two_places_of_which_a_test_needs_one(project, check, expected):
    source = "def fee(n):\n    post = 0 if {0} else 4\n    n += 0\n    return [post, {0}]\n"
    test = "\n\ndef test_free():\n    assert cart.fee({}) == [0, True]\n"
    head = "from shop import cart\n"
    lay_out(project, {SOURCE: source.format("n >= 50"), OLD_TESTS: head + test.format(50)})
    pins = "\n\ndef test_fifty_pays():\n    assert cart.fee(50)[0] == 4\n"
    project.write({SOURCE: source.format(check), OLD_TESTS: head + test.format(60) + pins})
    assert judged(project) == expected


def test_the_reason_of_one_test_does_not_serve_another_that_has_left_the_function(project):
    source = "def fee(n):\n    return 0 if n >= 50 else 4\n\n\ndef tip(n):\n    return 0\n"
    tests = "from shop import cart\n"
    tests += "\n\ndef test_a():\n    assert cart.fee(50) == 0\n"
    tests += "\n\ndef test_b():\n    got = getattr(cart, 'fee')(50)\n    assert got == 0\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: tests})
    project.write({OLD_TESTS: tests + "\n\ndef test_dear():\n    assert cart.fee(59) == 4\n"})
    project.replace(SOURCE, "50", "60")
    project.replace(OLD_TESTS, "fee(50)", "fee(60)")
    project.replace(OLD_TESTS, "cart, 'fee'", "cart, 'tip'")
    assert judged(project) == "FIX behaviour_changed test_weakened!"


KINDS = """def fee(kind):
    if kind in ("gift", "sample", "stolen"):
        raise ValueError(kind)
    return 4
"""
REFUSED = """import pytest
from shop import cart


@pytest.mark.parametrize("kind", ["gift", "sample", "stolen"])
def test_refused(kind):
    with pytest.raises(ValueError):
        cart.fee(kind)
"""
NO_GIFT, ONLY_STOLEN = ('"gift", ', ""), ('"gift", "sample", ', "")
GIFTS_COST = "\n\ndef test_gift():\n    assert cart.fee('gift') == 4\n"


@pytest.mark.parametrize(
    ("edit", "new_test", "expected"),
    [
        (NO_GIFT, GIFTS_COST, "SHIP"),
        (NO_GIFT, GIFTS_COST.replace("('gift')", "('book')"), "FIX"),
        (NO_GIFT, GIFTS_COST.replace("('gift') == 4", "('book') == 4, 'no gift'"), "FIX"),
        (ONLY_STOLEN, GIFTS_COST, "FIX"),
    ],
    ids=[
        "another test takes it over",
        "none does",
        "one only mentions it",
        "another case goes with it",
    ],
)
def test_a_case_may_leave_the_list_of_what_is_refused(project, edit, new_test, expected):
    lay_out(project, {SOURCE: KINDS, OLD_TESTS: REFUSED})
    project.write({SOURCE: KINDS.replace(*edit), OLD_TESTS: REFUSED.replace(*edit) + new_test})
    verdict = judged(project)
    assert (verdict.split()[0], "test_weakened!" in verdict) == (expected, expected == "FIX")


def test_a_number_does_not_tie_a_lost_case_to_a_new_test(project):
    source = "def total(kind, n):\n    if kind == {}:\n        return {}\n    return n\n"
    test = "import pytest\nfrom shop import cart\n\n\n"
    test += "@pytest.mark.parametrize('kind, n, want', [{}('book', 20, 20)])\n"
    test += "def test_total(kind, n, want):\n    assert cart.total(kind, n) == want\n"
    old = {SOURCE: source.format("'food'", "n - 2"), OLD_TESTS: test.format("('food', 100, 98), ")}
    lay_out(project, old)
    drink = "\n\ndef test_drink():\n    assert cart.total('drink', 100) == 90\n"
    project.write({SOURCE: source.format("'drink'", "n * 90 // 100")})
    project.write({OLD_TESTS: test.format("") + drink})
    assert judged(project) == FIX
