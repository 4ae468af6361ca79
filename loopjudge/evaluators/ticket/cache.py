"""scores.json."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loopjudge.errors import InputError
from loopjudge.evaluators.ticket.agents import AGENTS, EVALUATOR
from loopjudge.evaluators.ticket.models import Entry
from loopjudge.frozen import validate
from loopjudge.system import documents
from loopjudge.text import one_line


@dataclass(frozen=True)
class Cache:
    path: Path
    stored: dict[str, Any]
    """Everything in the file, as it is."""
    entries: dict[str, Entry]
    """What counts: all but entries of the older form, and those that cannot be read."""
    faults: list[str]

    def write_with(self, new: dict[str, Entry]) -> None:
        dumped = {key: entry.model_dump(by_alias=True) for key, entry in new.items()}
        documents.write_json(self.path, self.stored | dumped)


def read_cache(root: Path) -> Cache:
    path = root / AGENTS / EVALUATOR / "scores.json"
    stored = documents.read_object(path) or {}
    entries, faults = {}, []
    for key, value in stored.items():
        if isinstance(value, dict) and "worker" in value:
            try:
                entries[key] = validate(Entry, value, f"{path}: entry {one_line(key, 40)}")
            except InputError as error:
                faults.append(f"{error}; it is kept, and not counted")
    return Cache(path, stored, entries, faults)
