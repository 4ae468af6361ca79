"""The one way to a verdict. The watcher, `decide`, `verify` and the hooks all come through here."""

import tempfile
from contextlib import ExitStack, nullcontext
from pathlib import Path

from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.loop import store, write
from loopjudge.loop.ask import Answer, Ask
from loopjudge.loop.case import Case
from loopjudge.loop.gather import Evidence, gather
from loopjudge.loop.journal import Journal
from loopjudge.loop.look import Look
from loopjudge.loop.paths import Paths


def reconcile(paths: Paths, ask: Ask) -> Answer:
    """Read, decide, write; and between two looks, with the lock free, run what must be run."""
    try:
        found = _look(paths, ask, None)
        if isinstance(found, Answer):
            return found
        return _with_checks(paths, ask) if ask.runs_checks else Answer(awaits="checks")
    except LoopjudgeError:
        if not ask.dry_run:
            write.withdraw_overtaken_ship(paths)
        raise


def _with_checks(paths: Paths, ask: Ask) -> Answer:
    with ExitStack() as stack:
        if not ask.dry_run:
            stack.enter_context(store.holding_checks(paths, ask.tell, ask.cancelled))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="loopjudge-")))
        evidence = None
        # Whoever had the turn before us may have judged this report, so look again first.
        while isinstance(found := _look(paths, ask, evidence), Case):
            try:
                evidence = gather(paths, found.run, found.snapshot, found.evidence, ask, scratch)
            except CancelledError:
                if ask.cancelled():
                    raise
                evidence = None  # A stop file ended the checks; the next look will see it.
        return found


def _look(paths: Paths, ask: Ask, evidence: Evidence | None) -> Answer | Case:
    opening = nullcontext(Journal.read(paths)) if ask.dry_run else store.opened(paths, ask.tell)
    with opening as journal:
        return Look(journal, ask, evidence).answer()
