"""A test may follow a change that another test pins, or be merged with or split into that."""

import re
from collections.abc import Collection

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located, takes_over
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.today import is_idle
from loopjudge.languages.models import Source

_REPEATS = {"for", "each", "forEach", "parametrize", "ParameterizedTest", "test_case", "rstest"}
# How Python, Go, Ruby, Rust and Java say that a call has the wrong arguments.
_CALL_DOES_NOT_FIT = re.compile(
    r"(?:positional|keyword(?:-only)?|not enough|too many|wrong number of|takes \d+) argument"
    r"|missing keyword|cannot be applied to given types"
)
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}


def follows_a_pinned_change(
    context: Context, old: Located, new: Located, pinning: Collection[Located]
) -> bool:
    """Only texts in it differ, and tests that need the change reach all the edits that it does."""
    if not (pinning and _is_reworded(old, new)):
        return False
    reaching = [tests for tests in context.reach.tests.values() if new in tests]
    return bool(reaching) and not any(tests.isdisjoint(pinning) for tests in reaching)


def has_a_successor(code: CodeChange, gone: Located, error: str) -> bool:
    """Its call no longer fits, and a new test in its file calls the same function."""
    return bool(_CALL_DOES_NOT_FIT.search(error)) and any(
        new.path == gone.path
        and not is_idle(new)
        and _edited(code) & gone.test.names & new.test.names
        for new in code.new_tests
    )


def was_merged(gone: Located, pinned: Collection[tuple[Located, Located]]) -> bool:
    """One of these, each in its old and new form, now goes through cases and has all its words."""
    return any(
        gone.path == old.path
        and gone.test.literals <= old.test.literals | new.test.literals
        and gone.test.names - {gone.test.name} <= old.test.names | new.test.names
        and _repeats(new) > _repeats(old)
        for old, new in pinned
    )


def was_split(
    code: CodeChange,
    old: Located,
    new: Located,
    failures: Collection[str],
    pinning: Collection[Located],
) -> bool:
    """Whatever failed in it has become one of these new tests, which ask for nothing new."""
    then, now = code.words(_said_in)
    edited = _edited(code)
    heirs = [one for one in pinning if (now - then).isdisjoint(one.test.names | one.test.literals)]
    return bool(failures) and all(
        any(takes_over(heir, failure, old, new, edited) for heir in heirs) for failure in failures
    )


def _edited(code: CodeChange) -> set[str]:
    return {one.function.name for one in code.functions if one.was and one.statements}


def _said_in(source: Source) -> frozenset[str]:
    """The names and texts by which a test can ask for a feature."""
    return source.defined | {text for text in source.literals if text[:1].isalpha()}


def _repeats(located: Located) -> int:
    return sum(token in _REPEATS for token in located.test.tokens)


def _is_reworded(old: Located, new: Located) -> bool:
    then, now = old.test, new.test
    if then.tokens == now.tokens or len(then.tokens) != len(now.tokens):
        return False
    return all(
        was in then.literals and word in now.literals and _says_as_much(was, word)
        for was, word in zip(then.tokens, now.tokens, strict=True)
        if was != word
    )


def _says_as_much(was: str, now: str) -> bool:
    """Both are texts, with the same numbers, and the new one is no mere part of the old."""
    has_same_numbers = re.findall(r"\d+", was) == re.findall(r"\d+", now)
    return has_same_numbers and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))
