"""features.json, edited in place: every byte but the changed values stays as it was."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from loopjudge.errors import InputError
from loopjudge.system.documents import parse_json

_GAP = re.compile(r"[\s,]*")
_COLON = re.compile(r"\s*:\s*")
_OPENING = re.compile(r"[\[{]")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """A key and its value, or an item, with its place in the text."""

    key: str
    value: object
    start: int
    end: int
    lead: str
    colon: str


def parse_ids(text: str, source: str) -> list[str]:
    return [name for name, _ in _features(text, source)]


def merged(text: str, source: str, ids: Collection[str], fields: Mapping[str, object]) -> str:
    """The text with `fields` set in each feature that `ids` names."""
    edits = [
        edit
        for name, members in _features(text, source)
        if name in ids
        for edit in _edits(members, fields)
    ]
    pieces, position = [], 0
    for start, end, replacement in edits:
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


def _features(text: str, source: str) -> Iterator[tuple[str, list[_Member]]]:
    value = parse_json(text, source)
    opening = _OPENING.search(text)
    listing = value.get("features") if isinstance(value, dict) else value
    if opening is None or not isinstance(listing, list):
        raise InputError(f"{source}: must hold a JSON array of features")
    start = opening.start()
    if isinstance(value, dict):
        start = [member for member in _members(text, start) if member.key == "features"][-1].start
    for item in _members(text, start):
        if isinstance(item.value, dict) and "id" in item.value:
            yield str(item.value["id"]).strip(), list(_members(text, item.start))


def _members(text: str, opening: int) -> Iterator[_Member]:
    """The members of the object or array at `opening`, in text that is known to be JSON."""
    position = opening + 1
    while (gap := _GAP.match(text, position)) and text[gap.end()] not in "]}":
        key, start, colon = "", gap.end(), ""
        if text[opening] == "{":
            key, after = _decode(text, start)
            colon = found[0] if (found := _COLON.match(text, after)) else ""
            start = after + len(colon)
        value, position = _decode(text, start)
        yield _Member(key, value, start, position, gap[0].rpartition(",")[2], colon)


def _edits(members: list[_Member], fields: Mapping[str, object]) -> Iterator[tuple[int, int, str]]:
    for member in members:
        if member.key in fields:
            yield member.start, member.end, json.dumps(fields[member.key])
    last, present = members[-1], {member.key for member in members}
    for key, value in fields.items():
        if key not in present:
            yield last.end, last.end, f',{last.lead}"{key}"{last.colon}{json.dumps(value)}'
