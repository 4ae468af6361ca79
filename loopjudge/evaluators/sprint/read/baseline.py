"""What the project was before the sprint, and whether anything has changed since."""

import os
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from loopjudge.change.archive import at_commit, open_past
from loopjudge.change.baseline import Baseline
from loopjudge.checks.observation import Observation
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.evaluators.sprint.read.beginning import commit_before, last_ending
from loopjudge.evaluators.sprint.read.earlier import Earlier
from loopjudge.evaluators.sprint.read.target import Target
from loopjudge.evaluators.sprint.read.workspace import Workspace
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal
from loopjudge.project.classify.generated import looks_like_output
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.project.tree.listing import Files, differing, digest, list_files
from loopjudge.system import git

_SET_UP = ("bober.config.json", ".claude/agents/bober-evaluator.md")


class Past(NamedTuple):
    """The files that the change is examined against."""

    baseline: Baseline
    files: Files
    since: str


class Change(NamedTuple):
    is_empty: bool
    since: str
    """What today's files were compared with, in words."""
    settings: Settings
    generated: list[str]
    past: Past | None


def read_change(root: Path, target: Target) -> Change | None:
    """None if nothing shows whether the files have changed for this sprint."""
    run = Journal.read(Paths(root)).run
    # A run that is open now is not about a sprint that is done.
    started = run.baseline if run.holds_agent and not target.contract.is_done else None
    today = list_files(root, run.generated, may_cache=False)
    past = _read_past(root, target, started, today, run.generated)
    if (compared := _compare(root, target, past, today)) is None:
        return None
    settings = (started and run.settings) or read_config(root).settings
    return Change(*compared, settings, run.generated, past)


def read_work_digest(root: Path) -> str:
    generated = Journal.read(Paths(root)).run.generated
    return _digest(list_files(root, generated, may_cache=False))


def _compare(
    root: Path, target: Target, past: Past | None, today: Files
) -> tuple[bool, str] | None:
    """Whether nothing has changed, and since when. The first comparison that can tell counts."""
    work = _digest(today)
    if past and _digest(past.files) == work:
        return True, past.since

    results = Workspace(root).read_results()
    own = [each for each in results if each.contract_id == target.contract.contract_id]
    has_passed_before = target.contract.is_done or any(each.passed for each in own)
    # A baseline may be from before an earlier sprint, or lack what that left uncommitted.
    passed = {} if has_passed_before else _files_that_passed(results)
    if work in passed:
        return True, f"{passed[work]} passed"

    # What the strategies left behind in that evaluation is in its digest, and so is no work.
    last = own[-1].work if own and not has_passed_before else None
    if last and last.has_changed is False and last.digest == work:
        return True, "the last evaluation, which found no change either"
    if last and (last.has_changed or last.digest != work):
        return False, past.since if past else "an earlier evaluation of this sprint"

    # Another judge leaves no digest, so the files' times must do.
    ending = None if has_passed_before else last_ending(root, target)
    if past and ending and ending.contract_id not in passed.values():
        changed = differing(_only_work(past.files), _only_work(today))
        if not any(_is_newer(root / path, ending.moment) for path in changed):
            return True, f"{ending.contract_id} was completed"

    if past:
        return False, past.since
    if passed:
        return False, f"{[*passed.values()][-1]} passed"
    if any(each.work and each.work.has_changed for each in own):
        return False, "the sprint began"
    return (
        (False, "the project was empty")
        if _only_work(today) and _began_empty(root, target)
        else None
    )


def _began_empty(root: Path, target: Target) -> bool:
    """A commit holds nothing of a new project, but nor does it of one that git ignores."""
    commit = commit_before(root, target)
    is_empty = commit is not None and git.committed_files(root, commit) == {}
    return is_empty and git.ask(root, "check-ignore", "--", os.path.abspath(root)) is None


def _files_that_passed(results: list[Earlier]) -> dict[str, str]:
    """Each sprint's id, by the digest at its first pass. A later pass saw others' work too."""
    first: dict[str, Earlier] = {}
    for result in results:
        if result.passed:
            first.setdefault(result.contract_id, result)
    return {result.work.digest: name for name, result in first.items() if result.work}


def _only_work(files: Files) -> Files:
    def is_work(path: str) -> bool:
        is_product = looks_like_output(path) and not is_protected_by_default(path)
        return not is_product and path not in _SET_UP

    return {path: entry for path, entry in files.items() if is_work(path)}


def _digest(files: Files) -> str:
    return work_digest(_only_work(files), None)


def _is_newer(path: Path, moment: datetime) -> bool:
    """A removed file has no time, so it gets the benefit of the doubt."""
    return not os.path.lexists(path) or path.lstat().st_mtime > moment.timestamp()


def _read_past(
    root: Path, target: Target, started: Baseline | None, today: Files, generated: list[str]
) -> Past | None:
    if started:
        with open_past(root, started, today) as past:
            if past:
                return Past(started, past.files, "`loopjudge start`")
    commit = commit_before(root, target)
    if not commit or (past := at_commit(root, commit, today, generated)) is None:
        return None
    untested = Observation(code=digest(past.files), generated=generated)
    baseline = Baseline(source="head", key=commit, file_count=len(past.files), seen=untested)
    return Past(baseline, past.files, f"{commit:.8}, the last commit before the sprint")


def build_products(root: Path, paths_before: Collection[str]) -> list[str]:
    """What the strategies, now or in an earlier evaluation, have left where git sees it."""
    untracked = git.Question(root, "ls-files", "-z", "--others", "--exclude-standard").records()
    new = (path for path in untracked or () if path not in paths_before)
    return [path for path in new if looks_like_output(path) and not is_protected_by_default(path)]
