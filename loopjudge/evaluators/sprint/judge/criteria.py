"""Deciding the criteria that strategies can decide."""

import re
from collections.abc import Sequence

from loopjudge.evaluators.sprint.read.config import BUILT_IN, GENERAL, SUITES
from loopjudge.evaluators.sprint.read.contracts import Criterion
from loopjudge.evaluators.sprint.results import CHANGE, CriterionResult, Outcome, StrategyResult
from loopjudge.lenient.values import kebab_case
from loopjudge.text import listed, one_line

_ALIASES = {"test": "unit-test", "tests": "unit-test", "unit-tests": "unit-test"}
_ALIASES |= {"type-check": "typecheck", "e2e": "playwright"}
_RUN_CLAUSE = re.compile(r"\b[Rr]un\b(.*?)(?:\.\s|$)")
GREEN_SUITE = "only a green suite"
_ONLY_A_SUITE = (
    " This is based only on a green suite: no test is tied to the criterion, "
    "so nothing shows that it is met."
)


def kind_of(criterion: Criterion) -> str:
    """The type of strategy that its method names, if it names one."""
    method = kebab_case(criterion.verification_method)
    return _ALIASES.get(method, method)


def decide(criterion: Criterion, strategies: Sequence[StrategyResult]) -> CriterionResult | None:
    """The criterion's result, or None if it needs an opinion."""
    method = kebab_case(criterion.verification_method)
    named = _named(method, strategies)
    kind = kind_of(criterion)
    if not named and kind in BUILT_IN:
        reason = f"No `{kind}` strategy is configured."
        repair = f"Add a `{kind}` strategy to `evaluator.strategies`, or change the method."
        return conclude(criterion, "skipped", f"no {kind} strategy", reason, repair)
    checked = [strategy for strategy in named if not strategy.checked_nothing]
    if _unsent(criterion, named) and all(each.result == "pass" for each in checked):
        return None
    if checked:
        if any(each.kind in SUITES for each in checked):
            checked += [each for each in strategies if each.kind == CHANGE and each.faults]
        return _from_strategies(criterion, checked)
    # A grader must not pass "Run lint and the tests" when we ran them and saw them fail.
    if failed := [each for each in _told_to_run(criterion, strategies) if each.result == "fail"]:
        return _from_strategies(criterion, failed)
    return None


def without_grader(criterion: Criterion, strategies: Sequence[StrategyResult]) -> CriterionResult:
    idle = _named(kebab_case(criterion.verification_method), strategies)
    method = one_line(criterion.verification_method, 80)
    if unsent := _unsent(criterion, idle):
        reason = f"{listed(unsent)} was not sent: only a plain GET is guessed from a contract."
        repair = "List the request under the strategy's `config.endpoints`, or pass --grader CMD."
        return conclude(criterion, "skipped", "request not sent", reason, repair)
    cause = idle[0].details if idle else f"No strategy checks the method `{method}`."
    return conclude(
        criterion,
        "skipped",
        "no grader",
        f"{cause} It needs an opinion, and no grader is configured.",
        "Pass --grader CMD or set `[grader] command`, or name a strategy that checks it.",
    )


def shows_work(result: CriterionResult) -> bool:
    """Whether it passed a check that was made for it."""
    return result.result == "pass" and any(each.kind not in GENERAL for each in result.rests_on)


def without_a_change(criterion: Criterion, passed: CriterionResult) -> CriterionResult:
    """For a general check, with neither a grader nor anything to compare the files with."""
    names = listed([each.strategy for each in passed.rests_on])
    return conclude(
        criterion,
        "skipped",
        "no baseline",
        f"{names} passed, but nothing shows that anything was built for this sprint.",
        "Before a sprint, commit the project to git or run `loopjudge start`. "
        "To judge this one as it is, pass --grader CMD.",
    )


def conclude(
    criterion: Criterion, outcome: Outcome, basis: str, evidence: str, feedback: str = ""
) -> CriterionResult:
    return CriterionResult(
        criterion_id=criterion.criterion_id,
        description=criterion.description,
        required=criterion.required,
        result=outcome,
        basis=basis,
        evidence=evidence,
        feedback=feedback,
    )


def _named(method: str, strategies: Sequence[StrategyResult]) -> list[StrategyResult]:
    named = [each for each in strategies if method in (each.kind, kebab_case(each.strategy))]
    return named or [each for each in strategies if each.kind == _ALIASES.get(method)]


def _unsent(criterion: Criterion, strategies: Sequence[StrategyResult]) -> list[str]:
    words = " ".join(criterion.description.split())
    return [
        request
        for strategy in strategies
        for request in strategy.unsent
        if re.search(rf"{re.escape(request)}(?![\w/-])", words)
    ]


def _told_to_run(
    criterion: Criterion, strategies: Sequence[StrategyResult]
) -> list[StrategyResult]:
    clauses = " ".join(_RUN_CLAUSE.findall(criterion.verification_method))
    words = {_ALIASES.get(each, each) for each in re.findall(r"(?<![.\w])[a-z][\w-]*", clauses)}
    return [each for each in strategies if each.kind in BUILT_IN and each.kind in words]


def _from_strategies(criterion: Criterion, strategies: list[StrategyResult]) -> CriterionResult:
    outcomes = {strategy.result for strategy in strategies}
    evidence = " ".join(f"{each.strategy}: {each.details}" for each in strategies)
    basis = ", ".join(each.strategy for each in strategies)
    if outcomes == {"pass"} and any(each.kind in SUITES for each in strategies):
        result = conclude(criterion, "pass", GREEN_SUITE, evidence + _ONLY_A_SUITE)
    elif outcomes == {"pass"}:
        result = conclude(criterion, "pass", basis, evidence)
    else:
        names = ", ".join(f"`{each.strategy}`" for each in strategies if each.result != "pass")
        outcome: Outcome = "fail" if "fail" in outcomes else "skipped"
        result = conclude(criterion, outcome, basis, evidence, f"Make {names} run and pass.")
    return result.model_copy(update={"rests_on": strategies})
