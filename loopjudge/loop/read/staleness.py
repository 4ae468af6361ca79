"""Source or tests that were changed after the tests' output was saved."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from loopjudge.project.tree.listing import Code
from loopjudge.root import FOLDER, find_root, git_folder
from loopjudge.system import git
from loopjudge.text import printable

_GRACE_SECONDS = 2
_READ_BY_SOURCE = (".sql", ".proto", ".graphql", ".prisma", ".jinja", ".j2", ".erb", ".hbs")
_PROSE = (".md", ".rst", ".adoc", ".log")


def find_newer_file(code: Code, tested: float, now: float) -> str | None:
    """A time in the future comes from another machine's clock, and says nothing."""
    since, files = tested + _GRACE_SECONDS, code.files
    if since >= now:
        return None
    top = find_root(os.path.realpath(code.root), ".git")
    # A file that agrees with git's index has not changed since the index did.
    was_staged = top is not None and _modified(f"{git_folder(top)}/index") > since
    paths = {*files, *code.looked_at, *_staged_removals(code)} if was_staged else code.looked_at
    for path in _tested(sorted(paths)):
        full = os.path.join(code.root, path)
        changed = _modified(full) if path in files else _removed(full)
        if since < changed <= now + _GRACE_SECONDS:
            return printable(path)
    return None


def _tested(paths: Iterable[str]) -> Iterator[str]:
    # Their patterns are slow to compile, and a fresh report needs none of them.
    from loopjudge.project.classify.generated import is_source
    from loopjudge.project.classify.protected import is_protected_by_default

    for path in paths:
        if path.startswith(("doc/", "docs/")) or path.endswith(_PROSE):
            continue
        if is_source(path) or path.endswith(_READ_BY_SOURCE) or is_protected_by_default(path):
            yield path


def _staged_removals(code: Code) -> list[str]:
    options = ("--cached", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=D")
    return git.Question(code.root, "diff", *options).records() or []


def _modified(path: str) -> float:
    with suppress(OSError):
        return os.lstat(path).st_mtime
    return 0


def _removed(path: str) -> float:
    """Its folder's time, unless the making of some other file there explains that."""
    folder = os.path.dirname(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    changed = _modified(folder)
    with suppress(OSError), os.scandir(folder) as entries:
        others = (entry for entry in entries if entry.name not in (".git", FOLDER))
        if not any(entry.stat(follow_symlinks=False).st_ctime >= changed for entry in others):
            return changed
    return 0
