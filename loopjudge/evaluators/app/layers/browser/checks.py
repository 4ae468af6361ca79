"""The checks that need a browser: the flows, then the accessibility audit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from loopjudge.evaluators.app.layers.browser import chromium, steps
from loopjudge.evaluators.app.layers.browser.steps import Prose
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read import placeholders
from loopjudge.evaluators.app.read.contract import AccessibilityCheck, BrowserCheck
from loopjudge.evaluators.app.read.placeholders import Values
from loopjudge.evaluators.app.read.project import Project
from loopjudge.text import counted, listed, one_line

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext


def check_ui(project: Project, values: Values) -> list[CheckOutcome]:
    contract, settings = project.contract, project.settings
    if not contract.playwright_checks and not contract.accessibility_checks:
        return []
    try:
        program = chromium.find_browser(settings.browser, project.root)
        with chromium.open_browser(program, settings.timeout_seconds) as context:
            outcomes = [
                _run(project, check, values, context) for check in contract.playwright_checks
            ]
            for check in contract.accessibility_checks:
                for path in check.urls or ["/"]:
                    outcomes += _audit(project, check, values.fill_path(path), context)
            return outcomes
    except chromium.NoBrowserError as error:
        return list(_without_browser(project, values, error))


def _without_browser(
    project: Project, values: Values, error: chromium.NoBrowserError
) -> Iterator[CheckOutcome]:
    contract = project.contract
    needed = contract.playwright_checks or any(c.required for c in contract.accessibility_checks)
    detail = f"No browser: {error}"
    missing = CheckOutcome("playwright", "infrastructure", "browser", "FAIL", detail)
    yield missing if needed else missing._replace(status="WARN", is_judged=False, is_required=False)
    for check in contract.playwright_checks:
        refusal = _refusal(project, check, values)
        yield flow_outcome(
            check, "FAIL" if refusal else "SKIP", f"not run: {refusal or 'no browser'}"
        )


def _refusal(project: Project, check: BrowserCheck, values: Values) -> str | None:
    """Why the check cannot be run as it is written. Found before it changes anything."""
    faults, names = [], []
    for number, step in steps.plan(check):
        names += steps.unfilled(step.step if isinstance(step, Prose) else step, values)
        if isinstance(step, Prose) and project.grader is None:
            faults.append(f"step {number} ({steps.render_step(step.step)}): {step.reason}")
    advice = [f"{listed(faults, 2)}. {steps.REWRITE}"] if faults else []
    return "; ".join(advice + ([placeholders.advice(names)] if names else [])) or None


def _run(
    project: Project, check: BrowserCheck, values: Values, context: "BrowserContext"
) -> CheckOutcome:
    from loopjudge.evaluators.app.layers.browser.flows import Flow

    if refusal := _refusal(project, check, values):
        return flow_outcome(check, "FAIL", f"not run: {refusal}")
    flow = Flow(project, check, values)
    fault = flow.run(context, steps.plan(check))
    assertions = counted(sum(map(steps.asserts, flow.done)), "assertion")
    result = fault or f"{counted(len(flow.done), 'step')}, {assertions}"
    result += " (steps by the grader)" if flow.by_grader else ""
    return flow_outcome(check, "FAIL" if fault else "PASS", result)._replace(
        evidence=flow.evidence, by_grader=flow.by_grader, actions=[s.action for s in flow.done]
    )


def flow_outcome(check: BrowserCheck, status: Status, result: str) -> CheckOutcome:
    purpose = one_line(check.description, 100)
    detail = f"{': '.join(filter(None, (check.id, purpose)))} → {result}"
    name = check.id or purpose or "browser check"
    return CheckOutcome("playwright", "playwright", name, status, detail, check.matrix_ids)


def _audit(
    project: Project, check: AccessibilityCheck, path: str, context: "BrowserContext"
) -> list[CheckOutcome]:
    from loopjudge.evaluators.app.layers.browser.page import StepError, audit

    detail = f"Accessibility of {path}"
    page = CheckOutcome(
        "playwright", "accessibility", f"axe {path}", "PASS", detail, check.matrix_ids
    )
    try:
        violations = audit(context, project.manifest.ui_url(path))
    except (StepError, chromium.NoBrowserError) as error:
        layer = "infrastructure" if isinstance(error, chromium.NoBrowserError) else page.layer
        counts = project.mode == "full" or layer == "infrastructure"
        status: Status = "FAIL" if check.required and counts else "WARN"
        detail += f": the audit did not run: {error}"
        page = page._replace(is_judged=False, is_required=check.required)
        return [page._replace(layer=layer, status=status, detail=detail)]
    page = page._replace(actions=["navigate", "audit"])
    blocking = check.block_impacts if project.mode == "full" else []
    found = [_violation(page, one, one["impact"] in blocking) for one in violations]
    return found or [page._replace(detail=f"{detail}: no violations")]


def _violation(page: CheckOutcome, violation: dict[str, Any], blocks: bool) -> CheckOutcome:
    rule, places = violation["id"], listed(violation["selectors"], 10)
    return page._replace(
        id=f"{page.id} {rule}",
        status="FAIL" if blocks else "WARN",
        detail=f"{page.detail}: {rule} ({violation['impact']}) at {places}: {violation['help']}",
    )
