"""Blocked attempts: which of them are one, and which are another."""

from loopjudge.loop.records import Attempted
from loopjudge.loop.run import Attempt, Run
from loopjudge.loop.triage import Sight


def about_this_report(run: Run, sight: Sight) -> Attempt | None:
    """The latest blocked attempt, if it was about the report as it is saved now."""
    then = run.attempt.report.saved if run.attempt and run.attempt.report else None
    return run.attempt if then == (sight.report.saved if sight.report else None) else None


def next_number(run: Run, sight: Sight, *, asked: bool, is_ours: bool) -> int:
    """Asking again is another attempt only once the report or the checkpoint is rewritten."""
    if run.attempt is None:
        return 1
    if is_ours or not about_this_report(run, sight):
        return run.attempt.number + 1
    # The watcher's look and the loop's first question about a report are one attempt.
    asks_again = asked and run.attempt.asked
    is_rewritten = run.attempt.checkpoint_saved != sight.checkpoint_saved
    return run.attempt.number + (asks_again and is_rewritten)


def is_news(run: Run, record: Attempted) -> bool:
    """Whether a block is another attempt, or fails other checks than the last."""
    if run.attempt is None or run.attempt.number != record.snapshot.attempt:
        return True
    was, now = run.attempt.result.blocked, record.result.blocked
    return [failed.check for failed in was] != [failed.check for failed in now]


def is_first_question(run: Run, record: Attempted) -> bool:
    """Whether the loop now asks about a block that only the watcher had seen."""
    return record.asked and run.attempt is not None and not run.attempt.asked
