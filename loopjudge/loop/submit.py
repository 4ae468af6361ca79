"""Asking for a verdict: now, or once there is a report."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from loopjudge.loop.ask import Ask, Criterion, Submission
from loopjudge.loop.models import Result
from loopjudge.loop.paths import Paths
from loopjudge.loop.reconcile import reconcile
from loopjudge.loop.stillness import Stillness

_POLL_SECONDS = 0.05


def ask_now(paths: Paths, ask: Ask) -> Result:
    result = reconcile(paths, ask).result
    assert result is not None, "only a caller that can wait is left without a result"
    return result


def ask_when_ready(
    paths: Paths, ask: Ask, timeout_seconds: float, waiting: Callable[[], None]
) -> Result:
    """Wait for a whole report. When the time is up, judge what is there."""
    deadline, stillness = time.monotonic() + timeout_seconds, Stillness(paths)
    has_said = False
    while time.monotonic() < deadline:
        answer = reconcile(paths, replace(ask, still_seconds=stillness.seconds()))
        if answer.result is not None:
            return answer.result
        if answer.awaits == "report" and not has_said:
            has_said = True
            waiting()
        time.sleep(_POLL_SECONDS if answer.awaits == "report" else 4 * _POLL_SECONDS)
    return ask_now(paths, ask)


def submit(root: Path, source: str, criteria: Sequence[Criterion], details: str) -> Result:
    """Judge an evaluator's result as a report of the loop."""
    return ask_now(Paths(root), Ask(own_report=Submission(source, criteria, details)))
