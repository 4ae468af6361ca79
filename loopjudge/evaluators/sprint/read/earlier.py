"""An earlier result, whether the skill, the engine or loopjudge wrote it."""

from loopjudge.lenient.model import KebabWord, LenientCamel
from loopjudge.lenient.values import kebab_case

_ENGINE_NAMES = {
    "build-check": "build",
    "typescript-check": "typecheck",
    "unit-tests": "unit-test",
    "playwright-e2e": "playwright",
}


class EarlierStrategy(LenientCamel):
    strategy: KebabWord = ""
    result: KebabWord = ""
    tests_executed: int | None = None


class EarlierCriterion(LenientCamel):
    other_names = {"id": "criterionId"}

    criterion_id: KebabWord = ""
    result: KebabWord = ""


class EngineResult(LenientCamel):
    evaluator: KebabWord = ""
    passed: bool = False
    score: float | None = None
    """Absent where the engine skipped the strategy, which it also calls passed."""


class EarlierWork(LenientCamel):
    digest: str = ""
    has_changed: bool | None = None


class Earlier(LenientCamel):
    eval_id: str = ""
    contract_id: str = ""
    overall_result: KebabWord = ""
    strategy_results: list[EarlierStrategy] = []
    criteria_results: list[EarlierCriterion] = []
    results: list[EngineResult] = []
    work: EarlierWork | None = None

    @property
    def passed(self) -> bool:
        return _is_pass(self.overall_result)

    def strategy_passed(self, name: str) -> bool:
        outcomes = [(each.strategy, _is_pass(each.result)) for each in self.strategy_results] + [
            (_ENGINE_NAMES.get(each.evaluator, each.evaluator), each.passed)
            for each in self.results
            if each.score is not None
        ]
        return {passed for strategy, passed in outcomes if strategy == kebab_case(name)} == {True}

    def criterion_passed(self, criterion_id: str, required: bool) -> bool:
        """Many results list no criteria; one that passed met all that were required."""
        if not self.criteria_results:
            return required and self.passed
        same = (
            each for each in self.criteria_results if each.criterion_id == kebab_case(criterion_id)
        )
        return any(_is_pass(each.result) for each in same)

    def tests_executed(self, name: str) -> int | None:
        same = (each for each in self.strategy_results if each.strategy == kebab_case(name))
        return next((each.tests_executed for each in same), None)


def _is_pass(result: str) -> bool:
    """`PASS`, `passed` and `pass-AMENDED` all occur."""
    return result.startswith("pass")
