"""The result file."""

from typing import Any, Literal

from pydantic import Field

from loopjudge.frozen import Camel, Frozen

Outcome = Literal["pass", "fail", "skipped"]
Priority = Literal["critical", "high", "medium", "low"]
Category = Literal["bug", "missing-feature", "regression", "quality", "performance"]
Severity = Literal["critical", "major", "minor"]

# The strategy that we add where there is a baseline.
CHANGE = "change"


class StrategyResult(Camel):
    strategy: str
    required: bool
    result: Outcome
    output: str = ""
    details: str
    tests_executed: int | None = None
    # What only judging needs.
    kind: str = Field(exclude=True)
    command: str | None = Field(default=None, exclude=True)
    faults: dict[str, str] = Field(default={}, exclude=True)
    """What failed within it, by stable id: tests or requests, each with its error."""
    checked_nothing: bool = Field(default=False, exclude=True)
    unsent: list[str] = Field(default=[], exclude=True)
    """The requests that the contract mentions, and that were not sent."""


class CriterionResult(Camel):
    criterion_id: str
    description: str
    required: bool
    result: Outcome
    evidence: str
    feedback: str = ""
    rests_on: list[StrategyResult] = Field(default=[], exclude=True)
    basis: str = Field(exclude=True)
    """The evidence in a few words, for the report's table."""


class Regression(Frozen):
    description: str
    evidence: str
    severity: Severity


class Feedback(Frozen):
    priority: Priority
    category: Category
    file: str | None = None
    line: int | str | None = None
    description: str
    expected: str = ""
    reproduction: str = ""

    @property
    def is_critical_regression(self) -> bool:
        return (self.category, self.priority) == ("regression", "critical")


class LensVerdict(Frozen):
    lens: str
    passed: bool
    summary: str


class Score(Camel):
    criteria_total: int
    criteria_passed: int
    criteria_failed: int
    criteria_skipped: int
    required_passed: int
    required_failed: int
    required_total: int


class Work(Camel):
    """What later evaluations need to tell this sprint's work from the next one's."""

    digest: str
    """Of the files, once the strategies had run."""
    has_changed: bool | None = None
    """For this sprint. Absent if nothing showed it."""


class EvalResult(Camel):
    eval_id: str
    contract_id: str
    spec_id: str
    timestamp: str
    iteration: int
    overall_result: Literal["pass", "fail"]
    score: Score
    strategy_results: list[StrategyResult]
    criteria_results: list[CriterionResult]
    regressions: list[Regression]
    generator_feedback: list[Feedback]
    summary: str
    work: Work | None = None
    evaluator: Literal["panel"] | None = None
    lens_verdicts: list[LensVerdict] | None = None
    concerns: list[Feedback] = Field(default=[], exclude=True)
    """The part of `generator_feedback` that the grader volunteered."""

    @property
    def passed(self) -> bool:
        return self.overall_result == "pass"

    @property
    def is_undecided(self) -> bool:
        """It did not pass, but only because a criterion could not be checked."""
        checks: list[StrategyResult | CriterionResult] = [
            *self.strategy_results,
            *self.criteria_results,
        ]
        outcomes = {each.result for each in checks if each.required}
        broken = any(each.severity == "critical" for each in self.regressions)
        return "skipped" in outcomes and not ("fail" in outcomes or broken or self.lens_verdicts)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)
