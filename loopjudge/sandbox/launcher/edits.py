"""Putting other versions of files in place, under the overlay or in a copy."""

import os
import time

_SECOND_NS = 10**9


def apply_edits(root: str, staged: dict[str, str | None]) -> None:
    """Give each path from the root the content of its staged file, or with None remove it."""
    for path, source in staged.items():
        target = os.path.join(root, *path.split("/"))
        if obstacle := _in_the_way(root, path):
            if source is None:
                continue
            os.unlink(obstacle)
        modified_ns = os.lstat(target).st_mtime_ns if os.path.lexists(target) else 0
        _remove(target)
        if source is None:
            _remove_emptied_folders(root, os.path.dirname(target))
        else:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            _copy(source, target, modified_ns)


def _in_the_way(root: str, path: str) -> str | None:
    """A file or a link where the path needs a folder. A link would misdirect the edit."""
    place = root
    for name in path.split("/")[:-1]:
        place = os.path.join(place, name)
        if os.path.islink(place) or os.path.isfile(place):
            return place
    return None


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        for name in os.listdir(path):
            _remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _remove_emptied_folders(root: str, folder: str) -> None:
    """Python would import such a folder as a package."""
    while folder != root and os.path.isdir(folder) and set(os.listdir(folder)) <= {"__pycache__"}:
        _remove(folder)
        folder = os.path.dirname(folder)


def _copy(source: str, target: str, replaced_ns: int) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    with open(source, "rb") as content, open(target, "wb") as file:
        while chunk := content.read(1 << 20):
            file.write(chunk)
    os.chmod(target, os.stat(source).st_mode)
    # Python trusts its bytecode while the source has the same size and the same whole second.
    now_ns = time.time_ns()
    if now_ns // _SECOND_NS == replaced_ns // _SECOND_NS:
        now_ns += _SECOND_NS
    os.utime(target, ns=(now_ns, now_ns))
