"""All that we know of one old test."""

from dataclasses import dataclass
from typing import Literal

from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Place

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
