"""Which of the changed statements run under the tests. Each gets a marker in the sandbox."""

from collections.abc import Iterator

from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context, statements_of
from loopjudge.examine.gaps import Marked
from loopjudge.examine.markers import Markers, Trace
from loopjudge.examine.probes import special_cases
from loopjudge.examine.standard import Standard
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, found, found_at_each
from loopjudge.sandbox.results import Control
from loopjudge.text import counted, listed

_LABEL = "seeing which changed lines the tests run"
_SUBJECT = "the changed code"
# So many statements need tests even where the code around them has none.
_LARGE = 75
_NOT_USED = Obstacle(
    "the tests ran none of the source in the sandbox; they may use an installed copy of it, "
    "a running server or a container"
)


def find_unrun_code(context: Context) -> Iterator[Found]:
    code = context.code
    if not code.changed_source:
        return
    functions = [
        changed
        for changed in code.functions
        if changed.statements
        and not changed.function.is_stub
        and not code.is_exempt(changed.source.path)
    ]
    statements = statements_of(functions)
    context.show(statements_changed=len(statements))
    wanted = statements | special_cases.statements_to_mark(code, functions)
    if not wanted:
        context.show(statements_run=0)
        return

    if context.suite.is_out_of_reach and not _is_in_doubt(context, functions, wanted):
        yield from _unrun(context, functions, "is in a file that no test imports")
        return

    markers = Markers(code, context.sandbox, wanted)
    standard = Standard(code)
    control, scope = _run(context, markers, standard, functions, wanted)
    # Code that ends the process as it loads spoils the run, and that is the finding.
    yield from special_cases.find_exits(code, context.ran)
    if control.obstacle:
        context.gaps.add(_SUBJECT, control.obstacle, statements=statements)
        return
    _note_what_is_unknown(context, markers, control, scope, statements)
    unknown = context.gaps.statements
    if statements and statements <= unknown:
        return

    context.show(statements_run=len(statements & context.ran))
    known = [changed for changed in functions if unknown.isdisjoint(statements_of([changed]))]
    yield from special_cases.find_fixed_answers(code, known, context.ran)
    yield from _untested(context, standard, known)
    tests = "the tests" if scope == "all" else "the changed tests and those that import its file"
    yield from _unrun(context, known, f"never ran under {tests}")


def _run(
    context: Context,
    markers: Markers,
    standard: Standard,
    functions: list[ChangedFunction],
    wanted: set[Marked],
) -> tuple[Control, Scope]:
    """The near tests first, and all of them only if something rests on what those leave unrun."""
    suite = context.suite
    trace = Trace(functions, suite.traced) if suite.traced else None
    for scope in suite.scopes:
        if scope == "all":
            markers.add_witnesses(markers.unreached(context.ran))
            for path in {changed.source.path for changed in _uncalled(context, functions)}:
                for source, (_, entry) in standard.neighbours(path):
                    markers.add(source, entry)
        control = suite.run_control(_LABEL, scope, markers.edits(trace))
        has_failed = control.obstacle or control.unreliable
        # A test that looks at its environment or its own source may fail for the trace.
        if trace and has_failed and scope == "all" and not control.result.refused:
            trace, control = None, suite.run_control(_LABEL, scope, markers.edits(None))
        # Even from a run that counts for nothing, as tape's does where no test asserts.
        if trace:
            context.tests_reaching = trace.tests_by_function(context.sandbox.marked())
        trace = None
        context.ran |= markers.reached()
        is_used = not markers.unreached(context.ran) or markers.was_a_file_loaded()
        if is_used and not control.obstacle and not _is_in_doubt(context, functions, wanted):
            break
    return control, scope


def _is_in_doubt(context: Context, functions: list[ChangedFunction], wanted: set[Marked]) -> bool:
    """What has not run so far would bar SHIP."""
    unrun = wanted - context.ran
    if context.change.settings.findings.get("unproven_change") == "bar":
        return bool(unrun)
    if not unrun.isdisjoint(special_cases.statements_to_mark(context.code, functions)):
        return True
    needing_tests = _needing_tests(context, functions)
    statements = statements_of(needing_tests)
    return bool(_uncalled(context, needing_tests)) and 2 * len(statements & unrun) > len(statements)


def _needing_tests(context: Context, functions: list[ChangedFunction]) -> list[ChangedFunction]:
    return [each for each in functions if not context.code.needs_no_tests(each.source.path)]


def _uncalled(context: Context, functions: list[ChangedFunction]) -> list[ChangedFunction]:
    return [
        changed
        for changed in functions
        if changed.is_new and not changed.function.is_incidental and not context.has_run(changed)
    ]


def _note_what_is_unknown(
    context: Context, markers: Markers, control: Control, scope: Scope, statements: set[Marked]
) -> None:
    """That a statement did not run may be the sandbox's doing."""
    unrun = statements - context.ran
    if unrun and context.suite.may_hide_a_test_of_the_change(control):
        context.gaps.add(_SUBJECT, control.why_unreliable, statements=unrun)
    elif scope == "all" and not markers.is_first_source():
        unused = markers.unreached(context.ran)
        unreached = {
            (path, each) for path, each in unrun if context.code.new[path].language in unused
        }
        if unreached:
            context.gaps.add(_SUBJECT, _NOT_USED, statements=unreached)


def _untested(
    context: Context, standard: Standard, functions: list[ChangedFunction]
) -> Iterator[Found]:
    code = context.code
    functions = _needing_tests(context, functions)
    statements = statements_of(functions)
    run = len(statements & context.ran)
    if 2 * run >= len(statements):
        return
    uncalled = _uncalled(context, functions)
    is_large = len(statements_of(uncalled)) >= _LARGE
    expected = [
        changed
        for changed in uncalled
        if is_large or standard.expects_tests(changed.source.path, context.ran)
    ]
    text = (
        f"No test calls the new function {{name}}, and the tests ran {run} of "
        f"{counted(len(statements), 'changed statement')}. "
    )
    if expected:
        text += "Add a test that calls it and asserts the result."
    else:
        text += "Most of the code around it has no tests either."
    places = (
        code.place(changed.source.path, changed.function.line, changed.title)
        for changed in expected or uncalled
    )
    yield from found_at_each("untested_code", text, places, bars=bool(expected))


def _unrun(context: Context, functions: list[ChangedFunction], what: str) -> Iterator[Found]:
    """One finding, with the first statement that never ran in each function."""
    places = []
    for changed in functions:
        path = changed.source.path
        unrun = [each for each in changed.statements if (path, each) not in context.ran]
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
