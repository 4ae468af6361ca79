"""Several suites as one: any check that a known test runner answers is added to the tests."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loopjudge.checks.models import CheckRun
from loopjudge.runners.ids import in_suite
from loopjudge.runners.result import Outcome, TestRun

# These word a failed build, or a linter's complaint, as they do a test file that does not load.
_BUILD_TOOLS = frozenset({"cargo", "go", "maven", "gradle", "dotnet"})


class Ran(NamedTuple):
    check: CheckRun
    tests: TestRun

    @property
    def is_suite(self) -> bool:
        tests = self.tests
        if tests.runner is None or self.check.timed_out:
            return False
        names_failures = set(tests.failed_tests) - set(tests.load_errors)
        does_not_load = tests.load_errors and tests.runner not in _BUILD_TOOLS
        return bool(tests.outcome == "green" or tests.executed or names_failures or does_not_load)


class Results(NamedTuple):
    checks: list[CheckRun]
    tests: TestRun | None
    suites: list[str]


def sort_results(results: Sequence[Ran]) -> Results:
    """A suite with failing tests fails the check `test`, and is not a failed check as well."""
    main = next((one for one in results if one.check.name == "test"), None)
    if main is None:
        return Results([one.check for one in results], None, [])
    suites = [one for one in results if one is not main and one.is_suite]
    whole = add_suites(main, suites)
    checks = [
        whole.check if one is main else one.check
        for one in results
        if not (one in suites and _fails(one))
    ]
    return Results(checks, whole.tests, [one.check.name for one in suites])


def add_suites(main: Ran, others: Sequence[Ran]) -> Ran:
    """The results of all, where each test of the others has its check's name before it."""
    if not others:
        return main
    check = main.check
    if failing := [one.check for one in others if _fails(one)]:
        first = min(failing, key=lambda one: not one.timed_out)
        if not check.exit_code or first.timed_out:
            error = first.error and in_suite(first.name, first.error)
            check = first.model_copy(update={"name": check.name, "error": error})
        seconds = main.check.seconds + sum(one.seconds for one in failing)
        check = check.model_copy(update={"command": main.check.command, "seconds": seconds})
    # A coverage floor in another suite's command is that check's own failure.
    named = [(_named(one), one.check.exit_code if _fails(one) else 0) for one in others]
    return Ran(check, _add_up([(main.tests, main.check.exit_code), *named]))


def _fails(one: Ran) -> bool:
    return bool(one.check.exit_code) and not one.tests.can_ship


def _named(suite: Ran) -> TestRun:
    name, tests = suite.check.name, suite.tests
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
    order: tuple[Outcome, ...] = ("red", "incomplete", "unknown", "empty")
    outcome: Outcome = next((one for one in order if one in outcomes), "green")
    # A failure that names no test must not disappear behind the totals of the others.
    is_counted = outcome == "green" or all(tests.failed_tests for tests in troubled)

    def total(counts: Iterable[int | None]) -> int | None:
        given = [count for count in counts if count is not None]
        return sum(given) if given and is_counted else None

    return TestRun(
        runner="+".join(dict.fromkeys(tests.runner or "script" for tests in runs)),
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
