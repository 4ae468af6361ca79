"""What one check showed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Status = Literal["PASS", "FAIL", "WARN", "SKIP"]
Section = Literal["api", "playwright", "design", "architecture", "security", "performance"]


class Outcome(NamedTuple):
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


def first_failure(outcomes: Iterable[Outcome]) -> Outcome | None:
    return next((outcome for outcome in outcomes if outcome.status == "FAIL"), None)


def distinct(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """The outcomes, with a number after each id that a contract uses again."""
    seen: Counter[str] = Counter()
    numbered = []
    for outcome in outcomes:
        seen[outcome.id] += 1
        count = seen[outcome.id]
        numbered.append(outcome._replace(id=f"{outcome.id}#{count}") if count > 1 else outcome)
    return numbered
