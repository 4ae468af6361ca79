"""Which edits make an old test fail, and whether other tests ask for just those.

Its original form is run while fewer and fewer pieces of the change are undone. The fewest that let
it pass are the cause. If a new or edited test fails without them, the two tests contradict each
other, and the old one had to follow. A piece that no test needs may be a mistake.
"""

from collections.abc import Iterator, Mapping, Sequence

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.kept_checks import (
    helper_keeps_its_checks,
    keeps_its_checks,
    telling_words,
    words_of_lost_cases,
)
from loopjudge.change.pieces import Piece
from loopjudge.change.tests import Located
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import OldTest
from loopjudge.examine.probes.old_tests.undoing import Undoing
from loopjudge.project.classify.protected import file_of_tests

# Lines that differ in more places were written anew, and their words make no sense apart.
_MAX_PIECES_OF_LINES = 8


def follow_pinned_edits(
    context: Context,
    original: OriginalRun,
    pairs: Sequence[tuple[Located, Located]],
    rows: Mapping[Located, OldTest],
) -> set[Located]:
    """Of these old and new forms, the old ones that fail for edits that another test needs."""
    code, files = context.code, context.files
    both = files.past.files.keys() | files.today.keys()
    helpers = [path for path in original.changed if not file_of_tests(path, both)]
    pairs = [
        (old, new)
        for old, new in pairs
        if all(lost := words_of_lost_cases(code, old, new))
        if keeps_its_checks(code, old, new, has_lost_cases=bool(lost))
        if all(helper_keeps_its_checks(code, path, old) for path in helpers)
    ]
    others = {
        test
        for test in (code.changed_tests if pairs else ())
        if not any(_holds(test, new) for _, new in pairs) and context.assertions.are_in(test)
    }
    undoing = Undoing(context, original, {old: rows[old].ids for old, _ in pairs})
    search = _Search(context, undoing, others)
    return {old for old, new in pairs if others and search.is_pinned(old, new)}


class _Search:
    def __init__(self, context: Context, undoing: Undoing, others: set[Located]) -> None:
        self._context, self._undoing, self._others = context, undoing, others
        self._causes: list[list[Piece]] = []
        """Tests often share one."""

    def is_pinned(self, old: Located, new: Located) -> bool:
        undoing, refused = self._undoing, self._undoing.runs_refused
        known = (some for some in self._causes if some == self._in_reach(new, some))
        starts = (*known, *self._suspects(new))
        cause = next((some for some in starts if some and undoing.passes(old, some)), None)
        if cause is None:
            return False
        cause = [one for lines in self._shrunk(old, cause, cause) for one in _by_words(lines)]
        cause = self._shrunk(old, cause, cause)
        if undoing.runs_refused == refused and cause not in self._causes:
            self._causes.append(cause)
        # It may fail for two edits, of which only one is wanted.
        apart = [[one for one in cause if one.is_like(piece)] for piece in cause]
        lost = words_of_lost_cases(self._context.code, old, new)
        return (
            all(undoing.failures(some) != set() for some in apart)
            and any(self._is_contradicted(new, lost, some) for some in (*apart, cause))
            and undoing.runs_refused == refused
        )

    def _is_contradicted(self, new: Located, lost: list[set[str]], cause: list[Piece]) -> bool:
        """Today's form passes with and without the change, so it fails only on nonsense.

        Each case that it has lost shares a word with both the cause and those that need it.
        """
        failed = self._undoing.failures(cause) or set()
        needing = [test for test in self._others if test in failed]
        edited = b" ".join(piece.old + b" " + piece.new for piece in cause).decode(errors="replace")
        said = " ".join(token for one in needing for token in one.test.tokens if " " not in token)
        shared = telling_words(edited) & telling_words(said)
        return bool(needing) and new not in failed and all(words & shared for words in lost)

    def _shrunk(self, old: Located, cause: list[Piece], some: list[Piece]) -> list[Piece]:
        """The cause, without as many of `some` as it can spare."""
        rest = [piece for piece in cause if piece not in some]
        if rest and self._undoing.passes(old, rest):
            return rest
        middle = len(some) // 2
        for half in (some[:middle], some[middle:]) if middle else ():
            cause = self._shrunk(old, cause, half)
        return cause

    def _suspects(self, test: Located) -> Iterator[list[Piece]]:
        """In the functions that it still runs; then also outside any, where insertions are last."""
        pieces = self._in_reach(test, self._undoing.pieces)
        inside = list(filter(self._functions_at, pieces))
        outside = [piece for piece in pieces if piece not in inside]
        yield from (inside, [piece for piece in outside if piece.old] + inside, outside + inside)

    def _in_reach(self, test: Located, pieces: list[Piece]) -> list[Piece]:
        return [
            piece
            for piece in pieces
            if not (functions := self._functions_at(piece))
            or any(each.was and self._may_run(test, each) for each in functions)
        ]

    def _functions_at(self, piece: Piece) -> list[ChangedFunction]:
        return [each for each in self._context.code.functions if _touches(piece, each)]

    def _may_run(self, test: Located, changed: ChangedFunction) -> bool:
        reach = self._context.reach
        if not (reach.traced and changed in reach.functions):
            return True
        return any(one is None or _holds(one, test) for one in reach.tests.get(changed.entry, ()))


def _holds(outer: Located, test: Located) -> bool:
    return outer.path == test.path and outer.test.start <= test.test.start < outer.test.end


def _touches(piece: Piece, changed: ChangedFunction) -> bool:
    function = changed.function
    end = max((statement.end for statement in function.statements), default=function.start)
    return piece.path == changed.source.path and piece.start < end and function.start < piece.end


def _by_words(lines: Piece) -> list[Piece]:
    pieces = lines.by_words()
    return pieces if len(pieces) <= _MAX_PIECES_OF_LINES else [lines]
