"""The kinds of sandbox, and choosing the first that works on this machine."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from loopjudge.findings.cures import Obstacle
from loopjudge.sandbox import landlock, obstacles, seatbelt
from loopjudge.sandbox.copy import Copy
from loopjudge.sandbox.launcher.plan import FAILED, read_report
from loopjudge.sandbox.method import Layout, Method
from loopjudge.sandbox.overlay import Overlay
from loopjudge.system.process import run_captured
from loopjudge.text import one_line

_TRIAL_SECONDS = 30

# By `sys.platform`, the best first.
_METHODS: dict[str, dict[str, Callable[[Layout], Method]]] = {
    "linux": {
        "an overlay": Overlay,
        "a copy with Landlock": partial(Copy, confine=landlock.confine),
    },
    "darwin": {"a copy with sandbox-exec": partial(Copy, confine=seatbelt.confine)},
}
PLAIN_COPY = "a plain copy"


class Choice(NamedTuple):
    name: str
    method: Method


def choose(layout: Layout, *, is_required: bool) -> Choice | Obstacle:
    failures = []
    for name, make in _METHODS.get(sys.platform, {}).items():
        try:
            method = make(layout)
            failure = _try(method, layout)
        except OSError as error:
            failure = error.strerror or str(error)
        if failure is None:
            return Choice(name, method)
        failures.append(f"for {name}, {failure}")
    if is_required:
        return obstacles.no_sandbox(failures)
    return Choice(PLAIN_COPY, Copy(layout, None))


def _try(method: Method, layout: Layout) -> str | None:
    """Why a trivial command does not run there, if it does not."""
    done = run_captured([*method.trial(), "/bin/sh", "-c", ":"], timeout_seconds=_TRIAL_SECONDS)
    if done.exit_code == 0:
        return None
    reported = "".join(read_report(str(layout.scratch), FAILED)[:1])
    printed = done.stderr.decode(errors="replace")
    return one_line(reported or printed or f"exit code {done.exit_code}", 200)
