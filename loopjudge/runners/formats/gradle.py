"""Gradle. It counts tests only when some fail, so its runs have no total."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally

_TEST_TASK = (
    r"(?:> Task )?(?::[\w.-]++)*?:(?:test|(?!compile|clean|process)\w+Test|test\w+UnitTest)"
)


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.has_tests = False
        self.counts: list[Counts] = []

    def task(self, _: Line, state: str) -> None:
        self.tally.enclose()
        self.has_tests |= state not in ("NO-SOURCE", "SKIPPED")

    def result(self, line: Line, test: str, word: str) -> None:
        self.tally.progress()
        if word == "SKIPPED":
            self.tally.skip(test)
        else:
            self.tally.fail(test, line.message(r"\s+at |$|\S"))

    def totals(self, _: Line, totals: str) -> None:
        self.tally.progress()
        self.counts = [*self.counts[:1000], Counts(totals)]

    def ended(self, line: Line, result: str) -> None:
        tally, counts = self.tally, self.counts
        if result == "FAILED":
            tally.broke()
        if counts:
            failed = sum(each.of("failed") for each in counts)
            skipped = sum(each.of("skipped") for each in counts)
            total = sum(each.of("tests completed", "test completed") for each in counts)
            tally.finish(total - failed - skipped, failed, skipped)
        elif tally.seen_passing or tally.seen_skipped:
            tally.finish(tally.seen_passing, len(tally.suspects), tally.seen_skipped)
        elif tally.running:
            tally.finish_uncounted(passed=self.has_tests and result != "FAILED")
        tally.lacks_total |= tally.spoke
        self.has_tests, self.counts = False, []

    def went_wrong(self, line: Line) -> None:
        self.tally.broke(line.message(r"\* Try|$"))
        error = line.find_before(r"\S+:\d+: error: .*|e: .*", 200)
        if found := re.match(r"(?:e: )?(\S+?):\d+(?::\d+)?:? (?:error: )?(.*)", error):
            self.tally.fail_to_load(file_name(found[1]), found[2])


_RESULT = (r"([A-Za-z]\S*+(?: \S++)*? > .+) (FAILED|SKIPPED)$", _Parser.result)

FORMAT = Format(
    name="gradle",
    languages=("java",),
    parser=_Parser,
    rules={
        rf"(?=[>:]){_TEST_TASK}(?: ([A-Z-]+))?$": _Parser.task,
        r"(?=\d)(\d++ tests? completed, \d++ failed.*)": _Parser.totals,
        r"BUILD (SUCCESSFUL|FAILED) in \d": _Parser.ended,
        r"\* What went wrong:": _Parser.went_wrong,
    },
    within={"FAILED\n": _RESULT, "SKIPPED\n": _RESULT},
    passes=(" PASSED",),
)
