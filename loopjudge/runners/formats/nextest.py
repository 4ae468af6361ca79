"""cargo nextest."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.formats.cargo import panic_message
from loopjudge.runners.tally import Counts, Tally

_TIME = r" \[[ >\d.s]{8,12}\]"
_STATUS = rf" *+(?:TRY \d+ )?[A-Z][A-Z+/\d -]*{_TIME}"


def _result(tally: Tally, line: Line, retry: str, word: str, test: str) -> None:
    if not tally.summaries:
        tally.progress()
    if word == "SKIP":
        tally.skip(test)
    elif word == "PASS":
        tally.acquit(test)
    elif tally.running or tally.red or not retry:
        output = line.until(rf"{_STATUS}|──────", 200)
        tally.fail(test, panic_message(output) or (word if word != "FAIL" else ""))


def _summary(tally: Tally, _: Line, planned: str, totals: str) -> None:
    counts = Counts(re.sub(r" \([^()]*\)", "", totals))
    tally.interrupted |= bool(planned)
    failed = counts.of("failed", "timed out", "exec failed")
    tally.finish(counts.of("passed"), failed, counts.of("skipped"))


def _look_for_tests(tally: Tally, text: str) -> None:
    if not tally.running and not tally.summaries and re.search(rf"    PASS{_TIME}", text):
        tally.progress()


FORMAT = Format(
    name="nextest",
    signs=("Starting ", "Summary [", "PASS [", "FAIL [", "error: test run failed"),
    header=r" ++Starting \d+ tests? across \d+ binar",
    rules={
        r" ++(?!PASS)(TRY \d+ )?(PASS|SKIP|FAIL|SIG[A-Z]+|ABORT|TIMEOUT|TMT|XFAIL|LEAK-FAIL|[A-Z]{4}(?<=ABRT|SEGV))"
        rf"{_TIME} (?:\([^()\n]*+\) )?(\S.*)": _result,
        rf" ++Summary{_TIME} \d+(/\d+)? tests? run: (.*)": _summary,
        r"error: test run failed": lambda tally, _: tally.broke(),
    },
    passes=("PASS [",),
    between=_look_for_tests,
)
