"""The result of one run, from its grading.json or from its part of a benchmark.json."""

import re
from dataclasses import replace

from loopjudge.errors import InputError
from loopjudge.evaluators.skill.fields import Fields
from loopjudge.evaluators.skill.models import Assertion, Criticism, Run

_MARK = ("passed", "pass")
_ALL_IS_WELL = re.compile(
    r"(?:no|none|nothing)\b(?: \w+){0,2} ?(?:suggest|issue|concern|chang|flag|to add|needed|\W*$)",
    re.IGNORECASE,
)
_WEAK = re.compile(
    r"\b(?:weak|trivial\w*|superficial|shallow|non-?discriminating|too (?:easy|lenient|loose)"
    r"|would (?:also |still )?pass|not discriminat\w+|presence but not)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\b(?:no|none|nothing|not|nor|neither|non)\b|n't", re.IGNORECASE)


def parse_run(grading: Fields, totals: Fields, run: Run) -> Run:
    """`run` with what the grading says. `totals` is the object that holds its counts."""
    items = grading.children("expectations", "assertions", "assertion_results", "assertion_details")
    rate, total = _stated(totals)
    if rate is not None and not any(name in item.data for item in items for name in _MARK):
        items = []  # They only restate what was expected, so the summary has the result.
    assertions = tuple(map(_assertion, items))
    marks = [assertion.passed for assertion in assertions if assertion.passed is not None]
    unscored = len(assertions) - len(marks)
    if assertions and (total or 0) <= len(assertions):
        rate, total = (sum(marks) / len(marks) if marks else None), len(marks)
    elif rate is not None and total:
        # The list is only a part, but what it shows as failed did fail.
        rate = min(rate, 1 - marks.count(False) / total)
    return replace(
        run,
        rate=rate,
        scored=total,
        unscored=unscored,
        assertions=assertions,
        criticisms=_criticisms(grading),
        analytical=bool(grading.flag("analytical_eval") or totals.flag("analytical_eval")),
    )


def _assertion(item: Fields) -> Assertion:
    return Assertion(
        item.text("text", "expectation", "assertion", "description", "name"),
        item.flag(*_MARK),
        item.text("evidence", "reason"),
    )


def _stated(totals: Fields) -> tuple[float | None, int | None]:
    """The rate and the number of assertions that a summary gives. Counts outrank its rate."""
    passed = totals.amount("passed", "pass_count", "assertions_passed", "total_passed")
    failed = totals.amount("failed")
    total = totals.amount("total", "total_count", "assertions_total", "total_assertions")
    if total is None and passed is not None and failed is not None:
        total = passed + failed
    rate = parse_rate(totals)
    if total == 0:
        # An aggregator writes zeros for a grading that has no summary.
        return rate or None, None
    if total is None or passed is None:
        return rate, None if total is None else int(total)
    if passed > total:
        raise InputError(f"{totals.source}: more passed ({passed:g}) than the total ({total:g})")
    return passed / total, int(total)


def _criticisms(grading: Fields) -> tuple[Criticism, ...]:
    feedback = grading.child("eval_feedback")
    found = [
        Criticism(item.text("assertion"), reason)
        for item in feedback.children("suggestions")
        if (reason := item.text("reason", "text", "suggestion", "assertion"))
        and not _ALL_IS_WELL.match(reason)
    ]
    overall = feedback.text("overall") or grading.text("eval_feedback")
    if not found and any(map(_calls_weak, re.split(r"[.;,]", overall))):
        found.append(Criticism("", overall))
    return tuple(found)


def _calls_weak(clause: str) -> bool:
    found = _WEAK.search(clause)
    return found is not None and not _DENIED.search(clause, 0, found.start())


def parse_rate(totals: Fields) -> float | None:
    return totals.rate("pass_rate", "mean_pass_rate", "overall_pass_rate", "avg_pass_rate")


def parse_seconds(timing: Fields) -> float | None:
    """Aggregators write 0 for a time that nobody took."""
    seconds = timing.amount("total_duration_seconds", "time_seconds", "duration_seconds")
    return seconds or (timing.amount("duration_ms", "mean_duration_ms") or 0) / 1000 or None
