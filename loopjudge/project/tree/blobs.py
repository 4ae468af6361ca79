"""Naming files by their content as git does, and remembering the names of those that rest."""

import hashlib
import os
import stat
import sys
import time
from collections.abc import Mapping

from loopjudge.errors import LoopjudgeError
from loopjudge.root import FOLDER, WORK
from loopjudge.system import git

REGULAR, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"

_CHUNK_BYTES = 1 << 20
# Opening a file costs about as much as reading this much of it.
_OPEN_BYTES = 20_000
_WORTH_REMEMBERING_BYTES = 2_000_000
# A younger file could change again within one tick of a coarse file-system clock.
_AT_REST_NS = 2_000_000_000
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def mode_of(status: os.stat_result) -> str | None:
    """git's mode for a file, or None for what git would not store."""
    if stat.S_ISREG(status.st_mode):
        executable = status.st_mode & stat.S_IXUSR and sys.platform != "win32"
        return EXECUTABLE if executable else REGULAR
    return LINK if stat.S_ISLNK(status.st_mode) else None


def identify(
    folder: str, files: Mapping[str, os.stat_result], *, in_git: bool, may_cache: bool
) -> dict[str, str]:
    """The blob id of each file. In a repository, its line-end rules and filters apply."""
    if not files:
        return {}
    memory = os.path.join(folder, WORK, "ids-git" if in_git else "ids")
    known = _recall(memory)
    stamps = {path: _stamp(path, status) for path, status in files.items()}
    ids = {path: known[stamp] for path, stamp in stamps.items() if stamp in known}
    unknown = {path: status for path, status in files.items() if path not in ids}
    rested_ns = time.time_ns() - _AT_REST_NS
    ids |= _compute(folder, unknown, in_git)
    resting = {
        path
        for path, status in unknown.items()
        if max(status.st_mtime_ns, status.st_ctime_ns) < rested_ns
    }
    saved_bytes = sum(files[path].st_size + _OPEN_BYTES for path in resting)
    if may_cache and saved_bytes > _WORTH_REMEMBERING_BYTES:
        kept = (path for path in files if path in resting or path not in unknown)
        _remember(folder, memory, "".join(f"{stamps[path]}\0{ids[path]}\0" for path in kept))
    return ids


def _stamp(path: str, status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} {path}"


def _compute(folder: str, files: Mapping[str, os.stat_result], in_git: bool) -> dict[str, str]:
    ids = {}
    algorithm = "sha1"
    if in_git:
        ids = git.blob_ids(folder, [path for path in files if mode_of(files[path]) != LINK])
        if len(ids) < len(files) and git.ask(folder, "config", "extensions.objectformat"):
            algorithm = "sha256"
    for path in files.keys() - ids.keys():
        ids[path] = _hash(f"{folder}/{path}", files[path], algorithm)
    return ids


def _hash(path: str, status: os.stat_result, algorithm: str) -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    try:
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(path))
            digest.update(b"blob %d\0%s" % (len(target), target))
        else:
            digest.update(b"blob %d\0" % status.st_size)
            with open(os.open(path, _READ_FLAGS), "rb", buffering=0) as file:
                while chunk := file.read(min(status.st_size + 1, _CHUNK_BYTES)):
                    digest.update(chunk)
    except OSError:
        # Its size and time are all that can be known of a file that we may not read.
        digest.update(b"unread %d %d" % (status.st_size, status.st_mtime_ns))
    return digest.hexdigest()


def _recall(memory: str) -> dict[str, str]:
    try:
        with open(os.open(memory, _READ_FLAGS), "rb") as file:
            fields = os.fsdecode(file.read() or b"").split("\0")[:-1]
    except (OSError, ValueError):
        return {}
    return dict(zip(fields[::2], fields[1::2], strict=False))


def _remember(folder: str, memory: str, text: str) -> None:
    from contextlib import suppress
    from pathlib import Path

    from loopjudge.system.files import write_atomic

    if os.path.isdir(os.path.join(folder, FOLDER)):
        with suppress(LoopjudgeError):
            write_atomic(Path(memory), os.fsencode(text), flush=False)
