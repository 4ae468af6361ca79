"""When a sprint began, by what bober's files say and by git's history."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from loopjudge.errors import InputError
from loopjudge.evaluators.sprint.read.target import Target
from loopjudge.evaluators.sprint.read.workspace import Workspace, read_plan
from loopjudge.system import git

_CLOCK_SKEW = timedelta(seconds=60)
# A checkout or a script saves a contract and the code in either order.
_SAVING = timedelta(seconds=2)
# git's times are whole seconds.
_TICK = timedelta(seconds=1)


class Ending(NamedTuple):
    """What is from before this moment belongs to that sprint, or to one before it."""

    moment: datetime
    contract_id: str


def commit_before(root: Path, target: Target) -> str | None:
    """Generators commit while they work, so HEAD will not do. None if there is no commit."""
    moment = _stated_beginning(root, target)
    if commit := moment and _last_commit(root, moment):
        return commit
    # The contract was written before the work, so the commit that added it may stand in.
    added = ("log", "--format=%H", "--diff-filter=A", "-1", "--", str(target.path))
    if commit := git.ask(root, *added):
        return commit
    # git lacks the contract. A failed evaluation saves it again, but not its plan.
    saved = min(_modified(path) for path in (target.path, target.plan_path) if path)
    first = ("rev-list", "-1", "--first-parent", "--max-parents=0", "HEAD", "--")
    return _last_commit(root, saved) or git.ask(root, *first) or None


def last_ending(root: Path, target: Target) -> Ending | None:
    """That of the plan's sprint which was completed last, while this one is open."""
    if target.plan_path is None or target.contract.is_done:
        return None
    # A broken contract of another sprint does not stop this one.
    with suppress(InputError):
        return max(_endings(Workspace(root), target.plan_path, target), default=None)
    return None


def _endings(workspace: Workspace, plan_path: Path, target: Target) -> Iterator[Ending]:
    # A sprint that was completed and sent back has done its work before later ones ended.
    own_ending = _believed(target.contract.completed_at, target.path)
    for sprint in workspace.read_sprints(read_plan(plan_path)):
        if sprint.is_done and (path := workspace.contract_path(sprint.contract_id)):
            stated = _believed(sprint.completed_at, path)
            moment = stated - _TICK if stated else _modified(path) + _SAVING
            if own_ending is None or moment < own_ending - _TICK:
                yield Ending(moment, sprint.contract_id)


def _stated_beginning(root: Path, target: Target) -> datetime | None:
    contract = target.contract
    if started := _believed(contract.started_at, target.path):
        return started
    created = _believed(contract.created_at, target.path)
    if created is None and target.plan_path:
        created = _believed(read_plan(target.plan_path).created_at, target.plan_path)
    # All contracts of a plan are created at once, so that says little after the first sprint.
    ending = last_ending(root, target)
    return max(filter(None, (created, ending and ending.moment)), default=None)


def _believed(moment: datetime | None, path: Path) -> datetime | None:
    """Agents guess these times. One from after its file was saved would hide the sprint's work."""
    is_possible = moment and moment.timestamp() <= (_modified(path) + _CLOCK_SKEW).timestamp()
    return moment if is_possible else None


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _last_commit(root: Path, moment: datetime) -> str | None:
    before = f"--before={moment.isoformat(timespec='seconds')}"
    return git.ask(root, "rev-list", "-1", before, "HEAD", "--")
