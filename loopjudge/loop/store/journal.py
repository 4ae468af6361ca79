"""The journal: one file of records per run. Appending a record is the commit point."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopjudge.errors import InputError
from loopjudge.frozen import validate
from loopjudge.loop.model.fold import fold
from loopjudge.loop.model.inputs import ReportFile
from loopjudge.loop.model.records import FORMAT, KINDS, Announced, Begun, Published, Record, Seen
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.store import retention
from loopjudge.loop.store.migration import migrate_line
from loopjudge.system import files, spare
from loopjudge.system.stamps import signature

_NAME = re.compile(r"([1-9][0-9]{0,11})\.jsonl")
_MAX_LINE_BYTES = 64 * files.MIB
_BOM = b"\xef\xbb\xbf"
# A copy reaches the report and the journal in either order.
_COPYING_SECONDS = 2


class DamagedJournalError(InputError):
    """A line in the middle of a journal cannot be read."""


def run_numbers(paths: Paths) -> list[int]:
    spare.restore(paths.root)
    try:
        names = os.listdir(paths.runs)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(int(found[1]) for name in names if (found := _NAME.fullmatch(name)))


def read_records(path: Path) -> Iterator[Record]:
    """The records of one run. A last line cut off by a crash was never committed."""
    return (line for line in _read_lines(path) if not isinstance(line, bytes))


def _read_lines(path: Path) -> Iterator[Record | bytes]:
    """Each record, and then the bytes of a torn last line."""
    file = files.open_regular(path, limit_bytes=None)
    if file is None:
        return
    with file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
            try:
                data = json.loads(line) if line.removeprefix(_BOM).strip() else None
            except (ValueError, RecursionError):
                if line.endswith(b"\n") or len(line) == _MAX_LINE_BYTES:
                    raise _damaged(f"{path}: line {number}: is not valid JSON") from None
                yield line
            else:
                if data is not None:
                    yield _parse_record(data, f"{path}: line {number}")


def _parse_record(data: object, place: str) -> Record:
    fields = data if isinstance(data, dict) else {}
    if isinstance(version := fields.get("format"), int) and version > FORMAT:
        raise InputError(
            f"{place}: has format {version}, which a newer loopjudge wrote; "
            f"this one reads formats up to {FORMAT}. Upgrade loopjudge."
        )
    if (model := KINDS.get(str(fields.get("kind")))) is None:
        raise _damaged(f"{place}: is not a record")
    try:
        if isinstance(version, int) and version < FORMAT:
            fields = migrate_line(fields)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise _damaged(f"{place}: is not a record of format {version}") from None
    try:
        return validate(model, fields, place)
    except InputError as error:
        raise _damaged(str(error)) from None


def _damaged(fault: str) -> DamagedJournalError:
    return DamagedJournalError(
        f"{fault}. Restore that line, or run `loopjudge start --force`, "
        "which begins a new run and keeps this journal."
    )


def _time_for_journal(paths: Paths) -> int:
    """A time that this file system can store, set back so that no copy made from now on gets it."""
    with files.writing(paths.runs):
        paths.runs.mkdir(exist_ok=True)
        with suppress(PermissionError):
            os.utime(paths.runs)
        return paths.runs.stat().st_mtime_ns - 2 * 10**9


class _Remembered(NamedTuple):
    """The fold of a wholly published journal."""

    signature: str | None
    modified_ns: int | None
    run: Run


# By project, the folds that this process wrote last. A watcher answers in a few milliseconds,
# and folding a journal again would add one for every ten rounds.
_RECENT: dict[Path, _Remembered] = {}
_RECENT_KEPT = 16


class Journal:
    """A project's latest run. Reading needs no lock; whoever appends holds it."""

    def __init__(self, paths: Paths, run: Run | None = None) -> None:
        self.paths = paths
        self.run = run or Run()
        self.unpublished: Announced | None = None
        self._torn: tuple[Path, bytes] | None = None
        self.is_remembered = False
        """This process was the last to write the journal, and nothing has changed since."""
        self._copied_at: float | None = None
        """The file's time when it was read, if that is not the time that we had given it."""
        self._modified_ns: int | None = None

    @classmethod
    def read(cls, paths: Paths) -> "Journal":
        spare.restore(paths.root)
        journal = cls(paths)
        if not journal._recall():
            for number in reversed(run_numbers(paths)):
                journal._read_run(number)
                if journal.run.number:
                    break
        with suppress(OSError):
            status = journal.path.stat()
            if status.st_mtime_ns != journal._modified_ns:
                journal._copied_at = status.st_mtime
        return journal

    def before_branches(self) -> Run:
        """The latest run, passing over those of `verify --base` that nobody overrode."""
        run = self.run
        while run.begun_by == "base" and not (run.standing and run.standing.override):
            earlier = Journal(self.paths)
            earlier._read_run(run.number - 1)
            run = earlier.run
        return run

    @property
    def path(self) -> Path:
        return self.paths.journal(self.run.number)

    def append(self, record: Record, *, flush: bool = True) -> None:
        # `git clean` takes no lock, so it can come between two records.
        if not (isinstance(record, Begun) or self.path.exists()):
            spare.restore(self.paths.root)
        modified_ns = _time_for_journal(self.paths)
        record = record.model_copy(update={"journal_modified_ns": modified_ns})
        line = record.model_dump_json()
        if isinstance(record, Begun):
            files.write_atomic(self.paths.journal(record.run), line + "\n")
            files.flush_path(self.paths.runs)
        else:
            # If it has gone again just now, a new file would lack the run's beginning.
            files.append_line(self.path, line, flush=flush, create=False)
        self._take(record)
        with suppress(OSError):
            os.utime(self.path, ns=(modified_ns, modified_ns))
        if flush:
            spare.keep_file(self.paths.root, self.path)

    def recognise_copy(self, report: ReportFile | None, *, dry_run: bool) -> Run:
        """The run. In a copied project the judged report has a new time, but is not a new one."""
        known = self.run.report
        if self._copied_at is None or known is None or report is None:
            return self.run
        is_same = report.digest == known.digest and report.saved != known.saved
        if is_same and report.modified <= self._copied_at + _COPYING_SECONDS:
            seen = Seen(report=known.model_copy(update={"saved": report.saved}))
            if dry_run:
                return fold(self.run, seen)
            self.append(seen)
        return self.run

    def set_torn_line_aside(self) -> Path | None:
        """Move what a crash left of a last line to a file of its own, and name that file."""
        if self._torn is None:
            return None
        (path, fragment), self._torn = self._torn, None
        kept = path.with_suffix(".torn")
        files.write_atomic(kept, (files.read_bytes(kept, None) or b"") + fragment + b"\n")
        with files.writing(path):
            os.truncate(path, path.stat().st_size - len(fragment))
        return kept

    def finish_writing(self) -> None:
        """Every writer ends with this. It sees to what is kept of the runs."""
        if not self.run.number:
            return
        retention.note_for_spare(self.paths, self.run)
        if self.is_remembered:
            return
        retention.delete_old_runs(self.paths, self.run, lambda: run_numbers(self.paths))
        if self.unpublished is None:
            self._remember()

    def _remember(self) -> None:
        root = self.paths.root
        _RECENT.pop(root, None)  # So that it becomes the newest.
        _RECENT[root] = _Remembered(signature(self.path), self._modified_ns, self.run)
        for oldest in list(_RECENT)[:-_RECENT_KEPT]:
            _RECENT.pop(oldest, None)
        self.is_remembered = True

    def _recall(self) -> bool:
        """A fold holds while its journal is untouched and no later run has begun."""
        known = _RECENT.get(self.paths.root)
        if known is None:
            return False
        is_untouched = signature(self.paths.journal(known.run.number)) == known.signature
        is_latest = signature(self.paths.journal(known.run.number + 1)) is None
        if is_untouched and is_latest:
            self.run, self._modified_ns, self.is_remembered = known.run, known.modified_ns, True
        return self.is_remembered

    def _read_run(self, number: int) -> None:
        path = self.paths.journal(number)
        for line in _read_lines(path):
            if isinstance(line, bytes):
                self._torn = self._torn or (path, line)
                continue
            if not self.run.number and not (isinstance(line, Begun) and line.run == number):
                raise _damaged(f"{path}: line 1: is not the beginning of run {number}")
            self._take(line)

    def _take(self, record: Record) -> None:
        self.run = fold(self.run, record)
        self._modified_ns, self.is_remembered = record.journal_modified_ns, False
        if isinstance(record, Announced | Published):
            self.unpublished = record if isinstance(record, Announced) else None
