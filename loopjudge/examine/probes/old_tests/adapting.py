"""A test may be replaced by one that pins the change, or be merged with or split into that."""

import re
from collections.abc import Collection

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located, takes_over
from loopjudge.examine.probes.old_tests.today import is_idle
from loopjudge.languages.models import Source

_REPEATS = {"for", "each", "forEach", "parametrize", "ParameterizedTest", "test_case", "rstest"}
# How Python, Go, Ruby, Rust and Java say that a call has the wrong arguments.
_CALL_DOES_NOT_FIT = re.compile(
    r"(?:positional|keyword(?:-only)?|not enough|too many|wrong number of|takes \d+) argument"
    r"|missing keyword|cannot be applied to given types"
)


def has_a_successor(code: CodeChange, gone: Located, error: str) -> bool:
    """Its call no longer fits, and a new test in its file calls the same function."""
    return bool(_CALL_DOES_NOT_FIT.search(error)) and any(
        new.path == gone.path
        and not is_idle(new)
        and code.edited_functions.keys() & gone.test.names & new.test.names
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
    edited = code.edited_functions
    heirs = [one for one in pinning if (now - then).isdisjoint(one.test.names | one.test.literals)]
    return bool(failures) and all(
        any(takes_over(heir, failure, old, new, edited) for heir in heirs) for failure in failures
    )


def _said_in(source: Source) -> frozenset[str]:
    """The names and texts by which a test can ask for a feature."""
    return source.defined | {text for text in source.literals if text[:1].isalpha()}


def _repeats(located: Located) -> int:
    return sum(token in _REPEATS for token in located.test.tokens)
