"""Taking what already failed at baseline out of a run's results, for `--allow old_failures`."""

from collections import Counter
from collections.abc import Collection

from loopjudge.checks.models import CheckRun, Observation
from loopjudge.runners.result import TestRun

# Without it, one file that does not load keeps pytest from running any test.
PYTEST_OPTION = "--continue-on-collection-errors"


def old_tests(seen: Observation, before: Observation) -> list[str]:
    """The tests that fail now and failed then. None unless the run got to its end."""
    now, then = seen.tests or TestRun(), before.tests or TestRun()
    if seen.test is None or seen.test.timed_out or now.outcome != "red" or not now.passed:
        return []
    # If they did not fail the command then, something else does now.
    if seen.test.exit_code and before.test and not before.test.exit_code:
        return []
    failed_then = set(then.failed_tests)
    old = [test for test in now.failed_tests if test in failed_then]
    # Several failures can share one name, and a log names only so many.
    has_more = (now.failed or 0) - len(now.failed_tests) > max(
        0, (then.failed or 0) - len(then.failed_tests)
    )
    return [] if has_more or now.executed is None else old


def without_tests(
    check: CheckRun, tests: TestRun, old: Collection[str]
) -> tuple[CheckRun, TestRun]:
    """The results as if these tests had run and not failed."""
    rest = [test for test in tests.failed_tests if test not in old]
    if len(rest) == len(tests.failed_tests):
        return check, tests
    errors = {test: tests.errors[test] for test in rest if test in tests.errors}
    tests = tests.model_copy(
        update={
            "failed": len(rest),
            "failed_tests": rest,
            "load_errors": [unit for unit in tests.load_errors if unit not in old],
            "errors": errors,
            "first_error": next(iter(errors.values()), None),
        }
    )
    if rest or check.timed_out or tests.executed is None or not tests.passed:
        return check, tests
    return _passing(check), tests.model_copy(update={"outcome": "green", "can_ship": True})


def without_old_tests(seen: Observation, old: Collection[str]) -> Observation:
    if not old or seen.test is None or seen.tests is None:
        return seen
    test, tests = without_tests(seen.test, seen.tests, set(old))
    checks = [test if check.name == test.name else check for check in seen.checks]
    return seen.model_copy(update={"checks": checks, "tests": tests})


def without_old_complaints(seen: Observation, before: Observation) -> Observation:
    checks, old = [], list(seen.old_failures)
    earlier = {check.name: check for check in before.failed_checks if check.name != "test"}
    for check in seen.checks:
        was = earlier.get(check.name)
        if was and check.name not in seen.cut_short and _is_comparable(check, was):
            now, then = Counter(check.complaints), Counter(was.complaints)
            old += [f"{check.name}: {one}" for one in (now & then).elements()]
            if new := list((now - then).elements()):
                field = "diagnostics" if check.diagnostics else "lines"
                check = check.model_copy(update={field: new})
            else:
                old += [] if now else [check.name]
                check = _passing(check)
        checks.append(check)
    return seen.model_copy(update={"checks": checks, "old_failures": old})


def _is_comparable(check: CheckRun, was: CheckRun) -> bool:
    """A tool that now crashes, or prints nothing, has not shown that nothing is new."""
    is_alike = check.exit_code == was.exit_code and bool(check.complaints) == bool(was.complaints)
    return is_alike and not (check.timed_out or check.unlisted)


def _passing(check: CheckRun) -> CheckRun:
    return CheckRun(name=check.name, command=check.command, exit_code=0, seconds=check.seconds)
