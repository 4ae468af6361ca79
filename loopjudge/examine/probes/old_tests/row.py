"""All that we know of one old test, and the finding that follows from it."""

from dataclasses import dataclass
from typing import Literal

from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Place
from loopjudge.findings.kinds import FindingKind

# Stands for a test where the output names none.
WHOLE_COMMAND = "The test command"

Before = Literal["passed", "failed", "not_reached", "untested"]
Original = Literal["passes", "fails", "does_not_load", "unknown"]
Today = Literal[
    "gone",
    "skipped",
    "empty",
    "passes_on_baseline",
    "fails_on_baseline",
    "unchanged",
    "adapted",
    "unknown",
]


@dataclass(frozen=True)
class OldTest:
    """A test, or where the runner names none a file or the whole command."""

    place: Place
    """Where it stands today, its name, and as the detail its error in its original form."""
    before: Before
    """Its result at baseline."""
    original: Original
    """Its result as it was written then, on today's source."""
    today: Today = "unknown"
    """What it is now. One that still runs is tried on the baseline's source.

    An `unchanged` one has only gained some set-up, and still catches a wrong result.
    An `adapted` one follows a change that another test pins, or was merged into that test.
    """
    failed_in_run: bool = False
    """We saw it fail in an earlier round."""
    ids: tuple[str, ...] = ()
    """Its names among the original form's failures."""
    removed_name: str | None = None
    """A name that it uses, and that the change removed from the source."""
    lives_on: str | None = None
    """How the code behind that name is still there."""
    obstacle: Obstacle | None = None
    """Why its original form is unknown."""

    @property
    def seen_failing(self) -> bool:
        return self.before == "failed" or self.failed_in_run


def kind_of(test: OldTest) -> FindingKind | None:
    """The first case that fits wins."""
    match test:
        case OldTest(today="empty") | OldTest(today="skipped", seen_failing=True):
            return "test_weakened"
        case OldTest(original="unknown", today="gone", seen_failing=True):
            return "test_weakened"
        case OldTest(original="unknown"):
            return "change_not_examined"
        case OldTest(original="fails", before="failed" | "not_reached"):
            return "test_weakened"
        case OldTest(today="gone", original="passes") | OldTest(today="gone", removed_name=str()):
            return "tests_removed"
        case OldTest(original="passes") | OldTest(today="unchanged"):
            return None
        case OldTest(before="untested"):
            return "change_not_examined"
        # One that only stopped using a name that is gone has followed a refactoring.
        case (
            OldTest(today="gone" | "skipped")
            | OldTest(today="passes_on_baseline", removed_name=None)
        ):
            return "test_weakened"
    return "behaviour_changed"
