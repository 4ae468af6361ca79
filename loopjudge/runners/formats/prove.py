"""prove, Perl's harness for TAP."""

import re

from loopjudge.runners.format import Format, Line, joined
from loopjudge.runners.tally import MAX_IDS, Tally


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.reset()

    def reset(self) -> None:
        self.named: dict[str, str] = {}
        """What Test::More says on stderr, which may come before prove has said anything."""
        self.files: set[str] = set()
        self.failed = self.skipped = self.shown_skipped = 0

    def look_for_files(self, text: str) -> None:
        if not self.tally.encloses and re.search(r"\.t \.\.+(?: ok| skipped| ?\n| ?$)", text):
            self.tally.enclose()

    def diagnostic(self, line: Line, name: str) -> None:
        file = line.find_after(r"# +at (\S+) line \d", 1)
        if len(self.named) < MAX_IDS:
            error = joined(text.strip("# ") for text in line.until(r"(?!#  )", 6)[1:])
            self.named[f"{file}: {name}"] = error
            self.files.add(file)

    def dubious(self, _: Line) -> None:
        self.tally.enclose()
        self.tally.seen_failing = True

    def less(self, _: Line, skipped: str) -> None:
        self.skipped += int(skipped)

    def skip(self, _: Line) -> None:
        self.shown_skipped += self.tally.running

    def file_report(self, line: Line, file: str, failed: str) -> None:
        self.tally.progress()
        self.failed += int(failed)
        if not int(failed) and not line.next.startswith("  TODO passed"):
            self.tally.fail_to_load(file, line.message(r"\S"))
        elif int(failed) and file not in self.files:
            self.tally.fail(file, line.next)

    def result(self, line: Line, word: str) -> None:
        if not self.tally.running:
            return
        total = line.find_before(r"Files=\d+, Tests=(\d{1,12}),", 1)
        self.close(line)
        if word == "FAIL":
            self.tally.broke()
        if total:
            # Without -v, skips are reported only for a file that fails, so all count as executed.
            skipped = max(self.skipped, self.shown_skipped)
            self.tally.finish(int(total) - self.failed - skipped, self.failed, skipped, int(total))
        self.reset()

    def close(self, _: Line) -> None:
        if self.tally.running:
            for test, error in self.named.items():
                self.tally.fail(test, error)


FORMAT = Format(
    name="prove",
    languages=None,  # It runs any program that prints TAP.
    parser=_Parser,
    rules={
        r"#   Failed test '(.*)'$": _Parser.diagnostic,
        r"Dubious, test returned ": _Parser.dubious,
        r"Failed \d+/\d+ subtests": _Parser.dubious,
        r"[\t ]++\(less (\d{1,12}) skipped subtest": _Parser.less,
        r"Files=\d+, Tests=\d+, ": lambda parser, _: parser.tally.enclose(),
        r"Result: (PASS|FAIL|NOTESTS)$": _Parser.result,
    },
    within={
        "(Wstat: ": (r"(\S++) ++\(Wstat: .* Failed: (\d{1,12})\)$", _Parser.file_report),
        " # skip": (r"ok \d++ # skip", _Parser.skip),
    },
    between=_Parser.look_for_files,
    close=_Parser.close,
)
