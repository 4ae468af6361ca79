"""Asking git about a repository without changing it.

This starts its own children, and imports little: every decision asks, and several
questions run side by side.
"""

import os
from collections.abc import Iterator, Sequence

from loopjudge.errors import LoopjudgeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

Folder = str | os.PathLike[str]

_TIMEOUT_SECONDS = 120
_FILTERED_BYTES = 1 << 26
# Windows allows a command line of 32,767 characters.
_ARGUMENT_CHARACTERS = 24_000
# There is a repository, and git will not open it. Going on as if there were none would lose the
# baseline. git's own message has the cure.
_REFUSALS = (
    b"safe.directory",  # The folder is another user's, as in a container job.
    b"fatal: bad config",
    b"fatal: unknown repository extension",
    b"fatal: Expected git repo version",
    b"fatal: index file corrupt",
    b"index file smaller than expected",
)
# A git hook sets these for its own repository, and they override the current folder.
_HOOK_VARIABLES = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
}


def environment() -> dict[str, str]:
    """Our environment, without what would point git at another repository."""
    return {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}


class Question:
    """A git command, running from now until its answer is read."""

    def __init__(self, folder: Folder, *arguments: str, into: "IO[bytes] | None" = None) -> None:
        import subprocess

        self._folder = folder
        self._name = f"{folder}: git {arguments[0]}"
        self._child: subprocess.Popen[bytes] | None
        try:
            self._child = subprocess.Popen(
                ["git", "--no-optional-locks", *arguments],
                cwd=folder,
                # In English, for `_REFUSALS`.
                env=environment() | {"LANGUAGE": "en"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if into is None else into,
                stderr=subprocess.PIPE,
            )
        except OSError:
            self._child = None

    def answer(self) -> bytes | None:
        """What git printed, or None if it failed or is not installed. A refusal is an error."""
        import subprocess

        if self._child is None:
            return None
        with self._child as child:
            try:
                output, complaint = child.communicate(timeout=_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise LoopjudgeError(f"{self._name} took over {_TIMEOUT_SECONDS} s") from None
            finally:
                child.kill()
        # If a signal killed git, its exit code says nothing about the repository.
        if child.returncode < 0:
            raise LoopjudgeError(f"{self._name} was interrupted")
        if child.returncode and any(refusal in complaint for refusal in _REFUSALS):
            said = " ".join(os.fsdecode(complaint[:2000]).split()).removeprefix("fatal: ")
            raise LoopjudgeError(f"{self._folder}: git refuses to read this repository: {said}")
        return (output or b"") if child.returncode == 0 else None

    def records(self) -> list[str] | None:
        """The answer to a command that was given `-z`."""
        output = self.answer()
        return None if output is None else os.fsdecode(output).split("\0")[:-1]


def ask(folder: Folder, *arguments: str) -> str | None:
    """git's answer as text, or None if it has none."""
    output = Question(folder, *arguments).answer()
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def head(folder: Folder) -> str | None:
    return ask(folder, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")


def committed_files(folder: Folder, commit: str) -> dict[str, str] | None:
    """`mode id` by path, for what the commit holds under `folder`."""
    records = Question(folder, "ls-tree", "-r", "-z", commit).records()
    if records is None:
        return None
    rows = (record.partition("\t") for record in records)
    return {path: f"{about[:6]} {about.rpartition(' ')[2]}" for about, _, path in rows}


def blob_ids(folder: Folder, paths: Sequence[str]) -> dict[str, str]:
    """The ids that `git add` would give these regular files, as far as git can read them."""
    ids: dict[str, str] = {}
    for batch in _batches(paths):
        if answer := ask(folder, "hash-object", "--", *batch):
            ids.update(zip(batch, answer.split(), strict=True))
    return ids


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for path in paths:
        batch.append(path)
        length += len(path) + 3
        if length > _ARGUMENT_CHARACTERS:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def copy_blob(folder: Folder, blob_id: str, checked_out_as: str | None, file: "IO[bytes]") -> bool:
    """Write a blob as it is stored, or as a checkout would write it to a path from the top."""
    form = ["blob"]
    # git streams a blob only if it has no filter to apply.
    if checked_out_as and int(ask(folder, "cat-file", "-s", blob_id) or 0) < _FILTERED_BYTES:
        form = ["--filters", f"--path={checked_out_as}"]
    return Question(folder, "cat-file", *form, blob_id, into=file).answer() is not None


def tracked_files(folder: Folder) -> list[str]:
    """What the index holds under `folder`, submodules' files included."""
    return Question(folder, "ls-files", "-z", "--recurse-submodules").records() or []


def borrow_history(top: Folder, folder: Folder) -> None:
    """Make the new `folder` a repository that reads `top`'s commits and cannot write to them."""
    options = ("--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
    if ask(top, "clone", *options, ".", os.fspath(folder)) is not None:
        ask(folder, "config", "--remove-section", "remote.origin")
        ask(folder, "read-tree", "HEAD")
        # A test command that runs `git clean` spares staged files, and must do so here too.
        form = ("--cached", "-z", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=A")
        added = Question(top, "diff", *form).records() or []
        entries = [
            f"{change.split()[1]},{change.split()[3]},{path}"
            for change, path in zip(added[::2], added[1::2], strict=True)
        ]
        for batch in _batches(entries):
            ask(
                folder, "update-index", "--add", *(w for one in batch for w in ("--cacheinfo", one))
            )
