"""The lines of the journal. Each holds every fact and setting that it rests on."""

from typing import ClassVar, Final, Literal, get_args

from loopjudge.change.baseline import Baseline
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.findings.finding import Bars
from loopjudge.findings.levels import Levels
from loopjudge.frozen import Frozen
from loopjudge.loop.model.decision import Blocked, Decision
from loopjudge.loop.model.run import Approval, BegunBy, Memory
from loopjudge.loop.model.snapshot import Checkpoint, ReportIdentity, Snapshot
from loopjudge.loop.model.task import Task

FORMAT: Final = 3


class Line(Frozen):
    format: Literal[1, 2, 3] = FORMAT
    """That of the release that wrote it, and so of the rule that decided it."""
    journal_modified_ns: int | None = None
    """The time that we gave the journal with this line. A copy of the journal has another."""


class Begun(Line):
    """A journal's first line: how the run began, and what it inherits from the one before."""

    kind: Literal["begun"] = "begun"
    run: int
    at: float
    by: BegunBy
    from_agent: bool = False
    """`start` had `--force`, in the shell of the conversation that is judged from now on."""
    task: Task | None = None
    max_minutes: float | None = None
    base: str | None = None
    idle_code: str | None = None
    """For a run that a prompt began: the fingerprint at that moment."""
    earlier_prompts: list[str] = []
    """The fingerprints of the latest prompts' baselines."""
    observations: list[Observation] = []
    """The latest results of earlier runs. One of them may be this baseline's."""
    inherited: Memory | None = None
    """What the run before had seen, if this one keeps its baseline."""
    unanswered: Bars = []
    """What that run put to the person, if they have not approved it."""
    approvals: list[Approval] = []
    settings: Settings | None = None
    flags: Levels = {}
    """From `--allow` and `--require`. `settings` already includes them."""
    max_iterations: int | None = None
    session: str | None = None
    baseline: Baseline | None = None
    checkpoint_saved: str | None = None
    """The checkpoint as `start` found it; its iteration is an earlier run's."""
    report: ReportIdentity | None = None
    """The report that was there before; it is no evidence for this run."""
    output_saved: str | None = None
    history_since: float = 0
    digests: dict[str, float] = {}
    generated: list[str] = []
    parked: list[str] = []
    """The commits that earlier runs left on another branch, unjudged."""


class Announced(Line):
    """A record that the three outputs follow."""

    id: str = ""
    """Also in the decision log, so that recovery can tell whether the line was written."""
    phase_before: str | None = None
    """phase.txt as it was, so that recovery can tell whether the loop has moved on."""
    decision: Decision


class Judged(Announced):
    NO_ROUND: ClassVar = ("user_stop", "no_evidence")

    kind: Literal["judged"] = "judged"
    snapshot: Snapshot
    recurring: list[str] = []
    flaky: list[str] = []
    only_findings: bool = False
    bars: Bars = []
    met: list[str] = []
    """The task's items that are met."""
    in_turn: bool = False
    """It was asked for while the judged conversation was still at work."""
    unlisted: int = 0
    """Failures beyond those that have a name."""

    @property
    def is_round(self) -> bool:
        return self.decision.cause not in self.NO_ROUND


class Overridden(Announced):
    kind: Literal["overridden"] = "overridden"
    at: float
    max_iterations: int | None = None
    report: ReportIdentity | None = None
    checkpoint: Checkpoint | None = None
    holds: bool = False
    """It also answers the next report."""


class Attempted(Line):
    """A blocked attempt."""

    kind: Literal["attempted"] = "attempted"
    snapshot: Snapshot
    result: Blocked
    asked: bool
    """False when only the watcher has seen it."""


class Seen(Line):
    """Something that changes no verdict, but matters for the next one."""

    kind: Literal["seen"] = "seen"
    report: ReportIdentity | None = None
    checkpoint_ended: bool = False
    session: str | None = None
    """The conversation that owns the run from now on."""
    turn: Literal["began", "ended"] | None = None
    """A person's prompt began a turn, or one ended with nothing changed."""
    code: str | None = None
    """The fingerprint with which that turn ended."""
    parked: list[str] | None = None
    """The commits that were left unjudged on other branches by then."""
    approvals: list[Approval] = []
    """The prompt that began the turn gave these."""
    background: list[str] | None = None
    """The background work for which a stop was not judged."""
    cleared: str | None = None
    """A conversation that is being replaced by a new one."""


class Cured(Line):
    """The settings have gained what was needed to judge the change, or to accept it."""

    kind: Literal["cured"] = "cured"
    settings: Settings
    judges_report: bool = False
    """The report that is there now was saved after the ABORT, and has had no verdict."""


class Published(Line):
    """The outputs of the record before are written."""

    kind: Literal["published"] = "published"


Record = Begun | Judged | Overridden | Attempted | Seen | Cured | Published

KINDS: dict[str, type[Record]] = {
    model.model_fields["kind"].default: model for model in get_args(Record)
}
