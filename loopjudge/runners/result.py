"""What a test log says."""

from typing import Literal

from loopjudge.frozen import Frozen

Outcome = Literal["green", "red", "empty", "incomplete", "unknown"]


class TestRun(Frozen):
    """One test log, read. A count that the text does not give is None."""

    __test__ = False  # pytest would collect this class by its name.

    runner: str | None = None
    """The runners that wrote the log, joined by `+`; None if no known runner did."""
    outcome: Outcome = "unknown"
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    executed: int | None = None
    """Tests that ran, each counted once, so that mending a failure never lowers it."""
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
