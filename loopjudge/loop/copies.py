"""A project that was copied or restored: its files have new times, but nobody saved them again."""

from contextlib import suppress

from loopjudge.loop.fold import fold
from loopjudge.loop.journal import Journal
from loopjudge.loop.records import Seen
from loopjudge.loop.run import Run
from loopjudge.loop.triage import Sight

# A copy reaches the report and the journal in either order.
_COPYING_SECONDS = 2


def recognise_copy(journal: Journal, sight: Sight, *, dry_run: bool) -> Run:
    """The journal's run, knowing its judged report under the time that a copy gave it."""
    known, report = journal.run.report, sight.report
    if journal.is_saved or known is None or report is None:
        return journal.run
    is_same = report.digest == known.digest and report.saved != known.saved
    if not is_same or not _came_with_journal(journal, report.modified):
        return journal.run
    seen = Seen(report=known.model_copy(update={"saved": report.saved}))
    if dry_run:
        return fold(journal.run, seen)
    journal.append(seen)
    return journal.run


def _came_with_journal(journal: Journal, modified: float) -> bool:
    with suppress(OSError):
        return modified <= journal.path.stat().st_mtime + _COPYING_SECONDS
    return False
