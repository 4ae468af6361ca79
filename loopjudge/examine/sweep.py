"""Breaking many functions in one run: each goes wrong only while certain tests are running.

A test tries one function. To try more it is copied under other names, and one copy, for which
nothing is broken, shows that it can be repeated.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.markers import Altering, name_in_traces, tests_in
from loopjudge.examine.suite import limit_seconds
from loopjudge.languages.edits import Break, Copy, Wrong
from loopjudge.sandbox.results import Result
from loopjudge.text import counted

# Copies make the run longer, and a function's likeliest tests usually settle it.
_TESTS_FOR_EACH = 3
# One long test of many functions is copied over several runs, so that each run ends.
_MAX_BYTES_COPIED = 200_000
_MAX_FAILURES_TRACED = 1000
_SUFFIX = re.compile(r"[_ ]lj(\d+)")


@dataclass(eq=False)
class Trial:
    """One way of breaking one function, and what its tests have made of that so far."""

    changed: ChangedFunction
    how: Wrong
    untried: list[Located]
    """The tests that reach it and could catch it, the likeliest first."""
    is_caught: bool = False
    has_met_a_test: bool = False
    has_survived: bool = False
    """It went wrong in a test that passed."""


class _Turn(NamedTuple):
    """A test or a copy of it, with what is broken while it runs."""

    test: Located
    trial: Trial | None
    number: int | None
    """A copy's."""


@dataclass
class Sweeper:
    context: Context
    _unrepeatable: set[Located] = field(default_factory=set)
    _is_useless: bool = False
    """The edits do not build together, or the runner does not say which test failed."""

    def sweep(self, trials: Collection[Trial]) -> bool:
        """One run. True if it told us something."""
        turns = [] if self._is_useless else list(self._plan(trials))
        if not turns:
            return False
        suite, control = self.context.suite, self.context.suite.control("near")
        functions = {turn.trial.changed.entry for turn in turns if turn.trial}
        copies = sum(turn.number is not None for turn in turns)
        result = suite.run_files(
            f"breaking {counted(len(functions), 'function')} on purpose",
            {turn.test.path for turn in turns},
            self._altering(turns),
            limit_seconds(control, 1 + copies / max(control.result.tests.executed or 0, 1)),
        )
        before = sum(len(trial.untried) for trial in trials)
        if result.ran_away or not result.obstacle:
            self._read(turns, result)
        self._is_useless = before == sum(len(trial.untried) for trial in trials)
        return not self._is_useless

    def _plan(self, trials: Collection[Trial]) -> Iterator[_Turn]:
        """Each trial gets its likeliest test before any gets a second."""
        numbers, uses, room = count(), dict[Located, int](), _MAX_BYTES_COPIED
        pairs = [(rank, trial, test) for trial in trials for rank, test in enumerate(trial.untried)]
        for rank, trial, test in sorted(pairs, key=lambda pair: pair[0]):
            can_repeat = test.test.original and test not in self._unrepeatable
            if test not in uses:
                yield _Turn(test, trial, None)
            elif can_repeat and rank < _TESTS_FOR_EACH and room > 0:
                room -= test.test.end - test.test.start
                if uses[test] == 1:
                    yield _Turn(test, None, next(numbers))
                yield _Turn(test, trial, next(numbers))
            else:
                continue
            uses[test] = uses.get(test, 0) + 1

    def _altering(self, turns: list[_Turn]) -> Altering:
        altering = Altering(self.context.code, self.context.sandbox)
        tests: dict[Trial, list[str]] = {}
        for turn in turns:
            if turn.trial:
                tests.setdefault(turn.trial, []).append(_name_of(turn))
            if turn.number is not None:
                copy = Copy(turn.test.test, f"_lj{turn.number}", _name_of(turn))
                altering.of(turn.test.path).copies.append(copy)
        for path in {turn.test.path for turn in turns}:
            altering.name_the_tests(path)
        for trial, names in tests.items():
            broken = Break(trial.changed.function, trial.how, "b", names)
            altering.of(trial.changed.source.path).breaks.append(broken)
        return altering

    def _read(self, turns: list[_Turn], result: Result) -> None:
        context, control = self.context, self.context.suite.control("near")
        by_key = {turn.test if turn.number is None else turn.number: turn for turn in turns}
        known = tests_in(map(context.code.parsed, {turn.test.path for turn in turns}))
        names = set(result.named_failures) - control.unreliable
        failed: set[Located | int | None] = set()
        for name in sorted(names)[:_MAX_FAILURES_TRACED]:
            copy = _SUFFIX.search(name)
            failed.add(int(copy[1]) if copy else find_test(name, known))
        self._unrepeatable |= {
            turn.test for key, turn in by_key.items() if key in failed and not turn.trial
        }

        # A runner may stop at its first failure, or not name the test that it belongs to.
        has_passed = not (result.ran_away or control.differs_from(result))
        all_are_named = has_passed or (bool(failed) and None not in failed and not result.ran_away)
        all_ran = has_passed or (all_are_named and (result.tests.executed or 0) >= len(turns))
        marked = context.sandbox.marked()
        wrong = {key: turn.trial for key, turn in by_key.items() if f"b-{_name_of(turn)}" in marked}
        # One of those that went wrong, in a test that did not fail, has kept the run from ending.
        suspects = {
            key: trial.changed for key, trial in wrong.items() if trial and key not in failed
        }
        if result.ran_away and len({changed.entry for changed in suspects.values()}) == 1:
            failed.update(suspects)
        for key, turn in by_key.items():
            trial = turn.trial
            if trial is None or (turn.number is not None and turn.test in self._unrepeatable):
                continue
            went_wrong = key in wrong
            if went_wrong and key in failed:
                trial.is_caught = True
            elif went_wrong and all_are_named:
                trial.has_survived = True
            elif not all_ran:
                continue
            trial.has_met_a_test = True
            trial.untried.remove(turn.test)


def _name_of(turn: _Turn) -> str:
    """What the edited code calls it."""
    name = name_in_traces(turn.test)
    return name if turn.number is None else f"{name}_lj{turn.number}"
