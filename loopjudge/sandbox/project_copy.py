"""Copying a project: all of its code, its installed packages by reference, the rest if small."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from loopjudge.checks.relocate import PathRewriter
from loopjudge.project.classify.generated import folders_of
from loopjudge.project.tree.excluded import CACHES, VERSION_CONTROL
from loopjudge.root import FOLDER
from loopjudge.sandbox.entries import (
    entries_of,
    is_junction,
    leads_to_folder,
    make_link,
    moved,
    remove_entry,
    stamp_of,
)
from loopjudge.system.budget import TimeBudget
from loopjudge.system.files import MIB
from loopjudge.system.temporary import PREFIX
from loopjudge.text import counted

_SKIPPED = CACHES | VERSION_CONTROL | {".worktrees"}
# Room for what is not code: ignored files, build folders, a monorepo's other members.
_ROOM_BYTES, _WIDE_ROOM_BYTES = 32 * MIB, 4096 * MIB
_FILE_COST_BYTES = 16_384
_TEXT_BYTES = MIB
_FILES_BETWEEN_LOOKS = 200
_WRITE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
# Windows does not remove a read-only file, so no edit could replace it.
_ADDED_MODE = stat.S_IWRITE if sys.platform == "win32" else 0


class ProjectCopy:
    def __init__(self, top: str, to: str, rewriter: PathRewriter, budget: TimeBudget) -> None:
        self._top, self._to, self._rewriter, self._budget = top, to, rewriter, budget
        self._left_out: list[os.DirEntry[str]] = []
        self._is_wide = self._is_used = False
        self._files = 0
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        """The time, size and mode of each file as it was copied; None for a folder."""

    def make(self, inner: Path, code: Collection[str]) -> None:
        """Copy `code`, which lies in the folder `inner`, and of the rest as much as has room."""
        self._budget.tell(f"copying the project: {counted(len(code), 'file')}")
        prefix = "".join(part + "/" for part in inner.parts)
        wanted = {prefix + path for path in code}
        folders = folders_of([*wanted, prefix + "."])
        for folder in sorted(folders):
            # Stamps are kept by path, so on Windows a path must not mix `/` and `\`.
            names = folder.split("/") if folder else []
            real = os.path.join(self._top, *names)
            self._make_folder(os.path.join(self._to, *names))
            for entry in () if os.path.islink(real) else entries_of(real):
                path = f"{folder}/{entry.name}" if folder else entry.name
                if path in wanted:
                    self._copy_entry(entry)
                elif path not in folders and not _is_skipped(entry):
                    self._left_out.append(entry)
        self._copy_the_rest(_ROOM_BYTES)

    @property
    def can_widen(self) -> bool:
        return bool(self._left_out) and not self._is_wide

    def widen(self) -> None:
        """Allow far more room from the next refresh on."""
        self._is_wide = True

    def refresh(self, budget: TimeBudget) -> None:
        """Undo what was written, changed or removed, except among packages and in `.git`."""
        self._budget = budget
        if self._is_used:
            self._restore(self._to)
        if self._is_wide:
            self._copy_the_rest(_WIDE_ROOM_BYTES)
            self._left_out = []
        self._is_used = True

    def touch(self, path: Path) -> None:
        if self._stamps.get(str(path)) and not path.is_symlink():
            os.utime(path)
            self._stamp(str(path))

    def _restore(self, folder: str) -> None:
        intact = set()
        for entry in entries_of(folder):
            is_folder = entry.is_dir(follow_symlinks=False) and not is_junction(entry)
            stamp = None if is_folder else stamp_of(entry.path)
            if entry.path in self._stamps and self._stamps[entry.path] == stamp:
                intact.add(entry.name)
                if is_folder and not _holds_packages(entry):
                    self._restore(entry.path)
            # The history stays, and so does a compiler's cache, which tracks its sources itself.
            elif entry.name != ".git" and (entry.name in CACHES or not _is_cache(entry)):
                remove_entry(entry)
        for entry in entries_of(moved(folder, self._to, self._top)):
            if entry.name not in intact and os.path.join(folder, entry.name) in self._stamps:
                self._copy_entry(entry, only_known=True)

    def _copy_the_rest(self, room_bytes: int) -> None:
        room_bytes = min(room_bytes, shutil.disk_usage(self._to).free // 2)
        costs = {entry: _cost(entry, room_bytes) for entry in self._left_out}
        self._left_out = []
        for entry in sorted(costs, key=costs.__getitem__):
            if costs[entry] > room_bytes:
                self._left_out.append(entry)
            else:
                room_bytes -= costs[entry]
                self._copy_entry(entry)

    def _copy_entry(self, entry: os.DirEntry[str], *, only_known: bool = False) -> None:
        to = moved(entry.path, self._top, self._to)
        self._files += 1
        if self._files % _FILES_BETWEEN_LOOKS == 0:
            self._budget.keep_alive(lambda: f"copying the project: {self._files} files done", 2)
            if self._budget.left_seconds < 0:
                raise TimeoutError(f"it takes over {self._budget.limit_seconds:g} s")
        if entry.is_file(follow_symlinks=False):
            self._copy_file(entry, to, lambda data: self._rewriter.content(entry.path, data))
        elif _holds_packages(entry):
            share = (
                self._link_packages if entry.name == "node_modules" else self._overlay_environment
            )
            share(entry.path, to)
            self._stamps[to] = None
        elif entry.is_symlink():
            self._copy_link(entry, to)
            self._stamp(to)
        elif entry.is_dir():
            self._make_folder(to)
            for child in entries_of(entry.path):
                is_known = os.path.join(to, child.name) in self._stamps
                if is_known or not (only_known or _is_skipped(child)):
                    self._copy_entry(child, only_known=only_known)

    def _make_folder(self, to: str) -> None:
        os.makedirs(to, exist_ok=True)
        self._stamps[to] = None

    def _stamp(self, to: str) -> None:
        self._stamps[to] = stamp_of(to)

    def _copy_file(
        self, entry: os.DirEntry[str], to: str, rewrite: Callable[[bytes], bytes]
    ) -> None:
        """Times are kept, so that a build tool makes again only what is out of date."""
        with suppress(FileNotFoundError, PermissionError):
            status = entry.stat()
            mode = (status.st_mode & 0o777) | _ADDED_MODE
            if status.st_size > _TEXT_BYTES:
                shutil.copyfile(entry.path, to)
                os.chmod(to, mode)
            else:
                with open(entry.path, "rb", buffering=0) as source:
                    content = rewrite(source.readall())
                with open(os.open(to, _WRITE_FLAGS, mode), "wb", 8192) as file:
                    file.write(content)
            os.utime(to, ns=(status.st_atime_ns, status.st_mtime_ns))
            self._stamp(to)

    def _copy_link(self, entry: os.DirEntry[str], to: str) -> None:
        make_link(
            self._rewriter.link(entry.path, os.readlink(entry.path)), to, leads_to_folder(entry)
        )

    def _link_packages(self, folder: str, to: str) -> None:
        """A link to each package, so that caches land in the copy and workspaces lead into it."""
        os.mkdir(to)
        for entry in entries_of(folder):
            there = os.path.join(to, entry.name)
            if entry.is_symlink():
                self._copy_link(entry, there)
            elif is_junction(entry):
                make_link(self._junction_target(entry), there, True)
            elif entry.name in CACHES or entry.name == ".tmp":
                continue
            elif not entry.is_dir() or entry.name == ".bin" or _is_a_tools_state(entry):
                self._copy_entry(entry)
            elif entry.name.startswith("@"):
                self._link_packages(entry.path, there)
            else:
                make_link(entry.path, there, True)

    def _junction_target(self, entry: os.DirEntry[str]) -> str:
        """On Windows, package managers link a workspace's members by junctions."""
        real = Path(os.path.realpath(entry.path))
        if not real.is_relative_to(self._top) or "node_modules" in real.parts:
            return entry.path
        member = moved(str(real), self._top, self._to)
        os.makedirs(member, exist_ok=True)  # Its turn to be copied may come later.
        return member

    def _overlay_environment(self, folder: str, to: str) -> None:
        """A virtual environment of its own, which imports the real one's packages.

        An installer that runs in it takes them for somebody else's, and does not touch them.
        """
        real = Path(folder)
        sites = [*real.glob("lib/*/site-packages"), *real.glob("Lib/site-packages")]
        for source in [real, real / "bin", real / "Scripts", *sites]:
            target = Path(to, source.relative_to(real))
            for entry in entries_of(str(source)):
                target.mkdir(parents=True, exist_ok=True)
                there = str(target / entry.name)
                if source in sites and not entry.name.endswith((".pth", ".egg-link", "_finder.py")):
                    continue
                if entry.is_symlink():
                    self._copy_link(entry, there)
                elif entry.is_file() and entry.stat().st_size > _TEXT_BYTES and source != real:
                    self._share_program(entry, there)
                elif entry.is_file():
                    self._copy_file(entry, there, self._rewriter.data)
        for site in sites:
            # Files of this kind are read in order of name, and the others may import packages.
            listing = Path(to, site.relative_to(real), "!packages.pth")
            listing.parent.mkdir(parents=True, exist_ok=True)
            listing.write_text(_path_line(str(site)), encoding="ascii")

    def _share_program(self, entry: os.DirEntry[str], to: str) -> None:
        # Python finds its environment beside the name by which it was started.
        if sys.platform == "win32":
            shutil.copy2(entry.path, to)
        else:
            os.symlink(entry.path, to)


def _path_line(folder: str) -> str:
    """For a `.pth` file, which Python reads in the locale's encoding: on Windows, not UTF-8."""
    return f"{folder}\n" if folder.isascii() else f"import sys; sys.path.append({folder!a})\n"


def _holds_packages(entry: os.DirEntry[str]) -> bool:
    return leads_to_folder(entry) and (
        entry.name == "node_modules" or os.path.exists(os.path.join(entry.path, "pyvenv.cfg"))
    )


def _is_a_tools_state(entry: os.DirEntry[str]) -> bool:
    """In node_modules. pnpm 12 refuses a state folder that is a link, and writes to it."""
    is_store = entry.name in (".pnpm", ".store", ".bun", ".deno")
    return entry.name.startswith(".") and not is_store and _cost(entry, _TEXT_BYTES) <= _TEXT_BYTES


def _is_cache(entry: os.DirEntry[str]) -> bool:
    return leads_to_folder(entry) and os.path.exists(os.path.join(entry.path, "CACHEDIR.TAG"))


def _is_skipped(entry: os.DirEntry[str]) -> bool:
    if entry.name in _SKIPPED or entry.path.replace(os.sep, "/").endswith(f"{FOLDER}/work"):
        return True
    # The temporary folder may lie inside the project.
    if entry.name.startswith(PREFIX):
        return True
    return _is_cache(entry) and not _holds_packages(entry)


def _cost(entry: os.DirEntry[str], limit_bytes: int) -> int:
    """About how much copying it takes; counting stops past the limit."""
    total = 0
    pending = [entry]
    while pending and total <= limit_bytes:
        entry = pending.pop()
        with suppress(OSError):
            if not entry.is_dir(follow_symlinks=False):
                total += entry.stat(follow_symlinks=False).st_size + _FILE_COST_BYTES
            elif not _holds_packages(entry):
                pending += [child for child in entries_of(entry.path) if not _is_skipped(child)]
    return total
