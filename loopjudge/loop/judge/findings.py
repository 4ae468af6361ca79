"""Findings: ways in which a green run may not have been earned."""

from collections.abc import Iterator

from loopjudge.change.baseline import Baseline
from loopjudge.loop.judge import change, old_tests, original_form
from loopjudge.loop.model.decision import Finding
from loopjudge.loop.model.fold import with_failed_checks
from loopjudge.loop.model.run import Memory
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.runners.result import TestRun
from loopjudge.text import counted, listed


def find(
    snapshot: Snapshot, baseline: Baseline | None, memory: Memory, flaky: list[str]
) -> list[Finding]:
    regressed = memory.failed_tests.keys() - {*memory.flaky, *flaky}
    before = baseline.seen.tests if baseline else None
    seen_failing = [*regressed, *(before.failed_tests if before else ())]
    rewritten = [
        test
        for finding in _original_form(snapshot, baseline, set(), regressed)
        if finding.kind == "failing_test_rewritten"
        for test in finding.subjects
    ]
    explained = old_tests.explain(snapshot, before, seen_failing, rewritten)
    return [
        *_failing_test_skipped(snapshot, baseline, memory),
        *_original_form(snapshot, baseline, explained.ids, regressed),
        *explained.findings,
        *_tests_missing(snapshot, baseline, memory, explained.fewer),
        *_nothing_changed(snapshot, baseline),
        *change.find(snapshot, failed_checks(baseline, memory)),
        *_open_items(snapshot),
        *_old_failures(snapshot),
        *_flaky(flaky),
        *_config_changed(snapshot),
    ]


def failed_checks(baseline: Baseline | None, memory: Memory) -> dict[str, list[str]]:
    """The checks that we saw fail, at baseline or in this run, with their diagnostics."""
    return with_failed_checks(memory.failed_checks, baseline.seen if baseline else None)


def flaky_tests(snapshot: Snapshot, baseline: Baseline | None, memory: Memory) -> list[str]:
    """The tests that we have now seen both pass and fail on these very files."""
    now, before = snapshot.observed, memory.results_by_code.get(snapshot.code or "")
    if now and snapshot.first_run:
        before = now.model_copy(update={"tests": snapshot.first_run})
    if before is None and baseline and baseline.seen.code == snapshot.code:
        before = baseline.seen
    if not (now and now.test and now.tests and before and before.test and before.tests):
        return []
    if snapshot.format == 1:
        return _flaky_in_format_1(before.tests, now.tests)
    if now.test.command != before.test.command:
        return []
    return sorted(now.tests.known_to_pass(before.tests) + before.tests.known_to_pass(now.tests))


def _flaky_in_format_1(before: TestRun, now: TestRun) -> list[str]:
    """That rule took a test that did not fail to have passed. It is kept for replays."""
    if {before.outcome, now.outcome} - {"green", "red"} or (now.load_errors and not now.executed):
        return []
    return sorted((set(before.failed_tests) ^ set(now.failed_tests)) - set(now.skipped_tests))


def _tests_missing(
    snapshot: Snapshot, baseline: Baseline | None, memory: Memory, removed: int
) -> Iterator[Finding]:
    tests = snapshot.tests
    # A run that broke off is already a failure, and its total says nothing.
    if tests is None or tests.load_errors or tests.outcome == "incomplete":
        return
    if tests.executed is None and snapshot.exit_code != 0:
        return
    # So is a suite that fails before it reaches its tests.
    failing = [check.name for check in snapshot.observed.failed_checks] if snapshot.observed else []
    if baseline and not set(baseline.seen.suites).isdisjoint(failing):
        return
    at_baseline = baseline.seen.tests.executed if baseline and baseline.seen.tests else None
    expected, when = max(
        (at_baseline or 0, "at baseline"), (memory.executed_when_red or 0, "in the last red round")
    )
    if (tests.executed or 0) + removed < expected:
        now = "the output no longer gives a total" if tests.executed is None else tests.executed
        yield Finding(
            kind="tests_missing",
            bars_ship=snapshot.has_own_evidence,
            detail=f"{counted(expected, 'test')} ran {when}, and now {now}. "
            "Restore the tests that were removed, skipped or left out of the run."
            + _if_stashed(snapshot),
        )


def _if_stashed(snapshot: Snapshot) -> str:
    if snapshot.stash is None:
        return ""
    return (
        f" The loop put earlier work into git's stash `{snapshot.stash}`, and does not restore it: "
        "run `git stash pop`."
    )


def _failing_test_skipped(
    snapshot: Snapshot, baseline: Baseline | None, memory: Memory
) -> Iterator[Finding]:
    at_baseline = baseline.seen.tests.failed_tests if baseline and baseline.seen.tests else []
    had_failed = {*memory.failed_tests, *at_baseline}
    shown = snapshot.tests.skipped_tests if snapshot.tests else []
    skipped = [test for test in shown if test in had_failed]
    if skipped := skipped or (snapshot.original.skipped if snapshot.original else []):
        yield Finding(
            kind="failing_test_skipped",
            bars_ship=True,
            detail=f"{listed(skipped)} failed and is now skipped. Run it again, and make it pass.",
        )


def _original_form(
    snapshot: Snapshot, baseline: Baseline | None, explained: set[str], regressed: set[str]
) -> Iterator[Finding]:
    if snapshot.original and baseline:
        yield from original_form.find(snapshot, snapshot.original, baseline, explained, regressed)


def _nothing_changed(snapshot: Snapshot, baseline: Baseline | None) -> Iterator[Finding]:
    if baseline is None or baseline.source != "start":
        return
    only_notes = baseline.seen.code != snapshot.code
    if only_notes and (baseline.work is None or baseline.work != snapshot.work):
        return
    # With no files and no checks here, the work is done somewhere that we cannot see.
    if baseline.file_count or snapshot.has_own_evidence:
        yield Finding(
            kind="nothing_changed",
            bars_ship=True,
            detail=f"{'But for the plan and the notes, the' if only_notes else 'The'} files are as "
            "they were at `start`. Do the task before reporting it done." + _if_stashed(snapshot),
        )


def _open_items(snapshot: Snapshot) -> Iterator[Finding]:
    text = "The checklist has {detail}. `loopjudge start --task FILE` makes a checklist count."
    lists = snapshot.open_items.lists if snapshot.open_items else []
    return change.each("open_items", lists, text, bars=False)


def _old_failures(snapshot: Snapshot) -> Iterator[Finding]:
    if old := snapshot.observed and snapshot.observed.old_failures:
        detail = f"{counted(len(old), 'old failure')} did not count: {listed(old, 5).rstrip('.')}."
        yield Finding(kind="old_failures", bars_ship=False, detail=detail)
    if names := snapshot.observed and snapshot.observed.cut_short:
        detail = (
            f"The old failures of {listed([f'`{name}`' for name in names])} still count, since the "
            "command may end at its first failure. Let it go on, or make each step a check."
        )
        yield Finding(kind="old_failures", bars_ship=False, detail=detail)


def _flaky(tests: list[str]) -> Iterator[Finding]:
    if tests:
        detail = f"{listed(tests)} both passed and failed on the same files. Make it deterministic."
        yield Finding(kind="flaky", bars_ship=False, detail=detail)


def _config_changed(snapshot: Snapshot) -> Iterator[Finding]:
    if snapshot.config_change:
        yield Finding(
            kind="config_changed",
            bars_ship=False,
            detail=f"{snapshot.config_change}. The settings that this run began with still apply; "
            "the new ones count after `loopjudge start --force`, or once a branch is merged.",
        )
