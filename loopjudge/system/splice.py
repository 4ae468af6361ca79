"""The JSON editor: it rewrites what differs from the wanted value, and no other character."""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

from loopjudge.errors import MalformedError

_GAP = re.compile(r"[\s,]*")
_COLON = re.compile(r"\s*:\s*")
_OPENING = re.compile(r"[\[{]")
_INDENT = re.compile(r"[\[{]\r?\n([ \t]+)")
_STRING_OR_COMMENT = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"|(?P<comment>//[^\r\n]*|/\*.*?\*/)', re.DOTALL
)
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    """An object's key and value, or an array's item, with its place in the text."""

    key: str
    value: object
    start: int
    value_start: int
    end: int
    gap: str
    """What stands between it and the bracket or member before it."""
    colon: str

    @property
    def lead(self) -> str:
        """The white space before it."""
        lead = without_comments(self.gap).rpartition(",")[2]
        own_line = re.search(r"\r?\n[ \t]*\Z", lead)
        return own_line[0] if own_line and _comments(self.gap) else lead


def without_comments(text: str) -> str:
    """Gemini CLI's settings may hold comments. They become spaces, so that positions stay."""

    def blanked(found: re.Match[str]) -> str:
        return re.sub(r"[^\r\n]", " ", found[0]) if found["comment"] else found[0]

    return _STRING_OR_COMMENT.sub(blanked, text) if "//" in text or "/*" in text else text


def _comments(text: str) -> list[str]:
    return [found[0] for found in _STRING_OR_COMMENT.finditer(text) if found["comment"]]


def members(text: str) -> Iterator[Member]:
    """The members of the first object or array in a valid text."""
    written, text = text, without_comments(text)
    if (opening := _OPENING.search(text)) is None:
        return
    end = opening.end()
    while (gap := _GAP.match(text, end)) and text[gap.end()] not in "]}":
        key, value_start, colon = "", gap.end(), ""
        if opening[0] == "{":
            key, key_end = _decode(text, value_start)
            colon = found[0] if (found := _COLON.match(text, key_end)) else ""
            value_start = key_end + len(colon)
        value, end = _decode(text, value_start)
        yield Member(
            key, value, gap.end(), value_start, end, written[gap.start() : gap.end()], colon
        )


def with_value(text: str, wanted: object, source: str) -> str:
    """The text of an object or array, changed to hold `wanted`. Errors name `source`."""
    # A Markdown fence may stand around it.
    plain = without_comments(text)
    opening = _OPENING.search(plain)
    start = opening.start() if opening else 0
    try:
        present, end = _decode(plain, start)
    except json.JSONDecodeError as error:
        raise MalformedError(f"{source}: is not valid JSON at line {error.lineno}") from None
    line_end = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := _INDENT.search(text)) else "  "
    return text[:start] + _edited(text[start:end], present, wanted, line_end, indent) + text[end:]


def _edited(text: str, present: object, wanted: object, lead: str, indent: str) -> str:
    """`text` is that of the value `present`, and `lead` the white space before its member."""
    if _is_same(present, wanted):
        return text
    both_have_members = isinstance(present, dict | list) and present and wanted
    if both_have_members and type(present) is type(wanted):
        return _with_members(text, wanted, indent)
    rendered = _render(wanted, lead, indent)
    if isinstance(wanted, dict | list):
        return rendered[0] + _on_own_lines(_comments(text), lead, indent) + rendered[1:]
    return rendered


def _on_own_lines(comments: list[str], lead: str, indent: str) -> str:
    """For comments whose place is gone. Whatever follows must not join a `//` line."""
    line_start = lead if "\n" in lead else "\n"
    lines = "".join(f"{line_start}{indent}{comment}" for comment in comments)
    return lines and lines + line_start


def _with_members(text: str, wanted: Any, indent: str) -> str:
    """The gaps keep their places. A further member is laid out as the last one was."""
    present = list(members(text))
    last = present[-1]
    pieces, closing = [text[0]], text[last.end :]
    further_gap = f",{last.lead}"
    first_further_gap = further_gap
    # A comment after the last member stays with it.
    if len(wanted) > len(present) and "\n" in last.lead and _comments(closing):
        remark = closing[:-1].rstrip()
        first_further_gap, closing = f",{remark}{last.lead}", closing[len(remark) :]
    gaps = chain((member.gap for member in present), [first_further_gap], repeat(further_gap))
    for key, value, member in _paired(wanted, present):
        pieces.append(next(gaps))
        if member:
            old = text[member.value_start : member.end]
            pieces.append(text[member.start : member.value_start])
            pieces.append(_edited(old, member.value, value, member.lead, indent))
        else:
            if isinstance(wanted, dict):
                pieces.append(json.dumps(key, ensure_ascii=False) + last.colon)
            pieces.append(_render(value, last.lead, indent))
    left_over = [comment for member in present[len(wanted) :] for comment in _comments(member.gap)]
    return "".join(pieces) + _on_own_lines(left_over, last.lead, "") + closing


def _paired(wanted: Any, present: list[Member]) -> list[tuple[str, object, Member | None]]:
    """Each wanted key and value, with the member that it is to be made from."""
    if isinstance(wanted, dict):
        by_key = {member.key: member for member in present}
        return [(key, value, by_key.get(key)) for key, value in wanted.items()]
    if len(wanted) == len(present):
        return [("", value, member) for value, member in zip(wanted, present, strict=True)]
    # An item was added or removed, so the others are found by their values.
    by_value = {json.dumps(member.value): member for member in present}
    return [("", value, by_value.get(json.dumps(value))) for value in wanted]


def _is_same(present: object, wanted: object) -> bool:
    """Unlike `==`, this tells `false` from `0`, and sees the order of keys."""
    return json.dumps(present) == json.dumps(wanted)


def _render(value: object, lead: str, indent: str) -> str:
    """On one line, unless the member has a line of its own."""
    line_start = re.search(r"\r?\n[ \t]*\Z", lead)
    if line_start is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", line_start[0])
