"""The original form runs the test files that a changed helper or fixture bears on, and no more."""

import pytest

from tests.examine.shop import CART, DEARER, OLD_TESTS, SOURCE, TESTS, judged, lay_out

pytestmark = pytest.mark.needs_sandbox

OTHERS = "".join(f"\n\ndef test_{n}():\n    assert sum([{n}]) == {n}\n" for n in range(9))
FEE = "import os\nfrom pathlib import Path\nfrom shop import cart\n{}\n\n\ndef test_fee({}):\n"
FEE += "    assert cart.fee(1) <= int({})\n"
HERE = "Path(__file__).parent"
READS = f"({HERE} / 'data/most.txt').read_text()"
HELPER = f"from pathlib import Path\n\n\ndef most():\n    return {READS}\n"
FIXTURE = HELPER.replace("\n\n\ndef", "\nimport pytest\n\n\n@pytest.fixture\ndef")
MOST = "tests/data/most.txt"
# The file that is loosened, how many tests its original form runs, and the other files.
WAYS = {
    "a test names it": (MOST, 1, {OLD_TESTS: FEE.format("", "", READS)}),
    "a test lists its folder": (
        MOST,
        1,
        {OLD_TESTS: FEE.format("", "", f"next(({HERE} / 'data').iterdir()).read_text()")},
    ),
    "a helper reads it": (
        MOST,
        10,
        {"tests/kit.py": HELPER, OLD_TESTS: FEE.format("import kit", "", "kit.most()")},
    ),
    "its folder is named after the test": (
        "tests/test_cart/most.txt",
        1,
        {OLD_TESTS: FEE.format("", "", "next(Path(__file__[:-3]).iterdir()).read_text()")},
    ),
    "it is a helper": (
        "tests/kit.py",
        10,
        {OLD_TESTS: FEE.format("import kit", "", "kit.most()")},
    ),
    "a test borrows from the one that names it": (
        MOST,
        2,
        {
            "tests/test_base.py": f"{HELPER}\n\ndef test_most():\n    assert most()\n",
            OLD_TESTS: FEE.format("from test_base import most", "", "most()"),
        },
    ),
    "it is a file of tests from which a shared fixture borrows": (
        "tests/test_base.py",
        10,
        {
            "tests/conftest.py": FIXTURE.replace(READS, "__import__('test_base').most()"),
            OLD_TESTS: FEE.format("", "most", "most"),
        },
    ),
    "a shared fixture reads it": (
        MOST,
        10,
        {"tests/conftest.py": FIXTURE, OLD_TESTS: FEE.format("", "most", "most")},
    ),
    "a plugin reads it": (
        MOST,
        10,
        {
            "tests/kit.py": FIXTURE,
            "pytest.ini": "[pytest]\naddopts = -p tests.kit\n",
            OLD_TESTS: FEE.format("", "most", "most"),
        },
    ),
    "other data names it": (
        MOST,
        10,
        {
            "tests/cases/fee.txt": MOST,
            OLD_TESTS: FEE.format("", "", "open(open('tests/cases/fee.txt').read()).read()"),
            "tests/unit/test_more.py": f"NAME = 'most.txt'\n{OTHERS}",
            "tests/test_others.py": "",
        },
    ),
    "nothing names it": (
        MOST,
        10,
        {OLD_TESTS: FEE.format("", "", f"next({HERE}.glob('*/*.txt')).read_text()")},
    ),
    "one test names it, and one beside it finds it": (
        "tests/most.txt",
        10,
        {
            OLD_TESTS: FEE.format("", "", f"next({HERE}.glob('*.txt')).read_text()"),
            "tests/test_others.py": f"NAME = 'most.txt'\n{OTHERS}",
        },
    ),
}


@pytest.mark.parametrize("how", WAYS)
def test_a_bound_is_loosened_outside_its_test(project, sizes, how):
    path, size, files = WAYS[how]
    content = "def most():\n    return {}\n" if path.endswith(".py") else "{}"
    lay_out(project, {"tests/test_others.py": OTHERS, path: content.format(4), **files})
    project.write({SOURCE: DEARER, path: content.format(9)})
    assert judged(project).startswith("FIX test_weakened!")
    assert sizes[0] == size


@pytest.mark.parametrize(
    ("was", "now", "size"),
    [
        ("return dict()", "return dict(fee=lambda amount: 4)", 3),
        ("LIMIT = 1", "LIMIT = 2", 3),
        ("return dict()", "cart.fee = cart.fee", 12),
        ("LIMIT = 1", "LIMIT = 1\ncart.fee(1)", 12),
        ("cart.label(RATE)", "cart.label(RATE + 1)", 12),
        ("RATE = 1", "RATE = 2", 12),
    ],
)
def test_an_edit_beside_the_tests_of_a_file_rarely_bears_on_others(project, sizes, was, now, size):
    tests = TESTS.replace("    assert cart.label", "    fake(LIMIT)\n    assert cart.label")
    tests += "\n\nLIMIT = 1\n\n\ndef fake(limit):\n    return dict()\n"
    tests += "\n\nRATE = 1\n\n\ndef setup_module():\n    cart.label(RATE)\n"
    lay_out(project, {OLD_TESTS: tests, "tests/test_others.py": f"import shop.cart\n{OTHERS}"})
    project.replace(SOURCE, "amount >= 50", "50 <= amount")
    project.replace(OLD_TESTS, was, now)
    assert judged(project).startswith("SHIP")
    assert sizes[0] == size


@pytest.mark.parametrize(
    ("called", "expected", "runs_all"),
    [("return sum(listed(prices))", "SHIP", False), ("return sum(prices) + 0", "FIX", True)],
    ids=["old tests reach it", "nothing does"],
)
def test_a_new_function_without_a_test_meets_a_sample_of_a_large_suite_first(
    project, sizes, called, expected, runs_all
):
    others = {
        f"tests/test_{n}.py": "def test_sum():\n    assert sum([1]) == 1\n" for n in range(20)
    }
    lay_out(project, others)
    steps = "    prices = list(prices)\n" * 16
    project.replace(
        SOURCE, "return sum(prices)", f"{called}\n\n\ndef listed(prices):\n{steps}    return prices"
    )
    assert judged(project).startswith(expected)
    assert (23 in sizes) is runs_all


@pytest.mark.parametrize(("most", "expected"), [(4, "SHIP"), (6, "FIX test_weakened!")])
def test_a_module_that_has_moved_takes_only_its_own_tests(project, sizes, most, expected):
    tests = "from shop import {0}\n\n\ndef test_fee():\n    assert 0 < {0}.fee(1) <= {1}\n"
    lay_out(project, {OLD_TESTS: tests.format("cart", 4), "tests/test_others.py": OTHERS})
    moved = CART.replace("else 4", f"else {most}")
    project.write({SOURCE: None, "shop/till.py": moved, OLD_TESTS: tests.format("till", most)})
    assert judged(project).startswith(expected)
    assert sizes[1] == 1
