"""What fails in a round, and everything besides findings that stands between it and SHIP."""

from collections.abc import Iterator

from loopjudge.checks.models import CheckRun
from loopjudge.loop.model.snapshot import Failure, Snapshot, Validation
from loopjudge.runners.ids import without_volatile
from loopjudge.runners.result import TestRun
from loopjudge.runners.tally import MAX_IDS
from loopjudge.text import counted, listed, numbered, with_full_stop


def failures(snapshot: Snapshot) -> list[Failure]:
    return failed_tests(snapshot) + failed_criteria(snapshot) + _complaints(snapshot)


def unlisted(snapshot: Snapshot) -> int:
    """How many more failures there are than have a name."""
    tests = snapshot.tests or TestRun()
    more = sum(check.unlisted for check in failed_checks(snapshot))
    if len(tests.failed_tests) >= MAX_IDS:
        more += max(0, (tests.failed or 0) - len(tests.failed_tests))
    return more


def failed_checks(snapshot: Snapshot) -> list[CheckRun]:
    """Our own checks other than the tests."""
    checks = snapshot.observed.checks if snapshot.observed else []
    return [check for check in checks if check.name != "test" and check.exit_code != 0]


def failed_criteria(snapshot: Snapshot) -> list[Failure]:
    """Those that the report fails or leaves out, but for a person's and our own checks."""
    report = snapshot.validation or Validation()
    found = list(report.failed_criteria)
    if report.met_criteria is not None:
        met = {name.casefold() for name in report.met_criteria}
        left_out = [name for name in snapshot.required_criteria if name.casefold() not in met]
        found += [Failure(id=name, error="left out of criteria_status") for name in left_out]
    others = [*report.manual_criteria, *(check.name for check in failed_checks(snapshot))]
    first_of_each: dict[str, Failure | None] = dict.fromkeys(map(str.casefold, others))
    for failure in found:
        first_of_each.setdefault(failure.key, failure)
    return list(filter(None, first_of_each.values()))


def _complaints(snapshot: Snapshot) -> list[Failure]:
    """A failure for each thing that a check complains of, so that fewer of them is progress."""
    found = []
    for check in failed_checks(snapshot):
        names = numbered(f"{check.name}: {complaint}" for complaint in check.complaints)
        found += [Failure(id=name) for name in names] or [
            Failure(id=check.name, error=check_error(check))
        ]
    return found


def check_error(check: CheckRun) -> str:
    ending = "timed out" if check.timed_out else f"exited with {check.exit_code}"
    return f"`{check.command}` {ending}" + (f": {check.error}" if check.error else "")


def failed_tests(snapshot: Snapshot) -> list[Failure]:
    tests = snapshot.tests or TestRun()
    if tests.failed_tests:
        return [Failure(id=test, error=tests.errors.get(test)) for test in tests.failed_tests]
    ours = snapshot.observed and snapshot.observed.test
    if ours and ours.timed_out:
        return [Failure(id="the tests time out", error=check_error(ours))]
    is_red = tests.outcome == "red" or (tests.outcome != "green" and bool(snapshot.exit_code))
    error = tests.first_error or (ours.error if ours else None)
    if error and (is_red or (tests.outcome == "unknown" and not tests.can_ship)):
        return [Failure(id=without_volatile(error), error=error)]
    return []


def obstacles(snapshot: Snapshot) -> list[str]:
    """One sentence for each unmet condition of SHIP."""
    report = snapshot.validation or Validation()
    found = [*_from_tests(snapshot, report), *_from_checks(snapshot)]
    # A validator that cannot pass a person's criterion marks the work down for it.
    unmet = {failure.key for failure in report.failed_criteria}
    if not failed_criteria(snapshot) and unmet & set(map(str.casefold, report.manual_criteria)):
        report = report.model_copy(update={"score": 100, "passed": None, "functional_passed": None})
    found += _from_report(snapshot, report)
    # A score that we computed ourselves only repeats the failures.
    if not (snapshot.is_ours and found):
        found += _from_score(snapshot, report)
    if snapshot.ship_only_if is False:
        found.append(f"The filter ship_only_if (`{snapshot.settings.jq.ship_only_if}`) is false.")
    if report.passed is False and not found:
        found.append("The validator says that the work has not passed.")
    return found


def _from_tests(snapshot: Snapshot, report: Validation) -> Iterator[str]:
    tests, exit_code = snapshot.tests or TestRun(), snapshot.exit_code
    if snapshot.is_submitted:
        if tests.outcome == "empty":
            yield f"{tests.runner} found no criterion to judge."
        return
    ours = snapshot.observed and snapshot.observed.test
    if ours and ours.timed_out:
        yield f"The tests were ended after {snapshot.settings.evidence.timeout_seconds:g} s."
    elif ours and exit_code == 0 and ours.error:
        yield f"The test command exited with 0, but {ours.error}."
    elif tests.is_green(exit_code):
        if report.tests_failing and not snapshot.has_own_evidence:
            yield f"The report counts {counted(report.tests_failing, 'failing test')}."
    elif exit_code != 0 and (tests.can_ship or tests.outcome == "unknown"):
        yield f"The test command exited with {exit_code}."
    else:
        shown = _what_is_shown(tests)
        if report.test_exit_code == 0 and (exit_code != 0 or not snapshot.has_own_evidence):
            yield f"The report claims exit code 0, but {shown}."
        elif exit_code == 0:
            yield f"The test command exited with 0, but {shown}."
        else:
            yield f"{shown if tests.runner else shown.capitalize()}."


def _what_is_shown(tests: TestRun) -> str:
    runner = tests.runner or "the output"
    if tests.outcome == "empty":
        return f"{runner} executed no test"
    if tests.outcome == "incomplete":
        return f"{runner} stops before its summary"
    if tests.outcome == "unknown":
        return "the output does not show that the tests passed"
    if tests.load_errors:
        return f"{runner} could not load {listed(tests.load_errors)}"
    if tests.failed and tests.passed is not None:
        total = counted(tests.failed + tests.passed, "test")
        return f"{runner} shows {tests.failed} of {total} failing"
    return f"{runner} shows {counted(tests.failed, 'failure') if tests.failed else 'an error'}"


def _from_checks(snapshot: Snapshot) -> Iterator[str]:
    for check in failed_checks(snapshot):
        number = len(check.complaints) + check.unlisted
        if not number:
            yield f"The check `{check.name}` fails."
        elif check.diagnostics:
            yield f"The check `{check.name}` fails with {counted(number, 'problem')}."
        else:
            yield f"The check `{check.name}` fails, and prints {counted(number, 'line')}."


def _from_report(snapshot: Snapshot, report: Validation) -> Iterator[str]:
    if unmet := [failure.id for failure in failed_criteria(snapshot)]:
        yield with_full_stop(f"Not met: {listed(unmet)}")
    elif report.functional_passed is False and not failed_checks(snapshot):
        yield "The functional dimension did not pass."
    if report.critical:
        issues = counted(len(report.critical), "critical issue")
        yield with_full_stop(f"The report has {issues}: {listed(report.critical)}")


def _from_score(snapshot: Snapshot, report: Validation) -> Iterator[str]:
    needed = snapshot.settings.rule.ship_score
    if report.score is None:
        yield f"The report has no score; SHIP needs {needed:g}."
    elif report.score < needed:
        yield f"The score is {report.score}; SHIP needs {needed:g}."
