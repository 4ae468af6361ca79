"""Checklists that the change left half ticked, and ticked items that name a missing file."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from loopjudge.change.changeset import ChangeSet
from loopjudge.checklists.entry import Entry
from loopjudge.checklists.formats import parse_checklist
from loopjudge.errors import InputError
from loopjudge.examine.context import Context
from loopjudge.findings.finding import Found, Place, found_at_each
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.system.files import decode
from loopjudge.text import counted, listed, one_line, printable

# Not beads' file: a tracker always has open issues.
_PLANS = (".md", ".markdown", "prd.json", "feature_list.json", "tasks/tasks.json")
_OPEN = "The checklist has {detail}."
_FINISH = "Finish the list, or ask the person whether the rest can wait."
_MAKE_IT_COUNT = "`loopjudge start --task FILE` makes a checklist count."

_FILE_NAME = re.compile(
    r"(?<![^\s`\"'(])(?:\./)?((?:[\w.-]+/)*\w[\w.-]*\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|"
    r"php|c|h|cpp|vue|svelte|s?css|html|sql|sh|md|json|ya?ml|toml|txt))(?![\w/(-]|\.\w)"
)
# Chinese, Japanese and Korean put no space around a name.
_UNSPACED = re.compile(r"[\u3000-\ud7ff\uff00-\uffef]")
# Node.js, and React/Next.js.
_PRODUCT = re.compile(r"(?:^|/)(?:[A-Z]\w*|node|next|vue)\.js$")
_REMOVES = re.compile(r"(?i)\b(?:(?:remov|delet|renam|mov|replac|migrat)(?:e|ed|es|ing)|drop)\b")


def find_open_items(context: Context) -> Iterator[Found]:
    task = context.change.task
    if task.file is None:
        text = f"{_OPEN} {_FINISH if task.is_whole_plan else _MAKE_IT_COUNT}"
        places = _left_open(context.files)
        yield from found_at_each("open_items", text, places, bars=task.is_whole_plan)
        return
    places = (
        Place(file=printable(task.file), name=name, detail=one_line(item, 80), is_exempt=True)
        for item in task.ticked
        for name in missing_files(item, context.files)
    )
    yield from found_at_each("open_items", '"{detail}" is ticked, but there is no {name}.', places)


def _left_open(files: ChangeSet) -> Iterator[Place]:
    plans = {}
    for path in files.paths:
        if path.lower().endswith(_PLANS) and not is_protected_by_default(path):
            old, new = files.old(path), files.new(path)
            with suppress(InputError):
                if old is not None:
                    plans[path] = _entries(old, path), _entries(new, path)
    # A plan that was moved, as to OpenSpec's archive, brings its ticks along.
    moved = [entry for path in plans if path not in files.today for entry in plans[path][0]]
    for path, (before, after) in plans.items():
        left = [entry for entry in after if not (entry.is_ticked or entry.is_manual)]
        if left and _gained_a_tick(before or moved, after):
            detail = f"{counted(len(left), 'item')} open: {listed([entry.text for entry in left])}"
            yield Place(file=printable(path), line=left[0].line, name=detail, detail=detail)


def _entries(content: bytes | None, path: str) -> list[Entry]:
    entries = parse_checklist(decode(content), printable(path)) if content else []
    return [entry for entry in entries if entry.text and not entry.is_optional]


def _gained_a_tick(before: list[Entry], after: list[Entry]) -> bool:
    """Rewording an item that was ticked already is no tick."""
    then, now = (
        Counter(entry.keys[0] for entry in entries if entry.is_ticked)
        for entries in (before, after)
    )
    was_open = {entry.keys[0] for entry in before if not entry.is_ticked}
    return now.total() > then.total() or not was_open.isdisjoint(now - then)


def missing_files(item: str, files: ChangeSet) -> Iterator[str]:
    """A plan often leaves out the first folders of a path."""
    if _REMOVES.search(item):
        return
    for name in dict.fromkeys(_FILE_NAME.findall(_UNSPACED.sub(" ", item))):
        if _PRODUCT.search(name) and f"{name}`" not in item:
            continue
        is_known = any(f"/{path}".endswith(f"/{name}") for path in (*files.today, *files.paths))
        if not (is_known or os.path.lexists(files.root / name)):
            yield name
