"""Where some code uses a function. Names are matched, not resolved."""

import posixpath
import re
from collections.abc import Iterable


def use_pattern(name: str, homes: Iterable[tuple[str, str | None]]) -> re.Pattern[bytes]:
    """After a dot, a plain word such as `get` is more likely a method of something else.

    `homes` are the files that define the function, each with its class there.
    """
    holders = {"self", "this"}
    for path, owner in homes:
        # Go's functions go by their folder.
        holders |= {owner or "self", stem_of(path), posixpath.basename(posixpath.dirname(path))}
    holder = "|".join(map(re.escape, filter(None, holders)))
    is_plain = name[1:].isalpha() and name[1:].islower()
    before = rf"(?:(?<![.\w])|(?i:{holder})(?:\(\))?\.)" if is_plain else ""
    return re.compile(rf"{before}{re.escape(name)}(?!\w)".encode(errors="replace"))


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
