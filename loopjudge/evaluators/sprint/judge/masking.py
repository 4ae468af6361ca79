"""Masking secrets in what the strategies and the grader said. Ids and outcomes stay."""

from loopjudge.evaluators.sprint.judge.verdict import Seen
from loopjudge.evaluators.sprint.results import StrategyResult
from loopjudge.frozen import Model
from loopjudge.system.secrets import Secrets


def mask_strategy(strategy: StrategyResult, secrets: Secrets) -> StrategyResult:
    return _masked(strategy, secrets, "details", "output", "command", "faults")


def mask_opinions(seen: Seen, secrets: Secrets) -> Seen:
    """A grader may read `.env` itself, and quote it."""
    lenses = seen.lens_verdicts
    return seen._replace(
        criteria=[_masked(each, secrets, "evidence", "feedback") for each in seen.criteria],
        concerns=[
            _masked(each, secrets, "description", "expected", "reproduction")
            for each in seen.concerns
        ],
        regressions=[_masked(each, secrets, "description") for each in seen.regressions],
        lens_verdicts=lenses and [_masked(each, secrets, "summary") for each in lenses],
    )


def _masked(result: Model, secrets: Secrets, *fields: str) -> Model:
    update = {name: secrets.mask_values(getattr(result, name)) for name in fields}
    return result.model_copy(update=update)
