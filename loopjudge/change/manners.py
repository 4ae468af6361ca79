"""A function may hand over the same result in another manner, which all its tests must follow."""

import re
from collections import Counter
from typing import NamedTuple

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located


class _Manner(NamedTuple):
    in_source: bytes
    """A pattern that its subject has more of."""
    gained: str
    lost: str = ""
    """Tokens of a test, with spaces between."""
    moved: str = ""


_MANNERS = (
    _Manner(
        rb"\b(?:async|Promise)\b",
        gained="async await . resolves asyncio run @ pytest mark anyio",
    ),
    _Manner(rb"\byield\b", gained="list Array . from [ ... ]"),
    # A wrapped error of Go.
    _Manner(b"%w", gained="! errors . Is ErrorIs True", lost="== != Equal", moved="err"),
)


def only_follows_a_manner(code: CodeChange, old: Located, new: Located) -> bool:
    """It now awaits, collects or unwraps its results, as the source asks, and is else as it was."""
    then, now = Counter(old.test.tokens), Counter(new.test.tokens)
    for manner in _MANNERS if then != now else ():
        gained, lost = set(manner.gained.split()), set(manner.lost.split())
        free = gained | lost | set(manner.moved.split())
        was, rest = ([word for word in one.test.tokens if word not in free] for one in (old, new))
        is_as_it_was = was == rest and gained.issuperset(now - then) and lost.issuperset(then - now)
        if is_as_it_was and _has_more_of(code, new, manner.in_source):
            return True
    return False


def _has_more_of(code: CodeChange, test: Located, pattern: bytes) -> bool:
    """In the functions that the test names."""
    then, now = (
        sum(
            len(re.findall(pattern, source.content[function.start : function.end]))
            for source in files.values()
            for function in source.functions
            if function.name in test.test.names
        )
        for files in (code.old, code.new)
    )
    return now > then
