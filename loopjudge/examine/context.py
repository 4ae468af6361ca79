"""The change that is examined, and what one probe leaves for the next."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from loopjudge.change.changeset import ChangeSet
from loopjudge.change.code import CodeChange
from loopjudge.change.removed import RemovedNames
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.examine.assertions import Assertions
from loopjudge.examine.gaps import Gaps
from loopjudge.examine.models import Proof
from loopjudge.examine.reach import Reach
from loopjudge.examine.suite import Suite
from loopjudge.examine.totals import Earlier
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Bars
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.runs import Sandbox


@dataclass(frozen=True)
class TaskFacts:
    """What the probes need to know of the task."""

    file: str | None = None
    commands: dict[str, str] = field(default_factory=dict)
    """Each with the wording of its items."""
    ticked: list[str] = field(default_factory=list)
    """The items that the agent says it has done."""
    is_whole_plan: bool = True
    """False for a prompt or a pull request, which may rightly do one step of a plan."""


@dataclass(frozen=True)
class Change:
    settings: Settings
    files: ChangeSet | None
    """None if the baseline's files are lost."""
    before: Observation
    """The checks at baseline."""
    seen: Observation
    """The checks today, in the project itself. They pass."""
    earlier: Earlier = field(default_factory=Earlier)
    task: TaskFacts = field(default_factory=TaskFacts)
    why_untested: Obstacle | None = None
    """If the baseline has no results."""
    approved: Bars = field(default_factory=list)
    """The findings that a person has approved."""


@dataclass
class Context:
    change: Change
    code: CodeChange
    sandbox: Sandbox
    gaps: Gaps = field(default_factory=Gaps)
    proof: Proof = field(default_factory=Proof)

    @cached_property
    def suite(self) -> Suite:
        return Suite(self.code, self.sandbox)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.code, self.sandbox, self.suite, self.assertions)

    @cached_property
    def assertions(self) -> Assertions:
        then, now = (run.skipped or 0 for run in (self.tests_before, self.tests_today))
        return Assertions(self.code, new_skips=now - then)

    @cached_property
    def removed(self) -> RemovedNames:
        return RemovedNames(self.code)

    @property
    def files(self) -> ChangeSet:
        return self.code.changes

    @property
    def tests_before(self) -> TestRun:
        return self.change.before.tests or TestRun()

    @property
    def tests_today(self) -> TestRun:
        return self.change.seen.tests or TestRun()

    def mark_and_break(self) -> None:
        settings = self.change.settings
        # Old bodies in new files are not quite the old source, so they lift no bar.
        is_a_note = not (
            settings.are_off("unproven_change") or settings.always_bars("unproven_change")
        )
        if not settings.are_off("unchecked_result"):
            self.reach.run_and_break(with_old_bodies=is_a_note)

    def show(self, **proof: Any) -> None:
        self.proof = self.proof.model_copy(update=proof)
