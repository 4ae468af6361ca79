"""Ids that stay the same from one round to the next."""

import re

from loopjudge.text import one_line

_VOLATILE = (
    (re.compile(r"(?:/private)?(?:/tmp|/var/folders|/var/tmp)/[^\s:'\")\]]+"), "<tmp>"),
    (re.compile(r"\b0x[0-9a-fA-F]{6,}\b"), "<address>"),
    (re.compile(r"\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b"), "<time>"),
    (re.compile(r"(?<=\w)(\.[A-Za-z]{1,6}):\d+(?::\d+)?"), r"\1"),
    (re.compile(r"\bline \d+"), "line <n>"),
)


def without_volatile(text: str) -> str:
    """Free text without durations, line numbers, addresses, temporary paths and colour."""
    text = one_line(text)
    for pattern, replacement in _VOLATILE:
        text = pattern.sub(replacement, text)
    return text
