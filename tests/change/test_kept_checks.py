"""Which edits to a test leave all its checks in place."""

from types import SimpleNamespace

import pytest

from loopjudge.change.kept_checks import keeps_its_checks, words_of_lost_cases
from loopjudge.change.tests import Located
from loopjudge.languages.source import parse_source

FILES = {
    "test_cart.py": """def test_fee():
    user = User("ann", age=30)
    made = cart.receipt(user)
    assert made["tax"] == 20
    assert "Total due" in made["text"]
    assert cart.fee(50) < 10
    with pytest.raises(ValueError, match="too much"):
        cart.fee(2000)
    check_footer(made)
""",
    "cart.test.js": """it('should charge', async () => {
  fetch.mockImplementation((url) => { return 'old' })
  expect(await cart.receipt('ann')).toEqual({
    tax: 20,
    net: 100,
  })
})
""",
    "short.test.js": "it('charges', () => expect(cart.fee(50)).toBe(0))\n",
    "cart_test.go": """package cart
func TestFee(t *testing.T) {
	for _, one := range []struct{ in, want int }{{50, 0}, {10, 4}} {
		if got := fee(one.in); got != one.want {
			t.Errorf("got %d", got)
		}
	}
}
""",
    "test_bound.py": """@pytest.mark.parametrize("kind", [Kind.A, Kind.B])
def test_fee(kind):
    most = 0
    def rate():
        return 5
    shop.rate = rate
    got = client.get("/fee", {"amount": 50})
    assert got <= most
    with pytest.warns(DeprecationWarning):
        old_fee()
    if got.code != 3:
        pytest.fail("wrong")
""",
    "cart.rs": "#[test]\nfn free() {\n    assert_eq!(fee(50), 0);\n}\n",
    "inline.rs": """fn fee(n: u32) -> u32 { n / 51 }
#[cfg(test)]
mod tests {
    #[test]
    fn free() { is_free(50); }
    fn is_free(n: u32) { assert_eq!(super::fee(n), 0); }
}
""",
    "test_near.py": "def test_fee():\n    want = approx(5)\n    assert cart.fee(50) == want\n",
    "test_route.py": 'def test_fee():\n    assert client.get("/fee").json.get("tax") == 20\n',
    "cart_spec.rb": "it 'is free' do\n  expect(fee(50)).to eq(0)\nend\n",
    "CartTest.java": "class CartTest { @Test void free() { assertEquals(0, Cart.fee(50)); } }",
    "test_helper.py": "def test_page():\n    looks_right(cart.fee(50), 0)\n",
}
EDITS = [
    ("test_cart.py", "age=30", "age=17, has_consent=True", True),
    ("test_cart.py", "    made =", "    user.confirm()\n    made =", True),
    ("test_cart.py", "fee(50)", "fee(60)", True),
    ("test_cart.py", "Total due", "Sum due", True),
    ("test_cart.py", "    check_f", "    assert made\n    check_f", True),
    ("test_cart.py", "== 20", ">= 20", False),
    ("test_cart.py", "== 20", "== 20 or True", False),
    ("test_cart.py", "< 10", "< 1000", False),
    ("test_cart.py", "Total due", "due", False),
    ("test_cart.py", "ValueError", "Exception", False),
    ("test_cart.py", '    assert made["tax"] == 20\n', '    tax = made["tax"] == 20\n', False),
    ("test_cart.py", '    assert made["tax"]', '    if made:\n        assert made["tax"]', False),
    ("test_cart.py", "    made =", "    if user:\n        return\n    made =", False),
    ("test_cart.py", "    made =", "    pytest.skip('later')\n    made =", False),
    ("test_cart.py", "    check_footer(made)\n", "", False),
    ("cart.test.js", "{ return 'old' }", "{ if (url) return 1; return 'new' }", True),
    ("cart.test.js", "should charge", "charges a guest", True),
    ("cart.test.js", "toEqual", "toMatchObject", False),
    ("cart.test.js", "tax: 20", "tax: expect.any(Number, 1)", False),
    ("cart.test.js", "await cart", "cart", False),
    ("short.test.js", "() => expect(", "async () => expect(await ", True),
    ("test_route.py", '"/fee"', '"/fee", headers=ADMIN', True),
    ("test_route.py", '"/fee"', '"/health"', False),
    ("test_route.py", '"tax"', '"tax", 20', False),
    ("short.test.js", "fee(50)", "fee(60)", True),
    ("short.test.js", "toBe(0)", "toBeGreaterThanOrEqual(0)", False),
    ("cart_test.go", "{50, 0}", "{60, 0}", True),
    ("cart_test.go", "{50, 0}, ", "", False),
    ("cart_test.go", "got != one.want", "got < one.want", False),
    ("cart_test.go", "t.Errorf", "t.Logf", False),
    ("test_cart.py", "too much", ".*", False),
    ("test_cart.py", "check_footer", "print", False),
    ("test_cart.py", "    made =", "    if user:\n        return None\n    made =", False),
    ("test_cart.py", "= cart.receipt(user)", "= defaultdict(cart.receipt(user))", False),
    ("test_bound.py", '"amount": 50', '"amount": 60, "guest": 1', True),
    ("test_bound.py", "return 5", "if most:\n            return 6\n        return 7", True),
    ("test_bound.py", "most = 0", "most = 1000", False),
    ("test_bound.py", "DeprecationWarning", "Warning", False),
    ("test_bound.py", "!= 3", "> 30", False),
    ("test_bound.py", ", Kind.B", "", False),
    ("test_bound.py", "Kind.B", "pytest.param(Kind.B, marks=pytest.mark.xfail)", False),
    ("cart.rs", "fee(50)", "fee(60)", True),
    ("cart.rs", "assert_eq!(fee(50), 0)", "assert!(fee(50) >= 0)", False),
    ("inline.rs", "n / 51", "n / 50 * 1", True),
    ("inline.rs", "assert_eq!(super::fee(n), 0)", "assert!(super::fee(n) >= 0)", False),
    ("test_near.py", "fee(50)", "fee(60)", True),
    ("test_near.py", "approx(5)", "approx(5, abs=100)", False),
    ("cart_spec.rb", "fee(50)", "fee(60)", True),
    ("cart_spec.rb", "  expect", "  pending 'later'\n  expect", False),
    ("CartTest.java", "fee(50)", "fee(60)", True),
    ("CartTest.java", "assertEquals", "assumeTrue(false); assertEquals", False),
    ("test_helper.py", "fee(50)", "fee(60)", True),
    ("test_helper.py", "looks_right", "print", False),
]


@pytest.mark.parametrize(("path", "was", "now", "expected"), EDITS)
def test_an_edit(path, was, now, expected):
    assert was in FILES[path]
    old, new = (
        parse_source(path, text.encode(), is_test_file=path != "inline.rs")
        for text in (FILES[path], FILES[path].replace(was, now))
    )
    code = SimpleNamespace(old={path: old}, new={path: new}, words=lambda _: ({"fee"}, {"fee"}))
    forms = (Located(path, source.tests[0]) for source in (old, new))
    assert keeps_its_checks(code, *forms) is expected


@pytest.mark.parametrize(
    ("row", "words"),
    [('{"is not for sale", "gift", true}', {"gift"}), ('{"is not for sale", "book", true}', set())],
)
def test_the_words_of_a_lost_case_are_its_own_values(row, words):
    path = "cart_test.go"
    test = """package cart
func TestFee(t *testing.T) {
	for _, one := range []kind{{"is sold", "book", false}, %s} {
		check(t, one)
	}
}
"""
    old, new = (parse_source(path, (test % one).encode(), is_test_file=True) for one in (row, ""))
    code = SimpleNamespace(old={path: old}, new={path: new})
    forms = [Located(path, source.tests[0]) for source in (old, new)]
    assert words_of_lost_cases(code, *forms) == [words]
