"""Recording or finding the baseline: the files and results from before the agent's work."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from loopjudge.change.archive import archive_path, at_commit, read_now, write_archive
from loopjudge.change.baseline import Baseline
from loopjudge.change.commits import ask_for_origin, parse_origin
from loopjudge.change.hidden import protection_of
from loopjudge.checks.models import TEST
from loopjudge.checks.observation import Observation
from loopjudge.checks.run import run_checks
from loopjudge.config.loop import Settings
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.tree.listing import Files, digest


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
    now, origin = time.time(), ask_for_origin(root)
    protection = protection_of(root, settings, seen.suites, files, partial(read_now, root))

    def is_needed(path: str) -> bool:
        return TEST in settings.checks and (
            protection.covers(path) or protection.covers_settings(path)
        )

    if all(check.started for check in seen.results):
        write_archive(root, seen.code, files, is_needed)
    return Baseline(
        source="start",
        key=seen.code,
        file_count=len(files),
        seen=seen,
        work=work_digest(files, task_file),
        origin=parse_origin(origin.answer(), now),
    )


def record_inferred(root: Path, settings: Settings, files: Files, generated: list[str]) -> Baseline:
    """Today's files, for a run that may begin later and without `start`."""
    untested = Observation(code=digest(files), generated=generated)
    baseline = record_files(root, settings, files, untested, None)
    return baseline.model_copy(update={"work": None, "is_inferred": True})


def forget_others(root: Path, *keep: Baseline | None, age_seconds: float = 0) -> None:
    """Remove what was stored for every other baseline, if it is at least that old."""
    kept = [archive_path(root, baseline.key) for baseline in keep if baseline]
    for path in archive_path(root, "").parent.glob("*.zip"):
        with suppress(OSError):
            is_young = age_seconds > 0 and time.time() - path.stat().st_mtime < age_seconds
            if path not in kept and not is_young:
                path.unlink()


def find_head(root: Path, today: Files, generated: list[str]) -> Baseline | None:
    """git's HEAD, as a baseline that has no results yet."""
    origin = parse_origin(ask_for_origin(root).answer(), time.time())
    baseline = find_commit(root, origin.heads[0], today, generated) if origin.heads else None
    return baseline and baseline.model_copy(update={"origin": origin, "is_inferred": True})


def find_commit(root: Path, commit: str, today: Files, generated: list[str]) -> Baseline | None:
    if (past := at_commit(root, commit, today, generated)) is None:
        return None
    untested = Observation(code=digest(past.files), generated=generated)
    return Baseline(source="head", key=commit, file_count=len(past.files), seen=untested)
