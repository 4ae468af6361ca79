"""Whether the tests look at what a function does: we break it, and they must fail."""

from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.context import Context
from loopjudge.examine.gaps import statements_of
from loopjudge.examine.trials import try_functions
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, found_at_each

_UNCHECKED = "{detail} Add a test that asserts exactly what it should return or do."
_IDLE = "The new function {name} does nothing, and its tests pass. Implement it, and test it."

_NO_ASSERTION = "no assertion"


def find_unchecked_results(context: Context) -> Iterator[Found]:
    code, assertions = context.code, context.assertions
    functions = [changed for changed in context.reach.to_break if _is_tried(context, changed)]
    if context.proof.statements_run is None:
        functions = []
    unasserted = _without_assertions(context, functions)
    unchecked = [(changed, _NO_ASSERTION) for changed in unasserted]

    new_tests = code.new_tests
    if new_tests and not any(map(assertions.are_in, new_tests)):
        context.show(functions_tried=len(unasserted), functions_checked=0)
        places = [_place(context, changed, how) for changed, how in unchecked] or [
            code.place_read(path, one.line, one.name, f"The new test {one.name} asserts nothing.")
            for path, one in new_tests
        ]
        yield from found_at_each("unchecked_result", _UNCHECKED, places, bars=True)
        return
    if context.proof.statements_run is None:
        return

    if context.suite.is_thinned:
        # An old test that was cut out may be the one that asserts, as through a base class.
        unasserted = [changed for changed in unasserted if not changed.is_new]
        unchecked = [(changed, _NO_ASSERTION) for changed in unasserted]
    checked, unanswered = [], 0
    to_break = [changed for changed in functions if changed not in unasserted]

    def would_bar(caught: list[ChangedFunction]) -> bool:
        entries = {changed.entry for changed in caught}
        rest = [changed for changed in functions if changed.entry not in entries]
        return context.change.settings.always_bars("unchecked_result") or _bars(
            context, caught, rest
        )

    for changed, trial in try_functions(context, to_break, would_bar):
        if trial in ("give a wrong result", "do nothing"):
            trial = _unless_unknown(context, changed) or trial
        if isinstance(trial, Obstacle):
            unanswered += 1
            subject = f"whether the tests check {changed.title}"
            context.gaps.add(subject, trial, statements=statements_of([changed]))
        elif trial == "checked":
            checked.append(changed)
        elif trial != "cannot be broken":
            unchecked.append((changed, trial))

    if checked or unchecked or not unanswered:
        tried = len(checked) + len(unchecked)
        context.show(functions_tried=tried, functions_checked=len(checked))
    if any(changed.is_new and _has_a_changed_test(context, changed) for changed in checked):
        context.show(fails_without_change=True)
    places = [_place(context, changed, how) for changed, how in unchecked]
    bars = _bars(context, checked, [changed for changed, _ in unchecked])
    yield from found_at_each("unchecked_result", _UNCHECKED, places, bars=bars)
    if not (checked or unchecked or unanswered):
        yield from found_at_each("unchecked_result", _IDLE, _idle(code, functions))


def _bars(
    context: Context, checked: list[ChangedFunction], unchecked: list[ChangedFunction]
) -> bool:
    if not _miss_too_many(checked, unchecked):
        return False
    return _miss_too_many(checked, [each for each in unchecked if _needs_a_check(context, each)])


def _needs_a_check(context: Context, changed: ChangedFunction) -> bool:
    """That old tests pass through new code makes it no worse than code that no test runs."""
    code = context.code
    if code.new_tests or not changed.is_new or _is_named_by_a_test(code, changed):
        return True
    return changed.entry not in code.helpers and context.reach.expects_tests(changed)


def _miss_too_many(checked: list[ChangedFunction], unchecked: list[ChangedFunction]) -> bool:
    """Every function, or most of the new ones."""
    new_missed, new_caught = (sum(each.is_new for each in some) for some in (unchecked, checked))
    return bool(unchecked and not checked) or new_missed > new_caught


def _without_assertions(
    context: Context, functions: list[ChangedFunction]
) -> list[ChangedFunction]:
    """Those whose tests assert nothing. That such a test crashes on a wrong result is no check."""
    code, assertions = context.code, context.assertions
    # Through an edited function, old tests that we have not traced may check a new one.
    has_edits = any(changed.statements and not changed.is_new for changed in code.functions)

    def is_unasserted(changed: ChangedFunction) -> bool:
        if changed.is_new and has_edits and not _is_named_by_a_test(code, changed):
            return False
        reaching = context.reach.tests.get(changed.entry, ())
        tests = [test for test in reaching if code.speaks_for(test, changed)]
        return bool(tests) and not any(test is None or assertions.are_in(test) for test in tests)

    return list(filter(is_unasserted, functions))


def _idle(code: CodeChange, functions: list[ChangedFunction]) -> Iterator[Place]:
    """Breaking these alters nothing. A method may be a hook, and a callback has no test."""
    for changed in functions:
        function = changed.function
        is_plain_and_new = changed.is_new and not function.owner
        if is_plain_and_new and function.does_nothing and _is_named_by_a_test(code, changed):
            yield code.place(changed.source.path, function.line, changed.title)


def _has_a_changed_test(context: Context, changed: ChangedFunction) -> bool:
    """One that catches a wrong new function cannot pass without it."""
    tests, code = context.reach.tests_of(changed), context.code
    return not tests.isdisjoint(code.changed_tests) or _is_named_by_a_test(code, changed)


def _is_tried(context: Context, changed: ChangedFunction) -> bool:
    """Each new function that ran, and each edited one that a new or edited test reaches."""
    if changed.is_new:
        return context.reach.has_run(changed)
    return bool(context.reach.checkers_of(changed))


def _unless_unknown(context: Context, changed: ChangedFunction) -> Obstacle | None:
    """The test that would have caught it may be one that fails in the sandbox anyway."""
    control = context.suite.control("near")
    return control.why_unreliable if context.suite.may_hide_a_test_of_the_change(control) else None


def _place(context: Context, changed: ChangedFunction, how: str) -> Place:
    kind, tests = ("new", "the tests") if changed.is_new else ("edited", "its new and edited tests")
    text = (
        f"We made the {kind} function {changed.title} {how} on purpose, and {tests} still passed."
    )
    if how == _NO_ASSERTION:
        text = f"The {kind} function {changed.title} is reached, but {tests} assert nothing there."
        if skipped := context.reach.tests_of(changed) & context.assertions.giving_up.keys():
            name = min(one.test.name for one in skipped)
            text = (
                f"{name} skips itself when the {kind} function {changed.title} fails, and it did."
            )
    return context.code.place(changed.source.path, changed.function.line, changed.title, text)


def _is_named_by_a_test(code: CodeChange, changed: ChangedFunction) -> bool:
    """By a new or edited one, and no code had that name before."""
    name = changed.function.name
    is_a_new_name = not any(name in source.names for source in code.old.values())
    return is_a_new_name and any(name in new.test.names for new in code.changed_tests)
