"""The files that follow from the journal, for the loop to read."""

import os
from contextlib import suppress

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.loop.judge.decide import evidence_log
from loopjudge.loop.model.decision import Decision, DecisionLogLine
from loopjudge.loop.model.records import Announced, Judged, Overridden, Published
from loopjudge.loop.model.snapshot import Snapshot
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal
from loopjudge.system import documents, files
from loopjudge.system.stamps import read_stamp

_LOGGED_FAILURES = 50
_LOG_TAIL_BYTES = 256 * 1024


def commit(journal: Journal, record: Judged | Overridden) -> None:
    """Append the verdict, then publish it."""
    recovery = {"id": os.urandom(8).hex(), "phase_before": read_stamp(journal.paths.phase)}
    record = record.model_copy(update=recovery)
    journal.append(record)
    paths = journal.paths
    with files.freeing_later(paths.evidence_log, paths.decision, paths.phase):
        _publish(journal, record, is_logged=False)


def finish_publishing(journal: Journal) -> None:
    """Finish a publication that was interrupted."""
    if record := journal.unpublished:
        _publish(journal, record, is_logged=_is_logged(journal.paths, record))


def _publish(journal: Journal, record: Announced, *, is_logged: bool) -> None:
    paths = journal.paths
    if isinstance(record, Judged) and record.snapshot.stop is None:
        write_evidence_log(paths, record.snapshot)
    files.write_atomic(paths.decision, render_decision(record.decision), flush=False)
    if not is_logged:
        files.append_line(paths.decision_log, _log_line(record), flush=False)
    # Once the log has its line, phase.txt may have been written and moved on by the loop.
    if not is_logged or read_stamp(paths.phase) == record.phase_before or _has_no_phase(paths):
        write_phase(paths, record.decision)
    # The verdict is safe in the journal, so only the `published` line waits for these.
    for path in (paths.decision, paths.decision_log, paths.phase):
        files.flush_path(path)
    journal.append(Published(), flush=False)


def _has_no_phase(paths: Paths) -> bool:
    return not (files.read_bytes(paths.phase) or b"").strip(b"\0")


def render_decision(decision: Decision) -> str:
    return decision.model_dump_json(indent=2) + "\n"


def write_phase(paths: Paths, decision: Decision) -> None:
    files.write_atomic(paths.phase, decision.next_action.phase + "\n", flush=False)


def is_shown(paths: Paths, decision: Decision) -> bool:
    with suppress(InputError):
        return files.read_bytes(paths.decision) == render_decision(decision).encode()
    return False


def show_standing(paths: Paths, decision: Decision) -> None:
    """Put decision.json back if it has been removed or changed."""
    if not is_shown(paths, decision):
        files.write_atomic(paths.decision, render_decision(decision))


def withdraw_overtaken_ship(paths: Paths) -> None:
    """While a later report has no answer, an old SHIP must not be read as one."""
    with suppress(OSError, LoopjudgeError):
        is_later = paths.validation.stat().st_mtime_ns >= paths.decision.stat().st_mtime_ns
        if is_later and (documents.read_object(paths.decision) or {}).get("decision") == "SHIP":
            files.remove(paths.decision)


def write_evidence_log(paths: Paths, snapshot: Snapshot) -> None:
    content = evidence_log(snapshot).model_dump_json(indent=2) + "\n"
    files.write_atomic(paths.evidence_log, content, flush=False)


def _log_line(record: Announced) -> str:
    decision = record.decision
    return DecisionLogLine(
        timestamp=decision.timestamp,
        decision=decision.decision,
        score=decision.validation_score,
        cause=decision.cause,
        run=decision.run,
        round=decision.round,
        iteration=decision.iteration,
        reasoning=decision.reasoning,
        failures=decision.failures[:_LOGGED_FAILURES],
        override=decision.override,
        id=record.id,
    ).model_dump_json()


def _is_logged(paths: Paths, record: Announced) -> bool:
    """Whether the log has the record's line. Removes a partial one left by a power cut."""
    file = files.open_regular(paths.decision_log, limit_bytes=None)
    if file is None:
        return False
    with file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _LOG_TAIL_BYTES))
        tail = file.read()
    fragment = tail.rpartition(b"\n")[2]
    if fragment and _log_line(record).encode().startswith(fragment):
        with files.writing(paths.decision_log):
            os.truncate(paths.decision_log, size - len(fragment))
        return False
    return f'"{record.id}"'.encode() in tail
