"""The current state of a run, folded from its records."""

from typing import Any, Literal, Self

from pydantic import Field

from loopjudge.change.baseline import Baseline
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.findings.finding import Bars
from loopjudge.findings.kinds import FindingKind
from loopjudge.findings.levels import Levels
from loopjudge.frozen import Frozen
from loopjudge.loop.model.decision import MAY_BE_APPROVED, Blocked, Decision
from loopjudge.loop.model.recurrence import Traces
from loopjudge.loop.model.snapshot import Checkpoint, ReportIdentity, Snapshot
from loopjudge.loop.model.task import Task, TaskStatus

BegunBy = Literal["start", "prompt", "base", "report"]
State = Literal["open", "paused", "shipped", "aborted", "ended"]


class Memory(Frozen):
    """What the rounds so far mean for the next."""

    rounds: int = 0
    traces: Traces = {}
    last_failures: list[str] = []
    bars: Bars = []
    """The findings that barred the last round, if nothing else did."""
    last_code: str | None = None
    """The fingerprint that the last round judged."""
    has_evolved: bool = False
    failed_tests: dict[str, int] = {}
    """Each test that has failed, with the last round in which it did."""
    executed_when_red: int | None = None
    results_by_code: dict[str, Observation] = {}
    """For the latest fingerprints that we tested ourselves, what we saw."""
    flaky: list[str] = []
    failed_checks: dict[str, list[str]] = {}
    """Each check that has failed, with its latest diagnostics."""
    ticks: dict[str, bool] = {}
    """Whether each item of the task was ticked when we last saw it."""
    met: list[str] = []
    """The items that the last round met."""
    ever_met: list[str] = []
    exam_failures: list[str] = []
    """Each test of the exam that has failed a round."""
    awaits_grader: bool = False
    """The last round got no exam from it."""

    def traces_given(self, met: list[str]) -> Traces:
        """Closing an item for the first time is progress, whatever else still fails."""
        return self.traces if set(met) <= set(self.ever_met) else {}


class Attempt(Frozen):
    """The latest of the blocked attempts since the last verdict."""

    number: int
    asked: bool
    is_ours: bool
    report: ReportIdentity | None
    checkpoint_saved: str | None
    checks: dict[str, str] | None
    """The checks that were run for it."""
    result: Blocked

    def is_same(self, number: int, result: Blocked) -> bool:
        was, now = ([failed.check for failed in each.blocked] for each in (self.result, result))
        return number == self.number and was == now


def file_of(subject: str) -> str:
    """The file that a bar is about, or the empty string."""
    return subject.partition(": ")[0]


class Approval(Frozen):
    """A person has approved one finding. That holds while its file stays as they saw it."""

    kind: FindingKind
    subject: str
    file: str
    entry: str | None


class Run(Frozen):
    number: int = 0
    """0 in a project that has had no run."""
    begun_by: BegunBy = "report"
    session: str | None = None
    settings: Settings | None = None
    """None until they are pinned."""
    flags: Levels = {}
    max_iterations: int | None = None
    """From an override, else from `start`."""
    max_minutes: float | None = None
    timed_from: float = 0
    """When the run began, or was last overridden."""
    task: Task = Field(default_factory=Task)
    baseline: Baseline | None = None
    base: str | None = None
    """What `verify --base` named."""
    keeps_baseline: bool = False
    """The baseline is that of a run that was aborted."""
    unanswered: Bars = []
    """What that run put to the person."""
    approvals: list[Approval] = []
    generated: list[str] = []
    parked: list[str] = []
    """The commits that this run or an earlier one left on another branch, unjudged."""

    idle_code: str | None = None
    """The fingerprint at the prompt that began the run, until there is something to judge."""
    earlier_prompts: list[str] = []
    """The fingerprints of the latest prompts' baselines."""
    observations: list[Observation] = []
    """What the checks last showed in the project itself, for a few different fingerprints."""
    turn_ended: bool = False
    last_code: str | None = None
    """The fingerprint with which the agent last stopped, or was judged."""
    awaits_stop: bool = False
    """The SHIP came in mid-turn, so the agent may yet change the code."""
    background: list[str] = []
    cleared: str | None = None

    checkpoint_at_start: str | None = None
    checkpoint: Checkpoint | None = None
    """That of the latest verdict."""
    checkpoint_ended: bool = False

    memory: Memory = Field(default_factory=Memory)
    memory_before: Memory | None = None
    """While the standing verdict is a round, what a correction of it would start from."""
    corrections: int = 0
    history_since: float = 0
    digests: dict[str, float] = {}
    """The reports seen so far, and when."""

    report: ReportIdentity | None = None
    """The latest report that has had its answer."""
    output_saved: str | None = None
    standing: Decision | None = None
    holds_override: bool = False
    """The standing verdict is a person's SHIP, which also answers the next report."""
    decided_at: float | None = None
    attempt: Attempt | None = None

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def status(self) -> State:
        if self.begun_by == "base" and not (self.standing and self.standing.decision == "SHIP"):
            return "ended"  # It has one verdict, and is never open to another caller.
        if self.standing is None or self.standing.decision in ("FIX", "EVOLVE"):
            return "open"
        if self.standing.decision == "SHIP":
            return "shipped"
        return "paused" if self.standing.cause == "user_stop" else "aborted"

    @property
    def awaits_cure(self) -> bool:
        """It was aborted for something that a setting cures."""
        return self.status == "aborted" and self.standing is not None and self.standing.awaits_cure

    @property
    def put_to_person(self) -> Bars:
        """The findings that a person has been asked about, and may approve."""
        if self.standing is None:
            return self.unanswered
        if self.standing.cause not in MAY_BE_APPROVED:
            return []
        if any(finding.kind == "old_failures" for finding in self.standing.bars):
            return [("old_failures", "")]
        # Nobody intends a change to go unexamined.
        return [bar for bar in self.memory.bars if bar[0] != "change_not_examined"]

    @property
    def holds_agent(self) -> bool:
        """A stop hook acts only on such a run."""
        is_open = self.status in ("open", "paused") or self.awaits_stop
        return self.begun_by in ("start", "prompt") and is_open

    @property
    def is_unburdened(self) -> bool:
        """It has no items to meet, and no FIX or ABORT stands against it."""
        return not (self.task.items or self.memory.rounds or self.standing or self.keeps_baseline)

    @property
    def task_status(self) -> TaskStatus | None:
        if not (self.task.description or self.task.items):
            return None
        is_judged = self.memory.rounds or self.keeps_baseline
        return self.task.status(self.memory.met if is_judged else self.task.ticked)

    @property
    def shipped_code(self) -> str | None:
        """The code that a SHIP of ours is for. A person's SHIP stands whatever changes."""
        is_ours = self.standing is not None and self.standing.cause == "passed"
        return self.report.code if is_ours and self.report else None

    def cap(
        self, checkpoint: Checkpoint | None, settings: Settings, task: Task | None = None
    ) -> int:
        default = settings.rule.max_iterations + (task or self.task).extra_rounds
        from_checkpoint = checkpoint.max_iterations if checkpoint else None
        return self.max_iterations or from_checkpoint or default

    def iteration(self, checkpoint: Checkpoint | None) -> int | None:
        """The loop's own count, unless it is left over from before `start`."""
        if checkpoint is None or checkpoint.saved == self.checkpoint_at_start:
            return None
        return checkpoint.current_iteration

    def memory_for(self, snapshot: Snapshot) -> Memory:
        """The rounds before this one."""
        return self.memory_before if snapshot.is_correction and self.memory_before else self.memory
