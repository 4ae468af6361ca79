"""The daemon. Events and a slow sweep both mean "look again", and `reconcile` does the rest."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.loop import claim
from loopjudge.loop.ask import Ask
from loopjudge.loop.models import Result
from loopjudge.loop.paths import Paths
from loopjudge.loop.reconcile import reconcile
from loopjudge.loop.submit import Stillness
from loopjudge.system.events import Events
from loopjudge.system.stamps import signature

_WORKERS = 8
_SWEEP_SECONDS = 0.5
_POLL_SECONDS = 0.1
# With many projects, the sweeps space themselves out to use this share of a core.
_SWEEP_SHARE = 0.015
_RETRY_SECONDS = 1.0


@dataclass(frozen=True)
class Event:
    kind: Literal["watching", "decision", "blocked", "note", "error", "stopped"]
    root: Path
    result: Result | None = None
    message: str = ""


class _Project:
    def __init__(self, root: Path) -> None:
        self.paths = paths = Paths(root)
        self.claim = claim.Claim(paths)
        self.stillness = Stillness(paths)
        inputs = (paths.validation, paths.test_output, paths.checkpoint, paths.analysis)
        watched = (*inputs, paths.config, *paths.stops, claim.leave_path(paths), paths.work)
        self.files = [str(path) for path in watched[:-1]]
        self.names = {path.name for path in watched} | {"reports", "state"}
        self.swept: list[str | None] = []
        self.last_error = ""
        # These three are guarded by the watcher's mutex.
        self.is_busy = False
        self.is_stale = False
        self.due: float | None = None


class Watcher:
    def __init__(self, roots: Sequence[Path], emit: Callable[[Event], None], *, poll: bool) -> None:
        self._projects = [_Project(root) for root in dict.fromkeys(roots)]
        self._emit, self._poll = emit, poll
        self._events: Events | None = None
        self._pool = ThreadPoolExecutor(_WORKERS)
        self._checkers: set[threading.Thread] = set()
        self._mutex = threading.Lock()
        # A SimpleQueue, unlike a threading.Event, may be used from a signal handler.
        self._alarm: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._is_leaving = False

    def leave(self) -> None:
        self._is_leaving = True
        self._alarm.put(None)

    def run(self) -> None:
        """Serve until asked to leave. Raises LoopjudgeError if there is no project to serve."""
        _allow_many_files()
        self._events = None if self._poll else Events()
        try:
            self._projects = [project for project in self._projects if self._admit(project)]
            if not self._projects:
                raise LoopjudgeError("there is no project left to watch")
            self._serve()
        finally:
            self._shut_down()

    def _admit(self, project: _Project) -> bool:
        try:
            if not self._attach(project):
                pid = claim.watcher_pid(project.paths)
                self._report(project, f"is already watched by process {pid}")
                return False
        except LoopjudgeError as error:
            self._report(project, str(error))
        self._emit(Event("watching", project.paths.root))
        return True

    def _attach(self, project: _Project) -> bool:
        if not project.claim.take():
            return False
        try:
            if self._events:
                wake = partial(self._wake, project)
                self._events.follow(project.paths.folder, project.names, wake)
        except (OSError, RuntimeError) as error:
            message = f"gets no file events ({error}), so it is polled instead"
            self._emit(Event("note", project.paths.root, message=message))
        return True

    def _serve(self) -> None:
        next_sweep = 0.0
        while not self._is_leaving:
            if time.monotonic() >= next_sweep:
                began = time.thread_time()
                for project in self._projects:
                    self._sweep(project)
                least = _POLL_SECONDS if self._poll else _SWEEP_SECONDS
                spaced = (time.thread_time() - began) / _SWEEP_SHARE
                next_sweep = time.monotonic() + (max(least, spaced) if next_sweep else least)
            with suppress(queue.Empty):
                until = min(next_sweep, self._wake_the_due())
                self._alarm.get(timeout=max(0, until - time.monotonic()))

    def _sweep(self, project: _Project) -> None:
        """Catch what no event told of, and take the folder again once it is back."""
        seen = [signature(path) for path in project.files]
        was, project.swept = project.swept, seen
        if any(old and not new for old, new in zip(was, seen, strict=False)):
            # The folder may be half way through its deletion, which a new file would spoil.
            project.due = time.monotonic() + _SWEEP_SECONDS
        elif seen != was or (not project.claim.is_intact() and _exists(project)):
            self._wake(project)

    def _wake_the_due(self) -> float:
        """Wake the projects whose wait is over, and say when the next one's is."""
        now, soonest = time.monotonic(), float("inf")
        for project in self._projects:
            if (due := project.due) is not None and due <= now:
                self._wake(project)
            elif due is not None:
                soonest = min(soonest, due)
        return soonest

    def _wake(self, project: _Project) -> None:
        if claim.leave_path(project.paths).exists() and project.claim.is_intact():
            self.leave()
        with self._mutex:
            project.due, project.is_stale = None, True
            if not project.is_busy and not self._is_leaving:
                project.is_busy = True
                self._pool.submit(self._work, project, runs_checks=False)

    def _work(self, project: _Project, *, runs_checks: bool) -> None:
        project.is_stale = False
        wait_seconds, needs_checks = self._look_safely(project, runs_checks)
        with self._mutex:
            self._checkers.discard(threading.current_thread())
            if self._is_leaving:
                return
            if needs_checks:
                # Checks take long, so they get a thread of their own and hold up no other project.
                checker = threading.Thread(target=partial(self._work, project, runs_checks=True))
                self._checkers.add(checker)
                checker.start()
            elif project.is_stale:
                self._pool.submit(self._work, project, runs_checks=False)
            else:
                project.is_busy = False
                if wait_seconds is not None:
                    project.due = time.monotonic() + wait_seconds
                    self._alarm.put(None)

    def _look_safely(self, project: _Project, runs_checks: bool) -> tuple[float | None, bool]:
        """How long to wait before looking again, and whether the checks must run."""
        began = time.monotonic()
        try:
            return self._look(project, runs_checks)
        except CancelledError:
            return None, False
        except (LoopjudgeError, OSError) as error:
            self._report(project, str(error))
        except Exception as error:
            self._report(project, f"a bug in loopjudge ({type(error).__name__}: {error})")
        return max(_RETRY_SECONDS, 3 * (time.monotonic() - began)), False

    def _look(self, project: _Project, runs_checks: bool) -> tuple[float | None, bool]:
        if not project.claim.is_intact():
            time.sleep(_POLL_SECONDS)  # Let a deletion finish.
            if not _exists(project):
                return None, False
            if not self._attach(project):
                raise LoopjudgeError("another watcher has taken over")
        still_seconds = project.stillness.seconds()
        signs_of_life = (project.paths.validation, *project.paths.stops, project.paths.runs)
        if not any(map(os.path.lexists, signs_of_life)):
            return None, False
        root = project.paths.root
        ask = Ask(
            asked=False,
            still_seconds=still_seconds,
            runs_checks=runs_checks,
            tell=lambda line: self._emit(Event("note", root, message=line)),
            cancelled=lambda: self._is_leaving,
        )
        answer = reconcile(project.paths, ask)
        project.last_error = ""
        if answer.result and answer.is_news:
            self._emit(
                Event("decision" if answer.result.decision else "blocked", root, answer.result)
            )
        return answer.wait_seconds, answer.awaits == "checks"

    def _report(self, project: _Project, message: str) -> None:
        if message != project.last_error:
            project.last_error = message
            self._emit(Event("error", project.paths.root, message=message))

    def _shut_down(self) -> None:
        with self._mutex:
            self._is_leaving = True
            checkers = list(self._checkers)
        self._pool.shutdown(cancel_futures=True)
        for checker in checkers:
            checker.join()
        if self._events:
            self._events.close()
        for project in self._projects:
            self._emit(Event("stopped", project.paths.root))
            project.claim.release()


def _exists(project: _Project) -> bool:
    return project.paths.folder.is_dir()


def _allow_many_files() -> None:
    """Each project keeps one file open, and the usual soft limit is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 10_240)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
