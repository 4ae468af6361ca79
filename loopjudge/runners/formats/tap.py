"""The Test Anything Protocol, as bats, Node.js, tape, Perl and Mocha write it."""

import re
from itertools import takewhile

from loopjudge.runners.format import EXCEPTION, Format, Line, first, joined
from loopjudge.runners.formats.node import IS_A_FILE, read_totals
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import MAX_IDS, Tally

_DIRECTIVE = r"(?i)(?<!\\)# *(?:skip|todo)"
_TIME = r" in \d+ms$| # time=\S+(?: \{)?$| # timeout after.*"
# The last test to begin at each depth. A subtest is indented four spaces more than its holder.
_LAST_BEGUN = [
    rf"(?s:.*)\n {{{4 * depth}}}(?:# Subtest: |(?:not )?ok \d+ - (?=.*\{{(?:\n|$)))(.*)"
    for depth in range(8)
]


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.holders: list[str] = []
        """The tests that have begun and not ended, outermost first."""
        self.reset()

    def reset(self) -> None:
        self.plan: int | None = None
        self.ok = self.not_ok = self.todo = self.skipped = 0
        """Of the outermost tests, which are those that the plan counts."""
        self.failed_depth = -1

    def skim(self, text: str) -> None:
        self.count_passes(text)
        start = 0
        for depth, pattern in enumerate(_LAST_BEGUN if "# Subtest" in text or "{" in text else ()):
            if begun := re.compile(pattern).match(text, start):
                self.holders[depth:], start = [re.sub(_TIME, "", begun[1])], begun.end()
            elif depth >= len(self.holders):
                break

    def count_passes(self, text: str) -> None:
        if self.tally.running or re.search(r"\nok \d", text):
            self.open()
            self.ok += text.count("\nok ")
            if "." in text or "(" in text:
                self.ok -= text.count("\nok  ")  # That is how `go test` ends.
        if self.plan is not None and (unplanned := self.ok + self.not_ok - self.plan) >= 0:
            self.ok -= unplanned
            self.settle()
            if unplanned:
                self.open()
                self.ok = unplanned

    def open(self) -> None:
        if not self.tally.running:
            self.reset()
            self.tally.progress()
            self.tally.is_doubtful = True

    def version(self, _: Line) -> None:
        self.settle()
        self.tally.enclose()

    def planned(self, line: Line, number: str) -> None:
        if self.plan is not None or (self.ok + self.not_ok not in (0, int(number))):
            self.settle()
        self.open()
        self.tally.is_doubtful = False
        self.plan = int(number)
        # Node.js has yet to print its totals: its plan counts suites.
        details = takewhile(lambda text: text.startswith(" "), line.before())
        totals = line.until(r"(?!# )", 30)
        if first(r" +duration_ms: ", details) or first(r"# (?:suites|cancelled) \d", totals):
            self.plan = None
        elif self.ok + self.not_ok == self.plan:
            self.settle()
        else:
            self.tally.encloses = False  # Nothing will mark the end of this run.

    def result(self, line: Line, indent: str, negation: str, number: str, rest: str) -> None:
        if indent and not self.tally.running and not line.find_before(r" *# Subtest"):
            return
        self.open()
        name, *directive = re.split(_DIRECTIVE, rest, maxsplit=1)
        if not indent:
            self.not_ok += bool(negation)
            self.todo += bool(negation and directive)
            self.skipped += bool(directive)
        name = re.sub(_TIME, "", name.strip()).replace("\\#", "#") or f"test {number}"
        if directive and len(self.tally.skips) < MAX_IDS:
            self.tally.skip(self.id_of(len(indent), name))
        elif negation and not directive:
            self.failure(line, len(indent), name, opens=rest.endswith("{"))

    def failure(self, line: Line, depth: int, name: str, *, opens: bool) -> None:
        self.tally.seen_failing = True
        below = line.until(r" *(?:(?:not )?ok\b|\d+\.\.\d|# Subtest)", 40)
        ends_subtests = self.failed_depth > depth and line.find_before(r" +1\.\.\d", 2)
        self.failed_depth = depth
        if opens or ends_subtests or len(self.tally.suspects) >= MAX_IDS:
            return
        if not depth and re.match(IS_A_FILE, name):
            self.tally.fail_to_load(file_name(name), line.find_before(f"#{EXCEPTION}"))
        elif first(r" {4}operator: ", below[:2]):
            # Tape's results are assertions, under a comment that names their test.
            test = line.find_before(r"# (.+)", 2000)
            self.tally.fail(f"{test} > {name}" if test else name, _error(below))
        else:
            self.tally.fail(self.id_of(depth, name), _error(below))

    def id_of(self, indent: int, name: str) -> str:
        return " > ".join([*self.holders[: indent // 4], name])

    def totals(self, line: Line) -> None:
        if line.find_after(r"# (?:suites|cancelled) \d", 3):
            self.tally.runner = "node"
            read_totals(self.tally, line)
            self.reset()

    def fragment(self, _: Line, word: str, number: str) -> None:
        if not self.tally.summaries:
            self.open()
            self.tally.seen_failing |= word != "duration_ms" and number != "0"

    def bailed_out(self, line: Line) -> None:
        self.tally.broke(line.text)

    def settle(self, _: Line | None = None) -> None:
        if not self.tally.running:
            self.reset()
            return
        passed = self.ok - (self.skipped - self.todo)
        if self.plan == self.ok + self.not_ok:
            self.tally.finish(passed, self.not_ok - self.todo, self.skipped)
        else:
            self.tally.seen_passing = passed
            self.tally.abandon()
        self.reset()


def _error(below: list[str]) -> str:
    for number, text in enumerate(below):
        if found := re.match(r" +(?:error|message): (.+)", text):
            if found[1][0] not in "|>":
                return found[1].strip("'\"")
            return joined(t for t in below[number + 1 : number + 4] if not re.match(r" +\w+: ", t))
    stated = first(EXCEPTION, below[:3])
    return stated or joined(text.strip(" #") for text in below if text.strip(" -."))


_DIRECTED = (r"( *+)()ok\b ?(\d*+) ?(?:- )?(.*)", _Parser.result)

FORMAT = Format(
    name="tap",
    languages=None,  # Any program can print TAP.
    parser=_Parser,
    gate=r"[TBn]|1\.|# [tfcd]|     *+n",
    rules={
        r"TAP version \d+$": _Parser.version,
        r"1\.\.(\d{1,12})(?: *#.*)?$": _Parser.planned,
        r"(|     *+)(not) ok\b ?(\d++) ?(?:- )?(.*)": _Parser.result,
        r"# tests \d+$": _Parser.totals,
        r"# (fail|cancelled|duration_ms) +(\d+)": _Parser.fragment,
        r"Bail out!": _Parser.bailed_out,
    },
    within=dict.fromkeys(("# SKIP", "# skip", "# Skip", "# TODO", "# todo"), _DIRECTED),
    between=_Parser.skim,
    close=_Parser.settle,
)
