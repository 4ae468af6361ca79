"""RSpec, with its progress and documentation formats."""

from loopjudge.runners.format import Format, Line, first, joined
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import MAX_ERRORS, Counts, Tally

_SPEC_FILE = r" +# (\S+_spec\.rb):\d"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.part = ""
        self.errors: dict[str, tuple[str, str]] = {}
        """The file and the error under each description, until the rerun lines give the ids."""

    def heading(self, line: Line, title: str) -> None:
        if title == "Pending" or line.find_after(r" +(?:Failure/Error:|Got \d+ failure)", 4):
            self.tally.progress()
            self.tally.seen_failing |= title == "Failures"
            self.part = title

    def example(self, line: Line, description: str) -> None:
        if not self.part:
            return
        body = line.until(r"  \d+\) |\S", 100)
        file = file_name(first(_SPEC_FILE, reversed(body)))
        if self.part == "Pending":
            self.tally.skip(f"{file} {description}")
        elif len(self.errors) < MAX_ERRORS:
            said = [text for text in body if not text.strip().startswith(("# ", "(compared"))]
            self.errors[description] = file, joined(said[1:]) or joined(said)

    def rerun(self, _: Line, file: str, description: str) -> None:
        error = self.errors.pop(description, ("", ""))[1]
        self.tally.fail(f"{file_name(file)} {description}", error)

    def not_loaded(self, line: Line, file: str) -> None:
        said = line.until(r"# |Finished in ", 14)
        self.tally.fail_to_load(file_name(file), joined(said[1:]))

    def summary(self, line: Line, totals: str) -> None:
        is_a_tail = line.previous is None and not line.next
        if not is_a_tail and not (line.previous or "").startswith("Finished in "):
            return
        counts = Counts(totals)
        failed, pending = counts.of("failure"), counts.of("pending")
        errors = counts.of(
            "error occurred outside of example", "errors occurred outside of example"
        )
        executed = counts.of("example") - pending
        self.tally.finish(executed - failed, failed + errors, pending, executed)
        self.part = ""

    def failed_in_passing(self, _: Line) -> None:
        self.tally.progress()
        self.tally.seen_failing = True

    def close(self, _: Line) -> None:
        if self.tally.running or self.tally.red:
            for description, (file, error) in self.errors.items():
                self.tally.fail(f"{file} {description}", error)


FORMAT = Format(
    name="rspec",
    languages=("ruby",),
    speaks_late=True,
    parser=_Parser,
    rules={
        r"(?=[FP])(Failures|Pending):(?:$| \(Failures listed)": _Parser.heading,
        r"  \d++\) (.+)": _Parser.example,
        r"rspec '?([^\s:\[]++)[:\[]\S++ # (.+)": _Parser.rerun,
        r"An error occurred while loading (\S+)\.$": _Parser.not_loaded,
        r"(?=\d)(\d++ examples?, \d++ failures?.*)": _Parser.summary,
        r"Finished in .*\(files took": lambda parser, _: parser.tally.progress(),
    },
    within={"(FAILED - ": (r".*\(FAILED - \d+\)$", _Parser.failed_in_passing)},
    close=_Parser.close,
)
