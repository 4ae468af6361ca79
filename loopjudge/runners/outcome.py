"""From what each runner reported to what the log as a whole says."""

from collections.abc import Iterable, Sequence
from itertools import islice

from loopjudge.runners.result import SuiteOutcome, TestRun
from loopjudge.runners.tally import MAX_ERRORS, MAX_IDS, Tally
from loopjudge.runners.unknown import Marks


def add_up(tallies: Sequence[Tally], cause: str = "") -> TestRun:
    """`cause` is a line that may explain a run that failed or stopped without naming an error."""
    outcome = _outcome(tallies)
    failures = dict(islice((each for t in tallies for each in t.failures.items()), MAX_IDS))
    errors = dict(islice(((test, error) for test, error in failures.items() if error), MAX_ERRORS))
    skips = dict.fromkeys(test for t in tallies for test in t.skips if test not in failures)
    causes = [*errors.values(), *(tally.cause for tally in tallies), cause]
    has_total = not any(tally.lacks_total or tally.executed is None for tally in tallies)
    is_counted = not any(tally.passed_uncounted for tally in tallies)
    return TestRun(
        runner="+".join(dict.fromkeys(tally.runner for tally in tallies)),
        outcome=outcome,
        passed=_sum(tally.passed for tally in tallies) if is_counted else None,
        failed=_sum(tally.failed for tally in tallies),
        skipped=_sum(tally.skipped for tally in tallies) if is_counted else None,
        executed=_sum(tally.executed for tally in tallies) if has_total else None,
        failed_tests=list(failures),
        skipped_tests=list(skips)[:MAX_IDS],
        load_errors=[test for test in failures if any(test in t.load_errors for t in tallies)],
        errors=errors,
        first_error=next(filter(None, causes), None),
        recognised=True,
        can_ship=outcome == "green" and not any(tally.interrupted for tally in tallies),
    )


def unknown(marks: Sequence[Marks], cause: str) -> TestRun:
    """`marks` are those of each program that wrote to the log."""
    failed = {test: line for each in marks for test, line in each.failed.items()}
    failure = next((each.failure for each in marks if each.failure), "")
    return TestRun(
        failed_tests=list(failed),
        errors=failed,
        first_error=failure or cause or None,
        recognised=any(each.any for each in marks),
        can_ship=any(each.passing for each in marks) and not failure,
    )


def _outcome(tallies: Sequence[Tally]) -> SuiteOutcome:
    if any(tally.red for tally in tallies):
        return "red"
    if any(tally.cut for tally in tallies):
        return "incomplete"
    return "green" if any(tally.passed or tally.passed_uncounted for tally in tallies) else "empty"


def _sum(counts: Iterable[int | None]) -> int | None:
    given = [count for count in counts if count is not None]
    return sum(given) if given else None
