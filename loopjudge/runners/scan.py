"""One pass over a log, which hands each format the few lines that concern it.

Python is slow by the line, so regular expressions and substring searches do the walking, and a
format takes part only where one of its signs shows or one of its runs is under way.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

from loopjudge.runners.format import SIGHT_CHARS, Format, Handler, Line
from loopjudge.runners.tally import Tally
from loopjudge.runners.unknown import Marks

_Event = tuple[int, Format, Handler | None, Sequence[str]]
"""Where a line starts, whose it is, its handler (None for a header), and the groups."""


class _Reader:
    """A format's parser with its tally."""

    def __init__(self, form: Format) -> None:
        self.form = form
        self.tally = Tally(form.name)
        self.parser = form.parser(self.tally) if form.parser else self.tally

    def skim(self, window: str, start: int, end: int) -> None:
        for mark in self.form.passes:
            self.tally.seen_passing += window.count(mark, start, end)
        if self.form.between:
            self.form.between(self.parser, window[start:end])


class Scanner:
    def __init__(self, formats: Sequence[Format]) -> None:
        self.marks = Marks()
        self._formats = formats
        self._readers: dict[str, _Reader] = {}
        self._host: _Reader | None = None
        """The run that has printed its header and not yet its summary."""
        self._guests: dict[str, _Reader] = {}
        """Runs inside the host's. If the host finishes, its tests printed them."""
        self._window = "\n"
        self._done = 0
        self._is_first = True

    @property
    def is_inside_a_run(self) -> bool:
        return self._host is not None

    def feed(self, text: str) -> None:
        """Take whole lines. The last ones wait until what follows them is in sight."""
        keep = max(self._done - SIGHT_CHARS, 0)
        self._window = self._window[keep:] + text
        self._done -= keep
        if len(self._window) - self._done > 4 * SIGHT_CHARS:
            self._scan(self._window.rfind("\n", 0, -SIGHT_CHARS), at_edge=self._is_first)

    def flush(self) -> None:
        self._scan(len(self._window) - 1, at_edge=True)

    def close(self) -> list[Tally]:
        """The tally of each runner that wrote to the log."""
        self.flush()
        readers = [*self._readers.values(), *self._guests.values()]
        for reader in readers:
            if reader.form.close:
                reader.form.close(reader.parser, Line(self._window, len(self._window) - 1))
            reader.tally.abandon()
        return [reader.tally for reader in readers if reader.tally.spoke]

    def _scan(self, end: int, *, at_edge: bool) -> None:
        window, start = self._window, self._done
        if end <= start:
            return
        awake = self._awake(start, end, at_edge)
        events = [event for form in awake for event in _events(form, window, start, end)]
        events.sort(key=itemgetter(0))
        skimmed = {form.name: start for form in awake if form.passes or form.between}
        for position, form, handler, groups in events:
            reader = self._reader(form, is_header=handler is None)
            if form.name in skimmed:
                reader.skim(window, skimmed[form.name], position)
                skimmed[form.name] = position
            if handler is None:
                reader.tally.begin()
                self._host = self._host or reader
            else:
                handler(reader.parser, Line(window, position), *groups)
            if self._host and not self._host.tally.running:
                self._host, self._guests = None, {}
                skimmed = dict.fromkeys(skimmed, position)
        for form in awake:
            if form.name in skimmed:
                self._reader(form).skim(window, skimmed[form.name], end)
        if not any(reader.tally.spoke for reader in self._readers.values()):
            self.marks.read(window[start : end + 1])
        self._done, self._is_first = end, False

    def _reader(self, form: Format, *, is_header: bool = False) -> _Reader:
        readers = self._readers
        if self._host:
            guest = self._guests.get(form.name)
            is_nested = is_header or (guest is not None and guest.tally.running)
            if self._host.form is not form or is_nested:
                readers = self._guests
        if form.name not in readers:
            readers[form.name] = _Reader(form)
        return readers[form.name]

    def _awake(self, start: int, end: int, at_edge: bool) -> list[Format]:
        readers = [*self._readers.values(), *self._guests.values()]
        running = {reader.form.name for reader in readers if reader.tally.running}
        signs = tuple(s for form in self._formats if form.name not in running for s in form.signs)
        if at_edge:
            text = self._window[max(start - SIGHT_CHARS, 0) :]
            found = {sign for sign in signs if sign in text}
        else:
            beginnings = set(_any_of(signs).findall(self._window, max(start - SIGHT_CHARS, 0)))
            found = {sign for sign in signs for each in beginnings if sign.startswith(each)}
        return [f for f in self._formats if f.name in running or not found.isdisjoint(f.signs)]


def _events(form: Format, window: str, start: int, end: int) -> Iterator[_Event]:
    handlers = [*([None] if form.header else []), *form.rules.values()]
    pattern, rules = _combined((*([form.header] if form.header else []), *form.rules))
    for match in pattern.finditer(window, start):
        if match.start() >= end:
            break
        last = match.lastindex or 0
        number, first = rules[last]
        yield match.start(), form, handlers[number], match.groups("")[first : last - 1]
    for needle, (rule, handler) in form.within.items():
        found = window.find(needle, start, end)
        while found >= 0:
            position = window.rfind("\n", 0, found)
            if line := _line_pattern(rule).match(window, position + 1):
                yield position, form, handler, line.groups("")
            found = window.find(needle, window.find("\n", found), end)


@cache
def _line_pattern(rule: str) -> re.Pattern[str]:
    return re.compile(rule, re.MULTILINE | re.ASCII)


@cache
def _combined(rules: tuple[str, ...]) -> tuple[re.Pattern[str], dict[int, tuple[int, int]]]:
    """One pattern for all rules; and by its last group, each rule's number and first group.

    The group that tells a rule comes last, as `re` skips quickly only what begins with a literal.
    """
    pattern = _line_pattern(
        "\n(?:" + "|".join(f"{rule}(?P<r{n}>)" for n, rule in enumerate(rules)) + ")"
    )
    lasts = sorted(pattern.groupindex.values())
    return pattern, {last: (n, [0, *lasts][n]) for n, last in enumerate(lasts)}


@cache
def _any_of(signs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"\n[ 0-9]*+({_tree(s for s in signs if s[0] not in ' 0123456789')})")


def _tree(words: Iterable[str]) -> str:
    """A pattern for any of the words, which looks at each character once."""
    ordered = sorted(set(words))
    if not ordered or not ordered[0]:
        return "" if ordered else "(?!)"
    branches = [
        re.escape(first) + _tree(word[1:] for word in group)
        for first, group in groupby(ordered, itemgetter(0))
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
