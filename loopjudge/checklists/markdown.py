"""Checklists in Markdown. What looks like an item or a check is read, or marked as a fault."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from loopjudge.checklists.boxes import BULLET, Box, find_box
from loopjudge.checklists.entry import Entry, key_of
from loopjudge.text import one_line, printable

_NEW_LINE_OF_A_LIST = re.compile(rf"[\s>]*(?:{BULLET}\s|\|)")
_ENDING = re.compile(
    r"(?im)[*_]*\((?:(?P<manual>manual)|check:\s*(?P<quote>`+)(?P<command>[^`](?s:.*?))(?P=quote))"
    r"\s*\)[*_.\s]*$"
)
_LIKE_A_CHECK = re.compile(
    r"(?im)[(\[{\uff08][\s*_`]*checks?[\s*_]*[:=\uff1a]"
    r"|\(check\s+`[^`]* [^`]*`\)[*_.\s]*$"
    r"|(?:^|[-–—,;.|]\s)[\s*_]*check[*_]*:[\s*_]*`[^`]+`[).\s]*$"
)
_LIKE_MANUAL = re.compile(r"(?i)(?<![\w`])[(\[]\s*manual\s*(?:[):]|\](?![(\[]))")
_NOT_PROSE = re.compile(r"(?i)\s*<(?:!--|pre\b|script\b|style\b)")
# Not `Optional chaining`, nor `Add an optional title`: those are work.
_OPTIONAL_HEADING = re.compile(
    r"(?i)(?:^[\W\d_]*|[:(\[/]\s*|\s[-–—]\s)[*_]*optional[*_]*(?:\s+(?:\w+\s)?"
    r"(?:task|item|step|feature|enhancement|improvement|extra|follow-up|goal|test|work|polish)s?)?"
    r"(?:\W*$|\s*[:(),/\]]|\s(?:[-–—&]|but|if)\s)"
)
_OPTIONAL_ITEM = re.compile(r"(?i)[\d.\s*_]*(?:[(\[]optional[)\]]|optional[*_]*:)")
_BELOW_ALL_HEADINGS = 7

_MISPLACED_CHECK = "a check must end the item that it belongs to, once, as (check: `CMD`)"
_MISPLACED_BOX = "has a box that begins no item. Write `- [ ] text`, or put the box in backticks"
_INDENTED = "is indented like code. Unindent it if it is an item, or else put it in a fence"
_NEVER_CLOSED = "begins a code block or comment that is never closed, and hides the items below it"


class _Item(NamedTuple):
    line: int
    box: Box
    lines: list[str]


def parse_markdown(text: str) -> list[Entry]:
    """The parser only tells prose from code and comments.

    People indent lists, and wrap them in tags, in ways that CommonMark reads as one paragraph.
    """
    text = printable(re.sub(r"\r\n?", "\n", text))
    lines = text.split("\n")
    parser = MarkdownIt("commonmark", {"maxNesting": 200}).disable(["inline", "reference"])
    tokens = parser.parse(text)
    entries: list[Entry] = []
    optional_rank, optional_until, item_end = None, 0, 0
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.map is None:
            continue
        if token.type == "list_item_open":
            item_end = token.map[1]
        rank = _rank(opening, token)
        if rank and rank <= (optional_rank or _BELOW_ALL_HEADINGS):
            optional_rank = rank if _says_optional(token.content, rank) else None
        if fault := _hidden_items(token, lines):
            entries.append(_fault(token.map[0] + 1, fault))
            continue
        found = list(_read_block(token, lines))
        if optional_rank or token.map[0] < optional_until:
            found = [entry._replace(is_optional=True) for entry in found]
        elif len(found) == 1 and found[0].is_optional and not found[0].is_decoration:
            # What is nested in an optional item is optional too.
            optional_until = item_end if found[0].line == token.map[0] + 1 else 0
        entries += found
    return entries


def _rank(opening: Token | None, token: Token) -> int | None:
    """A heading's level. A paragraph outside any list, such as `**Optional**`, serves as one."""
    if opening is None or token.type != "inline":
        return None
    if opening.type == "heading_open":
        return int(opening.tag[1])
    return _BELOW_ALL_HEADINGS if opening.level == 0 else None


def _says_optional(heading: str, rank: int) -> bool:
    title = heading.partition("\n")[0]
    is_a_sentence = rank == _BELOW_ALL_HEADINGS and len(title.split()) > 3
    return not is_a_sentence and _OPTIONAL_HEADING.search(title) is not None


def _hidden_items(token: Token, lines: list[str]) -> str | None:
    """Why we cannot tell whether the items in this code or comment were meant as such."""
    assert token.map
    first, end = token.map
    if token.type == "code_block":
        before = next((line for line in reversed(lines[:first]) if line.strip()), "")
        may_be_an_example = before.rstrip().endswith(":")
        fault = _INDENTED if may_be_an_example else None
    elif token.type == "fence":
        is_closed = end - first > 1 and lines[end - 1].strip(" \t>").startswith(token.markup)
        # If its end was forgotten, the end of the next block closes it.
        holds_a_fence = re.search(rf"(?m)^\s*{token.markup}\w", token.content)
        ran_on = holds_a_fence and token.info.strip() not in ("", "md", "markdown")
        fault = None if is_closed and not ran_on else _NEVER_CLOSED
    elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
        fault = None if "-->" in token.content else _NEVER_CLOSED
    else:
        return None
    return fault if fault and any(map(_is_open_item, lines[first:end])) else None


def _is_open_item(line: str) -> bool:
    box = find_box(line)
    return bool(box and box.text and not (box.is_ticked or box.is_misplaced))


def _read_block(token: Token, lines: list[str]) -> Iterator[Entry]:
    assert token.map
    is_html = token.type == "html_block" and not _NOT_PROSE.match(token.content)
    if not (token.type in ("inline", "code_block") or is_html):
        return
    is_prose = token.type != "code_block"
    items: list[_Item] = []
    is_continued = False
    for number in range(*token.map):
        line = lines[number]
        box = find_box(line)
        is_continued = is_continued and not _NEW_LINE_OF_A_LIST.match(line)
        if box and not (box.is_misplaced or (box.is_emoji and is_continued)):
            items.append(_Item(number + 1, box, [box.text]))
            is_continued = token.type == "inline" and "|" not in line[:1]
        elif is_prose and box and box.is_misplaced:
            yield _fault(number + 1, _MISPLACED_BOX)
        elif is_continued:
            items[-1].lines.append(line.lstrip(" \t>"))
        elif is_prose and _has_stray_check(line):
            yield _fault(number + 1, _MISPLACED_CHECK)
    yield from (_entry(item) for item in items if "".join(item.lines).strip())


def _has_stray_check(line: str) -> bool:
    """As in a bullet or a paragraph of its own. The notation, quoted as code, is no check."""
    return re.search(r"(?i)(?<!`)\(check:\s*`", line) is not None


def _entry(item: _Item) -> Entry:
    whole = re.sub(r"(?s)<!--.*?-->", "", "\n".join(item.lines)).strip()
    ending = _ENDING.search(whole)
    wording = whole[: ending.start()] if ending else whole
    command = ending and ending["command"] and ending["command"].replace("\n", " ").strip()
    text = one_line(wording) or one_line(command or whole)
    is_manual = bool(_LIKE_MANUAL.search(wording) or (ending and ending["manual"]))

    fault = None
    if len(_LIKE_A_CHECK.findall(whole)) > (1 if command else 0):
        fault = _MISPLACED_CHECK
    elif command and is_manual:
        fault = "an item has a check or is manual, not both"
    return Entry(
        id=text,
        text=text,
        keys=[key_of(part) for part in accumulate(wording.split("\n"), "{} {}".format)],
        is_ticked=item.box.is_ticked,
        line=item.line,
        command=command or None,
        is_manual=is_manual,
        is_optional=item.box.is_optional or item.box.is_emoji or bool(_OPTIONAL_ITEM.match(text)),
        is_decoration=item.box.is_emoji,
        fault=fault,
    )


def _fault(line: int, fault: str) -> Entry:
    return Entry("", "", [""], is_ticked=False, line=line, fault=fault)
