"""Telling which of today's functions or tests is which of the baseline's."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def pair_up(
    old: Sequence[tuple[str, Item]],
    new: Sequence[tuple[str, Item]],
    keys: Sequence[Callable[[str, Item], Hashable]],
) -> dict[int, int]:
    """The old index for each new one that has a counterpart. The strictest key comes first."""
    pairs: dict[int, int] = {}
    for key in keys:
        taken = set(pairs.values())
        free: dict[Hashable, list[int]] = {}
        for place in reversed(range(len(old))):
            if place not in taken:
                free.setdefault(key(*old[place]), []).append(place)
        for place, (path, item) in enumerate(new):
            if place not in pairs and (candidates := free.get(key(path, item))):
                pairs[place] = candidates.pop()
    return pairs
