"""Putting the snapshot together for a report that is to be judged."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from loopjudge.check_result import Check, failed
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.loop.judge.triage import Block, Judge, is_correction
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.request import Request, Submission, Verification
from loopjudge.loop.model.run import Attempt, Run
from loopjudge.loop.model.snapshot import Output, ReportIdentity, Snapshot
from loopjudge.loop.paths import Paths
from loopjudge.loop.read import own_report
from loopjudge.loop.read.diffstat import parse_diff
from loopjudge.loop.read.files import (
    read_analysis,
    read_diff,
    read_earlier,
    read_evolution_count,
    read_output,
    read_settings,
)
from loopjudge.loop.read.filters import Filtered, apply_filters
from loopjudge.loop.read.inputs import digest_of, input_fault
from loopjudge.loop.read.report import parse_validation
from loopjudge.loop.read.staleness import find_newer_file
from loopjudge.loop.read.task import read_task, read_ticks
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.tree.listing import Code
from loopjudge.system.secrets import Secrets

_CHANGED_SINCE_CHECKS = failed(
    "code_unchanged",
    "the code changed after the checks had run",
    "edit nothing while loopjudge runs the checks",
)
_CHANGED_SINCE_REPORT = failed(
    "code_unchanged",
    "the code has changed since reports/validation.json was written",
    "validate the code as it is now, and write a new report",
)


def read_round(
    paths: Paths,
    run: Run,
    inputs: Inputs,
    code: Code,
    step: Block | Judge,
    request: Request,
    evidence: Evidence | None,
) -> PendingRound:
    snapshot = _bare_snapshot(paths, run, inputs).changed(attempt=step.attempt)
    if isinstance(step, Block):
        return PendingRound(run, _without_report(snapshot, run, inputs, step.fault))
    if evidence and (evidence.run, evidence.settings) != (run.number, snapshot.settings):
        evidence = None
    if isinstance(request.own_report, Verification) and inputs.stop is None:
        snapshot = snapshot.changed(
            command=_command(paths, run, snapshot, request.own_report.command)
        )
    snapshot = snapshot if inputs.stop is not None else _with_task(paths, run, snapshot)
    snapshot, report = snapshot.changed(is_ours=request.own_report is not None), None
    if request.own_report is None:
        snapshot, report = _with_their_report(snapshot, run, inputs, paths.tree)
    elif isinstance(request.own_report, Submission) and inputs.stop is None:
        report = own_report.from_submission(request.own_report, inputs.now)
        snapshot = _with_own_report(snapshot, report, None if evidence else inputs.code)
    pending = PendingRound(run, snapshot, report)
    if evidence:
        pending = with_evidence(pending, evidence, request)
    if pending.snapshot.validation and inputs.stop is None:
        snapshot = _with_other_files(paths, run, pending.snapshot, request, evidence)
        pending = replace(pending, snapshot=_with_code(snapshot, run, code))
    return replace(pending, snapshot=_unless_outdated(pending, inputs, step.blocked_before))


def _bare_snapshot(paths: Paths, run: Run, inputs: Inputs) -> Snapshot:
    """What every snapshot has, with or without a report."""
    try:
        settings, change = read_settings(paths, run)
    except InputError:
        if inputs.stop is None:
            raise
        settings, change = Settings(), None
    return Snapshot(
        now=inputs.now,
        settings=settings,
        config_change=change,
        faults=[inputs.checkpoint_fault] if inputs.checkpoint_fault else [],
        stop=inputs.stop,
        checkpoint=inputs.checkpoint,
        checkpoint_saved=inputs.checkpoint_saved,
        output_exists=paths.test_output.is_file(),
        evolution_count=read_evolution_count(paths),
    )


def _with_task(paths: Paths, run: Run, snapshot: Snapshot) -> Snapshot:
    """A run that `start` did not begin pins its task with its first verdict."""
    task, file, checkpoint = run.task, snapshot.settings.task.file, snapshot.checkpoint
    request = checkpoint.description if checkpoint and checkpoint.is_in_progress else None
    if request and run.begun_by == "report" and not task.description:
        task = task.model_copy(update={"description": request})
        snapshot = snapshot.changed(task=task)
    if file and run.begun_by in ("prompt", "report") and not task.file:
        try:
            task = read_task(paths.root, snapshot.settings, task.description, file, ())
        except InputError as error:
            repair = "correct that file, or [task] file in config.toml"
            return snapshot.changed(
                faults=[*snapshot.faults, input_fault(paths, "task", error, repair)]
            )
        snapshot = snapshot.changed(task=task)
    ticks, fault = read_ticks(paths.tree, task)
    return snapshot.changed(ticks=ticks, task_fault=fault)


def _without_report(snapshot: Snapshot, run: Run, inputs: Inputs, fault: Check) -> Snapshot:
    old = None
    if inputs.stop is None and inputs.report and run.report:
        old = run.report.model_copy(update={"saved": inputs.report.saved})
    return snapshot.changed(faults=[fault, *snapshot.faults], report=old)


def _unless_outdated(pending: PendingRound, inputs: Inputs, blocked: Attempt | None) -> Snapshot:
    """Evidence about code that has changed since is a fault."""
    snapshot = pending.snapshot
    if pending.evidence:
        if pending.evidence.is_complete and snapshot.code != inputs.code:
            return snapshot.changed(faults=[*snapshot.faults, _CHANGED_SINCE_CHECKS])
    elif not snapshot.has_own_evidence and not snapshot.is_ours:
        first_seen = blocked.report if blocked else None
        if first_seen and first_seen.code != inputs.code:
            faults = [*snapshot.faults, _CHANGED_SINCE_REPORT]
            return snapshot.changed(faults=faults, report=first_seen)
    return snapshot


def with_evidence(pending: PendingRound, evidence: Evidence, request: Request) -> PendingRound:
    """The round with our own evidence, and for `verify` the report on it. Reads no file."""
    snapshot, report = pending.snapshot, pending.report
    is_current = report is not None and snapshot.observed is evidence.observed
    if isinstance(request.own_report, Verification) and not is_current and snapshot.stop is None:
        report = own_report.from_observation(evidence.observed, snapshot.now)
        snapshot = _with_own_report(snapshot, report, None) if report else snapshot
    tested = snapshot.report and snapshot.report.model_copy(update={"code": evidence.observed.code})
    snapshot = snapshot.changed(
        now=evidence.began,
        report=tested,
        observed=evidence.observed,
        baseline=evidence.baseline,
        new_tests=evidence.new_tests,
        first_run=evidence.first_run,
        work=evidence.work,
        changed_files=evidence.changed_files,
        stash=evidence.stash,
        approved=evidence.approved,
        parked=evidence.parked,
        output=evidence.output if snapshot.has_own_evidence else snapshot.output,
        examination=evidence.examination,
        exam=evidence.exam,
    )
    if evidence.new_exam:
        snapshot = snapshot.changed(
            task=pending.task.model_copy(update={"exam": evidence.new_exam})
        )
    return PendingRound(pending.run, snapshot, report, evidence)


def _command(paths: Paths, run: Run, snapshot: Snapshot, given: str | None) -> str | None:
    """The test command of a `verify`, where it is not the one in the settings."""
    pinned = snapshot.settings.checks.get("test")
    if given and pinned and given != pinned and run.begun_by in ("start", "prompt"):
        raise LoopjudgeError(
            f"run {run.number} is judged by `{pinned}`. Leave out the command, or change "
            f"[checks] test in {paths.config} and run `loopjudge start --force`."
        )
    command = given or pinned or read_config(paths.root).checks.get("test")
    if command is None:
        raise LoopjudgeError(
            f"{paths.config}: has no test command. Run `loopjudge init --test CMD`, "
            "or give one now: `loopjudge verify -- CMD`."
        )
    return None if command == pinned else command


def _with_report(snapshot: Snapshot, filtered: Filtered) -> Snapshot:
    return snapshot.changed(
        validation=None if filtered.report is None else parse_validation(filtered.report),
        ship_only_if=filtered.ship_only_if,
        abort_if=filtered.abort_if,
        faults=snapshot.faults + filtered.faults,
    )


def _with_their_report(
    snapshot: Snapshot, run: Run, inputs: Inputs, root: Path
) -> tuple[Snapshot, dict[str, Any] | None]:
    file, filtered = inputs.report, Filtered(None)
    if file and file.fault:
        filtered = Filtered(None, faults=[file.fault])
    elif file and file.data is not None:
        # A validator quotes the tests' errors, and the journal keeps what it says.
        data = Secrets(root).mask_values(file.data)
        filtered = apply_filters(snapshot.settings.jq, data, adapt=True)
    snapshot = _with_report(snapshot, filtered)
    identity = inputs.identity(snapshot.validation.timestamp if snapshot.validation else None)
    snapshot = snapshot.changed(
        report=identity,
        report_modified=file.modified if file else None,
        is_correction=is_correction(run, identity),
    )
    return snapshot, filtered.report


def _with_own_report(snapshot: Snapshot, report: dict[str, Any], code: str | None) -> Snapshot:
    identity = ReportIdentity(
        digest=digest_of(report),
        saved="",
        timestamp=report["timestamp"],
        code=code,
        checkpoint_saved=snapshot.checkpoint_saved,
    )
    snapshot = _with_report(snapshot, apply_filters(snapshot.settings.jq, report, adapt=False))
    return snapshot.changed(report=identity, report_modified=snapshot.now)


def _with_other_files(
    paths: Paths, run: Run, snapshot: Snapshot, request: Request, evidence: Evidence | None
) -> Snapshot:
    assert snapshot.validation
    required, descriptions, faults = read_analysis(paths, snapshot.validation)
    output, diff = snapshot.output, evidence.diff if evidence else None
    if isinstance(request.own_report, Submission) and not snapshot.has_own_evidence:
        output = _submitted_output(request.own_report, snapshot.now)
    elif not snapshot.has_own_evidence:
        try:
            output = read_output(paths.test_output, paths.tree)
        except InputError as error:
            faults.append(input_fault(paths, "test_output", error, "save the tests' output there"))
    return snapshot.changed(
        output=output,
        diff=parse_diff(diff.split("\n")) if diff is not None else read_diff(paths),
        required_criteria=required,
        descriptions=descriptions,
        earlier=read_earlier(paths, run, snapshot.report.digest if snapshot.report else ""),
        faults=snapshot.faults + faults,
    )


def _with_code(snapshot: Snapshot, run: Run, code: Code) -> Snapshot:
    """These matter only to a report that may ship without a run of ours."""
    if snapshot.exit_code:
        return snapshot
    if not snapshot.checks and run.baseline and run.baseline.work:
        snapshot = snapshot.changed(work=snapshot.work or work_digest(code.files, run.task.file))
    if snapshot.has_own_evidence or snapshot.is_ours or snapshot.output is None:
        return snapshot
    newer = find_newer_file(code, snapshot.output.modified, snapshot.now)
    return snapshot.changed(newer_than_output=newer)


def _submitted_output(submission: Submission, now: float) -> Output:
    return Output(
        modified=now,
        blank=False,
        lines=len(submission.details.splitlines()),
        digest=digest_of(submission.details)[:8],
        tests=own_report.submitted_tests(submission),
    )
