"""PHPUnit."""

import re

from loopjudge.runners.format import Format, Line, joined
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.part = ""

    def heading(self, _: Line, kind: str) -> None:
        self.part = kind.removesuffix("s")

    def test(self, line: Line, name: str) -> None:
        # The values of a data set follow its name.
        test = re.sub(r'( with data set (?:#\d+|"[^"]*")) \(.*', r"\1", name)
        if self.part in ("error", "failure", "PHPUnit error"):
            self.tally.progress()
            self.tally.fail(test, line.message(r"$"))
        elif self.part in ("skipped test", "incomplete test"):
            self.tally.skip(test)

    def testdox(self, line: Line, mark: str, name: str) -> None:
        if not self.tally.has_header:
            return
        owner = line.find_before(r"\S.*", 400)
        if mark == "✘":
            said = (text.strip(" │┐├") for text in line.until(r"(?!   [│┐├])", 3))
            self.tally.glimpse(f"{owner}: {name}", joined(said))
        else:
            self.tally.skip(f"{owner}: {name}")

    def summary(self, _: Line, totals: str) -> None:
        counts = Counts(totals)
        failed, skipped = counts.of("error", "failure"), counts.of("skipped", "incomplete")
        self.tally.finish(counts.of("test") - failed - skipped, failed, skipped)
        self.part = ""

    def no_tests(self, line: Line) -> None:
        self.summary(line, "")

    def fatal(self, line: Line, error: str, file: str) -> None:
        if self.tally.running or line.find_after(r"#\d+ .*PHPUnit", 6):
            self.tally.fail_to_load(file_name(file), error)

    def not_loaded(self, line: Line) -> None:
        file = line.find_after(r"Location: (.+):\d+$", 12)
        self.tally.fail_to_load(file_name(file) or "PHPUnit", line.find_after(r"Message: +(.*)", 2))


FORMAT = Format(
    name="phpunit",
    languages=("php",),
    header=r"PHPUnit \d\S* (?:by Sebastian|#)",
    parser=_Parser,
    rules={
        r"There w(?:as|ere) \d+ (.+):$": _Parser.heading,
        r"(?=\d)\d++ tests? triggered (.+):$": _Parser.heading,
        r"(?=\d)\d++\) ([\w\\]++(?:::.*)?)$": _Parser.test,
        r" ([✘↩∅]) (.+)": _Parser.testdox,
        r"OK \((\d+ tests?), \d+ assertions?\)": _Parser.summary,
        r"(?=T)(Tests: \d+, Assertions: \d+.*)\.$": _Parser.summary,
        r"No tests executed!": _Parser.no_tests,
        r"PHP (?:Fatal|Parse) error: +(.*) in (\S+\.php)": _Parser.fatal,
        r"An error occurred inside PHPUnit\.$": _Parser.not_loaded,
    },
)
