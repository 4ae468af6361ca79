"""A round's exam: having it written if there is none yet, and running it."""

import hashlib
from contextlib import suppress
from dataclasses import replace

from loopjudge.change.changeset import ChangeSet
from loopjudge.errors import InputError
from loopjudge.exam.models import OUTPUT, Exam, ExamResult
from loopjudge.exam.running import run_exam
from loopjudge.exam.store import read_contents
from loopjudge.exam.writing import Order, write_exam
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import not_examined
from loopjudge.lenient.fields import Fields
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.paths import Paths
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system import documents

_NO_TASK = Obstacle("the run has no description, items or analysis.json to write one from")
_BASELINE_IS_LOST = Obstacle("the baseline's files are no longer stored")
_EXAM_IS_LOST = Obstacle("its files are no longer stored")


def with_exam(
    paths: Paths,
    pending: PendingRound,
    evidence: Evidence,
    changes: ChangeSet | None,
    sandbox: Sandbox,
) -> Evidence:
    if changes is None:
        return _without_exam(evidence, _BASELINE_IS_LOST)
    # The grader is not paid for an exam that could not be run.
    if isinstance(sandbox.choice, Obstacle):
        return _without_exam(evidence, sandbox.choice)
    exam = pending.task.exam or _write(paths, pending, changes, sandbox)
    if isinstance(exam, Obstacle):
        return _without_exam(evidence, exam)

    evidence = replace(evidence, new_exam=None if pending.task.exam else exam)
    if exam.untestable:
        said = Obstacle(f"the grader found nothing to test ({exam.untestable.rstrip('.')})")
        return _without_exam(evidence, said, bars=False)
    if (contents := read_contents(paths.root, exam)) is None:
        return _without_exam(evidence, _EXAM_IS_LOST)
    seconds, output = evidence.settings.evidence.proof_seconds, evidence.log.with_name(OUTPUT)
    return replace(evidence, exam=run_exam(exam, contents, changes, sandbox, seconds, output))


def _without_exam(evidence: Evidence, obstacle: Obstacle, *, bars: bool = True) -> Evidence:
    gap = not_examined("the change with an exam", obstacle, None, bars=bars)
    return replace(evidence, exam=ExamResult(gaps=[gap]))


def _write(
    paths: Paths, pending: PendingRound, changes: ChangeSet, sandbox: Sandbox
) -> Exam | Obstacle:
    run, task, snapshot = pending.run, pending.task, pending.snapshot
    description = task.request or task.description
    if run.begun_by == "report" or not description:
        description = _read_request(paths, pending) or description
    items = [{"text": item.text, "check": item.command} for item in task.items]
    analysis = _read_analysis(paths, run.number)
    if not (description or items or analysis):
        return _NO_TASK
    commands = {name: snapshot.checks[name] for name in ("test", *changes.suites)}
    order = Order(
        run=hashlib.sha256(repr((run.number, task.description, items)).encode()).hexdigest(),
        material={
            "task": description,
            "items": items,
            "task_file": task.file,
            "analysis": analysis,
            "test_commands": commands,
        },
        grader=snapshot.settings.grader,
        resumed_at=run.timed_from if run.decided_at else 0,
    )
    return write_exam(paths.root, changes, order, sandbox.budget)


def _read_request(paths: Paths, pending: PendingRound) -> str | None:
    """The checkpoint's, in full."""
    checkpoint, request = pending.snapshot.checkpoint, None
    if checkpoint and checkpoint.is_in_progress:
        with suppress(InputError):
            request = Fields(documents.read_object(paths.checkpoint)).get("request")
    return request if isinstance(request, str) else None


def _read_analysis(paths: Paths, run: int) -> object:
    """One that is older than the end of the run before is about that run's task."""
    with suppress(InputError, OSError):
        before = paths.journal(run - 1)
        if not before.exists() or before.stat().st_mtime < paths.analysis.stat().st_mtime:
            return documents.read_object(paths.analysis)
    return None
