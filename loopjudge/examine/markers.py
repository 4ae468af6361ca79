"""Markers in the sandbox's files: which statements run, and which tests reach each function."""

import re
from collections.abc import Iterable
from itertools import islice

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.examine.gaps import Marked
from loopjudge.languages.edits import Marker, with_load_marker, with_markers
from loopjudge.languages.models import Source, Statement
from loopjudge.project.edits import Edits
from loopjudge.sandbox.runs import Sandbox

# This many unchanged files are marked too, to see that the tests use the sandbox's source at all.
_WITNESSES = 25
_REACHES_OUT = re.compile(rb"https?://|localhost|socket|subprocess|child_process|docker|os/exec")


class Markers:
    def __init__(self, code: CodeChange, sandbox: Sandbox, wanted: set[Marked]) -> None:
        self._code, self._sandbox = code, sandbox
        self._sources: dict[str, Source] = {}
        self._names: dict[str, dict[Statement, str]] = {}
        self._count = 0
        self._test_files: list[Source] = []
        self._has_old_code = any(source.functions for source in code.old.values())
        for path, statement in wanted:
            self.add(code.new[path], statement)
        for source in list(self._sources.values()):
            self._add_each_function(source)

    def add(self, source: Source, statement: Statement) -> None:
        self._sources[source.path] = source
        self._count += 1
        self._names.setdefault(source.path, {}).setdefault(statement, f"s{self._count}")

    def unreached(self, ran: set[Marked]) -> set[str]:
        """The languages in which nothing ran. One suite may use the sandbox, and another not."""
        reached = {self._sources[path].language for path, _ in ran}
        return {source.language for source in self._sources.values()} - reached

    def add_witnesses(self, languages: set[str]) -> None:
        for language in languages:
            for source in islice(self._code.likely_tested(language), _WITNESSES):
                self._has_old_code |= source.path not in self._code.new
                self._add_each_function(source)
            if not self._has_old_code:
                self._test_files += islice(self._code.others(language, tests=True), _WITNESSES)

    def is_first_source(self) -> bool:
        """There is no older code to show it by, but the tests ran here and reach nowhere else."""
        reaches_out = any(_REACHES_OUT.search(source.content) for source in self._test_files)
        return "tests" in self._sandbox.marked() and not reaches_out

    def edits(self, trace: "Trace | None") -> Edits:
        folder = self._sandbox.marker_folder
        sources = dict(self._sources)
        markers = {
            path: [Marker(statement, name) for statement, name in names.items()]
            for path, names in self._names.items()
        }
        for source, marker in trace.markers() if trace else ():
            sources[source.path] = source
            markers.setdefault(source.path, []).append(marker)
        marked = {path: with_markers(sources[path], markers[path], folder) for path in markers}
        for source in self._test_files:
            marked[source.path] = with_load_marker(source, "tests", folder)
        return self._code.changes.replacing(marked)

    def reached(self) -> set[Marked]:
        marked = self._sandbox.marked()
        return {
            (path, statement)
            for path, names in self._names.items()
            for statement, name in names.items()
            if name in marked
        }

    def _add_each_function(self, source: Source) -> None:
        for function in source.functions:
            for statement in function.statements[:1]:
                self.add(source, statement)


class Trace:
    """Each test says that it is running, and each function marks itself once for each test."""

    def __init__(self, functions: list[ChangedFunction], test_files: Iterable[Source]) -> None:
        self._functions = functions
        self._tests = [(source, test) for source in test_files for test in source.tests]

    def markers(self) -> list[tuple[Source, Marker]]:
        entries = [
            (changed.source, Marker(changed.function.statements[0], f"f{number}", "trace"))
            for number, changed in enumerate(self._functions)
        ]
        return entries + [
            (source, Marker(test.first, str(number), "enter"))
            for number, (source, test) in enumerate(self._tests)
            if test.first
        ]

    def tests_by_function(self, marked: set[str]) -> dict[Marked, set[Located | None]]:
        """By each function's first statement. None stands for a call outside any known test."""
        found: dict[Marked, set[Located | None]] = {}
        tests = {
            str(number): Located(source.path, test)
            for number, (source, test) in enumerate(self._tests)
        }
        for name in marked:
            if traced := re.fullmatch(r"f(\d+)-(.*)", name):
                changed = self._functions[int(traced[1])]
                found.setdefault(changed.entry, set()).add(tests.get(traced[2]))
        return found
