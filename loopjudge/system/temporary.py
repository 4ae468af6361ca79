"""Temporary folders, and clearing up after a loopjudge that was killed while it had one.

A folder is locked while in use. A command that logs into it carries its name in the environment,
which is how the command and its children are found once their parent is gone.
"""

import os
import re
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from loopjudge.errors import LoopjudgeError
from loopjudge.system.lock import try_lock

PREFIX = "loopjudge-copy-"

_NAME = re.compile(PREFIX + r"(\w+)")
_DYING_SECONDS = 0.05
_MAX_LOOKS = 40


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private folder. What killed callers left is cleared up first."""
    sweep(tempfile.gettempdir())
    lock = None
    while lock is None:
        folder = Path(os.path.realpath(tempfile.mkdtemp(prefix=PREFIX)))
        lock = _claim(folder)  # Another caller's sweep may get there first.
    try:
        yield folder
    finally:
        _release(folder, lock)


def mark_of(path: Path) -> dict[str, str]:
    """The variable for a command that logs to this place, if that is in a folder of ours."""
    names = filter(None, map(_NAME.fullmatch, reversed(path.parts)))
    return {f"LOOPJUDGE_CHECK_{name[1].upper()}": "1" for name in islice(names, 1)}


def _claim(folder: Path) -> int | None:
    lock = try_lock(folder / "lock")
    if lock is not None and not os.fstat(lock).st_nlink:
        os.close(lock)
        return None
    return lock


def _release(folder: Path, lock: int) -> None:
    """The lock file goes last, and Windows does not remove it while it is open."""
    with suppress(OSError):
        for path in folder.iterdir():
            if path.name != "lock":
                remove_tree(path)
    os.close(lock)
    remove_tree(folder)


def sweep(place: str) -> None:
    """Remove the folders there that nobody holds, and end the commands that log into them."""
    for folder in Path(place).glob(PREFIX + "*"):
        with suppress(OSError, LoopjudgeError):
            if stat.S_ISDIR(folder.lstat().st_mode) and (lock := _claim(folder)) is not None:
                try:
                    end_orphans(folder)
                finally:
                    _release(folder, lock)


def end_orphans(folder: Path) -> None:
    """End the commands that log into it, and those of their families that lost its mark."""
    import psutil

    marks = mark_of(folder)
    spared = {psutil.Process(), *psutil.Process().parents()}
    # One may start another while we look, so look until there are none.
    for _ in range(_MAX_LOOKS):
        running = set(psutil.process_iter()) - spared
        orphans = set()
        for process in running:
            with suppress(psutil.Error, OSError):
                if not marks.keys().isdisjoint(process.environ()):
                    orphans |= {process, *process.children(recursive=True)} - spared
        if not orphans:
            return
        groups = {_group(one.pid) for one in orphans} - {_group(one.pid) for one in spared}
        orphans |= {one for one in running if _group(one.pid) in groups - {None}}
        for orphan in orphans:
            with suppress(psutil.Error):
                orphan.kill()
        time.sleep(_DYING_SECONDS)


def _group(pid: int) -> int | None:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.getpgid(pid)
    return None


def remove_tree(path: Path) -> None:
    """Remove a file, a link or a whole folder, if it is there."""
    if os.path.islink(path) or not os.path.isdir(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Some tools leave read-only files and folders behind.
        for parent, folders, files in os.walk(path):
            for name in folders + files * (os.name == "nt"):
                with suppress(OSError):
                    if not os.path.islink(inner := os.path.join(parent, name)):
                        os.chmod(inner, stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
