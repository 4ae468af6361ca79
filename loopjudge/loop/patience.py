"""When a caller that can wait should: files that may still be on their way."""

from loopjudge.loop.records import Attempted, Judged
from loopjudge.loop.run import Run
from loopjudge.loop.snapshot import Snapshot

STILL_SECONDS = 2.0


def may_be_premature(run: Run, record: Judged | Attempted) -> bool:
    if isinstance(record, Attempted) or record.decision.cause == "no_evidence":
        return True
    snapshot, output = record.snapshot, record.snapshot.output
    if output is None or snapshot.has_own_evidence:
        return False
    is_later = output.modified > (snapshot.report_modified or 0)
    if output.tests.outcome == "incomplete" or (output.tests.outcome == "unknown" and is_later):
        return True
    is_left_over = output.saved == run.output_saved and not snapshot.is_correction
    return is_left_over and not _still_holds(run, snapshot)


def _still_holds(run: Run, snapshot: Snapshot) -> bool:
    """The last round's output is green, as the report says, and is about this very code."""
    is_green = snapshot.exit_code == 0 and snapshot.tests is not None and snapshot.tests.can_ship
    return is_green and run.report is not None and run.report.code == snapshot.code
