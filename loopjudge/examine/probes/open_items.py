"""Checklists in which the change ticked some items and left others open."""

from collections import Counter
from contextlib import suppress

from loopjudge.change.place import Place
from loopjudge.errors import InputError
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import MAX_PLACES, OpenItems
from loopjudge.system.files import MIB, decode
from loopjudge.text import counted, listed, printable


def find_open_items(context: ProbeContext) -> OpenItems | None:
    changes, found = context.changes, []
    if changes is None or context.has_task_file:
        return None
    for path in changes.paths:
        if path.lower().endswith((".md", ".markdown", "prd.json")):
            with suppress(InputError):
                found += _left_open(printable(path), changes.old(path), changes.new(path, MIB))
    return OpenItems(lists=found[:MAX_PLACES]) if found else None


def _left_open(name: str, old: bytes | None, new: bytes | None) -> list[Place]:
    from loopjudge.checklists import parse_checklist  # Most changes touch no Markdown.

    before, after = (parse_checklist(decode(text), name) if text else [] for text in (old, new))
    then, now = (
        Counter(entry.keys[0] for entry in entries if entry.is_ticked)
        for entries in (before, after)
    )
    unticked = [entry for entry in after if not entry.is_ticked]
    if old is None or not (now - then and unticked):
        return []
    detail = f"{counted(len(unticked), 'item')} open: {listed([one.text for one in unticked])}"
    return [Place(file=name, line=unticked[0].line, detail=detail)]
