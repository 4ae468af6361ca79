"""pytest, from -qq to -vv, with xdist, sugar, reruns and subtests."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.formats.pytest_failures import TITLE, Failures, split_id
from loopjudge.runners.tally import Counts, Tally

_WORD = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|error|warning|tests? collected)"
_TOTALS = rf"((?:no tests \w+|\d+ {_WORD})[a-z\d, ]*?) in \d[\d.]*+(?:s| seconds)(?: \(.*\))?"
_PERCENT = r"\[ *(?:\d+%|\d+/ *\d+)\]"
_PROGRESS = rf"(\S+\.py )?([.sxXFERu,-]++) *+({_PERCENT})?$"
_SHORT_SUMMARY = "short test summary info"
_RAISED = r"(?:INTERNALERROR> |E +)([\w.]+(?:Error|Exception).*)"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.root = ""
        self.reset()

    def reset(self) -> None:
        self.part = ""
        self.selected = 0
        self.shows_failures = False
        self.failures = Failures()
        self.failed_subtests = 0
        self.marks = ""
        """The progress of a run without a header, once it has reached 100%."""

    def rootdir(self, _: Line, folder: str) -> None:
        self.root = folder.partition(", ")[0]

    def collected(self, _: Line, number: str, rest: str) -> None:
        if self.tally.running:
            self.selected = int(number) - Counts(rest.strip(" /")).of("deselected")

    def heading(self, _: Line, title: str) -> None:
        if title in ("FAILURES", "ERRORS"):
            self.tally.progress()
            self.shows_failures = self.tally.seen_failing = True
        self.part = title if self.tally.running or title == _SHORT_SUMMARY else ""

    def section(self, line: Line, title: str) -> None:
        is_sugar = line.text[0] == "―" and self.tally.has_header
        if is_sugar or self.part in ("FAILURES", "ERRORS"):
            self.shows_failures = self.tally.seen_failing = True
            self.failures.add_section(self.without_root(title), line)

    def listed(self, line: Line, word: str, rest: str) -> None:
        """A line of the short summary: `FAILED id - message`."""
        test, message = split_id(rest)
        is_node = re.match(r"\S+\.py(?:::|$)", test)
        if (is_node and not self.part) or (self.part == _SHORT_SUMMARY and rest[0] != "["):
            self.result(line, test, word, message)

    def subtest(self, line: Line, rest: str) -> None:
        self.failed_subtests += 1
        self.listed(line, "FAILED", rest)

    def verbose(self, line: Line, test: str, word: str) -> None:
        if not self.part:
            self.result(line, test, word)

    def worker(self, line: Line, word: str, test: str) -> None:
        self.verbose(line, test.strip(), word)

    def result(self, _: Line, test: str, word: str, message: str = "") -> None:
        file, colons, name = test.partition("::")
        test = file.replace("\\", "/") + colons + self.without_root(name)
        self.tally.progress()
        if word in ("FAILED", "ERROR"):
            self.tally.seen_failing = True
            self.failures.add_id(word, test, message)
        elif colons:
            self.tally.skip(test)

    def without_root(self, name: str) -> str:
        """Parameters may hold the project's folder, which is not part of a test's id."""
        return name.replace(self.root, ".") if len(self.root) > 1 else name

    def all_run(self, line: Line) -> None:
        """The last progress line, which is all that -qq prints of a green run."""
        if self.tally.has_header:
            return
        if self.marks:
            self.finish_without_summary()
        self.tally.progress()
        if re.match(_PROGRESS, line.text):
            self.marks = _marks([line.text, *line.before(400)])

    def counted(self, line: Line, done: str, total: str) -> None:
        if done == total:
            self.all_run(line)

    def stopped(self, _: Line, reason: str) -> None:
        if "KeyboardInterrupt" in reason or "Exit" in reason:
            self.tally.spoke = self.tally.interrupted = True
            self.tally.explain(f"pytest stopped early: {reason}")

    def crashed(self, line: Line) -> None:
        self.tally.broke(line.find_after(_RAISED, 200))

    def died(self, line: Line, error: str) -> None:
        """The interpreter crashed, and under -q its stack may be all that names pytest."""
        if line.find_after(r'  File ".*[/\\]_pytest[/\\]', 200):
            self.tally.progress()
            self.tally.explain(error)

    def conftest(self, line: Line) -> None:
        self.tally.fail_to_load("conftest.py", line.find_after(_RAISED))

    def coverage(self, line: Line) -> None:
        self.tally.explain(line.text)

    def sugar(self, line: Line) -> None:
        totals = [text.strip() for text in line.until(r"(?! )", 400) if re.match(r" +\d", text)]
        if totals:
            self.summary(line, ", ".join(totals))

    def bare_summary(self, line: Line, totals: str) -> None:
        """-q prints no header, and no rule around its summary."""
        if not self.tally.has_header:
            self.summary(line, totals)

    def summary(self, line: Line, totals: str) -> None:
        counts = Counts(totals)
        failed = counts.of("failed", "error", "subtests failed")
        reported = sum(counts.values()) - counts.of("warning", "rerun", "deselected")
        if not failed and self.shows_failures:
            return  # A failing test printed it.
        adds_up = reported == self.selected or (failed and self.tally.seen_failing)
        if self.tally.running and not adds_up and _has_later_summary(line):
            return
        # A subtest or a teardown that fails is counted beside its test.
        executed = counts.of("passed", "xpassed") + self.failures.setup_errors
        executed += max(counts.of("failed") - self.failed_subtests, 0)
        self.failures.report(self.tally)
        passed = counts.of("passed") or counts.of("xpassed")
        self.tally.finish(passed, failed, counts.of("skipped"), executed)
        self.reset()

    def finish_without_summary(self) -> None:
        marks = self.marks
        self.failures.report(self.tally)
        self.tally.finish(marks.count("."), marks.count("F") + marks.count("E"), marks.count("s"))
        self.tally.lacks_total = True
        self.reset()

    def close(self, end: Line) -> None:
        if self.marks and not self.tally.interrupted:
            self.finish_without_summary()
            return
        last = list(end.before(400))
        # Under -q -s, a test may have printed what looked like the summary.
        ends_in_dots = self.tally.spoke and end.find_before(r"\.[.sxXFE]*$", 1)
        if not self.tally.running and (ends_in_dots or any(map(_is_progress, last))):
            self.tally.progress()
        if self.tally.running:
            marks = _marks(last)
            self.tally.seen_passing += marks.count(".")
            self.tally.seen_skipped += marks.count("s")
            self.tally.seen_failing |= "F" in marks or "E" in marks
            self.failures.report(self.tally)


def _has_later_summary(line: Line) -> bool:
    """Another summary follows, with no sign of another run before it."""
    later = line.until(rf".*session starts|{_PROGRESS}(?<=\])", 400)
    return any(map(_is_summary, later))


def _is_summary(text: str) -> bool:
    return " in " in text and bool(re.match(rf"(?:=+ )?{_TOTALS}(?: =+)?$", text))


def _is_progress(text: str) -> bool:
    if "::" in text:
        return bool(re.match(r"(?:\[gw\d+\] .*PASSED \S+|\S+\.py::.* PASSED)", text))
    match = re.match(_PROGRESS, text)
    return bool(match and match[3])


def _marks(lines: list[str]) -> str:
    """The marks on the progress lines of one run, from lines that are given last first."""
    marks = ""
    for number, text in enumerate(lines):
        if "session starts" in text or (marks and "[100%]" in text) or _is_summary(text):
            break
        if (match := re.match(_PROGRESS, text)) and (match[1] or match[3] or not number):
            marks += match[2]
    return marks


_VERBOSE = (
    r"([^\s:]++::[^\s\[]++(?:\[.*\])?)(?: <- \S+)? (FAILED|ERROR|SKIPPED|XFAIL)\b",
    _Parser.verbose,
)

FORMAT = Format(
    name="pytest",
    languages=("python",),
    header=r"(?:=+ test session starts =+$|Test session starts \()",
    parser=_Parser,
    gate=r"[=_―!FESXIRTcnr.sx]|\d++ [a-z]",
    rules={
        rf"=+ {_TOTALS} =+$": _Parser.summary,
        rf"(?=[\dn]){_TOTALS}$": _Parser.bare_summary,
        r"Results \(\d[\d.]*s.*\):$": _Parser.sugar,
        r"==++ ([A-Za-z][\w :.-]*) =+$": _Parser.heading,
        TITLE: _Parser.section,
        r"(?=[FESX])(FAILED|ERROR|SKIPPED|XFAIL) (\S.*)": _Parser.listed,
        r"rootdir: (.+)": _Parser.rootdir,
        r"collect(?:ing \.\.\. collect)?ed (\d{1,12}) items?(.*)": _Parser.collected,
        r"\d\d*+ workers? \[(\d{1,12}) items?\]()": _Parser.collected,
        r"!!+ (.+) !!+$": _Parser.stopped,
        r"INTERNALERROR> Traceback": _Parser.crashed,
        r"ImportError while loading conftest": _Parser.conftest,
        r"FAIL Required test coverage": _Parser.coverage,
        r"[.sxXFE][.sxXFE]*+ ++\[(\d+)/(\d+)\]$": _Parser.counted,
    },
    within={
        # It follows an unfinished line when a run was killed, or a test runs pytest under -s.
        "= test session starts =": (r"(?:\S+\.py.*[ .sxFE]|[.sxFE]+)=+ test session starts", None),
        "Fatal Python error": (r".*(Fatal Python error: .*)", _Parser.died),
        "FAIL": _VERBOSE,
        "ERROR": _VERBOSE,
        "SKIPPED": _VERBOSE,
        "SUBFAIL": (r"(?=[S(\[])(?:SUBFAILED|.* SUBFAIL)[^\n]*? (\S+\.py::.*)", _Parser.subtest),
        **{
            f"] {word}": (rf"\[gw\d+\](?: \[ *\d+%\])? ({word}) (.+)", _Parser.worker)
            for word in ("FAILED", "ERROR", "SKIPPED", "XFAIL")
        },
        "[100%]": (r"[.sxXFERu,-]*+ *+\[100%\]$", _Parser.all_run),
    },
    passes=("PASSED",),
    close=_Parser.close,
)
