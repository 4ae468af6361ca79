"""Breaking functions in the run with markers, which spares a start of the runner.

Which tests reach a function is not known yet, so it is guessed. The tests themselves run on sound
code, and only their copies on broken code. A wrong guess shows nothing, and a sweep follows.
Other copies meet the old bodies of the edited functions, which spares a run on the old source.
"""

from collections.abc import Callable, Collection
from itertools import count

from loopjudge.change.code import CodeChange
from loopjudge.change.functions import ChangedFunction
from loopjudge.change.likely_tests import likeliest_tests, likeliest_tests_of_each
from loopjudge.change.tests import Located
from loopjudge.examine.assertions import watches_calls
from loopjudge.examine.gaps import Marked
from loopjudge.examine.markers import Trace
from loopjudge.examine.turns import (
    TESTS_FOR_EACH,
    Outcome,
    Turn,
    Way,
    begun,
    can_be_copied,
    copy_called,
)
from loopjudge.languages.edits import Wrong, can_break
from loopjudge.sandbox.results import Result

# Among more functions some guess will be wrong, and a sweep will be needed anyway.
_MAX_FUNCTIONS = 12
_MAX_BYTES_COPIED = 60_000
_MAX_TESTS_UNDONE = 6
# Running such a test several times costs more than a start.
_SLOW = frozenset(
    {"sleep", "Sleep", "subprocess", "Command", "spawn", "spawnSync", "execSync", "execFileSync"}
)

Outcomes = dict[tuple[Marked, Wrong, Located], Outcome]


def guess_turns(
    code: CodeChange,
    functions: list[ChangedFunction],
    tests: list[Located],
    asserts: Callable[[Located], bool],
    *,
    can_undo: bool,
) -> list[Turn]:
    """Each test's last copy is its sound one, so that nothing stays broken for what follows."""
    if len(functions) > _MAX_FUNCTIONS:
        return []
    tests = [one for one in tests if can_be_copied(one) and _SLOW.isdisjoint(one.test.names)]
    guesses, changed_tests = [], code.changed_tests
    for changed, ranking in zip(functions, likeliest_tests_of_each(functions, tests), strict=True):
        useful = [test for test in ranking if code.speaks_for(test, changed)]
        useful.sort(key=lambda test: test not in changed_tests)
        for rank, test in zip(range(TESTS_FOR_EACH), filter(asserts, useful), strict=False):
            ways = first_ways(changed, [test])
            # If only idling is caught, this tells whether the test misses more than the result.
            if len(ways) > 1 and acts(changed, [test]):
                ways.append(Way(changed, Wrong.MISSING))
            guesses += [(rank, test, way) for way in ways]
    numbers, room = count(), _MAX_BYTES_COPIED
    edited = [changed for changed in functions if changed.was and can_undo]
    undone = likeliest_tests(edited, [test for test in tests if test in changed_tests])
    turns = [Turn(test, "undone", next(numbers)) for test in undone[:_MAX_TESTS_UNDONE]]
    for rank, test, way in sorted(guesses, key=lambda guess: guess[0]):
        room -= test.test.end - test.test.start
        if room < 0 and rank == 0:
            return []
        if room >= 0:
            turns.append(Turn(test, way, next(numbers)))
    copied = dict.fromkeys(turn.test for turn in turns)
    return turns + [Turn(test, "sound", next(numbers)) for test in copied]


def first_ways(changed: ChangedFunction, tests: Collection[Located]) -> list[Way]:
    """A wrong result, and doing nothing unless a result is all that a new function is for."""
    ways = [Wrong.SLIGHTLY]
    if acts(changed, tests) or not (changed.is_new and changed.function.has_result):
        ways.append(Wrong.IDLE)
    return [Way(changed, how) for how in ways if can_break(changed.source, changed.function, how)]


def acts(changed: ChangedFunction, tests: Collection[Located]) -> bool:
    """A call whose result it only hands on is an effect too, if a test watches a mock's calls."""
    return changed.function.has_effects or any(map(watches_calls, tests))


def only_copies_failed(turns: list[Turn], result: Result, marked: set[str]) -> bool:
    """And the runner went on after each."""
    tests, failed = result.tests, _failed(result)
    if result.obstacle or None in failed or tests.load_errors:
        return False
    copies, originals = begun(marked, "copy"), begun(marked, "original")
    sound = [turn for turn in turns if turn.is_sound and turn.number in copies]
    # Under its new name a test may run that is shadowed or deselected.
    if not originals.issuperset(turn.number for turn in sound):
        return False
    finished = {turn.test for turn in sound}
    has_gone_on = all(turn.test in finished for turn in turns if turn.number in failed)
    return not failed or (tests.outcome == "red" and has_gone_on)


def without_failures(result: Result) -> Result:
    if not (result.check and result.named_failures):
        return result
    passed = {"outcome": "green", "can_ship": True, "failed": 0, "failed_tests": [], "errors": {}}
    tests = result.tests.model_copy(update=passed)
    return result._replace(check=result.check.as_passed(tests), tests=tests)


def read_outcomes(turns: list[Turn], result: Result, marked: set[str], trace: Trace) -> Outcomes:
    """Of a run in which only copies failed."""
    failed, repeatable = _failed(result), _repeatable(turns, result, marked)
    # A test that records a golden file for each new name passes in all its copies.
    can_fail = {turn.test for turn in turns if turn.number in failed}
    outcomes: Outcomes = {}
    for turn in turns:
        if turn.way and turn.test in repeatable:
            key = (*turn.way.key, turn.test)
            if not turn.went_wrong(marked):
                if trace.has_reached(turn.way.changed, turn.name, marked):
                    outcomes[key] = "had no effect"
            elif turn.test in can_fail:
                outcomes[key] = "caught" if turn.number in failed else "survived"
    return outcomes


def failed_when_undone(turns: list[Turn], result: Result, marked: set[str]) -> bool:
    """In a run in which only copies failed."""
    failed, repeatable = _failed(result), _repeatable(turns, result, marked)
    return any(
        turn.test in repeatable and turn.went_wrong(marked)
        for turn in turns
        if turn.code == "undone" and turn.number in failed
    )


def _repeatable(turns: list[Turn], result: Result, marked: set[str]) -> set[Located]:
    passed = begun(marked, "copy") - _failed(result)
    return {turn.test for turn in turns if turn.is_sound and turn.number in passed}


def _failed(result: Result) -> set[int | None]:
    """The numbers of the copies, and None for any other test."""
    return set(map(copy_called, result.named_failures))
