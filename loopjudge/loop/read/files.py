"""Reading the rest of a snapshot, once there is a report to judge."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from loopjudge.check_result import Check
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import DiffStat, EarlierReport, Output, Validation
from loopjudge.loop.paths import Paths
from loopjudge.loop.read import criteria
from loopjudge.loop.read.diffstat import parse_diff
from loopjudge.loop.read.inputs import digest_of, input_fault
from loopjudge.loop.read.report import parse_validation
from loopjudge.runners.read import read_log
from loopjudge.system import documents, files
from loopjudge.system.stamps import signature
from loopjudge.text import listed, one_line

_MAX_LINE_CHARACTERS = 1 << 20


def read_settings(paths: Paths, run: Run) -> tuple[Settings, str | None]:
    """The settings that apply, and how config.toml differs from them."""
    pinned = run.settings
    try:
        settings = read_config(paths.root).settings.with_levels(run.flags)
    except InputError as error:
        if pinned is None:
            raise
        return pinned, input_fault(paths, "config", error, "").reason
    if pinned and run.begun_by == "base" and pinned.sandbox.network:
        # `--network` is no change to the file.
        sandbox = settings.sandbox.model_copy(update={"network": True})
        settings = settings.model_copy(update={"sandbox": sandbox})
    if pinned and not (pinned.task.write_exam or run.task.write_exam):
        # Only the evaluators use the grader, and they take today's.
        settings = settings.model_copy(update={"grader": pinned.grader})
    if pinned is None or pinned == settings:
        return settings, None
    tables = [f"[{name}]" for name, value in pinned if getattr(settings, name) != value]
    return pinned, f"config.toml has changed in {listed(tables, 5)}" if tables else None


def read_output(path: Path, root: Path) -> Output | None:
    saved = signature(path)
    log = read_log(path, root)
    if log is None:
        return None
    modified = 0.0
    with suppress(OSError):
        modified = path.stat().st_mtime
    return Output(
        modified=modified,
        saved=saved,
        blank=log.blank,
        lines=log.lines,
        digest=log.digest,
        tests=log.tests,
    )


def read_own_output(log: Path, root: Path) -> Output | None:
    """A check that printed past the limit has already failed for it."""
    with suppress(InputError):
        return read_output(log, root)
    return None


def _lines(path: Path) -> Iterator[str] | None:
    """The beginning of each line of a text file of any size."""
    file = files.open_regular(path, files.MAX_LOG_BYTES)
    if file is None:
        return None
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)

    def beginnings() -> Iterator[str]:
        with io.TextIOWrapper(file, encoding, errors="replace", newline="\n") as text:
            at_start = True
            while part := text.readline(_MAX_LINE_CHARACTERS):
                if at_start:
                    yield part
                at_start = part.endswith("\n")

    return beginnings()


def read_diff(paths: Paths) -> DiffStat:
    """No verdict depends on the diff, so an unreadable one is only unknown."""
    with suppress(InputError, UnicodeError):
        if lines := _lines(paths.diff):
            return parse_diff(lines)
    return DiffStat()


def read_evolution_count(paths: Paths) -> int | None:
    with suppress(InputError, UnicodeError):
        return sum(1 for line in _lines(paths.evolutions) or () if line.strip())
    return None


def read_analysis(
    paths: Paths, report: Validation
) -> tuple[list[str], dict[str, str], list[Check]]:
    """The criteria that the report must account for, the words for those unmet, and any fault."""
    has_statuses = report.met_criteria is not None
    if not (has_statuses or report.failed_criteria):
        return [], {}, []
    try:
        analysis = documents.read_object(paths.analysis) or {}
    except InputError as error:
        fault = input_fault(paths, "analysis", error, "correct or remove analysis.json")
        return [], {}, [fault] if has_statuses else []
    met = {name.casefold() for name in report.met_criteria or ()}
    met -= {failure.key for failure in report.failed_criteria}
    said = {
        key: text for key, text in criteria.parse_descriptions(analysis).items() if key not in met
    }
    return criteria.parse_required(analysis) if has_statuses else [], said, []


def read_earlier(paths: Paths, run: Run, current_digest: str) -> list[EarlierReport]:
    """The reports in `history/` that belong to this run and that we have not seen, oldest first."""
    found: dict[str, tuple[float, str, EarlierReport]] = {}
    for path, modified in _json_files(paths.history):
        if modified <= run.history_since:
            continue
        with suppress(InputError):
            data = documents.read_object(path) or {}
            digest = digest_of(data)
            if digest == current_digest or digest in run.digests or not _is_report(data):
                continue
            report = parse_validation(data)
            written = max(report.moments, default=modified)
            # Timestamps are often whole seconds.
            if written > run.history_since - 1:
                earlier = EarlierReport(digest=digest, failures=report.failed_criteria)
                found[digest] = (written, one_line(path.name).zfill(80), earlier)
    return [entry[2] for entry in sorted(found.values(), key=lambda entry: entry[:2])]


def _is_report(data: dict[str, Any]) -> bool:
    return not {"failed_criteria", "failedcriteria", "dimensions"}.isdisjoint(map(str.lower, data))


def _json_files(folder: Path) -> Iterator[tuple[Path, float]]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.name.endswith(".json") and entry.is_file():
                    yield Path(entry.path), entry.stat().st_mtime
