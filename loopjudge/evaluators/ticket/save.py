"""Saving scores under one lock: the workers' memories, our own, and last the cache.

Until the cache has a ticket, the next run scores it again, so a crash leaves no table stale.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.evaluators.ticket import memory
from loopjudge.evaluators.ticket.history import plain_name
from loopjudge.evaluators.ticket.models import Entry
from loopjudge.evaluators.ticket.performance import Performance, measure, render_evaluation
from loopjudge.frozen import validate
from loopjudge.system import documents
from loopjudge.system.files import read_editable
from loopjudge.system.lock import locked
from loopjudge.system.work import work_folder
from loopjudge.text import one_line


@dataclass(frozen=True)
class Cache:
    """scores.json."""

    path: Path
    stored: dict[str, Any]
    """Everything in the file, as it is."""
    entries: dict[str, Entry]
    """What counts: all but entries of the older form, and those that cannot be read."""
    faults: list[str]

    def write_with(self, new: dict[str, Entry]) -> None:
        dumped = {key: entry.model_dump(by_alias=True) for key, entry in new.items()}
        documents.edit_json(self.path, self.stored | dumped)


def read_cache(root: Path) -> Cache:
    path = root / memory.AGENTS / memory.EVALUATOR / "scores.json"
    stored = documents.read_object(path) or {}
    entries, faults = {}, []
    for key, value in stored.items():
        if isinstance(value, dict) and "worker" in value:
            try:
                entries[key] = validate(Entry, value, f"{path}: entry {one_line(key, 40)}")
            except InputError as error:
                faults.append(f"{error}; it is kept, and not counted")
    return Cache(path, stored, entries, faults)


def save(root: Path, seen: Cache, scores: Mapping[int, Entry], today: date) -> dict[int, str]:
    """Save what was scored against `seen`. Returns the cause for each ticket that was not saved."""
    with locked(work_folder(root) / "ticket.lock"):
        cache = read_cache(root)
        new = {
            str(ticket): entry
            for ticket, entry in scores.items()
            if not _is_overtaken(
                entry, seen.entries.get(str(ticket)), cache.entries.get(str(ticket))
            )
        }
        # If our own memory cannot be read, no file is changed.
        read_editable(memory.memory_path(root, memory.EVALUATOR))
        faults = _write_tables(root, cache.entries | new, {e.worker for e in new.values()}, today)
        if saved := {key: entry for key, entry in new.items() if entry.worker not in faults}:
            _record(root, cache, saved, today)
    return {ticket: faults[e.worker] for ticket, e in scores.items() if e.worker in faults}


def _is_overtaken(ours: Entry, seen: Entry | None, stored: Entry | None) -> bool:
    """Another run has meanwhile saved the same state of the ticket, or a later one."""
    return stored is not None and stored != seen and _state(stored) >= _state(ours)


def _state(entry: Entry) -> tuple[str, int]:
    # The server's times are all UTC and of one form, so they sort as text.
    return (entry.last_updated_at or "").removesuffix("Z"), entry.last_comment_count or 0


def _write_tables(
    root: Path, entries: Mapping[str, Entry], workers: set[str], today: date
) -> dict[str, str]:
    faults = {}
    for worker in sorted(workers):
        own = [
            entry for entry in entries.values() if plain_name(entry.worker) == plain_name(worker)
        ]
        try:
            with memory.editing_memory(root, worker) as page:
                memory.set_performance(page, measure(own), today)
        except LoopjudgeError as error:
            faults[worker] = str(error)
    return faults


def _record(root: Path, cache: Cache, saved: dict[str, Entry], today: date) -> None:
    entries = cache.entries | saved
    # A reassigned ticket is also removed from its former worker's table.
    former = {cache.entries[key].worker for key in saved if key in cache.entries}
    current = {plain_name(entry.worker) for entry in saved.values()}
    former = {worker for worker in former if plain_name(worker) not in current}
    _write_tables(root, entries, former, today)
    figures = {worker: measure([]) for worker in sorted(former)} | _by_worker(entries.values())
    with memory.editing_memory(root, memory.EVALUATOR) as page:
        named = {worker: now for worker, now in figures.items() if memory.is_folder_name(worker)}
        memory.set_metrics(page, named, today)
        lines = [render_evaluation(int(key), entry, today) for key, entry in saved.items()]
        memory.add_evaluations(page, lines)
    cache.write_with(saved)


def _by_worker(entries: Iterable[Entry]) -> dict[str, Performance]:
    groups = defaultdict(list)
    for entry in entries:
        groups[plain_name(entry.worker)].append(entry)
    return {group[-1].worker.strip(): measure(group) for group in groups.values()}
