"""A fix with its test takes two starts: the old code runs beside the new, where that is exact."""

import pytest

from tests.examine.shop import OLD_TESTS, PYTEST, SOURCE, judged, lay_out, proof
from tests.examine.test_toolchains import begin
from tests.examine.toolchains import write

pytestmark = pytest.mark.needs_sandbox
HEAD = "import asyncio\nimport pytest\nfrom shop import cart\n\n\n"
HEAD += "def test_old():\n    assert cart.__name__\n"


def fix(project, old, new, check, files=(), **flags):
    lay_out(project, {SOURCE: old, OLD_TESTS: HEAD, **dict(files)}, **flags)
    project.write({SOURCE: new, OLD_TESTS: f"{HEAD}\n\ndef test_new():\n    assert {check}\n"})


@pytest.mark.parametrize("name", ["pytest", "unittest", "node", "jest", "vitest", "go", "cargo"])
@pytest.mark.parametrize(("value", "is_needed"), [("n + 4 + (n - 3) * 2", True), ("4 + n", False)])
def test_whether_a_test_needs_an_edit(project, name, value, is_needed):
    toolchain, pieces = begin(project, name)
    form = toolchain.syntax.test.replace("NAME", "again")
    test = pieces.exact("fee", 5, 13 if is_needed else 9, form)
    write(project, toolchain, [pieces.giving("fee", value)], [pieces.fee_test, test])
    assert judged(project) == ("SHIP" if is_needed else "SHIP unproven_change")
    assert proof(project) == [1, 1, 1, 1, is_needed]
    assert ("today's" in project.starts) == (name == "cargo" or not is_needed)


# Each has `N` where the edit is made, and gives 2 once that is 2.
BODIES = {
    "a text of several lines": (
        'def fee():\n    text = """@\n"""\n    return len(text) * N // 2\n',
        "",
    ),
    "tabs and a docstring": ('def fee():\n\t"""Due."""\n\tif fee.__doc__:\n\t\treturn N\n', ""),
    "Windows' line ends": (
        "def fee():\r\n    due = (1 +\r\n        N)\r\n    return due - 1\r\n",
        "",
    ),
    "a generator": ("def fee():\n    yield N\n", "sum"),
    "a coroutine": (
        "async def fee():\n    return await __import__('asyncio').sleep(0, N)\n",
        "asyncio.run",
    ),
    "a closure": (
        "def fee():\n    @staticmethod\n    def due():\n        return N\n    return due()\n",
        "",
    ),
}


@pytest.mark.parametrize("what", BODIES)
def test_an_old_body_does_what_it_did(project, what):
    source, around = BODIES[what]
    check = f"{around}(cart.fee()) == 2"
    fix(project, source.replace("N", "1"), source.replace("N", "2"), check)
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])
    project.write({OLD_TESTS: HEAD})
    project.open_run(PYTEST)
    project.write({SOURCE: source.replace("N", "(3 - 1)")})
    project.write({OLD_TESTS: f"{HEAD}\n\ndef test_new():\n    assert {check}\n"})
    assert (judged(project), proof(project)[-1]) == ("SHIP unproven_change", False)


TILL = "class Till:\n    def __init__(self):\n        self.{0} = 2\n\n"
TILL += "    def due(self):\n        return self.{0}\n\n\nTILL = Till()\nfee = TILL.due\n"
# The old bodies would fail among the new code around them.
TIDIED = {
    "a constant is renamed": (
        "A = 2\ndef fee():\n    return A\n",
        "B = 2\ndef fee():\n    return B\n",
    ),
    "a parameter is added": (
        "def two():\n    return 2\ndef fee():\n    return two()\n",
        "def two(n):\n    return n\ndef fee():\n    return two(2)\n",
    ),
    "an object is made as the file loads": (TILL.format("a"), TILL.format("b")),
    "a constant is edited": (
        "A = 1\ndef fee():\n    return A * 2\n",
        "A = 1 * 2\ndef fee():\n    return A\n",
    ),
    "an import is edited": (
        "import datetime\ndef fee():\n    return datetime.datetime(1, 2, 3).month\n",
        "from datetime import datetime\ndef fee():\n    return datetime(1, 2, 3).month\n",
    ),
    "an import is moved": (
        "def fee():\n    import json\n    return json.loads('2')\n",
        "import json\ndef fee():\n    return json.loads('1') + 1\n",
    ),
    "a decorator is added": (
        "class A:\n    def two(self):\n        return 2\ndef fee():\n    return A().two()\n",
        "class A:\n    @property\n    def two(self):\n        return 2\n"
        "def fee():\n    return A().two + 0\n",
    ),
    "a variable hides a function": (
        "def fee():\n    return sum([1, 1])\n",
        "def fee():\n    sum = 1 + 1\n    return sum\n",
    ),
    "it becomes a generator": (
        "def due():\n    return [2]\ndef fee():\n    return sum(due())\n",
        "def due():\n    yield 2\ndef fee():\n    return sum(due())\n",
    ),
    "a table is made as the file loads": tuple(
        f"def key():\n    return '{key}'\nALL = {{key(): 2}}\ndef fee():\n    return ALL[key()]\n"
        for key in "ab"
    ),
    "a global is set": (
        "def fee():\n    global due\n    due = 2\n    return due\n",
        "def fee():\n    global due\n    due = 1 + 1\n    return due\n",
    ),
}


@pytest.mark.parametrize("what", TIDIED)
def test_tidying_is_not_taken_for_a_fix(project, what):
    fix(project, *TIDIED[what], "cart.fee() == 2")
    assert (judged(project), proof(project)[-1]) == ("SHIP unproven_change", False)
    assert project.starts.count("seeing") == 1


def test_nor_is_an_edit_that_follows_its_data(project):
    source = "def fee():\n    return int(open('shop/fee.txt').read()){}\n"
    fix(
        project,
        source.format(""),
        source.format(" // 100"),
        "cart.fee() == 2",
        {"shop/fee.txt": "2"},
    )
    project.write({"shop/fee.txt": "200"})
    assert (judged(project), proof(project)[-1]) == ("SHIP unproven_change", False)


def test_a_fix_may_import_more(project):
    old = "from math import floor\ndef fee():\n    return floor(1.5)\n"
    new = "from math import ceil, floor\ndef fee():\n    return ceil(1.5)\n"
    fix(project, old, new, "cart.fee() == 2")
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


def test_an_old_test_that_watches_a_mock_excuses_no_new_test(project):
    source = "def fee(all):\n    return {}\ndef report(log):\n    log(fee([1]))\n"
    watches = "from unittest.mock import Mock\nfrom shop import cart\ndef test_report():\n"
    watches += "    log = Mock()\n    cart.report(log)\n    log.assert_called_once()\n"
    files = {"tests/test_a.py": watches, "tests/test_z.py": "def test_z():\n    assert len('z')\n"}
    old, new = source.format("1 / len(all)"), source.format("1 / max(len(all), 1)")
    fix(project, old, new, "[cart.fee([])]", files)
    assert "unchecked_result!" in judged(project)


def test_where_proof_is_required_the_old_source_itself_gives_it(project):
    old, new = (f"def fee():\n    return {n}\n" for n in (1, 2))
    fix(project, old, new, "cart.fee() == 2", more='[findings]\nunproven_change = "bar"\n')
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing", "today's"])
