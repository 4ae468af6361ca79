"""Checklists in which the change ticked some items and left others open."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from loopjudge.errors import InputError
from loopjudge.examine.context import Context
from loopjudge.findings.finding import Found, Place, found_at_each
from loopjudge.system.files import MIB, decode
from loopjudge.text import counted, listed, printable

_OPEN = "The checklist has {detail}. `loopjudge start --task FILE` makes a checklist count."


def find_open_items(context: Context) -> Iterator[Found]:
    if context.change.has_task_file:
        return
    files, places = context.files, []
    for path in files.paths:
        if path.lower().endswith((".md", ".markdown", "prd.json")):
            with suppress(InputError):
                places += _left_open(printable(path), files.old(path), files.new(path, MIB))
    yield from found_at_each("open_items", _OPEN, places)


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
