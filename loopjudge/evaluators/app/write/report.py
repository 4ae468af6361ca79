"""An evaluation as evaluator-report.md, evaluator-evidence.json, text, JSON and loop criteria."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from loopjudge.evaluators.app import verdict_files
from loopjudge.evaluators.app.evaluate import Evaluation
from loopjudge.evaluators.app.outcome import CheckOutcome, Section
from loopjudge.evaluators.app.read.project import FEATURES, REPORT
from loopjudge.loop.model.request import Criterion
from loopjudge.text import counted, listed, markdown_line, one_line, printable

LINE_LIMIT = 1200

_MOST_FAILURE_FILES = 20
_HEADINGS: dict[Section, str] = {
    "api": "API Checks",
    "playwright": "Playwright Checks",
    "design": "Design Checks",
    "architecture": "Architecture Checks",
    "security": "Security Gate",
    "performance": "Performance",
}
# Hooks search the report for this, so no log or page may put it there.
_VERDICT = re.compile("(verdict):", re.IGNORECASE)
_TALLY = {"PASS": "passed", "FAIL": "failed", "WARN": "warned", "SKIP": "skipped"}
_TOOLS = {
    "navigate": "browser_navigate",
    "reload": "browser_navigate",
    "resize": "browser_resize",
    "click": "browser_click",
    "check": "browser_click",
    "uncheck": "browser_click",
    "hover": "browser_hover",
    "fill": "browser_fill_form",
    "select": "browser_select_option",
    "press": "browser_press_key",
    "audit": "browser_evaluate",
}


def render_report(evaluation: Evaluation) -> str:
    lines = []
    for section, heading in _HEADINGS.items():
        outcomes = [outcome for outcome in evaluation.outcomes if outcome.section == section]
        bullets = [line for outcome in outcomes for line in _bullet(outcome)]
        lines += ["", f"## {heading}", "", *(bullets or ["- [SKIP] Nothing to check"])]
    lines += ["", "## Features Updated", "", *_feature_lines(evaluation)]
    title = f"# Evaluator Report — Group {markdown_line(evaluation.project.group)}"
    head = [
        _without_verdict(title),
        "",
        f"Date: {evaluation.timestamp}",
        f"VERDICT: {evaluation.verdict}",
    ]
    return "\n".join([*head, *map(_without_verdict, [*_limits(evaluation), *lines])]) + "\n"


def _limits(evaluation: Evaluation) -> Iterator[str]:
    if names := evaluation.not_judged:
        yield from ("", f"Not judged: {', '.join(map(markdown_line, names))}")
    contract = evaluation.project.contract
    requests = (*contract.api_checks, *contract.performance_checks)
    if unread := dict.fromkeys(key for each in requests for key in each.model_extra or ()):
        keys = ", ".join(map(markdown_line, unread))
        yield from ("", f"Not judged: these keys of API or performance checks: {keys}")
    if described := sum(bool(each.description) for each in contract.api_checks):
        checks = counted(described, "API check")
        yield from ("", f"Not judged: what only the `description` of {checks} asks for")


def _without_verdict(line: str) -> str:
    return _VERDICT.sub(r"\1 :", line)


def _bullet(outcome: CheckOutcome) -> Iterator[str]:
    ids = ", ".join(map(markdown_line, outcome.matrix_ids))
    traces = ids and f" — matrix_ids: {ids}"
    yield f"- [{outcome.status}] {markdown_line(outcome.detail, LINE_LIMIT)}{traces}"
    if lines := _evidence_lines(outcome):
        longest = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
        fence = "`" * max(3, longest + 1)
        yield from (f"  {line}" for line in (fence, *lines, fence))


def _evidence_lines(outcome: CheckOutcome) -> list[str]:
    return [line[:LINE_LIMIT] for text in outcome.evidence for line in printable(text).splitlines()]


def _feature_lines(evaluation: Evaluation) -> Iterator[str]:
    failure, known = evaluation.failure, evaluation.project.feature_ids
    result = f"FAIL ({failure.layer}: {markdown_line(failure.detail)})" if failure else "PASS"
    for name in evaluation.project.contract.features:
        if name in (known or ()):
            yield f"- {markdown_line(name)}: {result}"
    yield from (f"- [WARN] {markdown_line(note, LINE_LIMIT)}" for note in _notes(evaluation))


def _notes(evaluation: Evaluation) -> Iterator[str]:
    named, known = evaluation.project.contract.features, evaluation.project.feature_ids
    if not named:
        yield "The contract names no features"
    elif known is None:
        yield f"{FEATURES} is missing, so no feature was updated"
    elif unknown := [name for name in named if name not in known]:
        yield f"{FEATURES} lacks {', '.join(unknown)}"


def render_browser_evidence(evaluation: Evaluation) -> verdict_files.BrowserEvidence:
    checks: list[verdict_files.BrowserEvidenceCheck] = [
        {
            "id": outcome.id,
            "layer": outcome.layer,
            "verdict": _browser_verdict(outcome),
            "interactions": [_TOOLS.get(action, "browser_snapshot") for action in outcome.actions],
            "matrix_ids": list(outcome.matrix_ids),
        }
        for outcome in evaluation.outcomes
        if outcome.section == "playwright" and outcome.layer != "infrastructure"
    ]
    return {"group": evaluation.project.group, "timestamp": evaluation.timestamp, "checks": checks}


def _browser_verdict(outcome: CheckOutcome) -> verdict_files.BrowserVerdict:
    if not outcome.actions:
        return "untested"
    return "pass" if outcome.status == "PASS" else "fail"


def render_failures(evaluation: Evaluation) -> list[dict[str, Any]]:
    """The content of each eval-failures-NNN.json. It guesses at no error type or file."""
    failed = [outcome for outcome in evaluation.outcomes if outcome.status == "FAIL"]
    return [
        {
            "failure": {
                "layer": outcome.layer,
                "gate": "evaluator",
                "check": outcome.id,
                "actual": {"detail": one_line(outcome.detail, LINE_LIMIT)},
                "stack_trace": "\n".join(_evidence_lines(outcome)),
                "error_type": "unknown",
                "files_likely_involved": [],
                "prior_attempts": [],
            }
        }
        for outcome in failed[:_MOST_FAILURE_FILES]
    ]


def render_text(evaluation: Evaluation, *, with_evidence: bool = False) -> str:
    counts = Counter[str](outcome.status for outcome in evaluation.outcomes)
    tally = ", ".join(
        f"{counts[status]} {word}" for status, word in _TALLY.items() if counts[status]
    )
    lines = [f"Group {one_line(evaluation.project.group)}: {evaluation.verdict} ({tally})"]
    if names := evaluation.not_judged:
        lines[0] += f"; not judged: {one_line(listed(names, 12), LINE_LIMIT)}"
    for status in ("FAIL", "WARN"):
        for outcome in evaluation.outcomes:
            if outcome.status == status:
                lines.append(f"[{status}] {one_line(outcome.detail, LINE_LIMIT)}")
                lines += [f"    {line}" for line in _evidence_lines(outcome) if with_evidence]
    lines += [f"[WARN] {one_line(note)}" for note in _notes(evaluation)]
    return "\n".join([*lines, f"Report: {REPORT}"])


def render_data(evaluation: Evaluation) -> dict[str, Any]:
    failure = evaluation.failure
    return {
        "group": evaluation.project.group,
        "mode": evaluation.project.mode,
        "verdict": evaluation.verdict,
        "timestamp": evaluation.timestamp,
        "failure_layer": failure and failure.layer,
        "failure_reason": failure and one_line(failure.detail, LINE_LIMIT),
        "not_judged": evaluation.not_judged,
        "checks": [
            {
                "id": outcome.id,
                "layer": outcome.layer,
                "status": outcome.status,
                "detail": one_line(outcome.detail, LINE_LIMIT),
                "evidence": _evidence_lines(outcome),
                "matrix_ids": list(outcome.matrix_ids),
                "by_grader": outcome.by_grader,
            }
            for outcome in evaluation.outcomes
        ],
    }


def loop_criteria(evaluation: Evaluation) -> list[Criterion]:
    """Warnings and skipped checks decide nothing, so they are left out."""
    return [
        Criterion(outcome.id, outcome.status == "PASS", outcome.detail)
        for outcome in evaluation.outcomes
        if outcome.status in ("PASS", "FAIL")
    ]
