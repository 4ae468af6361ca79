"""What the baseline's run says of the tests that fail in their original form.

A log names the tests that fail, and seldom those that pass, so much of this is inference.
"""

import re
from collections.abc import Collection

from loopjudge.change.archive import as_text
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import Before
from loopjudge.runners.ids import without_suite
from loopjudge.runners.result import TestRun

# How a command fails in a project that has no tests yet.
_NO_TESTS_YET = re.compile(
    r"No rule to make target .(?:test|check)|[Mm]issing script|no test specified"
    r"|file or directory not found|Start directory is not importable|Could not read package.json"
    r"|(?:can't|cannot) open (?:file )?\S*test|Cannot find module \S*test"
)


def results_at_baseline(
    context: Context, original: OriginalRun, failures: Collection[str]
) -> dict[str, Before]:
    """For each of the original form's failures."""
    before = context.tests_before
    if context.change.before.test is None:
        return dict.fromkeys(failures, "untested")
    results: dict[str, Before] = dict.fromkeys(failures, "passed")
    if failed := [test for test in failures if _failed_by_name(test, before)]:
        return results | dict.fromkeys(failed, "failed")
    if command_still_fails(context, original):
        return dict.fromkeys(failures, "failed")
    if _was_cut_short(before, original.tests):
        loaded = [
            test for test in original.tests.failed_tests if test not in original.tests.load_errors
        ]
        return results | dict.fromkeys(results.keys() & loaded, "not_reached")
    return results


def _failed_by_name(test: str, before: TestRun) -> bool:
    """A test in a file or package that did not load at baseline failed then too."""
    units = (unit.removesuffix(" [build failed]") for unit in before.load_errors)
    return test in before.failed_tests or any(
        re.search(rf"(?<![\w/]){re.escape(unit)}(?![\w/])", test) for unit in units
    )


def _was_cut_short(before: TestRun, after: TestRun) -> bool:
    """The baseline ran no test, or ended at a failure before tests that run today."""
    # A runner that went on past a file that did not load has run the other files.
    went_on = bool(before.load_errors and before.executed)
    ran_fewer = (before.executed or 0) < (after.executed or 0)
    return before.outcome != "green" and not went_on and ran_fewer


def command_still_fails(context: Context, original: OriginalRun) -> bool:
    """For output that names no test, the command as a whole is the test that failed."""
    test, before, after = context.change.before.test, context.tests_before, original.tests
    if test is None or test.passed:
        return False
    if original.obstacle:
        return test.timed_out and original.result.timed_out
    if original.doubtful or before.outcome == "empty":
        return False
    if before.runner and len(before.failed_tests) > len(before.load_errors):
        # The runner used to name failures, and now the process ends before it can.
        return original.exit_code == 0 and after.outcome != "red"
    if before.outcome == "green":
        # Something after the tests failed. New tests are the honest cure for low coverage.
        return (context.tests_today.executed or 0) <= (before.executed or 0)
    if before.load_errors:
        # A build error need not say which tests it held back.
        is_held_back = not before.executed and after.outcome == "red"
        return is_held_back and bool(files_that_held_failures(context, original))
    had_no_tests = _NO_TESTS_YET.search(f"{test.error} {before.first_error}")
    return not had_no_tests and not is_marked_as_fixed(context, original)


def is_marked_as_fixed(context: Context, original: OriginalRun) -> bool:
    """A home-made script says PASS of each test of which it said FAIL."""
    test = context.change.before.test
    had_failed = [name for name, passed in (test.marks if test else {}).items() if not passed]
    return bool(had_failed) and not original.obstacle and all(map(original.marks.get, had_failed))


def files_that_held_failures(context: Context, original: OriginalRun) -> list[str]:
    """By the path in a failed test's id, or, where ids have no path, by its name in the file."""
    failed, past = context.tests_before.failed_tests, context.files.past
    pathless = [test for test in failed if not any(_names_file(test, path) for path in past.files)]
    names = {name for test in pathless for name in _spellings(test)}

    def held_one(path: str) -> bool:
        if any(_names_file(test, path) for test in failed):
            return True
        text = as_text(past.read(path)) if names else ""
        return any(name in text for name in names)

    return list(filter(held_one, original.changed))


def _names_file(test: str, path: str) -> bool:
    name = path.rpartition("/")[2]
    if "." not in name or name not in test:
        return False
    return any(f"/{path}".endswith(f"/{word}") for word in re.findall(r"[\w./-]+\.\w+", test))


def _spellings(test: str) -> list[str]:
    """How the test may be spelt in its file: its title, or its function's name."""
    title = re.split(r" [>›] |::", without_suite(test))[-1]
    words = re.findall(r"\w+", title)
    functions = [word for word in words if re.match(r"[Tt]est\w", word) and word != "tests"]
    return [title, *(functions[-1:] or [" ".join(title.split()[-2:]).rpartition(".")[2]])]
