"""How a runner's output is described to the scanner."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, takewhile
from typing import Any, NamedTuple

from loopjudge.runners.tally import Tally

SIGHT_CHARS = 16_384
"""How far a parser can see before and after its line."""
EXCEPTION = r"\s*+((?:[\w.$]{0,80}(?:Error|Exception)\b[^:]{0,40}|error): .*)"
"""A line that states an error, in most languages."""


class Line:
    """A line that a rule matched, and the text around it."""

    __slots__ = ("_reach", "_start", "_window")

    def __init__(self, window: str, start: int, reach: int = SIGHT_CHARS) -> None:
        self._reach = reach
        """The most lines that it shows in either direction."""
        self._window = window
        self._start = start
        """Where the line feed before the line is."""

    @property
    def text(self) -> str:
        return self._window[self._start + 1 : self._window.find("\n", self._start + 1)]

    def after(self, limit: int = 60) -> Iterator[str]:
        """The lines that follow."""
        window = self._window
        start = window.find("\n", self._start + 1) + 1
        for _ in range(min(limit, self._reach)):
            end = window.find("\n", start, self._start + SIGHT_CHARS)
            if end < 0 or not start:
                return
            yield window[start:end]
            start = end + 1

    def before(self, limit: int = 60) -> Iterator[str]:
        """The lines that came before, the nearest first."""
        window, end = self._window, self._start
        for _ in range(min(limit, self._reach)):
            start = window.rfind("\n", max(self._start - SIGHT_CHARS, 0), end)
            if start < 0:
                return
            yield window[start + 1 : end]
            end = start

    @property
    def previous(self) -> str | None:
        """None where the log begins with this line."""
        return next(self.before(1), None)

    @property
    def next(self) -> str:
        return next(self.after(1), "")

    def find_after(self, pattern: str, limit: int = 60) -> str:
        return first(pattern, self.after(limit))

    def find_before(self, pattern: str, limit: int = 60) -> str:
        return first(pattern, self.before(limit))

    def until(self, pattern: str, limit: int = 60) -> list[str]:
        """The lines that follow, up to one that begins with the pattern."""
        stops = re.compile(pattern).match
        return list(takewhile(lambda text: not stops(text), self.after(limit)))

    def message(self, until: str, skip: int = 0) -> str:
        """The next few lines of text as one, up to a line that begins with `until`."""
        return joined(self.until(until, 14 + skip)[skip:])


def may_hold(text: str, needle: str) -> bool:
    """False if a character of the needle is absent, which is found fifty times as fast."""
    return all(map(text.__contains__, needle))


def joined(lines: Iterable[str]) -> str:
    """The first few lines of an error, as one."""
    return " ".join(islice(filter(None, map(str.strip, lines)), 4))


def first(pattern: str, lines: Iterable[str]) -> str:
    """From the first line that begins with the pattern: its last group, else the line."""
    for match in filter(None, map(re.compile(pattern).match, lines)):
        return match[match.lastindex] if match.lastindex else match.string
    return ""


Handler = Callable[..., None]
"""Called with the parser, the Line, and the groups of its pattern ("" where one took no part)."""


class Format(NamedTuple):
    name: str
    languages: tuple[str, ...] | None
    """What its tests can reach, so that code in other languages need have no tests. None for any.

    The names are those of `loopjudge.languages`, for the languages that it has.
    """
    rules: Mapping[str, Handler]
    """Patterns that match at the start of a line. The first that matches is used."""
    parser: Callable[[Tally], object] | None = None
    """Makes what the handlers are called with, if they need more memory than the Tally."""
    header: str | None = None
    """The line that opens a run. From there to the summary, other runners' lines are plain text."""
    speaks_late: bool = False
    """What its tests print can come before any line of its own."""
    gate: str = ""
    """How the lines of all rules and of the header begin. It only saves time."""
    within: Mapping[str, tuple[str, Handler | None]] = {}
    """Rules for lines that have no fixed beginning, under the literal text that they hold.

    One without a handler is a header.
    """
    passes: tuple[str, ...] = ()
    """Text that appears once for each passed test, counted without a call for each."""
    between: Callable[[Any, str], None] | None = None
    """Is called with the text between the lines that rules matched."""
    close: Callable[[Any, Line], None] | None = None
    """Is called at the end of the log, and sees back to the last summary of any runner."""
