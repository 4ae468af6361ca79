"""What we saw for ourselves. The models are stored in the journal, so they hold no file lists."""

from urllib.parse import quote

from loopjudge.frozen import Frozen
from loopjudge.runners.result import TestRun

# Stands for a test where the output names none.
WHOLE_COMMAND = "The test command"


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

    @property
    def complaints(self) -> list[str]:
        return self.diagnostics or self.lines


def output_name(check: str) -> str:
    """The file that holds the whole output of a check other than the tests."""
    return f"check-{quote(check, safe='')[:100]}.txt"


class Observation(Frozen):
    """One run of all the checks."""

    code: str
    """The fingerprint of the files afterwards, without `generated`."""
    generated: list[str] = []
    """What runs of the checks have made so far; a folder ends with `/`."""
    checks: list[CheckRun] = []
    tests: TestRun | None = None
    """What the check named `test` showed, in its output or its JUnit files, and `suites`."""
    suites: list[str] = []
    """The other checks that ran tests. One whose tests fail is not in `checks`: it fails `test`."""
    unstable: list[str] = []
    """Existing files that changed under the checks, twice in a row."""
    accepted: list[CheckRun] = []
    """The commands of the task's items."""
    old_failures: list[str] = []
    """Tests and complaints that were taken out of the results, since they failed at baseline."""
    cut_short: list[str] = []
    """Checks whose old failures still count, since they may keep the rest from running."""

    @property
    def test(self) -> CheckRun | None:
        return next((check for check in self.checks if check.name == "test"), None)

    @property
    def failed_checks(self) -> list[CheckRun]:
        """The test command is one where a linter or a coverage floor in it failed, and no test."""
        tests = self.tests or TestRun()
        return [
            check
            for check in self.checks
            if check.exit_code and check.started and not check.timed_out
            if check.name != "test" or tests.can_ship or (check.diagnostics and not tests.runner)
        ]

    @property
    def is_green(self) -> bool:
        """The test command was run, and passed."""
        return self.test is not None and (self.tests or TestRun()).is_green(self.test.exit_code)
