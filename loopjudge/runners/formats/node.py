"""The test runner of Node.js, with its spec and dot reporters. Its TAP is read as TAP."""

import re

from loopjudge.runners.format import EXCEPTION, Format, Line, joined
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import MAX_ERRORS, Tally

IS_A_FILE = r"(?:[A-Za-z]:)?[^\s:]+\.[cm]?[jt]s$|/.*\.[cm]?[jt]s$"
_TIME = r" \(\d+\.\d+ms\)"


def read_totals(tally: Tally, line: Line) -> None:
    """The lines from `tests N` on, which are the same in every reporter except for the prefix."""
    pairs = (re.match(r"[#ℹ] ([a-z_]+) (\d{1,12})", text) for text in line.after(8))
    counts = {pair[1]: int(pair[2]) for pair in pairs if pair}
    tally.progress()
    if "todo" in counts:
        failed = counts.get("fail", 0) + counts.get("cancelled", 0)
        passed, skipped = counts.get("pass", 0), counts.get("skipped", 0) + counts["todo"]
        tally.finish(passed, failed, skipped, passed + failed - tally.unloaded)


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.suites: list[str] = []
        self.failed_depth = -1
        """How deep the last failure was, while its suites are open."""
        self.ids: dict[str, list[str]] = {}
        """The failed tests under their own names, which is all that the recap gives."""
        self.in_recap = False

    def look_for_tests(self, text: str) -> None:
        if not self.tally.encloses and "ms)" in text and re.search(r"\n *+✔ .*\.\d{3,}ms\)", text):
            self.tally.enclose()
            self.in_recap = False

    def suite(self, _: Line, indent: str, name: str) -> None:
        depth = len(indent) // 2
        self.suites[depth:] = [name]
        self.failed_depth = min(self.failed_depth, depth)

    def result(self, line: Line, indent: str, mark: str, rest: str) -> None:
        depth = len(indent) // 2
        name, *directive = re.split(rf"{_TIME}(?: # |$)", rest, maxsplit=1)
        if not directive and not (depth and self.suites) and not self.in_recap:
            return
        test = " > ".join([*self.suites[:depth], name])
        if mark == "﹣" or any(directive):
            if not self.in_recap:
                self.tally.skip(test)
        elif mark == "✖":
            self.failure(line, depth, name, test)

    def failure(self, line: Line, depth: int, name: str, test: str) -> None:
        error = joined(line.until(r" +at |\S| *[✔✖▶﹣⚠]", 8))
        if self.in_recap:
            if self.ids.get(name):
                self.tally.fail(self.ids[name].pop(0), error)
            elif not self.ids and not re.match(IS_A_FILE, name) and "subtest" not in error:
                self.tally.fail(name, error)
            return
        self.tally.enclose()
        if not depth and re.match(IS_A_FILE, name):
            self.tally.fail_to_load(file_name(name), line.find_before(EXCEPTION) or error)
        elif self.failed_depth <= depth:
            self.tally.fail(test, error)
            if len(self.ids) < MAX_ERRORS:
                self.ids[name] = [*self.ids.get(name, [])[:MAX_ERRORS], test]
        self.failed_depth = depth

    def totals(self, line: Line) -> None:
        read_totals(self.tally, line)
        self.suites, self.failed_depth = [], -1

    def recap(self, line: Line) -> None:
        self.in_recap = bool(line.find_after(r"[✖⚠] ", 4))

    def fragment(self, line: Line, word: str, number: str) -> None:
        if not self.tally.summaries:
            self.tally.progress()
            self.tally.seen_failing |= word in ("fail", "cancelled") and number != "0"


FORMAT = Format(
    name="node",
    languages=("javascript",),
    speaks_late=True,
    parser=_Parser,
    gate=r" *+[▶✖﹣⚠ℹF]",
    rules={
        rf"( *+)▶ (?!.*{_TIME})(.+)": _Parser.suite,
        r"(?:✖ failing|Failed) tests:$": _Parser.recap,
        r"( *+)([✖﹣⚠]) (.+)": _Parser.result,
        r"ℹ tests \d+$": _Parser.totals,
        r"ℹ (fail|cancelled|duration_ms) (\d+)": _Parser.fragment,
    },
    within={" # TODO": (r"( *+)(✔) (.+)", _Parser.result)},
    passes=("✔",),
    between=_Parser.look_for_tests,
)
