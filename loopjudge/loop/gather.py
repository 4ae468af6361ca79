"""Gathering our own evidence for a round. It takes long, so it happens outside the lock."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from loopjudge.checks.models import Observation
from loopjudge.config.loop import Settings
from loopjudge.examine.facts import ProbeResults
from loopjudge.loop.judge.assessment import Assessment
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.files import read_own_output
from loopjudge.loop.read.inputs import read_stop
from loopjudge.project.classify.notes import work_digest
from loopjudge.system import git
from loopjudge.text import one_line, printable

_MAX_CHANGED_FILES = 200
_MIN_PROOF_SECONDS, _PROOF_SUITES = 60, 5


def lacks_evidence(facts: Assessment, evidence: Evidence | None, request: Request) -> bool:
    """Whether running something could still change the verdict."""
    has_commands = facts.snapshot.checks or facts.items.task.commands
    if not has_commands or facts.snapshot.stop is not None or facts.held:
        return False
    if evidence is not None:
        return facts.is_green and evidence.probed is None
    if not all(check.passed for check in facts.checks):
        return False
    is_final = facts.report.safety or facts.report.unrecoverable
    return isinstance(request.own_report, Verification) or not is_final


def gather(
    paths: Paths,
    pending: PendingRound,
    request: Request,
    scratch: Path,
    assess_with: Callable[[Evidence], Assessment],
) -> Evidence:
    """Run the checks and then, if the round would ship, the probes.

    `pending.evidence` is what an earlier call gathered, if the report has changed since.
    """

    def cancelled() -> bool:
        return request.cancelled() or read_stop(paths) is not None

    root, request_now = paths.tree, replace(request, cancelled=cancelled)
    evidence = pending.evidence or _run_checks(root, pending, scratch, request_now)
    evidence = _examine(root, pending, evidence, request_now, assess_with)
    if (
        evidence.probed is None
        and not evidence.first_run
        and assess_with(evidence).regression_recurs
    ):
        request.tell("a test that passed at baseline fails again; seeing whether it is flaky")
        again = _run_checks(root, pending, scratch / "again", request_now)
        if again.observed.code == evidence.observed.code and not _timed_out(again.observed):
            again = replace(again, baseline=evidence.baseline, first_run=evidence.observed.tests)
            return _examine(root, pending, again, request_now, assess_with)
    return evidence


def _timed_out(seen: Observation) -> bool:
    return any(check.timed_out for check in [*seen.checks, *seen.accepted])


def _examine(
    root: Path,
    pending: PendingRound,
    evidence: Evidence,
    request: Request,
    assess_with: Callable[[Evidence], Assessment],
) -> Evidence:
    """Compare with the baseline and, if the round would ship, run the probes."""
    # Imported here, since most decisions run no checks.
    from loopjudge.change.changeset import open_changes
    from loopjudge.change.new_tests import find_new_tests
    from loopjudge.change.patch import render_patch
    from loopjudge.examine.baseline import find_head, with_results
    from loopjudge.examine.context import ProbeContext
    from loopjudge.examine.excusing import ExcusingWorkspace, excused
    from loopjudge.examine.order import PROBES
    from loopjudge.system.budget import TimeBudget

    def budget(seconds: float) -> TimeBudget:
        return TimeBudget(seconds, request.tell, request.cancelled, request.deadline)

    def use_suites(names: list[str]) -> None:
        workspace.suites = [name for name in settings.checks if name in names]
        if changes:
            changes.add_suites(workspace.suites)

    run, settings = pending.run, _settings(pending)
    seen, files = evidence.observed, evidence.files
    known = evidence.baseline or run.baseline
    baseline = seen.test and (known or find_head(root, files, seen.generated))
    if not baseline:
        diff = render_patch(None, seen.generated) if seen.test else None
        return replace(evidence, diff=diff, probed=ProbeResults())

    with (
        open_changes(root, settings, baseline, files) as changes,
        ExcusingWorkspace(
            root, files, settings, budget(settings.evidence.timeout_seconds)
        ) as workspace,
    ):
        evidence = replace(evidence, diff=render_patch(changes, seen.generated))
        for path in changes.paths[:_MAX_CHANGED_FILES] if changes else ():
            was_there = changes is not None and path in changes.past.files
            evidence.changed_files[printable(path)] = (
                "removed" if path not in files else "edited" if was_there else "added"
            )
        is_sound = not seen.unstable and all(one.started for one in seen.checks)
        # After the first round, HEAD may hold the agent's own work.
        if known is None and (run.memory.rounds or not is_sound):
            return replace(evidence, probed=ProbeResults())
        was_chosen = baseline.source == "start" or run.begun_by == "base"
        is_untested = was_chosen and baseline.seen.test is None
        use_suites(seen.suites)
        if known is None or (is_untested and is_sound):
            baseline = with_results(baseline, seen, changes, workspace)
            evidence = replace(evidence, baseline=baseline)
        use_suites([*seen.suites, *baseline.seen.suites])
        if settings.allows_old_failures:
            if not seen.old_failures:
                seen = excused(root, seen, baseline.seen, settings, evidence.log)
            workspace.left_out = set(seen.old_failures)
        new_tests = find_new_tests(changes, baseline, seen) if changes else []
        evidence = replace(evidence, observed=seen, new_tests=new_tests)
        facts = assess_with(evidence)
        if not facts.is_green:
            return evidence

        assert facts.baseline
        workspace.budget = budget(_proof_seconds(settings, seen))
        failed_checks = list(facts.failed_checks)
        context = ProbeContext(settings, facts.baseline, seen, changes, workspace, failed_checks)
        context.has_task_file = pending.task.file is not None
        for name, probe in PROBES.items():
            evidence = replace(evidence, probed=context.results)
            if not settings.are_off(*probe.kinds) and (
                probe.runs_after_a_bar or not assess_with(evidence).bars
            ):
                context.results = context.results.model_copy(update={name: probe.run(context)})
        return replace(evidence, probed=context.results)


def _settings(pending: PendingRound) -> Settings:
    return pending.snapshot.settings.model_copy(update={"checks": pending.snapshot.checks})


def _proof_seconds(settings: Settings, seen: Observation) -> float:
    suite_seconds = sum(check.seconds for check in seen.checks)
    return settings.evidence.proof_seconds or max(_MIN_PROOF_SECONDS, _PROOF_SUITES * suite_seconds)


def _orchestrators_stash(root: Path) -> str | None:
    subject = git.ask(root, "stash", "list", "--max-count=1", "--format=%gs") or ""
    return one_line(subject.rpartition(": ")[2]) if "evolving-loop-iter-" in subject else None


def _run_checks(root: Path, pending: PendingRound, scratch: Path, request: Request) -> Evidence:
    from loopjudge.checks.run import run_checks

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
        output=read_own_output(log),
        stash=_orchestrators_stash(root) if pending.snapshot.checkpoint else None,
        work=work_digest(files, task.file) if baseline and baseline.work else None,
    )
