"""The verdict, from the strategies, the criteria and the last result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loopjudge.evaluators.sprint import results
from loopjudge.evaluators.sprint.judge.opinions import panel_passes
from loopjudge.evaluators.sprint.read.config import GENERAL
from loopjudge.evaluators.sprint.read.contracts import Contract
from loopjudge.evaluators.sprint.read.earlier import Earlier
from loopjudge.text import counted, listed, one_line

_MAX_FAULTS = 20


class Seen(NamedTuple):
    strategies: list[results.StrategyResult]
    criteria: list[results.CriterionResult]
    concerns: Sequence[results.Feedback] = ()
    lens_verdicts: list[results.LensVerdict] | None = None
    regressions: Sequence[results.Regression] = ()
    """Those that the grader found."""
    work: results.Work | None = None


def judge(
    contract: Contract, seen: Seen, earlier: Earlier | None, iteration: int, timestamp: str
) -> results.EvalResult:
    regressions = list(strategy_regressions(seen.strategies, earlier)) if earlier else []
    # Another sprint's criteria may have the same ids, but they are other criteria.
    if earlier and earlier.contract_id == contract.contract_id:
        regressions += criterion_regressions(seen.criteria, earlier)
    regressions += seen.regressions
    bars = list(_bars(seen, regressions))
    score = _score(seen.criteria)
    return results.EvalResult(
        eval_id=f"eval-{contract.contract_id}-{iteration}",
        contract_id=contract.contract_id,
        spec_id=contract.spec_id or "",
        timestamp=timestamp,
        iteration=iteration,
        overall_result="fail" if bars else "pass",
        score=score,
        strategy_results=seen.strategies,
        criteria_results=seen.criteria,
        regressions=regressions,
        generator_feedback=[*_feedback(seen), *seen.concerns],
        summary=" ".join([*_tally(seen, score), *bars]),
        work=seen.work,
        evaluator="panel" if seen.lens_verdicts else None,
        lens_verdicts=seen.lens_verdicts,
        concerns=list(seen.concerns),
    )


def _bars(seen: Seen, regressions: Sequence[results.Regression]) -> Iterator[str]:
    """Every reason why the sprint does not pass."""
    required = [each for each in seen.criteria if each.required]
    unmet = {
        "Required strategies that failed": [
            each.strategy for each in seen.strategies if each.required and each.result != "pass"
        ],
        "Required criteria that failed": [c.criterion_id for c in required if c.result == "fail"],
        "Required criteria that cannot be checked, which is a configuration problem": [
            each.criterion_id for each in required if each.result == "skipped"
        ],
    }
    yield from (f"{cause}: {listed(names, 5)}." for cause, names in unmet.items() if names)
    if critical := sum(regression.severity == "critical" for regression in regressions):
        yield f"{counted(critical, 'critical regression')}."
    if seen.lens_verdicts and not panel_passes(seen.lens_verdicts):
        yield "The panel needs more passes than fails."
    if not any(unmet.values()) and nothing_passed(seen.strategies, seen.criteria):
        yield "Nothing was verified: no check is required, and none passed."
    elif not any(unmet.values()) and not _shows_work(seen):
        yield (
            "Nothing shows that anything was built: no criterion passed, and there is no commit "
            "or `loopjudge start` to compare the files with."
        )


def _shows_work(seen: Seen) -> bool:
    passed = [each for each in seen.strategies if each.result == "pass"]
    return any(each.result == "pass" for each in seen.criteria) or any(
        each.kind == results.CHANGE or not (each.kind in GENERAL or each.checked_nothing)
        for each in passed
    )


def nothing_passed(
    strategies: Sequence[results.StrategyResult], criteria: Sequence[results.CriterionResult]
) -> bool:
    outcomes = [each.result for each in strategies if not each.checked_nothing]
    return "pass" not in outcomes + [each.result for each in criteria]


def _score(criteria: Sequence[results.CriterionResult]) -> results.Score:
    outcomes = [each.result for each in criteria]
    required = [each.result for each in criteria if each.required]
    return results.Score(
        criteria_total=len(outcomes),
        criteria_passed=outcomes.count("pass"),
        criteria_failed=outcomes.count("fail"),
        criteria_skipped=outcomes.count("skipped"),
        required_passed=required.count("pass"),
        required_failed=required.count("fail"),
        required_total=len(required),
    )


def _tally(seen: Seen, score: results.Score) -> Iterator[str]:
    passed = sum(each.result == "pass" for each in seen.strategies)
    yield (
        f"{score.criteria_passed} of {counted(score.criteria_total, 'criterion', 'criteria')} "
        f"and {passed} of {counted(len(seen.strategies), 'strategy', 'strategies')} passed."
    )
    if verdicts := seen.lens_verdicts:
        passes = sum(verdict.passed for verdict in verdicts)
        yield f"Panel: {passes} of {len(verdicts)} lenses passed ({passes / len(verdicts):.0%})."


def _feedback(seen: Seen) -> Iterator[results.Feedback]:
    for strategy in seen.strategies:
        if strategy.result == "fail":
            yield from _strategy_feedback(strategy)
    for each in seen.criteria:
        if each.result == "fail" or (each.required and each.result == "skipped"):
            yield results.Feedback(
                priority="high" if each.required else "low",
                category="bug" if each.rests_on else "missing-feature",
                description=f"{each.criterion_id}: {each.evidence}\n{each.feedback}".strip(),
                expected=each.description,
                reproduction=next((one.command or "" for one in each.rests_on), ""),
            )
    for verdict in seen.lens_verdicts or ():
        if not verdict.passed:
            description = f"Lens {verdict.lens}. {verdict.summary}"
            yield results.Feedback(priority="medium", category="quality", description=description)


def _strategy_feedback(strategy: results.StrategyResult) -> Iterator[results.Feedback]:
    faults = list(strategy.faults.items())[:_MAX_FAULTS]
    for subject, error in faults or [(strategy.strategy, strategy.details)]:
        yield results.Feedback(
            priority="critical" if strategy.required else "medium",
            category="quality" if strategy.kind == "lint" else "bug",
            description=f"{one_line(subject)}: {one_line(error, 1000) or 'fails'}",
            expected=f"The strategy {strategy.strategy} passes.",
            reproduction=strategy.command or "",
        )


def strategy_regressions(
    strategies: Sequence[results.StrategyResult], earlier: Earlier
) -> Iterator[results.Regression]:
    """Only required checks are critical, or running twice would turn a fail into a pass."""
    for each in strategies:
        before = earlier.tests_executed(each.strategy)
        if each.result == "fail" and earlier.strategy_passed(each.strategy):
            yield results.Regression(
                description=f"The strategy {each.strategy} passed before, and fails now.",
                evidence=f"It passed in {earlier.eval_id}.",
                severity="critical" if each.required else "major",
            )
        elif each.result == "pass" and before and (each.tests_executed or before) < before:
            yield results.Regression(
                description=f"The strategy {each.strategy} executes fewer tests than before.",
                evidence=f"{counted(before, 'test')} in {earlier.eval_id}, "
                f"{each.tests_executed} now.",
                severity="major",
            )


def criterion_regressions(
    criteria: Sequence[results.CriterionResult], earlier: Earlier
) -> Iterator[results.Regression]:
    for each in criteria:
        if each.result == "fail" and earlier.criterion_passed(each.criterion_id, each.required):
            yield results.Regression(
                description=f"The criterion {each.criterion_id} passed before, and fails now.",
                evidence=f"It passed in {earlier.eval_id}.",
                severity="critical" if each.required else "minor",
            )
