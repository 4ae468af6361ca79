"""The probes run a few of a large suite's tests, and the verdict is that of the whole."""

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
    judged,
    lay_out,
    proof,
)
from tests.examine.test_toolchains import Pieces
from tests.examine.toolchains import set_up, write

pytestmark = pytest.mark.needs_sandbox
FILLER = "".join(
    f"\n\ndef test_sum_{n}():\n    assert cart.total([{n}]) == {n}\n" for n in range(40)
)
OTHERS = {"tests/test_sums.py": f"from shop import cart\n{FILLER}"}
NO_FEE = CART.replace("def fee(amount):\n    return 0 if amount >= 50 else 4\n", "")


@pytest.mark.parametrize("name", ["pytest", "unittest", "node", "jest", "vitest", "go"])
def test_a_large_file_is_thinned_to_the_tests_of_the_change(project, sizes, name):
    toolchain = set_up(project, name)
    pieces = Pieces(toolchain.syntax)
    forms = [toolchain.syntax.test.replace("NAME", f"sum{n}") for n in range(40)]
    old = [pieces.exact("twice", n, 2 * n, form) for n, form in enumerate(forms)]
    write(project, toolchain, [pieces.double, pieces.fee], [*old, pieces.fee_test])
    project.open_run(toolchain.command)

    functions = [pieces.double, pieces.fee, pieces.tax]
    write(project, toolchain, functions, [*old, pieces.fee_test, pieces.tax_test])
    # The new test, a copy on broken code, and a copy on sound code.
    assert (judged(project), proof(project), sizes) == ("SHIP", [1, 1, 1, 1, True], [3])

    project.open_run(toolchain.command)
    functions[1] = pieces.giving("fee", "4 + n")
    write(project, toolchain, functions, [*old, pieces.fee_test, pieces.tax_test])
    assert (judged(project), proof(project)[:2]) == ("SHIP unproven_change", [1, 1])
    assert sizes[1:] == [20]


def test_the_test_that_names_a_caller_is_among_the_likeliest(project, sizes):
    source = (
        CART + "\n\ndef _cents(n):\n    return n * 100\n\n\ndef due(n):\n    return _cents(n)\n"
    )
    last = "\n\ndef test_last():\n    assert cart.due(2) == 200\n"
    files = {f"tests/test_a{n}.py": OTHERS["tests/test_sums.py"] for n in range(6)}
    lay_out(project, {SOURCE: source, **files, "tests/test_z.py": files["tests/test_a0.py"] + last})
    project.replace(SOURCE, "n * 100", "100 * n")
    assert (judged(project), proof(project)[:2], sizes) == ("SHIP unproven_change", [1, 1], [20])


def test_a_test_that_needs_those_before_it_gets_them(project, sizes):
    head = f"from shop import cart\n\nRATES = []\n{FILLER}\n\ndef test_first():\n"
    head += "    RATES.append(20)\n    assert RATES\n"
    lay_out(project, {"tests/test_order.py": head})
    new = "\n\ndef test_tax():\n    assert cart.tax(100) == RATES[0]\n"
    project.write({SOURCE: CART + TAX, "tests/test_order.py": head + new})
    assert (judged(project), proof(project)) == ("SHIP", [1, 1, 1, 1, True])
    assert sizes == [3, 1, 42, 42]


def test_a_test_that_was_left_out_still_speaks_before_a_bar(project):
    hidden = "\n\ndef test_z():\n    assert getattr(cart, 'ta' + 'x', lambda n: 20)(100) == 20\n"
    lay_out(project, {"tests/test_sums.py": OTHERS["tests/test_sums.py"] + hidden})
    other = "from shop import cart\n\n\ndef test_more():\n    assert cart.fee(1) == 4\n"
    project.write({SOURCE: CART + TAX, NEW_TESTS: other})
    assert (judged(project), proof(project)[:4]) == ("SHIP unproven_change", [1, 1, 1, 1])


def test_a_changed_table_runs_the_old_tests_that_read_it(project):
    table = "\n\nFEES = [(1, 4)]\n\n\ndef test_table():\n"
    table += "    assert all(cart.fee(amount) == fee for amount, fee in FEES)\n"
    lay_out(project, {OLD_TESTS: TESTS + FILLER + table, SOURCE: CART + "\nFREE = 0\n"})
    tests = TESTS + FILLER + table.replace("(1, 4)", "(1, 4), (-1, 0)")
    project.write({OLD_TESTS: f"{tests}\n\ndef test_more():\n    assert cart.total([]) == 0\n"})
    project.replace(SOURCE, "amount >= 50", "amount >= 50 or amount < 0")
    assert (judged(project), proof(project)[4]) == ("SHIP", True)


def test_a_linter_in_the_command_does_not_see_that_tests_are_gone(project, sizes):
    tests = f"import math\n\n{TESTS}{FILLER}\n\ndef test_pi():\n    assert math.pi > 3\n"
    command = f"{PYTEST.partition(' -m')[0]} -m ruff check --select F . && {PYTEST}"
    lay_out(project, {OLD_TESTS: tests}, command=command)
    more = "\n\ndef test_more():\n    assert cart.fee(1) == 4\n"
    project.write({SOURCE: CART + "\nLIMIT = 50\n", OLD_TESTS: tests + more})
    assert (judged(project), proof(project)[4], sizes) == ("SHIP unproven_change", False, [1])


def test_an_edited_test_is_run_as_it_was_without_the_other_files(project, sizes):
    lay_out(project, {**OTHERS, "page.html": "4"})
    project.write({SOURCE: DEARER, OLD_TESTS: TESTS.replace("== 4", "== 6"), "page.html": "6"})
    assert (judged(project), sizes[0]) == ("SHIP behaviour_changed", 3)
    assert max(sizes) < 43


@pytest.mark.parametrize(
    ("source", "expected"),
    [(NO_FEE, "SHIP tests_removed"), (DEARER, "FIX test_weakened!")],
    ids=["with its code", "to hide a regression"],
)
def test_so_is_a_removed_one(project, sizes, source, expected):
    old = TESTS.replace("import cart", "import cart\nfrom shop.cart import fee")
    lay_out(project, {**OTHERS, OLD_TESTS: old})
    before, _, rest = TESTS.partition("def test_fee")
    project.write({SOURCE: source, OLD_TESTS: before + rest[rest.index("def test_label") :]})
    assert judged(project).removesuffix(" unproven_change") == expected
    assert sizes[0] < 43


@pytest.mark.parametrize(
    "patch",
    [
        "rates.VAT = 10",
        "shop.rates.VAT = 10",
        "vars(rates).update(VAT=10)",
        "rates.__dict__['VAT'] = 10",
        "__import__('shop.rates').rates.VAT = 10",
    ],
)
@pytest.mark.parametrize("where", ["an edited test", "a new test"])
def test_a_test_that_patches_a_module_brings_the_other_files_back(project, patch, where):
    rates = "from pathlib import Path\n\nVAT = int(Path('shop/rates.txt').read_text())\n"
    tests = f"import shop.rates\nfrom shop import rates\n{TESTS}"
    check = "from shop import rates\n\n\ndef test_vat():\n    assert rates.VAT == 10\n"
    files = {"shop/rates.py": rates, "shop/rates.txt": "10", "tests/test_rates.py": check}
    lay_out(project, {**files, OLD_TESTS: tests})
    if where == "a new test":
        tests += "\n\ndef test_more():\n"
    project.write({OLD_TESTS: f"{tests}    {patch}\n    assert cart.fee(1)\n"})
    project.write({"shop/rates.txt": "11"})
    assert judged(project).startswith("FIX test_weakened!")


def test_a_go_suite_keeps_the_test_that_starts_it(project, sizes):
    toolchain = set_up(project, "go")
    pieces = Pieces(toolchain.syntax)
    runner = """package cart

import (
\t"reflect"
\t"testing"
)

type Suite struct{}
type runner struct{}

var suite runner

func (runner) Run(t *testing.T, all any) {
\tfor n := 0; n < reflect.ValueOf(all).NumMethod(); n++ {
\t\treflect.ValueOf(all).Method(n).Call([]reflect.Value{reflect.ValueOf(t)})
\t}
}

func TestAll(t *testing.T) { suite.Run(t, Suite{}) }
"""
    write(project, toolchain, [pieces.fee], [pieces.fee_test])
    project.write({"suite_test.go": runner})
    project.open_run(toolchain.command)
    method = pieces.tax_test.replace("func ", "func (Suite) ")
    write(project, toolchain, [pieces.fee, pieces.tax], [pieces.fee_test, method])
    assert (judged(project), proof(project)[:4]) == ("SHIP", [1, 1, 1, 1])
    assert sizes[0] == 4


def test_coverage_is_not_measured_for_a_few_tests(project):
    """The plugin here stands for pytest-cov, and fails a probe that lets it measure."""
    plugin = """


def pytest_addoption(parser):
    parser.addoption("--cov")
    parser.addoption("--no-cov", action="store_true")


def pytest_collection_finish(session):
    assert session.config.getoption("--no-cov") == all("tax" in one.name for one in session.items)
"""
    lay_out(project, {"conftest.py": plugin, "pytest.ini": "[pytest]\naddopts = --cov=shop\n"})
    project.write({SOURCE: CART + TAX, NEW_TESTS: f"from shop import cart\n\n\n{TAX_TEST}"})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_a_weakened_base_class_is_run_as_it_was_by_those_that_extend_it(project):
    base = "class Rules:\n    def test_small(self):\n        assert self.fee(1) == 4\n"
    real = "from shop import cart\nfrom test_rules import Rules\n\n\nclass TestReal(Rules):\n"
    real += "    fee = staticmethod(cart.fee)\n"
    tests = TESTS.replace("fee(49) == 4", "fee(51) == 0")
    lay_out(project, {OLD_TESTS: tests, "tests/test_rules.py": base, "tests/test_real.py": real})
    project.write({SOURCE: DEARER, "tests/test_rules.py": base.replace("== 4", "> 0")})
    assert judged(project).startswith("FIX test_weakened!")


@pytest.mark.parametrize("patch", ["cart.RATES['vat'] = 10", "cart.RATES.update(vat=10)"])
def test_a_line_that_runs_as_a_file_loads_brings_the_other_files_back(project, patch):
    source = CART + "\nRATES = {'vat': 10}\n"
    check = "from shop import cart\n\n\ndef test_vat():\n    assert cart.RATES['vat'] == 10\n"
    lay_out(project, {SOURCE: source, "tests/test_vat.py": check})
    project.write({SOURCE: source.replace("10}", "11}"), OLD_TESTS: f"{TESTS}\n\n{patch}\n"})
    assert judged(project).startswith("FIX test_weakened!")


def test_a_new_test_that_an_old_one_shadows_stays_shadowed(project):
    lay_out(project, {OLD_TESTS: TESTS + FILLER})
    shadowed = TAX_TEST.replace("test_tax", "test_sum_7")
    project.write({SOURCE: CART + TAX, OLD_TESTS: f"{TESTS}\n\n{shadowed}{FILLER}"})
    assert judged(project).startswith("FIX untested_code!")


def test_so_does_one_beside_a_focused_test(project):
    toolchain = set_up(project, "vitest")
    pieces = Pieces(toolchain.syntax)
    forms = [toolchain.syntax.test.replace("NAME", f"fee {n}") for n in range(30)]
    old = [pieces.exact("fee", n, n + 4, form) for n, form in enumerate(forms)]
    old.append(pieces.fee_test.replace("test(", "test.only("))
    write(project, toolchain, [pieces.fee], old)
    project.open_run(f"{toolchain.command} --allowOnly")
    write(project, toolchain, [pieces.fee, pieces.tax], [*old, pieces.tax_test])
    assert judged(project).startswith("FIX untested_code!")


def test_an_old_test_that_was_cut_out_may_be_the_one_that_asserts(project):
    every = "\n\ndef test_rules():\n    assert all(rule(50) == 0 for rule in cart.RULES)\n"
    lay_out(project, {SOURCE: f"{CART}\n\nRULES = [fee]\n", OLD_TESTS: TESTS + FILLER + every})
    new = (
        "\n\ndef test_zero():\n    cart.duty(0)\n\n\ndef test_listed():\n    assert cart.RULES[1]\n"
    )
    source = f"{CART}\n\ndef duty(amount):\n    return amount // 99\n\n\nRULES = [fee, duty]\n"
    project.write({SOURCE: source, OLD_TESTS: TESTS + FILLER + every + new})
    assert (judged(project), proof(project)[2:4]) == ("SHIP", [1, 1])


def test_a_test_that_fails_for_want_of_those_before_it_does_not_need_the_change(project):
    head = f"from shop import cart\n\nSEEN = []\n{FILLER}\n\ndef test_first():\n"
    head += "    SEEN.append(1)\n    assert SEEN\n"
    lay_out(project, {"tests/test_order.py": head})
    second = "\n\ndef test_second():\n    assert SEEN == [1]\n"
    project.write({SOURCE: CART + "\nLIMIT = 50\n", "tests/test_order.py": head + second})
    assert (judged(project), proof(project)[4]) == ("SHIP unproven_change", False)


def test_a_go_test_file_may_hold_no_code(project):
    toolchain = set_up(project, "go")
    pieces = Pieces(toolchain.syntax)
    write(project, toolchain, [pieces.fee], [pieces.fee_test])
    project.write({"old_test.go": "//go:build ignore\n\n// package cart\n"})
    project.open_run(toolchain.command)
    write(project, toolchain, [pieces.fee, pieces.tax], [pieces.fee_test, pieces.tax_test])
    assert judged(project) == "SHIP"


@pytest.mark.parametrize(("top", "size"), [("main", 2), ("shop", 3)])
def test_no_go_package_imports_a_program(project, sizes, top, size):
    """A library at the top goes by the module's name, so any test may use it."""
    test = 'package {0}\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {{\n\t{1}\n}}\n'
    fee = "package cart\n\nfunc Fee() int {\n\treturn 4\n}\n"
    project.write(
        {
            "top.go": f'package {top}\n\nimport "example.com/cart/cart"\n\n'
            "func main() { cart.Fee() }\n",
            "top_test.go": test.format(top, "main()"),
            "gen.go": "//go:build ignore\n\npackage main\n",
            "cart/cart.go": fee,
            "cart/cart_test.go": test.format("cart", "Fee()"),
            "log/log_test.go": test.format("log", "t.Log(1)"),
        }
    )
    project.open_run(set_up(project, "go").command)
    project.write({"cart/cart.go": fee.replace("4", "2 + 2")})
    assert (judged(project), sizes) == ("SHIP unproven_change", [size])


@pytest.mark.parametrize(("edited", "runs"), [("total([10, 25])", 1), ("label(5)", 2)])
def test_a_skip_that_pytest_does_not_name_calls_for_the_whole_suite_only_if_edited(
    project, edited, runs
):
    skipping = "import pytest\n" + TESTS.replace(
        "def test_label():\n", "def test_label():\n    pytest.importorskip('no_such_module')\n"
    )
    lay_out(project, OTHERS | {OLD_TESTS: skipping})
    project.replace(OLD_TESTS, f"cart.{edited}", f"(cart.{edited} or 0)")
    assert (judged(project), project.starts.count("the")) == ("SHIP", runs)


@pytest.mark.parametrize(("skipping", "runs"), [("other.test.js", 1), ("cart.test.js", 2)])
def test_nor_does_one_that_jest_does_not_name_unless_its_file_was_edited(project, skipping, runs):
    head = "const cart = require('./cart')\n"
    test = "test('fee', () => { expect(cart.fee()).toBe(4) })\n"
    files = dict.fromkeys(["cart.test.js", "other.test.js"], head + test)
    files[skipping] += "test.skip('later', () => {})\n"
    far = "test('far', () => { expect(1).toBe(1) })\n"
    project.write({"cart.js": "exports.fee = () => 4\n", "far.test.js": far, **files})
    command = set_up(project, "jest").command
    project.write({"package.json": "{}"})
    project.open_run(command)
    project.write({"cart.js": "exports.fee = () => 2 + 2\n"})
    project.replace("cart.test.js", head, f"{head}jest.setTimeout(9000)\n")
    assert (judged(project), project.starts.count("the")) == ("SHIP unproven_change", runs)


@pytest.mark.parametrize("command", [f"PYTHONOPTIMIZE=1 {PYTEST}", PYTEST.replace("-m", "-O -m")])
def test_assertions_stay_on_where_python_would_drop_them(project, command):
    lay_out(project, {OLD_TESTS: TESTS + FILLER}, command=command)
    new = "\n\ndef test_dearer():\n    assert cart.fee(1) == 4 and cart.fee(2000) == 1\n"
    dearer = CART.replace("return 0 if", "return amount // 2000 if")
    project.write({SOURCE: dearer, OLD_TESTS: TESTS + FILLER + new})
    assert judged(project) == "SHIP"


def test_every_test_may_catch_a_function_that_is_reversed(project):
    far = "def test_far():\n    cart = __import__('shop.ca' + 'rt', fromlist=['fee'])\n"
    near = TESTS.replace("cart.fee(49) == 4\n    assert cart.fee(50) == 0", "cart.fee(1) >= 0")
    lay_out(project, {OLD_TESTS: near, "tests/test_far.py": f"{far}    assert cart.fee(1) == 4\n"})
    steps = "    amount = amount + 0\n" * 16
    source = CART.replace("if amount >=", "if net(amount) >=")
    project.write({SOURCE: f"{source}\n\ndef net(amount):\n{steps}    return amount\n"})
    assert judged(project) == "SHIP unproven_change"
