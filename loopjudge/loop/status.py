"""Where a project stands. Reads only."""

from typing import Literal

from loopjudge.evidence.tree import fingerprint
from loopjudge.frozen import Frozen
from loopjudge.loop import attempts, claim, read, triage
from loopjudge.loop.copies import recognise_copy
from loopjudge.loop.journal import Journal
from loopjudge.loop.models import Decision, FailedCheck
from loopjudge.loop.paths import Paths
from loopjudge.loop.run import Run
from loopjudge.loop.sight import read_sight
from loopjudge.loop.triage import Sight, Step


class Watcher(Frozen):
    alive: bool
    pid: int | None


class Status(Frozen):
    run: int | None
    state: Literal["none", "open", "paused", "shipped", "aborted"]
    round: int
    max_iterations: int
    decision: Decision | None
    """The standing verdict; null while blocked, and for a SHIP that the code has outrun."""
    blocked: list[FailedCheck]
    report_waiting: bool
    stop_requested: bool
    watcher: Watcher


def read_status(paths: Paths) -> tuple[Status, Run]:
    journal = Journal.read(paths)
    generated = journal.run.generated
    sight = read_sight(paths, lambda: fingerprint(paths.root, generated, may_cache=False))
    run = recognise_copy(journal, sight, dry_run=True)
    settings, _ = read.read_settings(paths, run.settings)
    is_new = triage.is_new(run, sight)
    blocked = _blocked(run, sight, is_new)
    takes_reports = run.status != "aborted" or triage.is_another_task(run, sight.checkpoint)
    is_alive = claim.is_watched(paths)
    return Status(
        run=run.number or None,
        state=run.status if run.number else "none",
        round=run.memory.rounds,
        max_iterations=run.cap(sight.checkpoint, settings),
        decision=None if blocked else run.standing,
        blocked=blocked,
        report_waiting=is_new and takes_reports and not attempts.about_this_report(run, sight),
        stop_requested=sight.stop is not None,
        watcher=Watcher(alive=is_alive, pid=claim.watcher_pid(paths) if is_alive else None),
    ), run


def _blocked(run: Run, sight: Sight, is_new: bool) -> list[FailedCheck]:
    step = triage.next_step(run, sight, has_new_report=False, asked=True)
    fault = triage.CHANGED_SINCE_SHIP if step is Step.REFUSE_SHIP else None
    fault = triage.OLD_REPORT if triage.is_another_task(run, sight.checkpoint) else fault
    if fault and not is_new:
        return [FailedCheck(check=fault.check, reason=fault.reason, repair=fault.repair or "")]
    return run.attempt.result.blocked if run.attempt else []
