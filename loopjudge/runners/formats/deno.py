"""deno test. A step is named after its test, and only tests are counted."""

import re

from loopjudge.runners.format import Format, Line, first
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import MAX_IDS, Counts, Tally

_FILE = r"(\S+\.[cm]?[jt]sx?|\S+\.md\S*)"
_OUTPUT = r"-{5,7} (?:p[\w-]+ )?output(?: end)? -{5,7}$"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.file = ""
        self.in_output = False
        self.in_recap = False

    def next_file(self, _: Line, file: str) -> None:
        if not self.tally.has_header:
            self.tally.begin()
        self.file, self.in_output, self.in_recap = file_name(file), False, False

    def output(self, line: Line) -> None:
        self.in_output = " end " not in line.text[-12:]
        if not self.tally.has_header:
            self.tally.begin()  # With --parallel, no line names the file first.

    def result(self, line: Line, indent: str, title: str, word: str) -> None:
        if self.in_output or len(self.tally.skips) >= MAX_IDS:
            return
        file, arrow, names = title.partition(" => ")
        if arrow and re.fullmatch(_FILE, file):
            test = _id(file, names)
        elif self.tally.running:
            test = _id(self.file, " ... ".join([*_parents(line, len(indent)), title]))
        else:
            return
        self.tally.progress()
        if word == "ignored":
            self.tally.skip(test)
        elif "(due to " not in line.text:
            self.tally.glimpse(test)

    def recap(self, _: Line) -> None:
        if not self.in_output:
            self.tally.enclose()
            self.in_recap = True

    def failure(self, line: Line, title: str, file: str) -> None:
        if self.in_recap:
            self.tally.fail(_id(file, title), _error(line))

    def uncaught(self, line: Line, file: str) -> None:
        if self.in_recap:
            self.tally.fail_to_load(file_name(file), _error(line))

    def summary(self, _: Line, word: str, totals: str) -> None:
        if self.in_output:
            return
        counts = Counts(re.sub(r" \(.*?\)", "", totals).replace(" |", ","))
        passed, failed = counts.of("passed"), counts.of("failed")
        if word == "FAILED":
            self.tally.broke()
        executed = passed + max(failed - self.tally.unloaded, 0)
        self.tally.finish(passed, failed, counts.of("ignored"), executed)
        self.in_recap = False

    def focused(self, line: Line) -> None:
        self.tally.broke(line.text)

    def no_tests(self, _: Line) -> None:
        self.tally.finish(0, 0, 0)

    def not_loaded(self, line: Line) -> None:
        if not self.tally.running and (file := line.find_after(r" +at (file://\S+?):\d+:\d+$", 8)):
            self.tally.fail_to_load(file_name(file), line.text.removeprefix("error: "))

    def look_for_tests(self, text: str) -> None:
        if not self.tally.running and re.search(rf"\n{_FILE} => .* \.\.\. ok \(", text):
            self.tally.begin()
        if self.tally.running and not self.in_output:
            self.tally.seen_passing += len(re.findall(r"\n\S.* \.\.\. ok \(\d", text))


def _id(file: str, title: str) -> str:
    return " > ".join([file_name(file), *title.split(" ... ")])


def _error(line: Line) -> str:
    return first(r"error: (?:\(in promise\) )?(.*)", line.after(1))


def _parents(line: Line, indent: int) -> list[str]:
    titles: list[str] = []
    for text in line.before(400) if indent else ():
        if len(text) - len(text.lstrip()) == indent - 2 and text.endswith(" ..."):
            titles.insert(0, text.strip().removesuffix(" ..."))
            if not (indent := indent - 2):
                break
    return titles


_RESULT = (r"( *+)(.+) \.\.\. (FAILED|ignored|cancelled) \((?:\d|due to )", _Parser.result)

FORMAT = Format(
    name="deno",
    languages=("javascript",),
    parser=_Parser,
    rules={
        r"running \d+ tests? from (\S.*)": _Parser.next_file,
        r" (?:ERRORS|FAILURES) ?$": _Parser.recap,
        r"(ok|FAILED) \| (\d+ passed.* \| \d+ failed.*) \(\w+\)$": _Parser.summary,
        r'error: Test failed because the "only" option': _Parser.focused,
        r"error: No test modules found": _Parser.no_tests,
        r"TS\d+ \[ERROR\]: ": _Parser.not_loaded,
        r"error: (?:SyntaxError: |Module not found |The module's source)": _Parser.not_loaded,
    },
    within={
        **dict.fromkeys(("... FAILED (", "... ignored (", "... cancelled ("), _RESULT),
        "output ---": (rf".*{_OUTPUT}", _Parser.output),
        "output end ---": (rf".*{_OUTPUT}", _Parser.output),
        " => ": (rf"(?!.* \.\.\. \w+ \(\d)(.+) => {_FILE}:\d+:\d+$", _Parser.failure),
        " (uncaught error)": (rf"{_FILE} \(uncaught error\)$", _Parser.uncaught),
    },
    between=_Parser.look_for_tests,
)
