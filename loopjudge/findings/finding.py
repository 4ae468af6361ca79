"""One finding, and how two rounds' findings are compared."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import Field

from loopjudge.findings.cures import Cure, Obstacle, render_cure
from loopjudge.findings.kinds import KINDS, FindingKind
from loopjudge.frozen import Frozen
from loopjudge.runners.ids import without_volatile

# Barring findings, as the sorted kinds and subjects by which two rounds are compared.
Bars = list[tuple[FindingKind, str]]

# An agent that has dealt with these hears of the rest in the next round.
_MAX_OF_A_KIND = 5

_LINE_NUMBER = re.compile(r"(?:(?<=\w):|\blines? )\d+(?:(?:-|, | and )\d+)*")


class Finding(Frozen):
    """Something about the work that a person should see."""

    kind: FindingKind
    bars_ship: bool
    detail: str
    file: str | None = None
    line: int | None = None

    @property
    def is_for_a_person(self) -> bool:
        """It bars SHIP, and the agent cannot put it right."""
        return self.bars_ship and self.kind in ("change_not_examined", "old_failures")


class Found(Finding):
    """A finding with what the rule needs to know of it. The settings have not yet been applied."""

    at_most_note: bool = False
    """No setting makes it a bar: it is about code that the suite is not meant to reach."""
    subjects: tuple[str, ...] = ()
    """The functions or tests that it is about, named without line numbers."""
    repeats: FindingKind | None = None
    """As a note, it adds nothing to a finding of that kind."""
    cure: Cure | None = None
    is_overflow: bool = Field(default=False, exclude=True)
    """It is reported only in place of one that a person has approved."""

    def is_among(self, bars: Bars) -> bool:
        return self.bars_ship and set(bars_of([self])) <= set(bars)

    def with_its_cure(self, *, is_pull_request: bool = False) -> "Found":
        """A bar that only a person can lift ends with what to do."""
        if not (self.bars_ship and self.cure):
            return self
        cure = render_cure(self.cure, is_pull_request=is_pull_request)
        return self.model_copy(update={"detail": f"{self.detail} {cure}", "cure": None})

    @property
    def public(self) -> Finding:
        return Finding(**self.model_dump(include=set(Finding.model_fields)))


class Place(Frozen):
    """A place in the project's files."""

    file: str
    line: int | None = None
    name: str = ""
    """The function or test."""
    detail: str = ""
    is_exempt: bool = False
    """The suite is not meant to reach this code."""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def found(
    kind: FindingKind,
    text: str,
    place: Place | None = None,
    *,
    bars: bool | None = None,
    subjects: Sequence[str] = (),
    repeats: FindingKind | None = None,
) -> Found:
    """Without `bars`, it has its kind's usual level."""
    if bars is None:
        bars = KINDS[kind].level == "bar"
    if place is None or not place.file:
        return Found(kind=kind, bars_ship=bars, detail=text, subjects=tuple(subjects))
    return Found(
        kind=kind,
        bars_ship=bars and not place.is_exempt,
        detail=f"{place.where}: {text}",
        file=place.file,
        line=place.line,
        at_most_note=place.is_exempt,
        subjects=tuple(subjects or [f"{place.file} {place.name}"]),
        repeats=repeats,
    )


def not_examined(subject: str, obstacle: Obstacle, place: Place | None, *, bars: bool) -> Found:
    text = f"We could not examine {subject}, because {obstacle.cause}."
    finding = found("change_not_examined", text, place, bars=bars)
    return finding.model_copy(update={"cure": obstacle.cure})


def found_at_each(
    kind: FindingKind, text: str, places: Iterable[Place], *, bars: bool | None = None
) -> Iterator[Found]:
    """The text may hold a place's `{name}` and `{detail}`. Those that can bar come first."""
    return first_few(
        found(kind, text.format(name=place.name, detail=place.detail), place, bars=bars)
        for place in sorted(places, key=lambda place: place.is_exempt)
    )


def first_few(findings: Iterable[Found]) -> Iterator[Found]:
    """The rest are marked, for `without_overflow`."""
    for index, finding in enumerate(findings):
        yield finding.model_copy(update={"is_overflow": index >= _MAX_OF_A_KIND})


def without_overflow(findings: list[Found], approved: Bars) -> list[Found]:
    """Each approved finding makes room for another, so that none passes unseen behind it."""
    room = Counter(kind for kind, _ in approved)
    kept = []
    for finding in findings:
        if finding.is_overflow:
            room[finding.kind] -= 1
        if not finding.is_overflow or room[finding.kind] >= 0:
            kept.append(finding.model_copy(update={"is_overflow": False}))
    return kept


def bars_of(findings: Iterable[Finding]) -> Bars:
    return sorted(
        {
            (finding.kind, f"{finding.file or ''}: {subject}")
            for finding in findings
            if finding.bars_ship
            for subject in _subjects(finding)
        }
    )


def _subjects(finding: Finding) -> Sequence[str]:
    """What stays the same from round to round. Without subjects, the detail stands in."""
    if isinstance(finding, Found) and finding.subjects:
        return finding.subjects
    return [without_volatile(_LINE_NUMBER.sub("", finding.detail))]
