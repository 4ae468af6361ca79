"""The reports that we write ourselves, for `verify` and for an evaluator's `--decide`."""

import math
from typing import Any

from loopjudge.checks.observation import Observation
from loopjudge.loop.judge.ship_conditions import check_error
from loopjudge.loop.model.request import Submission
from loopjudge.runners.result import TestRun
from loopjudge.text import one_line, render_moment


def from_observation(seen: Observation, now: float) -> dict[str, Any] | None:
    """None if the tests did not start, for then there is nothing to report."""
    if seen.test is None or not seen.test.started:
        return None
    tests = seen.tests or TestRun()
    counted = (tests.passed or 0) + (tests.failed or 0)
    has_counts = counted > 0 and tests.passed is not None
    others = [check for check in seen.checks if check.name != "test" and check.exit_code != 0]
    return _report(
        now,
        score=_percent(tests.passed or 0, counted) if has_counts else 100 * seen.is_green,
        passed=seen.is_green and not others,
        exit_code=seen.test.exit_code,
        failed=[{"id": check.name, "error": check_error(check)} for check in others],
        dimensions={"tests": {"passed": seen.is_green, "failing": tests.failed}},
    )


def from_submission(submission: Submission, now: float) -> dict[str, Any]:
    failed = [criterion for criterion in submission.criteria if not criterion.passed]
    total = len(submission.criteria)
    passed = total > 0 and not failed
    return _report(
        now,
        score=_percent(total - len(failed), total) if total else 0,
        passed=passed,
        exit_code=int(not passed),
        failed=[{"id": one.id, "error": one_line(one.detail)} for one in failed],
        dimensions={},
    )


def submitted_tests(submission: Submission) -> TestRun:
    passed = sum(criterion.passed for criterion in submission.criteria)
    failed = len(submission.criteria) - passed
    return TestRun(
        runner=submission.source,
        outcome="red" if failed else "green" if passed else "empty",
        passed=passed,
        failed=failed,
        recognised=True,
        can_ship=passed > 0 and not failed,
    )


def _percent(part: int, whole: int) -> float:
    """Rounded down, so that one failure among thousands is not 100."""
    return math.floor(1000 * part / whole) / 10


def _report(
    now: float,
    score: float,
    passed: bool,
    exit_code: int,
    failed: list[dict[str, str]],
    dimensions: dict[str, Any],
) -> dict[str, Any]:
    return {
        "timestamp": render_moment(now),
        "passed": passed,
        "score": int(score) if score == int(score) else score,
        "failed_criteria": failed,
        "dimensions": dimensions,
        "evidence_source": "actual_execution",
        "test_exit_code": exit_code,
    }
