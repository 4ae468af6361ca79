"""Saving an answer: a verdict, a blocked attempt, or a verdict that is repeated."""

import json
from typing import Any

from loopjudge.checks.models import output_name
from loopjudge.exam import models as exam
from loopjudge.loop.judge import triage
from loopjudge.loop.model.decision import Decision
from loopjudge.loop.model.fold import following
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.records import Attempted, Judged
from loopjudge.loop.model.request import Answer, Request, Submission
from loopjudge.loop.paths import Paths
from loopjudge.loop.store import publish
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.locking import write_reply_cache
from loopjudge.system import files
from loopjudge.system.secrets import Secrets
from loopjudge.system.stamps import read_stamp


def save_round(
    journal: Journal,
    inputs: Inputs,
    pending: PendingRound,
    record: Judged | Attempted,
    request: Request,
) -> Answer:
    paths, run = journal.paths, journal.run
    _write_evidence(paths, pending, request)
    if isinstance(record, Judged):
        record = _write_own_report(paths, record, pending)
        begins_run = record.decision.run != run.number
        is_owner = request.caller is not None and run.session in (None, request.caller)
        if run.holds_agent and not request.is_stop and (is_owner or run.begun_by == "prompt"):
            record = record.model_copy(update={"in_turn": True})
    else:
        files.remove(paths.decision)
        # A block does not begin the run after a SHIP: a correction may yet come.
        is_over = run.number == 0 or (run.status == "ended" and pending.run.number != run.number)
        begins_run = is_over or triage.is_another_task(run, inputs.checkpoint)
    if begins_run:
        journal.append(following(run, inputs.now))
    if isinstance(record, Attempted):
        return _save_attempt(journal, record)
    if pending.report is not None and record.is_round:
        _keep_report(paths, record.decision, pending.report)
    publish.commit(journal, record)
    write_reply_cache(journal, inputs)
    return Answer(record.decision, is_news=True)


def _write_evidence(paths: Paths, pending: PendingRound, request: Request) -> None:
    if pending.evidence and pending.evidence.diff is not None:
        diff = Secrets(paths.tree).mask(pending.evidence.diff)
        files.write_atomic(paths.diff, diff, flush=False, at_most=files.OWNER_ONLY)
    if pending.evidence:
        _write_other_outputs(paths, pending.evidence)
    if pending.evidence and pending.evidence.log.exists():
        files.copy_atomic(pending.evidence.log, paths.test_output)
    elif isinstance(request.own_report, Submission) and pending.report:
        files.write_atomic(paths.test_output, request.own_report.details + "\n", flush=False)


def _write_other_outputs(paths: Paths, evidence: Evidence) -> None:
    seen, folder = evidence.observed, paths.test_output.parent
    names = [output_name(check.name) for check in seen.results + seen.accepted]
    for output in map(evidence.log.with_name, [*names, exam.OUTPUT]):
        if output.exists():
            files.copy_atomic(output, folder / output.name)


def _write_own_report(paths: Paths, record: Judged, pending: PendingRound) -> Judged:
    """Only with a verdict: a blocked report of ours would later be taken for the agent's."""
    snapshot = record.snapshot
    if not snapshot.is_ours or snapshot.report is None:
        return record
    files.write_atomic(paths.validation, json.dumps(pending.report, indent=2) + "\n")
    saved = snapshot.report.model_copy(update={"saved": read_stamp(paths.validation)})
    return record.model_copy(update={"snapshot": snapshot.changed(report=saved)})


def _keep_report(paths: Paths, decision: Decision, report: dict[str, Any]) -> None:
    """Fill `reports/rounds/`, if it exists, for a LEARN phase that reads every `validation*.json`.

    The latest report waits under another name, so that it is not read twice.
    """
    if not paths.archive.is_dir():
        return
    run, name = f"{decision.run}-", f"{decision.run}-{decision.round:03}.json"
    with files.writing(paths.archive / name):
        for path in paths.archive.glob("validation-*.json"):
            if not path.name.startswith(f"validation-{run}"):
                path.unlink()
        for path in paths.archive.glob("latest-*.json"):
            waiting = path.name.removeprefix("latest-")
            if waiting.startswith(run) and waiting != name:
                path.replace(path.with_name(f"validation-{waiting}"))
            else:
                path.unlink()
    files.write_atomic(paths.archive / f"latest-{name}", json.dumps(report, indent=2), flush=False)


def _save_attempt(journal: Journal, record: Attempted) -> Answer:
    """The same block is recorded again only when the loop first asks about it."""
    last = journal.run.attempt
    is_news = last is None or not last.is_same(record.snapshot.attempt, record.result)
    if is_news or (record.asked and last and not last.asked):
        journal.append(record)
    publish.write_evidence_log(journal.paths, record.snapshot)
    write_reply_cache(journal)
    return Answer(record.result, is_news)


def repeat_verdict(
    journal: Journal, inputs: Inputs, standing: Decision, request: Request, *, is_new: bool
) -> None:
    if seen := triage.worth_noting(journal.run, inputs, asked=request.is_explicit):
        journal.append(seen)
    if is_new or request.is_explicit:
        publish.show_standing(journal.paths, standing)
    if is_new:
        publish.write_phase(journal.paths, standing)
    write_reply_cache(journal, None if journal.run.attempt else inputs)
