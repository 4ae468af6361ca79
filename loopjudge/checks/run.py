"""Running `[checks]` in the project, and knowing which code the result is for."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import dirname, join

from loopjudge.checks.command import TEST, describe, run_command, run_tests
from loopjudge.checks.models import CheckRun, Observation, output_name
from loopjudge.checks.old_failures import PYTEST_OPTION
from loopjudge.checks.products import Products
from loopjudge.checks.relocate import rewritten
from loopjudge.checks.suites import Results, sort_results
from loopjudge.checks.worktree import environment_in, rewriters_for
from loopjudge.config.loop import Settings
from loopjudge.project.tree.listing import Files, differing, digest, list_files, without
from loopjudge.system import git, spare
from loopjudge.system.budget import TimeBudget
from loopjudge.text import printable

_MAX_UNSTABLE = 20


def run_checks(
    root: Path,
    settings: Settings,
    generated: Sequence[str],
    log: Path,
    progress: Callable[[str], None],
    cancelled: Callable[[], bool],
    deadline: float | None = None,
    commands: Sequence[str] = (),
) -> tuple[Observation, Files]:
    """Run every check, and again if the code changed under them.

    The test's output is in `log`, and the others' beside it. `commands` are those of the task.
    Returns what they showed, and the files that it holds for.
    """
    products = Products(root, settings, generated)
    made = products.entries
    files = list_files(root, made)
    checks, tests, suites = Results([], None, [])
    accepted: list[CheckRun] = []
    changed: list[str] = []
    for is_rerun in (False, True) if settings.checks or commands else ():
        _remove_stale_bytecode(root, files)
        budget = TimeBudget(settings.evidence.timeout_seconds, progress, cancelled, deadline)
        with spare.surviving(root):
            checks, tests, suites = _run_each(root, settings, log, budget)
            accepted = [
                _run_item(f"item-{number}", command, root, log, budget)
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
        checks=checks,
        accepted=accepted,
        tests=tests,
        suites=suites,
        unstable=[printable(path) for path in changed[:_MAX_UNSTABLE]],
    )
    return seen, files


def _run_each(root: Path, settings: Settings, log: Path, budget: TimeBudget) -> Results:
    junit, env, results = settings.evidence.junit, environment_in(root), []
    if settings.allows_old_failures:
        env["PYTEST_ADDOPTS"] = f"{env.get('PYTEST_ADDOPTS', '')} {PYTEST_OPTION}"
    for name, given in settings.checks.items():
        command, output = rewritten(given, rewriters_for(root)), log_of(name, log)
        results.append(run_tests(name, command, junit, root, env, output, budget, name=name))
    return sort_results(results)


def _run_item(name: str, command: str, root: Path, log: Path, budget: TimeBudget) -> CheckRun:
    output, moved = log_of(name, log), rewritten(command, rewriters_for(root))
    done = run_command(name, moved, root, environment_in(root), output, budget)
    return describe(name, command, done, output, budget)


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
