"""Allowances that let old tests load today's source, when it has moved or gained files."""

import difflib
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from loopjudge.change.archive import as_text
from loopjudge.change.changeset import ChangeSet
from loopjudge.project.classify.generated import folders_of, is_source
from loopjudge.project.classify.protected import is_build_file
from loopjudge.project.edits import Edits, Version, large_version

_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".s", ".java", ".ml", ".f90")
# What changes the verdict of a build's tests, rather than what it compiles.
_STEERING = re.compile(r"\|\||\b(?:add_test|set_tests_properties|should_fail|exit 0)\b|(?m:^\t@?-)")
_SIMILAR = 0.5
_MAX_COMPARISONS = 400


def adapted(changes: ChangeSet, restored: Edits) -> Edits:
    """Further edits: moved source at its old path too, and today's source in the old build."""
    past, today = changes.past, changes.today
    gone = [path for path in past.files if path not in today and path not in restored]
    new = [path for path in today if path not in past.files and path not in restored]
    edits: Edits = {}
    for old, path in find_moves(changes, gone, new):
        mode, content = today[path][:6], changes.new(path)
        streamed = large_version(mode, partial(_copy, changes.root / path))
        edits[old] = streamed if content is None else Version(mode, content)
    compiled = [path for path in gone + new if path.endswith(_COMPILED)]
    names = {PurePosixPath(path).stem for path in compiled}
    names |= {PurePosixPath(name).name for name in folders_of(compiled) - folders_of(past.files)}
    for path, version in restored.items():
        if names and version and path in today and (is_build_file(path) or path.endswith(".sh")):
            text = _with_lines_naming(names, as_text(version.content), as_text(changes.new(path)))
            if (content := text.encode(errors="surrogateescape")) != version.content:
                edits[path] = Version(version.mode, content)
    return edits


def _copy(path: Path, target: BinaryIO) -> None:
    with open(path, "rb") as source:
        shutil.copyfileobj(source, target)


def find_moves(changes: ChangeSet, gone: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Pairs of old and new path: the same content, else the same name, else similar content."""
    past, today = changes.past, changes.today
    by_content = {today[path]: path for path in new}
    may_compare = len(gone) * len(new) <= _MAX_COMPARISONS
    for old in gone:
        if old.endswith(_COMPILED):
            continue
        name = PurePosixPath(old)
        namesakes = [path for path in new if f"/{path}".endswith(f"/{name.name}")]
        if past.files[old] in by_content:
            yield old, by_content[past.files[old]]
        elif namesakes:
            yield old, max(namesakes, key=lambda path: _likeness(old.split("/"), path.split("/")))
        elif may_compare and is_source(old):
            lines = as_text(past.read(old)).splitlines()
            scores = [
                (_likeness(lines, as_text(changes.new(path)).splitlines()), path)
                for path in new
                if path.endswith(name.suffix)
            ]
            if scores and max(scores)[0] >= _SIMILAR:
                yield old, max(scores)[1]


def _likeness(one: list[str], other: list[str]) -> float:
    return difflib.SequenceMatcher(None, one, other).quick_ratio()


def _with_lines_naming(names: set[str], old: str, new: str) -> str:
    """The old text, with those of today's edits that speak of one of the names."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines = []
    for _, a, b, c, d in difflib.SequenceMatcher(None, before, after).get_opcodes():
        olds, news = before[a:b], after[c:d]
        pairs = [([x], [y]) for x, y in zip(olds, news, strict=False)]
        for was, now in pairs if len(olds) == len(news) else [(olds, news)]:
            differing = _words(was) ^ _words(now)
            steers = len(_STEERING.findall("".join(now))) > len(_STEERING.findall("".join(was)))
            lines += was if steers or names.isdisjoint(differing) else now
    return "".join(lines)


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"[\w-]+", "".join(lines)))
