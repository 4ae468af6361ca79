"""One check, run. The journal stores it, so it holds no list of files."""

from typing import Any, Self
from urllib.parse import quote

from pydantic import Field

from loopjudge.frozen import Frozen
from loopjudge.runners.result import TestRun

TEST = "test"


class CheckRun(Frozen):
    """One entry of `[checks]`, run."""

    name: str
    command: str
    exit_code: int
    started: bool = True
    timed_out: bool = False
    error: str | None = None
    """For a failure, the line of its output that says most."""
    marks: dict[str, bool] = {}
    """For a failed test command of no known runner: what its lines mark as passed or failed."""
    diagnostics: list[str] = []
    """For a failure, the first complaints that name a file."""
    lines: list[str] = []
    """For a failure without diagnostics, of a check other than the tests: its first lines."""
    unlisted: int = 0
    """How many more diagnostics or lines there were."""
    seconds: float = 0
    memory_bytes: int = 0
    """The most resident memory that we saw it take."""
    tests: TestRun = Field(default_factory=TestRun)
    """What its output or its JUnit files show."""

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def as_passed(self, tests: TestRun) -> "CheckRun":
        return CheckRun(
            name=self.name, command=self.command, exit_code=0, seconds=self.seconds, tests=tests
        )

    @property
    def passed(self) -> bool:
        """For a suite."""
        return self.tests.is_green(self.exit_code)

    @property
    def complaints(self) -> list[str]:
        return self.diagnostics or self.lines


def output_name(check: str) -> str:
    """The file that holds the whole output of a check other than the tests."""
    return f"check-{quote(check, safe='')[:100]}.txt"
