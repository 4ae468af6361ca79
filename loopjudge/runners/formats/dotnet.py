"""dotnet test. Projects run side by side, each with a header and a summary."""

from loopjudge.runners.format import Format, Line
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.summaries_due = 0

    def started(self, _: Line) -> None:
        self.tally.progress()
        self.summaries_due += 1

    def failure(self, line: Line, test: str) -> None:
        self.tally.progress()
        self.tally.fail(test, _message(line))

    def skipped(self, _: Line, test: str) -> None:
        if self.tally.running:
            self.tally.skip(test)

    def terminal_failure(self, _: Line, test: str, error: str) -> None:
        self.tally.fail(test, error)

    def summary(self, _: Line, totals: str) -> None:
        counts = Counts(totals)
        passed = counts.of("passed", "succeeded")
        self.tally.finish(passed, counts.of("failed"), counts.of("skipped"))
        self.summaries_due = max(self.summaries_due - 1, 0)

    def long_summary(self, line: Line) -> None:
        if line.find_after(r" Total time: ", 4) and line.previous is not None:
            self.summary(line, ", ".join(line.until(r" Total time: ")))

    def no_tests(self, line: Line) -> None:
        self.summary(line, "")

    def aborted(self, line: Line) -> None:
        self.tally.broke(line.text)

    def not_compiled(self, _: Line, file: str, error: str) -> None:
        self.tally.fail_to_load(file_name(file), error)

    def close(self, _: Line) -> None:
        if self.summaries_due:
            self.tally.progress()


def _message(line: Line) -> str:
    return line.message(r"  Stack Trace:|\S", skip=1) if line.next == "  Error Message:" else ""


FORMAT = Format(
    name="dotnet",
    languages=("csharp",),
    parser=_Parser,
    rules={
        r"Test run for .*\.dll ?\(": _Parser.started,
        r"  Failed (.+) \[[^\[\]\n]*+\]$": _Parser.failure,
        r"  Skipped (.+?)(?: \[[^\[\]\n]*+\])?$": _Parser.skipped,
        r"      (\S.*) \(\d[\w ]*s\): Error Message: ?(.*)": _Parser.terminal_failure,
        r"(?:Passed|Failed|Skipped)! +- (Failed: .*)": _Parser.summary,
        r"Test summary: (total: .*)": _Parser.summary,
        r"Total tests: \d+$": _Parser.long_summary,
        r"No test (?:is available in|matches the given)": _Parser.no_tests,
        r"(?:The active test run was aborted|Test Run (?:Aborted|Failed))": _Parser.aborted,
    },
    within={": error CS": (r" *+(\S[^(\n]*+)\(\d+,\d+\): (error [^\[\n]*+)", _Parser.not_compiled)},
    passes=("\n  Passed ",),
    close=_Parser.close,
)
