"""CTest."""

from loopjudge.runners.format import Format, Line, first
from loopjudge.runners.tally import MAX_ERRORS, Tally

_SUMMARY = r"\d\d*+% tests passed(?:, (\d{1,12}) tests? failed)? out of (\d{1,12})"
_NOT_RUN = r"[\t ]+\d+ - .* \((Skipped|Disabled|Not Run)\)"


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.errors: dict[str, str] = {}
        """A test may pass when it is repeated, so the list after the summary names the failures."""
        self.in_list = False

    def result(self, line: Line, name: str, status: str) -> None:
        self.tally.progress()
        if "Skipped" in status or "Disabled" in status:
            self.tally.skip(name)
        elif len(self.errors) < MAX_ERRORS:
            output = line.until(r" +Start +\d+: | *\d+/\d+ Test |\d+% tests", 200)
            self.errors[name] = first(r"(?i).*(?:error|fail|assert)", output) or status.strip()

    def summary(self, line: Line, failed: str, total: str) -> None:
        is_early = self.tally.seen_passing + self.tally.seen_skipped < int(total)
        if self.tally.has_header and self.errors and is_early and not int(failed or 0):
            return  # A failing test printed it.
        not_run = [first(_NOT_RUN, [text]) for text in line.until("Test project ", 400)]
        # Skipped tests are in the total; disabled ones are not.
        skipped = max(not_run.count("Skipped"), self.tally.seen_skipped - not_run.count("Disabled"))
        failures = int(failed or 0)
        passed = int(total) - failures - skipped
        if self.tally.has_header:
            passed = min(passed, self.tally.seen_passing or passed)
        executed = passed + failures - not_run.count("Not Run")
        self.tally.finish(passed, failures, skipped + not_run.count("Disabled"), executed)

    def heading(self, _: Line, title: str) -> None:
        self.in_list = title == "FAILED"

    def listed(self, _: Line, name: str, reason: str) -> None:
        if self.in_list:
            self.tally.fail(name, self.errors.pop(name, reason))

    def no_tests(self, _: Line) -> None:
        self.tally.finish(0, 0, self.tally.seen_skipped)

    def close(self, end: Line) -> None:
        if not self.tally.spoke and end.find_before(r" *\d+/\d+ Test +#\d+: "):
            self.tally.progress()
        if self.tally.running:
            for name, error in self.errors.items():
                self.tally.fail(name, error)


FORMAT = Format(
    name="ctest",
    languages=None,  # Its tests are commands, which may be in any language.
    header=r"Test project (?:/|\w:)",
    parser=_Parser,
    rules={
        _SUMMARY: _Parser.summary,
        r"The following tests (.+):$": _Parser.heading,
        r"[\t ]++\d++ - (.+) \(([^()\n]++)\)": _Parser.listed,
        r"No tests were found!!!": _Parser.no_tests,
        r"Errors while running CTest": lambda parser, _: parser.tally.broke(),
    },
    within={"***": (r"[ \d/]++Test ++#\d++: (.+?) \.*+\*\*\*(\D*+)", _Parser.result)},
    passes=("   Passed ",),
    close=_Parser.close,
)
