"""One project under the watcher: its lock, its file events, and its calls to `reconcile`."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.loop.model.decision import Blocked, Decision, Result
from loopjudge.loop.model.request import Answer, Request
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.settling import SettleTimer
from loopjudge.loop.reconcile import reconcile
from loopjudge.loop.watcher.between_tasks import BetweenTasks
from loopjudge.loop.watcher.lock import WatcherLock, is_watched, leave_path, watcher_pid
from loopjudge.loop.watcher.verdicts import NewVerdicts
from loopjudge.system.events import Events
from loopjudge.system.stamps import signature

_RETRY_SECONDS = 1.0
_DELETION_SECONDS = 0.1


@dataclass(frozen=True)
class Event:
    kind: Literal["watching", "decision", "blocked", "note", "error", "stopped"]
    root: Path
    result: Result | None = None
    message: str = ""


class Watched:
    def __init__(
        self,
        root: Path,
        emit: Callable[[Event], None],
        events: Events | None,
        wake: Callable[[], None],
    ) -> None:
        self._root, self._emit, self._events, self._wake = root, emit, events, wake
        self._paths = paths = Paths(root)
        self._lock = WatcherLock(paths)
        self._settle_timer = SettleTimer(paths)
        self._between_tasks, self._verdicts = BetweenTasks(paths), NewVerdicts(paths)
        self._followed = [str(path) for path in (*paths.inputs, leave_path(paths))]
        # Only the sweep looks at the log, so that the watcher's own lines do not wake it at once.
        self._files = [*self._followed, str(paths.decision_log)]
        self._swept: list[str | None] = []
        self._last_error = ""

    def admit(self) -> bool:
        """False if another watcher has the project. One that is only broken is kept."""
        try:
            # This comes first: once the lock is taken, the loop may begin its work.
            if not is_watched(self._paths):
                self._between_tasks.note_start()
            if not self._attach():
                self._report(f"is already watched by process {watcher_pid(self._paths)}")
                return False
        except LoopjudgeError as error:
            self._report(str(error))
        self._emit(Event("watching", self._root))
        return True

    def release(self) -> None:
        for decision in self._verdicts.read():
            self._emit(Event("decision", self._root, decision))
        self._emit(Event("stopped", self._root))
        self._lock.release()

    def is_asked_to_leave(self) -> bool:
        return os.path.exists(leave_path(self._paths)) and self._lock.is_intact()

    def sweep(self) -> Literal["unchanged", "changed", "shrunk"]:
        """Find changes that gave no event, such as a deleted folder that is back."""
        was, self._swept = self._swept, [signature(path) for path in self._files]
        if was != self._swept:
            lost = any(old and not new for old, new in zip(was, self._swept, strict=False))
            return "shrunk" if lost else "changed"
        is_back = not self._lock.is_intact() and os.path.isdir(self._paths.folder)
        return "changed" if is_back else "unchanged"

    def serve(self, *, runs_checks: bool, cancelled: Callable[[], bool]) -> Answer:
        """Never raises: an error is reported once, and the answer says when to try again."""
        began = time.monotonic()
        try:
            return self._reconcile(runs_checks, cancelled)
        except CancelledError:
            return Answer()
        except (LoopjudgeError, OSError) as error:
            self._report(str(error))
        except Exception as error:
            self._report(f"a bug in loopjudge ({type(error).__name__}: {error})")
        return Answer(wait_seconds=max(_RETRY_SECONDS, 3 * (time.monotonic() - began)))

    def _reconcile(self, runs_checks: bool, cancelled: Callable[[], bool]) -> Answer:
        paths = self._paths
        if not self._lock.is_intact():
            time.sleep(_DELETION_SECONDS)  # A new file would spoil a deletion that is under way.
            if not paths.folder.is_dir():
                return Answer()
            if not self._attach():
                raise LoopjudgeError("another watcher has taken over")
        self._announce(None)
        self._between_tasks.note_checkpoint()
        still_seconds = self._settle_timer.seconds()
        if not any(map(os.path.lexists, (paths.validation, *paths.stops, paths.runs))):
            return Answer()
        request = Request(
            is_explicit=False,
            still_seconds=still_seconds,
            runs_checks=runs_checks,
            tell=self._note,
            cancelled=cancelled,
        )
        answer = reconcile(paths, request)
        self._last_error = ""
        self._announce(answer.result if answer.is_news else None)
        return answer

    def _announce(self, own: Result | None) -> None:
        """Emit every verdict that is new, whoever reached it."""
        for decision in self._verdicts.read(own if isinstance(own, Decision) else None):
            self._emit(Event("decision", self._root, decision))
            self._between_tasks.note_verdict(decision)
        if isinstance(own, Blocked):
            self._emit(Event("blocked", self._root, own))

    def _attach(self) -> bool:
        if not self._lock.take():
            return False
        names = {*map(os.path.basename, self._followed), "reports", "state"}
        try:
            if self._events:
                self._events.follow(self._paths.folder, names, self._wake)
        except (OSError, RuntimeError) as error:
            self._note(f"gets no file events ({error}), so it is polled instead")
        return True

    def _note(self, message: str) -> None:
        self._emit(Event("note", self._root, message=message))

    def _report(self, message: str) -> None:
        if message != self._last_error:
            self._last_error = message
            self._emit(Event("error", self._root, message=message))
