"""Breaking functions on purpose, as many in one run as the tests can tell apart."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import Literal

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.edits import Wrong, can_break, with_broken
from loopjudge.languages.models import Function
from loopjudge.project.edits import Edits
from loopjudge.sandbox.results import Control
from loopjudge.text import counted

# Broken code may never end. It gets this much longer than the unaltered code took.
_TIMES_AS_LONG, _SLACK_SECONDS = 3, 10
_MAX_FAILURES_TRACED = 200
_GROUPS_IN_A_BATCH = 5

# What became of a broken function, or why that is not known.
Fate = Literal["caught", "survived", "had no effect", "did not run"] | Obstacle


def break_each(
    context: Context, functions: Sequence[ChangedFunction], how: Wrong, *, confirm: bool = True
) -> list[Fate]:
    """Under the changed tests. To `confirm`, the new functions that survive them meet all tests."""
    fates: dict[int, Fate] = {}
    run = _Runs(context, functions, how, fates)
    breakable = [
        number
        for number, each in enumerate(functions)
        if can_break(each.source, each.function, how)
    ]
    first, *wider = context.suite.scopes
    for group in _groups(context, functions, breakable):
        run.settle(group, first)
    survivors = [
        number
        for number in breakable
        if functions[number].is_new and fates[number] in ("survived", "had no effect")
    ]
    if confirm and wider and survivors:
        run.settle(survivors, "all")
    return [fates.get(number, "did not run") for number in range(len(functions))]


def limit_seconds(control: Control) -> float:
    return _TIMES_AS_LONG * control.seconds + _SLACK_SECONDS


def edits_that_break(
    context: Context, functions: Sequence[tuple[ChangedFunction, str]], how: Wrong
) -> Edits:
    """Each function comes with the marker that it makes when it goes wrong."""
    by_file: dict[str, dict[Function, str]] = {}
    for changed, marker in functions:
        by_file.setdefault(changed.source.path, {})[changed.function] = marker
    folder = context.sandbox.marker_folder
    return context.files.replacing(
        {
            path: with_broken(context.code.new[path], markers, folder, how)
            for path, markers in by_file.items()
        }
    )


def in_batches(
    context: Context, functions: Sequence[ChangedFunction]
) -> list[list[ChangedFunction]]:
    """Parts that take a few runs each. The first has at least the first five functions."""
    groups = _groups(context, functions, list(range(len(functions))))
    batches = (
        sorted(chain.from_iterable(groups[start : start + _GROUPS_IN_A_BATCH]))
        for start in range(0, len(groups), _GROUPS_IN_A_BATCH)
    )
    return [[functions[number] for number in batch] for batch in batches]


def _groups(
    context: Context, functions: Sequence[ChangedFunction], numbers: list[int]
) -> list[list[int]]:
    """No test reaches two functions of a group. One whose tests are not all known stands alone."""
    groups: list[tuple[list[int], set[Located | None]]] = []
    for number in numbers:
        tests = context.tests_reaching.get(functions[number].entry, {None})
        for members, taken in groups:
            if None not in taken | tests and taken.isdisjoint(tests):
                members.append(number)
                taken.update(tests)
                break
        else:
            groups.append(([number], set(tests)))
    return [members for members, _ in groups]


class _Runs:
    def __init__(
        self,
        context: Context,
        functions: Sequence[ChangedFunction],
        how: Wrong,
        fates: dict[int, Fate],
    ) -> None:
        self._context, self._functions, self._how, self._fates = context, functions, how, fates

    def settle(self, group: list[int], scope: Scope) -> None:
        """Give each of the group its fate. What one run leaves open is tried in smaller groups."""
        context, control = self._context, self._context.suite.control(scope)
        if control.obstacle:
            self._fates.update(dict.fromkeys(group, control.obstacle))
            return
        named = (
            self._functions[group[0]].title if len(group) == 1 else counted(len(group), "function")
        )
        result = context.suite.run(
            f"breaking {named} on purpose", scope, self._edits(group), limit_seconds(control)
        )
        marked = context.sandbox.marked()
        altered = [number for number in group if f"b{number}" in marked]
        failures = set(result.tests.failed_tests) - control.unreliable

        if result.obstacle and not (result.ran_away and altered):
            self._fates.update(dict.fromkeys(group, result.obstacle))
        elif not (result.ran_away or control.differs_from(result)):
            for number in group:
                self._fates[number] = "survived" if number in altered else "had no effect"
        elif len(group) == 1:
            # A failure before the broken code ran is the build's, and no test's doing.
            self._fates[group[0]] = self._alone(group[0], failures) if altered else "did not run"
        else:
            caught = (
                self._caught_among(altered, failures) if scope == context.suite.scopes[0] else []
            )
            self._fates.update(dict.fromkeys(caught, "caught"))
            # A runner may stop at its first failure, so the others have not yet survived.
            rest = [number for number in group if number not in caught]
            for part in [rest] if caught else [rest[: len(rest) // 2], rest[len(rest) // 2 :]]:
                if part:
                    self.settle(part, scope)

    def _edits(self, group: list[int]) -> Edits:
        marked = [(self._functions[number], f"b{number}") for number in group]
        return edits_that_break(self._context, marked, self._how)

    def _alone(self, number: int, failures: Collection[str]) -> Fate:
        """An old test says nothing of an edit, so an edited function must fail a changed one."""
        changed = self._functions[number]
        if changed.is_new or not failures:
            return "caught"
        old_tests = self._context.tests_reaching[changed.entry] - self._context.code.changed_tests
        only_old_ones_fail = all(test and test in old_tests for test in self._tests_of(failures))
        if not only_old_ones_fail:
            return "caught"
        self._context.caught_by_old_tests.add(changed.entry)
        return "survived"

    def _caught_among(self, altered: list[int], failures: Collection[str]) -> list[int]:
        failed = set(filter(None, self._tests_of(failures)))
        failed_and_changed = failed & self._context.code.changed_tests
        caught = []
        for number in altered:
            changed = self._functions[number]
            tests = self._context.tests_reaching.get(changed.entry, set())
            if not tests.isdisjoint(failed if changed.is_new else failed_and_changed):
                caught.append(number)
        return caught

    def _tests_of(self, failures: Collection[str]) -> list[Located | None]:
        files = self._context.suite.test_files
        known = [Located(source.path, test) for source in files for test in source.tests]
        return [find_test(name, known) for name in sorted(failures)[:_MAX_FAILURES_TRACED]]
