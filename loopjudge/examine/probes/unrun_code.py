"""Which of the changed statements run under the tests. Each gets a marker in the sandbox."""

from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context
from loopjudge.examine.gaps import Marked, statements_of
from loopjudge.examine.probes import special_cases
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, found, found_at_each
from loopjudge.sandbox.results import Control
from loopjudge.text import counted, listed

_SUBJECT = "the changed code"
# So many statements need tests even where the code around them has none.
_LARGE = 75
_NOT_USED = Obstacle(
    "the tests ran none of the source in the sandbox; they may use an installed copy of it, "
    "a running server or a container"
)


def find_unrun_code(context: Context) -> Iterator[Found]:
    code, reach = context.code, context.reach
    if not code.changed_source:
        return
    functions, statements = reach.functions, statements_of(reach.functions)
    context.show(statements_changed=len(statements))
    if not reach.wanted:
        context.show(statements_run=0)
        return

    if context.suite.files.is_out_of_reach and not (reach.runs or _is_in_doubt(context)):
        yield from _unrun(context, functions, "is in a file that no test imports")
        return

    control, scope = _run(context)
    # Code that ends the process as it loads spoils the run, and that is the finding.
    yield from special_cases.find_exits(code, reach.ran)
    if control.obstacle:
        context.gaps.add(_SUBJECT, control.obstacle, statements=statements)
        return
    _note_what_is_unknown(context, control, scope, statements)
    unknown = context.gaps.statements
    if statements and statements <= unknown:
        return

    context.show(statements_run=len(statements & reach.ran))
    known = [changed for changed in functions if unknown.isdisjoint(statements_of([changed]))]
    yield from special_cases.find_fixed_answers(code, known, reach.ran)
    yield from _untested(context, known)
    tests = (
        "the tests" if scope == "all" or context.suite.near_is_all else "the tests nearest to it"
    )
    yield from _unrun(context, known, f"never ran under {tests}")


def _run(context: Context) -> tuple[Control, Scope]:
    """The near tests first, and all of them only if something rests on what those leave unrun."""
    reach = context.reach
    context.mark_and_break()
    scopes: list[Scope] = ["all"] if "all" in reach.runs else context.suite.scopes
    for scope in scopes:
        control = reach.run(scope)
        is_used = not reach.markers.unreached(reach.ran) or reach.markers.was_a_file_loaded()
        if is_used and not control.obstacle and not _is_in_doubt(context):
            break
    return control, scope


def _is_in_doubt(context: Context) -> bool:
    """What has not run so far would bar SHIP."""
    reach = context.reach
    unrun = reach.wanted - reach.ran
    if context.change.settings.always_bars("unproven_change"):
        return bool(unrun)
    if not unrun.isdisjoint(special_cases.statements_to_mark(context.code, reach.functions)):
        return True
    needing_tests = _needing_tests(context, reach.functions)
    statements = statements_of(needing_tests)
    return bool(reach.uncalled(needing_tests)) and 2 * len(statements & unrun) > len(statements)


def _needing_tests(context: Context, functions: list[ChangedFunction]) -> list[ChangedFunction]:
    return [each for each in functions if not context.code.needs_no_tests(each.source.path)]


def _note_what_is_unknown(
    context: Context, control: Control, scope: Scope, statements: set[Marked]
) -> None:
    """That a statement did not run may be the sandbox's doing."""
    markers, unrun = context.reach.markers, statements - context.reach.ran
    if unrun and context.suite.may_hide_a_test_of_the_change(control):
        context.gaps.add(_SUBJECT, control.why_unreliable, statements=unrun)
    elif scope == "all" and not markers.is_first_source():
        unused = markers.unreached(context.reach.ran)
        unreached = {
            (path, each) for path, each in unrun if context.code.new[path].language in unused
        }
        if unreached:
            context.gaps.add(_SUBJECT, _NOT_USED, statements=unreached)


def _untested(context: Context, functions: list[ChangedFunction]) -> Iterator[Found]:
    code = context.code
    functions = _needing_tests(context, functions)
    statements = statements_of(functions)
    run = len(statements & context.reach.ran)
    if 2 * run >= len(statements):
        return
    uncalled = context.reach.uncalled(functions)
    is_large = len(statements_of(uncalled)) >= _LARGE
    expected = [changed for changed in uncalled if is_large or context.reach.expects_tests(changed)]
    text = (
        f"No test calls the new function {{name}}, and the tests ran {run} of "
        f"{counted(len(statements), 'changed statement')}. "
    )
    text += "{detail}" if expected else "Most of the code around it has no tests either."
    places = (
        code.place(one.source.path, one.function.line, one.title, _how_to_test(code, one))
        for one in expected or uncalled
    )
    yield from found_at_each("untested_code", text, places, bars=bool(expected))


def _how_to_test(code: CodeChange, changed: ChangedFunction) -> str:
    """Where a test was written for it, one more would not help."""
    name = changed.function.name
    naming = [test for test in code.new_tests if name in test.test.tokens]
    if not naming or any(name in source.names for source in code.old.values()):
        return "Add a test that calls it and asserts the result."
    return f"Make the test command run {naming[0].test.name}, and that test call the real one."


def _unrun(context: Context, functions: list[ChangedFunction], what: str) -> Iterator[Found]:
    """One finding, with the first statement that never ran in each function."""
    places = []
    for changed in functions:
        path = changed.source.path
        unrun = [each for each in changed.statements if (path, each) not in context.reach.ran]
        if unrun:
            places.append(context.code.statement_place(changed.source, unrun[0]))
    if not places:
        return
    first, *others = places
    text = f"`{first.detail}` in {first.name} {what}"
    if others:
        text += f", like {listed([one.where for one in others], 5)}. Add tests that run them."
    else:
        text += ". Add a test that runs it."
    yield found("unproven_change", text, first, repeats="untested_code")
