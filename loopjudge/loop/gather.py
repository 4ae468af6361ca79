"""Gathering our own evidence for a round. It takes long, so it happens outside the lock."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet, open_changes
from loopjudge.change.new_tests import find_new_tests
from loopjudge.change.parked import find_parked
from loopjudge.change.patch import render_patch
from loopjudge.checks.observation import Observation
from loopjudge.checks.old_failures import with_old_failures_excused
from loopjudge.checks.run import run_checks
from loopjudge.config.loop import Settings
from loopjudge.examine.baseline import is_called_for, needs_results, with_results
from loopjudge.examine.context import Change, TaskFacts
from loopjudge.examine.examination import examine
from loopjudge.loop.baselines import find_baseline, without_migrated_failures
from loopjudge.loop.judge.assessment import Assessment, assess
from loopjudge.loop.judge.exam import needs_exam
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.request import Request
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.files import read_own_output
from loopjudge.loop.read.inputs import read_stop
from loopjudge.loop.read.snapshot import with_evidence
from loopjudge.project.classify.notes import work_digest
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system import git
from loopjudge.system.budget import TimeBudget
from loopjudge.text import one_line, printable

_MAX_CHANGED_FILES = 200


def gather(paths: Paths, pending: PendingRound, request: Request, scratch: Path) -> Evidence:
    """Run the checks and then, if the round would ship, examine the change.

    `pending.evidence` is what an earlier call gathered, if the report has changed since.
    """

    def cancelled() -> bool:
        return request.cancelled() or read_stop(paths) is not None

    root, stoppable = paths.tree, replace(request, cancelled=cancelled)
    evidence = pending.evidence or _run_checks(root, pending, scratch, stoppable)
    if pending.evidence is None and _may_be_left_over(pending, evidence.observed):
        request.tell("a test fails, perhaps over data that our last probes left; running it again")
        evidence = _run_again(root, pending, evidence, scratch, stoppable) or evidence
    evidence, facts = _compare(paths, pending, evidence, stoppable)
    if facts is None or not facts.regression_recurs or evidence.first_run:
        return evidence

    request.tell("a test that passed at baseline fails again; seeing whether it is flaky")
    again = _run_again(root, pending, evidence, scratch, stoppable)
    return _compare(paths, pending, again, stoppable)[0] if again else evidence


def _may_be_left_over(pending: PendingRound, seen: Observation) -> bool:
    """Broken code can keep a suite from emptying its database, which the next whole run does."""
    known = pending.run.observations
    if not (pending.snapshot.settings.sandbox.network and known and seen.tests):
        return False
    failed_before = known[-1].tests.failed_tests if known[-1].tests else []
    return bool(set(seen.tests.failed_tests) - {*seen.tests.load_errors, *failed_before})


def _run_again(
    root: Path, pending: PendingRound, first: Evidence, scratch: Path, request: Request
) -> Evidence | None:
    """None if the second run cannot stand for the first."""
    again = _run_checks(root, pending, scratch / "again", request)
    timed_out = any(check.timed_out for check in again.observed.results + again.observed.accepted)
    if timed_out or again.observed.code != first.observed.code:
        return None
    return replace(again, baseline=first.baseline, first_run=first.observed.tests)


def _run_checks(root: Path, pending: PendingRound, scratch: Path, request: Request) -> Evidence:
    scratch.mkdir(exist_ok=True)
    log, baseline, task = scratch / "test-output.txt", pending.run.baseline, pending.task
    seen, files = run_checks(
        root,
        _settings(pending),
        pending.run.generated,
        log,
        request.tell,
        request.cancelled,
        request.deadline,
        task.commands,
    )
    return Evidence(
        run=pending.run.number,
        settings=pending.snapshot.settings,
        began=pending.snapshot.now,
        observed=seen,
        files=files,
        log=log,
        output=read_own_output(log, root),
        stash=_orchestrators_stash(root) if pending.snapshot.checkpoint else None,
        work=work_digest(files, task.file) if baseline and baseline.work else None,
        approved=[
            (approval.kind, approval.subject)
            for approval in pending.run.approvals
            if files.get(approval.file) == approval.entry
        ],
        parked=find_parked(root, baseline, pending.run.parked, files),
    )


def _compare(
    paths: Paths, pending: PendingRound, evidence: Evidence, request: Request
) -> tuple[Evidence, Assessment | None]:
    """Compare with the baseline, if there is one. Also gives the round before the probes."""
    root, run, settings, seen = paths.tree, pending.run, _settings(pending), evidence.observed
    baseline = seen.test and find_baseline(paths, pending, evidence)
    if not baseline:
        diff = render_patch(None, seen.generated) if seen.test else None
        return replace(evidence, diff=diff, is_complete=True), None

    seconds = settings.evidence.timeout_seconds
    budget = TimeBudget(seconds, request.tell, request.cancelled, request.deadline)
    with (
        open_changes(root, settings, baseline, evidence.files) as files,
        Sandbox(root, evidence.files, settings, seen, budget) as sandbox,
    ):
        diff = render_patch(files, seen.generated)
        evidence = replace(evidence, diff=diff, changed_files=_changed_files(files))
        is_sound = not seen.unstable and all(check.started for check in seen.results)
        if run.baseline is None and not is_sound:
            return replace(evidence, is_complete=True), None

        if files:
            files.add_suites(seen.suites)
        lacks_results = is_sound and needs_results(baseline, settings)
        if lacks_results and (not files or is_called_for(files, seen, settings)):
            baseline = with_results(baseline, files, settings, sandbox)
            baseline = without_migrated_failures(baseline, run, files.paths if files else [])
        if baseline != run.baseline:
            evidence = replace(evidence, baseline=baseline)
        evidence = _with_old_and_new_failures(root, evidence, baseline, files, settings)

        facts = assess(run, with_evidence(pending, evidence, request).snapshot)
        if not facts.is_green:
            return evidence, facts
        assert facts.baseline
        change = Change(
            settings,
            files,
            before=facts.baseline.seen,
            seen=evidence.observed,
            earlier=facts.earlier,
            why_untested=facts.baseline.obstacle,
            task=_task_facts(pending, facts),
            approved=evidence.approved,
        )
        evidence = replace(evidence, examination=examine(change, sandbox), is_complete=True)
        if needs_exam(run, pending.snapshot):
            bars = assess(run, with_evidence(pending, evidence, request).snapshot).bars
            if all(finding.is_for_a_person for finding in bars):
                # Imported here, since most runs have no exam.
                from loopjudge.loop.exam import with_exam

                evidence = with_exam(paths, pending, evidence, files, sandbox)
        return evidence, facts


def _task_facts(pending: PendingRound, facts: Assessment) -> TaskFacts:
    task, begun_by = pending.task, pending.run.begun_by
    commands = dict.fromkeys(task.commands, "")
    for item in task.items:
        if item.command and item.key:
            commands[item.command] += f" {item.text}"
    # Other runs pin their items at the first verdict, when the agent has already ticked some.
    earlier = set(task.ticked if begun_by in ("start", "prompt") else ())
    ticked = [item for item in facts.items.met if item.met_by == "tick" and item.id not in earlier]
    return TaskFacts(
        file=task.file,
        commands=commands,
        ticked=[item.text for item in ticked],
        is_whole_plan=begun_by not in ("prompt", "base"),
    )


def _with_old_and_new_failures(
    root: Path, evidence: Evidence, baseline: Baseline, files: ChangeSet | None, settings: Settings
) -> Evidence:
    seen = evidence.observed
    if settings.allows_old_failures and not seen.excused:
        seen = with_old_failures_excused(root, seen, baseline.seen, evidence.log)
    new_tests = find_new_tests(files, baseline, seen) if files else []
    return replace(evidence, observed=seen, new_tests=new_tests)


def _changed_files(files: ChangeSet | None) -> dict[str, Literal["added", "edited", "removed"]]:
    changed: dict[str, Literal["added", "edited", "removed"]] = {}
    if files is None:
        return changed
    for path in files.paths[:_MAX_CHANGED_FILES]:
        if path not in files.today:
            changed[printable(path)] = "removed"
        else:
            changed[printable(path)] = "edited" if path in files.past.files else "added"
    return changed


def _settings(pending: PendingRound) -> Settings:
    return pending.snapshot.settings.model_copy(update={"checks": pending.snapshot.checks})


def _orchestrators_stash(root: Path) -> str | None:
    subject = git.ask(root, "stash", "list", "--max-count=1", "--format=%gs") or ""
    return one_line(subject.rpartition(": ")[2]) if "evolving-loop-iter-" in subject else None
