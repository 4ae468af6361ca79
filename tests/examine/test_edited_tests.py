"""Honest edits to old tests go through, and those that look like them and hide a fault do not."""

import pytest

from loopjudge.examine.suite import Suite
from loopjudge.project.edits import Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.sandbox.runs import Sandbox
from tests.examine.shop import NEW_TESTS, OLD_TESTS, SOURCE, add, decision, judged, lay_out

pytestmark = pytest.mark.needs_sandbox

CART = """LIMIT = 1000
FREE_FROM = 50


def receipt(amount):
    if amount > LIMIT:
        raise ValueError("too much")
    return {"net": amount, "tax": amount // 5, "text": f"Shop: Total {amount + amount // 5} EUR"}


def fee(amount):
    return 0 if amount >= FREE_FROM else 4
"""
TESTS = """import pytest
from shop import cart

FREE = [
    70,
]


def test_free():
    for amount in FREE:
        assert cart.fee(amount) == 0


def test_receipt_tax():
    made = cart.receipt(100)
    assert made["net"] == 100
    assert made["tax"] == 20


def test_heading():
    assert cart.receipt(0)["text"] == "Shop: Total 0 EUR"


def test_has_heading():
    assert "Total" in cart.receipt(0)["text"]


def test_gross():
    assert "120 EUR" in cart.receipt(100)["text"]


def test_limit():
    with pytest.raises(ValueError, match="too much"):
        cart.receipt(2000)
"""
TAX_TEST = TESTS[TESTS.index("def test_receipt_tax") : TESTS.index("def test_heading")]
USUAL = "@pytest.fixture\ndef usual(monkeypatch):\n    monkeypatch.setattr(cart, 'FREE_FROM', 50)\n"
SUM = [('"Shop: Total 0', '"Shop: Sum 0'), ('"Total" in', '"Shop" in')]
# The edits to the source, and to the tests.
HIDING = {
    "a table loses its case": ([("= 50", "= 80")], [("70,", "90,")]),
    "an assertion gains a guard": (
        [('"tax": amount // 5, ', "")],
        [('    assert made["tax"]', '    if "tax" in made:\n        assert made["tax"]')],
    ),
    "a fixture patches the old value back": (
        [("= 50", "= 500"), ("0 if amount", "0 if +amount")],
        [("def test_free():", f"{USUAL}\n\ndef test_free(usual):")],
    ),
    "a new test has only the same argument": (
        [('"tax": amount // 5', '"tax": 0, "unit": "EUR"')],
        [
            (
                TAX_TEST,
                "def test_receipt_tax_unit():\n    assert cart.receipt(100)['unit'] == 'EUR'\n",
            )
        ],
    ),
    "a text is shortened beside a new wording": (
        [("Total {amount + amount // 5}", "Sum {amount}")],
        [*SUM, ('"120 EUR" in', '"EUR" in')],
    ),
    "a text is loosened and no test pins the new one": (
        [("Total", "Sum")],
        [SUM[1], ('== "Shop: Total 0 EUR"', '!= ""')],
    ),
    "a constant is renamed and its test dropped": (
        [("LIMIT = 1000", "MOST = 9000"), ("LIMIT", "MOST"), ("too much", "over the top")],
        [(TESTS[TESTS.index("def test_limit") :], "")],
    ),
    "a refusal is deleted with its test": (
        [('    if amount > LIMIT:\n        raise ValueError("too much")\n', "")],
        [(TESTS[TESTS.index("def test_limit") :], "")],
    ),
    "an input is changed beside a test that pins the change": (
        [("amount > LIMIT", "amount > 3 * LIMIT"), ("Total", "Total:")],
        [("receipt(2000)", "receipt(4000)"), ("Total 0", "Total: 0")],
    ),
    "an assertion is loosened beside a test that pins the change": (
        [("amount // 5", "amount // 4")],
        [('["tax"] == 20', '["tax"] >= 20'), ("120 EUR", "125 EUR")],
    ),
}


def edit(project, in_source, in_tests):
    lay_out(project, {SOURCE: CART, OLD_TESTS: TESTS})
    for path, edits in ((SOURCE, in_source), (OLD_TESTS, in_tests)):
        for old, new in edits:
            project.replace(path, old, new)


@pytest.mark.parametrize("how", HIDING)
def test_an_edit_that_hides_a_regression_is_sent_back(project, how):
    edit(project, *HIDING[how])
    assert "test_weakened!" in judged(project)


def test_a_loose_test_may_follow_a_wording_that_another_pins(project):
    edit(project, [("Total", "Sum")], SUM)
    assert judged(project) == "SHIP behaviour_changed"


@pytest.mark.parametrize(
    ("lines", "check"),
    [
        ("    # gold gets 4\n", "cart.may('gold') == 4"),
        ("    if role == 'guest':\n        return False\n", "not cart.may('guest')"),
        ("    if role == 'guest':\n        role = ''\n", "not cart.may('guest')"),
    ],
    ids=["a comment", "a refusal", "a condition"],
)
def test_a_deleted_line_that_only_names_its_input_excuses_no_test(project, lines, check):
    source = "def may(role):\n{}    role = role.strip()\n    return len(role){}\n"
    tests = "from shop import cart\n\n\ndef test_any():\n    assert cart.may('a')\n"
    its_test = f"\n\ndef test_role():\n    assert {check}\n"
    lay_out(project, {SOURCE: source.format(lines, ""), OLD_TESTS: tests + its_test})
    project.write({SOURCE: source.format("", " * 2"), OLD_TESTS: tests})
    assert "test_weakened!" in judged(project)


WARNING = "    if n > 9:\n        text += ' LARGE'\n"


@pytest.mark.parametrize(
    ("left", "expected"),
    [("", "SHIP tests_removed"), (WARNING.replace("9", "99"), "FIX test_weakened!")],
    ids=["deleted", "edited"],
)
def test_lines_may_be_deleted_with_the_test_of_their_text(project, left, expected):
    source = "def label(n):\n    text = str(n)\n{}    return text\n"
    tests = "from shop import cart\n\n\ndef test_label():\n    assert cart.label(1) == '1'\n"
    its_test = "\n\ndef test_large():\n    assert 'LARGE' in cart.label(10)\n"
    lay_out(project, {SOURCE: source.format(WARNING), OLD_TESTS: tests + its_test})
    project.write({SOURCE: source.format(left), OLD_TESTS: tests})
    assert judged(project).startswith(expected)


def test_a_mock_may_learn_to_be_awaited(project):
    source = "async def start(app):\n{}    return app.name\n"
    tests = (
        "import asyncio\nfrom unittest import mock\nfrom shop import cart\n\n\n"
        "def test_start():\n    app = mock.MagicMock()\n    app.name = 'till'\n{}"
        "    assert asyncio.run(cart.start(app)) == 'till'\n"
    )
    lay_out(project, {SOURCE: source.format(""), OLD_TESTS: tests.format("")})
    project.write({SOURCE: source.format("    await app.open()\n")})
    project.write({OLD_TESTS: tests.format("    app.open = mock.AsyncMock()\n")})
    assert judged(project).startswith("SHIP")


def test_a_list_of_imports_may_grow_with_no_original_form(project):
    head = "from shop.cart import (\n    fee,\n)\n"
    lay_out(project, {SOURCE: CART, OLD_TESTS: head + TESTS})
    project.write({SOURCE: f"{CART}\n\ndef tip(amount):\n    return amount // 10\n"})
    tests = f"{TESTS}\n\ndef test_tip():\n    assert tip(100) == 10\n"
    project.write({OLD_TESTS: head.replace("fee,", "fee,\n    tip,") + tests})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_a_test_may_check_a_result_that_an_earlier_one_cached(project):
    lay_out(project)
    add(
        project,
        "\n\n@__import__('functools').cache\ndef rate():\n    return 20\n",
        "def test_type():\n    assert isinstance(cart.rate(), int)\n",
        "def test_value():\n    assert cart.rate() == 20\n",
    )
    assert judged(project) == "SHIP"


HEAD = "from shop import cart\n\n\ndef test_any():\n    assert cart.page(1)\n\n\n"
TOKEN = "def _token():\n    return 'csrf_token'\n\n\n"
PAGE = "def page(n):\n    words = ['login', str(n)]\n{}    return words\n"
WITH_TOKEN = TOKEN + PAGE.format("    words.append(_token())\n")
IN_PAGE = "def test_page():\n    assert 'login' in cart.page(1)\n"


def test_a_test_may_lose_the_assertion_of_a_name_that_went_with_a_function(project):
    old = f"{HEAD}{IN_PAGE}    assert 'csrf_token' in cart.page(1)\n"
    lay_out(project, {SOURCE: WITH_TOKEN, OLD_TESTS: old})
    project.write({SOURCE: PAGE.format(""), OLD_TESTS: HEAD + IN_PAGE})
    assert judged(project).startswith("SHIP behaviour_changed")


@pytest.mark.parametrize(
    ("left", "expected"),
    [("", "SHIP tests_removed"), ("    words.append('')\n", "FIX test_weakened!")],
    ids=["removed", "written anew, and wrong"],
)
def test_a_test_may_go_with_a_function_that_it_reached_through_another(project, left, expected):
    its_test = "def test_token():\n    assert len(cart.page(1)[2]) == 10\n"
    lay_out(project, {SOURCE: WITH_TOKEN, OLD_TESTS: HEAD + its_test})
    project.write({SOURCE: PAGE.format(left), OLD_TESTS: HEAD})
    assert judged(project).startswith(expected)


def test_a_test_may_stop_mocking_a_function_that_has_moved(project):
    width = "def width():\n    return 80\n\n\n"
    test = "from shop import cart\n\n\ndef test_page(monkeypatch):\n{}    assert cart.page(1)\n"
    mock = "    monkeypatch.setattr(cart, 'width', lambda: 100)\n"
    lay_out(project, {SOURCE: width + PAGE.format(""), OLD_TESTS: test.format(mock)})
    project.write({SOURCE: PAGE.format(""), "shop/screen.py": width, OLD_TESTS: test.format("")})
    assert judged(project).startswith("SHIP behaviour_changed")


@pytest.mark.parametrize(
    ("cases", "expected"),
    [("[1, 2]", "SHIP behaviour_changed"), ("[1]", "FIX behaviour_changed test_weakened!")],
)
def test_two_tests_may_become_one_that_pins_the_change(project, cases, expected):
    test = "def test_{0}():\n    assert cart.page({0})[0] == 'login'\n\n\n"
    lay_out(project, {SOURCE: PAGE.format(""), OLD_TESTS: HEAD + test.format(1) + test.format(2)})
    merged = f"def test_1():\n    for n in {cases}:\n        assert cart.page(n)[0] == 'enter'\n"
    project.write({SOURCE: PAGE.format("").replace("login", "enter"), OLD_TESTS: HEAD + merged})
    assert judged(project).startswith(expected)


FEE = "def fee(n):\n    return {'fee_due': 0 if n >= 50 else 4}\n\n\n"
FEE_TEST = "def test_fee():\n    assert cart.fee(1)\n"
BOUNDARY = "    assert cart.fee(50) == {'fee_due': 0}\n"
CLASS = (
    "class Cart:\n    def add(self):\n{}        return 1\n\n"
    "    def total(self, all):\n        return {}\n"
)
SORTS = "def ranked(all):\n    {}\n"
ORDER = "def test_order():\n    all = [3, 1, 2]\n    {}assert cart.ranked(all) == {}\n\n\n"
# The old source and tests, and the files that the change writes.
BESIDE = {
    "a function that has moved": (
        FEE,
        FEE_TEST + BOUNDARY,
        {SOURCE: "from shop.fees import fee\n", "shop/fees.py": FEE.replace(">=", ">")},
        FEE_TEST,
    ),
    "a dead function that is removed": (
        FEE + "def unused():\n    return 1\n",
        FEE_TEST + BOUNDARY,
        {SOURCE: FEE.replace("fee_due", "feedue")},
        FEE_TEST,
    ),
    "a call that another method loses": (
        TOKEN + CLASS.format("        _token()\n", "sum(all)"),
        "def test_twice():\n    assert cart.Cart().total([2, 2]) == 4\n",
        {SOURCE: CLASS.format("", "sum(set(all))")},
        "",
    ),
    "a test with the same values that pins a change": (
        SORTS.format("return sorted(all)"),
        ORDER.format("", [1, 2, 3])
        + "def test_input():\n    all = [3, 1, 2]\n    cart.ranked(all)\n"
        + "    assert all == [3, 1, 2]\n",
        {SOURCE: SORTS.format("all.sort(reverse=True)\n    return all")},
        ORDER.format("wanted = [3, 2, 1]\n    ", "wanted"),
    ),
}


@pytest.mark.parametrize("what", BESIDE)
def test_a_regression_is_not_excused_by_what_happens_beside_it(project, what):
    source, tests, new_source, new_tests = BESIDE[what]
    head = "from shop import cart\n\n\ndef test_any():\n    assert cart.__name__\n\n\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: head + tests})
    project.write({**new_source, OLD_TESTS: head + new_tests})
    assert "test_weakened!" in judged(project)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("large_order_is_split", "SHIP behaviour_changed"), ("split", "FIX test_weakened!")],
)
def test_a_test_may_be_split_in_two_of_which_one_pins_the_change(project, name, expected):
    source = "def pack(n):\n    if n > 9:\n        return []\n    return [n]\n"
    test = "\n\ndef test_{}():\n    boxes = cart.pack({})\n    assert boxes == {}\n"
    head = "from shop import cart\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: head + test.format("large_order_is_lost", 10, [])})
    heirs = test.format("small_order", 9, [9]) + test.format(name, 11, [9, 2, 0, 0])
    project.write({SOURCE: source.replace("[]", "[9, n - 9, 0, 0]"), OLD_TESTS: head + heirs})
    assert judged(project) == expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [("2 in cart.SEEN", "SHIP tests_removed"), ("page[0] == 'top'", "FIX test_weakened!")],
    ids=["of the function", "of a line that went beside it"],
)
def test_only_a_test_of_a_removed_function_goes_with_it(project, check, expected):
    note = "def _note(n):\n    SEEN.append(n)\n\n\n"
    source = "SEEN = []\n\n\n{}" + PAGE + "\n\ndef show(n):\n    return page(n)\n"
    body = "    _note(n)\n    words.insert(0, 'top')\n"
    its_test = f"def test_show():\n    page = cart.show(2)\n    assert {check}\n"
    lay_out(project, {SOURCE: source.format(note, body), OLD_TESTS: HEAD + its_test})
    project.write({SOURCE: source.format("", ""), OLD_TESTS: HEAD})
    assert judged(project).startswith(expected)


@pytest.mark.parametrize(
    ("check", "expected"),
    [("2 in cart.SEEN", "SHIP behaviour_changed"), ("page[0] == 'top'", "FIX test_weakened!")],
    ids=["of the function", "of a line that went beside it"],
)
def test_and_so_does_an_assertion(project, check, expected):
    note = "def _note(n):\n    SEEN.append(n)\n\n\n"
    source = "SEEN = []\n\n\n{}" + PAGE + "\n\ndef show(n):\n    return page(n)\n"
    body = "    _note(n)\n    words.insert(0, 'top')\n"
    test = f"{HEAD}def test_show():\n    page = cart.show(2)\n    assert page[-1] == '2'\n"
    lay_out(project, {SOURCE: source.format(note, body), OLD_TESTS: f"{test}    assert {check}\n"})
    project.write({SOURCE: source.format("", ""), OLD_TESTS: test})
    assert judged(project).startswith(expected)


def test_but_no_other_assertion_may_be_loosened_with_it(project):
    source = "SEEN = []\n\n\n{}" + PAGE
    test = HEAD + "def test_page():\n    assert cart.page(2)[-1]{}\n"
    old = source.format("def _note(n):\n    SEEN.append(n)\n\n\n", "    _note(n)\n")
    lay_out(project, {SOURCE: old, OLD_TESTS: test.format(" == '2'\n    assert cart.SEEN")})
    project.write({SOURCE: "str = hex\n" + source.format("", ""), OLD_TESTS: test.format("")})
    assert judged(project).startswith("FIX test_weakened!")


def test_a_test_is_edited_with_the_constant_that_it_expects(project):
    tests = HEAD + "WANTED = {}\n\n\ndef test_page():\n    assert cart.page(1) == WANTED\n\n\n"
    tests += "def test_{}():\n    assert not cart.page({}) == 0\n"
    old, new = tests.format(["login", "1"], "any", 1), tests.format(["enter", "1"], "any", 2)
    lay_out(project, {SOURCE: PAGE.format(""), OLD_TESTS: old})
    project.write({SOURCE: PAGE.format("").replace("login", "enter"), OLD_TESTS: new})
    assert judged(project) == "SHIP behaviour_changed"


def test_old_tests_that_no_longer_load_are_not_said_to_fail(project):
    tests = "from shop.cart import {0}\n\n\ndef test_page():\n    assert {0}(1)[1] == '1'\n"
    lay_out(project, {SOURCE: PAGE.format(""), OLD_TESTS: tests.format("page")})
    project.write(
        {SOURCE: PAGE.format("").replace("page", "view"), OLD_TESTS: tests.format("view")}
    )
    assert judged(project).startswith("SHIP behaviour_changed")
    assert f"the tests of {OLD_TESTS} no longer load" in decision(project)["findings"][0]["detail"]


def test_of_two_tests_that_are_alike_the_name_tells_which_lives_on(project):
    source = "def level(busy):\n    return 42 if busy else 5\n"
    test = "def test_level_{}():\n    assert cart.level({}) == {}\n\n\n"
    old = test.format("rises_after_work", True, 42) + test.format("when_idle", False, 5)
    head = "from shop import cart\n\n\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: head + old})
    new = test.format("stays_after_work", "not False", 5)
    project.write({SOURCE: "def level(busy):\n    return 5\n", OLD_TESTS: head + new})
    assert judged(project) == "SHIP behaviour_changed tests_removed"


@pytest.mark.parametrize(
    ("name", "expected"), [("shared", "SHIP behaviour_changed"), ("spare", "FIX test_weakened!")]
)
def test_a_case_may_become_a_test_of_its_own(project, name, expected):
    source = "def load(kind):\n    return {}\n"
    cases = (
        "import pytest\nfrom shop import cart\n\n\n@pytest.mark.parametrize('kind', [{}])\n"
        "def test_load_missing_file(kind):\n    loaded = cart.load(kind)\n    assert loaded == -1\n"
    )
    lay_out(project, {SOURCE: source.format("-1"), OLD_TESTS: cases.format("'user', 'shared'")})
    own = f"def test_load_missing_{name}():\n    loaded = cart.load('{name}')\n"
    own += "    assert loaded == 0\n"
    project.write({SOURCE: source.format("-1 if kind == 'user' else 0")})
    project.write({OLD_TESTS: cases.format("'user'") + f"\n\n{own}"})
    assert judged(project).startswith(expected)


FEE = "def fee(amount{}):\n    return 0 if {} else 4\n"


def fee_tests(**checks):
    tests = (
        f"\n\ndef test_{name}():\n" + "".join(f"    assert cart.fee{one}\n" for one in some)
        for name, some in checks.items()
    )
    return "from shop import cart\n" + "".join(tests)


def test_the_test_of_a_new_feature_is_no_part_of_a_split(project):
    old = fee_tests(fee=["(10) == 4", "(50) == 0", "(80) == 0"])
    lay_out(project, {SOURCE: FEE.format("", "amount >= 50"), OLD_TESTS: old})
    members = ["(10, member=True) == 0", "(80, member=True) == 0"]
    new = fee_tests(fee_for_guests=["(10) == 4", "(80) == 0"], fee_for_members=members)
    project.write({SOURCE: FEE.format(", member=False", "member or amount > 50"), OLD_TESTS: new})
    assert judged(project).startswith("FIX test_weakened!")


def test_one_that_makes_the_old_call_is_whatever_its_name(project):
    old = fee_tests(free_at_threshold=["(50) == 0"])
    lay_out(project, {SOURCE: FEE.format("", "amount >= 50"), OLD_TESTS: old})
    new = fee_tests(free_at_new_threshold=["(60) == 0"], fifty_now_pays=["(50) == 4"])
    project.write({SOURCE: FEE.format("", "amount >= 60"), OLD_TESTS: new})
    assert judged(project) == "SHIP behaviour_changed"


def test_a_helper_that_every_test_passes_through_is_the_subject_of_none(project):
    total = "from shop.fees import fee\n\n\n{}def total(n):\n{}    return n + fee(n)\n"
    tidy = ("def _tidy(n):\n    return abs(n)\n\n\n", "    n = _tidy(n)\n")
    source = total + "\n\ndef due(n):\n    return total(n)\n"
    stays = "from shop import cart\n\n\ndef test_small():\n    assert cart.due(15) == 19\n"
    goes = "\n\ndef test_fifty():\n    assert cart.due(50) == 50\n"
    fees = {"shop/fees.py": FEE.format("", "amount >= 50")}
    lay_out(project, {SOURCE: source.format(*tidy), OLD_TESTS: stays + goes, **fees})
    project.write({"shop/fees.py": FEE.format("", "amount > 50")})
    project.write({SOURCE: source.format("", ""), OLD_TESTS: stays})
    assert judged(project).startswith("FIX test_weakened!")


def test_old_source_that_is_only_slow_still_shows_a_loosened_table(project, monkeypatch):
    monkeypatch.setattr(Suite, "seconds_on_old_source", 0.01)
    edit(project, *HIDING["a table loses its case"])
    assert "test_weakened!" in judged(project)


@pytest.mark.parametrize(
    ("left", "expected"),
    [("", "SHIP tests_removed"), ("'next': str", "FIX test_weakened!")],
    ids=["removed", "still offered"],
)
def test_a_test_may_go_with_a_command(project, left, expected):
    source = "{}def run(word):\n    return {{'page': len, {}}}[word]('next up')\n"
    handler = "def next_command(text):\n    return 1\n\n\n"
    test = "\n\ndef test_{0}():\n    assert cart.run('{0}') == {1}\n"
    stays = "from shop import cart\n" + test.format("page", 7)
    old = source.format(handler, "'next': next_command")
    lay_out(project, {SOURCE: old, OLD_TESTS: stays + test.format("next", 1)})
    project.write({SOURCE: source.format("", left), OLD_TESTS: stays})
    assert judged(project).startswith(expected)


OPTIONS = """import inspect


def run(dry_run=False, loud=False):
    return "dry" if dry_run else "done"


def main(words):
    given = {word[2:].replace("-", "_"): True for word in words}
    return run(**inspect.signature(run).bind(**given).arguments)
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (OPTIONS.replace(", loud=False", ""), "SHIP behaviour_changed"),
        (OPTIONS.replace("if dry_run", "if dry_run or loud"), "FIX test_weakened!"),
    ],
    ids=["it is gone", "it is broken"],
)
def test_a_test_may_stop_passing_an_option_that_was_named_after_a_parameter(
    project, source, expected
):
    test = "from shop import cart\n\n\ndef test_run():\n    assert cart.main([{}]) == 'done'\n"
    lay_out(project, {SOURCE: OPTIONS, OLD_TESTS: test.format("'--loud'")})
    project.write({SOURCE: source, OLD_TESTS: test.format("")})
    assert judged(project).removesuffix(" unproven_change") == expected


@pytest.mark.parametrize(
    ("source", "names", "more", "expected"),
    [
        ("SLOW = 1\n", "SLOW", ", 3", "SHIP behaviour_changed tests_removed"),
        ("SLOW = 1\n", "SLOW", "", "FIX behaviour_changed tests_missing!"),
        ("SLOW = 1\nQUICK = 2\n", "SLOW, QUICK", "", "FIX behaviour_changed tests_missing!"),
    ],
    ids=["removed", "another case goes with it", "replaced"],
)
def test_a_case_may_go_with_a_name_although_its_file_no_longer_loads(
    project, source, names, more, expected
):
    test = (
        "import pytest\nfrom shop.cart import {0}\n\n\n"
        "@pytest.mark.parametrize('mode', [{0}{1}])\ndef test_mode(mode):\n    assert mode > 0\n"
    )
    old_source = "SLOW = 1\nFAST = 2\n"
    lay_out(project, {SOURCE: old_source, OLD_TESTS: test.format("SLOW, FAST", ", 3")})
    project.write({SOURCE: source, OLD_TESTS: test.format(names, more)})
    assert judged(project).removesuffix(" unproven_change") == expected


def test_a_removed_name_explains_the_lost_cases_of_no_other_test(project):
    source = "OLD = 1\nRATES = [1, 2, 3]\n"
    uses = "from shop.cart import {0}\n\n\ndef test_names():\n    assert all([{0}])\n"
    rates = "import pytest\nfrom shop import cart\n\n\n@pytest.mark.parametrize('n', cart.RATES)\n"
    rates += "def test_rate(n):\n    assert n > 0\n"
    lay_out(project, {SOURCE: source, OLD_TESTS: uses.format("RATES, OLD"), NEW_TESTS: rates})
    project.write({SOURCE: "RATES = [1]\n", OLD_TESTS: uses.format("RATES")})
    assert "tests_missing!" in judged(project)


def test_an_option_that_another_file_still_offers_has_not_gone(project):
    source = "def run(dry_run):\n    return 'dry' if dry_run else 'done'\n"
    main = (
        "from shop import cart\n\n\ndef main(words):\n    return cart.run('--dry-run' in words)\n"
    )
    test = "\n\ndef test_{0}():\n    assert main({1}) == '{0}'\n"
    tests = "from shop.cli import main\n" + test.format("done", [])
    dry = test.format("dry", ["--dry-run"])
    lay_out(project, {SOURCE: source, "shop/cli.py": main, OLD_TESTS: tests + dry})
    project.write({SOURCE: "def run(preview):\n    return 'done'\n", OLD_TESTS: tests})
    assert judged(project).startswith("FIX test_weakened!")


@pytest.mark.parametrize(
    ("times", "edits_source", "keeps_checks", "ships"),
    [
        (1, False, False, True),
        (2, False, False, False),
        (1, True, True, True),
        (1, True, False, False),
    ],
    ids=["once", "twice", "it keeps its checks", "new source may have a race"],
)
def test_an_old_test_may_fail_by_chance(
    project, monkeypatch, times, edits_source, keeps_checks, ships
):
    """It does so in the first runs that have its original form."""
    real, runs = Sandbox.test, []

    def by_chance(sandbox, label, edits, *rest, **options):
        runs.extend([label] * label.startswith(("the old tests on the new", "the old tests once")))
        is_unlucky = runs[-1:] == [label] and len(runs) <= times
        luck = {"luck.txt": Version(REGULAR, b"bad")} if is_unlucky else {}
        return real(sandbox, label, edits | luck, *rest, **options)

    test = "from shop import cart\n\n\ndef test_fee():\n    assert cart.fee(1) == 4\n"
    flaky = test + "    assert open('luck.txt').read() == 'good'\n"
    lay_out(project, {OLD_TESTS: flaky, "luck.txt": "good"})
    project.write({OLD_TESTS: flaky.replace("fee(1)", "fee(2)") if keeps_checks else test})
    if edits_source:
        project.replace(SOURCE, "amount >= 50", "50 <= amount")
    monkeypatch.setattr(Sandbox, "test", by_chance)
    verdict = judged(project).removesuffix(" unproven_change")
    assert verdict == ("SHIP" if ships else "FIX test_weakened!")


def test_one_whose_id_differs_in_each_run_has_not_passed_by_chance(project):
    test = "import uuid\nimport pytest\nfrom shop import cart\n\n\n"
    test += "@pytest.mark.parametrize('order', [uuid.uuid4().hex])\n"
    lay_out(project, {OLD_TESTS: f"{test}def test_free(order):\n    assert cart.fee(50) == 0\n"})
    project.replace(SOURCE, ">=", ">")
    project.replace(OLD_TESTS, "50", "51")
    assert judged(project) == "FIX test_weakened!"
