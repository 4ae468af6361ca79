"""Where the grader works: a copy of the baseline, with the project itself out of its sight."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from loopjudge.change.changeset import ChangeSet
from loopjudge.project.edits import LargeVersion
from loopjudge.project.tree.blobs import EXECUTABLE, LINK, SUBMODULE
from loopjudge.root import find_root, git_folder, main_checkout
from loopjudge.sandbox.launcher.plan import write_plan
from loopjudge.system.env_files import is_env_file
from loopjudge.system.grader import Workplace
from loopjudge.system.process import run_captured
from loopjudge.system.temporary import mark_of, temporary_folder

if TYPE_CHECKING:
    from loopjudge.sandbox.launcher.plan import Mount

# The grader itself may be installed in one of these.
_INSTALLED = (".venv", "venv", "node_modules")
# git gives these to its hooks, and they lead to the repository.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_TRIAL_SECONDS = 30


@contextmanager
def baseline_copy(changes: ChangeSet, root: Path, command: str) -> Iterator[Workplace]:
    """`root` holds the loop's folder, and is where the `command` was meant to start."""
    with temporary_folder() as scratch:
        copy = scratch / "baseline" / changes.root.name
        copy.mkdir(parents=True)
        _write_baseline(changes, copy)
        installed = [
            name for name in _INSTALLED if (root / name).is_dir() and not (copy / name).exists()
        ]
        _bring_own_files(command, root, copy)
        launcher = _cover(changes.root, root, copy, installed, scratch)
        for name in installed:
            if not launcher and f"{name}/" in command:
                (copy / name).symlink_to(root / name, target_is_directory=True)
        # PWD, and each host's own variable, name the project.
        env = {
            name: value
            for name, value in os.environ.items()
            if value not in (str(root), str(changes.root)) and name not in _GIT_VARIABLES
        }
        yield Workplace(copy, env | mark_of(scratch), launcher)


def _write_baseline(changes: ChangeSet, copy: Path) -> None:
    """A changed file that was not kept, such as a large image, is left out."""
    for path, entry in changes.past.files.items():
        target = copy / path
        if entry.startswith(SUBMODULE) or is_env_file(target.name):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if changes.today.get(path) == entry and not entry.startswith(LINK):
            shutil.copy(changes.root / path, target)
        elif (version := changes.past.version(path)) is None:
            continue
        elif version.mode == LINK:
            _link_within(copy, target, os.fsdecode(version.content))
        else:
            with open(target, "wb") as file:
                if isinstance(version, LargeVersion):
                    version.write_to(file)
                file.write(version.content)
            target.chmod(0o755 if version.mode == EXECUTABLE else 0o644)


def _link_within(copy: Path, link: Path, target: str) -> None:
    """A link that leaves the copy could lead to the work."""
    if Path(os.path.normpath(link.parent / target)).is_relative_to(copy):
        with suppress(OSError):  # Windows makes links only for some users.
            link.symlink_to(target)


def _bring_own_files(command: str, root: Path, copy: Path) -> None:
    """The grader's script may be a file that git ignores, or lie in the loop's folder."""
    for word in re.findall(r"""[^\s"'=<>|;&]+""", command.replace(f"{root}{os.sep}", "")):
        file = Path(os.path.normpath(root / word))
        if not (file.is_relative_to(root) and os.path.isfile(file)):
            continue
        inner = file.relative_to(root)
        if inner.parts[0] not in _INSTALLED and not os.path.lexists(copy / inner):
            (copy / inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy / inner)


def _cover(tree: Path, root: Path, copy: Path, installed: list[str], scratch: Path) -> list[str]:
    """The words that start a command with the copy at the project's path. Empty if none can.

    The sandbox will not do: it discards what a grader saves in its home, such as a renewed login.
    """
    if sys.platform != "linux":
        return []
    projects = {str(tree), str(root), main_checkout(tree) or str(root)}
    tops = filter(None, (find_root(project, ".git") for project in projects))
    mounts: list[Mount] = [("hide", folder, "") for folder in sorted(map(git_folder, tops))]
    # A worktree may lie inside its main checkout, so the outer one is covered last.
    mounts += [("share", project, str(copy)) for project in sorted(projects, reverse=True)]
    for name in installed:
        (copy / name).mkdir()
        mounts += [("show", str(place / name), str(root / name)) for place in (copy, root)]
    launcher = write_plan(
        {"folder": str(copy), "writable": [], "network": True, "covers": mounts}, str(scratch)
    )
    if run_captured([*launcher, "/bin/sh", "-c", ":"], timeout_seconds=_TRIAL_SECONDS).exit_code:
        for name in installed:
            (copy / name).rmdir()
        return []
    return launcher
