"""Today's tests on the baseline's source: does any of them need the change?"""

from collections.abc import Iterator

from loopjudge.change.code import CodeChange
from loopjudge.examine.context import Context
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, found
from loopjudge.project.classify.protected import file_of_tests, steers_the_runner

_MAY_HANG = Obstacle("on the old code the tests hang, or take far more time or memory")


def check_a_test_needs_the_change(context: Context) -> Iterator[Found]:
    if context.proof.fails_without_change or not context.code.has_source_for_the_tests:
        return
    answer = _fails_without_change(context)
    if isinstance(answer, Obstacle):
        context.gaps.add("whether any test needs the change", answer)
        return
    context.show(fails_without_change=answer)
    if answer is False:
        text = "No test fails without this change. If it changes behaviour, add a test that does."
        yield found("unproven_change", text, _first_change(context.code))
    elif answer is None and not context.change.why_untested:
        text = "No test came with this change. If it changes behaviour, add one that needs it."
        yield found("unproven_change", text, _first_change(context.code))


def _fails_without_change(context: Context) -> bool | Obstacle | None:
    code, suite, before = context.code, context.suite, context.change.before
    if context.tests_today.known_to_pass(context.tests_before):
        return True
    if context.reach.needs_the_new_bodies:
        return True
    is_required = context.change.settings.always_bars("unproven_change")
    protected = [path for path in context.files.paths if code.is_test(path)]
    # Where the tests passed already, a removed file or a runner's setting is not worth a run.
    all_count = is_required or not before.is_green
    changed_files = [
        path
        for path in protected
        if all_count or (path in context.files.today and not steers_the_runner(path))
    ]
    if not (changed_files or code.changed_tests):
        # Then these very tests have been run on that source.
        are_the_same = not (protected or code.differing_tests)
        return not before.is_green if before.test and are_the_same else None

    # A changed fixture bears on tests in any file.
    has_fixtures = not all(file_of_tests(path, context.files.today) for path in changed_files)
    scopes: list[Scope] = ["all"]
    if "all" not in suite.on_old_source and (code.changed_tests or not has_fixtures):
        scopes.insert(0, "near" if "near" in suite.on_old_source else "changed")
    for scope in scopes:
        result = suite.run_on_old_source(scope)
        if result.passed and (has_fixtures or is_required) and scope != "all":
            continue
        if result.passed and not (result.tests.skipped or result.refused):
            return False
        control = suite.control(scope)
        if control.obstacle:
            continue
        # The control may have needed more tests than that run had.
        result = suite.run_on_old_source(scope)
        if result.obstacle:
            return _MAY_HANG if result.ran_away else result.obstacle
        if control.differs_from(result):
            return True
        return control.why_unreliable if suite.may_hide_a_test_of_the_change(control) else False
    return control.obstacle


def _first_change(code: CodeChange) -> Place | None:
    for changed in code.functions:
        if changed.statements and not code.is_exempt(changed.source.path):
            return code.statement_place(changed.source, changed.statements[0])
    places = [code.place(path, None) for path in code.changed_source] + code.unexamined
    return next((place for place in places if not place.is_exempt), None)
