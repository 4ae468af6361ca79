"""Recording the files between two tasks, so that all the work of the next one is judged."""

from contextlib import suppress

from loopjudge.config import read_config
from loopjudge.errors import LoopjudgeError
from loopjudge.loop.judge.triage import is_new
from loopjudge.loop.model.decision import Decision
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_checkpoint, read_inputs
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.sighting import Sighting, read_sighting, write_sighting
from loopjudge.project.tree.listing import Code
from loopjudge.system.stamps import signature

# A younger archive may be the baseline of a `start`, or of a round, that is not yet saved.
_UNUSED_SECONDS = 3600


class BetweenTasks:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._checkpoint_signature: str | None = None
        self._task: str | None = None

    def note_start(self) -> None:
        """A task that is under way began before now. An earlier watcher may have seen that."""
        self._has_new_task()
        last = read_sighting(self._paths)
        if last and self._task and last.task == self._task:
            return
        if last:
            write_sighting(self._paths, None)
        self._record(task=None)

    def note_checkpoint(self) -> None:
        if self._has_new_task():
            self._record(self._task)

    def note_verdict(self, decision: Decision) -> None:
        if decision.decision == "SHIP":
            self._record(self._task, is_ship=True)

    def _has_new_task(self) -> bool:
        was, self._checkpoint_signature = (
            self._checkpoint_signature,
            signature(self._paths.checkpoint),
        )
        if was == self._checkpoint_signature:
            return False
        # A checkpoint that is half written will change again.
        with suppress(LoopjudgeError):
            checkpoint = read_checkpoint(self._paths)
            if checkpoint and checkpoint.task not in (None, self._task):
                self._task = checkpoint.task
                return True
        return False

    def _record(self, task: str | None, *, is_ship: bool = False) -> None:
        """If that cannot be done, the next run begins earlier, so no work is missed."""
        paths = self._paths
        # `reconcile` reports a fault in the settings or the journal.
        with suppress(LoopjudgeError):
            settings = read_config(paths.root).settings
            if "test" not in settings.checks:
                return  # No change is examined, and this watcher's answers must stay quick.
            run = Journal.read(paths).run
            if run.holds_agent:
                return  # It has a baseline of its own.
            code = Code(paths.root, run.generated)
            # What changed after a SHIP, or before a report that waits, has still to be judged.
            if is_new(run, read_inputs(paths, code.fingerprint)):
                return
            if is_ship and run.shipped_code not in (None, code.fingerprint()):
                return

            from loopjudge.change import recording  # Only a project with tests needs it.

            baseline = recording.record_inferred(paths.root, settings, code.files, run.generated)
            write_sighting(paths, Sighting(baseline=baseline, task=task))
            recording.forget_others(paths.root, baseline, run.baseline, age_seconds=_UNUSED_SECONDS)
