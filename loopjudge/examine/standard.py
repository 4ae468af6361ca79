"""The project's own standard: new code must be tested where the code around it is."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from loopjudge.change.code import CodeChange
from loopjudge.examine.gaps import Marked
from loopjudge.languages.models import Source

# A sample of a large folder says enough, and each file in it must be parsed and marked.
_MAX_FILES = 25


class Standard:
    def __init__(self, code: CodeChange) -> None:
        self._code = code
        self._new = {
            (each.source.path, each.function.start) for each in code.functions if not each.was
        }
        self._neighbours: dict[str, list[tuple[Source, Marked]]] = {}

    def neighbours(self, path: str) -> list[tuple[Source, Marked]]:
        """The first statement of each of the baseline's functions, in the nearest place with any.

        That is the file, then its folder, then each parent.
        """
        if own := list(self._entries(self._code.new[path])):
            return own
        language, folder = self._code.new[path].language, path
        while folder:
            folder = posixpath.dirname(folder)
            if entries := self._in_folder(language, folder):
                return entries
        return []

    def expects_tests(self, path: str, ran: set[Marked]) -> bool:
        """A project's first code in a language has nothing to go by, and is held to tests."""
        entries = [entry for _, entry in self.neighbours(path)]
        return not entries or 2 * len(ran.intersection(entries)) > len(entries)

    def _in_folder(self, language: str, folder: str) -> list[tuple[Source, Marked]]:
        key = f"{language} {folder}"
        if key not in self._neighbours:
            files = (
                list(self._entries(source)) for source in self._code.sources_in(language, folder)
            )
            sample = islice(filter(None, files), _MAX_FILES)
            self._neighbours[key] = [entry for entries in sample for entry in entries]
        return self._neighbours[key]

    def _entries(self, source: Source) -> Iterator[tuple[Source, Marked]]:
        """A `main` or a repr counts only in a file that has nothing else, such as a script."""
        old = [
            function
            for function in source.functions
            if function.statements and (source.path, function.start) not in self._new
        ]
        for function in [function for function in old if not function.is_incidental] or old:
            yield source, (source.path, function.statements[0])
