"""Finding a project's files where there is no git to ask."""

import os
from collections.abc import Callable

from loopjudge.project.tree.blobs import mode_of
from loopjudge.project.tree.excluded import MARKERS, NotCode

# One .gitignore: whether it ignores a path, takes it back, or (None) does not speak of it.
_Rules = Callable[[str], bool | None]


def walk(root: str, not_code: NotCode) -> dict[str, os.stat_result]:
    """The files and links that git would add. Links are not followed."""
    found = {}
    pending: list[tuple[str, tuple[_Rules, ...]]] = [("", ())]
    while pending:
        prefix, rules = pending.pop()
        entries = _entries(f"{root}/{prefix}")
        if prefix and not MARKERS.isdisjoint(entries):
            continue
        if ".gitignore" in entries and os.path.isfile(entries[".gitignore"]):
            rules = (_read_rules(entries[".gitignore"].path, prefix), *rules)
        for name, entry in entries.items():
            path = prefix + name
            try:
                if entry.is_dir(follow_symlinks=False):
                    if not not_code.has_folder(path) and not _is_ignored(path + "/", rules):
                        pending.append((path + "/", rules))
                elif not _is_ignored(path, rules):
                    status = entry.stat(follow_symlinks=False)
                    if mode_of(status):
                        found[path] = status
            except OSError:
                continue
    return found


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}


def _is_ignored(path: str, rules: tuple[_Rules, ...]) -> bool:
    for rule in rules:
        if (ignored := rule(path)) is not None:
            return ignored
    return False


def _read_rules(file: str, prefix: str) -> _Rules:
    from loopjudge.project.tree.patterns import parse_patterns

    try:
        with open(file, encoding="utf-8-sig", errors="surrogateescape") as lines:
            matches = parse_patterns(tuple(lines.read().splitlines()))
    except OSError:
        return lambda path: None
    return lambda path: matches(path[len(prefix) :])
