"""A copy of the project at another path, for machines that allow no overlay."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from loopjudge.checks.command import Site
from loopjudge.checks.relocate import PathRewriter, environment_for
from loopjudge.checks.worktree import rewriters_for
from loopjudge.project.edits import Edits
from loopjudge.project.tree.blobs import LINK
from loopjudge.root import find_root
from loopjudge.sandbox import toolchains
from loopjudge.sandbox.launcher.edits import apply_edits
from loopjudge.sandbox.method import Layout, stage_edits
from loopjudge.sandbox.project_copy import ProjectCopy
from loopjudge.system import git
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import PREFIX, remove_tree

# From the folder to start in and the writable paths: the words that confine a command.
Confine = Callable[[Layout, Path, list[str]], list[str]]


class Copy:
    """It is made for the first run, and restored before each further one."""

    def __init__(self, layout: Layout, confine: Confine | None) -> None:
        self._layout, self._confine = layout, confine
        self._files: ProjectCopy | None = None
        self._edited: list[str] = []
        self._temporary = layout.scratch / "tmp"

    def trial(self) -> list[str]:
        return self._launcher(self._layout.scratch)

    def prepare(self, edits: Edits, budget: TimeBudget) -> Site:
        layout, root = self._layout, self._root
        files = self._files = self._files or self._make(budget)
        files.refresh(budget)
        # A build tool that kept its products must not take them for those of the restored file.
        for path in self._edited:
            files.touch(root / path)
        self._edited = list(edits)
        apply_edits(str(root), stage_edits(edits, layout.scratch / "staged", self._rewrite))
        remove_tree(self._temporary)
        self._temporary.mkdir()

        # As in a worktree itself, the main checkout's path is rewritten in commands, not in files.
        rewriters = [*rewriters_for(layout.project), self._rewriter]
        hook = layout.shared / "python"
        env = environment_for(rewriters, hook, [root, root / "src"], self._packages)
        env |= toolchains.environment_in_copy(env, root, self._temporary) | self._poetry
        junit = layout.junit and self._rewriter.text(layout.junit)
        launcher = self._launcher(root)
        return Site(root, env, junit, rewriters, launcher, self._rewriter.undo, python_hook=hook)

    @property
    def leaves_files_out(self) -> bool:
        return self._files is not None and self._files.can_widen

    def widen(self) -> None:
        if self._files:
            self._files.widen()

    def _launcher(self, folder: Path) -> list[str]:
        if self._confine is None:
            return []
        own = (self._copied_top, self._temporary, self._layout.shared, self._layout.log)
        return self._confine(self._layout, folder, [*map(str, own), *toolchains.build_caches()])

    @cached_property
    def _top(self) -> Path:
        """Tests in a monorepo reach up to its top, unless that repository ignores them."""
        real = os.path.realpath(self._layout.project)
        top = find_root(real, ".git")
        return Path(top if top and (top == real or git.ask(real, "ls-files", "--", ".")) else real)

    @cached_property
    def _copied_top(self) -> Path:
        folder = self._layout.scratch / "copy"
        if sys.platform == "win32":
            return folder / (self._top.name or "project")  # Paths may have 260 characters.
        return folder / self._top.relative_to("/")

    @cached_property
    def _root(self) -> Path:
        return self._copied_top / self._layout.project.resolve().relative_to(self._top)

    @cached_property
    def _rewriter(self) -> PathRewriter:
        places = {
            str(self._top): str(self._copied_top),
            os.path.abspath(self._layout.project): str(self._root),
        }
        return PathRewriter(places, str(self._layout.scratch))

    @cached_property
    def _packages(self) -> dict[str, tuple[str, int]]:
        return toolchains.python_packages(self._layout.project, self._layout.today, self._root)

    @cached_property
    def _poetry(self) -> dict[str, str]:
        return toolchains.poetry_environment(self._layout.project, self._layout.today)

    def _make(self, budget: TimeBudget) -> ProjectCopy:
        top, to = self._top, self._copied_top
        remove_tree(self._layout.scratch / "copy")  # An earlier attempt may have failed half way.
        to.parent.mkdir(parents=True, exist_ok=True)
        if self._confine:
            self._link_surroundings()
        if (top / ".git").exists():
            git.borrow_history(top, to)
        files = ProjectCopy(str(top), str(to), self._rewriter, budget)
        files.make(self._root.relative_to(to), self._layout.today)
        return files

    def _link_surroundings(self) -> None:
        """Make `..` lead where it does from the project.

        Node finds packages upward, and Yarn's Plug'n'Play names its cache by a relative path.
        """
        inner = self._top
        for real, copied in zip(self._top.parents, self._copied_top.parents, strict=False):
            with suppress(OSError):
                for name in os.listdir(real):
                    if name not in (inner.name, ".git") and not name.startswith(PREFIX):
                        (copied / name).symlink_to(real / name)
            inner = real

    def _rewrite(self, path: str, mode: str, content: bytes) -> bytes:
        if mode != LINK:
            return self._rewriter.content(path, content)
        real = os.path.join(os.path.realpath(self._layout.project), path)
        return os.fsencode(self._rewriter.link(real, os.fsdecode(content)))
