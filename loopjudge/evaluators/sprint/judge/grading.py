"""Asking the grader: once, or once for each lens of the panel."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from loopjudge.errors import InputError
from loopjudge.evaluators.sprint.judge import opinions
from loopjudge.evaluators.sprint.read.beginning import commit_before
from loopjudge.evaluators.sprint.read.config import Panel
from loopjudge.evaluators.sprint.read.contracts import Criterion
from loopjudge.evaluators.sprint.read.target import Target
from loopjudge.evaluators.sprint.read.workspace import Workspace
from loopjudge.evaluators.sprint.results import StrategyResult
from loopjudge.lenient.values import kebab_case
from loopjudge.project.excerpt import read_code
from loopjudge.runners.ids import without_volatile
from loopjudge.system.grader import Grader, GraderError

_TASK = """\
You are evaluating one sprint of a software project. You did not write the code. Change no file.

Answer for every entry of `criteria`, by its `id`, and for no other. Say `pass` only if the code
shows that the description holds, `fail` if it does not hold, and `skipped` if you cannot tell.
In `evidence`, cite what you saw; in `feedback`, say what must change.

`code` holds the sprint's diff and the files that it concerns; `code.omitted` names what was too
large to include. If you can read files, the project is your current folder. `strategies` have been
run already, and their results stand. `generator_report` is the author's own claim, not evidence.
A green suite does not show that a criterion holds: find the code, and the test that covers it.

Under `concerns`, list breaches of `principles` and of the contract's non-goals, and anything that
the sprint broke. What it broke has the category `regression`, and the priority `critical` only if
the sprint must not pass with it.
"""
_LENS_TASK = """
You are one member of a panel, and judge through the lens that `lens` names. {focus}
Set `passed` to whether the sprint is acceptable through this lens, and say why in `summary`.
"""
_FOCUS = {
    "correctness": "Ask whether the code does what the contract says, in edge cases too.",
    "security": "Look for injection, missing access checks, leaked secrets and unchecked input.",
    "regression": "Look for behaviour, interfaces and tests that the sprint broke or removed.",
    "quality": "Look for breached principles, dead or repeated code, and names that mislead.",
    "simplicity": "Look for code that could be deleted, or left to the platform. Tests, input "
    "checks, error handling, security and accessibility are never excess.",
}
_OTHER_FOCUS = "Attend to what an expert in that subject would check."
_TERMS = {"title", "description", "non_goals", "stop_conditions", "definition_of_done"}


def read_material(
    workspace: Workspace,
    target: Target,
    criteria: Sequence[Criterion],
    strategies: Sequence[StrategyResult],
) -> dict[str, object]:
    """All that the grader sees. It changes when the code does, and not from one run to the next."""
    contract = target.contract
    report = workspace.read_generator_report(contract.contract_id)
    named = (contract.estimated_files, contract.expected_changes, contract.description)
    mentions = f"{criteria} {named} {contract.evaluator_notes} {report}"
    return {
        "contract": contract.model_dump(include=_TERMS | {"evaluator_notes"}, exclude_none=True),
        "criteria": [
            {
                "id": each.criterion_id,
                "description": each.description,
                "method": each.verification_method,
                "required": each.required,
            }
            for each in criteria
        ],
        "principles": workspace.read_principles(),
        "generator_report": report,
        "strategies": [
            {"name": each.strategy, "result": each.result, "seen": without_volatile(each.details)}
            for each in strategies
        ],
        "code": read_code(workspace.root, commit_before(workspace.root, target), mentions),
    }


def ask(
    grader: Grader, material: Mapping[str, object], criteria: Sequence[Criterion], panel: Panel
) -> opinions.Opinions:
    try:
        if panel.is_active:
            return _ask_panel(grader, material, criteria, panel)
        opinion = grader.ask(_TASK, material, opinions.Opinion, _answers_each(criteria))
        return opinions.from_grader(criteria, opinion)
    except GraderError as error:
        raise GraderError(f"{error}. No verdict was saved; try again.") from None


def _ask_panel(
    grader: Grader, material: Mapping[str, object], criteria: Sequence[Criterion], panel: Panel
) -> opinions.Opinions:
    def ask_lens(lens: str) -> tuple[str, opinions.LensOpinion]:
        task = _TASK + _LENS_TASK.format(focus=_FOCUS.get(kebab_case(lens), _OTHER_FOCUS))
        data = {**material, "lens": lens}
        return lens, grader.ask(task, data, opinions.LensOpinion, _answers_each(criteria))

    with ThreadPoolExecutor(panel.max_concurrent) as pool:
        asked = [pool.submit(ask_lens, lens) for lens in panel.lenses]
        try:
            wait(asked, return_when=FIRST_EXCEPTION)
            # After a failure the running lenses finish, so that their answers are cached.
            pool.shutdown(cancel_futures=True)
        except BaseException:
            grader.cancel()  # A signal reaches only this thread.
            pool.shutdown(cancel_futures=True)
            raise
    return opinions.from_panel(criteria, [each.result() for each in asked])


def _answers_each(criteria: Sequence[Criterion]) -> Callable[[opinions.Opinion], None]:
    """Answers on criteria that were not asked about are ignored, so they decide nothing."""

    def accept(opinion: opinions.Opinion) -> None:
        answered = [graded.id for graded in opinion.criteria]
        for criterion in criteria:
            if answered.count(criterion.criterion_id) != 1:
                raise InputError(f"it must answer exactly once for `{criterion.criterion_id}`")

    return accept
