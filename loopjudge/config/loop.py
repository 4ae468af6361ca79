"""The settings that a run pins."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints

from loopjudge.config.section import Section
from loopjudge.findings.kinds import FindingKind
from loopjudge.findings.levels import Levels, refuse_unknown_kinds

Text = Annotated[str, StringConstraints(pattern=r"\S")]

# A person is told to change the level of these, so a run does not keep the one it began with.
_FOR_A_PERSON: tuple[FindingKind, ...] = ("change_not_examined", "old_failures")


class RuleSettings(Section):
    ship_score: float = Field(default=80, ge=0, le=100)
    max_iterations: int = Field(default=10, ge=1)
    max_evolutions: int = Field(default=3, ge=0)
    max_blocked: int = Field(default=5, ge=1)
    ship_on_last_round: bool = False
    max_minutes: float | None = Field(default=None, gt=0)


class TaskSettings(Section):
    file: Text | None = None
    items: Text | None = None
    write_exam: bool = False


class GraderSettings(Section):
    command: Text | None = None
    timeout_seconds: float = Field(default=300, gt=0)


class GateSettings(Section):
    max_age_seconds: float = Field(default=600, gt=0)


class EvidenceSettings(Section):
    timeout_seconds: float = Field(default=540, gt=0)
    junit: Text | None = None
    protect: list[Text] = []
    exempt: list[Text] = []
    proof_seconds: float | None = Field(default=None, gt=0)


class SandboxSettings(Section):
    network: bool = False
    required: bool = True


class JqSettings(Section):
    report: Text | None = None
    ship_only_if: Text | None = None
    abort_if: Text | None = None


class Settings(Section):
    rule: RuleSettings = Field(default_factory=RuleSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    checks: dict[str, Text] = {}
    evidence: EvidenceSettings = Field(default_factory=EvidenceSettings)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    jq: JqSettings = Field(default_factory=JqSettings)
    task: TaskSettings = Field(default_factory=TaskSettings)
    grader: GraderSettings = Field(default_factory=GraderSettings)
    findings: Annotated[Levels, BeforeValidator(refuse_unknown_kinds)] = {}

    def with_levels(self, levels: Levels) -> Self:
        return self.model_copy(update={"findings": self.findings | levels})

    def are_off(self, *kinds: FindingKind) -> bool:
        return all(self.findings.get(kind) == "off" for kind in kinds)

    def always_bars(self, kind: FindingKind) -> bool:
        """Even what would be a note of this kind bars SHIP."""
        return self.findings.get(kind) == "bar"

    @property
    def allows_old_failures(self) -> bool:
        return self.findings.get("old_failures", "bar") != "bar"

    def cured_by(self, edited: "Settings") -> Self:
        """With those of the edited settings that can get a change examined, or accepted."""
        seconds = edited.evidence.proof_seconds
        levels = {kind: level for kind, level in self.findings.items() if kind not in _FOR_A_PERSON}
        levels |= {kind: edited.findings[kind] for kind in _FOR_A_PERSON if kind in edited.findings}
        evidence = self.evidence.model_copy(update={"proof_seconds": seconds})
        cures = {"sandbox": edited.sandbox, "evidence": evidence, "findings": levels}
        task = self.task.model_copy(update={"write_exam": edited.task.write_exam})
        cures |= {"grader": edited.grader, "task": task}
        return self.model_copy(update=cures)
