"""Python's unittest, and the runners built on it, such as Django's and xmlrunner."""

import re

from loopjudge.runners.format import Format, Line
from loopjudge.runners.tally import MAX_IDS, Counts, Tally

_TEST = r"(\S++) \(([\w.<>\\]++)\)"
_STARTED = r"\ntest[\w\\]*+ \(\w++\.[\w.\\]++\) \.\.\."
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.unloaded: set[str] = set()

    def failure(self, line: Line, name: str, owner: str) -> None:
        # A test that prints without a line feed leaves its text before the rule.
        if not (line.previous or "").endswith("====="):
            return
        self.tally.progress()
        error = _exception(line)
        if "loader._FailedTest" in owner:
            self.tally.fail_to_load(name, error)
            if len(self.unloaded) < MAX_IDS:
                self.unloaded.add(name)
        else:
            self.tally.fail(_id(name, owner), error)

    def verbose(self, line: Line, result: str) -> None:
        # A test with a docstring has its name on the line above.
        named = re.match(_TEST, line.text) or re.match(_TEST + "$", line.previous or "")
        if not named or "." not in named[2] or "loader._FailedTest" in named[2]:
            return
        self.tally.progress()
        if result in ("FAIL", "ERROR", "unexpected success"):
            self.tally.fail(_id(named[1], named[2]))
        else:
            self.tally.skip(_id(named[1], named[2]))

    def look_for_tests(self, text: str) -> None:
        if not self.tally.encloses and ") ..." in text and re.search(_STARTED, text):
            self.tally.enclose()

    def ran(self, line: Line, number: str) -> None:
        verdict = line.find_after(r"(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$", 4)
        if verdict == "OK" and int(number) and line.previous and "-----" not in line.previous:
            return  # A test printed it.
        self.tally.progress()
        if not verdict:
            return
        counts = Counts(verdict.partition("(")[2])
        failed = counts.of("failure", "error", "unexpected successe") or verdict.startswith("F")
        not_run = counts.of("skipped", "expected failure")
        # Each failed subtest is counted, and so is a class's fixture, but neither in `Ran`.
        tests = sum(test.rpartition(".")[2] not in _FIXTURES for test in self.tally.suspects)
        is_named = self.tally.suspects or self.unloaded
        executed = int(number) - not_run - len(self.unloaded)
        passed = executed - (tests if is_named else failed)
        if passed <= 0 and not_run:
            # So is each skipped subtest and class.
            marks = line.find_before(r"[.sxuEF]+$", 2)
            passed = max(self.tally.seen_passing, marks.count("."))
            executed = max(executed, passed)
        self.tally.finish(passed, int(failed), counts.of("skipped"), executed)
        self.unloaded = set()

    def interrupted(self, line: Line) -> None:
        if line.find_before(r'  File ".*unittest[/\\]suite\.py"', 200):
            self.tally.progress()

    def verdict(self, line: Line) -> None:
        if not line.previous and not line.find_before(r"Ran \d+ tests? in ", 4):
            self.tally.progress()
            self.tally.seen_failing |= line.text.startswith("FAILED")


def _id(name: str, owner: str) -> str:
    """Since Python 3.11 the parentheses repeat the test's name."""
    return owner if owner.endswith(f".{name}") else f"{owner}.{name}"


def _exception(line: Line) -> str:
    """The first line after a traceback that is not indented."""
    in_traceback = False
    for text in line.after(300):
        if text.startswith(("=====", "Ran ")):
            break
        if in_traceback and text[:1].strip():
            return text
        in_traceback |= text.startswith(("Traceback (", '  File "'))
    return line.find_after(r"[\w.]+(?:Error|Exception)\b", 4)


FORMAT = Format(
    name="unittest",
    languages=("python",),
    speaks_late=True,
    parser=_Parser,
    rules={
        rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]++s\])?: {_TEST}": _Parser.failure,
        r"KeyboardInterrupt$": _Parser.interrupted,
        r"OK \((?:skipped|expected failures)=": _Parser.verdict,
        r"Ran (\d{1,12}) tests? in \d[\d.]*s$": _Parser.ran,
        r"FAILED \((?:failures|errors|skipped|expected failures|unexpected successes)=": (
            _Parser.verdict
        ),
    },
    within={
        f"... {word}": (rf".* \.\.\. ({word})(?:$| ['\"])", _Parser.verbose)
        for word in ("FAIL", "ERROR", "skipped", "expected failure")
    },
    passes=(" ... ok",),
    between=_Parser.look_for_tests,
)
