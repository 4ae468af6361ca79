"""One evaluation: read, run, judge, write."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from loopjudge.errors import InputError, LoopjudgeError, MissingInputError
from loopjudge.evaluators.sprint.judge import criteria, grading
from loopjudge.evaluators.sprint.judge.masking import mask_opinions, mask_strategy
from loopjudge.evaluators.sprint.judge.opinions import Opinions
from loopjudge.evaluators.sprint.judge.verdict import Seen, judge
from loopjudge.evaluators.sprint.read.baseline import read_change, read_work_digest
from loopjudge.evaluators.sprint.read.checkout import read_checkout
from loopjudge.evaluators.sprint.read.config import BoberConfig, Panel
from loopjudge.evaluators.sprint.read.contracts import Contract, Sprint
from loopjudge.evaluators.sprint.read.earlier import Earlier
from loopjudge.evaluators.sprint.read.target import Target, read_target
from loopjudge.evaluators.sprint.read.workspace import Workspace, read_contract, read_plan
from loopjudge.evaluators.sprint.results import (
    CHANGE,
    CriterionResult,
    EvalResult,
    StrategyResult,
    Work,
)
from loopjudge.evaluators.sprint.strategies.change import examine
from loopjudge.evaluators.sprint.strategies.plugins import PluginContext
from loopjudge.evaluators.sprint.strategies.run import run_strategies
from loopjudge.evaluators.sprint.write.report import Evaluation
from loopjudge.evaluators.sprint.write.save import write_result
from loopjudge.system.grader import Grader
from loopjudge.system.lock import locked
from loopjudge.system.secrets import Secrets
from loopjudge.system.work import work_folder


def evaluate(
    root: Path, contract_id: str | None = None, grader: Grader | None = None
) -> Evaluation:
    """Judge the sprint and save the result. If there is no verdict, nothing is saved."""
    workspace = Workspace(root)
    config = workspace.read_config()
    target = read_target(workspace, contract_id)
    if config.evaluator.panel.is_active and grader is None:
        raise MissingInputError(
            "`evaluator.panel` is enabled, and its lenses can give no verdicts without a grader; "
            "pass --grader CMD, set `[grader] command`, or disable the panel"
        )
    checkout = read_checkout(root)
    context = PluginContext(
        config.evaluator.plugins, workspace.config_path(), target.path, checkout.uncommitted or []
    )
    # Read first, so that what the strategies leave behind does not look like work.
    change = read_change(root, target)
    methods = [criteria.kind_of(each) for each in target.contract.success_criteria]
    strategies = run_strategies(root, config, target.contract, context, methods)
    if change:
        strategies.append(examine(root, change, strategies))
    secrets = Secrets(root)
    strategies = [mask_strategy(strategy, secrets) for strategy in strategies]
    work = Work(digest=read_work_digest(root), has_changed=not change.is_empty if change else None)
    seen = _decide(workspace, target, strategies, grader, config.evaluator.panel)
    # When a completed sprint is judged again, the files may hold the next one's work.
    seen = mask_opinions(seen, secrets)._replace(work=None if target.contract.is_done else work)
    result, notes = _save(workspace, target, seen)
    notes += _remarks(workspace, config, grader, result)
    return Evaluation(target.contract.title, checkout, result, notes)


def _decide(
    workspace: Workspace,
    target: Target,
    strategies: list[StrategyResult],
    grader: Grader | None,
    panel: Panel,
) -> Seen:
    knows_change = any(each.kind == CHANGE for each in strategies)
    decided = [
        (each, criteria.decide(each, strategies)) for each in target.contract.success_criteria
    ]
    shows_work = knows_change or any(criteria.shows_work(result) for _, result in decided if result)
    for index, (criterion, result) in enumerate(decided):
        if result is None or result.result != "pass":
            continue
        is_only_a_suite = result.basis == criteria.GREEN_SUITE
        if grader and (is_only_a_suite or not shows_work):
            decided[index] = criterion, None
        elif not shows_work or (is_only_a_suite and not knows_change):
            decided[index] = criterion, criteria.without_a_change(criterion, result)
    undecided = [criterion for criterion, result in decided if result is None]
    checks: list[StrategyResult | CriterionResult] = [*strategies]
    checks += [result for _, result in decided if result]
    holds = all(check.result == "pass" for check in checks if check.required)
    # Reviewing only the principles is not worth the cost while checks still fail.
    if grader and (undecided or panel.is_active or (holds and workspace.read_principles())):
        material = grading.read_material(workspace, target, undecided, strategies)
        opinions = grading.ask(grader, material, undecided, panel)
    else:
        opinions = Opinions([criteria.without_grader(each, strategies) for each in undecided])
    graded = iter(opinions.criteria)
    results = [result or next(graded) for _, result in decided]
    return Seen(
        strategies, results, opinions.concerns, opinions.lens_verdicts, opinions.regressions
    )


def _save(workspace: Workspace, judged: Target, seen: Seen) -> tuple[EvalResult, list[str]]:
    """Under the lock, read again whatever another run may have changed meanwhile."""
    with locked(work_folder(workspace.root) / "sprint.lock"):
        contract = read_contract(judged.path).model_copy(
            update={"spec_id": judged.contract.spec_id}
        )
        if contract.success_criteria != judged.contract.success_criteria:
            raise LoopjudgeError(
                f"{judged.path}: its criteria changed during the evaluation. "
                "No verdict was saved; try again."
            )
        sprints, notes = _read_sprints(workspace, judged)
        result = judge(
            contract,
            seen,
            _read_earlier(workspace, contract, sprints),
            workspace.next_iteration(contract.contract_id),
            f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        )
        target = judged._replace(contract=contract)
        return result, write_result(workspace, target, sprints, result) + notes


def _read_sprints(workspace: Workspace, target: Target) -> tuple[list[Sprint], list[str]]:
    """A broken contract of another sprint does not fail this one, but leaves the plan open."""
    try:
        return workspace.read_sprints(read_plan(target.plan_path)) if target.plan_path else [], []
    except InputError as error:
        return [], [f"The plan was left as it is: {error}"]


def _read_earlier(
    workspace: Workspace, contract: Contract, sprints: Sequence[Sprint]
) -> Earlier | None:
    """The contract's last result; for its first, that of the nearest sprint before it."""
    ids = [sprint.contract_id for sprint in sprints]
    before = ids[: ids.index(contract.contract_id)] if contract.contract_id in ids else []
    results = map(workspace.read_last_result, [contract.contract_id, *reversed(before)])
    return next(filter(None, results), None)


def _remarks(
    workspace: Workspace, config: BoberConfig, grader: Grader | None, result: EvalResult
) -> list[str]:
    examined = [each for each in result.strategy_results if each.kind == CHANGE]
    remarks = [note for each in examined for note in each.output.splitlines()]
    faults = workspace.read_result_faults(result.contract_id)
    remarks += [f"Regressions were not looked for against {fault}" for fault in faults]
    if grader is None and (workspace.folder / "principles.md").is_file():
        remarks.append("The principles were not reviewed: that needs a grader.")
    if not result.passed and result.iteration >= (limit := config.evaluator.max_iterations):
        remarks.append(f"This sprint has used up `evaluator.maxIterations` ({limit}).")
    return remarks
