"""Every captured log goes to every parser."""

import re

import pytest

from loopjudge.runners import scan
from loopjudge.runners.formats import SIGNS, load
from loopjudge.runners.read import parse_log, read_log
from tests.runners.captured import EXPECTED, FIXTURES, each_folder, logs_in, text_of


@pytest.mark.parametrize("name", EXPECTED)
def test_log_is_read_as_labelled(name):
    tests = read_log(FIXTURES / name).tests
    read = tests.model_dump(exclude={"errors", "recognised"}, exclude_defaults=True)
    assert read == EXPECTED[name]


def test_every_log_has_a_label_and_every_format_a_log():
    assert {f"{path.parent.name}/{path.name}" for path in FIXTURES.glob("*/*.txt")} == set(EXPECTED)
    runners = {read.get("runner") for read in EXPECTED.values()}
    assert set(SIGNS) <= runners


@each_folder
def test_signs_and_gates_only_save_time(folder, monkeypatch):
    logs = logs_in(folder)
    usual = {name: parse_log(text) for name, text in logs.items()}
    monkeypatch.setattr(scan, "SIGNS", dict.fromkeys(SIGNS, ("\n",)))
    monkeypatch.setattr(scan, "load", lambda name: load(name)._replace(gate=""))
    assert {name: parse_log(text) for name, text in logs.items()} == usual


def _pairs(second):
    """Each log of the mixed suite, with another log of the same runner and version."""
    for name in EXPECTED:
        mixed = re.fullmatch(r"(.*)mix(.*)\.txt", name)
        if mixed and (other := f"{mixed[1]}{second}.txt") in EXPECTED and other != name:
            yield name, other


@pytest.mark.parametrize(("red", "green"), list(_pairs("fixed")))
def test_mending_the_failures_ships_and_never_lowers_the_executed_count(red, green):
    before, after = parse_log(text_of(red)), parse_log(text_of(green))
    assert not before.can_ship
    assert after.can_ship or after.outcome == "unknown"
    if before.executed is not None:
        assert after.executed >= before.executed
    assert not set(before.failed_tests) & set(after.skipped_tests)


# These stop at the first failure, name no test, or name tests in words of their own.
_OTHER_IDS = ("-x.", "summary", "xunit", "mocha/v12-mix-json", "testdox", "gradle/v9-mix-q")


@pytest.mark.parametrize(
    ("flagged", "plain"),
    [pair for pair in _pairs("mix") if not any(part in pair[0] for part in _OTHER_IDS)],
)
def test_flags_do_not_change_ids(flagged, plain):
    ids = set(parse_log(text_of(plain)).failed_tests)
    assert ids
    assert set(parse_log(text_of(flagged)).failed_tests) == ids


@each_folder
def test_the_projects_folder_does_not_change_ids(folder):
    for name, text in logs_in(folder).items():
        moved = re.sub(r"/home/dev/(app/shop/checkout|shop)", "/tmp/copy-x81k/project", text)
        assert parse_log(moved).failed_tests == parse_log(text).failed_tests, name


@pytest.mark.parametrize(
    ("name", "test", "error"),
    [
        ("pytest/v9-mix.txt", "tests/test_tax.py::TestCart::test_total", "KeyError: 'rate'"),
        ("pytest/v9-mix.txt", "tests/test_cart.py::test_both", "assert not True"),
        ("unittest/py313-mix.txt", "test_cart.CartTest.test_total", "AssertionError: 41 != 42"),
        ("jest/v30-mix.txt", "test/cart.test.js › cart › throws", "TypeError: no price"),
        ("vitest/v4-mix.txt", "test/cart.test.js > cart > throws", "TypeError: no price"),
        ("mocha/v12-mix.txt", "cart throws", "TypeError: no price"),
        ("node/v26-spec-mix.txt", "cart > throws", "TypeError [Error]: no price"),
        ("bun/v1-5-mix.txt", "test/cart.test.js > cart > throws", "TypeError: no price"),
        ("go/v1-26-mix-v.txt", "example.com/shop/cart::TestTotal", "cart_test.go:10: no price"),
        ("go/v1-26-mix-json.txt", "example.com/shop/cart::TestTotal", "cart_test.go:10: no price"),
        ("go/v1-26-example-v.txt", "example.com/shop/cart::Example", "got: b want: a"),
        ("go/gotestsum-subtest.txt", "z::FuzzA/seed#0", "z_test.go:5: bad"),
        (
            "jest/v29-diff.txt",
            "eq.test.js › equal",
            'expect(received).toEqual(expected) // deep equality - "total": 42, + "total": 41,',
        ),
        ("cargo/mix.txt", "tests::totals", "assertion `left == right` failed left: 41 right: 42"),
        ("rspec/mix.txt", "spec/cart_spec.rb Cart totals waits 5s", "expected: 42 got: 41"),
        ("dotnet/mix.txt", "Shop.CartTests.Totals(price: 5)", "Expected 42, got 41"),
    ],
)
def test_each_failure_has_its_own_first_error(name, test, error):
    assert parse_log(text_of(name)).errors[test] == error


@pytest.mark.parametrize(
    ("summary", "read"),
    [
        ("Result: 4 passed, 1 skipped", ("green", 4, 0, 1)),
        (
            "Result: 3/4 passed (1/1 doctest, 2/3 tests), 1 excluded\nFailed: 1 test",
            ("red", 3, 1, 1),
        ),
    ],
)
def test_the_summary_of_elixir_1_20_is_read(summary, read):
    tests = parse_log(re.sub(r"1 doctest, .*", summary, text_of("exunit/v1-19-fixed.txt")))
    assert (tests.outcome, tests.passed, tests.failed, tests.skipped) == read
