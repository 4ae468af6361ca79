"""What the project was before the sprint, and whether anything has changed since."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from loopjudge.change.archive import at_commit, open_past
from loopjudge.change.baseline import Baseline
from loopjudge.checks.observation import Observation
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.evaluators.sprint.read.target import Target
from loopjudge.evaluators.sprint.read.workspace import read_plan
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal
from loopjudge.project.classify.generated import looks_like_output
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.project.tree.listing import Files, differing, digest, list_files
from loopjudge.system import git

_CLOCK_SECONDS = 60
_SET_UP = ("bober.config.json", ".claude/agents/bober-evaluator.md")


class Change(NamedTuple):
    baseline: Baseline
    since: str
    """The baseline, in words."""
    settings: Settings
    generated: list[str]
    paths_before: Collection[str]
    is_empty: bool


def commit_before(root: Path, target: Target) -> str | None:
    """Generators commit while they work, so a sprint begins at the last commit before its start."""
    stated = [(target.contract.started_at, target.path), (target.contract.created_at, target.path)]
    if target.plan_path:
        stated.append((read_plan(target.plan_path).created_at, target.plan_path))
    for began, path in stated:
        # Agents guess these times. One from after its file was saved would hide the sprint's work.
        if began and began.timestamp() <= path.stat().st_mtime + _CLOCK_SECONDS:
            before = f"--before={began.isoformat()}"
            return git.ask(root, "rev-list", "-1", before, "HEAD", "--") or None
    return None


def read_change(root: Path, target: Target) -> Change | None:
    """None without a baseline. A run that is open now is not about a sprint that is done."""
    run = Journal.read(Paths(root)).run
    started = run.baseline if run.holds_agent and not target.contract.is_done else None
    commit = "" if started else commit_before(root, target)
    if commit is None:
        return None
    today = list_files(root, run.generated, may_cache=False)
    if (baseline := started or _at(root, commit, today, run.generated)) is None:
        return None
    with open_past(root, baseline, today) as past:
        if past is None:
            return None
        no_work = {*build_products(root, past.files), *_SET_UP}
        changed = set(differing(past.files, today)) - no_work
    since = "`loopjudge start`" if started else f"{commit:.8}, the last commit before the sprint"
    settings = (started and run.settings) or read_config(root).settings
    return Change(baseline, since, settings, run.generated, past.files, not changed)


def build_products(root: Path, paths_before: Collection[str]) -> list[str]:
    """What the strategies, now or in an earlier evaluation, have left where git sees it."""
    untracked = git.Question(root, "ls-files", "-z", "--others", "--exclude-standard").records()
    new = (path for path in untracked or () if path not in paths_before)
    return [path for path in new if looks_like_output(path) and not is_protected_by_default(path)]


def _at(root: Path, commit: str, today: Files, generated: list[str]) -> Baseline | None:
    if (past := at_commit(root, commit, today, generated)) is None:
        return None
    untested = Observation(code=digest(past.files), generated=generated)
    return Baseline(source="head", key=commit, file_count=len(past.files), seen=untested)
