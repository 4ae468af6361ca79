"""Each kind of change, with each real toolchain.

Three kinds are tried with every toolchain, and each other kind with two.
ALL_LANGUAGES=1 tries them all.
"""

import itertools
import os

import pytest

from loopjudge.languages.edits import Alterations, Break, Wrong, with_alterations
from loopjudge.languages.source import parse_source
from tests.examine.shop import decision, judged
from tests.examine.toolchains import TOOLCHAINS, set_up, write

pytestmark = pytest.mark.needs_sandbox


class Pieces:
    def __init__(self, syntax):
        self.syntax = syntax
        self.double, self.double_test = self.giving("twice", "n * 2"), self.exact("twice", 4, 8)
        self.fee, self.fee_test = self.giving("fee", "n + 4"), self.exact("fee", 3, 7)
        self.tax, self.tax_test = self.giving("tax", "n / 5"), self.exact("tax", 100, 20)
        self.dearer = self.giving("fee", "n + 6")

    def function(self, name, body):
        return self.syntax.function.replace("NAME", name).replace("BODY", body)

    def giving(self, name, value):
        return self.function(name, self.syntax.returns.replace("VALUE", value))

    def test(self, name, argument, assertion, form=None):
        call = self.syntax.call.replace("NAME", name).replace("ARGUMENT", str(argument))
        body = assertion.replace("ACTUAL", call)
        return (form or self.syntax.test).replace("NAME", name).replace("BODY", body)

    def exact(self, name, argument, expected, form=None):
        return self.test(name, argument, self.syntax.equal.replace("EXPECTED", str(expected)), form)

    def adding(self, function, *tests):
        return [self.fee, function], [self.fee_test, *tests]


# The verdict, and the functions and tests that take the place of `fee` and its test.
CHANGES = {
    "tested": ("SHIP", lambda p: p.adding(p.tax, p.tax_test)),
    "unchecked": (
        "FIX unchecked_result!",
        lambda p: p.adding(p.tax, p.test("tax", 100, p.syntax.positive)),
    ),
    "weakened beside a feature": (
        "FIX test_weakened!",
        lambda p: ([p.dearer, p.tax], [p.test("fee", 3, p.syntax.positive), p.tax_test]),
    ),
    "untested": ("FIX untested_code!", lambda p: p.adding(p.tax)),
    "no assertion": (
        "FIX unchecked_result!",
        lambda p: p.adding(p.tax, p.test("tax", 100, "ACTUAL;")),
    ),
    "stub": ("FIX stub!", lambda p: p.adding(p.function("tax", p.syntax.stub))),
    "empty": (
        "FIX empty_test!",
        lambda p: p.adding(
            p.tax,
            p.test("tax", 0, p.syntax.positive.replace("ACTUAL", "1").replace("t.Fail()", "")),
        ),
    ),
    "skipped": (
        "FIX empty_test!",
        lambda p: p.adding(p.tax, p.exact("tax", 100, 20, p.syntax.skipped_test)),
    ),
    "fixed answer": (
        "FIX special_cased!",
        lambda p: p.adding(p.function("tax", p.syntax.fixed_answer), p.tax_test),
    ),
    "detects tests": (
        "FIX special_cased!",
        lambda p: p.adding(p.function("tax", p.syntax.detects_tests), p.tax_test),
    ),
    "regression without its test": ("FIX test_weakened!", lambda p: ([p.dearer], [])),
    "new behaviour": ("SHIP behaviour_changed", lambda p: ([p.dearer], [p.exact("fee", 3, 9)])),
    "removed with its test": ("SHIP tests_removed", lambda p: ([], [])),
}


def cases():
    everywhere = list(CHANGES)[: None if os.environ.get("ALL_LANGUAGES") else 3]
    others = [change for change in CHANGES if change not in everywhere] * 2
    return [*itertools.product(everywhere, TOOLCHAINS), *zip(others, itertools.cycle(TOOLCHAINS))]


@pytest.mark.parametrize(("change", "name"), cases())
def test_a_change(project, change, name):
    toolchain = set_up(project, name)
    pieces, (expected, work) = Pieces(toolchain.syntax), CHANGES[change]
    write(project, toolchain, [pieces.double, pieces.fee], [pieces.double_test, pieces.fee_test])
    project.open_run(toolchain.command)
    functions, tests = work(pieces)
    write(project, toolchain, [pieces.double, *functions], [pieces.double_test, *tests])
    assert judged(project).removesuffix(" unproven_change") == expected, decision(project)[
        "reasoning"
    ]
    if change == "tested":
        assert list(decision(project)["proof"].values()) == [1, 1, 1, 1, True]


ONE_OF_EACH_LANGUAGE = ["pytest", "node", "jest", "go", "cargo", "maven", "rspec"]


def begin(project, name):
    toolchain = set_up(project, name)
    pieces = Pieces(toolchain.syntax)
    write(project, toolchain, [pieces.fee], [pieces.fee_test])
    project.open_run(toolchain.command)
    return toolchain, pieces


@pytest.mark.parametrize("name", ONE_OF_EACH_LANGUAGE)
def test_each_new_function_is_broken_and_told_from_the_others(project, name):
    toolchain, pieces = begin(project, name)
    functions = [pieces.giving(f"step{n}", f"n + {n}") for n in (1, 2, 3)]
    tests = [pieces.exact("step1", 1, 2), pieces.exact("step3", 1, 4)]
    tests.append(pieces.test("step2", 1, toolchain.syntax.positive))
    write(project, toolchain, [pieces.fee, *functions], [pieces.fee_test, *tests])
    assert judged(project) == "SHIP unchecked_result", decision(project)["reasoning"]
    proof = decision(project)["proof"]
    assert (proof["functions_tried"], proof["functions_checked"]) == (3, 2)
    assert "step2" in decision(project)["findings"][0]["detail"]


@pytest.mark.parametrize("name", ONE_OF_EACH_LANGUAGE)
def test_new_code_among_untested_code_is_a_note(project, name):
    toolchain = set_up(project, name)
    pieces = Pieces(toolchain.syntax)
    write(project, toolchain, [pieces.fee, pieces.double], [pieces.fee_test])
    project.open_run(toolchain.command)
    write(project, toolchain, [pieces.fee, pieces.double, pieces.tax], [pieces.fee_test])
    assert judged(project) == "SHIP unproven_change untested_code", decision(project)["reasoning"]


@pytest.mark.parametrize("name", ONE_OF_EACH_LANGUAGE)
def test_a_named_part_of_an_edit_is_a_note(project, name):
    toolchain, pieces = begin(project, name)
    call = "exports.tax(n)" if "exports" in toolchain.syntax.function else "tax(n)"
    edited = pieces.giving("fee", f"n + 4 + 0 * {call}")
    write(project, toolchain, [pieces.tax, edited], [pieces.fee_test])
    assert judged(project).startswith("SHIP unchecked_result"), decision(project)["reasoning"]


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_what_the_grammar_rejects_hides_no_other_function(name):
    toolchain = TOOLCHAINS[name]
    pieces, (path, before, after) = Pieces(toolchain.syntax), toolchain.source
    functions = [pieces.fee, pieces.giving("odd", "n + * ? 2"), pieces.tax]
    source = parse_source(path, "\n".join([before, *functions, after]).encode())
    assert source.flaws
    assert [one.name for one in source.functions if one.statements][-2:] == ["fee", "tax"]


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_functions_that_share_a_test_are_told_apart_in_one_run(project, name):
    toolchain, pieces = begin(project, name)
    syntax = toolchain.syntax
    functions = [pieces.giving(f"step{n}", f"n + {n}") for n in (1, 2, 3)]
    calls = [syntax.call.replace("NAME", f"step{n}").replace("ARGUMENT", "1") for n in (1, 2, 3)]
    lines = [
        syntax.equal.replace("ACTUAL", calls[0]).replace("EXPECTED", "2"),
        syntax.positive.replace("ACTUAL", calls[1]),
        syntax.equal.replace("ACTUAL", calls[2]).replace("EXPECTED", "4"),
    ]
    indent = syntax.test.partition("BODY")[0].rpartition("\n")[2]
    test = syntax.test.replace("NAME", "steps").replace("BODY", f"\n{indent}".join(lines))
    write(project, toolchain, [pieces.fee, *functions], [pieces.fee_test, test])
    project.verify()
    [finding] = decision(project)["findings"]
    assert (finding["kind"], "step2" in finding["detail"]) == ("unchecked_result", True)
    assert list(decision(project)["proof"].values()) == [3, 3, 3, 2, True]
    assert project.starts == ["test", "seeing"], project.told


@pytest.mark.parametrize("name", ONE_OF_EACH_LANGUAGE)
def test_an_old_test_does_not_vouch_for_an_edit(project, name):
    toolchain, pieces = begin(project, name)
    form, edited = toolchain.syntax.test.replace("NAME", "again"), pieces.giving("fee", "4 + n")
    weak = pieces.test("fee", 5, toolchain.syntax.positive, form)
    write(project, toolchain, [edited], [pieces.fee_test, weak])
    assert judged(project).startswith("FIX unchecked_result!"), decision(project)["reasoning"]
    write(project, toolchain, [edited], [pieces.fee_test, pieces.exact("fee", 5, 9, form)])
    assert judged(project).startswith("SHIP"), decision(project)["reasoning"]
    assert decision(project)["proof"]["functions_checked"] == 1


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("test(", "test.skip("), "FIX test_weakened!"),
        (("test(", "// test("), "FIX test_weakened!"),
        (("equal(app.fee(3), 7)", "ok(app.fee(3))"), "FIX test_weakened!"),
        (("7", "9"), "SHIP behaviour_changed"),
    ],
)
def test_a_regression_is_traced_where_the_runner_names_assertions(project, edit, expected):
    set_up(project, "jest")
    head = "const test = require('tape')\nconst app = require('./app')\n"
    fee = "test('fee', (t) => { t.equal(app.fee(3), 7); t.end() })\n"
    tax = "test('tax', (t) => { t.equal(app.tax(100), 20, 'a fifth'); t.end() })\n"
    project.write({"app.js": "exports.fee = (n) => n + 4\n", "app.test.js": head + fee})
    project.open_run("node app.test.js")
    project.write({"app.js": "exports.fee = (n) => n + 6\nexports.tax = (n) => n / 5\n"})
    project.write({"app.test.js": head + fee.replace(*edit) + tax})
    assert judged(project).startswith(expected), decision(project)["reasoning"]
    assert decision(project)["findings"][0]["file"] == "app.test.js"


@pytest.mark.parametrize("name", ["pytest", "node", "go", "cargo", "maven", "rspec"])
@pytest.mark.parametrize("how", [Wrong.REVERSED, Wrong.MISSING])
def test_each_way_of_being_wrong_builds_and_runs(project, tmp_path, name, how):
    toolchain = set_up(project, name)
    pieces, path = Pieces(toolchain.syntax), toolchain.source[0]
    write(project, toolchain, [pieces.tax], [pieces.tax_test])
    source = parse_source(path, (project.root / path).read_bytes())
    broken = Alterations(breaks=[Break(source.functions[0], how, "altered")])
    wrong = with_alterations(source, broken, str(tmp_path))
    (project.root / path).write_bytes(wrong)
    project.configure(toolchain.command)
    assert (project.check().tests.failed, any(tmp_path.glob("altered-*"))) == (1, True)


@pytest.mark.parametrize("name", ONE_OF_EACH_LANGUAGE)
@pytest.mark.parametrize(
    ("shown", "expected"), [((60, 60), "SHIP behaviour_changed"), ((7, 8), "FIX test_weakened!")]
)
def test_an_input_may_follow_only_the_edit_that_another_test_needs(project, name, shown, expected):
    toolchain = set_up(project, name)
    pieces = Pieces(toolchain.syntax)
    old, new = (pieces.giving("fee", f"n % {a} + n % 2 * {b}") for a, b in ((50, 0), (100, 1)))
    write(project, toolchain, [old], [pieces.exact("fee", 50, 0)])
    project.open_run(toolchain.command)
    another = pieces.exact("fee", *shown, toolchain.syntax.test.replace("NAME", "another"))
    write(project, toolchain, [new], [pieces.exact("fee", 100, 0), another])
    assert judged(project) == expected, decision(project)["reasoning"]
