"""What the test log alone shows: a failing test that is now skipped, or fewer tests than before.

It touches nothing, so it also serves for a round in which the change is not examined.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from loopjudge.checks.observation import Observation
from loopjudge.findings.finding import Found, found
from loopjudge.runners.result import TestRun
from loopjudge.text import counted, listed


class Earlier(NamedTuple):
    """What the run has seen before this round."""

    failed_tests: Collection[str] = ()
    """Those of earlier rounds, without the flaky ones."""
    failed_checks: dict[str, list[str]] = {}
    """The checks that failed other than by a failing test, with their diagnostics."""
    executed_when_red: int | None = None
    stash: str | None = None
    """The name of git's latest stash, if director-mode's orchestrator made it."""

    @property
    def stash_advice(self) -> str:
        if self.stash is None:
            return ""
        return (
            f" The loop put earlier work into git's stash `{self.stash}`, and does not restore it: "
            "run `git stash pop`."
        )


def find_in_totals(
    tests: TestRun,
    baseline: Observation | None,
    earlier: Earlier,
    *,
    is_complete: bool,
    is_ours: bool,
    explained: int = 0,
    named: Collection[str] = (),
) -> Iterator[Found]:
    """Other findings have `explained` why so many tests fewer ran, and have `named` these ids.

    `is_complete` says that the run got to its end, and `is_ours` that we made it ourselves.
    """
    before = (baseline and baseline.tests) or TestRun()
    had_failed = {*earlier.failed_tests, *before.failed_tests}.difference(named)
    skipped = [test for test in tests.skipped_tests if test in had_failed]
    if skipped:
        text = f"A failing test is now skipped: {listed(skipped)}. Run it again, and make it pass."
        yield found("test_weakened", text)

    expected, when = max(
        (before.executed or 0, "at baseline"),
        (earlier.executed_when_red or 0, "in the last red round"),
    )
    if is_complete and (tests.executed or 0) + explained + len(skipped) < expected:
        now = "the output no longer gives a total" if tests.executed is None else tests.executed
        text = (
            f"{counted(expected, 'test')} ran {when}, and now {now}. "
            f"Restore the tests that were removed, skipped or left out.{earlier.stash_advice}"
        )
        yield found("tests_missing", text, bars=is_ours)
