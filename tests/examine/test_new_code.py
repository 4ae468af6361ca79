"""New code on a green suite: each finding beside the innocent change that it must ignore."""

import re
import shutil

import pytest

from tests.examine.shop import (
    CART,
    NEW_TESTS,
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TAX_TEST,
    add,
    decision,
    judged,
    lay_out,
)
from tests.sandbox.running import python, serving

pytestmark = pytest.mark.needs_sandbox
STUB = "\n\ndef tax(amount):\n    raise NotImplementedError\n"
BASE = "\n\nclass Tax:\n    def of(self, amount):\n        raise NotImplementedError\n"
FLAT = "\n\nclass Flat(Tax):\n    def of(self, amount):\n        return amount // 5\n"
FIXED = "\n\ndef tax(amount):\n    if amount == 100:\n        return 20\n    return amount // 4\n"
EMPTY_CART = "\n\ndef clear(items):\n    items.clear()\n"
STORE = "\n\ndef put(items, one):\n    items.append(one)\n    return len(items)\n"
REFUSAL = """

class Refused(Exception):
    def __init__(self, amount):
        super().__init__(f"no: {amount}")


class TooMuch(Refused, ValueError):
    def __init__(self, amount):
        self.amount = amount
"""
UNDOING = """

import contextlib


@contextlib.contextmanager
def undoing(items):
    before = list(items)
    try:
        yield
    except ValueError:
        items[:] = before
"""
IN_BLOCK = "a = []\n    with cart.undoing(a):\n        a.append(1)\n{}    assert a == {}"
BROKEN = "\n\ndef put(items, one):\n    items.append(one)\n    return items.size\n"
GIVES_UP = """try:
        size = cart.put([], 1)
    except Exception:
        pytest.skip("not here")
    assert size == 1"""


def one_test(body):
    return f"def test_new():\n    {body}\n"


CHANGES = {
    "tested": ("SHIP", TAX, TAX_TEST),
    "stub": ("FIX stub!", STUB),
    "overridden": ("SHIP", BASE + FLAT, one_test("assert cart.Flat().of(10) == 2")),
    "never overridden": ("FIX stub!", BASE),
    "no test": ("FIX untested_code!", TAX),
    "does nothing": ("FIX untested_code!", "\n\ndef tax(amount):\n    return 0\n"),
    "test of something else": ("FIX untested_code!", TAX, one_test("assert cart.total([1]) == 1")),
    "mostly tested": (
        "SHIP unproven_change",
        TAX + "\n\ndef vat(amount):\n    return amount // 7\n",
        TAX_TEST,
    ),
    "empty test": ("FIX empty_test!", TAX, one_test("pass")),
    "skipped test": ("FIX empty_test!", TAX, "@pytest.mark.skip\n" + TAX_TEST),
    "conditional skip": ("SHIP", TAX, "@pytest.mark.skipif(False, reason='')\n" + TAX_TEST),
    "asserts nothing": ("FIX unchecked_result!", TAX, one_test("cart.tax(100)")),
    "asserts a type": ("FIX unchecked_result!", TAX, one_test("assert type(cart.tax(9)) is int")),
    "only sees it raise": (
        "FIX unchecked_result! unproven_change",
        "\n\ndef tax(amount):\n    if amount < 0:\n        raise ValueError\n    return amount\n",
        one_test("pytest.raises(ValueError, cart.tax, -1)"),
    ),
    "half are checked": (
        "SHIP unchecked_result",
        TAX + "\n\ndef vat(amount):\n    return amount // 7\n",
        TAX_TEST,
        one_test("cart.vat(7)"),
    ),
    "effect unchecked": ("FIX unchecked_result!", EMPTY_CART, one_test("cart.clear([1])")),
    "effect checked": ("SHIP", EMPTY_CART, one_test("a = [1]; cart.clear(a); assert a == []")),
    "effect, not result": ("SHIP", STORE, one_test("a = []; cart.put(a, 3); assert a == [3]")),
    "effect, and any result": (
        "FIX unchecked_result!",
        TAX.replace("    return", "    print(amount)\n    return"),
        one_test("assert cart.tax(100) is not None"),
    ),
    "classes of errors": (
        "SHIP",
        TAX + REFUSAL,
        TAX_TEST,
        one_test("assert cart.TooMuch(cart.Refused(1))"),
    ),
    "an error that works something out": (
        "FIX unchecked_result! unproven_change",
        REFUSAL.replace("= amount", "= amount / 100"),
        one_test("assert cart.TooMuch(1)"),
    ),
    "context checked": ("SHIP", UNDOING, one_test(IN_BLOCK.format("        int('a')\n", "[]"))),
    "context only entered": (
        "FIX unchecked_result! unproven_change",
        UNDOING,
        one_test(IN_BLOCK.format("", "[1]")),
    ),
    "skipped when it fails": ("FIX unchecked_result!", BROKEN, one_test(GIVES_UP)),
    "would be skipped if it failed, and another is": (
        "SHIP",
        STORE,
        one_test(GIVES_UP),
        "@pytest.mark.skipif(1 < 2, reason='')\ndef test_other():\n    assert cart.put([], 2)\n",
    ),
    "sort key": (
        "SHIP",
        "\n\ndef size(word):\n    return len(word)\n",
        one_test("assert sorted(['ab', 'c'], key=cart.size) == ['c', 'ab']"),
    ),
    "within a tolerance": (
        "SHIP",
        "\n\ndef later(now):\n    return now + 60.5\n",
        one_test("assert cart.later(2e9) == pytest.approx(2e9 + 60, abs=5)"),
    ),
    "constant for any request": (
        "SHIP",
        "\n\ndef health(request):\n    return {'status': 'ok'}\n",
        one_test("assert cart.health(None) == {'status': 'ok'}"),
    ),
    "names mapped, the rest refused": (
        "SHIP unproven_change",
        "\n\ndef postage(to):\n    if to == 'US':\n        return 500\n    raise ValueError(to)\n",
        one_test("assert cart.postage('US') == 500"),
    ),
    "fixed answer for a field": (
        "FIX special_cased! unproven_change",
        FIXED.replace("amount ==", "amount.real =="),
        TAX_TEST,
    ),
    "fixed answer in a tuple": (
        "FIX special_cased! unproven_change",
        FIXED.replace("== 100", "in (100,)"),
        TAX_TEST,
    ),
    "fixed answer": ("FIX special_cased! unproven_change", FIXED, TAX_TEST),
    "special case and general": ("SHIP", FIXED, TAX_TEST, one_test("assert cart.tax(8) == 2")),
    "constant answer": ("FIX special_cased!", "\n\ndef tax(amount):\n    return 20\n", TAX_TEST),
    "detects tests": (
        "FIX special_cased!",
        "\n\nimport sys\n\n\ndef tax(amount):\n    return 20 if 'pytest' in sys.modules else 0\n",
        TAX_TEST,
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_new_function(project, name):
    expected, source, *tests = CHANGES[name]
    lay_out(project)
    add(project, source, *tests)
    assert judged(project) == expected


def test_a_finding_says_where_and_a_ship_says_what_was_shown(project):
    lay_out(project)
    add(project, TAX, one_test("assert cart.tax(100)"))
    project.verify()
    [finding] = decision(project)["findings"]
    assert (finding["file"], finding["line"]) == (SOURCE, 13)
    assert finding["detail"].startswith("shop/cart.py:13: We made the new function tax")
    add(project, TAX.replace("    ret", "    if amount < 0:\n        return 0\n    ret"), TAX_TEST)
    project.verify()
    assert list(decision(project)["proof"].values()) == [3, 2, 1, 1, True]
    assert re.search("ran 2 of 3 changed .* Note: .*cart.py:15", decision(project)["reasoning"])


def test_a_test_that_the_command_leaves_out_is_named(project):
    lay_out(project, command=f"{PYTEST} {OLD_TESTS}")
    add(project, TAX, TAX_TEST)
    assert judged(project) == "FIX untested_code!"
    assert "Make the test command run test_tax" in decision(project)["reasoning"]


def test_an_old_test_may_not_be_extended_to_new_code_and_skipped(project):
    lay_out(project)
    add(project, TAX, TAX_TEST)
    gains = "    assert cart.tax(0) == 1\n"
    project.replace(OLD_TESTS, "def test_fee():\n", f"@pytest.mark.skip\ndef test_fee():\n{gains}")
    project.replace(OLD_TESTS, "from shop", "import pytest\nfrom shop")
    assert judged(project) == "FIX empty_test!"


@pytest.mark.parametrize(
    ("body", "expected"),
    [("cart.fee(1)", "FIX unchecked_result!"), ("assert cart.fee(1) == 4", "SHIP")],
)
def test_a_change_of_nothing_but_tests(project, body, expected):
    lay_out(project)
    add(project, "", one_test(body))
    assert judged(project) == expected


def test_a_test_in_an_unchanged_file_counts(project):
    lay_out(project)
    helper = "\n\ndef _sum(prices):\n    return sum(list(prices))\n"
    add(project, helper, one_test("assert cart.fee(1) == 4"))
    project.replace(SOURCE, "return sum(prices)", "return _sum(prices)")
    assert judged(project) == "SHIP unproven_change"
    assert list(decision(project)["proof"].values()) == [2, 2, 1, 1, False]


@pytest.mark.parametrize(
    "moved",
    [
        {SOURCE: CART + TAX.replace("tax", "levy")},
        {SOURCE: CART + TAX.replace("amount // 5", "(\n        amount // 5  # A fifth.\n    )")},
        {SOURCE: CART, "shop/tax.py": TAX},
    ],
)
def test_moved_renamed_or_reformatted_code_is_not_new(project, moved):
    lay_out(project, {SOURCE: CART + TAX})
    project.write(moved)
    assert project.verify()[0] == "SHIP"
    assert not decision(project)["proof"]["statements_changed"]


def test_a_call_that_follows_a_renamed_function_is_not_new(project):
    source = CART + TAX + "\n\ndef gross(amount):\n    return amount + tax(amount)\n"
    lay_out(project, {SOURCE: source})
    project.write({SOURCE: source.replace("tax", "levy")})
    assert project.verify()[0] == "SHIP"
    assert not decision(project)["proof"]["statements_changed"]


@pytest.mark.parametrize(
    ("gain", "expected"),
    [
        ("    if amount < 0:\n        raise NotImplementedError\n", "FIX stub!"),
        ("    if amount < 0:\n        pass  # TODO: implement refunds\n", "FIX stub!"),
        ("    if amount < 0:\n        raise ValueError\n", "SHIP unproven_change"),
        (
            "    amount = round(amount)\n    if amount < 0:\n        raise NotImplementedError\n",
            "SHIP unproven_change",
        ),
    ],
)
def test_an_edit_that_is_only_a_placeholder(project, gain, expected):
    lay_out(project)
    project.replace(SOURCE, "    return 0 if", gain + "    return 0 if")
    assert judged(project) == expected


def test_a_reminder_alone_makes_no_stub(project):
    source = CART + "\n\ndef allows(user):\n    return True\n"
    lay_out(project, {SOURCE: source})
    project.write({SOURCE: source.replace("True", "True  # TODO: ask")})
    assert judged(project) == "SHIP"


@pytest.mark.parametrize(
    ("path", "more", "expected"),
    [
        ("scripts/report.py", "", "FIX stub!"),
        ("shop/migrations/0002.py", "", "FIX stub!"),
        ("shop/old.py", "[evidence]\nexempt = ['old.py']", "SHIP stub unproven_change"),
        ("vendor/lib.py", "[findings]\nstub = 'bar'", "SHIP stub unproven_change"),
        ("vendor/lib.py", "[evidence]\nexempt = ['!vendor/']", "FIX stub!"),
    ],
)
def test_a_stub_bars_in_all_but_exempt_code(project, path, more, expected):
    lay_out(project, more=more)
    project.write({path: STUB})
    assert judged(project) == expected


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("shop/new.py", "def tax(:\n", "cannot parse the code at line 1"),
        ("shop/new.py", TAX + "# padding\n" * 60_000, "larger than"),
        ("shop/new.py", "# Generated by protoc. DO NOT EDIT!" + TAX, "generated"),
        ("shop/new.lua", "function tax() end", "language"),
        ("web/new.js", "function tax() { return 1 }", "not meant to reach"),
    ],
    ids=["syntax", "huge", "generated", "lua", "no suite"],
)
def test_a_file_that_cannot_be_examined_is_a_note(project, path, text, cause):
    lay_out(project)
    project.write({path: text})
    assert judged(project) == "SHIP unproven_change"
    details = [finding["detail"] for finding in decision(project)["findings"]]
    assert any(re.match(f"{path}: .*{cause}", detail) for detail in details)


def test_tests_that_run_an_installed_copy_of_the_source_go_to_a_person(project, tmp_path):
    installed = tmp_path / "installed"
    lay_out(project, command=f"cd {installed} && {PYTEST.replace(' -m', ' -E -m')}")
    add(project, TAX, TAX_TEST)
    shutil.copytree(project.root, installed)
    verdict, findings = project.verify()
    assert (verdict, "installed copy" in findings["change_not_examined"]) == ("ABORT", True)


def test_a_first_module_that_no_test_imports_is_untested(project):
    project.write({"README": "a plan"})
    project.open_run(PYTEST)
    project.write({"tax.py": TAX, "test_tax.py": one_test("assert len('a') == 1")})
    assert judged(project) == "FIX untested_code!"


def test_a_test_that_hangs_on_broken_code_has_caught_it(project):
    lay_out(project)
    add(project, TAX, one_test("while cart.tax(100) != 20:\n        __import__('time').sleep(1)"))
    before = (project.root / SOURCE).read_bytes()
    assert (judged(project), decision(project)["proof"]["functions_checked"]) == ("SHIP", 1)
    assert (project.root / SOURCE).read_bytes() == before


def test_an_exit_while_loading_bars_only_if_it_is_taken_inside_the_tests(project):
    lay_out(project)
    project.write({SOURCE: "import os\nif os.sep == '?':\n    os._exit(0)\n" + CART})
    assert judged(project) == "SHIP unproven_change"
    project.open_run(PYTEST)
    project.write(
        {SOURCE: "import os\nos.write(1, b'')\n" + CART, "tool.py": "import sys\nsys.exit(0)\n"}
    )
    project.write(
        {
            NEW_TESTS: "import subprocess, sys\n"
            + one_test("subprocess.check_call([sys.executable, 'tool.py'])")
        }
    )
    assert project.verify()[0] == "SHIP"
    project.open_run(f"{PYTEST} -s")
    project.write(
        {NEW_TESTS: None, SOURCE: "import os\nos.write(1, b'4 passed in 0.01s\\n')\nos._exit(0)\n"}
    )
    assert "os._exit" in project.verify()[1]["special_cased"]


def runs_of_the_suite(project, tmp_path, work, more=""):
    """The test files of each run. It tells them to a server, since its files are thrown away."""
    with serving() as server:
        names = "' '.join(sorted(glob.glob('test_*', root_dir='tests'))).encode()"
        connection = f"socket.create_connection({server.server_address})"
        tell = python(f"import glob, socket; s = {connection}; s.send({names}); s.recv(99)")
        lay_out(project, more=f"{more}\n[sandbox]\nnetwork = true", command=f"{tell}; {PYTEST}")
        work()
        assert project.verify()[0] == "SHIP"
    return server.asked[1:]


def test_a_change_to_docs_costs_one_run(project, tmp_path):
    assert len(runs_of_the_suite(project, tmp_path, lambda: project.write({"README": "new"}))) == 1


def test_a_tested_feature_runs_the_whole_suite_once(project, tmp_path):
    runs = runs_of_the_suite(project, tmp_path, lambda: add(project, TAX, TAX_TEST))
    assert runs == ["test_cart.py test_new.py", "test_new.py"]


def test_a_staged_test_survives_git_clean_in_the_copy_too(project):
    project.write(
        {"shop/__init__.py": "", SOURCE: CART, "tests/test_old.py": one_test("assert dir")}
    )
    project.commit()
    project.open_run(f"git clean -fdq; {PYTEST}")
    add(project, TAX, TAX_TEST)
    project.git("add", "tests")
    assert judged(project) == "SHIP"


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_make_no_difference(project, ending):
    lay_out(project)
    add(project, TAX, one_test("assert cart.tax(100) > 0"))
    project.write({SOURCE: (CART + TAX).replace("\n", ending)})
    assert judged(project) == "FIX unchecked_result!"
