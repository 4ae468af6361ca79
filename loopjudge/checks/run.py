"""Running `[checks]` in the project, and knowing which code the result is for."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import dirname, join

from loopjudge.checks.command import Site, describe, run_command, run_tests
from loopjudge.checks.models import TEST, CheckRun, output_name
from loopjudge.checks.observation import Observation
from loopjudge.checks.products import Products
from loopjudge.checks.worktree import environment_in, rewriters_for
from loopjudge.config.loop import Settings
from loopjudge.project.tree.listing import Files, differing, digest, list_files, without
from loopjudge.system import git, spare
from loopjudge.system.budget import TimeBudget
from loopjudge.text import printable

_MAX_UNSTABLE = 20
# Without it, one file that does not load keeps pytest from running any test.
PYTEST_GOES_ON = "--continue-on-collection-errors"


def run_checks(
    root: Path,
    settings: Settings,
    generated: Sequence[str],
    log: Path,
    progress: Callable[[str], None],
    cancelled: Callable[[], bool],
    deadline: float | None = None,
    commands: Sequence[str] = (),
    *,
    is_baseline: bool = False,
) -> tuple[Observation, Files]:
    """Run every check, and again if the code changed under them.

    The test's output is in `log`, and the others' beside it. `commands` are those of the task.
    Returns what they showed, and the files that it holds for.
    """
    products = Products(root, settings, generated)
    made = products.entries
    files = list_files(root, made)
    site = site_of(root, settings, runs_all=is_baseline or settings.allows_old_failures)
    checks: list[CheckRun] = []
    accepted: list[CheckRun] = []
    changed: list[str] = []
    for is_rerun in (False, True) if settings.checks or commands else ():
        _remove_stale_bytecode(root, files)
        budget = TimeBudget(settings.evidence.timeout_seconds, progress, cancelled, deadline)
        with spare.surviving(root):
            checks = [
                run_tests(name, name, command, site, log_of(name, log), budget)
                for name, command in settings.checks.items()
            ]
            accepted = [
                _run_item(f"item-{number}", command, site, log, budget)
                for number, command in enumerate(commands, 1)
            ]
        before, files = files, list_files(root, made)
        failed = any(check.exit_code for check in checks)
        if products.learn(before, files, changed, is_rerun=is_rerun, failed=failed):
            before, files = without(before, made), without(files, made)
        changed = differing(before, files)
        if not changed or any(check.timed_out or not check.started for check in checks):
            changed = []
            break
        if not is_rerun:
            progress(f"{changed[0]} changed while the checks ran; running them again")
    seen = Observation(
        code=digest(files),
        generated=sorted(made),
        results=checks,
        accepted=accepted,
        unstable=[printable(path) for path in changed[:_MAX_UNSTABLE]],
    )
    return seen, files


def site_of(root: Path, settings: Settings, *, runs_all: bool = False) -> Site:
    """The project itself. With `runs_all`, each test's own result is wanted."""
    env = environment_in(root)
    if runs_all:
        env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {PYTEST_GOES_ON}"
    return Site(root, env, settings.evidence.junit, rewriters_for(root))


def _run_item(name: str, command: str, site: Site, log: Path, budget: TimeBudget) -> CheckRun:
    output = log_of(name, log)
    done = run_command(name, command, site, output, budget)
    return describe(name, command, done, site, output, budget)


def log_of(check: str, test_log: Path) -> Path:
    return test_log if check == TEST else test_log.with_name(output_name(check))


def _remove_stale_bytecode(root: Path, files: Iterable[str]) -> None:
    """Python trusts its cache if size and second agree, and so can run code that is gone."""
    stale = set()
    for folder in {dirname(path) for path in files if path.endswith(".py")}:
        with suppress(OSError), os.scandir(root / folder / "__pycache__") as cache:
            for compiled in cache:
                with suppress(OSError):
                    source = os.stat(root / folder / f"{compiled.name.partition('.')[0]}.py")
                    if compiled.stat().st_mtime_ns <= max(source.st_mtime_ns, source.st_ctime_ns):
                        stale.add(join(folder, "__pycache__", compiled.name))
    for path in stale.difference(git.tracked_files(root) if stale else ()):
        with suppress(OSError):
            os.unlink(root / path)
