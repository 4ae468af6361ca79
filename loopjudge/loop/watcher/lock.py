"""One watcher per project: its lock, and how another process finds it and stops it."""

import os
import time
from contextlib import suppress
from pathlib import Path

from loopjudge.errors import LoopjudgeError
from loopjudge.loop.paths import Paths
from loopjudge.system import files, lock
from loopjudge.system.work import work_folder

_LEAVE_SECONDS = 20
_RETURN_SECONDS = 3


def leave_path(paths: Paths) -> Path:
    """A file, not a signal, asks the watcher to leave: that works on Windows and in containers."""
    return paths.work / "watch.stop"


def log_path(paths: Paths) -> Path:
    return paths.work / "watch.log"


def is_watched(paths: Paths) -> bool:
    return lock.is_held(paths.watcher_lock)


def watcher_pid(paths: Paths) -> int | None:
    """The process that took the lock last. A watcher that exits cleanly removes the file."""
    with suppress(LoopjudgeError, ValueError):
        return int(files.read_text(paths.work / "watch.pid") or "")
    return None


class WatcherLock:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._descriptor: int | None = None

    def is_intact(self) -> bool:
        """False before it is taken, and after the folder has been deleted."""
        with suppress(OSError):
            if self._descriptor is not None:
                return os.path.samestat(os.fstat(self._descriptor), self._paths.watcher_lock.stat())
        return False

    def take(self) -> bool:
        self._close()
        work_folder(self._paths.root)
        # `status` holds the lock for an instant, to see whether anyone does.
        for _ in range(5):
            if (descriptor := lock.try_lock(self._paths.watcher_lock)) is not None:
                self._descriptor = descriptor
                files.remove(leave_path(self._paths))
                files.write_atomic(self._paths.work / "watch.pid", f"{os.getpid()}\n", flush=False)
                return True
            time.sleep(0.01)
        return False

    def release(self) -> None:
        if self.is_intact():
            with suppress(LoopjudgeError):
                files.remove(self._paths.work / "watch.pid")
                files.remove(leave_path(self._paths))
        self._close()

    def _close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def stop_watcher(paths: Paths) -> bool:
    """Ask the project's watcher to leave, and wait until it has. False if there is none."""
    if not paths.watcher_lock.exists():
        _let_watcher_return(paths)
    if not is_watched(paths):
        with suppress(LoopjudgeError):
            files.remove(paths.work / "watch.pid")
        return False
    files.write_atomic(leave_path(paths), "", flush=False)
    deadline = time.monotonic() + _LEAVE_SECONDS
    while is_watched(paths):
        if time.monotonic() > deadline:
            raise LoopjudgeError(
                f"the watcher of {paths.root} (process {watcher_pid(paths)}) has not stopped "
                f"after {_LEAVE_SECONDS} s; end that process"
            )
        time.sleep(0.02)
    return True


def _let_watcher_return(paths: Paths) -> None:
    """A watcher whose folder was deleted takes the lock again once the folder is back."""
    was_there = paths.folder.exists()
    with files.writing(paths.folder):
        paths.folder.mkdir(exist_ok=True)
    deadline = time.monotonic() + _RETURN_SECONDS
    while not is_watched(paths) and time.monotonic() < deadline:
        time.sleep(0.05)
    if not was_there:
        with suppress(OSError):
            paths.folder.rmdir()
