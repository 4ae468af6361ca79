"""Running, in a git worktree, commands that were set up for the main checkout."""

import os
from pathlib import Path

from loopjudge.checks.relocate import PathRewriter, WorktreeRewriter, environment_for
from loopjudge.root import FOLDER, find_root, main_checkout
from loopjudge.system import git
from loopjudge.system.work import work_folder


def find_tops(root: Path) -> tuple[Path, Path] | None:
    """The tops of the main checkout and of the worktree that the project lies in."""
    top = find_root(os.path.realpath(root), ".git")
    main = top and main_checkout(top)
    return (Path(main), Path(top)) if main and top else None


def is_untouched(worktree: Path) -> bool:
    """Nothing has been edited or committed in it since it was made."""
    moves = set((git.ask(worktree, "reflog", "--format=%H", "HEAD") or "").split())
    status = git.ask(worktree, "status", "--porcelain", "--", ".", f":!{FOLDER}")
    return len(moves) == 1 and status == ""


def rewriters_for(root: Path) -> list[PathRewriter]:
    """None are needed outside a worktree."""
    tops = find_tops(root)
    return [WorktreeRewriter(*map(str, tops))] if tops else []


def environment_in(root: Path) -> dict[str, str]:
    rewriters = rewriters_for(root)
    if not rewriters:
        return git.environment()
    return environment_for(rewriters, work_folder(root) / "python")


def find_outer_packages(root: Path) -> Path | None:
    """Node looks upward, so a worktree inside the main checkout uses its packages."""
    main, top = find_tops(root) or (root, root)
    packages = main / "node_modules"
    return packages if main in top.parents and packages.is_dir() else None
