"""Finding the checkbox in a line of Markdown, however it was typed."""

import re
from typing import NamedTuple

BULLET = r"(?:[-*+•◦‣·–—]|\d{1,9}[.)])"
_LEAD = re.compile(rf"(?:[\s>]|{BULLET}|[#_~]|<\w+>|[a-z][.)]\s|[\d.])*")
# `[-]` and `[~]` mean begun or dropped. spec-kit's `[P]` and a footnote's `[1]` are no boxes.
_MARK = r"(?i:[xvo_]|todo|wip|done)|[^\w\s\]\\]\ufe0f?|"
# Some editors escape the brackets, and Chinese and Japanese keyboards type wide ones.
_BRACKETS = rf"\\?[\[\uff3b【]\s*(?P<mark>{_MARK})\s*\\?[\]\uff3d】]"
_SYMBOL = r"(?P<symbol>[☐□⬜🔲☑☒✅])\ufe0f?"
_INPUT = r"(?P<input><input\b[^>]*\bcheckbox\b[^>]*>)"
_BOX = re.compile(f"{_BRACKETS}|{_SYMBOL}|{_INPUT}")
_TICKS = ("x", "v", "×", "✓", "✔", "√", "✅", "☑", "☒", "done")
_CODE = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)")
_LINK_TARGET = re.compile(r"\([^\s)]*[/.#][^)]*\)")
# `T001 [ ] Print them`, `**Status**: [ ] Open`, or an emoji before the box.
_LABEL = re.compile(r"(?:\S+\s+){0,2}\S*[\d:.][*_]*\s+|[^\w\s]+\s+")
# The legends `[ ] = to do` and `**- [ ]**: a checkbox`, and Go's `[]byte` at the start of a line.
_NO_ITEM = re.compile(r"[^\w\]]*\w?\W?\][*_ ]*=|[^\w\]]*\*\*- \[.\]\*\*|\s*\[\]\w")
# Kiro's mark.
_STAR = re.compile(r"\s?\\?\*(?=[\s\d])")


class Box(NamedTuple):
    text: str
    is_ticked: bool
    is_optional: bool = False
    is_misplaced: bool = False
    """It is an empty box inside a sentence, or one of several."""
    is_emoji: bool = False
    """✅ ticks what was ⬜, but more often it decorates prose."""


def find_box(line: str) -> Box | None:
    prose = _CODE.sub(lambda code: "`" * len(code[0]), line)
    start = _end_of_lead(prose)
    boxes = [box for box in _BOX.finditer(prose) if not _is_a_link(box)]
    boxes = [box for box in boxes if box["symbol"] != "✅"] or boxes
    if not boxes:
        return None
    # A sentence with both kinds explains the marks.
    is_a_legend = any(map(_is_ticked, boxes)) and not line.lstrip().startswith("|")

    box = boxes[0]
    before, after = line[start : box.start()], line[box.end() :]
    if not before:
        if _NO_ITEM.match(line):
            return None
        star = _STAR.match(after)
        text = after[star.end() :] if star else re.sub(r"^(?:\*\*|__)?:?(?=\s)", "", after)
        return Box(text.strip(), _is_ticked(box), bool(star), is_emoji=box["symbol"] == "✅")

    boxes = list(filter(_stands_alone, boxes))
    if len(boxes) == 1:
        box = boxes[0]
        before, after = line[start : box.start()], line[box.end() :]
        is_a_cell = before.rstrip().endswith("|") and "|" in after
        if is_a_cell or not after.strip("*_ \t") or _LABEL.fullmatch(before):
            text = f"{before} {after}".replace("|", " ").strip()
            return Box(text, _is_ticked(box), is_emoji=box["symbol"] == "✅")
    if is_a_legend or all(map(_is_ticked, boxes)):
        return None
    return Box(line.strip(), False, is_misplaced=True)


def _end_of_lead(line: str) -> int:
    lead = _LEAD.match(line)
    assert lead
    return lead.end()


def _is_a_link(box: re.Match[str]) -> bool:
    return bool(box["mark"] and _LINK_TARGET.match(box.string, box.end()))


def _stands_alone(box: re.Match[str]) -> bool:
    """Further into a line, brackets are more often code, as in `items[]` or `a[x]`."""
    is_plain = box["mark"] is None or box[0] == "[ ]" or box["mark"].lower() in _TICKS
    return is_plain and (box.string[box.start() - 1] in " \t|" or box["input"] is not None)


def _is_ticked(box: re.Match[str]) -> bool:
    if box["input"]:
        return re.search(r"\bchecked\b", box["input"]) is not None
    return (box["symbol"] or box["mark"]).lower().rstrip("\ufe0f") in _TICKS
