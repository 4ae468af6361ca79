"""The baseline: the files and results from before the agent's work."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from loopjudge.change.archive import archive_path, at_commit, read_now, write_archive
from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.hidden import protection_of
from loopjudge.checks.command import TEST
from loopjudge.checks.models import Observation
from loopjudge.checks.run import run_checks
from loopjudge.checks.suites import Ran, sort_results
from loopjudge.config.loop import Settings
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.edits import Edits
from loopjudge.project.tree.listing import Files, digest
from loopjudge.sandbox.workspace import Workspace
from loopjudge.system import git
from loopjudge.system.budget import TimeBudget


def record_start(
    root: Path,
    settings: Settings,
    generated: Sequence[str],
    progress: Callable[[str], None],
    cancelled: Callable[[], bool],
    task_file: str | None = None,
) -> Baseline:
    """Run the checks, and keep what is needed to bring back today's protected files."""
    with tempfile.TemporaryDirectory(prefix="loopjudge-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "output.txt")
        seen, files = run_checks(root, settings, generated, log, progress, cancelled)
    budget = TimeBudget(settings.evidence.timeout_seconds, progress, cancelled)
    with Workspace(root, files, settings, budget) as workspace:
        seen = _completed(seen, workspace, {})
    return record_files(root, settings, files, seen, task_file)


def record_files(
    root: Path, settings: Settings, files: Files, seen: Observation, task_file: str | None
) -> Baseline:
    """Runs nothing. If `seen` has no results, the first round gets them in a copy."""
    protection = protection_of(root, settings, seen.suites, files, partial(read_now, root))

    def is_needed(path: str) -> bool:
        return TEST in settings.checks and (
            protection.covers(path) or protection.covers_settings(path)
        )

    if all(check.started for check in seen.checks):
        write_archive(root, seen.code, files, is_needed)
    work = work_digest(files, task_file)
    return Baseline(source="start", key=seen.code, file_count=len(files), seen=seen, work=work)


def forget_others(root: Path, keep: Baseline | None) -> None:
    """Remove what was stored for every other baseline."""
    kept = archive_path(root, keep.key if keep else "")
    for path in kept.parent.glob("*.zip"):
        if path != kept:
            with suppress(OSError):
                path.unlink()


def find_head(root: Path, today: Files, generated: list[str]) -> Baseline | None:
    """git's HEAD, as a baseline that has no results yet."""
    commit = git.head(root)
    return find_commit(root, commit, today, generated) if commit else None


def find_commit(root: Path, commit: str, today: Files, generated: list[str]) -> Baseline | None:
    if (past := at_commit(root, commit, today, generated)) is None:
        return None
    untested = Observation(code=digest(past.files), generated=generated)
    return Baseline(source="head", key=commit, file_count=len(past.files), seen=untested)


def with_results(
    baseline: Baseline,
    seen: Observation,
    changes: ChangeSet | None,
    workspace: Workspace,
) -> Baseline:
    """The baseline, tested in the workspace unless `seen` is already about its files."""
    edits = changes.undoing(changes.paths + changes.hidden) if changes else None
    if edits is None:
        return baseline
    seen = _tested(baseline.seen, workspace, edits) if edits else seen
    seen = _completed(seen, workspace, edits).model_copy(update={"accepted": []})
    return baseline.model_copy(update={"seen": seen})


def _tested(seen: Observation, workspace: Workspace, edits: Edits) -> Observation:
    """Every check is run, since one may have been a suite then, and be none today."""

    def run(name: str) -> Ran | None:
        ran = workspace.check(f"{name} at baseline", name, edits)
        passed = ran is not None and ran.tests.is_green(ran.check.exit_code)
        is_suite = name == TEST or name in workspace.suites
        return run(name) if is_suite and not passed and workspace.widen() else ran

    if (main := run(TEST)) is None:
        return seen
    others = (run(name) for name in workspace.settings.checks if name != TEST)
    return seen.model_copy(update=sort_results([main, *filter(None, others)])._asdict())


def _completed(seen: Observation, workspace: Workspace, edits: Edits) -> Observation:
    workspace.suites = seen.suites
    return seen.model_copy(update={"tests": seen.tests and workspace.completed(seen.tests, edits)})
