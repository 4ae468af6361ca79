"""As much of the code as a grader is shown."""

import re
from collections.abc import Iterable
from pathlib import Path

from loopjudge.errors import InputError
from loopjudge.project.tree.listing import digest, list_files
from loopjudge.root import FOLDER
from loopjudge.system import files, git

_ONLY_CODE = ("--", ".", ":(exclude).bober", f":(exclude){FOLDER}", ":(exclude,glob)**/.env*")
_MAX_DIFF_CHARACTERS = 100_000
_MAX_FILES_BYTES = 200_000
_MAX_OMITTED = 200


def read_code(root: Path, base: str | None, mentions: str) -> dict[str, object]:
    """The diff from `base`, the files named in `mentions` or changed, and a digest of all code."""
    code = list_files(root, may_cache=False)
    names = sorted(name for name in code if not Path(name).name.startswith(".env"))
    diff, changed = _read_changes(root, base or "HEAD")
    words = {word.rstrip(".").removeprefix("./") for word in re.findall(r"[\w./@+-]+", mentions)}
    named = [name for name in names if name in words or Path(name).name in words]
    visible = [name for name in names if "/." not in f"/{name}"]
    touched = [name for name in visible if name in changed]
    # If nothing says what the sprint touched, any file may matter.
    others = [] if base and touched else visible
    texts, omitted = _read_texts(root, dict.fromkeys(named + touched + others))
    if len(diff) > _MAX_DIFF_CHARACTERS:
        omitted.insert(0, "the end of the diff")
    return {
        "diff": diff[:_MAX_DIFF_CHARACTERS],
        "files": texts,
        "omitted": omitted[:_MAX_OMITTED],
        "digest": digest(code),
    }


def _read_changes(root: Path, base: str) -> tuple[str, set[str]]:
    diff = ("diff", "--relative", "--no-color", "--no-ext-diff", "--no-textconv", base)
    changed = git.Question(root, *diff, "--name-only", "-z", *_ONLY_CODE).records()
    new = git.Question(root, "ls-files", "-z", "--others", "--exclude-standard").records()
    return git.ask(root, *diff, *_ONLY_CODE) or "", {*(changed or ()), *(new or ())}


def _read_texts(root: Path, names: Iterable[str]) -> tuple[dict[str, str], list[str]]:
    """A link is never followed: it may lead out of the project."""
    texts, omitted, room = {}, [], _MAX_FILES_BYTES
    for name in names:
        try:
            data = None if (root / name).is_symlink() else files.read_bytes(root / name, room)
        except InputError:
            omitted.append(name)
            continue
        if data is not None and "\0" not in (text := files.decode(data)):
            texts[name] = text
            room -= len(data)
    return texts, omitted
