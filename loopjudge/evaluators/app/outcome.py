"""What one check showed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Status = Literal["PASS", "FAIL", "WARN", "SKIP"]
Section = Literal["api", "playwright", "design", "architecture", "security", "performance"]


class CheckOutcome(NamedTuple):
    section: Section
    """Where the report shows it."""
    layer: str
    """The `failure_layer` of a feature that it fails."""
    id: str
    """The same in every round."""
    status: Status
    detail: str
    matrix_ids: Sequence[str] = ()
    evidence: Sequence[str] = ()
    by_grader: bool = False
    actions: Sequence[str] = ()
    """What was done in the browser."""
    is_judged: bool = True
    """False for a warning about a check that could not be made."""
    is_required: bool = True
    subject: str = ""
    """What the contract calls it, where that is not `id`."""

    @property
    def ran(self) -> bool:
        return self.is_judged and self.status != "SKIP"
