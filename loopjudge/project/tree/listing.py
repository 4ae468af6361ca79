"""The project's code as it is now: its files, and one digest of them.

Every decision asks for this, so it imports nothing heavy.
"""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from loopjudge.project.tree.blobs import EXECUTABLE, REGULAR, SUBMODULE, identify, mode_of
from loopjudge.project.tree.excluded import FOLDERS, NotCode
from loopjudge.project.tree.walk import walk
from loopjudge.root import find_root
from loopjudge.system import git

# git's `mode id` by path from the root, with forward slashes.
Files = dict[str, str]


class Code:
    """The files as they are at the first question."""

    def __init__(
        self, root: git.Folder, generated: Collection[str] = (), *, may_cache: bool = True
    ) -> None:
        self.root, self._generated, self._may_cache = root, generated, may_cache
        self.looked_at: set[str] = set()
        """Those that differ from git's index, or that it lacks. All of them, without git."""

    @cached_property
    def files(self) -> Files:
        return _list(self.root, self._generated, self._may_cache, self.looked_at)

    def fingerprint(self) -> str:
        return digest(self.files)


def fingerprint(
    root: git.Folder, generated: Collection[str] = (), *, may_cache: bool = True
) -> str:
    """A digest that changes with the content and names of the code, and with nothing else."""
    return digest(list_files(root, generated, may_cache=may_cache))


def digest(files: Mapping[str, str]) -> str:
    paths = sorted(files)
    text = "\0".join([*paths, *map(files.__getitem__, paths)])
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def list_files(
    root: git.Folder, generated: Collection[str] = (), *, may_cache: bool = True
) -> Files:
    """The code, committed or not."""
    return _list(root, generated, may_cache, set())


def _list(root: git.Folder, generated: Collection[str], may_cache: bool, looked: set[str]) -> Files:
    folder = os.path.realpath(root)
    not_code = NotCode(generated)
    top = find_root(folder, ".git")
    files = _ask_git(folder, not_code, may_cache, looked) if top else None
    # An outer repository that sees nothing here ignores the project.
    if files is None or (not files and top != folder):
        found = walk(folder, not_code)
        for path in not_code.among(found):
            del found[path]
        looked.update(found)
        ids = identify(folder, found, in_git=False, may_cache=may_cache)
        return {path: f"{mode_of(status)} {ids[path]}" for path, status in found.items()}
    return files


def without(files: Mapping[str, str], generated: Collection[str]) -> Files:
    """The files that are still code, now that more is known to be generated."""
    left_out = NotCode(generated).among(files)
    return {path: entry for path, entry in files.items() if path not in left_out}


def differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """The paths that were edited, added or removed."""
    return sorted({path for path, _ in before.items() ^ after.items()})


def _ask_git(folder: str, not_code: NotCode, may_cache: bool, looked_at: set[str]) -> Files | None:
    """The index, corrected by a look at each file that may differ from it."""
    skip = (f"--exclude={name}/" for name in FOLDERS)
    staged = git.Question(folder, "ls-files", "-z", "--stage", "-v")
    touched = git.Question(
        folder, "diff-files", "-z", "--name-only", "--relative", "--ignore-submodules"
    )
    others = git.Question(folder, "ls-files", "-z", "--others", "--exclude-standard", *skip)
    records = staged.records()
    files, unsure = _parse_index(records or [])
    left_out = not_code.among(files)
    edited, new = touched.records(), others.records()
    if records is None or edited is None or new is None:
        return None
    nested = [path for path in unsure if files[path].startswith(SUBMODULE)]
    nested += [path[:-1] for path in new if path.endswith("/")]
    unsure.update(edited, (path for path in new if not path.endswith("/")))
    # A marker that git does not track hides no file that it does.
    unsure -= left_out | (not_code.among(unsure) - files.keys())
    looked = _look(folder, unsure, files, may_cache)
    for path in left_out | unsure:
        files.pop(path, None)
    for path in nested:
        if not not_code.has_folder(path) and not os.path.islink(f"{folder}/{path}"):
            inner = _list_nested(f"{folder}/{path}").items()
            looked |= {f"{path}/{name}": entry for name, entry in inner}
    for path in not_code.among(looked) if nested else ():
        del looked[path]
    files.update(looked)
    looked_at.update(unsure, looked)
    return files


def _list_nested(folder: str) -> Files:
    """A submodule's files; none if it is not checked out."""
    present = os.path.isdir(folder) and os.path.exists(f"{folder}/.git")
    return list_files(folder, may_cache=False) if present else {}


def _parse_index(records: list[str]) -> tuple[Files, set[str]]:
    """The entries of `H 100644 id 0<tab>path`, and the paths that git does not watch."""
    tab = records[0].index("\t") if records else 0
    files = {record[tab + 1 :]: record[2 : tab - 2] for record in records}
    # Another letter means assume-unchanged, skip-worktree or unmerged.
    unsure = {record[tab + 1 :] for record in records if not record.startswith(("H 10", "H 12"))}
    return files, unsure


def _look(folder: str, paths: Iterable[str], index: Files, may_cache: bool) -> Files:
    found, modes = {}, {}
    for path in paths:
        try:
            status = os.lstat(f"{folder}/{path}")
        except OSError:
            continue
        if mode := mode_of(status):
            found[path], modes[path] = status, mode
    staged = {path: index.get(path, REGULAR)[:6] for path in modes}
    flipped = [path for path in modes if {modes[path], staged[path]} == {REGULAR, EXECUTABLE}]
    if flipped and git.ask(folder, "config", "--bool", "core.fileMode") == "false":
        modes |= {path: staged[path] for path in flipped}
    ids = identify(folder, found, in_git=True, may_cache=may_cache)
    return {path: f"{mode} {ids[path]}" for path, mode in modes.items()}
