"""Whether the test files have only gained tests and cases, which leave the old ones alone."""

from loopjudge.change.around_tests import leaves_other_tests_alone, replaces_code
from loopjudge.change.code import CodeChange
from loopjudge.change.gains import only_gained_cases
from loopjudge.change.importers import find_imported_helpers
from loopjudge.examine.context import Context
from loopjudge.examine.markers import outermost_tests
from loopjudge.examine.probes.old_tests.doubts import steers_the_runner
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.protected import file_of_tests, holds_tests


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


def may_patch(code: CodeChange, changed: list[str], added: list[str]) -> bool:
    """Whether the change to these files can alter the result of a test in another."""
    scripts, today = code.changes.protection.scripts, code.changes.today
    helpers = find_imported_helpers(code)
    changed, added = ([one for one in paths if one not in helpers] for paths in (changed, added))
    is_shared = not all(file_of_tests(path, today) for path in changed) or any(
        steers_the_runner(path) or path in scripts for path in added
    )
    return is_shared or any(
        path not in code.new
        or replaces_code(code, path)
        or (path in changed and not leaves_other_tests_alone(code, path))
        for path in changed + added
        if path in today and (language_of(path) or holds_tests(path))
        # Each of Go's packages is tested in a process of its own.
        if not (holds_tests(path) and files_like(path).are_compiled_by_folder)
    )
