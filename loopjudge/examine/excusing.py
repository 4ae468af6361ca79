"""Allowed old failures, left out of the round's own run and of each probe's alike."""

import os
from collections.abc import Collection
from pathlib import Path

from loopjudge.checks import old_failures
from loopjudge.checks.models import Observation
from loopjudge.checks.run import log_of
from loopjudge.checks.steps import may_have_ended_early
from loopjudge.config.loop import Settings
from loopjudge.project.edits import Edits
from loopjudge.runners.ids import in_suite
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.workspace import Result, Workspace

_END_BYTES = 32_768


def excused(
    root: Path, seen: Observation, before: Observation, settings: Settings, log: Path
) -> Observation:
    """Today's results without the old failures."""

    def may_be_cut_short(name: str, *, is_suite: bool) -> bool:
        end = _end_of(log_of(name, log))
        return may_have_ended_early(root, settings.checks[name], end, is_suite=is_suite)

    old = old_failures.old_tests(seen, before)
    passing = [check.name for check in seen.checks if not check.exit_code]
    suites = [name for name in seen.suites if name not in passing]
    suites += ["test"] if _has_own_failure(seen) and "test" not in passing else []
    cut_short = [name for name in suites if old and may_be_cut_short(name, is_suite=True)]
    if old and not cut_short:
        seen = old_failures.without_old_tests(seen, old).model_copy(update={"old_failures": old})
    failed_before = {check.name for check in before.failed_checks} - {"test"}
    cut_short += [
        check.name
        for check in seen.failed_checks
        if check.name in failed_before and may_be_cut_short(check.name, is_suite=False)
    ]
    seen = seen.model_copy(update={"cut_short": cut_short})
    return old_failures.without_old_complaints(seen, before)


def _has_own_failure(seen: Observation) -> bool:
    """A test of the check `test` itself fails."""
    others = tuple(in_suite(name, "") for name in seen.suites)
    return any(not test.startswith(others) for test in (seen.tests or TestRun()).failed_tests)


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
        return file.read().decode(errors="replace")


class ExcusingWorkspace(Workspace):
    left_out: Collection[str] = ()
    """Failures that no run here shows."""

    def test(
        self, label: str, edits: Edits, pytest_option: str = "", limit_seconds: float | None = None
    ) -> Result:
        if self.left_out:
            pytest_option += f" {old_failures.PYTEST_OPTION}"
        result = super().test(label, edits, pytest_option, limit_seconds)
        if result.check is None:
            return result
        check, tests = old_failures.without_tests(result.check, result.tests, self.left_out)
        return result._replace(check=check, tests=tests)
