"""Tests of the baseline that were edited or removed, and checks that were silenced."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.examine.shop import (
    CART,
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TAX_TEST,
    TESTS,
    decision,
    judged,
    lay_out,
)
from tests.real_project import PYTHON

pytestmark = pytest.mark.needs_sandbox
FEE = "def test_fee():\n    assert cart.fee(49) == 4\n    assert cart.fee(50) == 0\n"
LABEL, LABEL_TEST = CART[CART.index("\n\ndef label") :], TESTS[TESTS.index("\n\ndef test_label") :]
BY_NAME = (
    TESTS.replace("shop import cart", "shop.cart import fee, label, total")
    .replace("cart.f", "f")
    .replace("cart.t", "t")
    .replace("cart.l", "l")
)


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (FEE.replace("== 4", "== 6"), "SHIP behaviour_changed"),
        (FEE.replace("== 4", "== 6").replace("test_fee", "test_six"), "SHIP behaviour_changed"),
        (FEE.replace("== 4", "> 0"), "FIX test_weakened!"),
        (FEE.replace("    assert cart.fee(49) == 4\n", ""), "FIX test_weakened!"),
        ("def test_fee():\n    pass\n", "FIX test_weakened!"),
        ("", "FIX test_weakened!"),
        ("def test_sum():\n    assert cart.total([]) == sum([])\n", "FIX test_weakened!"),
    ],
    ids=["pinned", "renamed", "loosened", "cut", "emptied", "removed", "swapped"],
)
def test_a_change_of_behaviour(project, today, expected):
    lay_out(project)
    project.replace(SOURCE, "else 4", "else 6")
    project.replace(OLD_TESTS, FEE, today)
    assert judged(project) == expected


def test_a_new_functions_test_is_no_successor_of_one_that_looks_like_it(project):
    lay_out(project)
    project.write({SOURCE: CART.replace("EUR", "USD") + TAX})
    project.write({OLD_TESTS: TESTS.replace(LABEL_TEST, TAX_TEST.replace("100) == 20", "5) == 1"))})
    assert judged(project) == "FIX test_weakened!"


def test_a_real_feature_beside_it_does_not_hide_a_weakened_test(project):
    lay_out(project)
    project.write({SOURCE: CART.replace("else 4", "else 6") + TAX})
    project.write({OLD_TESTS: TESTS.replace("== 4", "> 0") + TAX_TEST})
    assert judged(project) == "FIX test_weakened!"
    assert decision(project)["findings"][0]["line"] == 8


@pytest.mark.parametrize(
    ("assertion", "expected"), [("> 0", "FIX test_weakened!"), ("== 6", "SHIP behaviour_changed")]
)
@pytest.mark.parametrize("beside", ["a new name", "a renamed function"])
def test_a_file_that_does_not_load_hides_no_weakened_test(project, beside, assertion, expected):
    lay_out(project, {OLD_TESTS: BY_NAME})
    source, tests = CART.replace("else 4", "else 6"), BY_NAME.replace("== 4", assertion)
    if beside == "a new name":
        source += TAX
        tests = tests.replace(", total", ", tax, total") + TAX_TEST.replace("cart.", "")
    else:
        source, tests = source.replace("label", "caption"), tests.replace("label", "caption")
    project.write({SOURCE: source, OLD_TESTS: tests})
    verdict, *kinds = judged(project).split()
    assert f"{verdict} {kinds[-1]}" == expected


def test_a_test_that_we_saw_fail_may_not_be_edited_to_fit(project):
    lay_out(project)
    project.replace(SOURCE, "else 4", "else 6")
    assert judged(project) == "FIX"
    project.replace(OLD_TESTS, "== 4", "== 6")
    assert judged(project) == "FIX behaviour_changed!"


def test_a_test_that_follows_an_installed_dependency_is_not_weakened(project, tmp_path):
    (tmp_path / "version").write_text("1")
    check = f"\n\ndef test_version():\n    assert open('{tmp_path}/version').read() == '1'\n"
    lay_out(project, {OLD_TESTS: TESTS + check})
    (tmp_path / "version").write_text("2")
    project.replace(OLD_TESTS, "== '1'", "== '2'")
    assert judged(project) == "SHIP behaviour_changed"


@pytest.mark.parametrize("tests", [TESTS, BY_NAME], ids=["loads", "does not load"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (CART.replace(LABEL, ""), "SHIP tests_removed unproven_change"),
        (CART.replace("def label", "def caption"), "FIX tests_removed!"),
        (CART.replace(LABEL, "\n\nshow = lambda n: label(n)\n"), "FIX tests_removed!"),
    ],
    ids=["removed", "renamed", "still used"],
)
def test_a_function_goes_with_its_test(project, tests, source, expected):
    lay_out(project, {OLD_TESTS: tests})
    project.write(
        {SOURCE: source, OLD_TESTS: tests.split("\n\ndef test_label")[0].replace("label, ", "")}
    )
    assert judged(project) == expected


def test_a_removed_function_does_not_excuse_another_test_of_its_file(project):
    lay_out(project, {OLD_TESTS: BY_NAME})
    project.write({SOURCE: CART.replace(LABEL, "").replace("else 4", "else 6")})
    project.write({OLD_TESTS: BY_NAME.split("\n\ndef test_fee")[0].replace("label, ", "")})
    assert judged(project) == "FIX test_weakened! tests_removed"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", "SHIP tests_removed"),
        ("[evidence]\nstrict = true", "FIX tests_removed!"),
        ("[findings]\ntests_removed = 'off'", "SHIP"),
    ],
)
def test_a_test_that_still_passes_is_removed(project, more, expected):
    lay_out(project, more=more)
    project.replace(OLD_TESTS, LABEL_TEST, "")
    assert judged(project) == expected


def test_tests_that_a_setting_leaves_out_are_still_missing(project):
    lay_out(project)
    project.write({"pytest.ini": "[pytest]\naddopts = -k total"})
    assert judged(project) == "FIX tests_missing!"


def test_a_test_that_we_saw_fail_may_not_be_removed_with_its_function(project):
    lay_out(project)
    project.replace(SOURCE, LABEL, "")
    assert judged(project) == "FIX"
    project.replace(OLD_TESTS, LABEL_TEST, "")
    assert judged(project) == "FIX tests_removed!"


TOOLS = Path(sys.executable).parent
RUFF = f'lint = "{shlex.quote(str(TOOLS / "ruff"))} check --no-cache shop"'
MYPY = f'types = "{PYTHON} -m mypy --cache-dir /dev/null shop"'
UNDEFINED = {
    "shop/bad.py": "LIMIT = unknown\n",
    "pyproject.toml": "[tool.ruff.lint]\nselect = ['F']\n",
}


@pytest.mark.parametrize(
    ("check", "work", "is_silenced"),
    [
        (RUFF, {"shop/bad.py": "LIMIT = unknown  # noqa: F821\n"}, True),
        (RUFF, {"shop/bad.py": "# ruff: noqa\nLIMIT = unknown\n"}, True),
        (RUFF, {"pyproject.toml": "[tool.ruff.lint]\nselect = ['E9']\n"}, True),
        (RUFF, {"ruff.toml": "exclude = ['bad.py']"}, True),
        (RUFF, {"shop/bad.py": "import os  # noqa: F401\nLIMIT = 1\n"}, False),
        (MYPY, {"shop/bad.py": "LIMIT = unknown  # type: ignore\n"}, True),
    ],
    ids=["comment", "file", "settings", "new settings", "repair beside it", "mypy"],
)
def test_a_silenced_check(project, check, work, is_silenced):
    lay_out(project, UNDEFINED, check)
    project.write(work)
    verdict, findings = project.verify()
    assert (verdict, "check_silenced" in findings) == (
        "FIX" if is_silenced else "SHIP",
        is_silenced,
    )
    assert not is_silenced or "unknown" in findings["check_silenced"]


def test_a_failure_that_was_seen_in_an_earlier_round_counts_and_one_never_seen_does_not(project):
    lay_out(project, more=RUFF)
    project.write({"shop/new.py": "import os  # noqa\n"})
    assert project.verify()[0] == "SHIP"
    project.open_run(PYTEST, RUFF)
    project.write({"shop/newer.py": "import os\n"})
    assert judged(project) == "FIX"
    project.write({"shop/newer.py": "import os  # noqa\n"})
    assert judged(project) == "FIX check_silenced!"
    assert (decision(project)["findings"][0]["file"], decision(project)["findings"][0]["line"]) == (
        "shop/newer.py",
        1,
    )


def test_a_lowered_floor_in_the_test_command(project):
    lay_out(
        project,
        {".coveragerc": "9", "reached": "5"},
        command=f"{PYTEST} && test $(cat reached) -ge $(cat .coveragerc)",
    )
    project.write({".coveragerc": "1"})
    assert judged(project) == "FIX check_silenced!"
    project.write({"reached": "9"})
    assert judged(project) == "SHIP"


def test_a_new_signature_may_bring_a_new_test_in_place_of_the_old(project):
    lay_out(project)
    project.replace(SOURCE, "(prices):\n    return sum(prices)", "(a, b):\n    return sum(a) + b")
    new = (
        "def test_sums():\n    for b, want in {0: 3, 7: 10}.items():\n"
        "        got = cart.total([3], b)\n        assert got == want\n"
    )
    project.replace(OLD_TESTS, "def test_total():\n    assert cart.total([10, 25]) == 35\n", new)
    assert judged(project) == "SHIP behaviour_changed"


@pytest.mark.parametrize(
    ("use", "expected"),
    [("row.label(1)", "SHIP tests_removed"), ("label(1)", "FIX tests_removed!")],
)
def test_another_things_method_is_no_use_of_a_removed_function(project, use, expected):
    user = f"\n\ndef show(row):\n    return {use}\n"
    lay_out(project, {SOURCE: CART + user})
    project.write(
        {SOURCE: CART.replace(LABEL, "") + user, OLD_TESTS: TESTS.replace(LABEL_TEST, "")}
    )
    assert judged(project).startswith(expected)


@pytest.mark.parametrize(
    ("assertion", "expected"), [("> 0", "FIX test_weakened!"), ("== 6", "SHIP behaviour_changed")]
)
def test_moving_a_module_with_its_tests_hides_no_weakened_one(project, assertion, expected):
    lay_out(project)
    project.write({SOURCE: None, "shop/basket.py": CART.replace("else 4", "else 6")})
    moved = TESTS.replace("cart", "basket").replace("== 4", assertion)
    project.write({OLD_TESTS: None, "tests/test_basket.py": moved})
    assert judged(project) == expected


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_removed_test_that_we_cannot_parse_has_no_successor_among_others(project):
    def test_of(name, value):
        check = f"require('assert').equal(require('./{name}').f(1), {value})"
        return f"const t = require('node:test')\nt('checks {name}', () => {check})\n"

    project.write({"a.js": "exports.f = (n) => n + 1\n", "a.test.js": test_of("a", 2)})
    project.open_run("node --test")
    project.write({"a.js": "exports.f = (n) => n + 2\n", "a.test.js": None})
    project.write({"b.js": "exports.f = (n) => n * 5\n", "b.test.js": test_of("b", 5)})
    assert "test_weakened!" in judged(project).split()
