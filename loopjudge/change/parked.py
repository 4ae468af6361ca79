"""Work that the agent has committed and left on another branch, where no round has judged it."""

from pathlib import Path

from loopjudge.change import commits
from loopjudge.change.baseline import Baseline
from loopjudge.project.tree.listing import Files
from loopjudge.system import git


def find_parked(
    root: Path, baseline: Baseline | None, earlier: list[str], today: Files
) -> list[str]:
    """`earlier` are the commits that were parked before. Ask this as the agent's turn ends."""
    if not (baseline and baseline.origin):
        return earlier
    if made := commits.made_elsewhere(root, baseline.origin):
        # Imported here, since most turns leave no commit behind.
        from loopjudge.change.archive import open_past

        with open_past(root, baseline, today) as past:
            held = {entry[7:] for entry in (past.files if past else {}).values()}
        if any(_has_new_work(root, tip, made, held) for tip in commits.newest_of(root, made)):
            return list(dict.fromkeys(made + earlier))
    return earlier


def _has_new_work(root: Path, tip: str, made: list[str], held: set[str]) -> bool:
    """Putting the person's edits, or work that has shipped, on a branch is no new work."""
    form = ("--format=%H", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature")
    log = git.ask(root, "log", "--topo-order", *form, tip, "--not", "HEAD", "--") or ""
    commit, paths = "", set()
    for line in filter(None, log.split("\n")):
        if not line.startswith(":"):
            commit = line
            continue
        about, _, path = line.partition("\t")
        *_, old, new, status = about.split()
        is_new = old in held if status == "D" else new not in held
        # Only a file's last version counts.
        if is_new and commit in made and path not in paths:
            return True
        paths.add(path)
    return False
