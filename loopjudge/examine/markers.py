"""Markers in the sandbox's files: which statements run, and which tests reach each function."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.examine.gaps import Marked
from loopjudge.languages.edits import (
    Alterations,
    Marker,
    load_markers,
    tag_of,
    with_alterations,
)
from loopjudge.languages.language import COPY
from loopjudge.languages.models import Source, Statement
from loopjudge.languages.names import editing_for
from loopjudge.project.edits import Edits
from loopjudge.sandbox.runs import Sandbox

# This many unchanged files are marked too, to see that the tests use the sandbox's source at all.
_WITNESSES = 25
_REACHES_OUT = re.compile(rb"https?://|localhost|socket|subprocess|child_process|docker|os/exec")


class Altering:
    """The alterations for one run, file by file."""

    def __init__(self, code: CodeChange, sandbox: Sandbox) -> None:
        self._code, self._sandbox = code, sandbox
        self._files: dict[str, Alterations] = {}

    def of(self, path: str) -> Alterations:
        return self._files.setdefault(path, Alterations())

    def name_the_tests(self, path: str) -> None:
        """Each test of the file says that it is running, and its set-up that none is."""
        source, markers = self._code.parsed(path), self.of(path).markers
        markers += [Marker(first, "", "enter") for first in source.set_ups]
        for located in outermost_tests(source):
            if located.test.first:
                markers.append(Marker(located.test.first, name_in_traces(located), "enter"))

    def edits(self, kept: Mapping[str, Sequence[int]]) -> Edits:
        """`kept` has the files in which only the tests at these offsets are to run."""
        code, folder = self._code, self._sandbox.marker_folder
        sources = {path: code.unparsed(path) for path in kept}
        sources |= {
            path: code.parsed(path) for path in self._files if self.of(path) != Alterations()
        }
        return code.changes.replacing(
            {
                path: with_alterations(source, self.of(path), folder, kept.get(path))
                for path, source in sources.items()
            }
        )


def outermost_tests(source: Source) -> list[Located]:
    """A subtest counts as part of the test that holds it."""
    tests: list[Located] = []
    for test in source.tests:
        if not tests or test.start >= tests[-1].test.end:
            tests.append(Located(source.path, test))
    return tests


def tests_in(sources: Iterable[Source]) -> list[Located]:
    return [test for source in sources for test in outermost_tests(source)]


def name_in_traces(located: Located) -> str:
    if editing_for(located.path).enter_call is None:
        return located.test.name
    return f"{tag_of(located.path)}_{located.test.start}"


class Markers:
    def __init__(self, code: CodeChange, sandbox: Sandbox, wanted: set[Marked]) -> None:
        self._code, self._sandbox = code, sandbox
        self._sources: dict[str, Source] = {}
        self._names: dict[str, dict[Statement, str]] = {}
        self._count = 0
        self._made: set[str] = set()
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
        return "tests" in self._made and not reaches_out

    def was_a_file_loaded(self) -> bool:
        return any(f"loaded-{tag_of(path)}" in self._made for path in self._sources)

    def altering(self, trace: "Trace | None") -> Altering:
        altering = Altering(self._code, self._sandbox)
        for path, names in self._names.items():
            altering.of(path).markers += [Marker(*named) for named in names.items()]
        if trace:
            trace.add_to(altering)
        for source in self._test_files:
            altering.of(source.path).markers += load_markers(source, "tests")
        return altering

    def collect(self) -> set[Marked]:
        """The statements that the latest run reached."""
        self._made = self._sandbox.marked()
        return {
            (path, statement)
            for path, names in self._names.items()
            for statement, name in names.items()
            if name in self._made
        }

    def _add_each_function(self, source: Source) -> None:
        for function in source.functions:
            for statement in function.statements[:1]:
                self.add(source, statement)


class Trace:
    """Each test says that it is running, and each function marks itself once for each test."""

    def __init__(self, functions: list[ChangedFunction], test_files: list[Source]) -> None:
        self._functions, self._test_files = functions, test_files

    def add_to(self, altering: Altering) -> None:
        for number, changed in enumerate(self._functions):
            path, first = changed.entry
            altering.of(path).markers.append(Marker(first, f"f{number}", "trace"))
        for source in self._test_files:
            altering.name_the_tests(source.path)

    def has_reached(self, changed: ChangedFunction, test: str, marked: set[str]) -> bool:
        return f"f{self._functions.index(changed)}-{test}" in marked

    def tests_by_function(self, marked: set[str]) -> dict[Marked, set[Located | None]]:
        """By each function's first statement. None stands for a call outside any known test."""
        tests: dict[str, Located | None] = {}
        for located in tests_in(self._test_files):
            name = name_in_traces(located)
            tests[name] = None if name in tests else located
        found: dict[Marked, set[Located | None]] = {}
        for name in marked:
            if (traced := re.fullmatch(r"f(\d+)-(.*)", name)) and COPY not in traced[2]:
                changed = self._functions[int(traced[1])]
                found.setdefault(changed.entry, set()).add(tests.get(traced[2]))
        return found
