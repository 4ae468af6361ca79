"""A test that only gains cases is as it was, and needs no run in its original form."""

import pytest

from loopjudge.languages.cases import cases_of
from loopjudge.languages.source import parse_source
from tests.examine.shop import CART, DEARER, OLD_TESTS, SOURCE, judged, lay_out

GO = "package a\nfunc TestFee(t *testing.T) {{\n{}\n}}\n".format
GO_TABLE = "all := []struct{ n, fee int }{\n{1, 4},\nMORE}\n"
GO_LOOP = "for _, one := range all {\nt.Run(one.name, func(t *testing.T) { check(t, one) })\n}"
PY = "def test_fee():\n    {}\n".format
JS = "test('fee', async (t) => {{\n{}\n}})\n".format
# The file, with MORE where it gains something; what it gains; and whether that is only a case.
GAINS = {
    "Go's table": ("a_test.go", GO(GO_TABLE + GO_LOOP), "{2, 4},\n", True),
    "Go's subtest": (
        "a_test.go",
        GO("a := New()\nMORE"),
        't.Run("b", func(t *testing.T) { b() })',
        True,
    ),
    "Go's expected list": (
        "a_test.go",
        GO(f"{GO_TABLE}assert.Equal(t, all, Fees())"),
        "{2, 4},\n",
        False,
    ),
    "a field of a row": (
        "a_test.go",
        GO("all := []row{{n: 1, MORE}}\n" + GO_LOOP),
        "skip: true",
        False,
    ),
    "parametrize": (
        "test_a.py",
        "@pytest.mark.parametrize('n', [1, MORE])\n" + PY("assert fee(n)"),
        "2",
        True,
    ),
    "a loop": ("test_a.py", PY("for n in (1, MORE):\n        assert fee(n)"), "2", True),
    "a loop that sets up": (
        "test_a.py",
        PY("for n in (1, MORE):\n        add(n)\n    assert fee()"),
        "2",
        False,
    ),
    "allowed results": ("test_a.py", PY("assert fee(1) in [4, MORE]"), "6", False),
    "a table with a second use": (
        "test_a.py",
        PY("all = [4, MORE]\n    for n in all:\n        assert fee(n) in all"),
        "6",
        False,
    ),
    "a statement": (
        "test_a.py",
        PY("MORE\n    for n in [1]:\n        assert fee(n)"),
        "set_rate(1)",
        False,
    ),
    "a step before the others": (
        "test_a.py",
        PY("for n in [MORE 1]:\n        assert add(n)"),
        "0,",
        False,
    ),
    "a loop that must raise": (
        "test_a.py",
        PY("with raises(E):\n        for n in [1, MORE]:\n            fee(n)"),
        "2",
        False,
    ),
    "a loop that seeks": (
        "test_a.py",
        PY("for n in [4, MORE]:\n        if fee() == n: break\n    else:\n        assert 0"),
        "6",
        False,
    ),
    "a subtest before the others": (
        "a.test.js",
        JS("MORE\nawait t.test('adds', () => { add() })"),
        "await t.test('clears', () => { clear() })",
        False,
    ),
    "each": (
        "a.test.js",
        "it.each([[1, 4], MORE])('fee', (n, due) => { check(n, due) })",
        "[2, 4]",
        True,
    ),
    "of": (
        "a.test.ts",
        JS("const all: N[] = [1, MORE]\nfor (const n of all) { check(n) }"),
        "2",
        True,
    ),
    "an awaited subtest": (
        "a.test.js",
        JS("check(1)\nMORE"),
        "await t.test('b', () => { b() })",
        True,
    ),
}


@pytest.mark.parametrize("what", GAINS)
def test_what_is_a_case(what):
    path, text, gained, is_a_case = GAINS[what]
    texts = (text.replace("MORE", more).encode() for more in ("", gained))
    old, new = (parse_source(path, one, is_test_file=True) for one in texts)
    then, now = (cases_of(source, source.tests[0]) for source in (old, new))
    assert then.are_among(now) == is_a_case
    if "subtest" not in what:
        assert not now.are_among(then)


def test_a_row_that_loses_its_quotes_is_another():
    texts = (PY(f"for n in [{rows}]:\n        assert fee() == n") for rows in ("'2'", "2, 3"))
    old, new = (parse_source("test_a.py", one.encode(), is_test_file=True) for one in texts)
    assert not cases_of(old, old.tests[0]).are_among(cases_of(new, new.tests[0]))


TABLE = """import pytest
from shop import cart


@pytest.mark.parametrize(("amount", "due"), [{}])
def test_fee(amount, due):
    assert cart.fee(amount) == due
"""


@pytest.mark.needs_sandbox
def test_a_fix_with_a_new_case_takes_two_starts(project):
    lay_out(project, {OLD_TESTS: TABLE.format("(49, 4), (50, 0)")})
    project.write({SOURCE: CART.replace("amount >= 50", "amount >= 50 or not amount")})
    project.write({OLD_TESTS: TABLE.format("(49, 4), (0, 0), (50, 0)")})
    assert (judged(project), project.starts) == ("SHIP", ["test", "seeing"])


@pytest.mark.needs_sandbox
def test_new_cases_do_not_make_up_for_a_lost_one(project):
    lay_out(project, {OLD_TESTS: TABLE.format("(49, 4), (50, 0)")})
    project.write({SOURCE: DEARER, OLD_TESTS: TABLE.format("(50, 0), (51, 0), (52, 0)")})
    assert judged(project).startswith("FIX test_weakened!")
