"""What to do about the files as they are now. One report gets one verdict."""

from typing import NamedTuple

from loopjudge.check_result import Check, failed
from loopjudge.loop.judge.waiting import STILL_SECONDS, remaining_seconds
from loopjudge.loop.model.decision import Result
from loopjudge.loop.model.fold import next_run
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.records import Seen
from loopjudge.loop.model.request import Request
from loopjudge.loop.model.run import Attempt, Run
from loopjudge.loop.model.snapshot import Checkpoint, ReportIdentity

# Beyond these, each correction is a round: otherwise a frozen timestamp could loop for ever.
MAX_CORRECTIONS = 3

NO_REPORT = failed(
    "validation", "reports/validation.json is missing", "run the tests and write the report"
)
OLD_REPORT = failed(
    "validation",
    "reports/validation.json is from before this run",
    "run the tests and write a new report",
)
CHANGED_SINCE_SHIP = failed(
    "code_unchanged",
    "the code has changed since the SHIP",
    "validate the code as it is now, and write a new report",
)


class Wait(NamedTuple):
    """For a caller that can wait: for a report, or so many seconds for one that is half written."""

    seconds: float | None = None
    withdraws_ship: bool = False


class Repeat(NamedTuple):
    """The last answer still holds, even for a new report if the run was aborted or is paused."""

    result: Result
    has_new_report: bool = False


class Block(NamedTuple):
    """There is no report to judge. A stop file, or too many attempts, still gives ABORT."""

    fault: Check
    begins_run: bool = False
    attempt: int = 1


class Judge(NamedTuple):
    begins_run: bool = False
    attempt: int = 1
    blocked_before: Attempt | None = None
    """The last attempt, if it was about this very report."""


Step = Wait | Repeat | Block | Judge


def next_step(run: Run, inputs: Inputs, request: Request) -> Step:
    """The first case that applies wins."""
    has_new_report = request.own_report is not None or is_new(run, inputs)
    begins_run = run.number == 0 or is_another_task(run, inputs.checkpoint)
    if run.status == "ended" and has_new_report:
        begins_run = getattr(request.own_report, "run", None) != run.number
    attempt = 1 if begins_run else _attempt_number(run, inputs, request)
    current = next_run(run, inputs.now) if begins_run else run
    status, standing = current.status, current.standing
    must_stop = inputs.stop is not None and (
        status == "open" or (status == "shipped" and has_new_report)
    )

    is_torn = has_new_report and inputs.report is not None and inputs.report.fault is not None
    if is_torn and not must_stop and (seconds := remaining_seconds(request, STILL_SECONDS)):
        return Wait(seconds, withdraws_ship=run.status == "shipped")
    if standing and (status == "aborted" or (status == "paused" and inputs.stop is not None)):
        return Repeat(standing, has_new_report)
    if has_new_report:
        follows_ship = status == "shipped" and not (
            current.holds_override or current.awaits_stop or _corrects_ship(run, inputs, request)
        )
        return Judge(begins_run or follows_ship, attempt, _blocked_before(run, inputs))

    no_report = Block(OLD_REPORT if inputs.report else NO_REPORT, begins_run, attempt)
    if must_stop:
        return no_report
    if current.attempt and current.attempt.is_ours:
        return Repeat(current.attempt.result)  # A blocked `verify` leaves no report behind.
    if standing and (standing.override or status == "paused"):
        return Repeat(standing)
    if standing is None or inputs.report is None:
        if request.still_seconds is None:
            return no_report
        return Wait(withdraws_ship=begins_run and run.status == "shipped")
    if request.is_explicit and run.shipped_code is not None and run.shipped_code != inputs.code:
        return Block(CHANGED_SINCE_SHIP, attempt=attempt)
    return Repeat(standing)


def is_another_task(run: Run, checkpoint: Checkpoint | None) -> bool:
    if run.checkpoint is None or checkpoint is None:
        return False
    for name in ("started_at", "request"):
        was, now = getattr(run.checkpoint, name), getattr(checkpoint, name)
        if was and now and was != now:
            return True
    if run.status != "aborted":
        return False
    was, now = run.checkpoint.current_iteration, checkpoint.current_iteration
    has_ended = run.checkpoint_ended or not run.checkpoint.is_in_progress
    is_lower = was is not None and now is not None and now < was
    return is_lower or (has_ended and checkpoint.status == "in_progress")


def is_new(run: Run, inputs: Inputs) -> bool:
    """Whether the report that is there has had no answer."""
    known, report = run.report, inputs.report
    if report is None or known is None:
        return report is not None
    if report.digest != known.digest:
        return True
    if report.saved == known.saved:
        return False
    return (inputs.checkpoint_saved, inputs.code) != (known.checkpoint_saved, known.code)


def _corrects_ship(run: Run, inputs: Inputs, request: Request) -> bool:
    if request.own_report is not None or run.report is None:
        return False
    # The timestamp may need jq, so it is read only if all else fits.
    all_else_fits = is_correction(run, inputs.identity(run.report.timestamp))
    return all_else_fits and inputs.read_timestamp() == run.report.timestamp


def is_correction(run: Run, report: ReportIdentity | None) -> bool:
    if report is None or run.report is None or run.memory_before is None:
        return False
    return run.corrections < MAX_CORRECTIONS and run.report.is_contemporary(report)


def _blocked_before(run: Run, inputs: Inputs) -> Attempt | None:
    then = run.attempt.report.saved if run.attempt and run.attempt.report else None
    return run.attempt if then == (inputs.report.saved if inputs.report else None) else None


def _attempt_number(run: Run, inputs: Inputs, request: Request) -> int:
    """Asking again is another attempt only once the report or the checkpoint is rewritten."""
    if run.attempt is None:
        return 1
    if request.own_report is not None or not _blocked_before(run, inputs):
        return run.attempt.number + 1
    # The watcher's block and the loop's first question about a report are one attempt.
    asks_again = request.is_explicit and run.attempt.asked
    is_rewritten = run.attempt.checkpoint_saved != inputs.checkpoint_saved
    return run.attempt.number + (asks_again and is_rewritten)


def worth_noting(run: Run, inputs: Inputs, *, asked: bool) -> Seen | None:
    """What must be remembered although the standing verdict is only repeated."""
    seen, known, report = None, run.report, inputs.report
    if report and (known is None or known.digest != report.digest):
        seen = inputs.identity()
    elif report and known and (known.saved != report.saved or (run.attempt and asked)):
        seen = known.model_copy(update={"saved": report.saved})
    is_over = inputs.checkpoint is not None and not inputs.checkpoint.is_in_progress
    ended = run.status == "aborted" and not run.checkpoint_ended and is_over
    return Seen(report=seen, checkpoint_ended=ended) if seen or ended else None
