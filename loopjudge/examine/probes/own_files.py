"""In a git worktree: do the tests run its files, or the main checkout's?"""

import os
from pathlib import Path

from loopjudge.change.changeset import ChangeSet
from loopjudge.checks.worktree import find_outer_packages, find_tops
from loopjudge.examine.context import Context
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found
from loopjudge.project.classify.exempt import is_exempt
from loopjudge.project.classify.generated import is_source
from loopjudge.project.edits import SPOILT
from loopjudge.text import printable

_NOT_READ = Obstacle(
    "the tests still pass when we break all of its source, so they run other files"
)


def check_own_files(context: Context) -> list[Found]:
    if find_tops(context.files.root) and (obstacle := _why_other_files_run(context)):
        context.gaps.add("this worktree", obstacle, bars=True)
    return []


def _why_other_files_run(context: Context) -> Obstacle | None:
    files, exempt = context.files, context.change.settings.evidence.exempt
    if package := _linked_package(files):
        return Obstacle(
            f"`{package}` resolves to the main checkout, and is not installed here", "repair"
        )
    # The run with markers will be needed anyway, and any that is reached settles it.
    reach = context.reach
    if reach.wanted:
        context.mark_and_break()
        reach.run(context.suite.scopes[0])
    if reach.ran:
        return None
    source = [
        path
        for path in filter(is_source, files.today)
        if not (files.protection.covers(path) or is_exempt(path, exempt, files.today))
    ]
    if not source:
        return None
    label = "checking that the tests run this worktree's source"
    result = context.sandbox.test(label, dict.fromkeys(source, SPOILT))
    if result.check is None:
        return result.obstacle
    return _NOT_READ if result.passed else None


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
