"""The results of several suites as one, with the excused failures left out."""

from collections.abc import Collection, Iterable, Sequence

from loopjudge.checks.models import CheckRun
from loopjudge.runners.ids import in_suite
from loopjudge.runners.result import SuiteOutcome, TestRun

# These word a failed build, or a linter's complaint, as they do a test file that does not load.
_BUILD_TOOLS = frozenset({"cargo", "nextest", "go", "go-json", "maven", "gradle", "dotnet"})
_WORST_FIRST: tuple[SuiteOutcome, ...] = ("red", "incomplete", "unknown", "empty")


def is_suite(check: CheckRun) -> bool:
    """A known runner ran tests in it."""
    tests = check.tests
    if tests.runner is None or check.timed_out:
        return False
    names_failures = set(tests.failed_tests) - set(tests.load_errors)
    does_not_load = tests.load_errors and tests.runner not in _BUILD_TOOLS
    return bool(tests.outcome == "green" or tests.executed or names_failures or does_not_load)


def has_failing_tests(suite: CheckRun) -> bool:
    """If it fails for a coverage floor, that is the check's own failure."""
    return bool(suite.exit_code) and not suite.tests.can_ship


def combined(suites: Sequence[CheckRun], excused: Collection[str]) -> CheckRun:
    """The check `test`, which comes first, with the other suites' tests counted in.

    Each of their tests has its check's name before it.
    """
    main, *others = suites
    whole = main
    if failing := list(filter(has_failing_tests, others)):
        first = min(failing, key=lambda suite: not suite.timed_out)
        if not main.exit_code or first.timed_out:
            error = first.error and in_suite(first.name, first.error)
            whole = first.changed(name=main.name, command=main.command, error=error)
    if others:
        named = [(_named(suite), suite.exit_code * has_failing_tests(suite)) for suite in others]
        whole = whole.changed(tests=_add_up([(main.tests, main.exit_code), *named]))
    return _without(whole, set(excused)) if excused else whole


def _named(suite: CheckRun) -> TestRun:
    name, tests = suite.name, suite.tests
    update: dict[str, object] = {
        key: [in_suite(name, test) for test in getattr(tests, key)]
        for key in ("failed_tests", "skipped_tests", "load_errors")
    }
    update["errors"] = {in_suite(name, test): error for test, error in tests.errors.items()}
    return tests.model_copy(update=update)


def _add_up(parts: list[tuple[TestRun, int]]) -> TestRun:
    runs = [tests for tests, _ in parts]
    troubled = [tests for tests, code in parts if not tests.is_green(code)]
    outcomes = {tests.outcome for tests in troubled}
    outcome: SuiteOutcome = next((worst for worst in _WORST_FIRST if worst in outcomes), "green")
    # A failure that names no test must not disappear behind the totals of the others.
    is_counted = outcome == "green" or all(tests.failed_tests for tests in troubled)

    def total(counts: Iterable[int | None]) -> int | None:
        given = [count for count in counts if count is not None]
        return sum(given) if given and is_counted else None

    runners = (name for tests in runs for name in (tests.runner or "script").split("+"))
    return TestRun(
        runner="+".join(dict.fromkeys(runners)),
        outcome=outcome,
        passed=total(tests.passed for tests in runs),
        failed=total(tests.failed for tests in runs),
        skipped=total(tests.skipped for tests in runs),
        executed=total(tests.executed for tests in runs),
        failed_tests=[test for tests in runs for test in tests.failed_tests],
        skipped_tests=[test for tests in runs for test in tests.skipped_tests],
        load_errors=[unit for tests in runs for unit in tests.load_errors],
        errors={test: error for tests in runs for test, error in tests.errors.items()},
        first_error=next(filter(None, (tests.first_error for tests in troubled)), None),
        recognised=True,
        can_ship=outcome == "green" and all(tests.is_green(0) for tests in runs),
    )


def _without(check: CheckRun, excused: set[str]) -> CheckRun:
    """The result as if these tests had run and not failed."""
    tests = check.tests
    rest = [test for test in tests.failed_tests if test not in excused]
    if len(rest) == len(tests.failed_tests):
        return check
    errors = {test: tests.errors[test] for test in rest if test in tests.errors}
    tests = tests.model_copy(
        update={
            "failed": len(rest),
            "failed_tests": rest,
            "load_errors": [unit for unit in tests.load_errors if unit not in excused],
            "errors": errors,
            "first_error": next(iter(errors.values()), None),
        }
    )
    ran_to_its_end = not check.timed_out and tests.executed is not None and tests.passed
    if rest or not ran_to_its_end:
        return check.changed(tests=tests)
    return check.as_passed(tests.model_copy(update={"outcome": "green", "can_ship": True}))
