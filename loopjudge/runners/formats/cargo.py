"""cargo test. Each binary is a run."""

import re

from loopjudge.runners.format import Format, Line, first, joined
from loopjudge.runners.tally import MAX_ERRORS, Counts, Tally


def panic_message(lines: list[str]) -> str:
    """Why a test failed, from what it printed."""
    lines = [text.strip() for text in lines]
    for number, text in enumerate(lines):
        if found := re.match(r"thread '.*panicked at (?:'(.*))?", text):
            rest = joined(lines[number + 1 : number + 4]).partition("note: run with")[0]
            return f"{found[1] or ''} {rest.partition('stack backtrace')[0]}"
    return first(r"Error: .*|note: test did not panic.*|error.*", lines)


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.compiler_error = ""
        self.in_output = False
        self.in_successes = False
        """--show-output is showing what the passing tests printed."""
        self.panics: dict[str, str] = {}
        """With --nocapture they are printed as they happen, expected or not."""

    def panicked(self, line: Line, thread: str) -> None:
        if len(self.panics) < MAX_ERRORS:
            self.panics.setdefault(thread, panic_message([line.text, *line.until("FAILED", 3)]))

    def result(self, _: Line, name: str, word: str) -> None:
        if self.in_successes:
            return
        self.tally.progress()
        if word == "FAILED":
            self.tally.fail(_id(name))
        else:
            self.tally.skip(_id(name))

    def successes(self, line: Line) -> None:
        shows_output = line.find_after(r"---- .+ stdout ----$", 2)
        self.in_successes = self.tally.running and bool(shows_output)

    def output(self, line: Line, name: str) -> None:
        if self.in_successes:
            return
        self.tally.progress()
        self.in_output = True
        self.tally.fail(_id(name), panic_message(line.until(r"---- .* ----$|failures:$", 200)))

    def failures(self, line: Line) -> None:
        names = line.until(r"(?!    \S)", 400)
        if names and (self.tally.running or line.find_after(r"test result: FAILED", 402)):
            self.in_output = False
            self.tally.progress()
            for name in names:
                self.tally.fail(_id(name.strip()), self.panics.get(name.strip(), ""))

    def summary(self, _: Line, word: str, totals: str) -> None:
        if self.in_successes or (self.in_output and word == "ok"):
            return  # A test printed it.
        counts = Counts(totals)
        self.in_output, self.panics = False, {}
        self.tally.finish(counts.of("passed"), counts.of("failed"), counts.of("ignored"))

    def error(self, line: Line) -> None:
        if not self.tally.running and re.match(r" +--> \S+\.rs:", line.next):
            self.compiler_error = self.compiler_error or f"{line.text} {line.next.strip()}"
            self.tally.broke(self.compiler_error)

    def not_compiled(self, line: Line, crate: str) -> None:
        if not self.tally.running:
            self.tally.fail_to_load(crate, self.compiler_error or line.text)

    def binary_failed(self, line: Line) -> None:
        signal = line.find_after(r" +process didn't exit .*\((signal.*)\)", 4)
        if self.tally.running:
            # With one thread, the name of the test that crashed stands before the error.
            name = first(r"test (.+) \.\.\. ", [line.text])
            name = name or line.find_before(r"thread '([^']+)' .*has overflowed its stack", 3)
            if name:
                self.tally.fail(_id(name), signal)
        self.tally.broke(signal)
        self.tally.abandon()

    def look_for_tests(self, text: str) -> None:
        if not self.tally.running and re.search(r"\ntest \w++(?:::\w++)+ \.\.\. ok", text):
            self.tally.progress()

    def close(self, end: Line) -> None:
        if re.match(r" +(?:Running .*deps|Doc-tests )", end.find_before(r".*\S", 3)):
            self.tally.progress()


def _id(name: str) -> str:
    return re.sub(r"(?: \(line \d+\))?(?: - (?:should panic|compile(?: fail)?))?$", "", name)


FORMAT = Format(
    name="cargo",
    languages=("rust",),
    header=r"running \d+ tests?$",
    parser=_Parser,
    gate=r"[refs-]|t(?:est r|h)",
    rules={
        r"test result: (ok|FAILED)\. (\d+ passed; \d+ failed; .*)": _Parser.summary,
        r"---- (.+) stdout ----$": _Parser.output,
        r"thread '([^'\n]++)' .*panicked at": _Parser.panicked,
        r"successes:$": _Parser.successes,
        r"failures:$": _Parser.failures,
        r"error: could not compile `([^`\n]++)`": _Parser.not_compiled,
        r"error: (?:(?:doc)?test failed, to rerun|\d+ targets? failed)": _Parser.binary_failed,
        r"error(?:\[E\d+\])?: ": _Parser.error,
    },
    within={
        "FAILED": (
            r"(?:test |(?=\S*::|\S+\.rs - ))(\S.*) (?:\.\.\.|---) (FAILED)$",
            _Parser.result,
        ),
        "test failed, to rerun": (r".+error: (?:doc)?test failed, to rerun", _Parser.binary_failed),
        "... ignored": (r"test (.+) \.\.\. (ignored)", _Parser.result),
    },
    passes=("... ok",),
    between=_Parser.look_for_tests,
    close=_Parser.close,
)
