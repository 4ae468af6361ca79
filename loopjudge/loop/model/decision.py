"""The answers that we give. Their fields are public."""

from typing import Literal, Self

from pydantic import Field

from loopjudge.check_result import Check
from loopjudge.examine.models import Proof
from loopjudge.findings.finding import Finding
from loopjudge.frozen import Frozen
from loopjudge.text import one_line

Verdict = Literal["SHIP", "FIX", "EVOLVE", "ABORT"]
Phase = Literal["SHIP", "EXECUTE", "LEARN", "ABORT"]
Cause = Literal[
    "user_stop",
    "max_iterations",
    "safety",
    "unrecoverable",
    "abort_if",
    "stuck",
    "no_evidence",
    "needs_human",
    "time_limit",
    "passed",
    "recurring",
    "fixable",
    "override",
]

PHASES: dict[Verdict, Phase] = {
    "SHIP": "SHIP",
    "FIX": "EXECUTE",
    "EVOLVE": "LEARN",
    "ABORT": "ABORT",
}

# After any other ABORT, something is wrong that approving the findings would not put right.
MAY_BE_APPROVED: tuple[Cause, ...] = ("needs_human", "user_stop", "max_iterations", "time_limit")


class Override(Frozen):
    by: str
    reason: str
    replaced: Verdict | None
    from_agent: bool = False
    """It was given in the shell of the conversation that is being judged."""

    def render(self) -> str:
        where = ", from the judged conversation" if self.from_agent else ""
        return one_line(f"Overridden by {self.by}{where}: {self.reason}", 2000)


class Context(Frozen):
    criteria_met: int | None = None
    criteria_total: int | None = None
    recurring_issues: int = 0
    evolution_count: int | None = None


class SavedOutput(Frozen):
    """The whole output of a check that failed."""

    source: str
    """What printed it, such as "the suite `web`"."""
    file: str
    """Its name in the reports folder."""


class NextAction(Frozen):
    phase: Phase
    focus: str | None = None
    instructions: str
    """All that the agent is told: the steps, where the outputs are, and how to ask a person."""
    steps: list[str] = []
    """After FIX or EVOLVE, the lines of `instructions` that say what is wrong and what to do."""
    outputs: list[SavedOutput] = []


class GateSummary(Frozen):
    passed: bool = False
    checks_passed: int = 0
    checks_total: int = 5


class EvidenceSummary(Frozen):
    test_exit_code: int | None = None
    test_pass_count: int | None = None
    test_fail_count: int | None = None
    test_output_lines: int | None = None
    test_output_hash: str | None = None
    validation_source: str | None = None
    validation_age_seconds: int | None = None
    diff_files_changed: int | None = None
    diff_lines_added: int | None = None
    diff_lines_removed: int | None = None


class Decision(Frozen):
    """A verdict with its reasons, as `decision.json` holds it. What is not known is null."""

    decision: Verdict
    cause: Cause
    timestamp: str
    run: int
    round: int
    iteration: int
    validation_score: int | float | None
    confidence: Literal["normal", "high"]
    reasoning: str
    summary: str = ""
    """The reasoning without the findings, the task's met items and the proof."""
    proof_summary: str = ""
    """When the work passes, what examining the change showed and what it did not."""
    failures: list[str]
    findings: list[Finding]
    override: Override | None
    context: Context
    next_action: NextAction
    evidence_gate: GateSummary
    evidence_summary: EvidenceSummary
    proof: Proof = Field(default_factory=Proof)

    @property
    def bars(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.bars_ship]

    @property
    def awaits_cure(self) -> bool:
        """It is an ABORT that a setting cures: an unexamined change, or old failures."""
        if self.cause != "needs_human" or not self.bars:
            return False
        return all(finding.is_for_a_person for finding in self.bars)

    @property
    def awaits_manual_check(self) -> bool:
        """It is an ABORT only because some items or criteria are for a person to check."""
        return self.cause == "needs_human" and not self.bars


class FailedCheck(Frozen):
    check: str
    reason: str
    repair: str

    @classmethod
    def of(cls, check: Check) -> Self:
        return cls(check=check.check, reason=check.reason, repair=check.repair or "")


class Blocked(Frozen):
    """The evidence was not good enough for any verdict."""

    decision: None = None
    blocked: list[FailedCheck]


Result = Decision | Blocked


class DecisionLogLine(Frozen):
    """One line of `decision-log.jsonl`."""

    timestamp: str
    decision: Verdict
    score: int | float | None
    cause: Cause
    run: int
    round: int
    iteration: int
    reasoning: str
    failures: list[str]
    override: Override | None
    id: str


class EvidenceLogChecks(Frozen):
    evidence_source: str | None
    test_exit_code: int | None
    test_output_exists: bool
    validation_age_seconds: int | None


class EvidenceLog(Frozen):
    """`evidence-log.json`: the latest run of the gate."""

    timestamp: str
    gate_passed: bool
    failures: list[FailedCheck]
    checks: EvidenceLogChecks
