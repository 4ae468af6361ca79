"""Making other people's text safe and short enough to show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|[@-_])")
# Control characters, bidirectional overrides, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(
    r"""
      [\\`*\[\]<>|&~$@]             # Besides CommonMark's: GitHub's strike-through, maths and mail.
    | (?<!\w)_ | _(?!\w)            # Within a word it is no emphasis.
    | :(?=//) | (?<=www)\.          # GitHub makes a link of a bare address.
    | ^\# | ^[-+=](?=[-= ])         # A heading, a bullet or a rule.
    | ^\d+[.)](?=[ ])               # A numbered list.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def printable(text: str) -> str:
    """The text without anything that a terminal would obey. Line feeds and tabs stay."""
    return _UNPRINTABLE.sub("", _ESCAPES.sub("", text))


def one_line(text: str, limit: int = 300) -> str:
    """The text as one printable line of at most `limit` characters."""
    line = " ".join(printable(text.strip()[: limit * 20].replace("\r", " ")).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def markdown_line(text: str, limit: int = 300) -> str:
    """One line that Markdown shows as it is, after a bullet or in a table cell."""
    return escape_markdown(one_line(text, limit))


def escape_markdown(line: str) -> str:
    """The sign that would become markup is the last character of each match."""
    return _MARKDOWN.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", line)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 test`, `2 tests`."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], limit: int = 3) -> str:
    """`a, b, c and 4 more`."""
    shown = ", ".join(items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit} more"


def with_full_stop(text: str) -> str:
    """For a sentence that ends in other people's words, which may have a stop of their own."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def numbered(names: Iterable[str], form: str = "{} ({})") -> Iterator[str]:
    """The names, with a number after each one that is used again: `a`, `a (2)`."""
    seen: dict[str, int] = {}
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        yield form.format(name, seen[name]) if seen[name] > 1 else name


def render_moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
