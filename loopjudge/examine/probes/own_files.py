"""In a git worktree: do the tests run its files, or the main checkout's?"""

import os
from pathlib import Path

from loopjudge.change.changeset import ChangeSet
from loopjudge.checks.worktree import find_outer_packages, find_tops
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import OwnFiles
from loopjudge.examine.probes.original_doubts import SPOILT
from loopjudge.project.classify.exempt import is_exempt
from loopjudge.project.classify.generated import is_source
from loopjudge.text import printable

_NOT_READ = (
    "they pass in a copy of it in which all the source is spoilt. "
    "Let the test command find the source from the current folder"
)


def check_own_files(context: ProbeContext) -> OwnFiles | None:
    changes = context.changes
    if changes is None or find_tops(changes.root) is None:
        return None
    if package := _linked_package(changes):
        problem = f"`{package}` resolves to the main checkout. Install the packages in the worktree"
        return OwnFiles(problem=problem)
    protection, exempt = changes.protection, context.settings.evidence.exempt
    source = [
        path
        for path in filter(is_source, changes.today)
        if not (protection.covers(path) or is_exempt(path, changes.today, exempt))
    ]
    if not source:
        return None
    result = context.workspace.test(
        "test of spoilt source, which must fail", dict.fromkeys(source, SPOILT)
    )
    if result.check is None:
        return OwnFiles(problem=result.problem)
    return OwnFiles(problem=_NOT_READ if result.passed else None)


def _linked_package(changes: ChangeSet) -> str | None:
    """A changed package of a monorepo, which the others would import from the main checkout."""
    packages, tops = find_outer_packages(changes.root), find_tops(changes.root)
    if packages is None or tops is None:
        return None
    main, top = tops
    changed = [main / (changes.root / path).relative_to(top) for path in changes.paths]
    folders = {folder for path in changed if is_source(path.name) for folder in path.parents}
    for link in [*packages.glob("*"), *packages.glob("@*/*")]:
        is_changed = link.is_symlink() and Path(os.path.realpath(link)) in folders
        if is_changed and not (top / link.relative_to(main)).exists():
            return printable(link.relative_to(packages).as_posix())
    return None
