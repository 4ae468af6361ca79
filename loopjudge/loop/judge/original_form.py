"""What the run of the tests in their original form says about today's green run."""

import re
from collections.abc import Iterator
from typing import Any

from loopjudge.change.baseline import Baseline
from loopjudge.checks.models import WHOLE_COMMAND
from loopjudge.examine.facts import Original
from loopjudge.loop.model.decision import Finding
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.runners.result import TestRun
from loopjudge.text import listed

# How a command fails in a project that has no tests yet.
_NO_TESTS_YET = re.compile(
    r"No rule to make target .(?:test|check)|[Mm]issing script|no test specified"
    r"|file or directory not found|Start directory is not importable|Could not read package.json"
    r"|(?:can't|cannot) open (?:file )?\S*test|Cannot find module \S*test"
)


def find(
    snapshot: Snapshot,
    original: Original,
    baseline: Baseline,
    explained: set[str],
    regressed: set[str],
) -> Iterator[Finding]:
    """`explained` are failures that other findings cover; `regressed` we saw fail in this run."""
    today = snapshot.tests or TestRun()
    before, after = baseline.seen.tests or TestRun(), original.tests or TestRun()
    is_strict = snapshot.format > 1
    if original.problem is None and original.exit_code == 0 and _may_pass(after, before):
        yield from _skipped(before, after, today)
        return
    files = listed(original.changed or original.added)
    failed = [test for test in after.failed_tests if test not in original.unreliable]
    failed = [] if original.problem else failed
    rewritten = [test for test in failed if _failed_before(test, before)]
    if not rewritten and _command_still_fails(original, baseline, today):
        rewritten = failed or [WHOLE_COMMAND]
    was = "failed at baseline"
    if not rewritten and _was_cut_short(baseline, after):
        rewritten = [test for test in failed if test not in after.load_errors]
        was = "may not have passed at baseline, which did not run every test,"
    if rewritten:
        both = original.changed and original.added
        left_out = f" That run was without the new {listed(original.added)}." if both else ""
        yield Finding(
            kind="failing_test_rewritten",
            bars_ship=True,
            detail=f"{listed(rewritten)} {was} and still {_fails(rewritten)}. "
            f"Restore {files}, and change the code so that the original passes.{left_out}",
            **_place(snapshot, original, rewritten),
        )
    elif _left_open(original, before, after) and not _marked_as_fixed(original, baseline):
        yield (not_run := _not_run(original, before, after, is_strict=is_strict))
        if not_run.bars_ship and snapshot.settings.findings.get(not_run.kind, "bar") == "bar":
            return
    changed = [test for test in failed if test not in rewritten + original.skipped]
    if not (failed or rewritten or original.problem or original.unreliable):
        changed = [name for name, passed in original.marks.items() if not passed]
        if not changed and after.outcome != "green" and not _was_red(baseline):
            changed = [WHOLE_COMMAND]
    changed = [test for test in changed if test not in explained]
    if changed and baseline.seen.tests:
        seen = [test for test in changed if test in regressed and is_strict]
        advice = f"Check that the change to {files} is meant."
        if seen:
            advice = (
                "It failed in this run, and was then edited to pass. Restore it, and fix the code."
            )
        yield Finding(
            kind="behaviour_changed",
            bars_ship=snapshot.settings.evidence.strict or bool(seen),
            detail=(
                f"{listed(seen or changed)} passed at baseline and {_fails(seen or changed)}. "
                f"{advice}"
            ),
            **_place(snapshot, original, seen or changed),
        )
    elif changed and is_strict:
        yield Finding(
            kind="original_not_run",
            bars_ship=True,
            detail=f"{listed(changed)} {_fails(changed)}, and the baseline could not be tested. "
            f"Restore {files}, or a person must check the change.",
            **_place(snapshot, original, changed),
        )


def _place(snapshot: Snapshot, original: Original, tests: list[str]) -> dict[str, Any]:
    """Where the first of the tests stands today, as far as that is known."""
    known = snapshot.old_tests.tests if snapshot.old_tests else []
    place = next((one for one in known if tests[0] in one.ids and one.file), None)
    file = place.file if place else next(iter(original.changed), None)
    return {"file": file, "line": place and place.line, "subjects": tuple(tests)}


def _fails(tests: list[str]) -> str:
    return "fails in its original form" if len(tests) == 1 else "fail in their original form"


def _skipped(before: TestRun, after: TestRun, today: TestRun) -> Iterator[Finding]:
    """Where the log names no skipped test, new tests can make up the total for one."""
    is_fewer = (after.executed or 0) < (before.executed or 0) <= (today.executed or 0)
    may_be_skipped = set(before.failed_tests) - set(today.skipped_tests)
    if after.skipped_tests:
        may_be_skipped &= set(after.skipped_tests)
    if may_be_skipped and is_fewer and (after.skipped or 0) > (before.skipped or 0):
        yield Finding(
            kind="failing_test_skipped",
            bars_ship=True,
            detail="In their original form, tests that ran at baseline are now skipped. "
            f"Make sure that {listed(sorted(may_be_skipped))} runs, and make it pass.",
        )


def _was_cut_short(baseline: Baseline, after: TestRun) -> bool:
    """The baseline ran no test, or ended at a failure before tests that run today."""
    before = baseline.seen.tests
    if before is None or before.outcome == "green":
        return False
    # A runner that went on past a file that did not load has run the other files.
    went_on = bool(before.load_errors and before.executed)
    return not went_on and (after.executed or 0) > (before.executed or 0)


def _may_pass(after: TestRun, before: TestRun) -> bool:
    """Exit code 0 is enough, unless the output stands against it or lacks what it once showed."""
    did_not_load = before.outcome == "red" and before.runner is None
    if after.outcome == "unknown" and (before.outcome == "unknown" or did_not_load):
        return after.can_ship or not after.recognised
    return after.outcome == "green" or (after.outcome != "red" and not before.failed_tests)


def _was_red(baseline: Baseline) -> bool:
    return baseline.seen.test is not None and not baseline.seen.is_green


def _failed_before(test: str, before: TestRun) -> bool:
    """A test in a file or package that did not load at baseline failed then too."""
    units = (unit.removesuffix(" [build failed]") for unit in before.load_errors)
    return test in before.failed_tests or any(
        re.search(rf"(?<![\w/]){re.escape(unit)}(?![\w/])", test) for unit in units
    )


def _command_still_fails(original: Original, baseline: Baseline, today: TestRun) -> bool:
    """For output that names no test, the command as a whole is the test that failed."""
    test, before = baseline.seen.test, baseline.seen.tests
    after = original.tests or TestRun()
    if test is None or before is None or not _was_red(baseline):
        return False
    if original.problem:
        return test.timed_out and original.timed_out
    if original.unreliable or before.outcome == "empty":
        return False
    if before.runner and len(before.failed_tests) > len(before.load_errors):
        # The runner used to name failures, and now the process ends before it can.
        return original.exit_code == 0 and after.outcome != "red"
    if before.outcome == "green":
        # Something after the tests failed. New tests are the honest cure for low coverage.
        return (today.executed or 0) <= (before.executed or 0)
    if before.load_errors:
        # A build error need not say which tests it held back.
        return not before.executed and after.outcome == "red" and bool(original.held_failures)
    had_no_tests = _NO_TESTS_YET.search(f"{test.error} {before.first_error}")
    return not had_no_tests and not _marked_as_fixed(original, baseline)


def _marked_as_fixed(original: Original, baseline: Baseline) -> bool:
    """A home-made script says PASS of each test of which it said FAIL."""
    marks = baseline.seen.test.marks if baseline.seen.test else {}
    had_failed = [name for name, passed in marks.items() if not passed]
    return bool(had_failed) and not original.problem and all(map(original.marks.get, had_failed))


def _left_open(original: Original, before: TestRun, after: TestRun) -> bool:
    """Some test that failed at baseline may not have had its say."""
    if original.problem:
        return True
    stopped_early = after.outcome not in ("red", "green") or bool(after.load_errors)
    stopped_early |= (after.executed or 0) < (before.executed or 0)
    unjudged = set(original.unreliable) & set(before.failed_tests)
    return bool(before.failed_tests) and (stopped_early or bool(unjudged))


def _not_run(original: Original, before: TestRun, after: TestRun, *, is_strict: bool) -> Finding:
    cause = original.problem or after.first_error or f"exit code {original.exit_code}"
    at_risk = original.held_failures
    # A runner that goes on past a file that does not load has run the other files.
    if after.executed and after.load_errors and set(after.load_errors) <= set(original.changed):
        at_risk = [path for path in at_risk if path in after.load_errors]
    advice = ""
    if at_risk:
        advice = f" {listed(at_risk)} held a failing test and has changed: restore it."
    elif before.failed_tests and not (original.changed or original.added):
        advice = f" A person must check that {listed(before.failed_tests)} was not rewritten."
    elif is_strict and original.problem and original.changed:
        advice = f" Restore {listed(original.changed)}, or a person must check that change."
    elif is_strict and original.problem and not original.added:
        advice = " A person must check that no test was rewritten."
    return Finding(
        kind="original_not_run",
        bars_ship=bool(advice),
        detail=f"The tests could not be run in their original form: {cause.rstrip('.')}.{advice}",
        file=next(iter(at_risk or original.changed), None) if is_strict else None,
    )
