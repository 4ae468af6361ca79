"""What a run in the sandbox showed, and how it compares with a run of unaltered code."""

import re
from typing import NamedTuple

from loopjudge.checks.models import CheckRun
from loopjudge.findings.cures import Obstacle
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles
from loopjudge.text import listed

# How a write outside the sandbox fails, and a rename that the overlay cannot do. An application's
# own "permission denied" names no path.
_WAS_DENIED = re.compile(
    r"(?i)read-only file system|cross-device link"
    r"|/.*(?:permission denied|not permitted)|(?:permission denied|not permitted).*/"
)


class Result(NamedTuple):
    check: CheckRun | None
    """None if the command was never started."""
    tests: TestRun
    obstacle: Obstacle | None = None
    """Why there is no result."""
    ran_away: bool = False
    """It was ended for taking far more time or memory than the unaltered tests."""
    refused: tuple[str, ...] = ()
    """The servers that it tried to reach."""

    @classmethod
    def prevented(cls, obstacle: Obstacle) -> "Result":
        return cls(None, TestRun(), obstacle)

    @property
    def passed(self) -> bool:
        return self.check is not None and self.tests.is_green(self.check.exit_code)

    @property
    def named_failures(self) -> dict[str, str]:
        """The failed tests, each with its error. A file that did not load is none."""
        tests, marks = self.tests, self.check.marks if self.check else {}
        failed = [test for test in tests.failed_tests if test not in tests.load_errors]
        failed += [name for name, passed in marks.items() if not passed]
        return {test: tests.errors.get(test, "") for test in failed}

    @property
    def timed_out(self) -> bool:
        return self.check is not None and self.check.timed_out


class Control(NamedTuple):
    """A run of code that behaves as today's does. Other runs are compared with it."""

    result: Result
    seconds: float
    obstacle: Obstacle | None
    """Why the tests do not work in the sandbox at all."""
    unreliable: frozenset[str]
    """Tests that pass in the project and fail or skip here. They show nothing, for or against."""
    has_unnamed_skips: bool = False
    """More tests skip here than in the project, and the log does not say which."""

    @property
    def leaves_tests_out(self) -> bool:
        return bool(self.unreliable) or self.has_unnamed_skips

    @property
    def why_unreliable(self) -> Obstacle:
        failing = f"{listed(sorted(self.unreliable)) or 'some'} did not pass there"
        return self.obstacle or obstacles.tests_fail(failing, self.result.refused)

    def differs_from(self, result: Result) -> bool:
        """A known runner's exit code is ignored: a coverage floor fails any run of a few tests."""
        theirs, ours = result.tests, self.result.tests
        if ours.runner is None:
            return not result.passed
        return theirs.outcome != ours.outcome or not set(theirs.failed_tests) <= self.unreliable

    def doubtful_in(self, result: Result) -> set[str]:
        """The failures and skips of another version's tests that the sandbox may have caused."""
        tests = result.tests
        if set(result.refused) - set(self.result.refused):
            return {*tests.failed_tests, *tests.skipped_tests}
        # A test that has since been renamed or removed is known by its error.
        errors = {self.result.tests.errors.get(test) for test in self.unreliable} - {None}
        return {
            test
            for test in tests.failed_tests + tests.skipped_tests
            if test in self.unreliable
            or tests.errors.get(test) in errors
            or _WAS_DENIED.search(tests.errors.get(test, ""))
        }


def as_control(result: Result, seconds: float, real: TestRun, *, is_whole: bool) -> Control:
    """`real` is the run in the project. Without `is_whole`, some test files were left out."""
    tests = result.tests
    old_failures = {
        test
        for test in real.failed_tests
        # One that fails in the project may fail here for another reason.
        if not result.refused or real.errors.get(test) == tests.errors.get(test)
    }
    unreliable = frozenset(tests.failed_tests) - old_failures
    fails_as_in_project = real.outcome == "red" and tests.outcome == "red" and not unreliable

    # Many tests skip themselves when their database does not answer. Plain `go test` counts none.
    skips_more = (tests.skipped or 0) > (real.skipped or 0)
    may_skip_more = skips_more or (tests.executed is None and bool(result.refused))
    if skips_more:
        unreliable |= frozenset(tests.skipped_tests) - frozenset(real.skipped_tests)

    obstacle = result.obstacle
    ran_all = is_whole and _total(tests) >= _total(real)
    mostly_works = bool(tests.passed and tests.failed_tests and not tests.load_errors)
    works = (
        result.passed
        or tests.outcome == "green"
        or (ran_all and (mostly_works or fails_as_in_project))
    )
    if not (obstacle or works):
        failure = tests.first_error or (result.check and result.check.error) or "there is no result"
        obstacle = obstacles.tests_fail(failure, result.refused)
    return Control(result, seconds, obstacle, unreliable, may_skip_more and not tests.skipped_tests)


def _total(tests: TestRun) -> int:
    return (tests.executed or 0) + (tests.skipped or 0)
