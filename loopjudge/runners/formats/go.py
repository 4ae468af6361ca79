"""go test: plain, with -v, and as gotestsum shows it. Each package is a run."""

import re
from collections.abc import Iterable

from loopjudge.runners.format import Format, Line, first, joined
from loopjudge.runners.tally import MAX_ERRORS, MAX_IDS, Counts, Tally

# A terminal turns the tabs into spaces.
PASSED = r"ok  [\t ]++(?=\S++[\t ]++(?:\d++\.\d++s|\(cached\)))"
COMPILER_ERROR = r"\S+\.go:\d+:\d+: .*"


def message(lines: Iterable[str]) -> str:
    """What a test logged, without the labels that testify puts around it."""
    return joined(text for text in lines if not re.match(r"\s*(?:Error Trace|Test):|--- ", text))


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.shows_packages = False
        """go's own lines are in the log, so gotestsum's summary only repeats them."""
        self.reset()

    def reset(self) -> None:
        """Results wait for the line that names their package."""
        self.failures: dict[str, str] = {}
        self.skips: list[str] = []
        self.started = self.failed = self.skipped = 0
        self.is_verbose = False
        self.crash = ""

    def look_for_tests(self, text: str) -> None:
        start = 0 if self.is_verbose else text.find("\n=== RUN ")
        if start >= 0:
            self.is_verbose = True
            self.tally.enclose()
            self.started += text.count("=== RUN ", start)
            self.tally.seen_passing += text.count("--- PASS: ", start)

    def result(self, line: Line, word: str, name: str) -> None:
        self.tally.enclose()
        if word == "SKIP":
            self.skipped += 1
            if len(self.skips) < MAX_IDS:
                self.skips.append(name)
            return
        self.failed += 1
        self.tally.seen_failing = True
        self.failures.pop(name.rpartition("/")[0], None)  # A parent fails with its subtest.
        if len(self.failures) < MAX_IDS:
            self.failures[name] = _error(line, name) if self.failed <= MAX_ERRORS else ""

    def panicked(self, line: Line) -> None:
        self.crash = self.crash or line.text
        if "test timed out" in line.text and (
            name := line.find_after(r"(?:\t\t| {4,})(\S+) \(", 2)
        ):
            self.failures[name] = line.text

    def passed(self, line: Line, package: str, rest: str, more: str) -> None:
        if self.tally.seen_failing and self.is_verbose and line.find_before(r"PASS$", 2):
            self.forget_printed_failures()
        self.finish(package, passed="[no tests to run]" not in rest)
        if more.count("\n") > more.count("[no tests to run]"):
            self.tally.finish_uncounted(passed=True)

    def forget_printed_failures(self) -> None:
        """If the passes and skips account for every test that started, none has failed."""
        if self.started == self.tally.seen_passing + self.skipped:
            self.failures, self.failed, self.tally.seen_failing = {}, 0, False

    def package_failed(self, line: Line, package: str, stage: str) -> None:
        self.tally.broke()
        if stage:
            self.tally.fail_to_load(package, _compiler_error(line, package))
            return
        if not self.failures:
            self.tally.fail_to_load(package, self.crash or line.previous or "")
        self.finish(package, passed=False)

    def finish(self, package: str, *, passed: bool) -> None:
        self.name_tests(f"{package}::")
        if self.is_verbose:
            self.tally.finish(self.tally.seen_passing, self.failed, self.skipped)
        elif passed or self.tally.running:
            self.tally.finish_uncounted(passed=passed, failed=self.failed)
        self.tally.spoke = self.shows_packages = True
        self.reset()

    def recalled(self, line: Line, word: str, package: str, name: str) -> None:
        """A test in gotestsum's summary, where a parent follows its subtests."""
        if self.shows_packages:
            return
        self.reset()
        self.tally.progress()
        test = f"{package}::{name}"
        if word == "SKIP":
            self.tally.skip(test)
        elif not next(reversed(self.tally.suspects), "").startswith(f"{test}/"):
            logged = line.until(r"$", 12)
            self.tally.fail(test, message(text for text in logged if not text.startswith("=== ")))

    def done(self, _: Line, totals: str) -> None:
        counts = Counts(totals)
        failed, skipped = counts.of("failure"), counts.of("skipped")
        if failed or counts.of("error"):
            self.tally.broke()
        if not self.shows_packages:
            self.tally.finish(counts.of("test") - failed - skipped, failed, skipped)
        self.shows_packages = False
        self.reset()

    def name_tests(self, prefix: str) -> None:
        for name, error in self.failures.items():
            self.tally.fail(prefix + name, error or self.crash)
        for name in self.skips:
            self.tally.skip(prefix + name)

    def no_tests(self, _: Line) -> None:
        self.tally.spoke = True

    def failed_overall(self, _: Line) -> None:
        if self.tally.running:
            self.tally.seen_failing = True
        elif self.tally.spoke:
            self.tally.broke()

    def build_error(self, line: Line, package: str) -> None:
        if not self.tally.running and re.match(COMPILER_ERROR, line.next):
            self.tally.fail_to_load(package.removesuffix("_test"), line.next)

    def close(self, end: Line) -> None:
        if not self.tally.spoke and end.find_before(r" *--- PASS: \S+ \(\d"):
            self.tally.progress()
        self.name_tests("")


def _error(line: Line, name: str) -> str:
    """A test's log is under its result; with -v, under the line that runs or continues it."""
    if below := message(line.until(r"\S| *--- ", 8)):
        return below
    if line.next == "got:":  # An example, with what it printed.
        return joined(line.until(r"=== |--- |FAIL$", 8))
    logged: list[str] = []
    for text in line.before(200):
        if text.startswith("=== "):
            if text.endswith(f" {name}") and (found := message(reversed(logged))):
                return found
            if text == f"=== RUN   {name}":
                break
            logged = []
        elif text[:1].isspace() and "--- " not in text:
            logged.append(text)
    return ""


def _compiler_error(line: Line, package: str) -> str:
    return first(COMPILER_ERROR, reversed(list(line.before(20)))) or f"{package} does not build"


FORMAT = Format(
    name="go",
    languages=("go",),
    parser=_Parser,
    rules={
        rf"{PASSED}(\S++)[\t ]++(.*+)((?:\nok  [\t ].*+)*+)": _Parser.passed,
        r"FAIL[\t ]++(\S++)(?:[\t ]++\d++\.\d++s| \[(\w+) failed\])": _Parser.package_failed,
        r"FAIL$": _Parser.failed_overall,
        r"\?   [\t ]++\S++[\t ]++\[no test files\]": _Parser.no_tests,
        r"[\t ]++\S++[\t ]++coverage: 0\.0% of": _Parser.no_tests,
        r"testing: warning: no tests to run": _Parser.no_tests,
        r"panic: ": _Parser.panicked,
        r"# \[?([^\s\]]++)(?:\]| \[\S+\])?$": _Parser.build_error,
        r"=== (FAIL|SKIP): (\S++) (\S++) \(": _Parser.recalled,
        r"DONE (\d{1,12} tests?(?:, \d++ [a-z]++)*+) in \d++\.\d{3}s$": _Parser.done,
    },
    # A test that prints without a line feed leaves its text before the result.
    within={
        f"--- {word}: ": (r"[^{\n]*?--- (FAIL|SKIP): (\S++) \(\d", _Parser.result)
        for word in ("FAIL", "SKIP")
    },
    between=_Parser.look_for_tests,
    close=_Parser.close,
)
