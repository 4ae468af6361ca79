"""Whether a reviewer's verdict is about today's code: by the files' times, and by git's history."""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from loopjudge.errors import InputError
from loopjudge.project.classify.generated import is_source, looks_like_output
from loopjudge.project.tree.listing import list_files
from loopjudge.system import git

# A copy writes the files in any order.
_COPY_SECONDS = 2
# So does a checkout, which takes longer.
_CHECKOUT_SECONDS = 60
# Templates, styles and queries, and what builds, configures and deploys the application.
_OTHER_CODE = re.compile(
    r"\.(?:html?|jinja2?|j2|ejs|erb|hbs|astro|s?css|sql|prisma|graphql|tf|ya?ml|toml|conf|ini)$"
    r"|(?:^|/)(?:Dockerfile[^/]*|package\.json|requirements[^/]*\.txt|go\.mod|Gemfile|pom\.xml)$"
)


def require_current(root: Path, name: str, others: Collection[str] = ()) -> None:
    """Raise InputError if the code, or one of `others`, has changed since the file was written."""
    code = [*filter(_is_reviewed, list_files(root, may_cache=False)), *others]
    changed, path = _newest(root, code)
    written = (root / name).stat().st_mtime
    if written < changed - _COPY_SECONDS:
        raise _older(name, path)
    if written < changed + _CHECKOUT_SECONDS and (later := _committed_since(root, name, others)):
        raise _older(name, later)


def _older(name: str, path: str) -> InputError:
    return InputError(
        f"{name} is older than {path}, so it is about earlier work. "
        "Have its reviewer write it again"
    )


def _newest(root: Path, paths: Collection[str]) -> tuple[float, str]:
    times = []
    for path in paths:
        with suppress(OSError):
            times.append((os.lstat(root / path).st_mtime, path))
    # No review could ever be newer than a file that a wrong clock has dated ahead.
    now = time.time()
    return max((dated for dated in times if dated[0] <= now), default=(0, ""))


def _committed_since(root: Path, name: str, others: Collection[str]) -> str | None:
    """A clone or a pull gives files the time of their arrival, so the commits must tell."""
    last = git.ask(root, "log", "-1", "--format=%H %P", "--", name)
    is_written_here = git.ask(root, "diff-index", "--name-only", "HEAD", "--", name)
    if not last or is_written_here:
        return None
    commit, *parents = last.split()
    if not parents and git.ask(root, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError(
            f"this clone is too shallow to show whether {name} is older than the code. "
            "Run `git fetch --unshallow`, or have its reviewer write it again"
        )
    # A reviewer may write the same bytes again, which no commit shows. Beside a commit that was
    # made here, the files' times show it.
    made_here = (git.ask(root, "log", "-g", "--format=%H", "--grep-reflog=^commit") or "").split()
    changed = git.Question(root, "diff", "-z", "--name-only", "--relative", commit, "HEAD", "--")
    for path in changed.records() or ():
        if _is_reviewed(path) or path in others:
            edit = git.ask(root, "--literal-pathspecs", "log", "-1", "--format=%H", "--", path)
            if edit not in made_here:
                return path
    return None


def _is_reviewed(path: str) -> bool:
    """Not every file: the application writes data while it is checked, and the harness notes."""
    is_code = is_source(path) or bool(_OTHER_CODE.search(path))
    return is_code and not looks_like_output(path) and not path.startswith("specs/")
