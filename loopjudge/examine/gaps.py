"""What the probes could not look at. Unknown does not ship, if it is much or an old test."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from loopjudge.change.functions import ChangedFunction
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, not_examined
from loopjudge.languages.models import Statement
from loopjudge.text import listed

# A statement, with its file.
Marked = tuple[str, Statement]


class _Gap(NamedTuple):
    subject: str
    statements: Collection[Marked]
    bars: bool
    place: Place | None


class Gaps:
    def __init__(self) -> None:
        self._by_obstacle: dict[Obstacle, list[_Gap]] = {}

    def add(
        self,
        subject: str,
        obstacle: Obstacle,
        *,
        statements: Collection[Marked] = (),
        bars: bool = False,
        place: Place | None = None,
    ) -> None:
        """`subject` completes "We could not examine ...", and leaves `statements` unexamined."""
        self._by_obstacle.setdefault(obstacle, []).append(_Gap(subject, statements, bars, place))

    @property
    def statements(self) -> set[Marked]:
        every_gap = (gap for gaps in self._by_obstacle.values() for gap in gaps)
        return {statement for gap in every_gap for statement in gap.statements}

    def findings(self, statements_changed: int) -> Iterator[Found]:
        """One for each cause."""
        is_most = 2 * len(self.statements) > statements_changed
        for obstacle, gaps in self._by_obstacle.items():
            barring = [gap for gap in gaps if gap.bars or (is_most and gap.statements)]
            shown = barring or gaps
            subjects = list(dict.fromkeys(gap.subject for gap in shown))
            named = " or ".join(subjects) if len(subjects) < 3 else listed(subjects, 2)
            yield not_examined(named, obstacle, shown[0].place, bars=bool(barring))


def statements_of(functions: Iterable[ChangedFunction]) -> set[Marked]:
    """Those that are new."""
    return {
        (changed.source.path, statement)
        for changed in functions
        for statement in changed.statements
    }
