"""Changing a few members of a JSON object, and no other byte of its text."""

import json
import re
from typing import NamedTuple

from loopjudge.evaluators.sprint.lenient import folded

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    start: int
    key_end: int
    value_start: int
    end: int


def set_member(text: str, key: str, value: str) -> str:
    """`text` holds a valid object. A new key goes last, laid out as the first."""
    members = _members(text)
    if not members:
        return text.replace("{", json.dumps({key: value})[:-1], 1)
    same = [member for member in members if folded(member.key) == folded(key)]
    for member in reversed(same):
        text = text[: member.value_start] + json.dumps(value) + text[member.end :]
    if same:
        return text
    first, end = members[0], members[-1].end
    added = json.dumps(key) + text[first.key_end : first.value_start] + json.dumps(value)
    return f"{text[:end]},{_gap_before(text, first)}{added}{text[end:]}"


def keep_within(text: str, key: str, lines: int) -> str:
    """Move the member to the front, unless it stands within the first `lines` lines."""
    members = _members(text)
    place, member = next((i, each) for i, each in enumerate(members) if folded(each.key) == key)
    if place == 0 or text.count("\n", 0, member.end) < lines:
        return text
    first = members[0]
    moved = f"{text[member.start : member.end]},{_gap_before(text, first)}"
    passed_over = text[first.start : members[place - 1].end]
    return text[: first.start] + moved + passed_over + text[member.end :]


def _gap_before(text: str, first: _Member) -> str:
    return text[text.index("{") + 1 : first.start]


def _members(text: str) -> list[_Member]:
    members = []
    end = text.index("{") + 1
    while text[start := _skip(text, end)] != "}":
        key, key_end = _DECODER.raw_decode(text, start)
        value_start = _skip(text, key_end)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, start, key_end, value_start, end))
    return members


def _skip(text: str, place: int) -> int:
    match = _PUNCTUATION.match(text, place)
    return match.end() if match else place
