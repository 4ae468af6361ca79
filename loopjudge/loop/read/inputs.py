"""What triage needs: the stop files, the checkpoint and the report."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from loopjudge.check_result import Check, failed
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.lenient import values
from loopjudge.lenient.fields import Fields
from loopjudge.loop.model.inputs import Inputs, ReportFile
from loopjudge.loop.model.snapshot import Checkpoint
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.filters import apply_filters
from loopjudge.loop.read.report import parse_validation
from loopjudge.system import documents, files
from loopjudge.system.secrets import Secrets
from loopjudge.system.stamps import read_stamp, stamp
from loopjudge.text import listed, one_line


def read_inputs(
    paths: Paths, fingerprint: Callable[[], str], pinned: Settings | None = None
) -> Inputs:
    checkpoint, fault = None, None
    saved = read_stamp(paths.checkpoint)
    try:
        checkpoint = read_checkpoint(paths)
    except InputError as error:
        fault = input_fault(paths, "checkpoint", error, "restore the loop's checkpoint")
    report = _read_report(paths)
    return Inputs(
        now=time.time(),
        stop=read_stop(paths),
        checkpoint=checkpoint,
        checkpoint_saved=checkpoint.saved if checkpoint else saved,
        checkpoint_fault=fault,
        report=report,
        fingerprint=fingerprint,
        read_timestamp=lambda: _timestamp(report, pinned or Settings()),
    )


def _timestamp(report: ReportFile | None, settings: Settings) -> str | None:
    if report is None or report.data is None:
        return None
    adapted = apply_filters(settings.jq, report.data, adapt=True).report
    return None if adapted is None else parse_validation(adapted).timestamp


def input_fault(paths: Paths, check: str, error: InputError, repair: str) -> Check:
    """A failed check that names the file as the loop knows it."""
    reason = str(error).replace(f"{paths.folder}{os.sep}", "")
    return failed(check, one_line(reason, 500), repair)


def read_stop(paths: Paths) -> str | None:
    """The reason for stopping, which may be empty; None if there is no stop file."""
    reasons = []
    for path in paths.stops:
        try:
            if (text := files.read_text(path)) is not None:
                reasons.append(one_line(Secrets(paths.tree).mask(text), 1000))
        except InputError:
            reasons += [""] * path.exists()
    return max(reasons, key=len, default=None)


def digest_of(report: object) -> str:
    return _digest(json.dumps(report, sort_keys=True).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _read_saved(path: Path) -> tuple[bytes, int] | None:
    """The content, and the time of the very write that produced it."""
    for _ in range(5):
        file = files.open_regular(path)
        if file is None:
            return None
        with file:
            before = os.fstat(file.fileno())
            content = file.read(files.MAX_DOCUMENT_BYTES)
            after = os.fstat(file.fileno())
        if (before.st_mtime_ns, len(content)) == (after.st_mtime_ns, after.st_size):
            break
    return content, after.st_mtime_ns


def _parse_object(content: bytes, path: Path) -> dict[str, Any]:
    data = documents.parse_json(files.decode(content), str(path))
    if not isinstance(data, dict):
        raise InputError(f"{path}: must hold a JSON object")
    return data


def _read_report(paths: Paths) -> ReportFile | None:
    content, saved, modified = b"", "", time.time()
    try:
        found = _read_saved(paths.validation)
        if found is None:
            return None
        content, saved, modified = found[0], stamp(found[1], found[0]), found[1] / 1e9
        data = _parse_object(content, paths.validation)
    except InputError as error:
        fault = input_fault(paths, "validation", error, "write the report as one whole JSON object")
        saved = saved or read_stamp(paths.validation) or ""
        return ReportFile(_digest(content), saved, modified, fault=fault)
    return ReportFile(digest_of(data), saved, modified, data)


def read_checkpoint(paths: Paths) -> Checkpoint | None:
    found = _read_saved(paths.checkpoint)
    if found is None:
        return None
    content, modified_ns = found
    fields = Fields(_parse_object(content, paths.checkpoint))
    status, request = fields.text("status"), fields.get("request")
    description = Secrets(paths.tree).mask(request) if isinstance(request, str) else ""
    checkpoint = Checkpoint(
        saved=stamp(modified_ns, content),
        current_iteration=fields.count("current_iteration"),
        max_iterations=fields.count("max_iterations"),
        status=status and values.as_word(status),
        started_at=fields.text("started_at"),
        request=digest_of(request) if request else None,
        description=one_line(description) or None,
    )
    if fields.faults:
        raise InputError(f"{paths.checkpoint}: {listed(fields.faults)}")
    return checkpoint
