"""A spare of the run inside git's own folder, where `git clean` does not reach.

Keeping it is a courtesy: where that folder cannot be written, judging goes on without.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loopjudge.errors import LoopjudgeError
from loopjudge.root import FOLDER, UNFINISHED, read_unfinished, spare_folder
from loopjudge.system import files
from loopjudge.system.lock import locked
from loopjudge.system.stamps import signature
from loopjudge.system.temporary import temporary_folder

_SETTINGS = (".gitignore", "work/.gitignore", "config.toml")
_FILES = (*_SETTINGS, "history/decision-log.jsonl")
_FOLDERS = {"history/runs": ".jsonl", "work/baselines": ".zip", "work/exams": ".zip"}
# These are the loop's own. They are brought back only if one of our checks removed them.
_INPUTS = ("reports/validation.json", "reports/analysis.json", "state/checkpoint.json")
# While this is in the loop folder, nothing has cleaned it since the spare was brought up to date.
_WITNESS = "work/spared"
_OVERLAP_BYTES = 256


def keep(root: Path) -> None:
    """Bring the spare up to date. The caller holds the project's lock."""
    spare, folder = spare_folder(root), root / FOLDER
    if spare is None:
        return
    with suppress(OSError, LoopjudgeError):
        names = _names(folder)
        for name in names:
            _update(folder / name, Path(spare, name))
        # What a clean has just removed must stay in the spare.
        if not _was_cleaned(root):
            for name in set(_names(Path(spare))).difference(names):
                files.remove(Path(spare, name))


def keep_file(root: Path, path: Path) -> None:
    if spare := spare_folder(root):
        with suppress(OSError, LoopjudgeError):
            _update(path, Path(spare, path.relative_to(root / FOLDER)))


def note_run(root: Path, journal: str | None, *, holds_agent: bool) -> None:
    """Name the journal of the run to bring back; None once removing the folder may end it."""
    spare = spare_folder(root)
    if spare is None:
        return
    with suppress(OSError, LoopjudgeError):
        if not (root / FOLDER / _WITNESS).exists() and not _was_cleaned(root):
            (root / FOLDER / _WITNESS).touch()
        if journal is None:
            files.remove(Path(spare, UNFINISHED))
        elif read_unfinished(root) != (journal, holds_agent):
            text = f"{journal}\n{'holds the agent' * holds_agent}"
            files.write_atomic(Path(spare, UNFINISHED), text, flush=False)


def restore(root: Path, *, at_least_settings: bool = False) -> None:
    """Bring back an unfinished run whose files were removed."""
    if _was_cleaned(root):
        _restore(root)
    elif at_least_settings and (spare := spare_folder(root)):
        _copy_missing(Path(spare), root / FOLDER, _SETTINGS)


@contextmanager
def surviving(root: Path) -> Iterator[None]:
    """Around a check: if it cleans the loop folder away, all that the round needs is put back."""
    folder = root / FOLDER
    names = [name for name in (*_INPUTS, *_SETTINGS) if (folder / name).is_file()]
    before = signature(folder / "work/.gitignore")
    with temporary_folder() as saved:
        for name in names:
            with suppress(LoopjudgeError):
                _copy(folder / name, saved / name)
        try:
            yield
        finally:
            if before and signature(folder / "work/.gitignore") != before:
                _copy_missing(saved, folder, names)
                _restore(root)


def _was_cleaned(root: Path) -> bool:
    unfinished = read_unfinished(root)
    names = (unfinished[0], _WITNESS) if unfinished else ()
    return not all(os.path.exists(os.path.join(root, FOLDER, name)) for name in names)


def _restore(root: Path) -> None:
    spare = spare_folder(root)
    if spare and os.path.isdir(spare):
        with locked(Path(spare, "lock")):
            _copy_missing(Path(spare), root / FOLDER, _names(Path(spare)))
            files.write_atomic(root / FOLDER / _WITNESS, "", flush=False)


def _names(folder: Path) -> list[str]:
    names = [name for name in _FILES if (folder / name).is_file()]
    for inner, suffix in _FOLDERS.items():
        with suppress(OSError):
            listing = os.listdir(folder / inner)
            names += [f"{inner}/{name}" for name in listing if name.endswith(suffix)]
    return names


def _copy_missing(source: Path, target: Path, names: Iterable[str]) -> None:
    for name in names:
        if (source / name).exists() and not os.path.lexists(target / name):
            _copy(source / name, target / name)


def _copy(source: Path, target: Path) -> None:
    """With its time, by which a report and a journal are recognised."""
    with files.writing(target):
        status = source.stat()
        files.copy_atomic(source, target)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _update(source: Path, target: Path) -> None:
    """A journal only grows, so only its new end is copied."""
    now = source.stat()
    try:
        then = target.stat()
    except FileNotFoundError:
        return _copy(source, target)
    if (now.st_size, now.st_mtime_ns) == (then.st_size, then.st_mtime_ns):
        return None
    if source.suffix == ".jsonl" and now.st_size > then.st_size:
        with open(source, "rb") as new, open(target, "r+b") as old:
            new.seek(old.seek(max(0, then.st_size - _OVERLAP_BYTES)))
            if (end := old.read()) == new.read(len(end)):
                shutil.copyfileobj(new, old)
                old.flush()
                return os.utime(target, ns=(now.st_atime_ns, now.st_mtime_ns))
    return _copy(source, target)
