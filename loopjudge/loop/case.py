"""Putting the snapshot together for a report that is to be judged."""

from dataclasses import dataclass
from typing import Any

from loopjudge.checks import Check
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.loop import own_report, read, triage
from loopjudge.loop.ask import Ask, Submission, Verification
from loopjudge.loop.diffstat import parse_diff
from loopjudge.loop.filters import Filtered, apply_filters
from loopjudge.loop.gather import Evidence
from loopjudge.loop.paths import Paths
from loopjudge.loop.run import Run
from loopjudge.loop.sight import digest_of, input_fault
from loopjudge.loop.snapshot import Mark, Output, Snapshot
from loopjudge.loop.triage import Sight
from loopjudge.loop.validation import parse_validation


@dataclass(frozen=True)
class Case:
    run: Run
    snapshot: Snapshot
    report: dict[str, Any] | None = None
    """The report's JSON, after the jq adapter."""
    evidence: Evidence | None = None


def bare_snapshot(paths: Paths, run: Run, sight: Sight, *faults: Check) -> Snapshot:
    """What every snapshot has, with or without a report."""
    try:
        settings, change = read.read_settings(paths, run.settings)
    except InputError:
        if sight.stop is None:
            raise
        settings, change = Settings(), None
    return Snapshot(
        now=sight.now,
        settings=settings,
        config_change=change,
        faults=[*faults, *filter(None, [sight.checkpoint_fault])],
        stop=sight.stop,
        checkpoint=sight.checkpoint,
        checkpoint_saved=sight.checkpoint_saved,
        output_exists=paths.test_output.is_file(),
        evolution_count=read.read_evolution_count(paths),
    )


def read_case(paths: Paths, run: Run, sight: Sight, ask: Ask, evidence: Evidence | None) -> Case:
    snapshot = bare_snapshot(paths, run, sight)
    if evidence and (evidence.run, evidence.settings) != (run.number, snapshot.settings):
        evidence = None
    if isinstance(ask.own_report, Verification) and sight.stop is None:
        snapshot = snapshot.changed(command=_command(paths, run, snapshot, ask.own_report.command))
    if evidence:
        snapshot = _with_evidence(snapshot, evidence)
    if ask.own_report:
        snapshot = snapshot.changed(is_ours=True)
        snapshot, report = _with_own_report(snapshot, sight, ask.own_report, evidence)
    else:
        snapshot, report = _with_their_report(snapshot, run, sight)
    if evidence and snapshot.report:
        tested = snapshot.report.model_copy(update={"code": evidence.observed.code})
        snapshot = snapshot.changed(report=tested)
    if snapshot.validation and sight.stop is None:
        snapshot = _with_other_files(paths, run, snapshot, ask, evidence)
    return Case(run, snapshot, report, evidence)


def _command(paths: Paths, run: Run, snapshot: Snapshot, given: str | None) -> str | None:
    """The test command of a `verify`, where it is not the one in the settings."""
    pinned = snapshot.settings.checks.get("test")
    if given and pinned and given != pinned and run.begun_by == "start":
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


def _with_evidence(snapshot: Snapshot, evidence: Evidence) -> Snapshot:
    return snapshot.changed(
        now=evidence.began,
        observed=evidence.observed,
        baseline=evidence.baseline,
        original=evidence.original,
        new_tests=evidence.new_tests,
        output=evidence.output,
    )


def _with_report(snapshot: Snapshot, filtered: Filtered) -> Snapshot:
    return snapshot.changed(
        validation=None if filtered.report is None else parse_validation(filtered.report),
        ship_only_if=filtered.ship_only_if,
        abort_if=filtered.abort_if,
        faults=snapshot.faults + filtered.faults,
    )


def _with_their_report(
    snapshot: Snapshot, run: Run, sight: Sight
) -> tuple[Snapshot, dict[str, Any] | None]:
    file, filtered = sight.report, Filtered(None)
    if file and file.fault:
        filtered = Filtered(None, faults=[file.fault])
    elif file and file.data is not None:
        filtered = apply_filters(snapshot.settings.jq, file.data, adapt=True)
    snapshot = _with_report(snapshot, filtered)
    mark = sight.mark(snapshot.validation.timestamp if snapshot.validation else None)
    snapshot = snapshot.changed(
        report=mark,
        report_modified=file.modified if file else None,
        is_correction=triage.is_correction(run, mark),
    )
    return snapshot, filtered.report


def _with_own_report(
    snapshot: Snapshot, sight: Sight, own: Verification | Submission, evidence: Evidence | None
) -> tuple[Snapshot, dict[str, Any] | None]:
    report = None
    if isinstance(own, Submission):
        report = own_report.from_submission(own, sight.now)
    elif evidence:
        report = own_report.from_observation(evidence.observed, sight.now)
    if report is None or sight.stop is not None:
        return snapshot, None
    mark = Mark(
        digest=digest_of(report),
        saved="",
        timestamp=report["timestamp"],
        code=None if evidence else sight.code,
        checkpoint_saved=sight.checkpoint_saved,
    )
    snapshot = _with_report(snapshot, apply_filters(snapshot.settings.jq, report, adapt=False))
    return snapshot.changed(report=mark, report_modified=sight.now), report


def _with_other_files(
    paths: Paths, run: Run, snapshot: Snapshot, ask: Ask, evidence: Evidence | None
) -> Snapshot:
    required, faults = read.read_required_criteria(paths, snapshot.validation)
    output, diff = snapshot.output, evidence.diff if evidence else None
    if isinstance(ask.own_report, Submission) and not snapshot.has_own_evidence:
        output = _submitted_output(ask.own_report, snapshot.now)
    elif not snapshot.has_own_evidence:
        try:
            output = read.read_output(paths.test_output)
        except InputError as error:
            faults.append(input_fault(paths, "test_output", error, "save the tests' output there"))
    return snapshot.changed(
        output=output,
        diff=parse_diff(diff.split("\n")) if diff is not None else read.read_diff(paths),
        required_criteria=required,
        earlier=read.read_earlier(paths, run, snapshot.report.digest if snapshot.report else ""),
        faults=snapshot.faults + faults,
    )


def _submitted_output(submission: Submission, now: float) -> Output:
    return Output(
        modified=now,
        blank=False,
        lines=len(submission.details.splitlines()),
        digest=digest_of(submission.details)[:8],
        tests=own_report.submitted_tests(submission),
    )
