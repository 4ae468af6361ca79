"""The old tests, or today's, on today's source less some pieces of the change."""

from collections.abc import Collection, Mapping
from functools import cached_property

from loopjudge.change.pieces import Piece, undone
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.moved_source import adapted
from loopjudge.examine.old_source import edits_for_old_source
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.languages.edits import Alterations, Marker, with_alterations, with_tests_of
from loopjudge.languages.source import parse_source
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR

_MAX_RUNS = 24

# The runner's ids of the failures, and the markers that were made. None if the tests did not run.
_Outcome = tuple[set[str], set[str]] | None


class Undoing:
    def __init__(
        self, context: Context, original: OriginalRun, failing: Mapping[Located, Collection[str]]
    ) -> None:
        """Old tests will be asked about, with the ids that failed."""
        self._context, self._code, self._original = context, context.code, original
        self._failing = failing
        self._markers = {old: f"began{number}" for number, old in enumerate(failing)}
        self._outcomes: dict[tuple[bool, frozenset[tuple[str, str | bytes]]], _Outcome] = {}
        self.runs_refused = 0
        """For lack of time."""

    @cached_property
    def pieces(self) -> list[Piece]:
        """By lines, of the files that were there and still are, under any name."""
        return [
            piece
            for path, old in (edits_for_old_source(self._code) or {}).items()
            if old and not is_documentation(path)
            if (new := self._content(path)) and b"\0" not in new
            for piece in Piece(path, 0, old.content, new).by_lines()
        ]

    def passes(self, old: Located, pieces: list[Piece]) -> bool:
        """The test has run in its original form, and did not fail."""
        failed, marked = self._outcome(pieces, is_original=True) or (set(), set())
        olds = [one for one, _ in self._code.tests if one]
        has_failed = not failed.isdisjoint(self._failing[old]) or old in self._among(olds, failed)
        return self._markers[old] in marked and not has_failed

    def failures(self, pieces: list[Piece]) -> set[Located | None] | None:
        """Among today's changed files of tests. None if those did not run."""
        outcome = self._outcome(pieces, is_original=False)
        return outcome and self._among([new for _, new in self._code.tests if new], outcome[0])

    def _among(self, tests: list[Located], failed: set[str]) -> set[Located | None]:
        return {find_test(name, tests) for name in failed - self._original.unreliable}

    def _content(self, path: str) -> bytes:
        source = self._code.new.get(path)
        return source.content if source else self._context.files.new(path) or b""

    def _outcome(self, pieces: list[Piece], *, is_original: bool) -> _Outcome:
        """Code that does not parse needs no run, and nor does code that differs in comments."""
        code, budget = self._code, self._context.sandbox.budget
        contents = {
            path: undone(self._content(path), [one for one in pieces if one.path == path])
            for path in {piece.path for piece in pieces}
        }
        sources = {path: parse_source(path, contents[path]) for path in contents.keys() & code.new}
        if any(len(one.flaws) > len(code.new[one.path].flaws) for one in sources.values()):
            return None
        shapes = contents | {path: source.shape for path, source in sources.items()}
        key = (is_original, frozenset(shapes.items() - {(p, code.new[p].shape) for p in sources}))
        if key not in self._outcomes:
            # The later probes need time too.
            if len(self._outcomes) >= _MAX_RUNS or 2 * budget.left_seconds < budget.limit_seconds:
                self.runs_refused += 1
                return None
            edits = self._context.files.replacing(contents)
            edits |= self._original_form(contents) if is_original else {}
            self._outcomes[key] = self._run(edits)
        return self._outcomes[key]

    @cached_property
    def _allowances(self) -> Edits:
        return adapted(self._code.changes, self._original.edits)

    def _original_form(self, contents: dict[str, bytes]) -> Edits:
        """Each test that is asked about leaves a marker. Rust's may stand among the source."""
        code, allowances = self._code, self._allowances
        # A file that has moved stands at its old path too.
        as_undone = {self._content(path): Version(REGULAR, contents[path]) for path in contents}
        moved = {path: one and as_undone.get(one.content, one) for path, one in allowances.items()}
        edits = self._original.edits | moved
        for path in {old.path for old in self._markers}:
            source = code.old[path]
            if not code.is_test(path):
                today = parse_source(path, contents.get(path, self._content(path)))
                source = parse_source(path, with_tests_of(today, source))
            firsts = (test.first for test in source.tests)
            markers = [
                Marker(first, self._markers[Located(path, test)])
                for test, first in zip(code.old[path].tests, firsts, strict=False)
                if first and (path, test) in self._markers
            ]
            folder = self._context.sandbox.marker_folder
            edits[path] = Version(REGULAR, with_alterations(source, Alterations(markers), folder))
        return edits

    def _run(self, edits: Edits) -> _Outcome:
        suite, label = self._context.suite, "finding the edit that an old test fails for"
        result = suite.run(label, "changed", edits, suite.seconds_on_old_source)
        failures = result.named_failures
        has_passed = result.passed or result.tests.outcome == "green"
        if result.obstacle or not (failures or has_passed):
            return None
        return set(failures), self._context.sandbox.marked()
