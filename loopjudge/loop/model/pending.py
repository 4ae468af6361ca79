"""A round that has been read and is not yet decided."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from loopjudge.change.baseline import Baseline
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.exam.models import Exam, ExamResult
from loopjudge.examine.models import Examination
from loopjudge.findings.finding import Bars
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import Output, Snapshot
from loopjudge.loop.model.task import Task
from loopjudge.runners.result import TestRun


@dataclass(frozen=True)
class Evidence:
    run: int
    settings: Settings
    began: float
    observed: Observation
    files: dict[str, str]
    """The files that `observed` is about."""
    log: Path
    output: Output | None
    diff: str | None = None
    baseline: Baseline | None = None
    new_tests: list[str] = field(default_factory=list)
    changed_files: dict[str, Literal["added", "edited", "removed"]] = field(default_factory=dict)
    stash: str | None = None
    work: str | None = None
    first_run: TestRun | None = None
    approved: Bars = field(default_factory=list)
    parked: list[str] | None = None
    examination: Examination | None = None
    new_exam: Exam | None = None
    """If the grader has just written it."""
    exam: ExamResult | None = None
    is_complete: bool = False
    """The change has been examined, or there is no baseline to examine it by."""


@dataclass(frozen=True)
class PendingRound:
    run: Run
    snapshot: Snapshot
    report: dict[str, Any] | None = None
    """The report's JSON, after the jq adapter."""
    evidence: Evidence | None = None

    @property
    def task(self) -> Task:
        return self.snapshot.task or self.run.task
