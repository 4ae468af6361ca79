"""The design checks: a critic's scores, compared with the contract's minimums."""

from collections.abc import Iterator
from functools import partial

from loopjudge.errors import InputError
from loopjudge.evaluators.app.layers import reviewers
from loopjudge.evaluators.app.layers.browser.chromium import NoBrowserError, find_browser
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read.contract import DesignCheck
from loopjudge.evaluators.app.read.project import SCORES, Project
from loopjudge.evaluators.app.read.scores import Critique, parse_critiques
from loopjudge.lenient.values import snake_case
from loopjudge.text import listed, one_line


def check_design(project: Project) -> list[CheckOutcome]:
    checks = project.contract.design_checks
    if not checks:
        return []
    required = any(check.required for check in checks)
    unjudged = partial(CheckOutcome, "design", is_judged=False, is_required=required)
    if project.mode == "lean":
        return [unjudged("design", "design", "SKIP", "Design checks skipped (Lean mode)")]
    failed: Status = "FAIL" if required else "WARN"
    ids = list(dict.fromkeys(name for check in checks for name in check.matrix_ids))
    try:
        find_browser(project.settings.browser, project.root)
        critiques = _read(project)
    except NoBrowserError as error:
        detail = f"The design critic has no browser: {error}"
        return [unjudged("infrastructure", "design", failed, detail, ids)]
    except InputError as error:
        return [unjudged("design", "design", failed, f"No design scores: {error}", ids)]
    return [outcome for one in critiques for outcome in judge_design(one, checks, failed)]


def _read(project: Project) -> list[Critique]:
    data = reviewers.read_verdict(project, SCORES, "design_command")
    stories = project.contract.stories
    if critiques := parse_critiques(data, SCORES, project.group, stories):
        return critiques
    raise InputError(f"{SCORES} scores none of this group's stories ({listed(stories)})")


def judge_design(
    critique: Critique, checks: list[DesignCheck], failed: Status
) -> Iterator[CheckOutcome]:
    subject = f"Design {critique.subject}".strip()
    for check in checks:
        if check.min_score is None:
            continue
        score = critique.scores.get(snake_case(check.name))
        missed: Status = "FAIL" if check.required else "WARN"
        status = "PASS" if score is not None and score >= check.min_score else missed
        given = "has no score" if score is None else f"scores {score:g}"
        detail = f"{subject}: {check.name} {given}, and needs {check.min_score:g}"
        name = f"{subject.lower()} {check.name}"
        yield CheckOutcome("design", "design", name, status, detail, check.matrix_ids)
    if critique.passes:
        detail = f"{subject}: the critic passes it"
        yield CheckOutcome("design", "design", subject.lower(), "PASS", detail)
        return
    reasons = f" ({listed(critique.failing_criteria, 5)})" if critique.failing_criteria else ""
    word = critique.verdict.upper() or "missing, and its scores do not make a PASS"
    detail = f"{subject}: the critic's verdict is {word}{reasons}"
    evidence = [one_line(str(critique.critique), 1000)] if critique.critique else []
    yield CheckOutcome("design", "design", subject.lower(), failed, detail, evidence=evidence)
