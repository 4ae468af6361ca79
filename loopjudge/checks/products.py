"""Which files the checks make. A file that git tracks is code, unless each run writes over it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from loopjudge.checks.command import find_reports
from loopjudge.config.loop import Settings
from loopjudge.project.classify.generated import (
    covered_by,
    is_source,
    looks_like_output,
    made_by_run,
)
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.project.tree.listing import Files, differing, list_files
from loopjudge.project.tree.patterns import parse_patterns
from loopjudge.system import git
from loopjudge.system.stamps import signature
from loopjudge.text import printable


class Products:
    def __init__(self, root: Path, settings: Settings, generated: Sequence[str]) -> None:
        """An entry of `generated` that now covers a tracked file gives way to narrower ones."""
        self._root, self._evidence = root, settings.evidence
        covering = covered_by(generated, self._tracked) if generated else {}
        self._reinstated = {path: signature(root / path) for path in covering}
        dropped = {entry for entries in covering.values() for entry in entries}
        self.entries = set(generated) - dropped
        if dropped:
            files = list_files(root, self.entries).keys()
            untracked = covered_by(dropped, files - self._tracked).keys()
            self._add(made_by_run(files - untracked, untracked, is_rerun=True))

    def learn(
        self,
        before: Files,
        after: Files,
        changed_last_time: list[str],
        *,
        is_rerun: bool,
        failed: bool,
    ) -> bool:
        """Add what this run created, and the output of earlier runs that it wrote over."""
        # A run that failed may not have got as far as writing its reports.
        made = [
            path
            for path, stamp in self._reinstated.items()
            if not (is_source(path) or self._is_protected(path))
            if signature(self._root / path) != stamp or (failed and looks_like_output(path))
        ]
        if changed := differing(before, after):
            again = set(changed_last_time).intersection(changed)
            reports = find_reports(self._root, self._evidence.junit)
            new = [path for path in changed if path not in before]
            # A file that was missing, and has been written anew, is still what it was.
            known = (
                self._tracked.union(git.committed_files(self._root, "HEAD") or ()) if new else ()
            )
            new = [path for path in new if path not in known]
            made += made_by_run({*before, *known}, new, is_rerun=is_rerun)
            made += [
                path
                for path in set(changed).difference(new)
                if path in reports or self._is_output(path, is_again=path in again)
            ]
        return self._add(made)

    def _is_output(self, path: str, *, is_again: bool) -> bool:
        if is_again and path in self._reinstated:
            return True
        is_stray = is_again and path not in self._tracked and self._has_commit
        if is_stray and not is_source(path):
            return True
        # A fixture can look like output, so it must be seen to change twice.
        return (is_again or not self._is_protected(path)) and looks_like_output(path)

    def _is_protected(self, path: str) -> bool:
        chosen = parse_patterns(tuple(self._evidence.protect))(path)
        return is_protected_by_default(path) if chosen is None else chosen

    def _add(self, entries: list[str]) -> bool:
        # The journal cannot hold a name that is not UTF-8, so such a file counts as code.
        self.entries.update(entry for entry in entries if entry == printable(entry))
        return bool(entries)

    @cached_property
    def _has_commit(self) -> bool:
        return git.head(self._root) is not None

    @cached_property
    def _tracked(self) -> set[str]:
        return set(git.tracked_files(self._root))
