"""Which of today's tests is which old one, and whether it was edited."""

import pytest

from loopjudge.change.tests import compare_tests
from loopjudge.languages.source import parse_source


def compared(old, new):
    then, now = (parse_source(path, text.encode(), is_test_file=True) for path, text in (old, new))
    return compare_tests([then], [now], [])


def test_many_tests_may_move_and_be_renamed_and_edited_at_once():
    test = (
        "def test_{0}_{1}():\n    got = {0}(rate_{1}, {1})\n    assert got == want_{1} + tax_{1}\n"
    )
    old, new = ("".join(test.format(name, n) for n in range(90)) for name in ("fee", "charge"))
    pairs = compared(("test_fees.py", old), ("test_charges.py", new))
    names = [(one.old.test.name, one.new.test.name) for one in pairs]
    assert names == [(f"test_fee_{n}", f"test_charge_{n}") for n in range(90)]


@pytest.mark.parametrize(
    ("body", "after", "is_edited"),
    [("check(1)", ", 60_000", False), ("check(2)", "", True), ("check(1)", ", { retry: 3 }", True)],
)
def test_a_time_limit_is_no_edit(body, after, is_edited):
    old, new = "it('works', () => { check(1) })", f"it('works', () => {{ {body} }}{after})"
    [pair] = compared(("a.test.js", old), ("a.test.js", new))
    assert (pair.old.test.tokens != pair.new.test.tokens) is is_edited
