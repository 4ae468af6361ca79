"""pytest, from -qq to -vv, with xdist, reruns and subtests."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.tally import MAX_IDS, Counts, Tally

_WORD = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests)"
_TOTALS = rf"(no tests ran|\d+ {_WORD}[a-z ]{{0,20}}?(?:, \d+ [a-z ]{{1,30}}?){{0,12}})"
_TIME = r" in \d[\d.]*+(?:s| seconds)(?: \([^)\n]*+\))?"
_PROGRESS = r"(?:\S+\.\w+ )?([.sxXFERu,-]+)(?: +\[ *(?:\d+%|\d+/\d+)\])? *$"
_NODE = r"([^\s:]++::[^\s\[]++(?:\[.*\])?)"


class _Section:
    """What the FAILURES part says of one test. Its title lacks the file."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.file = ""
        self.error = ""

    @property
    def guessed_id(self) -> str:
        name, bracket, parameters = self.title.partition("[")
        return "::".join(filter(None, [self.file, *name.split(".")])) + bracket + parameters


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.root = ""
        self.reset()

    def reset(self) -> None:
        self.part = ""
        self.selected = 0
        self.section: _Section | None = None
        self.sections: dict[str, list[_Section]] = {}
        self.named: dict[str, str] = {}
        self.teardowns = 0
        self.unloaded: set[str] = set()
        self.reached_end: Counts | None = None

    def rootdir(self, _: Line, folder: str) -> None:
        self.root = folder.partition(", ")[0]

    def collected(self, line: Line, number: str) -> None:
        if self.tally.running or "collected" in line.text:
            self.tally.progress()
            self.selected = int(number)

    def heading(self, _: Line, title: str) -> None:
        self.part, self.section = title, None
        if title in ("FAILURES", "ERRORS", "short test summary info"):
            self.tally.progress()
            self.tally.seen_failing |= title.isupper()

    def title(self, line: Line, title: str) -> None:
        if self.part not in ("FAILURES", "ERRORS") or not title.strip("_ "):
            return
        self.teardowns += title.startswith("ERROR at teardown of ")
        self.section = _Section(re.sub(r"^ERROR at \w+ of |^\[doctest\] ", "", title))
        if len(self.sections) < MAX_IDS:
            alike = self.sections.setdefault(self.section.title, [])
            alike += [self.section] * (len(alike) < 100)

    def error(self, _: Line, error: str) -> None:
        section = self.section
        # A syntax error shows its place and its source line first.
        if section and (not section.error or section.error.startswith('File "')):
            if not section.error or re.match(r"\w+Error", error):
                section.error = error

    def place(self, _: Line, file: str) -> None:
        if self.section and not self.section.file and not file.startswith(("/", "..")):
            self.section.file = file.replace("\\", "/")

    def captured(self, _: Line) -> None:
        self.section = None

    def listed(self, _: Line, word: str, rest: str) -> None:
        """A line of the short summary: `FAILED id - message`."""
        test, message = _split(rest)
        is_node = "::" in test or re.fullmatch(r"\S+\.py", test)
        if self.part != "short test summary info" and (self.part or not is_node):
            return
        if word in ("SKIPPED", "XFAIL"):
            if "::" in test:
                self.tally.skip(self.relative(test))
        elif is_node or (word == "ERROR" and " " not in test):
            self.tally.progress()
            self.name(test, message)

    def verbose(self, line: Line, test: str, word: str) -> None:
        self.tally.progress()
        if word in ("SKIPPED", "XFAIL"):
            self.tally.skip(self.relative(test))
        elif not self.part:
            self.name(test, "")

    def worker(self, line: Line, word: str, test: str) -> None:
        self.verbose(line, test.strip(), word)

    def name(self, test: str, message: str) -> None:
        self.tally.seen_failing = True
        if len(self.named) < MAX_IDS and not self.named.get(test):
            self.named[test] = message

    def percent(self, line: Line) -> None:
        """The end of the progress lines, which is all that -qq prints of a green run."""
        if self.part:
            return
        if self.reached_end and not self.tally.has_header:
            self.settle()
        self.tally.progress()
        marks = _progress([line.text, *line.before(400)])
        if marks and not self.tally.has_header and re.match(_PROGRESS, line.text):
            failed = marks.count("F") + marks.count("E")
            self.reached_end = Counts(
                f"{marks.count('.')} passed, {failed} failed, {marks.count('s')} skipped"
            )

    def interrupted(self, line: Line, reason: str) -> None:
        if "Interrupt" in reason or "Exit" in reason:
            self.tally.progress()
            self.tally.interrupted = True
            self.tally.explain(f"pytest stopped early: {reason}")

    def crashed(self, line: Line) -> None:
        self.tally.broke(line.find_after(r"(?:INTERNALERROR> |E +)(\w+(?:Error|Exception).*)", 200))

    def conftest(self, line: Line, path: str) -> None:
        self.tally.fail_to_load("conftest.py", line.find_after(r"E +(\w+(?:Error|Exception).*)"))

    def coverage(self, line: Line) -> None:
        self.tally.explain(line.text)

    def summary(self, _: Line, totals: str) -> None:
        counts = Counts(totals)
        failed = counts.of("failed", "error", "subtests failed")
        if not failed and self.sections and self.tally.running:
            return  # A failing test printed it.
        reported = sum(counts.values()) - counts.of("warning", "rerun")
        if not failed and 0 < reported < self.selected and not self.tally.interrupted:
            return
        self.finish(counts)

    def finish(self, counts: Counts) -> None:
        self.name_failures()
        passed = counts.of("passed", "xpassed")
        failed = counts.of("failed", "error")
        # A subtest or a teardown that fails is counted beside its test.
        tests = min(failed - self.teardowns - len(self.unloaded), self.distinct or failed)
        executed = passed + max(tests, 0)
        if self.selected:
            executed = min(executed, self.selected - counts.of("skipped", "xfailed") * (failed > 0))
        self.tally.finish(counts.of("passed") or passed, failed, counts.of("skipped"), executed)
        self.reset()

    def name_failures(self) -> None:
        for test, message in self.named.items():
            file, _, name = test.partition("::")
            head, bracket, parameters = name.partition("[")
            title = head.replace("::", ".") + bracket + parameters or f"ERROR collecting {file}"
            alike = self.sections.get(title) or [_Section(title)]
            self.report(test, alike[0].error or message, is_file=not name)
            del alike[: 1 if len(alike) > 1 else 0]
        if self.part != "short test summary info" and not self.named:
            for section in (each for alike in self.sections.values() for each in alike):
                file = section.title.removeprefix("ERROR collecting ")
                is_file = file != section.title
                self.report(file if is_file else section.guessed_id, section.error, is_file=is_file)
        self.distinct = len(self.tally.suspects) if len(self.tally.suspects) < MAX_IDS else 0

    def report(self, test: str, error: str, *, is_file: bool) -> None:
        if is_file:
            self.unloaded.add(test)
            self.tally.fail_to_load(test.replace("\\", "/"), error)
        else:
            self.tally.fail(self.relative(test), error)

    def relative(self, test: str) -> str:
        """The id with forward slashes, and without the project's folder in its parameters."""
        file, colons, name = test.partition("::")
        if len(self.root) > 1:
            name = name.replace(self.root, ".")
        return file.replace("\\", "/") + colons + name

    def settle(self) -> None:
        if self.reached_end and (self.reached_end.of("failed") or not self.tally.seen_failing):
            self.finish(self.reached_end)

    def close(self, end: Line) -> None:
        if not self.tally.interrupted:
            self.settle()
        last = list(end.before(400))
        if (
            not self.tally.running
            and last
            and re.search(r"(?:PASSED|\.) +\[ *\d+%\]", "".join(last[:2]))
        ):
            if not self.tally.spoke or "[100%]" not in "".join(last[:2]):
                self.tally.progress()
        if self.tally.running:
            marks = _progress(last)
            self.tally.seen_passing += marks.count(".")
            self.tally.seen_skipped += marks.count("s")
            self.tally.seen_failing |= "F" in marks or "E" in marks
            self.name_failures()


def _split(rest: str) -> tuple[str, str]:
    """An id and its message. Both may hold ` - `, the id only between its brackets."""
    test, _, message = rest.partition(" - ")
    if "[" in test and not test.endswith("]"):
        head, found, message = rest.partition("] - ")
        return head + found[:1], message
    return test.strip(), message


def _progress(lines: list[str]) -> str:
    """The marks on the progress lines of the last run, from lines that are given last first."""
    marks = ""
    for text in lines:
        if "test session starts" in text or (marks and re.search(r"\[100%\]| in \d", text)):
            break
        if (match := re.match(_PROGRESS, text)) and ("[" in text or " " in text or not marks):
            marks += match[1].strip("-")
    return marks


_VERBOSE = (rf"{_NODE}(?: <- \S+)? (FAILED|ERROR|SKIPPED|XFAIL)\b", _Parser.verbose)

FORMAT = Format(
    name="pytest",
    signs=(
        *("==== ", "=====", "= ", "%]", "FAILED ", "no tests ran", "INTERNALERROR>"),
        *("passed in", "passed,", "failed in", "failed,", "skipped in", "skipped,", "error in"),
        *("errors in", "deselected in", "xfailed in", "warning in", "warnings in"),
        "ImportError while loading conftest",
    ),
    header=r"=+ test session starts =+$",
    parser=_Parser,
    rules={
        rf"=+ {_TOTALS}{_TIME} =+$": _Parser.summary,
        rf"(?=[\dn]){_TOTALS}{_TIME}$": _Parser.summary,
        r"==++ ([A-Za-z][\w :.-]*) =+$": _Parser.heading,
        r"_+ (.+) _+$": _Parser.title,
        r"E  ++(.+)": _Parser.error,
        r"-+ Captured ": _Parser.captured,
        r"(?=[FESX])(?:SUB)?(FAILED|ERROR|SKIPPED|XFAIL)(?:[(\[].*?[)\]])? (\S.*)": _Parser.listed,
        r"\[gw\d+\](?: \[ *\d+%\])? (FAILED|ERROR|SKIPPED|XFAIL) (.+)": _Parser.worker,
        r"rootdir: (.+)": _Parser.rootdir,
        r"collect(?:ing \.\.\. collect)?ed (\d{1,12}) items?\b": _Parser.collected,
        r"!!+ (.+) !!+$": _Parser.interrupted,
        r"INTERNALERROR> Traceback": _Parser.crashed,
        r"ImportError while loading conftest '(.+)'": _Parser.conftest,
        r"FAIL Required test coverage": _Parser.coverage,
    },
    within={
        "FAILED": _VERBOSE,
        "ERROR": _VERBOSE,
        "SKIPPED": _VERBOSE,
        "XFAIL": _VERBOSE,
        "[100%]": (r"(?!.*PASSED)", _Parser.percent),
    },
    passes=("PASSED",),
    close=_Parser.close,
)
