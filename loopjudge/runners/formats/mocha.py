"""Mocha, with the reporters that end in `N passing`."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line, first, joined
from loopjudge.runners.tally import MAX_IDS, Counts, Tally

_RESULT = r" +(?:[✔✓√] |\d+\) |- )"
_LISTED = r"\n    ([^:\n]++):.*+\n  [✔✓√] \1: \d+ms"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.details_due = 0

    def opening(self, line: Line) -> None:
        """Mocha has no header but two empty lines. After npm's banner there are three."""
        if self.tally.running or line.find_before(r"> ", 3):
            return
        # Jest ticks off its tests in the same way, under the name of their file.
        below = line.until(r" ?(?:PASS|FAIL) +\S+\.\w+", 30)
        if re.match(r"  [✔✓√] ", line.text) or first(r"    +[✔✓√] ", below):
            self.tally.enclose()

    def numbered(self, line: Line, indent: str, title: str) -> None:
        if self.details_due and len(indent) == 2:
            self.detail(line, title)
        elif self.tally.running and len(self.tally.suspects) < MAX_IDS:
            self.tally.glimpse(" ".join([*_suites(line, len(indent)), title]))

    def detail(self, line: Line, title: str) -> None:
        """A title runs over several lines, a suite on each, and ends with a colon."""
        lines = [title, *line.until(r" +at |  \d+\) ", 24)]
        ends = next((n for n, text in enumerate(lines) if text.endswith(":")), None)
        if ends is not None:
            self.details_due -= 1
            test = " ".join(text.strip() for text in lines[: ends + 1])
            error = joined(text for text in lines[ends + 1 : ends + 5] if "+ expected" not in text)
            self.tally.fail(test.removesuffix(":"), error)

    def pending(self, line: Line, indent: str, title: str) -> None:
        if self.tally.running and len(self.tally.skips) < MAX_IDS:
            self.tally.skip(" ".join([*_suites(line, len(indent)), title]))

    def summary(self, line: Line, passed: str) -> None:
        pending = int(line.find_after(r"  (\d{1,12}) pending$", 1) or 0)
        failed = int(line.find_after(r"  (\d{1,12}) failing$", 2) or 0)
        # An empty line ends the summary. Without it, `failing` may have been cut off.
        is_whole = failed or "" in line.after(2) or _shows_only_passes(line)
        if not is_whole and (passed != "0" or self.tally.running):
            self.tally.progress()
            return
        # A hook that fails is counted as a test.
        details = line.until(r"  \d+ passing \(", 400) if failed else []
        hooks = len(re.findall(r'"(?:before|after) \w+" hook.*:\n', "\n".join(details)))
        self.tally.has_header = True  # Its summary is complete, whatever came before it.
        self.tally.forget_glimpses()
        self.tally.finish(int(passed), failed, pending, int(passed) + max(failed - hooks, 0))

    def failing(self, line: Line, number: str) -> None:
        if line.previous is None or re.match(r"  \d+ (?:passing|pending)", line.previous):
            self.tally.broke()
            self.details_due = int(number)

    def json(self, line: Line) -> None:
        counts = Counts(" ".join(line.after(5)).replace('"', ""))
        if list(counts) == ["suites", "tests", "passes", "pending", "failures"]:
            self.tally.finish(counts["passes"], counts["failures"], counts["pending"])

    def crashed(self, line: Line) -> None:
        self.tally.broke(line.find_after(EXCEPTION, 12) or line.text)

    def no_tests(self, _: Line) -> None:
        self.tally.finish(0, 0, 0)

    def look_for_tests(self, text: str) -> None:
        """The list reporter names each test twice, and no suite above it."""
        if not self.tally.running and re.search(_LISTED, text):
            self.tally.progress()


def _shows_only_passes(line: Line) -> bool:
    return bool(line.find_before(r" +[✔✓√-] ")) and not line.find_before(r"(?:.* )? \d+\) ", 400)


def _suites(line: Line, indent: int) -> list[str]:
    titles: list[str] = []
    for text in line.before(400):
        depth = len(text) - len(text.lstrip())
        if indent <= 2:
            break
        if depth == indent - 2 and not re.match(_RESULT, text):
            indent = depth
            titles.insert(0, text.strip())
    return titles


FORMAT = Format(
    name="mocha",
    languages=("javascript",),
    parser=_Parser,
    gate=r"(?!    ✔)(?:E|(?<=\n\n\n)| ++[\d\x22E-])",
    rules={
        r"  (\d{1,12}) passing \(\d+\w+\)$": _Parser.summary,
        r"  ([1-9]\d{0,11}) failing$": _Parser.failing,
        r"(  ++)\d++\) (.+)": _Parser.numbered,
        r"(  ++)- (.+)": _Parser.pending,
        r"  (?<=\n\n\n  )\S": _Parser.opening,
        r'  "stats": \{$': _Parser.json,
        r" Exception during run: ": _Parser.crashed,
        r"Error: No test files found": _Parser.no_tests,
    },
    passes=("✔", "✓", "√"),
    between=_Parser.look_for_tests,
)
