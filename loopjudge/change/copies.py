"""Knowing the run's work again when it comes back squashed or rebased, under another id."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from loopjudge.system import git

_PLAIN = ("--no-show-signature", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
# Braces and empty lines are in everybody's commits.
_EDITED_LINE = re.compile(r"[+-].*\w")


@dataclass
class _Patch:
    versions: set[str] = field(default_factory=set)
    """Each as a blob id and a path."""
    lines: set[tuple[str, str]] = field(default_factory=set)
    """The added and removed lines, each with its file."""


def find_copies(root: Path, originals: list[str], candidates: list[str]) -> set[str]:
    """The candidates that hold the work of the originals."""
    if not (originals and candidates):
        return set()
    sent = _Patch()
    for patch in _read_patches(root, originals).values():
        sent.versions |= patch.versions
        sent.lines |= patch.lines
    patches = _read_patches(root, candidates)
    return {commit for commit, patch in patches.items() if _is_copy(patch, sent)}


def _is_copy(patch: _Patch, sent: _Patch) -> bool:
    """A file that also changed upstream comes back in another version, but with the same edits."""
    if patch.versions & sent.versions:
        return True
    return 2 * len(patch.lines & sent.lines) > min(len(patch.lines), len(sent.lines))


def _read_patches(root: Path, commits: list[str]) -> dict[str, _Patch]:
    form = ("--format=commit %H", "--raw", "--no-abbrev", "--unified=0", *_PLAIN)
    log = git.ask(root, "log", "--no-walk", "--ignore-missing", *form, *commits, "--") or ""
    patches: dict[str, _Patch] = {}
    patch, file, is_in_hunk = _Patch(), "", False
    for line in log.split("\n"):
        if line.startswith("commit "):
            patch = patches.setdefault(line.split()[1], _Patch())
        elif line.startswith(":"):
            patch.versions.add(line.split(" ", 3)[3])
        elif line.startswith("diff "):
            file, is_in_hunk = line, False
        elif line.startswith("@@"):
            is_in_hunk = True
        elif is_in_hunk and _EDITED_LINE.match(line):
            patch.lines.add((file, "".join(line.split())))
    return patches
