"""Everything read for one judgment, the time included. The journal stores it as it is."""

from typing import Any, Literal, Self

from pydantic import Field

from loopjudge.change.baseline import Baseline
from loopjudge.check_result import Check
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.exam.models import ExamResult
from loopjudge.examine.models import Examination
from loopjudge.findings.finding import Bars
from loopjudge.frozen import Frozen
from loopjudge.loop.model.task import Task
from loopjudge.runners.result import TestRun

_IN_PROGRESS = (None, "in_progress", "running", "active", "paused")


class Failure(Frozen):
    """A failed criterion or a failed test."""

    id: str
    error: str | None = None

    @property
    def key(self) -> str:
        return self.id.casefold()


class Validation(Frozen):
    """The report, with each accepted spelling reduced to one."""

    faults: list[str] = []
    """Fields that could not be read without guessing. Any of them blocks."""
    score: int | float | None = None
    passed: bool | None = None
    failed_criteria: list[Failure] = []
    met_criteria: list[str] | None = None
    """None when the report has no `criteria_status`."""
    manual_criteria: list[str] = []
    functional_passed: bool | None = None
    tests_failing: int | None = None
    critical: list[str] = []
    safety: list[str] = []
    unrecoverable: list[str] = []
    suggestions: list[str] = []
    evidence_source: str | None = None
    test_exit_code: int | None = None
    test_exit_code_given: str | None = None
    timestamp: str | None = None
    moments: list[float] = []
    """What `timestamp` can mean, in epoch seconds: two things when it has no zone."""


class Checkpoint(Frozen):
    """The loop's own state."""

    saved: str
    current_iteration: int | None = None
    max_iterations: int | None = None
    status: str | None = None
    started_at: str | None = None
    request: str | None = None
    """A digest of it."""
    description: str | None = None
    """The request, in one line."""

    @property
    def task(self) -> str | None:
        """What tells this task from the next, if the loop names it at all."""
        return f"{self.started_at} {self.request}" if self.started_at or self.request else None

    @property
    def is_in_progress(self) -> bool:
        return self.status in _IN_PROGRESS


class ReportIdentity(Frozen):
    """What tells one report from another."""

    digest: str
    """Of the content, however it is laid out or encoded."""
    saved: str
    """Changes each time the file is written."""
    timestamp: str | None = None
    code: str | None = None
    checkpoint_saved: str | None = None

    def is_contemporary(self, other: "ReportIdentity") -> bool:
        """The two have one timestamp, and neither the code nor the checkpoint changed between."""
        is_unchanged = (self.code, self.checkpoint_saved) == (other.code, other.checkpoint_saved)
        return is_unchanged and self.timestamp == other.timestamp


class Output(Frozen):
    """The test command's output."""

    modified: float
    saved: str | None = None
    blank: bool
    lines: int
    digest: str
    tests: TestRun


class DiffStat(Frozen):
    files_changed: int | None = None
    lines_added: int | None = None
    lines_removed: int | None = None


class EarlierReport(Frozen):
    """A report that the loop kept in `history/` and that we never judged."""

    digest: str
    failures: list[Failure]


class Snapshot(Frozen):
    now: float
    settings: Settings
    config_change: str | None = None
    """How config.toml differs from the pinned settings."""
    command: str | None = None
    """A test command given for this round only."""
    faults: list[Check] = []
    """Inputs that could not be read or used."""
    attempt: int = 1
    """Which blocked attempt in a row this is, if it is blocked."""
    stop: str | None = None
    checkpoint: Checkpoint | None = None
    checkpoint_saved: str | None = None

    report: ReportIdentity | None = None
    report_modified: float | None = None
    is_ours: bool = False
    """We write the report ourselves."""
    is_correction: bool = False
    validation: Validation | None = None
    ship_only_if: bool | None = None
    abort_if: bool | None = None

    output_exists: bool = False
    output: Output | None = None
    newer_than_output: str | None = None
    """A source or test file that changed after the output was saved."""
    diff: DiffStat = Field(default_factory=DiffStat)
    evolution_count: int | None = None
    required_criteria: list[str] = []
    descriptions: dict[str, str] = {}
    """What analysis.json says of the criteria that are not met, by their key."""
    earlier: list[EarlierReport] = []

    task: Task | None = None
    """Only in the round that pins it."""
    ticks: dict[str, bool] = {}
    """Whether each item is ticked, for those that the task file still has."""
    task_fault: str | None = None
    """Why the task file could not be read this time."""
    work: str | None = None
    """The fingerprint without the task file and the loop's notes."""

    observed: Observation | None = None
    baseline: Baseline | None = None
    """Only if this round found it, added commits to it, or got its results."""
    new_tests: list[str] = []
    """Failed tests that the baseline's files do not name."""
    changed_files: dict[str, Literal["added", "edited", "removed"]] = {}
    """The first of those that differ from the baseline."""
    stash: str | None = None
    """The name of git's latest stash, if director-mode's orchestrator made it."""
    first_run: TestRun | None = None
    """Where `observed` is a second run on the same files."""
    approved: Bars = []
    """The findings that a person has approved, and whose files have not changed since."""
    parked: list[str] | None = None
    """The commits left unjudged on other branches, if we looked."""
    examination: Examination | None = None
    """Only for a round that would ship, and that has a baseline."""
    exam: ExamResult | None = None
    """Only for an examined change, in which the agent has nothing else to put right."""

    @property
    def has_own_evidence(self) -> bool:
        """We run the tests, so what the report says of them does not count."""
        return "test" in self.checks

    @property
    def is_submitted(self) -> bool:
        """An evaluator's criteria stand in for the tests."""
        return self.is_ours and not self.has_own_evidence

    @property
    def checks(self) -> dict[str, str]:
        return self.settings.checks | ({"test": self.command} if self.command else {})

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def exit_code(self) -> int | None:
        if self.has_own_evidence:
            test = self.observed and self.observed.test
            return test.exit_code if test and test.started else None
        return self.validation.test_exit_code if self.validation else None

    @property
    def source(self) -> str | None:
        if self.has_own_evidence:
            return None if self.exit_code is None else "actual_execution"
        return self.validation.evidence_source if self.validation else None

    @property
    def tests(self) -> TestRun | None:
        if self.observed and self.observed.tests:
            return self.observed.tests
        return self.output.tests if self.output else None

    @property
    def code(self) -> str | None:
        return self.report.code if self.report else None
