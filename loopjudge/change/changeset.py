"""The files that differ from the baseline, and the lines that differ in them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from loopjudge.change.archive import BaselineFiles, open_past, read_now
from loopjudge.change.baseline import Baseline
from loopjudge.change.hidden import find_hidden, protection_of
from loopjudge.change.lines import Hunk, match_lines, split_lines
from loopjudge.checks.command import commands_of
from loopjudge.config.loop import Settings
from loopjudge.project.classify.protected import Protection
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.listing import Files, differing
from loopjudge.system.files import MAX_DOCUMENT_BYTES


class ChangeSet:
    def __init__(
        self, root: Path, settings: Settings, baseline: Baseline, past: BaselineFiles, today: Files
    ) -> None:
        self.root, self.past, self.today = root, past, today
        self._settings, self._baseline = settings, baseline
        self.paths = differing(past.files, today)
        self.suites: list[str] = []
        """The checks besides `test` whose scripts and settings are protected."""

    @property
    def test_command(self) -> str:
        return commands_of(self._settings, self.suites)

    @cached_property
    def protection(self) -> Protection:
        return protection_of(
            self.root, self._settings, self.suites, self.past.files, self.past.read
        )

    @cached_property
    def hidden(self) -> list[str]:
        """New protected files that are not among `paths`, because git ignores them."""
        return find_hidden(self.root, self._baseline, self.protection, self.past, self.today)

    def add_suites(self, names: Iterable[str]) -> None:
        if new := [name for name in names if name not in self.suites]:
            self.suites = self.suites + new
            vars(self).pop("protection", None)
            vars(self).pop("hidden", None)

    def old(self, path: str) -> bytes | None:
        """Empty for a new file, and None for one that was not kept or is large."""
        return self.past.read(path) if path in self.past.files else b""

    def new(self, path: str, limit_bytes: int = MAX_DOCUMENT_BYTES) -> bytes | None:
        """Empty for a removed file, and None for one that cannot be read within the limit."""
        return read_now(self.root, path, limit_bytes) if path in self.today else b""

    def hunks(self, path: str, limit_bytes: int = MAX_DOCUMENT_BYTES) -> list[Hunk] | None:
        """The ranges of lines that differ. None unless both versions are at hand, and are text."""
        old, new = self.old(path), self.new(path, limit_bytes)
        if old is None or new is None or b"\0" in old or b"\0" in new:
            return None
        return match_lines(split_lines(old), split_lines(new))

    def replacing(self, contents: dict[str, bytes]) -> Edits:
        """The edits that give some of today's files another content."""
        return {path: Version(self.today[path][:6], content) for path, content in contents.items()}

    def undoing(self, paths: list[str]) -> Edits | None:
        """The edits that put these files back as they were. None if one was not kept."""
        edits: Edits = dict.fromkeys(paths)
        for path in self.past.files.keys() & edits.keys():
            if (version := self.past.version(path)) is None:
                return None
            edits[path] = version
        return edits


@contextmanager
def open_changes(
    root: Path, settings: Settings, baseline: Baseline, today: Files
) -> Iterator[ChangeSet | None]:
    """None if the baseline's files are lost."""
    with open_past(root, baseline, today) as past:
        yield ChangeSet(root, settings, baseline, past, today) if past else None
