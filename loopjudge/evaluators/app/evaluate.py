"""Running every layer in order. Only a reviewer's command writes files at this stage."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from loopjudge.evaluators.app.layers import api, latency
from loopjudge.evaluators.app.layers.architecture import check_architecture
from loopjudge.evaluators.app.layers.browser.checks import check_ui, flow_outcome
from loopjudge.evaluators.app.layers.commit_gate import check_commit_gate
from loopjudge.evaluators.app.layers.design import check_design
from loopjudge.evaluators.app.layers.health import check_health
from loopjudge.evaluators.app.layers.matrix import judge_matrix
from loopjudge.evaluators.app.layers.prose import check_prose
from loopjudge.evaluators.app.layers.security import check_security
from loopjudge.evaluators.app.layers.slo import check_slo
from loopjudge.evaluators.app.outcome import CheckOutcome, Section
from loopjudge.evaluators.app.read.baseline import Timing
from loopjudge.evaluators.app.read.project import REPORT, Project
from loopjudge.evaluators.app.verdict_files import MatrixVerdict, SloVerdict
from loopjudge.system.secrets import Secrets
from loopjudge.text import numbered

_LEFT_OUT_WHEN_LEAN = ("design", "accessibility")


@dataclass(frozen=True)
class Evaluation:
    project: Project
    outcomes: list[CheckOutcome]
    timings: dict[str, Timing] = field(default_factory=dict)
    slo_verdict: SloVerdict | None = None
    matrix_verdict: MatrixVerdict | None = None
    timestamp: str = ""

    @property
    def failure(self) -> CheckOutcome | None:
        return next((outcome for outcome in self.outcomes if outcome.status == "FAIL"), None)

    @property
    def not_judged(self) -> list[str]:
        """The required checks that the verdict says nothing about."""
        unjudged = (each for each in self.outcomes if each.is_required and not each.ran)
        return [each.subject or each.id for each in unjudged]

    @property
    def verdict(self) -> str:
        return "FAIL" if self.failure else "PASS"


def evaluate(project: Project) -> Evaluation:
    health = check_health(project)
    if health.status == "PASS":
        evaluation = _failing_unmade_checks(_evaluate_live(project, health))
    else:
        offline = [*check_architecture(project), *check_prose(project), *check_security(project)]
        evaluation = Evaluation(project, [health, *_not_run(project), *offline])
    evaluation = _with_matrix(_unless_nothing_ran(evaluation))
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    ids = numbered((outcome.id for outcome in evaluation.outcomes), "{}#{}")
    outcomes = [each._replace(id=next(ids)) for each in _masked(evaluation.outcomes, project)]
    return replace(evaluation, outcomes=outcomes, timestamp=now)


def _masked(outcomes: list[CheckOutcome], project: Project) -> Iterator[CheckOutcome]:
    secrets = Secrets(project.root)

    def mask(text: str) -> str:
        return secrets.mask(project.values.masked(text))

    for outcome in outcomes:
        evidence = [mask(line) for line in outcome.evidence]
        yield outcome._replace(detail=mask(outcome.detail), evidence=evidence)


def _evaluate_live(project: Project, health: CheckOutcome) -> Evaluation:
    exchanges, values = api.run_api_checks(project)
    outcomes = [health, *(exchange.outcome for exchange in exchanges)]
    outcomes += check_ui(project, values)
    outcomes += check_design(project)
    outcomes += check_architecture(project)
    outcomes += check_prose(project)
    outcomes += check_security(project)
    timed, timings = latency.measure(project, exchanges, values)
    outcomes += timed
    if project.baseline is None and timings:
        detail = "No baseline existed, so one is recorded; later runs are compared with it"
        outcomes.append(CheckOutcome("performance", "performance", "baseline", "WARN", detail))
    slo_outcomes, slo_verdict = check_slo(project)
    return Evaluation(project, outcomes + slo_outcomes, timings, slo_verdict)


def _failing_unmade_checks(evaluation: Evaluation) -> Evaluation:
    """Unknown never counts as passed. A failure in the same layer already explains the gap."""
    excused = {each.layer for each in evaluation.outcomes if each.status == "FAIL"} - {"unit_test"}
    if "infrastructure" in excused:
        excused.add("playwright")
    if "api" in excused:
        excused.add("performance")
    if evaluation.project.mode == "lean":
        excused.update(_LEFT_OUT_WHEN_LEAN)

    def judged(outcome: CheckOutcome) -> CheckOutcome:
        is_unmade = outcome.is_required and not outcome.ran and outcome.status != "FAIL"
        if not is_unmade or outcome.layer in excused:
            return outcome
        detail = f"A required check was not made. {outcome.detail}"
        return outcome._replace(status="FAIL", detail=detail, is_judged=False)

    return replace(evaluation, outcomes=[*map(judged, evaluation.outcomes)])


def _not_run(project: Project) -> Iterator[CheckOutcome]:
    contract, reason = project.contract, "not run: the application is down"
    yield from (api.api_outcome(check, "SKIP", reason) for check in contract.api_checks)
    yield from (flow_outcome(check, "SKIP", reason) for check in contract.playwright_checks)
    layers: list[tuple[Section, str, object]] = [
        ("playwright", "accessibility", contract.accessibility_checks),
        ("design", "design", contract.design_checks),
        ("performance", "performance", contract.api_checks or contract.performance_checks),
    ]
    for section, layer, checks in layers:
        if checks:
            yield CheckOutcome(section, layer, layer, "SKIP", f"{layer.title()} checks {reason}")


def _unless_nothing_ran(evaluation: Evaluation) -> Evaluation:
    """Health, the SLO and the security gate hold for every group, built or not."""
    layers = {each.layer for each in evaluation.outcomes if each.ran} - {"docker", "slo"}
    if evaluation.not_judged or not evaluation.project.contract.security_checks:
        layers.discard("security")
    if layers or evaluation.failure:
        return evaluation
    detail = (
        "No check of the contract ran, so nothing shows that its features were built. "
        "It needs api_checks, playwright_checks or files_must_exist"
    )
    nothing = CheckOutcome("architecture", "unit_test", "no check ran", "FAIL", detail)
    return replace(evaluation, outcomes=[*evaluation.outcomes, nothing])


def _with_matrix(evaluation: Evaluation) -> Evaluation:
    project = evaluation.project
    if project.matrix is None:
        return evaluation
    modified = _read_times(project, project.matrix.paths(project.group))
    seen = [*evaluation.outcomes, *check_commit_gate(project)]
    outcomes, verdict = judge_matrix(
        project.matrix, project.contract, project.group, modified, seen
    )
    return replace(evaluation, outcomes=seen + outcomes, matrix_verdict=verdict)


def _read_times(project: Project, names: set[str]) -> dict[str, float]:
    """When each file was last changed. The report is about to be written, so it is the newest."""
    modified: dict[str, float] = {}
    for name in names:
        path = project.root / name.replace("\\", "/").lstrip("/")
        with suppress(OSError, ValueError):
            is_report = path == project.root / REPORT
            modified[name] = math.inf if is_report else path.stat().st_mtime_ns
    return modified
