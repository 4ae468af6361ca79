"""Findings about the run as a whole. Those about the change come from its examination."""

from collections.abc import Iterator

from loopjudge.change.baseline import Baseline
from loopjudge.examine.totals import Earlier, find_in_totals
from loopjudge.findings.finding import Bars, Found, found, not_examined
from loopjudge.findings.kinds import KINDS
from loopjudge.loop.model.run import Memory
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.text import counted, listed


def find(
    snapshot: Snapshot, baseline: Baseline | None, earlier: Earlier, flaky: list[str]
) -> Iterator[Found]:
    yield from _nothing_changed(snapshot, baseline, earlier)
    if snapshot.examination:
        yield from snapshot.examination.findings
    elif snapshot.tests:
        yield from find_in_totals(
            snapshot.tests,
            baseline.seen if baseline else None,
            earlier,
            is_complete=_ran_to_its_end(snapshot, baseline),
            is_ours=snapshot.has_own_evidence,
        )
    yield from _old_failures(snapshot, baseline)
    if flaky:
        advice = "Make it deterministic."
        if snapshot.settings.sandbox.network:
            advice = "Our probes may have left data on a server. If not, make it deterministic."
        yield found("flaky", f"{listed(flaky)} both passed and failed on the same files. {advice}")
    if snapshot.config_change:
        yield found(
            "config_changed",
            f"{snapshot.config_change}. The settings that this run began with still apply; "
            "the new ones count after `loopjudge start --force`, or once a branch is merged.",
        )


def left_alone(old_failures: list[str]) -> Found:
    text = (
        f"{listed(old_failures, 5).rstrip('.')} already failed before the run. If that is not the "
        'task, set old_failures = "note" under [findings] in config.toml.'
    )
    return found("old_failures", text, bars=True)


def with_approvals(findings: list[Found], approved: Bars) -> list[Found]:
    """A finding that a person has approved is a note, and no longer tells the agent what to do."""
    result = []
    for finding in findings:
        if finding.is_among(approved):
            detail = f"{KINDS[finding.kind].sentence} A person approved that."
            if finding.file:
                detail = f"{finding.file}: {detail}"
            result.append(finding.model_copy(update={"bars_ship": False, "detail": detail}))
        else:
            result.append(finding)
    return result


def flaky_tests(snapshot: Snapshot, baseline: Baseline | None, memory: Memory) -> list[str]:
    """The tests that we have now seen both pass and fail on these very files."""
    now = snapshot.observed.test if snapshot.observed else None
    if snapshot.observed is None or now is None:
        return []
    other = memory.results_by_code.get(snapshot.code or "")
    if other is None and baseline and baseline.seen.code == snapshot.code:
        other = baseline.seen
    before = snapshot.first_run
    if before is None and other and other.test and other.test.command == now.command:
        before = other.tests
    if before is None:
        return []
    differing = now.tests.known_to_pass(before) + before.known_to_pass(now.tests)
    # A failure that is excused since the other run has not passed.
    return sorted(set(differing).difference(snapshot.observed.excused))


def _ran_to_its_end(snapshot: Snapshot, baseline: Baseline | None) -> bool:
    """A run that broke off is already a failure, and its total says nothing."""
    tests = snapshot.tests
    if tests is None or tests.load_errors or tests.outcome == "incomplete":
        return False
    if tests.executed is None and snapshot.exit_code != 0:
        return False
    # So is a suite that fails before it reaches its tests.
    failing = [check.name for check in snapshot.observed.failed_checks] if snapshot.observed else []
    return baseline is None or set(baseline.seen.suites).isdisjoint(failing)


def _nothing_changed(
    snapshot: Snapshot, baseline: Baseline | None, earlier: Earlier
) -> Iterator[Found]:
    if baseline is None or baseline.source != "start" or baseline.is_inferred:
        return
    # With no files and no checks here, the work is done somewhere that we cannot see.
    if not (baseline.file_count or snapshot.has_own_evidence):
        return
    if baseline.seen.code == snapshot.code:
        text = "The files are as they were at `start`."
    elif baseline.work is not None and baseline.work == snapshot.work:
        text = "Only the plan and the notes have changed since `start`."
    else:
        return
    advice = f"Do the task before reporting it done.{earlier.stash_advice}"
    yield found("nothing_changed", f"{text} {advice}")


def _old_failures(snapshot: Snapshot, baseline: Baseline | None) -> Iterator[Found]:
    seen = snapshot.observed
    if seen is None:
        return
    if seen.excused:
        names = listed(seen.excused, 5).rstrip(".")
        text = f"We ignored {counted(len(seen.excused), 'old failure')}: {names}."
        yield found("old_failures", text)
    if seen.cut_short:
        names = listed([f"`{name}`" for name in seen.cut_short])
        yield found(
            "old_failures",
            f"The old failures of {names} still count, since the command may end at its first "
            "failure. Let it go on, or make each step a check.",
        )
    has_failures = not seen.is_green or seen.failed_checks
    if has_failures and baseline and baseline.obstacle and snapshot.settings.allows_old_failures:
        yield not_examined("which failures are old", baseline.obstacle, None, bars=True)
