"""The edits that bring the baseline's tests, and all else that is protected, back."""

from typing import NamedTuple

from loopjudge.change.archive import as_text, read_now
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.edits import with_tests_of
from loopjudge.project.classify import manifests
from loopjudge.project.classify.protected import is_build_file
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR


class Restoring(NamedTuple):
    edits: Edits
    lost: list[str]
    """The files whose old version was not kept."""


def restore_protected(code: CodeChange) -> Restoring:
    changes, edits, lost = code.changes, _inline_tests(code), []
    past, protection = changes.past, changes.protection
    had_build = any(is_build_file(path) for path in past.files if "/" not in path)
    for path in changes.paths + changes.hidden:
        is_whole = protection.covers(path)
        if not is_whole and not protection.covers_settings(path):
            continue
        old = past.version(path) if path in past.files else None
        if old is None and path in past.files:
            lost.append(path)
        elif not is_whole:
            edits |= _test_settings(changes, path)
        elif old is not None:
            edits[path] = old
        # A new project, or a new folder of source, may bring the file that builds it.
        elif not is_build_file(path) or (had_build and "/" not in path):
            edits[path] = None
    return Restoring(edits, lost)


def edited_tests(code: CodeChange) -> list[Located]:
    """The old forms of the tests that were edited, skipped or removed."""
    return [
        old
        for old, new in code.tests
        if old
        if new is None
        or (old.test.tokens, old.test.is_skipped) != (new.test.tokens, new.test.is_skipped)
    ]


def _inline_tests(code: CodeChange) -> Edits:
    """Rust keeps tests inside the source."""
    paths = {old.path for old in edited_tests(code) if not code.is_test(old.path)}
    return code.changes.replacing(
        {path: with_tests_of(code.new[path], code.old[path]) for path in paths & code.new.keys()}
    )


def _test_settings(changes: ChangeSet, path: str) -> Edits:
    """Only that part of a manifest, so that new dependencies stay."""
    old, new, command = changes.past.read(path), read_now(changes.root, path), changes.test_command
    if new is None:
        had_settings = manifests.with_test_settings(path, as_text(old), "", command)
        return {path: Version(REGULAR, old)} if old and had_settings else {}
    text = manifests.with_test_settings(path, as_text(old), as_text(new), command)
    content = text.encode(errors="surrogateescape")
    return {} if content == new else {path: Version(REGULAR, content)}
