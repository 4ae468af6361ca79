"""Breaking many functions in one run: each goes wrong only while certain tests are running.

A test tries one function. To try more it is copied under other names, and one copy, for which
nothing is broken, shows that it can be repeated.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count

from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.gaps import Marked
from loopjudge.examine.markers import Altering, tests_in
from loopjudge.examine.suite import limit_seconds
from loopjudge.examine.turns import (
    TESTS_FOR_EACH,
    Outcome,
    Turn,
    Way,
    add_turns,
    can_be_copied,
    copy_called,
)
from loopjudge.sandbox.results import Result
from loopjudge.text import counted

# One long test of many functions is copied over several runs, so that each run ends.
_MAX_BYTES_COPIED = 200_000
_MAX_FAILURES_TRACED = 1000
_MAX_FATAL = 3


@dataclass(eq=False)
class Trial:
    """One way of breaking one function, and what its tests have made of that so far."""

    way: Way
    untried: list[Located]
    """The tests that reach it and could catch it, the likeliest first."""
    is_caught: bool = False
    has_met_a_test: bool = False
    has_survived: bool = False
    """It went wrong in a test that passed."""

    def meet(self, test: Located, outcome: Outcome) -> None:
        self.is_caught |= outcome == "caught"
        self.has_survived |= outcome == "survived"
        self.has_met_a_test = True
        self.untried.remove(test)


@dataclass
class Sweeper:
    context: Context
    _unrepeatable: set[Located] = field(default_factory=set)
    _fatal: set[Marked] = field(default_factory=set)
    """Functions that seem to end the whole run when they are broken."""
    _is_useless: bool = False
    """The edits do not build together, or the runner does not say which test failed."""

    def sweep(self, trials: Collection[Trial]) -> bool:
        """One run. True if it told us something."""
        trials = [trial for trial in trials if trial.way.changed.entry not in self._fatal]
        turns = [] if self._is_useless else list(self._plan(trials))
        if not turns:
            return False
        suite, control = self.context.suite, self.context.suite.control("near")
        functions = {turn.way.changed.entry for turn in turns if turn.way}
        copies = sum(turn.number is not None for turn in turns)
        result = suite.run_files(
            f"breaking {counted(len(functions), 'function')} on purpose",
            {turn.test.path for turn in turns},
            self._altering(turns),
            limit_seconds(control, 1 + copies / max(control.result.tests.executed or 0, 1)),
        )
        outcomes = list(self._read(turns, result)) if result.ran_away or not result.obstacle else []
        by_way = {trial.way.key: trial for trial in trials}
        for way, test, outcome in outcomes:
            by_way[way.key].meet(test, outcome)
        was_cut_short = result.ran_away or bool(result.tests.load_errors)
        self._is_useless = not (outcomes or (was_cut_short and self._leave_out_the_last(turns)))
        return not self._is_useless

    def _leave_out_the_last(self, turns: list[Turn]) -> bool:
        """The function that went wrong last. That is a guess, so it is not taken for caught."""
        sandbox, marked = self.context.sandbox, self.context.sandbox.marked()
        wrong = {turn.marker: turn.way for turn in turns if turn.way and turn.went_wrong(marked)}
        if not wrong or len(self._fatal) >= _MAX_FATAL:
            return False
        self._fatal.add(wrong[max(wrong, key=sandbox.marked_at)].changed.entry)
        return True

    def _plan(self, trials: Collection[Trial]) -> Iterator[Turn]:
        """Each trial gets its likeliest test before any gets a second."""
        numbers, uses, room = count(), dict[Located, int](), _MAX_BYTES_COPIED
        pairs = [(rank, trial, test) for trial in trials for rank, test in enumerate(trial.untried)]
        for rank, trial, test in sorted(pairs, key=lambda pair: pair[0]):
            can_repeat = can_be_copied(test) and test not in self._unrepeatable
            if test not in uses:
                yield Turn(test, trial.way, None)
            elif can_repeat and rank < TESTS_FOR_EACH and room > 0:
                room -= test.test.end - test.test.start
                if uses[test] == 1:
                    yield Turn(test, "sound", next(numbers))
                yield Turn(test, trial.way, next(numbers))
            else:
                continue
            uses[test] = uses.get(test, 0) + 1

    def _altering(self, turns: list[Turn]) -> Altering:
        altering = Altering(self.context.code, self.context.sandbox)
        add_turns(altering, turns)
        for path in {turn.test.path for turn in turns}:
            altering.name_the_tests(path)
        return altering

    def _read(self, turns: list[Turn], result: Result) -> Iterator[tuple[Way, Located, Outcome]]:
        context, control = self.context, self.context.suite.control("near")
        by_key = {turn.test if turn.number is None else turn.number: turn for turn in turns}
        known = tests_in(map(context.code.parsed, {turn.test.path for turn in turns}))
        names = set(result.named_failures) - control.unreliable
        failed: set[Located | int | None] = set()
        for name in sorted(names)[:_MAX_FAILURES_TRACED]:
            number = copy_called(name)
            failed.add(find_test(name, known) if number is None else number)
        self._unrepeatable |= {
            turn.test for key, turn in by_key.items() if key in failed and not turn.way
        }

        # A runner may stop at its first failure, or not name the test that it belongs to.
        has_passed = not (result.ran_away or control.differs_from(result))
        all_are_named = has_passed or (bool(failed) and None not in failed and not result.ran_away)
        all_ran = has_passed or (all_are_named and (result.tests.executed or 0) >= len(turns))
        marked = context.sandbox.marked()
        wrong = {key: turn.way for key, turn in by_key.items() if turn.went_wrong(marked)}
        # One of those that went wrong, in a test that did not fail, has kept the run from ending.
        suspects = {key: way.changed for key, way in wrong.items() if way and key not in failed}
        if result.ran_away and len({changed.entry for changed in suspects.values()}) == 1:
            failed.update(suspects)
        for key, (test, way, number) in by_key.items():
            if not isinstance(way, Way) or (number is not None and test in self._unrepeatable):
                continue
            if key in wrong and key in failed:
                yield way, test, "caught"
            elif key in wrong and all_are_named:
                yield way, test, "survived"
            elif all_ran:
                yield way, test, "had no effect"
