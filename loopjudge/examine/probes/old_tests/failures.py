"""What fails in the original form, by name where the runner gives one."""

from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.before import command_still_fails
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import WHOLE_COMMAND
from loopjudge.examine.probes.old_tests.today import edited_pairs, swap_tests
from loopjudge.runners.ids import is_in_unit
from loopjudge.runners.result import TestRun


def failures_of(context: Context, original: OriginalRun) -> dict[str, str]:
    """Each failed test, and each file that does not load, with its error."""
    tests = original.tests
    if may_have_passed(original, context.tests_before):
        return {}
    failures = original.result.named_failures
    failures |= {unit: tests.errors.get(unit, "") for unit in tests.load_errors}
    if not original.doubtful:
        failures |= _old_forms_alone(context, original)
    failures = {name: error for name, error in failures.items() if name not in original.doubtful}
    if failures or original.doubtful:
        return failures
    was_red = context.change.before.test is not None and not context.change.before.is_green
    has_failed = tests.outcome != "green" and not was_red
    return {WHOLE_COMMAND: ""} if has_failed or command_still_fails(context, original) else {}


def may_have_passed(original: OriginalRun, before: TestRun) -> bool:
    """Exit code 0 is enough, unless the output stands against it or lacks what it once showed."""
    after = original.tests
    if original.exit_code != 0:
        return False
    did_not_load = before.outcome == "red" and before.runner is None
    if after.outcome == "unknown" and (before.outcome == "unknown" or did_not_load):
        return after.can_ship or not after.recognised
    return after.outcome == "green" or (after.outcome != "red" and not before.failed_tests)


def has_stopped(original: OriginalRun) -> bool:
    """It failed before any test had a result, as when the build fails."""
    tests = original.tests
    has_results = tests.passed or original.result.named_failures
    return tests.outcome != "green" and not has_results and not original.result.passed


def _old_forms_alone(context: Context, original: OriginalRun) -> dict[str, str]:
    """Where an old file no longer loads, its edited tests are put into today's file instead."""
    code, units = context.code, original.tests.load_errors
    swaps = [
        (new, old)
        for old, new in edited_pairs(context)
        if has_stopped(original) or any(is_in_unit(old.path, unit) for unit in units)
        if not context.removed.used_by(old)
        if old.test.names <= code.new[new.path].names | {old.test.name}
    ]
    if not swaps:
        return {}
    edits = context.files.replacing(swap_tests(swaps, code.new, code.old))
    label = "the edited tests as they were"
    return context.suite.run_without(label, original.left_out, edits).named_failures
