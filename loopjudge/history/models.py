"""What `history --json` prints. The fields are public."""

from typing import Literal

from loopjudge.exam.models import Exam
from loopjudge.frozen import Frozen
from loopjudge.loop.model.decision import Cause, Decision, FailedCheck, Override, Verdict
from loopjudge.loop.model.run import State
from loopjudge.loop.model.task import TaskStatus


class Event(Frozen):
    """Something that happened between rounds."""

    kind: Literal["blocked", "corrected", "override", "abort"]
    """`corrected` is a verdict that a correction replaced; `abort` is one that needed no round."""
    after_round: int
    timestamp: str
    decision: Verdict | None
    reasoning: str
    override: Override | None = None
    cause: Cause | None = None


class Track(Frozen):
    """One failure, through the run."""

    id: str
    failed_in: list[int]
    recurred_in: list[int]
    """The rounds in which the rule counted it as recurring."""
    error: str | None
    """The latest that was shown for it."""


class History(Frozen):
    run: int | None = None
    runs: list[int] = []
    state: State | None = None
    base: str | None = None
    """What `verify --base` named."""
    started_at: str | None = None
    working_seconds: int = 0
    """Until the last answer was written. A verdict's own time is that at which its checks began."""
    begun_by_agent: bool = False
    """`start` had `--force`, in the shell of the conversation that is judged."""
    task: TaskStatus | None = None
    exam: Exam | None = None
    ship_score: float | None = None
    is_scored: bool = True
    """False where every score is one that we computed ourselves. The views then show none."""
    decision: Decision | None = None
    """The standing verdict; null while the latest attempt is blocked."""
    blocked: list[FailedCheck] = []
    rounds: list[Decision] = []
    open_items: list[int] = []
    """For each round, how many of its failures were items of the task."""
    changed_files: dict[str, Literal["added", "edited", "removed"]] = {}
    """As of the last round: the first 200."""
    to_do: str | None = None
    """What a person must do, or after a SHIP, look at."""
    is_continued: bool = False
    """A later run has taken over its work."""
    is_idle: bool = False
    """A prompt began it, and the agent has stopped with no work to judge."""
    events: list[Event] = []
    failures: list[Track] = []
    """Those of the last round first, then those that recurred most."""

    @property
    def steps(self) -> list[Decision | Event]:
        """Rounds and events in the order in which they happened."""
        placed: list[tuple[int, Decision | Event]] = list(enumerate(self.rounds, 1))
        placed += [(event.after_round, event) for event in self.events]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    @property
    def is_latest(self) -> bool:
        return self.run == max(self.runs, default=None)


class RunSummary(Frozen):
    """One line of `history --all`."""

    run: int
    task: str | None = None
    state: State | None = None
    decision: Verdict | None = None
    cause: Cause | None = None
    rounds: int = 0
    started_at: str | None = None
    seconds: int | None = None
    """From its beginning to its last step."""
    is_continued: bool = False
    is_idle: bool = False
    needs_person: bool = False
    to_do: str | None = None
    error: str | None = None
    """Why its journal cannot be read."""


class Runs(Frozen):
    runs: list[RunSummary]


class VerdictAndCause(Frozen):
    """Both are null for a blocked attempt."""

    decision: Verdict | None = None
    cause: Cause | None = None


class Difference(Frozen):
    run: int
    round: int
    """If `is_round` is false, the round that it came after."""
    is_round: bool
    recorded: VerdictAndCause
    replayed: VerdictAndCause
    earlier_rule: bool = False
    """An earlier release decided it, by its own rule. That is no fault in the journal."""


class Replay(Frozen):
    runs: list[int]
    verdicts: int
    blocked_attempts: int
    differences: list[Difference]

    @property
    def faults(self) -> list[Difference]:
        return [difference for difference in self.differences if not difference.earlier_rule]
