"""Whether the test files have only gained tests and cases, which leave the old ones alone."""

from loopjudge.change.around_tests import leaves_other_tests_alone, replaces_code
from loopjudge.change.gains import only_gained_cases
from loopjudge.examine.context import Context
from loopjudge.examine.markers import outermost_tests


def only_tests_were_added(context: Context, changed: list[str], added: list[str]) -> bool:
    """These protected files were edited, and those are new."""
    code, before, today = context.code, context.tests_before, context.tests_today
    if not all(
        new and only_gained_cases(code, old, new) for old, new in code.differing_tests if old
    ):
        return False
    if not all(leaves_other_tests_alone(code, path) for path in changed):
        return False
    # A new test may have an old one's name, or be the only one that is left to run.
    new_tests = set(code.new_tests)
    gained = sum(test in new_tests for path in changed for test in outermost_tests(code.new[path]))
    if changed and before.executed and (today.executed or 0) < before.executed + gained:
        return False
    return not any(replaces_code(code, path) for path in changed + added if path in code.new)
