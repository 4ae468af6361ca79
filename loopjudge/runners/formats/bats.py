"""bats on a terminal, or with --pretty. Otherwise it writes TAP."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.tally import Counts, Tally


def _file(tally: Tally, line: Line) -> None:
    if line.find_after(r" [✓✗-] ", 4):
        tally.progress()


def _result(tally: Tally, line: Line, mark: str, name: str) -> None:
    if not tally.running:
        return
    name = re.sub(r" \(skipped.*| \[\d+\]$", "", name)
    if mark == "✗":
        tally.fail(name, line.message(r"(?!   \S|     )"))
    else:
        tally.skip(name)


def _summary(tally: Tally, line: Line, totals: str) -> None:
    if tally.running:
        counts = Counts(totals)
        failed, skipped = counts.of("failure"), counts.of("skipped")
        tally.interrupted |= bool(counts.of("not run"))
        tally.finish(counts.of("test") - failed - skipped - counts.of("not run"), failed, skipped)


FORMAT = Format(
    name="bats",
    languages=None,  # Its tests run programs, which may be in any language.
    rules={
        r" ([✗-]) (.+)": _result,
        r"(\d++ tests?, \d++ failures?(?:, \d++ [a-z ]+?)*)(?: in \d+ seconds?)?$": _summary,
    },
    within={".bats\n": (r"\S+$", _file)},
    passes=("\n ✓ ",),
)
