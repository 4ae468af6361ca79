"""Which lines differ between two versions of a text, in time that suits any length."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import AnyStr, NamedTuple

# difflib takes quadratic time at worst, so it gets at most this many pairs of lines.
_MAX_PAIRS = 25_000_000


class Hunk(NamedTuple):
    """Lines that were replaced by others, counted from 0. Either range may be empty."""

    old: range
    new: range


def split_lines(content: bytes) -> list[str]:
    """With their line feeds. Unlike `splitlines`, it ends a line at nothing else."""
    *whole, rest = content.decode(errors="surrogateescape").split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def match_lines(old: list[AnyStr], new: list[AnyStr]) -> list[Hunk]:
    anchors: list[tuple[int, int]] = _anchors(old, new) if len(old) * len(new) > _MAX_PAIRS else []
    hunks: list[Hunk] = []
    a = c = 0
    for b, d in [*anchors, (len(old), len(new))]:
        hunks += _between(old, new, a, b, c, d)
        a, c = b + 1, d + 1
    return hunks


def _between(
    old: list[AnyStr], new: list[AnyStr], a: int, b: int, c: int, d: int
) -> Iterator[Hunk]:
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    if (b - a) * (d - c) > _MAX_PAIRS:
        yield Hunk(range(a, b), range(c, d))
    elif a < b or c < d:
        for kind, i, j, k, m in SequenceMatcher(None, old[a:b], new[c:d]).get_opcodes():
            if kind != "equal":
                yield Hunk(range(a + i, a + j), range(c + k, c + m))


def _anchors(old: list[AnyStr], new: list[AnyStr]) -> list[tuple[int, int]]:
    """The places of the most lines that stand once in each version, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: place for place, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []  # For each length, the lowest place at which such a chain ends.
    links = []
    for place, line in enumerate(old):
        if line in places:
            length = bisect(ends, places[line])
            ends[length : length + 1] = [places[line]]
            links.append((length, place, places[line]))
    chain: list[tuple[int, int]] = []
    for length, place, new_place in reversed(links):
        if length == len(ends) - 1 - len(chain):
            chain.append((place, new_place))
    return chain[::-1]
