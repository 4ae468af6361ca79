"""The one way to a verdict. The watcher, `decide`, `verify` and the hooks all come through here."""

from contextlib import ExitStack, nullcontext

from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.loop.cure import with_cure
from loopjudge.loop.judge import triage, waiting
from loopjudge.loop.judge.assessment import Assessment, assess
from loopjudge.loop.judge.decide import conclude
from loopjudge.loop.judge.triage import Block, Judge, Repeat, Wait
from loopjudge.loop.model.fold import next_run
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.pending import Evidence, PendingRound
from loopjudge.loop.model.records import Judged
from loopjudge.loop.model.request import Answer, Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.loop.read.snapshot import read_round
from loopjudge.loop.store import save
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.locking import holding_checks, opened, try_checks_lock
from loopjudge.loop.store.publish import withdraw_overtaken_ship
from loopjudge.project.tree.listing import Code
from loopjudge.system import files
from loopjudge.system.temporary import temporary_folder


def reconcile(paths: Paths, request: Request) -> Answer:
    try:
        with ExitStack() as held:
            return _answer(paths, request, held)
    except LoopjudgeError:
        if not request.dry_run:
            withdraw_overtaken_ship(paths)
        raise


def _answer(paths: Paths, request: Request, held: ExitStack) -> Answer:
    """Take a step under the lock. If it needs evidence, gather that with the lock free; repeat."""
    evidence, scratch, has_turn = None, None, request.dry_run
    while True:
        opening = (
            nullcontext(Journal.read(paths)) if request.dry_run else opened(paths, request.tell)
        )
        with opening as journal:
            outcome = _take_step(journal, request, evidence)
            if isinstance(outcome, Answer):
                return outcome
            if not request.runs_checks:
                return Answer(awaits="checks")
            has_turn = has_turn or try_checks_lock(paths, held)
        if not has_turn:
            held.enter_context(
                holding_checks(paths, request.tell, request.cancelled, request.deadline)
            )
            has_turn = True
            continue  # Whoever had the turn may have judged this report.
        scratch = scratch or held.enter_context(temporary_folder())
        # Imported here, since most decisions run no checks.
        from loopjudge.loop.gather import gather

        try:
            evidence = gather(paths, outcome, request, scratch)
        except CancelledError:
            if request.cancelled():
                raise
            evidence = None  # A stop file ended the checks; the next step will see it.


def _take_step(
    journal: Journal, request: Request, evidence: Evidence | None
) -> Answer | PendingRound:
    paths = journal.paths
    generated = evidence.observed.generated if evidence else journal.run.generated
    code = Code(paths.tree, generated, may_cache=not request.dry_run)
    inputs = read_inputs(paths, code.fingerprint, journal.run.settings)
    run = journal.recognise_copy(inputs.report, dry_run=request.dry_run)
    run = with_cure(journal, run, inputs, request)
    match step := triage.next_step(run, inputs, request):
        case Wait(seconds, withdraws_ship):
            if withdraws_ship:
                _withdraw_ship(journal, request)
            return Answer(awaits="stillness" if seconds else "report", wait_seconds=seconds)
        case Repeat(result, has_new_report):
            if result.decision and not request.dry_run:
                save.repeat_verdict(journal, inputs, result, request, is_new=has_new_report)
            return Answer(result, is_news=has_new_report)
        case Block() | Judge():
            run = next_run(run, inputs.now) if step.begins_run else run
            pending = read_round(paths, run, inputs, code, step, request, evidence)
            return _judge(journal, inputs, step, pending, request)


def _judge(
    journal: Journal, inputs: Inputs, step: Block | Judge, pending: PendingRound, request: Request
) -> Answer | PendingRound:
    """The answer to a round, or the round itself if it needs evidence first."""
    facts = assess(pending.run, pending.snapshot)
    if isinstance(step, Judge) and _lacks_evidence(facts, pending.evidence, request):
        last = step.blocked_before
        if last and last.checks == pending.snapshot.settings.checks and not request.is_explicit:
            return Answer(last.result)  # The watcher runs the same checks only once for a report.
        _withdraw_ship(journal, request)
        return _wait(pending, request, waiting.STILL_SECONDS) or pending

    record = conclude(pending.run, facts, asked=request.is_explicit)
    if wait := _wait(pending, request, waiting.seconds_needed(pending.run, record)):
        _withdraw_ship(journal, request)
        return wait
    if request.dry_run:
        return Answer(record.decision if isinstance(record, Judged) else record.result)
    return save.save_round(journal, inputs, pending, record, request)


def _lacks_evidence(facts: Assessment, evidence: Evidence | None, request: Request) -> bool:
    """Whether running something could still change the verdict."""
    has_commands = facts.snapshot.checks or facts.items.task.commands
    if not has_commands or facts.snapshot.stop is not None or facts.held:
        return False
    if evidence is not None:
        return facts.is_green and not evidence.is_complete
    if not all(check.passed for check in facts.checks):
        return False
    is_final = facts.report.safety or facts.report.unrecoverable
    return isinstance(request.own_report, Verification) or not is_final


def _wait(pending: PendingRound, request: Request, needed_seconds: float) -> Answer | None:
    """Once the checks have run, there is nothing more to wait for."""
    seconds = 0 if pending.evidence else waiting.remaining_seconds(request, needed_seconds)
    return Answer(awaits="stillness", wait_seconds=seconds) if seconds else None


def _withdraw_ship(journal: Journal, request: Request) -> None:
    """Until what came after a SHIP has its answer, the SHIP must not be read as that answer."""
    if journal.run.status == "shipped" and not request.dry_run:
        files.remove(journal.paths.decision)
