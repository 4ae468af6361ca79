"""Which edits to a file of tests run outside its tests, where other files may feel them."""

from types import SimpleNamespace

import pytest

from loopjudge.change.around_tests import runs_more_around_tests
from loopjudge.languages.source import parse_source

PATH = "cart.test.js"
TESTS = """const RATE = 1
const AMOUNT = 2
const order = () => { return { amount: 3 } }
function rates() { return [4] }
shop.configure(RATE)
beforeEach(function () { this.amount = 5 })
describe('fees', () => {
  const most = 6
  before(() => { shop.rates = rates() })
  it('are low', () => { assert(shop.fee(order(AMOUNT), 7) < most) })
})
"""


@pytest.mark.parametrize("number", "1234567")
def test_a_value_changes(number):
    old, new = (
        parse_source(PATH, text.encode(), is_test_file=True)
        for text in (TESTS, TESTS.replace(number, "9"))
    )
    code = SimpleNamespace(old={PATH: old}, new={PATH: new})
    assert runs_more_around_tests(code, PATH) is (number in "145")
