"""Which of a run's failures were there at baseline, for `--allow old_failures`."""

import os
from collections import Counter
from pathlib import Path

from loopjudge.checks.models import TEST, CheckRun
from loopjudge.checks.observation import Observation
from loopjudge.checks.run import log_of
from loopjudge.checks.steps import may_have_ended_early
from loopjudge.checks.suites import has_failing_tests
from loopjudge.runners.result import TestRun

_END_BYTES = 32_768


def with_old_failures_excused(
    root: Path, seen: Observation, before: Observation, log: Path
) -> Observation:
    """An old failure still counts where it may have kept the rest of its command from running."""

    def may_be_cut_short(check: CheckRun, *, is_suite: bool) -> bool:
        end = _end_of(log_of(check.name, log))
        return may_have_ended_early(root, check.command, end, is_suite=is_suite)

    excused, cut_short = [], []
    if old_tests := _old_tests(seen, before):
        suites = [check for check in seen.results if check.name in (TEST, *seen.suites)]
        red = filter(has_failing_tests, suites)
        cut_short = [suite.name for suite in red if may_be_cut_short(suite, is_suite=True)]
        if not cut_short:
            excused += old_tests

    failed_before = {check.name: check for check in before.failed_checks if check.name != TEST}
    for check in seen.failed_checks:
        if check.name not in failed_before:
            continue
        if may_be_cut_short(check, is_suite=False):
            cut_short.append(check.name)
        else:
            excused += _old_complaints(check, failed_before[check.name])
    return seen.changed(excused=excused, cut_short=cut_short)


def _old_tests(seen: Observation, before: Observation) -> list[str]:
    """The tests that fail now and failed then. None unless the run got to its end."""
    now, then = seen.tests or TestRun(), before.tests or TestRun()
    if seen.test is None or seen.test.timed_out or now.outcome != "red" or not now.passed:
        return []
    # If they did not fail the command then, something else does now.
    if seen.test.exit_code and before.test and not before.test.exit_code:
        return []
    if now.executed is None or _unnamed_failures(now) > _unnamed_failures(then):
        return []
    failed_then = set(then.failed_tests)
    return [test for test in now.failed_tests if test in failed_then]


def _unnamed_failures(tests: TestRun) -> int:
    """Several failures can share one name, and a log names only so many."""
    return max(0, (tests.failed or 0) - len(tests.failed_tests))


def _old_complaints(check: CheckRun, was: CheckRun) -> list[str]:
    # A tool that now crashes, or prints nothing, has not shown that nothing is new.
    is_alike = check.exit_code == was.exit_code and bool(check.complaints) == bool(was.complaints)
    if not is_alike or check.unlisted:
        return []
    if not check.complaints:
        return [check.name]
    in_both = Counter(check.complaints) & Counter(was.complaints)
    return [f"{check.name}: {complaint}" for complaint in in_both.elements()]


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
        return file.read().decode(errors="replace")
