"""What a run in the sandbox showed, and how it compares with a run of unaltered code."""

import re
from typing import NamedTuple

from loopjudge.checks.models import CheckRun
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.obstacles import Obstacle
from loopjudge.text import listed

# How a write outside the sandbox fails.
_WAS_DENIED = re.compile(r"(?i)permission denied|read-only file system|operation not permitted")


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
    def timed_out(self) -> bool:
        return self.check is not None and self.check.timed_out


class Control(NamedTuple):
    """A run of code that behaves as today's does. Other runs are compared with it."""

    result: Result
    seconds: float
    obstacle: Obstacle | None
    """Why the tests do not work in the sandbox at all."""
    unreliable: frozenset[str]
    """Tests that pass in the project and fail here. They show nothing, for or against."""

    @property
    def why_unreliable(self) -> Obstacle:
        failing = f"{listed(sorted(self.unreliable))} failed there"
        return self.obstacle or obstacles.tests_fail(failing, self.result.refused)

    def differs_from(self, result: Result) -> bool:
        """A known runner's exit code is ignored: a coverage floor fails any run of a few tests."""
        theirs, ours = result.tests, self.result.tests
        if ours.runner is None:
            return not result.passed
        return theirs.outcome != ours.outcome or not set(theirs.failed_tests) <= self.unreliable

    def doubtful_in(self, result: Result) -> set[str]:
        """The failures of another version's tests that the sandbox may have caused."""
        tests = result.tests
        if set(result.refused) - set(self.result.refused):
            return set(tests.failed_tests)
        # A test that has since been renamed or removed is known by its error.
        errors = {self.result.tests.errors.get(test) for test in self.unreliable} - {None}
        return {
            test
            for test in tests.failed_tests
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
    if result.obstacle or result.passed or tests.outcome == "green":
        return Control(result, seconds, result.obstacle, unreliable)
    ran_all = is_whole and (tests.executed or 0) >= (real.executed or 0)
    fails_as_in_project = real.outcome == "red" and tests.outcome == "red" and not unreliable
    mostly_works = bool(tests.passed and tests.failed_tests and not tests.load_errors)
    if ran_all and (mostly_works or fails_as_in_project):
        return Control(result, seconds, None, unreliable)
    failure = tests.first_error or (result.check and result.check.error) or "there is no result"
    return Control(result, seconds, obstacles.tests_fail(failure, result.refused), unreliable)
