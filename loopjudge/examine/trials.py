"""In which ways a function is broken, and what the fates of those say of its tests."""

import re
from collections.abc import Callable
from typing import Literal

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.examine.breaking import Breaker, Fate
from loopjudge.examine.context import Context
from loopjudge.examine.first_sweep import acts, first_ways
from loopjudge.examine.suite import Scope
from loopjudge.examine.turns import Way
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.edits import Wrong
from loopjudge.languages.models import Function, Statement

_COMPARES = re.compile(r"(?i)compar|cmp|<=>")

# What the tests notice of a function: that it is broken, or not when it is made to do this.
Trial = Literal["checked", "give a wrong result", "do nothing", "cannot be broken"] | Obstacle


def try_functions(
    context: Context,
    functions: list[ChangedFunction],
    would_bar: Callable[[list[ChangedFunction]], bool],
) -> list[tuple[ChangedFunction, Trial]]:
    """One run, if that is enough to ship. Before a function bars SHIP, it gets every chance.

    `would_bar` is given the functions that have been caught so far.
    """
    breaker, reach = Breaker(context, would_bar), context.reach
    breaker.sweep([way for each in functions for way in first_ways(each, reach.checkers_of(each))])

    def is_caught(changed: ChangedFunction) -> bool:
        wrong = breaker.so_far(changed, Wrong.SLIGHTLY)
        is_missed = breaker.so_far(changed, Wrong.IDLE) == "caught"
        needs_no_result = breaker.so_far(changed, Wrong.MISSING) in ("survived", "had no effect")
        return wrong == "caught" or (is_missed and (wrong != "survived" or needs_no_result))

    if would_bar(list(filter(is_caught, functions))):
        # Tests that miss what a function does, and not only its result, settle it without the rest.
        missed = [
            each
            for each in functions
            if not is_caught(each)
            if _acts(context, each) and breaker.so_far(each, Wrong.IDLE) == "caught"
        ]
        breaker.sweep([Way(each, Wrong.MISSING) for each in missed])
    caught = list(filter(is_caught, functions))
    rest = [changed for changed in functions if changed not in caught]
    breaker.caught += caught
    trials = _try_all(context, breaker, rest)
    return [*((changed, "checked") for changed in caught), *zip(rest, trials, strict=True)]


def _try_all(context: Context, breaker: Breaker, functions: list[ChangedFunction]) -> list[Trial]:
    """Each further way of breaking is only for the functions that the earlier ones left open."""

    def break_those(numbers: list[int], how: Wrong, *, confirm: bool = False) -> dict[int, Fate]:
        fates = breaker.fates([functions[number] for number in numbers], how, confirm=confirm)
        return dict(zip(numbers, fates, strict=True))

    wrong = break_those(list(range(len(functions))), Wrong.SLIGHTLY, confirm=breaker.may_bar)
    is_thorough = breaker.may_bar
    survivors = [number for number, fate in wrong.items() if fate == "survived" and is_thorough]
    ranking = [number for number in survivors if _may_only_rank(context.code, functions[number])]
    for number, fate in break_those(ranking, Wrong.REVERSED, confirm=True).items():
        if fate == "caught":
            wrong[number] = fate
    trials = {number: _by_its_result(context, functions[number], wrong[number]) for number in wrong}

    # What counts in the others may be what they do, not what they return.
    undecided = [number for number, trial in trials.items() if trial is None]
    idle = break_those(undecided, Wrong.IDLE, confirm=is_thorough)
    # But a test that only wants some result fails for the want of one, whatever else was done.
    missing = break_those([n for n in survivors if idle.get(n) == "caught"], Wrong.MISSING)
    for number, fate in idle.items():
        trials[number] = _by_its_effects(fate, missing.get(number))
        # An edit that adds a guard is tested by seeing that nothing happens.
        may_be_a_guard = trials[number] == "do nothing" and not functions[number].is_new
        if may_be_a_guard and (not is_thorough or _tests_need_the_change(context)):
            trials[number] = "cannot be broken"
    return [trial or "cannot be broken" for trial in trials.values()]


def _by_its_result(context: Context, changed: ChangedFunction, wrong: Fate) -> Trial | None:
    if isinstance(wrong, Obstacle):
        return wrong
    if wrong == "caught":
        return "checked"
    if wrong == "left":
        return "cannot be broken"
    # Tests that only make it raise, or return nothing, have never seen a result.
    last = (changed.source.path, _last_statement(changed.function))
    gave_none = wrong == "had no effect" and changed.is_new and last not in context.reach.ran
    if (wrong == "survived" or gave_none) and not _acts(context, changed):
        return "give a wrong result"
    return None


def _by_its_effects(idle: Fate, missing: Fate | None) -> Trial:
    if isinstance(idle, Obstacle):
        return idle
    if idle == "caught":
        return "give a wrong result" if missing == "caught" else "checked"
    return "do nothing" if idle == "survived" else "cannot be broken"


def _acts(context: Context, changed: ChangedFunction) -> bool:
    return acts(changed, context.reach.checkers_of(changed))


def _last_statement(function: Function) -> Statement:
    """Those of a closure that it returns need not run for it to have given its result."""
    last = function.statements[-1]
    around = (one for one in function.statements if one.start <= last.start and last.end <= one.end)
    return next(
        (one for one in around if one.kind == "value" or one.shape.startswith("return")), last
    )


def _tests_need_the_change(context: Context) -> bool:
    suite = context.suite
    scope: Scope = next(iter(suite.on_old_source)) if suite.on_old_source else "changed"
    result = suite.run_on_old_source(scope)
    return result.ran_away or (not result.obstacle and suite.control(scope).differs_from(result))


def _may_only_rank(code: CodeChange, changed: ChangedFunction) -> bool:
    """A sort key is as good when it is slightly wrong. Tests use one without calling it."""
    name = changed.function.name
    call = re.compile(rb"\b%s ?\(" % re.escape(name.encode(errors="replace")))
    files = [changed.source, *code.others(changed.source.language, tests=True, holding=name)]
    is_called = any(
        call.search(file.content, test.start, test.end) for file in files for test in file.tests
    )
    return bool(_COMPARES.search(name)) or not is_called
