"""Jest."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line, joined, may_hold
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import MAX_IDS, Counts, Tally

_PROJECT = r" ++(?:\S++ ++){0,4}?"
_FILE = r"(\S+\.[cm]?[jt]sx?)(?: \(\d.*\))?$"
_PASSED = rf"(?m)PASS(?:(?<=\nPASS)|(?<=\n PASS)){_PROJECT}(?=\S*(?:[._]test|[.-]spec)){_FILE}"
_NO_TESTS = ("Console", "Validation", "Deprecation", "Cannot log after", "Multiple configs")
_RESULTS = ("Passed", "Failed")
_JSON_COUNTS = ("PassedTests", "FailedTests", "PendingTests", "TodoTests")
_FAILED_IN_JSON = r'"fullName":"((?:[^"\\]|\\.)*+)",[^{}]{0,200}?"status":"failed"'
_END_OF_MESSAGE = r" ++(?:at |>? *+\d+ \|)|  ● |\S"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.file = ""
        self.file_failed = False

    def look_for_files(self, text: str) -> None:
        """Only the last passing file matters, to the skipped tests under it."""
        start = max(text.rfind("\nPASS "), text.rfind("\n PASS ")) if may_hold(text, "PAS") else -1
        if start >= 0 and (passed := re.compile(_PASSED).search(text, start)):
            self.tally.enclose()
            self.file, self.file_failed = file_name(passed[1]), False

    def failed_file(self, _: Line, file: str) -> None:
        self.tally.enclose()
        self.tally.seen_failing = True
        self.file, self.file_failed = file_name(file), True

    def failure(self, line: Line, title: str) -> None:
        if title.startswith(_NO_TESTS) or not (self.file_failed or " › " in title):
            return
        error = _error(line)
        self.tally.progress()
        if title == "Test suite failed to run":
            self.tally.fail_to_load(self.file, line.find_after(EXCEPTION, 40) or error)
        else:
            self.tally.fail(self.id([title]), error)

    def listed(self, line: Line, indent: str, mark: str, name: str) -> None:
        if not self.tally.running or len(self.tally.skips) >= MAX_IDS:
            return
        if mark == "✕":
            name = re.sub(r" \(\d[\d.]* ?m?s\)$", "", name)
            self.tally.glimpse(self.id([*_groups(line, len(indent)), name]))
        else:
            self.tally.skip(self.id([*_groups(line, len(indent)), name]))

    def id(self, names: list[str]) -> str:
        return " › ".join(filter(None, [self.file, *names]))

    def summary(self, line: Line, totals: str) -> None:
        counts = Counts(totals)
        files = line.find_before(r"Test Suites: +(.*)", 1)
        if not files and not line.next.startswith("Snapshots:"):
            self.lone_summary(line, counts)
            return
        if "failed" in files:
            self.tally.broke()
        elif not counts.of("failed") and (not files or (" of " in files and "skip" not in files)):
            # A file may have failed to load, or be running still.
            self.tally.progress()
            return
        self.finish(counts)

    def lone_summary(self, line: Line, counts: Counts) -> None:
        """Jest never prints this line alone. A test does, or a script that ends like Jest."""
        is_last = not line.find_after(r".*\S")
        # `grep Tests:` keeps the padding.
        is_filtered = not self.tally.running and line.text.startswith("Tests:  ")
        if (is_last and self.tally.running) or (counts.of("failed") and (is_last or is_filtered)):
            self.finish(counts)

    def finish(self, counts: Counts) -> None:
        self.tally.finish(counts.of("passed"), counts.of("failed"), counts.of("skipped", "todo"))
        self.file, self.file_failed = "", False

    def json(self, line: Line) -> None:
        """The report of --json, which Vitest writes too."""
        counts = {word: int(n) for word, n in re.findall(r'"num(\w+)":(\d{1,12}),', line.text)}
        said = Counts(line.find_before(r" *Tests:? +(\d.*)", 8))
        if counts.get("FailedTestSuites"):
            self.tally.broke()
        if said and all(said.of(word.lower()) == counts.get(f"{word}Tests") for word in _RESULTS):
            return  # It repeats the summary above.
        self.tally.progress()
        for name in re.findall(_FAILED_IN_JSON, line.text):
            self.tally.fail(name)
        if counts.keys() >= {"FailedTestSuites", *_JSON_COUNTS}:
            passed, failed, pending, todo = (counts[word] for word in _JSON_COUNTS)
            self.tally.finish(passed, failed, pending + todo)

    def no_tests(self, _: Line) -> None:
        self.tally.finish(0, 0, 0)

    def fragment(self, _: Line) -> None:
        if not self.tally.summaries:
            self.tally.progress()

    def exited(self, line: Line) -> None:
        self.tally.progress()
        self.tally.explain(line.text.strip(" ●"))

    def coverage(self, line: Line) -> None:
        self.tally.explain(line.text)


def _error(line: Line) -> str:
    """Of a diff, the lines that differ say more than its legend and its first lines."""
    lines = line.until(_END_OF_MESSAGE)
    if any(text.startswith("    - Expected  - ") for text in lines[:6]):
        changes = [text for text in lines if text.startswith(("    - ", "    + "))]
        lines = [*lines[:2], *changes[2:]]
    return joined(lines)


def _groups(line: Line, indent: int) -> list[str]:
    """The `describe` titles above a test, which are the lines that are less and less indented."""
    titles: list[str] = []
    for text in line.before(400):
        depth = len(text) - len(text.lstrip())
        if indent <= 2 or not depth:
            break
        if depth < indent:
            indent = depth
            titles.insert(0, text.strip())
    return titles


FORMAT = Format(
    name="jest",
    languages=("javascript",),
    parser=_Parser,
    gate=r"(?!    ✓)(?:[FTNRJ{]| ++[F●✕○✎c])",
    rules={
        rf"FAIL{_PROJECT}{_FILE}": _Parser.failed_file,
        rf" FAIL{_PROJECT}{_FILE}": _Parser.failed_file,
        r"  ● (\S.*)": _Parser.failure,
        r"  ●  process\.exit called": _Parser.exited,
        r"(  ++)(✕|○ skipped|✎ todo) (.+)": _Parser.listed,
        r"Tests: ++((?:\d++ [a-z]++, )*\d++ total)$": _Parser.summary,
        r"No tests found(?:, exiting with code| related to files|$)": _Parser.no_tests,
        r"Test Suites: .*total$": lambda parser, _: parser.tally.progress(),
        r"  console\.(?:log|info|warn|error|debug)$": _Parser.fragment,
        r"Ran all test suites": _Parser.fragment,
        r'\{"num(?:Failed|Total)TestSuites":': _Parser.json,
        r"Jest: .*threshold": _Parser.coverage,
    },
    passes=("✓", "√"),
    between=_Parser.look_for_files,
)
