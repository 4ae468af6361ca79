"""bun test."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line, joined
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally

_RESULT = r"\((?:pass|fail|skip|todo)\) |[✓✗»✎] "


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.file = ""
        self.in_recap = False

    def next_file(self, _: Line, file: str) -> None:
        self.file, self.in_recap = file_name(file), False

    def result(self, line: Line, mark: str, name: str) -> None:
        if (self.in_recap and self.file) or not (self.tally.has_header or mark[0] == "("):
            return
        self.tally.progress()
        name = re.sub(r" \[\d[\d.]*m?s\]$", "", name)
        test = " > ".join(filter(None, [self.file, name]))
        if mark not in ("(fail)", "✗"):
            self.tally.skip(test)
        elif name.endswith("(unnamed)"):  # A hook, which is counted as a test.
            self.tally.fail_to_load(test, _error(line))
        else:
            self.tally.fail(test, _error(line) or line.find_after(r"  \^ (.*)", 1))

    def recap(self, _: Line) -> None:
        self.in_recap = True

    def unhandled(self, line: Line) -> None:
        self.tally.fail_to_load(self.file or "bun test", line.find_after(EXCEPTION, 20))

    def summary(self, line: Line) -> None:
        lines = (text.strip() for text in line.before(9) if re.match(r" *\d+ [a-z]+$", text))
        counts = Counts(", ".join(lines))
        self.tally.progress()
        if counts.of("error"):
            self.tally.broke()
        if "pass" in counts or counts.of("fail"):
            passed, failed = counts.of("pass"), counts.of("fail")
            executed = passed + max(failed - self.tally.unloaded, 0)
            self.tally.finish(passed, failed, counts.of("skip", "todo"), executed)
        self.file, self.in_recap = "", False

    def no_tests(self, _: Line) -> None:
        if self.tally.has_header:
            self.tally.finish(0, 0, 0)

    def look_for_tests(self, text: str) -> None:
        if not self.tally.running and "\n(pass) " in text:
            self.tally.progress()


def _error(line: Line) -> str:
    """An error is printed before the result of its test."""
    lines: list[str] = []
    for text in line.before(80):
        if re.match(_RESULT, text):
            break
        lines.insert(0, text)
        if re.match(EXCEPTION, text):
            return joined(each for each in lines if not re.match(r" +at ", each))
    return ""


_FILE = (r"(?:::group::)?(\S+\.[cm]?[jt]sx?):$", _Parser.next_file)

FORMAT = Format(
    name="bun",
    languages=("javascript",),
    header=r"bun test v\d",
    parser=_Parser,
    gate=r"[b✗»✎#RTNe]|\([fst]|\d++ t",
    rules={
        r"(?=[(✗»✎])(\((?:fail|skip|todo)\)|[✗»✎]) (.+)": _Parser.result,
        r"(?=\d)\d++ tests? (?:failed|skipped|todo):$": _Parser.recap,
        r"# Unhandled error between tests": _Parser.unhandled,
        r"Ran \d+ tests? across \d+ files?\.": _Parser.summary,
        r"(?:The following filters did not|No tests found!|error: 0 test files)": _Parser.no_tests,
        r'error: regex ".*" matched 0 tests': _Parser.no_tests,
    },
    within={"s:\n": _FILE, "x:\n": _FILE},
    passes=("\n(pass) ", "✓"),
    between=_Parser.look_for_tests,
)
