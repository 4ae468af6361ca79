"""The baseline for a round: where the run began, what has joined it, and what we saw of it."""

from contextlib import suppress
from pathlib import Path

from loopjudge.change import commits
from loopjudge.change.archive import find_archive
from loopjudge.change.baseline import Baseline, Origin
from loopjudge.change.joining import with_arrivals
from loopjudge.change.recording import find_commit, find_head, record_inferred
from loopjudge.checks.models import TEST, CheckRun
from loopjudge.lenient.values import parse_moments
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.sighting import read_sighting
from loopjudge.project.classify.exempt import is_migration
from loopjudge.project.classify.generated import is_source
from loopjudge.runners.result import TestRun
from loopjudge.system import lock


def find_baseline(paths: Paths, pending: PendingRound, evidence: Evidence) -> Baseline | None:
    run = pending.run
    baseline = evidence.baseline or run.baseline or _infer(paths, pending, evidence)
    if baseline is None:
        return None
    if arrivals := baseline.origin and commits.find_arrivals(
        paths.tree, baseline.origin, run.parked
    ):
        may_switch = _may_switch_branch(run, baseline)
        baseline = with_arrivals(
            paths.tree, baseline, arrivals, evidence.files, pending.task.file, may_switch=may_switch
        )
    return _with_earlier_results(baseline, run, pending.snapshot.checks)


def _infer(paths: Paths, pending: PendingRound, evidence: Evidence) -> Baseline | None:
    """Where the work began, for a run without `start`. The first that is known wins."""
    checkpoint = pending.snapshot.checkpoint
    # A loop that has finished leaves its checkpoint behind, and today's work is not that task.
    if checkpoint and not checkpoint.is_in_progress:
        checkpoint = None
    sighting = read_sighting(paths)
    if sighting and not find_archive(paths.root, sighting.baseline.key).is_file():
        sighting = None

    if sighting and checkpoint and checkpoint.task and sighting.task == checkpoint.task:
        return sighting.baseline
    began = _moment(checkpoint.started_at, evidence.began) if checkpoint else None
    if began and (commit := commits.last_commit_before(paths.tree, began)):
        return _at_commit(paths.tree, commit, began, evidence)
    if sighting and lock.is_held(paths.watcher_lock):
        return sighting.baseline
    began = began or (_analysed_at(paths, pending.run) if checkpoint else None)
    if began and (commit := commits.last_commit_before(paths.tree, began)):
        return _at_commit(paths.tree, commit, began, evidence)
    if began and (commit := commits.first_commit(paths.tree)):
        return _before_any_commit(paths.tree, commit, began, evidence)
    # After the first round, HEAD may hold the agent's own work.
    if pending.run.memory.rounds:
        return None
    generated = evidence.observed.generated
    if commits.has_no_commit(paths.tree):
        return record_inferred(paths.tree, evidence.settings, {}, generated)
    return find_head(paths.tree, evidence.files, generated)


def _moment(started_at: str | None, now: float) -> float | None:
    """A time with no zone is UTC or local. Of the two, the task began at the last that has come."""
    moments = parse_moments(started_at) if started_at else []
    return max((moment for moment in moments if moment <= now), default=None)


def _analysed_at(paths: Paths, run: Run) -> float | None:
    """director-mode's checkpoint may have no `started_at`, but each task begins with ANALYZE."""
    with suppress(OSError):
        saved = paths.analysis.stat().st_mtime
        # One from before the last run's verdict is about that run's task.
        return saved if saved > run.history_since else None
    return None


def _at_commit(root: Path, commit: str, began: float, evidence: Evidence) -> Baseline | None:
    baseline = find_commit(root, commit, evidence.files, evidence.observed.generated)
    update = {"origin": commits.origin_at(root, commit, began), "is_inferred": True}
    return baseline and baseline.model_copy(update=update)


def _before_any_commit(root: Path, first: str, began: float, evidence: Evidence) -> Baseline | None:
    """Every commit is newer than the task. The first may hold a project that was there before."""
    older = {path: entry for path, entry in evidence.files.items() if _is_older(root / path, began)}
    if any(map(is_source, older)) or commits.is_shallow(root):
        return _at_commit(root, first, began, evidence)
    baseline = record_inferred(root, evidence.settings, older, evidence.observed.generated)
    return baseline.model_copy(update={"origin": Origin(at=began)})


def _is_older(path: Path, moment: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_mtime < moment
    return False


def _may_switch_branch(run: Run, baseline: Baseline) -> bool:
    """Only a run that has nothing to get away from may leave its commits for another branch's."""
    if not run.is_unburdened or baseline.is_inferred:
        return False
    if run.begun_by == "start":
        return baseline.seen.is_green and not baseline.seen.failed_checks
    return True


def _with_earlier_results(baseline: Baseline, run: Run, checks: dict[str, str]) -> Baseline:
    """Testing those files again can mislead: the work may have migrated their database since."""
    if baseline.seen.test:
        return baseline
    for seen in run.observations:
        commands = {check.name: check.command for check in seen.results}
        if seen.code == baseline.seen.code and commands == checks:
            update = {"seen": baseline.seen.changed(results=seen.results), "obstacle": None}
            return baseline.model_copy(update=update)
    return baseline


def without_migrated_failures(baseline: Baseline, run: Run, changed: list[str]) -> Baseline:
    """A baseline that was tested after the work may fail only because its database has moved on.

    That is believed if the tests passed when we last ran them before this run's work, and no
    person has edited since.
    """
    seen = baseline.seen
    if seen.test is None or seen.is_green or not any(map(is_migration, changed)):
        return baseline
    before_the_work = [known for known in run.observations if known.code in run.earlier_prompts]
    if not (before_the_work and before_the_work[-1].is_green):
        return baseline
    suites = (TEST, *seen.suites)
    results = [_as_green(check) if check.name in suites else check for check in seen.results]
    return baseline.model_copy(update={"seen": seen.changed(results=results)})


def _as_green(suite: CheckRun) -> CheckRun:
    """Even if no test passed, as when all share a fixture that reads the database."""
    counts = suite.tests.model_dump(include={"runner", "executed", "skipped", "skipped_tests"})
    passed = suite.tests.executed
    return suite.as_passed(
        TestRun(**counts, outcome="green", passed=passed, failed=0, recognised=True, can_ship=True)
    )
