"""Maven's Surefire and Failsafe plugins."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally

_TOTALS = r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?"
_LEVEL = r"(?:\[[A-Z]++\] )?"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.is_building = False

    def started(self, _: Line) -> None:
        self.is_building = True

    def ended(self, _: Line, result: str) -> None:
        self.is_building = False
        if result == "FAILURE":
            self.tally.broke()

    def goal_failed(self, line: Line) -> None:
        self.tally.broke(line.find_after(r"\[ERROR\] (The forked VM.*)", 6) or line.text)

    def failure(self, line: Line, name: str) -> None:
        self.tally.progress()
        if name.startswith("Tests run:"):
            self.tally.seen_failing = True
            return
        self.tally.fail(_id(name), line.message(r"\s+at |\["))

    def recalled(self, _: Line, test: str, error: str) -> None:
        self.tally.glimpse(test, error)

    def flakes(self, line: Line) -> None:
        """These passed when they were run again."""
        for text in line.until(rf"{_LEVEL}(?:Tests run|Flakes):", 400):
            self.tally.acquit(_id(text.removeprefix("[WARNING] ")))

    def summary(self, _: Line, totals: str) -> None:
        counts = Counts(totals)
        failed, skipped = counts.of("failure", "error"), counts.of("skipped")
        self.tally.finish(counts.of("tests run") - failed - skipped, failed, skipped)

    def no_tests(self, _: Line) -> None:
        self.tally.spoke = True

    def not_compiled(self, _: Line, file: str, error: str) -> None:
        self.tally.fail_to_load(file_name(file), error)

    def close(self, end: Line) -> None:
        is_cut = (
            self.is_building
            if self.tally.spoke
            else end.find_before(rf"{_LEVEL}Tests run: \d.*elapsed")
        )
        if is_cut:
            self.tally.progress()


def _id(name: str) -> str:
    """Surefire 2 with JUnit 4 writes `test(Class)`."""
    return re.sub(r"^([^().]+)\(([\w.$\\]+)\)$", r"\2.\1", name.rstrip(" -"))


FORMAT = Format(
    name="maven",
    languages=("java",),
    header=rf"{_LEVEL} T E S T S$",
    parser=_Parser,
    rules={
        r"\[INFO\] Scanning for projects": _Parser.started,
        r"\[INFO\] BUILD (SUCCESS|FAILURE)": _Parser.ended,
        r"\[INFO\] (?:Tests are skipped|No tests to run)\.": _Parser.no_tests,
        r"\[ERROR\] Failed to execute goal ": _Parser.goal_failed,
        r"\[ERROR\] (\S[^:\n]*+(?::[/\\][^:\n]*+)?):\[\d+,\d+\] (.*)": _Parser.not_compiled,
        r"\[ERROR\]   ([A-Z]\w*+\.\w++):\d+\S*+ ?(.*)": _Parser.recalled,
        r"\[WARNING\] Flakes: ?$": _Parser.flakes,
        rf"{_LEVEL}({_TOTALS})$": _Parser.summary,
    },
    within={
        "<<< ": (rf"{_LEVEL}(.+?) Time elapsed: [^<\n]*+<<< (?:FAILURE|ERROR)!", _Parser.failure)
    },
    close=_Parser.close,
)
