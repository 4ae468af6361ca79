"""Breaking functions on purpose: all in one sweep, and then whatever that leaves open."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Literal

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.gaps import Marked
from loopjudge.examine.markers import Altering, name_in_traces, tests_in
from loopjudge.examine.suite import Scope, limit_seconds
from loopjudge.examine.sweep import Sweeper, Trial
from loopjudge.examine.turns import TESTS_FOR_EACH, Outcome, Way
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.edits import Break, Wrong, can_break
from loopjudge.text import counted

_MAX_FAILURES_TRACED = 200

# What became of a broken function, or why that is not known. It is "left" in a group of which
# the tests caught some, if to learn which would not alter the verdict.
Fate = Outcome | Literal["did not run", "left"] | Obstacle


def breaking(context: Context, functions: Sequence[ChangedFunction], how: Wrong) -> Altering:
    """In every test."""
    altering = Altering(context.code, context.sandbox)
    for number, changed in enumerate(functions):
        altering.of(changed.source.path).breaks.append(Break(changed.function, how, str(number)))
    if not all(changed.is_new for changed in functions) and context.reach.tests:
        for source in context.reach.traced:
            altering.name_the_tests(source.path)
    return altering


def markers_made(context: Context) -> list[tuple[int, str]]:
    """After such a run: the place of each function that went wrong, with the test that ran."""
    parts = (name.partition("-") for name in context.sandbox.marked())
    return [(int(number), test) for number, _, test in parts if number.isdigit()]


class Breaker:
    """It remembers each fate, so that asking again costs no run."""

    def __init__(
        self, context: Context, would_bar: Callable[[list[ChangedFunction]], bool]
    ) -> None:
        """`would_bar` is given those that have been caught, and assumes the worst of the rest."""
        self._context, self._sweeper, self._would_bar = context, Sweeper(context), would_bar
        self.caught: list[ChangedFunction] = []
        self._trials: dict[tuple[Marked, Wrong], Trial] = {}
        self._fates: dict[tuple[Marked, Wrong, Scope], Fate] = {}

    @property
    def may_bar(self) -> bool:
        return self._would_bar(self.caught)

    def sweep(self, ways: Sequence[Way]) -> None:
        """Until each function has been caught, or each way of breaking it has met a test."""
        trials = [self._trial(*way) for way in ways if _can_break(*way)]
        while True:
            caught = {trial.way.key for trial in trials if trial.is_caught}
            entries = {entry for entry, _ in caught}
            unmet = [trial for trial in trials if trial.untried and not trial.has_met_a_test]
            if all(trial.way.changed.entry in entries for trial in unmet):
                return
            # A function that was only missed when idle may need its wrong result tried later.
            waiting = [
                trial
                for trial in unmet
                if caught.isdisjoint([trial.way.key, (trial.way.changed.entry, Wrong.SLIGHTLY)])
            ]
            if not self._sweeper.sweep(waiting):
                return

    def so_far(self, changed: ChangedFunction, how: Wrong) -> Fate | None:
        """What the sweeps have shown. None if no test has had its say."""
        if not _can_break(changed, how):
            return "did not run"
        trial = self._trial(changed, how)
        if trial.is_caught or trial.has_survived:
            return "caught" if trial.is_caught else "survived"
        return "had no effect" if trial.has_met_a_test else None

    def fates(
        self, functions: Sequence[ChangedFunction], how: Wrong, *, confirm: bool
    ) -> list[Fate]:
        """To `confirm`, those that the sweep does not catch meet all the tests that may.

        A test can depend on a function without reaching it, as through a cached result.
        """
        self.sweep([Way(changed, how) for changed in functions])
        swept = {changed.entry: self.so_far(changed, how) for changed in functions}
        pending: dict[Scope, list[ChangedFunction]] = {}
        for changed in functions:
            fate = swept[changed.entry]
            scope: Scope = "changed"
            if changed.is_new:
                scope = "all" if confirm else self._context.reach.scope_of(changed)
            if fate is None or (confirm and fate not in ("caught", "did not run")):
                swept[changed.entry] = self._fates.get((changed.entry, how, scope))
            if swept[changed.entry] is None:
                pending.setdefault(scope, []).append(changed)
        for scope, group in pending.items():
            self._settle(group, how, scope)
            swept |= {changed.entry: self._fates[changed.entry, how, scope] for changed in group}
        return [swept[changed.entry] or "did not run" for changed in functions]

    def _trial(self, changed: ChangedFunction, how: Wrong) -> Trial:
        if (changed.entry, how) not in self._trials:
            tests, outcomes = self._tests_of(changed), self._context.reach.outcomes
            trial = self._trials[changed.entry, how] = Trial(Way(changed, how), list(tests))
            met = [test for test in tests if (changed.entry, how, test) in outcomes]
            for test in met:
                trial.meet(test, outcomes[changed.entry, how, test])
            # Where the guesses were poor, it is still owed its share of tests.
            trial.has_met_a_test &= len(met) >= min(len(tests), TESTS_FOR_EACH)
        return self._trials[changed.entry, how]

    def _tests_of(self, changed: ChangedFunction) -> list[Located]:
        """Those that could catch it, the likeliest first."""
        context, new_tests = self._context, self._context.code.changed_tests
        control = context.suite.control("near")
        tests = context.reach.checkers_of(changed)
        if control.obstacle:
            return []
        tests -= {
            find_test(name, list(tests))
            for name in sorted(control.unreliable)[:_MAX_FAILURES_TRACED]
        }

        def rank(located: Located) -> tuple[bool, bool, str, int]:
            is_named = changed.function.name in located.test.tokens
            return located not in new_tests, not is_named, located.path, located.test.start

        return sorted(filter(self._context.assertions.are_in, tests), key=rank)

    def _settle(self, group: list[ChangedFunction], how: Wrong, scope: Scope) -> None:
        """If the tests pass with them all broken, none is checked. Else they are split up."""
        context, control = self._context, self._context.suite.control(scope)
        fates: list[Fate]
        if control.obstacle:
            fates = [control.obstacle] * len(group)
        else:
            named = group[0].title if len(group) == 1 else counted(len(group), "function")
            label, edits = f"breaking {named} on purpose", breaking(context, group, how)
            result = context.suite.run(label, scope, edits, limit_seconds(control))
            wrong = {n for n, test in markers_made(context) if self._counts(group[n], test)}
            failures = set(result.named_failures) - control.unreliable
            if result.obstacle and not (result.ran_away and wrong):
                fates = [result.obstacle] * len(group)
            elif not (result.ran_away or control.differs_from(result)) or (
                markers_made(context) and not self._may_have_caught(group[0], failures)
            ):
                fates = ["survived" if n in wrong else "had no effect" for n in range(len(group))]
            elif len(group) == 1:
                # A failure before the broken code ran is the build's, and no test's doing.
                fates = ["caught" if wrong else "did not run"]
                self.caught += group if wrong and how is Wrong.SLIGHTLY else []
            else:
                fates = ["left"] * len(group)
        for changed, fate in zip(group, fates, strict=True):
            self._fates[changed.entry, how, scope] = fate
        size = 1 if len(group) <= 4 else (len(group) + 1) // 2
        for start in range(0, len(group), size) if "left" in fates else ():
            if self.may_bar:
                self._settle(group[start : start + size], how, scope)

    def _counts(self, changed: ChangedFunction, running: str) -> bool:
        return changed.is_new or running not in self._old_tests

    @cached_property
    def _known_tests(self) -> list[Located]:
        return tests_in(self._context.reach.traced)

    @cached_property
    def _old_tests(self) -> set[str]:
        """Their names in traces."""
        return set(map(name_in_traces, set(self._known_tests) - self._context.code.changed_tests))

    def _may_have_caught(self, changed: ChangedFunction, failures: Collection[str]) -> bool:
        """One of the tests that failed asserts something, and is no old test of an edit."""
        names = sorted(failures)[:_MAX_FAILURES_TRACED]
        return not names or any(
            test is None
            or (
                self._counts(changed, name_in_traces(test))
                and self._context.assertions.are_in(test)
            )
            for test in (find_test(name, self._known_tests) for name in names)
        )


def _can_break(changed: ChangedFunction, how: Wrong) -> bool:
    return can_break(changed.source, changed.function, how)
