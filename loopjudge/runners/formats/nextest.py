"""cargo nextest."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.formats.cargo import panic_message
from loopjudge.runners.tally import Counts, Tally

_TIME = r" \[[ >\d.s]{8,12}\]"
_FAILED = r"FAIL|SIG[A-Z]+|ABO?RT|SEGV|TIMEOUT|TMT|XFAIL|LEAK-FAIL"
_STATUS = rf" *+(?:TRY \d+ )?[A-Z][A-Z+/\d -]*{_TIME}"


def _result(tally: Tally, line: Line, retry: str, word: str, test: str) -> None:
    if not tally.summaries:
        tally.progress()
    if word == "SKIP":
        tally.skip(test)
    elif word == "PASS":
        tally.acquit(test)
    elif tally.running or tally.red or not retry:
        output = line.until(rf"{_STATUS}|──────|error: test run", 200)
        tally.fail(test, panic_message(output) or (word if word != "FAIL" else ""))


def _summary(tally: Tally, _: Line, run: str, planned: str, totals: str) -> None:
    counts = Counts(re.sub(r" \([^()]*\)", "", totals))
    tally.interrupted |= bool(planned)
    failed = max(int(run) - counts.of("passed"), 0)
    tally.finish(counts.of("passed"), failed, counts.of("skipped"))


def _look_for_tests(tally: Tally, text: str) -> None:
    if not tally.running and not tally.summaries and re.search(rf"    PASS{_TIME}", text):
        tally.progress()


FORMAT = Format(
    name="nextest",
    languages=("rust",),
    header=r" ++Starting \d+ tests? across \d+ binar",
    rules={
        rf" ++(?!PASS)(TRY \d+ )?(PASS|SKIP|{_FAILED}){_TIME} (?:\([^()\n]*+\) )?(\S.*)": _result,
        rf" ++Summary{_TIME} (\d{{1,12}})(/\d+)? tests? run: (\d+ passed.*)": _summary,
        r"error: test run failed": lambda tally, _: tally.broke(),
    },
    passes=("PASS [",),
    between=_look_for_tests,
)
