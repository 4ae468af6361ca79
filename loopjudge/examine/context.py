"""What every probe is given, and what one probe leaves for the next."""

from dataclasses import dataclass, field
from functools import cached_property

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.checks.models import Observation
from loopjudge.config.loop import Settings
from loopjudge.examine.facts import ProbeResults
from loopjudge.examine.suite import Scope, Suite
from loopjudge.languages.models import Statement
from loopjudge.sandbox.workspace import Result, Workspace


@dataclass
class ProbeContext:
    settings: Settings
    baseline: Baseline
    seen: Observation
    """This round's run of the checks, in the project itself."""
    changes: ChangeSet | None
    """None if the baseline's files are lost."""
    workspace: Workspace
    failed_checks: list[str] = field(default_factory=list)
    """The checks that failed at baseline or in an earlier round, other than by a failing test."""
    has_task_file: bool = False
    results: ProbeResults = field(default_factory=ProbeResults)
    """What the probes so far have found."""
    ran: set[tuple[str, Statement]] = field(default_factory=set)
    """The marked statements that ran, each with its file."""
    on_old_source: dict[Scope, Result] = field(default_factory=dict)

    @cached_property
    def code(self) -> CodeChange | None:
        if self.changes is None:
            return None
        runner = self.seen.tests.runner if self.seen.tests else None
        return CodeChange(self.changes, self.settings, runner, self.workspace.budget)

    @cached_property
    def suite(self) -> Suite:
        assert self.code, "a probe that runs the suite has looked at the code first"
        return Suite(self.code, self.seen, self.workspace)

    def has_run(self, one: ChangedFunction) -> bool:
        return any((one.source.path, each) in self.ran for each in one.function.statements)
