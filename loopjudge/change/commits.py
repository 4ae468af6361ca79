"""Which commits are the run's own, and which came from before it or from somebody else."""

import re
from pathlib import Path
from typing import NamedTuple

from loopjudge.change.baseline import Origin
from loopjudge.change.copies import find_copies
from loopjudge.system import git

# They go into the journal, and onto a command line, which Windows limits to 32,767 characters.
_MAX_TIPS = 200
_MAX_REFLOG_ENTRIES = 5000
_ALL_TIPS = ("--branches", "--remotes", "--tags")

# How the reflog words a commit that was made in this repository. git does not translate it.
_MADE_HERE = re.compile(
    r"(?:commit|revert|am|cherry-pick(?!: fast-forward$))\b"
    r"|[^:]*\((?:pick|reword|edit|squash|fixup|continue|merge)\):"
    r"|(?:merge|pull)\b.*: Merge made by "
)
_FETCHED = re.compile(r"(?:fetch|pull)\b.*: (?i:fast-forward|storing \w+|forced-update)$")


class Arrivals(NamedTuple):
    """The commits of HEAD's history that are not the run's."""

    branch: str
    bases: list[str]
    """The newest that have no commit of the run beneath them."""
    on_top: list[tuple[str, str]]
    """Those that somebody made on top of the run's commits, oldest first, each with its parent."""


class _Commit(NamedTuple):
    id: str
    parents: list[str]


class _Reflog(NamedTuple):
    made: list[str]
    """The commits made here since the run began, newest first."""
    fetched: list[str]


def ask_for_origin(root: Path) -> git.Question:
    """Begin the one question that `parse_origin` needs, so that it runs beside other work."""
    return git.Question(root, "rev-parse", "HEAD", *_ALL_TIPS, "--symbolic-full-name", "HEAD")


def parse_origin(answer: bytes | None, now: float) -> Origin:
    """With no commit yet, git has no answer."""
    if not answer:
        return Origin(at=now)
    *commits, branch = answer.decode(errors="replace").splitlines()
    tips = list(dict.fromkeys(commits))[:_MAX_TIPS]
    return Origin(at=now, branch=branch, heads=commits[:1], tips=tips)


def origin_at(root: Path, commit: str, moment: float) -> Origin:
    """For a run that nobody saw begin. A tip that is older than the run was there before it."""
    tips = _lines(root, "rev-list", "--no-walk", f"--before=@{int(moment)}", *_ALL_TIPS)
    return Origin(at=moment, heads=[commit], tips=tips[:_MAX_TIPS])


def has_no_commit(root: Path) -> bool:
    """Outside a repository, git has no answer."""
    return git.ask(root, "rev-list", "--max-count=1", "--all") == ""


def last_commit_before(root: Path, moment: float) -> str | None:
    options = ("--max-count=1", "--first-parent", f"--before=@{int(moment)}")
    return git.ask(root, "rev-list", *options, "HEAD", "--") or None


def first_commit(root: Path) -> str | None:
    return git.ask(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or None


def is_shallow(root: Path) -> bool:
    return git.ask(root, "rev-parse", "--is-shallow-repository") == "true"


def find_arrivals(root: Path, origin: Origin, parked: list[str]) -> Arrivals | None:
    """None if HEAD's history has nothing for the baseline to gain or lose.

    `parked` are commits of earlier runs that were never judged. They count as this run's.
    """
    # A merge that is not yet committed has brought the other side's files.
    merging = git.Question(root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD")
    answer = _lines(root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
    tips = answer[:1] + (merging.answer() or b"").decode().split()
    if len(answer) != 2 or set(tips) <= set(origin.heads):
        return None
    branch = answer[1]
    recent = _commits(root, tips, without=origin.heads if parked else origin.heads + origin.tips)
    if recent is None:
        return None
    own = _own_commits(root, tips, recent, origin, parked) if recent else set()

    holds_work: set[str] = set()
    beneath, on_top = list(tips), []
    for commit in recent:
        if commit.id not in own and holds_work.isdisjoint(commit.parents):
            continue
        holds_work.add(commit.id)
        beneath += commit.parents
        # A merge adds nothing of its own, and each of its sides is looked at by itself.
        if commit.id not in own and len(commit.parents) == 1 and commit.id not in origin.joined:
            on_top.append((commit.parents[0], commit.id))
    bases = newest_of(root, [commit for commit in beneath if commit not in holds_work])
    if not on_top and set(bases) <= set(origin.heads):
        return None
    return Arrivals(branch, bases, on_top)


def newest_of(root: Path, commits: list[str]) -> list[str]:
    """Those that none of the others has in its history."""
    commits = list(dict.fromkeys(commits))
    if len(commits) < 2:
        return commits
    newest = _lines(root, "merge-base", "--independent", *commits)
    return [commit for commit in commits if commit in newest]


def common_ancestor(root: Path, commit: str, others: list[str]) -> str | None:
    return git.ask(root, "merge-base", commit, *others) if others else None


def blobs_put_away(root: Path, origin: Origin) -> set[str]:
    """The versions of files that the run has left in the stash, or on another branch."""
    options = ("-m", "--raw", "--no-abbrev", "--no-renames", "--format=", "--ignore-missing")
    lines = _lines(root, "log", *options, "--all", "--not", "HEAD", *origin.tips, "--")
    return {line.split()[3] for line in lines if line.startswith(":")}


def made_elsewhere(root: Path, origin: Origin) -> list[str]:
    """The commits that the run has made, and that a branch or tag reaches but HEAD does not."""
    earlier = ("HEAD", *origin.heads, *origin.tips)
    stray = set(_lines(root, "rev-list", "--ignore-missing", *_ALL_TIPS, "--not", *earlier, "--"))
    made = _read_reflog(root, origin.at).made if stray else []
    return [commit for commit in made if commit in stray][:_MAX_TIPS]


def not_in_head(root: Path, commits: list[str]) -> list[str]:
    if not commits:
        return []
    outside = set(_lines(root, "rev-list", "--ignore-missing", *commits, "--not", "HEAD", "--"))
    return [commit for commit in commits if commit in outside][:_MAX_TIPS]


def _own_commits(
    root: Path, tips: list[str], recent: list[_Commit], origin: Origin, parked: list[str]
) -> set[str]:
    """A commit is the run's unless git shows that it was fetched, and never made here."""
    reflog = _read_reflog(root, origin.at)
    never_fetched = _commits(root, tips, without=[*origin.heads, *origin.tips, *reflog.fetched])
    own = {commit.id for commit in (recent if never_fetched is None else never_fetched)}
    made = [*reflog.made, *parked]
    own.update(made)
    in_history = {commit.id for commit in recent}
    sent_away = [commit for commit in made if commit not in in_history][:_MAX_TIPS]
    others = [commit.id for commit in recent if commit.id not in own][-_MAX_TIPS:]
    return own | find_copies(root, sent_away, others)


def _read_reflog(root: Path, began: float) -> _Reflog:
    options = ("--walk-reflogs", "--all", f"--max-count={_MAX_REFLOG_ENTRIES}", "--date=unix")
    made: list[str] = []
    fetched: dict[str, str] = {}
    for line in _lines(root, "log", *options, "--no-show-signature", "--format=%H %gD %gs"):
        entry = re.fullmatch(r"(\w+) (\S+)@\{(\d+)\} (.*)", line)
        if entry is None:
            continue
        commit, ref, seconds, action = entry.groups()
        if _MADE_HERE.match(action):
            if int(seconds) >= int(began):
                made.append(commit)
        elif _FETCHED.match(action):
            fetched.setdefault(ref, commit)
    tips = list(dict.fromkeys(fetched.values()))[:_MAX_TIPS]
    # A pull from a URL moves no ref of its own. With no reflog, this might be the run's own work.
    return _Reflog(list(dict.fromkeys(made)), [*tips, "FETCH_HEAD"] if made else tips)


def _commits(root: Path, tips: list[str], without: list[str]) -> list[_Commit] | None:
    """Parents come before their children. A tip that `git gc` has dropped since is ignored."""
    options = ("--topo-order", "--reverse", "--ignore-missing", "--format=%H %P")
    answer = git.ask(root, "rev-list", *options, *tips, "--not", *without, "--")
    if answer is None:
        return None
    rows = (line.split() for line in answer.splitlines() if not line.startswith("commit "))
    return [_Commit(commit, parents) for commit, *parents in rows]


def _lines(root: Path, *arguments: str) -> list[str]:
    return (git.ask(root, *arguments) or "").splitlines()
