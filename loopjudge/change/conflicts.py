"""A merge or a rebase that has stopped at a conflict. Its files are nobody's work yet."""

import re
from contextlib import suppress
from pathlib import Path

from loopjudge.change.baseline import Baseline
from loopjudge.errors import InputError
from loopjudge.project.tree.listing import Files
from loopjudge.system import files, git

_MARKER = re.compile(r"(?m)^<{7}")


def has_conflicts(root: Path) -> bool:
    """git calls a file unmerged until it is added, so its markers say whether it is resolved."""
    entries = git.Question(root, "ls-files", "--unmerged", "-z").records() or []
    for path in {entry.partition("\t")[2] for entry in entries}:
        with suppress(InputError):
            if _MARKER.search(files.read_text(root / path) or ""):
                return True
    return False


def before_conflicts(
    root: Path, baseline: Baseline, today: Files, task_file: str | None
) -> Baseline:
    """The baseline as it was before the merge or rebase. The other side joins it like a pull."""
    # Imported here, since few prompts need them.
    from loopjudge.change.archive import at_commit
    from loopjudge.change.joining import with_files

    origin = baseline.origin
    if not (origin and origin.heads):
        return baseline
    commit = _of_rebase(root, "orig-head") or origin.heads[0]
    branch = _of_rebase(root, "head-name") or origin.branch
    before = at_commit(root, commit, today, baseline.seen.generated)
    form = ("--cached", "--name-only", "--no-renames", "--relative", "-z")
    touched = set(git.Question(root, "diff", *form, commit, "--").records() or ())
    if before is None:
        return baseline
    restored = {path: entry for path, entry in today.items() if path not in touched}
    restored |= {path: entry for path, entry in before.files.items() if path in touched}
    origin = origin.model_copy(update={"heads": [commit], "branch": branch})
    return with_files(root, baseline.model_copy(update={"origin": origin}), restored, {}, task_file)


def _of_rebase(root: Path, name: str) -> str | None:
    """What git has noted about the rebase that is under way, by either of its two methods."""
    for folder in ("rebase-merge", "rebase-apply"):
        path = git.ask(root, "rev-parse", "--git-path", f"{folder}/{name}")
        if path and (text := files.read_text(root / path)):
            return text.strip()
    return None
