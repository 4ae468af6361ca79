"""Recording or finding the baseline: the files and results from before the agent's work."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from loopjudge.change.archive import archive_path, at_commit, read_now, write_archive
from loopjudge.change.baseline import Baseline
from loopjudge.change.hidden import protection_of
from loopjudge.checks.models import TEST
from loopjudge.checks.observation import Observation
from loopjudge.checks.run import run_checks
from loopjudge.config.loop import Settings
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.tree.listing import Files, digest
from loopjudge.system import git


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
        seen, files = run_checks(
            root, settings, generated, log, progress, cancelled, is_baseline=True
        )
    return record_files(root, settings, files, seen, task_file)


def record_files(
    root: Path, settings: Settings, files: Files, seen: Observation, task_file: str | None
) -> Baseline:
    """Runs nothing. If `seen` has no results, the first round gets them in the sandbox."""
    protection = protection_of(root, settings, seen.suites, files, partial(read_now, root))

    def is_needed(path: str) -> bool:
        return TEST in settings.checks and (
            protection.covers(path) or protection.covers_settings(path)
        )

    if all(check.started for check in seen.results):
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
