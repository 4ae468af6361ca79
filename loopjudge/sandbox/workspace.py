"""One copy of the project, in which each run sees today's files and its own edits."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from loopjudge.checks.command import TEST, run_tests
from loopjudge.checks.models import CheckRun
from loopjudge.checks.relocate import PathRewriter, environment_for, rewritten
from loopjudge.checks.suites import Ran, add_suites
from loopjudge.checks.worktree import find_outer_packages, rewriters_for
from loopjudge.config.loop import Settings
from loopjudge.project.edits import Edits, LargeVersion, Version
from loopjudge.project.tree.blobs import EXECUTABLE, LINK
from loopjudge.project.tree.listing import Files
from loopjudge.root import find_root
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.copy import ProjectCopy
from loopjudge.sandbox.guard import ProjectGuard
from loopjudge.system import git
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import remove_tree, temporary_folder

TIME_IS_UP = "the time was up; [evidence] proof_seconds sets it"
# The last two would install the copy into the project's environment.
_LEAVE_THE_PROJECT_ALONE = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_NO_SYNC": "1",
    "npm_config_verify_deps_before_run": "false",
}

T = TypeVar("T")


class Result(NamedTuple):
    check: CheckRun | None
    tests: TestRun
    problem: str | None = None
    """Why there is no result."""

    @property
    def passed(self) -> bool:
        return self.check is not None and self.tests.is_green(self.check.exit_code)

    @property
    def timed_out(self) -> bool:
        return self.check is not None and self.check.timed_out


class Workspace(ExitStack):
    """The copy is made for the first run, and removed on leaving the `with` block."""

    def __init__(self, root: Path, today: Files, settings: Settings, budget: TimeBudget) -> None:
        super().__init__()
        self.budget = budget
        self.suites: list[str] = []
        """The checks besides `test` that `test()` runs."""
        self._project, self._today, self.settings = root, today, settings
        self._copy: ProjectCopy | None = None
        self._edited: list[Path] = []

    def test(
        self, label: str, edits: Edits, pytest_option: str = "", limit_seconds: float | None = None
    ) -> Result:
        """Run all the suites. What an earlier run edited or wrote has been undone."""
        if self.budget.left_seconds <= 0:
            return Result(None, TestRun(), TIME_IS_UP)

        def run() -> Ran:
            budget = self.budget.at_most(limit_seconds)
            main, *others = _without_empty(
                [self._run(label, name, budget, pytest_option) for name in (TEST, *self.suites)]
            )
            return add_suites(main, others)

        try:
            check, tests = self._guarded(edits, run)
        except OSError as error:
            return Result(None, TestRun(), f"the scratch copy could not be made: {error}")
        if check.timed_out:
            is_up = self.budget.left_seconds <= 0
            return Result(check, tests, TIME_IS_UP if is_up else "the tests did not end")
        if not check.started:
            return Result(check, tests, check.error or f"exit code {check.exit_code}")
        return Result(check, tests)

    def check(self, label: str, name: str, edits: Edits) -> Ran | None:
        """Run one of the checks. None if it gives no result."""
        try:
            ran = self._guarded(edits, lambda: self._run(label, name, self.budget))
        except OSError:
            return None
        return ran if ran.check.started and not ran.check.timed_out else None

    @property
    def marker_folder(self) -> str:
        """Where edited code leaves its markers. It is empty when a run begins."""
        return (self._folder / "markers").as_posix()

    def marked(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self.marker_folder))
        return set()

    def completed(self, tests: TestRun, edits: Edits) -> TestRun:
        """pytest runs no test if one file does not load, so have it run the other files."""
        has_run = tests.executed and not self.suites
        if not tests.has_runner("pytest") or has_run or not tests.load_errors:
            return tests
        option = "--continue-on-collection-errors"
        fuller = self.test("test of the files that load", edits, option).tests
        is_alike = fuller.outcome == "red" and fuller.load_errors == tests.load_errors
        return fuller if is_alike else tests

    def widen(self) -> bool:
        """Copy large folders too from now on. False if that would add nothing."""
        return self._copy is not None and self._copy.widen()

    def _run(self, label: str, name: str, budget: TimeBudget, pytest_option: str = "") -> Ran:
        env, junit = dict(self._env), self.settings.evidence.junit
        if pytest_option:
            env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {pytest_option}"
        command = rewritten(self.settings.checks[name], self._rewriters)
        junit, undo = junit and self._rewriter.text(junit), self._rewriter.undo
        label = label if name == TEST or label.startswith(name) else f"{label} ({name})"
        return run_tests(label, command, junit, self._root, env, self._log, budget, undo, name)

    def _guarded(self, edits: Edits, run: Callable[[], T]) -> T:
        copy = self._copy = self._copy or self._make_copy()

        def prepare_and_run() -> T:
            self._prepare(copy, edits)
            return run()

        return self._guard.around(prepare_and_run, self.budget.tell)

    def _prepare(self, copy: ProjectCopy, edits: Edits) -> None:
        copy.refresh(self.budget)
        remove_tree(Path(self.marker_folder))
        os.mkdir(self.marker_folder)
        # A build tool that kept its products must not take them for those of the restored file.
        for restored in self._edited:
            copy.touch(restored)
        self._edited = [self._root / path for path in edits]
        for path, version in edits.items():
            self._edit(path, version)

    @cached_property
    def _folder(self) -> Path:
        return self.enter_context(temporary_folder())

    def _make_copy(self) -> ProjectCopy:
        folder, real = self._folder, os.path.realpath(self._project)
        # Tests in a monorepo reach up to its top, unless that repository ignores them.
        top = find_root(real, ".git")
        if not top or not (top == real or git.ask(real, "ls-files", "--", ".")):
            top = real
        inner, to = os.path.relpath(real, top), folder / "copy" / (Path(top).name or "project")
        self._root, self._log = to / inner, folder / "output.txt"
        self._rewriter = PathRewriter(
            {top: str(to), os.path.abspath(self._project): str(self._root)}, str(folder)
        )
        # As in a worktree itself, the main checkout's path is rewritten in commands, not in files.
        self._rewriters = [*rewriters_for(self._project), self._rewriter]
        self._env = environment_for(
            self._rewriters, folder / "python", [self._root, self._root / "src"]
        )
        self._env |= {"PWD": str(self._root), **_LEAVE_THE_PROJECT_ALONE}
        if "CARGO_TARGET_DIR" in self._env:
            self._env["CARGO_TARGET_DIR"] = str(self._root / "target")
        remove_tree(to)  # An earlier attempt may have failed half way.
        if os.path.exists(os.path.join(top, ".git")):
            git.borrow_history(top, to)
        if packages := find_outer_packages(self._project):
            with suppress(FileExistsError):
                (to.parent / packages.name).symlink_to(packages)
        copy = ProjectCopy(top, str(to), self._rewriter, self.budget)
        copy.make(Path(inner), self._today)
        self._guard = ProjectGuard(Path(real), copy.files_under(self._root), folder / "backups")
        return copy

    def _edit(self, path: str, version: Version | None) -> None:
        """A link or a file on the way to it is removed, since it would misdirect the edit."""
        target = self._root
        for name in path.split("/"):
            if target.is_symlink() or target.is_file():
                if version is None:
                    return
                target.unlink()
            target /= name
        remove_tree(target)
        if version is None:
            with suppress(OSError):
                while (target := target.parent) != self._root:
                    target.rmdir()
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        if version.mode == LINK:
            real = os.path.join(os.path.realpath(self._project), path)
            os.symlink(self._rewriter.link(real, os.fsdecode(version.content)), target)
            return
        with open(target, "wb") as file:
            if isinstance(version, LargeVersion):
                version.write_to(file)
            else:
                file.write(self._rewriter.content(path, version.content))
        target.chmod(0o755 if version.mode == EXECUTABLE else 0o644)


def _without_empty(results: list[Ran]) -> list[Ran]:
    """Edits can leave a suite without tests, which many runners take for a failure."""
    if all(one.tests.outcome == "empty" for one in results):
        return results
    passing = {"outcome": "green", "can_ship": True}
    return [
        Ran(check.model_copy(update={"exit_code": 0}), tests.model_copy(update=passing))
        if tests.outcome == "empty" and not check.timed_out
        else Ran(check, tests)
        for check, tests in results
    ]
