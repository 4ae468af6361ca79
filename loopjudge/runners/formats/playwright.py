"""Playwright Test, with its list, line and dot reporters."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line
from loopjudge.runners.tally import MAX_ERRORS, Counts, Tally

# In a log that Windows saved as "ANSI", the arrow is a byte that is not UTF-8.
_ARROW = r"(?:›|\\x9b)"
_TEST = rf"((?:\[[^\]\n]*+\] {_ARROW} )?[^\s:]++:\d++:\d++ {_ARROW} .*)"
_TOTAL = r"  (\d{1,12}) (failed|flaky|skipped|interrupted|did not run|passed(?= \(\d))"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.errors: dict[str, str] = {}
        self.counts = Counts("")
        self.listing = ""

    def result(self, _: Line, mark: str, title: str) -> None:
        self.tally.progress()
        if mark == "-":
            self.tally.skip(_id(title))
        else:
            self.tally.glimpse(_id(re.sub(r" \(\d[\d.]*(?:ms|s|m)\)$", "", title)))

    def detail(self, line: Line, title: str) -> None:
        error = line.message(r" ++(?:at |>? *+\d+ \||Call log)|  \d")
        self.tally.glimpse(_id(title), error)
        if len(self.errors) < MAX_ERRORS:
            self.errors[_id(title)] = error

    def total(self, line: Line, number: str, word: str) -> None:
        if not self.tally.running:
            # Without the header, only the last lines of a summary identify the runner.
            if word != "passed" and not line.find_after(rf"    {_TEST}|  \d+ passed \(\d", 3):
                return
            self.tally.progress()
        if not self.counts and line.previous != "" and not self.tally.has_header:
            self.counts["cut off"] = word != "failed"
        self.counts[word], self.listing = int(number), word
        self.finish_if_last(line)

    def listed(self, line: Line, title: str) -> None:
        if not self.listing:
            return
        test = _id(title)
        if self.listing == "failed":
            # The heading of an error goes on with the step that failed.
            steps = (error for name, error in self.errors.items() if name.startswith(f"{test} › "))
            self.tally.fail(test, self.errors.get(test) or next(steps, ""))
        self.finish_if_last(line)

    def finish_if_last(self, line: Line) -> None:
        if re.match(rf"{_TOTAL}|    {_TEST}", line.next):
            return
        counts, self.counts, self.listing = self.counts, Counts(""), ""
        if counts.of("cut off"):
            return
        self.tally.interrupted |= bool(counts.of("interrupted", "did not run"))
        self.tally.has_header = True
        self.tally.finish(counts.of("passed", "flaky"), counts.of("failed"), counts.of("skipped"))
        self.errors = {}

    def outside_tests(self, line: Line) -> None:
        self.tally.broke(line.find_before(r"Timed out .*|Error: .*") or line.text)

    def no_tests(self, line: Line) -> None:
        if error := line.find_before(EXCEPTION):
            self.tally.broke(error)
        self.tally.finish(0, 0, 0)

    def look_for_tests(self, text: str) -> None:
        if not self.tally.running and re.search(rf"\n  ✓ ++\d++ {_TEST}", text):
            self.tally.progress()


def _id(title: str) -> str:
    title = re.sub(_ARROW, "›", title)
    title = re.sub(r" \(retry #\d+\)$", "", title.rstrip(" ─="))
    place, _, names = title.replace("\\", "/").partition(":")
    return f"{place} {names.partition(' ')[2]}"


FORMAT = Format(
    name="playwright",
    languages=("javascript",),
    header=r"Running \d+ tests? using \d+ workers?",
    parser=_Parser,
    gate=r"[RTE]|  [^✓]",
    rules={
        rf"  ([✘x-]) ++\d++ {_TEST}": _Parser.result,
        rf"  \d++\) {_TEST}": _Parser.detail,
        _TOTAL: _Parser.total,
        rf"    {_TEST}": _Parser.listed,
        r"  \d+ errors? w(?:as|ere) not a part of any test": _Parser.outside_tests,
        r"Timed out waiting \S+ for the .*test suite": lambda p, line: p.tally.broke(line.text),
        r"Error: No tests found": _Parser.no_tests,
    },
    passes=("✓",),
    between=_Parser.look_for_tests,
)
