"""Minitest, and Rails' runner on top of it."""

import re

from loopjudge.runners.format import Format, Line, first
from loopjudge.runners.tally import Counts, Tally


def _detail(tally: Tally, line: Line, kind: str) -> None:
    named = re.fullmatch(r"([^#]++#.*?)(?: \[[^\[]*\])?:", line.next)
    if not named:
        return
    tally.progress()
    # Specs are numbered by their place in the file.
    test = re.sub(r"#test_\d{4}_", "#", named[1])
    if kind == "Skipped":
        tally.skip(test)
    else:
        tally.fail(test, line.message(r"$| +\S+:\d+:in ", skip=1))


def _summary(tally: Tally, line: Line, totals: str) -> None:
    if tally.has_header and first(r"Finished in \d.* runs/s", line.until("Run options: ", 400)):
        return  # A test printed it.
    counts = Counts(totals)
    failed, skipped = counts.of("failure", "error"), counts.of("skip")
    tally.finish(counts.of("run", "test") - failed - skipped, failed, skipped)


def _interrupted(tally: Tally, line: Line) -> None:
    if tally.running:
        tally.interrupted = True
        tally.explain(line.text)


FORMAT = Format(
    name="minitest",
    languages=("ruby",),
    header=r"Run options: .*--seed[ =]\d",
    rules={
        r"(?: ++\d++\) |(?=[FES]))(Failure|Error|Skipped):$": _detail,
        r"(?=\d)(\d++ (?:runs|tests), \d++ assertions, \d++ failures, .* skips)": _summary,
        r"Interrupted\. Exiting": _interrupted,
    },
    passes=(" s = .",),
)
