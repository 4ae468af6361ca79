"""What a test log says."""

from typing import Literal

from loopjudge.frozen import Frozen

SuiteOutcome = Literal["green", "red", "empty", "incomplete", "unknown"]


class TestRun(Frozen):
    """One test log, read. A count that the text does not give is None."""

    __test__ = False  # pytest would collect this class by its name.

    runner: str | None = None
    """The runners that wrote the log, joined by `+`; None if no known runner did."""
    outcome: SuiteOutcome = "unknown"
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    executed: int | None = None
    """Tests that ran, each counted once, so that fixing a failure never lowers it."""
    failed_tests: list[str] = []
    """Stable ids, those of `load_errors` included."""
    skipped_tests: list[str] = []
    load_errors: list[str] = []
    """The ids that stand for a file or package that did not load or compile, not for a test."""
    errors: dict[str, str] = {}
    """The first error of each failed test, where the log shows one."""
    first_error: str | None = None
    recognised: bool = False
    """A known runner wrote the log, or it holds a mark of passing or failing."""
    can_ship: bool = False
    """With exit code 0, nothing in the log stands against SHIP."""

    def has_runner(self, name: str) -> bool:
        return name in (self.runner or "").split("+")

    def is_green(self, exit_code: int | None) -> bool:
        """Whether the run passed. A command that shows no results has only its exit code."""
        is_silent = self.outcome == "unknown" and not self.recognised
        return exit_code == 0 and (self.can_ship or is_silent)

    def known_to_pass(self, other: "TestRun") -> list[str]:
        """Those of the failed tests of another run of the same command that passed in this one.

        Few logs name a test that passes, and a test that never ran does not fail either. So this
        run must have got as far as the other.
        """
        ran_as_many = (self.executed or 0) >= (other.executed or 0)
        has_total = self.outcome == "red" and self.executed is not None and not self.load_errors
        if not (ran_as_many and (has_total or (self.outcome == "green" and self.can_ship))):
            return []
        unknown = {*self.failed_tests, *self.skipped_tests, *other.load_errors}
        return [test for test in other.failed_tests if test not in unknown]
