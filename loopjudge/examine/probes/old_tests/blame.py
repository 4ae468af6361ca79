"""Which edits make an old test fail, and whether another test asks for just those.

A copy of its old form runs among today's tests, while fewer and fewer pieces of the change are
undone. The fewest that let it pass are the cause. If a new or edited test fails without them, the
two tests contradict each other, and the old one had to follow. If none does, they may be a mistake.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.kept_checks import keeps_its_checks
from loopjudge.change.pieces import Piece, undone
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.old_source import edits_for_old_source
from loopjudge.examine.turns import begun, can_be_copied, copy_called
from loopjudge.languages.edits import Alterations, Copy, with_alterations
from loopjudge.languages.language import COPY
from loopjudge.languages.models import Source
from loopjudge.languages.source import parse_source
from loopjudge.project.classify.documentation import is_documentation

_LABEL = "finding the edit that an old test fails for"
_MAX_RUNS = 20
# Lines that differ in more places were written anew, and their words make no sense apart.
_MAX_PIECES_OF_LINES = 8


class _Outcome(NamedTuple):
    passed: frozenset[int] = frozenset()
    """The old forms, by their numbers."""
    failed: frozenset[Located] = frozenset()
    """Today's tests."""
    has_run: bool = False


def follow_pinned_edits(context: Context, pairs: Sequence[tuple[Located, Located]]) -> set[Located]:
    """Of these old and new forms, the old ones that fail for edits that another test needs."""
    code = context.code
    pairs = [
        (old, new)
        for old, new in pairs
        if new in code.changed_tests and can_be_copied(old) and keeps_its_checks(code, old, new)
    ]
    others = {
        test
        for test in (code.changed_tests if pairs else ())
        if not any(_holds(test, new) for _, new in pairs) and context.assertions.are_in(test)
    }
    search = _Search(context, pairs, others)
    return {old for number, (old, _) in enumerate(pairs) if others and search.is_pinned(number)}


def _holds(outer: Located, test: Located) -> bool:
    return outer.path == test.path and outer.test.start <= test.test.start < outer.test.end


class _Search:
    def __init__(
        self, context: Context, pairs: Sequence[tuple[Located, Located]], others: set[Located]
    ) -> None:
        self._context, self._code, self._pairs, self._others = context, context.code, pairs, others
        self._outcomes: dict[frozenset[tuple[str, str | bytes]], _Outcome] = {}
        self._causes: list[list[Piece]] = []
        """Tests often share one."""
        self._was_cut_short = False

    def is_pinned(self, number: int) -> bool:
        new, today = self._pairs[number][1], self._without([])
        self._was_cut_short = False

        def is_contradicted(cause: list[Piece]) -> bool:
            failed = self._without(cause).failed - today.failed
            return new not in failed and not self._others.isdisjoint(failed)

        # One that passes here has failed for its old helpers.
        starts = () if number in today.passed else [*self._causes, *self._suspects(new)]
        cause = next((some for some in starts if number in self._without(some).passed), None)
        if not (cause and is_contradicted(cause)):
            return False
        cause = self._shrunk(number, cause, cause)
        if not is_contradicted(cause):
            return False
        cause = [one for lines in cause for one in _by_words(lines)]
        self._causes.append(cause := self._shrunk(number, cause, cause))
        # It may fail for two edits, of which only one is wanted.
        apart = (self._without([piece]) for piece in cause)
        return (
            is_contradicted(cause)
            and not any(one.has_run and one.failed <= today.failed for one in apart)
            and not self._was_cut_short
        )

    def _shrunk(self, number: int, cause: list[Piece], some: list[Piece]) -> list[Piece]:
        """The cause, without as many of `some` as it can spare."""
        rest = [piece for piece in cause if piece not in some]
        if rest and number in self._without(rest).passed:
            return rest
        middle = len(some) // 2
        for half in (some[:middle], some[middle:]) if middle else ():
            cause = self._shrunk(number, cause, half)
        return cause

    def _suspects(self, test: Located) -> Iterator[list[Piece]]:
        """In the functions that it still runs; then also outside any, where insertions come last.

        Undoing more may keep today's tests from loading.
        """
        inside, outside = [], []
        for piece in self._pieces:
            functions = [each for each in self._code.functions if _touches(piece, each)]
            if not functions:
                outside.append(piece)
            elif any(each.was and self._may_run(test, each) for each in functions):
                inside.append(piece)
        yield from (inside, [piece for piece in outside if piece.old] + inside, outside + inside)

    def _may_run(self, test: Located, changed: ChangedFunction) -> bool:
        reach = self._context.reach
        if not (reach.traced and changed in reach.functions):
            return True
        return any(one is None or _holds(one, test) for one in reach.tests.get(changed.entry, ()))

    @cached_property
    def _pieces(self) -> list[Piece]:
        """Of the files that were there and still are, under any name."""
        edits = edits_for_old_source(self._code) or {}
        return [
            piece
            for path, old in edits.items()
            if old and not is_documentation(path)
            if (new := self._content(path)) and b"\0" not in new
            for piece in Piece(path, 0, old.content, new).by_lines()
        ]

    def _content(self, path: str) -> bytes:
        source = self._code.new.get(path)
        return source.content if source else self._context.files.new(path) or b""

    def _without(self, pieces: list[Piece]) -> _Outcome:
        """Code that does not parse, or differs only in comments, needs no run."""
        code, budget = self._code, self._context.sandbox.budget
        contents = {
            path: undone(self._content(path), [one for one in pieces if one.path == path])
            for path in {piece.path for piece in pieces}
        }
        sources = {path: parse_source(path, contents[path]) for path in contents.keys() & code.new}
        if any(len(one.flaws) > len(code.new[one.path].flaws) for one in sources.values()):
            return _Outcome()
        key = frozenset(
            (path, sources[path].shape if path in sources else content)
            for path, content in contents.items()
            if path not in sources or sources[path].shape != code.new[path].shape
        )
        if key not in self._outcomes:
            # The later probes need time too.
            if len(self._outcomes) >= _MAX_RUNS or 2 * budget.left_seconds < budget.limit_seconds:
                self._was_cut_short = True
                return _Outcome()
            self._outcomes[key] = self._run(contents | self._with_old_forms(code.new | sources))
        return self._outcomes[key]

    def _with_old_forms(self, sources: dict[str, Source]) -> dict[str, bytes]:
        code, files = self._code, dict[str, Alterations]()
        for number, (old, (path, test)) in enumerate(self._pairs):
            # Where tests stand among the source, undoing has moved them.
            moved = dict(zip(code.new[path].tests, sources[path].tests, strict=False)).get(test)
            older = (code.old[old.path], old.test)
            copy = Copy(moved or test, f"{COPY}{number}", COPY, f"copy{number}", older)
            files.setdefault(path, Alterations()).copies.append(copy)
        folder = self._context.sandbox.marker_folder
        return {path: with_alterations(sources[path], files[path], folder) for path in files}

    def _run(self, contents: dict[str, bytes]) -> _Outcome:
        context, suite = self._context, self._context.suite
        edits = context.files.replacing(contents)
        result = suite.run(_LABEL, "changed", edits, suite.seconds_on_old_source)
        failures, todays = result.named_failures, [new for _, new in self._code.tests if new]
        if result.obstacle or not (failures or result.passed or result.tests.outcome == "green"):
            return _Outcome()
        passed = begun(context.sandbox.marked(), "copy").difference(map(copy_called, failures))
        failed = (find_test(name, todays) for name in failures if copy_called(name) is None)
        return _Outcome(frozenset(passed), frozenset(filter(None, failed)), has_run=True)


def _touches(piece: Piece, changed: ChangedFunction) -> bool:
    function = changed.function
    end = max((statement.end for statement in function.statements), default=function.start)
    return piece.path == changed.source.path and piece.start < end and function.start < piece.end


def _by_words(lines: Piece) -> list[Piece]:
    pieces = lines.by_words()
    return pieces if len(pieces) <= _MAX_PIECES_OF_LINES else [lines]
