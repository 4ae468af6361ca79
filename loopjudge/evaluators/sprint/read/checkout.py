"""The working tree's branch and changes."""

from pathlib import Path
from typing import NamedTuple

from loopjudge.system import git


class Checkout(NamedTuple):
    branch: str | None = None
    uncommitted: list[str] | None = None
    """None outside a git repository."""


def read_checkout(root: Path) -> Checkout:
    status = git.Question(root, "status", "--porcelain", "-z", "--no-renames", "-uall", ".")
    if (entries := status.records()) is None:
        return Checkout()
    prefix = git.ask(root, "rev-parse", "--show-prefix") or ""
    branch = git.ask(root, "branch", "--show-current") or "(detached HEAD)"
    return Checkout(branch, [entry[3:].removeprefix(prefix) for entry in entries])
