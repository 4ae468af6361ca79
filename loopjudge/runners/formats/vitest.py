"""Vitest."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line
from loopjudge.runners.tally import Counts, Tally

# A project's name is between bars, or between spaces when it is coloured.
_PROJECT = r"(?:\|[^|\n]++\| | \S[^>\n]{0,60}?  )?"
_FILE = r"\S+\.\w+"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.part = ""

    def banner(self, line: Line, title: str) -> None:
        self.part = title
        if title.startswith(("Unhandled", "Uncaught", "Unexpected", "Startup")):
            self.tally.broke(line.find_after(EXCEPTION, 12))

    def failure(self, line: Line, file: str, rest: str) -> None:
        # Failures with the same error are listed together above it.
        error = line.find_after(r"(?! FAIL )(.+)")
        self.tally.progress()
        if rest.startswith(" ["):
            self.tally.fail_to_load(file, error)
        elif self.part.startswith("Failed Suites"):
            self.tally.fail_to_load(file + rest, error)
        else:
            self.tally.fail(file + rest, error)

    def listed(self, line: Line, indent: str, mark: str, name: str) -> None:
        if not self.tally.has_header or re.search(r" \(\d+ tests?\b", name):
            return
        test = re.sub(r"(?: \d+ms)?(?: \(retry x\d+\))?(?: \[[^\[]*\])?$", "", name, count=1)
        if not re.match(rf"{_FILE} > ", test):
            file = line.find_before(rf" [\u276f✓↓] {_PROJECT}({_FILE}) +\(", 400)
            # Version 4 indents a test under titles that it does not print.
            test = f"{file} > {test}" if len(indent) == 3 else ""
        if mark == "×":
            self.tally.glimpse(test or name, line.find_after(r" +→ (.*)", 1))
        else:
            self.tally.skip(test)

    def file(self, _: Line, totals: str) -> None:
        self.tally.progress()
        self.tally.seen_failing |= "failed" in totals

    def summary(self, line: Line, totals: str, total: str) -> None:
        counts = Counts(totals)
        files = line.find_before(r" *Test Files  (.*)", 1)
        errors = int(line.find_after(r" +Errors  (\d{1,12}) error", 2) or 0)
        if "failed" in files:
            self.tally.broke()
        elif not files and not counts.of("failed") and not errors:
            self.tally.progress()  # A file may have failed to load.
            return
        passed, failed = counts.of("passed"), counts.of("failed")
        self.tally.interrupted |= sum(counts.values()) < int(total or 0)
        self.tally.finish(passed, failed + errors, counts.of("skipped", "todo"), passed + failed)
        self.part = ""

    def no_tests(self, _: Line) -> None:
        self.tally.finish(0, 0, 0)

    def fragment(self, _: Line) -> None:
        if not self.tally.summaries:
            self.tally.progress()

    def look_for_files(self, text: str) -> None:
        """A passing file, in a log whose header is cut off."""
        if not self.tally.running and re.search(rf"\n ✓ {_FILE} +(?:\(\d+ tests?[ )]|> )", text):
            self.tally.progress()

    def coverage(self, line: Line) -> None:
        self.tally.explain(line.text)


FORMAT = Format(
    name="vitest",
    languages=("javascript",),
    header=r" (?:RUN|DEV)  v\d",
    parser=_Parser,
    gate=r"[⎯NE]| ++[RDF\u276f×↓□TS]",
    rules={
        r"⎯++ (.+) ⎯+$": _Parser.banner,
        rf" FAIL  {_PROJECT}({_FILE})( > .*| \[ .*)": _Parser.failure,
        rf" \u276f {_PROJECT}{_FILE} +\((\d+ tests?.*)\)": _Parser.file,
        rf"( ++)([×↓□]) {_PROJECT}(.+)": _Parser.listed,
        r"   ++Tests  (no tests|\d[^(\n]*+)(?:\((\d{1,12})\))?$": _Parser.summary,
        r"No test files found, exiting": _Parser.no_tests,
        r" Test Files  \d": lambda parser, _: parser.tally.progress(),
        r"   ++Start at  \d": _Parser.fragment,
        r"ERROR: Coverage for ": _Parser.coverage,
    },
    passes=("\n   ✓ ",),
    between=_Parser.look_for_files,
)
