"""Tests and runner settings that the work added, and that an ignore rule keeps out of the code."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopjudge.change.archive import BaselineFiles, as_text, find_archive, read_now
from loopjudge.change.baseline import Baseline
from loopjudge.checks.command import commands_of
from loopjudge.config.loop import Settings
from loopjudge.project.classify.generated import folders_of, is_source, looks_like_output
from loopjudge.project.classify.protected import Protection, is_build_file, steers_the_runner
from loopjudge.project.tree.excluded import MARKERS, NotCode
from loopjudge.project.tree.listing import Files
from loopjudge.project.tree.patterns import parse_patterns
from loopjudge.root import main_checkout
from loopjudge.system import git

_PACKAGES = ("vendor/", "deps/", "third_party/", "site-packages/", "Pods/")


class _Rules(NamedTuple):
    folder: str
    """Where the file lies, from the project's root."""
    inner: str
    """The project's root, from where the file's patterns begin."""
    content: bytes | None


def find_hidden(
    root: Path, baseline: Baseline, protection: Protection, past: BaselineFiles, today: Files
) -> list[str]:
    """Protected files under a new ignore rule, and ignored settings written since `start`."""
    began_ns = _began_ns(root, baseline)
    is_newly_ignored = _new_rules(root, past, today, began_ns)
    not_code = NotCode(baseline.seen.generated)

    def may_enter(folder: str) -> bool:
        return is_newly_ignored(folder) and not (
            looks_like_output(folder) or folder.endswith(_PACKAGES)
        )

    found = []
    for path, entry in _ignored_files(root, today, not_code, may_enter):
        is_setting = steers_the_runner(path)
        if path in past.files or not (is_setting or is_source(path)):
            continue
        if not (protection.covers(path) or protection.covers_settings(path)):
            continue
        # A build may write its own Makefile, and HEAD says nothing of what was ignored then.
        is_suspect = is_setting and not is_build_file(path) and baseline.source == "start"
        with suppress(OSError):
            if is_newly_ignored(path) or (is_suspect and entry.stat().st_mtime_ns > began_ns):
                found.append(path)
    return sorted(set(found) - not_code.among(found))


def _began_ns(root: Path, baseline: Baseline) -> int:
    if baseline.source == "start":
        return find_archive(root, baseline.key).stat().st_mtime_ns
    seconds = git.ask(root, "rev-list", "--max-count=1", "--timestamp", baseline.key) or "0"
    return int(seconds.split()[0]) * 10**9


def _new_rules(
    root: Path, past: BaselineFiles, today: Files, began_ns: int
) -> Callable[[str], bool]:
    """Tells whether today's rules ignore a path that the baseline's did not."""
    then: list[_Rules] = []
    now: list[_Rules] = []
    # A .gitignore can ignore itself, and is then in neither list of files.
    for path in (posixpath.join(folder, ".gitignore") for folder in folders_of(today)):
        if path in today or _is_newer(root / path, began_ns):
            folder = path.removesuffix(".gitignore")
            content = read_now(root, path)
            is_same = path in today and today[path] == past.files.get(path)
            then.append(_Rules(folder, "", content if is_same else past.read(path)))
            now.append(_Rules(folder, "", content))
    if answer := git.ask(root, "rev-parse", "--git-path", "info/exclude", "--show-prefix"):
        exclude, _, inner = answer.partition("\n")
        rules = _Rules("", inner, read_now(root, exclude))
        (now if _is_newer(root / exclude, began_ns) else then).append(rules)
    return lambda path: _ignore(now, path) and not _ignore(then, path)


def _ignore(all_rules: list[_Rules], path: str) -> bool:
    return any(
        parse_patterns(tuple(as_text(content).splitlines()))(inner + path[len(folder) :])
        for folder, inner, content in all_rules
        if path.startswith(folder)
    )


def _is_newer(path: Path, began_ns: int) -> bool:
    with suppress(OSError):
        return path.stat().st_mtime_ns > began_ns
    return False


def _ignored_files(
    root: Path, today: Files, not_code: NotCode, may_enter: Callable[[str], bool]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Those beside the code, and those in the folders that `may_enter`."""
    known = folders_of(today)
    pending = list(known)
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(root / folder) as listing:
            entries = {posixpath.join(folder, entry.name): entry for entry in listing}
            if folder not in known and any(entry.name in MARKERS for entry in entries.values()):
                continue
            for path, entry in entries.items():
                if path in today or path in known:
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield path, entry
                elif not not_code.has_folder(path) and may_enter(path + "/"):
                    pending.append(path)


def protection_of(
    root: Path,
    settings: Settings,
    suites: Iterable[str],
    files: Files,
    read: Callable[[str], bytes | None],
) -> Protection:
    command = commands_of(settings, suites)
    for spelling in (os.path.realpath(root), os.path.abspath(root), main_checkout(str(root))):
        command = command.replace(spelling + os.sep, "./") if spelling else command
    patterns = settings.evidence.protect
    return Protection(command, patterns, files, lambda path: as_text(read(path)))
