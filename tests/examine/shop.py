"""A small Python project with a green suite, in which a change is judged."""

import json

from tests.real_project import PYTHON

SOURCE, OLD_TESTS, NEW_TESTS = "shop/cart.py", "tests/test_cart.py", "tests/test_new.py"
PYTEST = f"{PYTHON} -m pytest -q -p no:cacheprovider"
CART = """def total(prices):
    return sum(prices)


def fee(amount):
    return 0 if amount >= 50 else 4


def label(amount):
    return f"EUR {amount}"
"""
TESTS = """from shop import cart


def test_total():
    assert cart.total([10, 25]) == 35


def test_fee():
    assert cart.fee(49) == 4
    assert cart.fee(50) == 0


def test_label():
    assert cart.label(5) == "EUR 5"
"""
DEARER = CART.replace("else 4", "else 6")
TAX = "\n\ndef tax(amount):\n    return amount // 5\n"
TAX_TEST = "def test_tax():\n    assert cart.tax(100) == 20\n"


def lay_out(project, files=(), more="", command=PYTEST, **flags):
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS, **dict(files)})
    project.open_run(command, more, **flags)


def add(project, source, *tests):
    project.write({SOURCE: CART + source})
    if tests:
        project.write({NEW_TESTS: "import pytest\nfrom shop import cart\n\n\n" + "\n".join(tests)})


def decision(project):
    return json.loads(project.log.with_name("decision.json").read_text())


def proof(project):
    return list(decision(project)["proof"].values())


def judged(project):
    """The verdict, then each kind of finding; one that bars SHIP ends with `!`."""
    verdict, _ = project.verify()
    kinds = {one["kind"] + "!" * one["bars_ship"] for one in decision(project)["findings"]}
    return " ".join([str(verdict), *sorted(kinds)])
