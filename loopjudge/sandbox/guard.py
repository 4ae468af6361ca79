"""Undoing what a run in the copy does to the project, through a path that we could not rewrite.

Somebody may be editing the project meanwhile. So a change is taken for the tests' only if a
second run makes the very same change again, and whatever is replaced is kept.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from loopjudge.errors import LoopjudgeError
from loopjudge.project.classify.generated import folders_of
from loopjudge.project.tree.blobs import EXECUTABLE
from loopjudge.project.tree.excluded import NotCode
from loopjudge.project.tree.listing import list_files
from loopjudge.system import git
from loopjudge.system.files import replacing
from loopjudge.system.stamps import signature
from loopjudge.system.temporary import remove_tree
from loopjudge.system.work import work_folder
from loopjudge.text import listed, printable

T = TypeVar("T")


class ProjectGuard:
    def __init__(self, root: Path, copied: Collection[str], backups: Path) -> None:
        """It watches the files that were copied, ignored or not, and looks out for new code."""
        self._root, self._backups = root, backups
        self._folders = [os.path.join(root, folder) for folder in folders_of(copied)]
        self._layout = list(map(signature, self._folders))
        self._prefix = git.ask(root, "rev-parse", "--show-prefix") or ""
        self._stamps: dict[str, str | None] = {
            path: self._stamp(path) for path in set(copied) - NotCode().among(copied)
        }
        self._listed = list_files(root, may_cache=False)
        self._written: set[str] = set()
        """What the tests are known to write."""
        committed = git.committed_files(root, "HEAD") or {}
        for path in list(self._stamps):
            if path not in committed or committed[path] != self._listed.get(path):
                try:
                    _copy(root / path, backups / path)
                except OSError:
                    del self._stamps[path]
        self._existed = set(self._stamps)

    def around(self, run: Callable[[], T], tell: Callable[[str], None]) -> T:
        """What `run` gives. It is called a second time if the project changed under it."""
        self._let_go(self._changed())
        try:
            result = run()
            if doubtful := [path for path in self._changed() if path not in self._written]:
                self._written.update(self._repeated(doubtful, run))
            return result
        finally:
            self._settle(self._changed(), tell)

    def _repeated(self, paths: list[str], run: Callable[[], object]) -> list[str]:
        """Those that a second run removes again, writes alike, or adds the same text to."""
        first = {path: _digest(self._root / path) for path in paths}
        sizes = {path: _size(self._root / path) for path in paths}
        added = {path: _digest(self._root / path, self._earlier_size(path)) for path in paths}
        removed = [path for path in paths if self._stamp(path) is None]
        for path in removed:
            self._write_earlier(path, self._root / path)
        between = {path: self._stamp(path) for path in paths}
        try:
            run()
        finally:
            again = [path for path in paths if self._stamp(path) != between[path]]
            for path in set(removed).difference(again):
                remove_tree(self._root / path)
        return [
            path
            for path in again
            if _digest(self._root / path) == first[path]
            or (
                0 < sizes[path] < _size(self._root / path)
                and _digest(self._root / path, sizes[path]) == added[path]
            )
        ]

    def _settle(self, changed: list[str], tell: Callable[[str], None]) -> None:
        undone = [path for path in changed if path in self._written]
        for path in undone:
            with suppress(OSError):
                _copy(self._root / path, self._aside(path))
            if path in self._existed:
                self._write_earlier(path, self._root / path)
            else:
                remove_tree(self._root / path)
            self._stamps[path] = self._stamp(path)
        if undone:
            tell(
                f"from a copy, the tests changed the project's {printable(listed(undone))}. "
                f"That is undone; what they wrote is in {self._aside('')}"
            )
        others = [path for path in changed if path not in self._written]
        if kept := [path for path in others if path in self._existed]:
            for path in kept:
                self._write_earlier(path, self._aside(path))
            tell(
                f"{printable(listed(kept))} changed while the tests ran in a copy; "
                f"what was there before is in {self._aside('')}"
            )
        self._let_go(others)

    def _changed(self) -> list[str]:
        # Only a folder that has changed can hold a new file.
        if (layout := list(map(signature, self._folders))) != self._layout:
            self._layout, now = layout, list_files(self._root, may_cache=False)
            for path in now.keys() - self._listed.keys():
                self._stamps.setdefault(path, None)
                self._listed[path] = now[path]
        return sorted(path for path, stamp in self._stamps.items() if self._stamp(path) != stamp)

    def _let_go(self, paths: list[str]) -> None:
        """Somebody else is working on these, so they are never touched."""
        for path in paths:
            del self._stamps[path]

    def _stamp(self, path: str) -> str | None:
        return signature(f"{self._root}/{path}")

    def _earlier_size(self, path: str) -> int:
        if path in self._existed and not (self._backups / path).exists():
            self._write_earlier(path, self._backups / path)
        return _size(self._backups / path)

    def _write_earlier(self, path: str, to: Path) -> None:
        with suppress(OSError, LoopjudgeError):
            if (self._backups / path).exists():
                _copy(self._backups / path, to)
                return
            mode, blob_id = self._listed[path].split()
            with replacing(to, flush=False) as file:
                if not git.copy_blob(self._root, blob_id, self._prefix + path, file):
                    raise FileNotFoundError(path)
            to.chmod(to.stat().st_mode & ~0o111 | (0o111 if mode == EXECUTABLE else 0))

    def _aside(self, path: str) -> Path:
        return work_folder(self._root) / "replaced" / path


def _copy(source: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, to)


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _digest(path: Path, start: int = 0) -> str | None:
    if not path.is_file():
        return None
    with open(path, "rb") as file:
        file.seek(start)
        return hashlib.file_digest(file, "sha256").hexdigest()
