"""Files, folders and links for a copy, with Windows' junctions among them."""

import os
import stat
import sys
from pathlib import Path

from loopjudge.system.temporary import remove_tree


def moved(path: str, top: str, to: str) -> str:
    """Either folder may be the root of a drive, which ends in a separator."""
    rest = path[len(top) :].lstrip(os.sep)
    return os.path.join(to, rest) if rest else to


def stamp_of(path: str) -> tuple[int, int, int]:
    """On Windows a folder's listing may hold an old time, and gives programs another mode."""
    status = os.lstat(path)
    return status.st_mtime_ns, status.st_size, status.st_mode


def remove_entry(entry: os.DirEntry[str]) -> None:
    if is_junction(entry):
        os.rmdir(entry.path)
        return
    if sys.platform == "win32" and entry.is_file(follow_symlinks=False):
        os.chmod(entry.path, stat.S_IWRITE)
    remove_tree(Path(entry.path))


def is_junction(entry: os.DirEntry[str]) -> bool:
    """Python takes one for an ordinary folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def make_link(target: str, path: str, is_folder: bool) -> None:
    if sys.platform == "win32" and is_folder:
        import _winapi

        # Unlike a symbolic link, a junction needs no privilege, but its folder must be there.
        folder = os.path.join(os.path.dirname(path), target.removeprefix("\\\\?\\"))
        if os.path.isdir(folder):
            _winapi.CreateJunction(folder, path)
            return
    os.symlink(target, path, target_is_directory=is_folder)


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def leads_to_folder(entry: os.DirEntry[str]) -> bool:
    """Unlike `is_dir`, it does not raise for a link that leads to itself or through a file."""
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()
