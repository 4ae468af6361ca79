"""What can be said of a log that no known runner wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby, islice

from loopjudge.runners.format import may_hold
from loopjudge.runners.ids import without_volatile
from loopjudge.text import one_line

# Each pattern is keyed by text that it needs, and begins with a literal, which is quick to find.
_PASSING = {
    "✓": "✓",
    "PASS": r"PASS\b(?<!\wPASS)(?!: *0 *(?:$|[,|]| FAIL))",
    "pass": (
        r"passed(?<!\wpassed)(?<!\b0 passed)(?<!not passed)(?<!\b0 tests passed)"
        r"(?<!\b[Nn]o tests passed)\b(?![:=] ?0\b)"
    ),
    "OK": r"OK(?<!\wOK)(?<!NOT OK)(?<!not OK)(?<!Ran 0 tests\nOK)\b(?! \(0 tests)",
}
_OTHER_MARKS = {
    "✗": "✗",
    "PASS:": r"PASS:(?<!\wPASS:)",
    "AIL": r"FAIL(?<!\wFAIL)\b",
    "ail": r"failed(?<!\wfailed)\b",
    "RROR": r"ERROR(?<!\wERROR)\b",
    "pass": r"passed(?<!\wpassed)\b",
    "OK": r"OK(?<!\wOK)\b",
}
_FAILING_STEMS = ("AIL", "not ok", *"✗✘✕✖❌")
_FAILING_LINE = r"\n[ \t]*+(?:\[ *+)?(?:FAIL|not ok\b|[✗✘✕✖❌])"
_FAILING_MARK = r"^\[? *(?:FAIL\w*|not ok(?: \d+)?|[✗✘✕✖❌](?: \[fail)?)[\]\s:!.-]*"
_MAX_FAILING_LINES = 200
_NO_FAILURES = (
    r"\W*+(?:(?:tests? )?fail\w* ?[:=] *0\b(?!\.)|0 (?:tests? )?fail"
    r"|\d+ problems? \(0 errors)"  # ESLint's warnings.
)
_PASSED_TEST = r"\W*?(?:PASS\w*|OK|ok|[✓✔✅])\W++[A-Za-z]"
_WORD_STEMS = ("ail", "AIL", "rror", "RROR")
_NOUN = r"(?:(?:tests?|specs?|checks?|cases?|examples?|assertions?|suites?|scenarios?) ){0,2}"
_FAILURES = r"(?:failed|failures?|failing|fails?|errors?|errored)"
_COUNT = (
    # `3 failed`, `2 of 5 tests failed`; not `passed: 3 failed: 0`, `test 3 failed as it should`.
    rf"(?<![\w.:#/-])(?<!test )(?<!step )(?<!attempt )(?<!http )[1-9]\d{{0,8}}"
    rf"(?:(?:/| of | out of )\d{{1,9}})? {_NOUN}(?:(?:has|have) )?{_FAILURES}\b"
    r"(?![\"']? ?[:=] *+\d)(?! 0\b)(?! (?:attempt|login)s?\b)"
    # `Failures: 3`, `"failed": 3`, `numFailedTests=3`, `# fail 3`.
    rf"|(?<!expected )(?:failed|failures?|failing|fail|errors)(?:[ _]?(?:tests?|count))?"
    r"[\"']? ?[:=] *+[\"']?[1-9]\d{0,8}\b(?![.:/-]\d)"
    r"|(?:^\W{0,4}|[,|] |\d )fail(?:ed|ures)? ++[1-9]\d{0,8} *+(?:$|[,|/])"
)
_FRACTION = r"(?<![\w./])(\d{1,9})(?: ?/ ?| of | out of )(\d{1,9})\b(?![./]\d)"
_SHARE_STEMS = ("pass", "Pass", "PASS")
_SHARE_SIGNS = (
    *(rf"{over} ?\d++ (?i:{_NOUN}pass)" for over in ("/", "of")),
    *(rf"{word}:? ++\d++ ?[/o]" for word in ("assed", "ASSED")),
)
_SHARE_PASSED = (
    # `3/5 passed`, `Passed: 3 of 5`; not `Test 3/5 passed`, which numbers one of them.
    r"(?<!test )(?<!case )(?<!check )(?<!step )(?<!stage )(?<!phase )(?<!scenario )"
    rf"{_FRACTION} {_NOUN}pass(?:ed|ing)\b|\bpassed:? ++{_FRACTION}"
)
_CAUSE = (
    r"^[ \t]*+(?:[\w.$]{0,80}(?:Error|Exception)\b(?: \[\w+\])?:|(?:fatal |npm )?error\b|ERROR\b"
    r"|panic:|fatal:|Killed|Terminated|Segmentation fault|Aborted|Fatal |PHP (?:Fatal|Parse)"
    r"|make(?:\[\d+\])?: \*\*\*)"
    r"|: (?:fatal )?error\b|: (?:command )?not found$|: No such file or directory$"
    r"|: No module named |: Permission denied$"
)
_CAUSE_STEMS = ("rror", "RROR", "xception", "panic", "atal", "Killed", "Terminated", "fault")
_MORE_CAUSE_STEMS = ("Aborted", "***", "not found", "No such", "No module", "denied")

_PREAMBLE = r"\A(?:Run options: .*\n(?:\nAll examples were.*\n)?)?(?:\nRandomized with seed \d+\n)?"
# Dots, and what a test printed after them.
_FIRST_MARKS = r"\s*+\.(?:[.sxSFE*\s]*+\Z|\.++[A-Z\d])"
_LAST_MARKS = r"(?:  )?[sxSFE*]*+\.[.sxSFE*]*+"
# RSpec's documentation format: an empty line, a group, and under it bare sentences.
_OUTLINE = r"\n[A-Z][\w\\:#. ]*+\n(?:.*\n){0,20}?  ++[a-z][a-z ]*+\n"
_IN_AN_OUTLINE = r"  ++(?!.*(?:passed|PASS|tests? ))[A-Za-z#.].*"
# How Node.js, Ruby and Python end when a file does not load, before any runner has spoken.
_LOAD_ERRORS = (
    r"^((?:SyntaxError|Error)(?: \[\w+\])?: .*)\n(?:(?:Require stack:|- .*)\n)*"
    r" +at .*node:internal/modules/",
    r"^\S+\.rb:\d+:in .*?: (.* \((?:Load|Syntax)Error\))$",
    r'^  File ".*\n(?: .*\n){0,3}((?:ModuleNotFound|Import|Syntax|Indentation)Error: .*)\s*\Z',
)


class Marks:
    """The marks of passing and failing in the text read so far."""

    def __init__(self) -> None:
        self.passing = False
        self.any = False
        self._lines_left = _MAX_FAILING_LINES
        self.failure = ""
        """The first line that states a failure."""
        self.failed: dict[str, str] = {}
        """The lines that name a failed test, by its id."""

    def read(self, text: str) -> None:
        """Take whole lines, with a line feed before the first."""
        has = cache(lambda stem: may_hold(text, stem) and stem in text)

        def holds(marks: dict[str, str]) -> bool:
            return any(has(stem) and _compiled(mark).search(text) for stem, mark in marks.items())

        self.passing = self.passing or holds(_PASSING)
        self.any = self.any or self.passing or holds(_OTHER_MARKS)
        if self._lines_left and any(map(has, _FAILING_STEMS)):
            for line in islice(_failing_lines(text), self._lines_left):
                self._lines_left -= 1
                self.failure = self.failure or line
                if name := _name_in(line):
                    self.failed.setdefault(name, line)
        self.failure = self.failure or _count_of_failures(text, filter(has, _WORD_STEMS))
        if not self.failure and any(map(has, _SHARE_STEMS)):
            self.failure = _share_that_falls_short(text)


def stops_midway(head: str, tail: str) -> bool:
    """The log holds what a runner with no opening line leaves when it is killed."""
    if head and not (head := re.sub(_PREAMBLE, "", head)):
        return True
    last = tail.rstrip().rpartition("\n")[2]
    if re.match(_FIRST_MARKS, head) or re.fullmatch(_LAST_MARKS, last):
        return True
    if head.startswith("\n\n") and re.match(r"  ++✔ ", last):  # Mocha, in a test outside any suite.
        return True
    return "✓" not in tail and bool(re.match(_OUTLINE, head) and re.fullmatch(_IN_AN_OUTLINE, last))


def load_error(tail: str) -> str:
    """The error with which the log ends, if a file did not load."""
    end = "\n".join(tail[-8192:].split("\n")[-40:]) if "Error" in tail else ""
    found = (_compiled(pattern).search(end) for pattern in _LOAD_ERRORS if end)
    return next((one_line(match[1]) for match in found if match), "")


def likely_cause(text: str) -> str:
    """The first line that looks like the reason why a command failed."""
    if not any(stem in text for stem in (*_CAUSE_STEMS, *_MORE_CAUSE_STEMS)):
        return ""
    match = _compiled(_CAUSE).search(text)
    return _line_at(text, match.end() - 1) if match else ""


@cache
def _compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE | flags)


def _failing_lines(text: str) -> Iterator[str]:
    for match in _compiled(_FAILING_LINE).finditer(text):
        line = _line_at(text, match.end() - 1)
        if not _compiled(_NO_FAILURES, re.IGNORECASE).match(line):
            yield line


def _name_in(line: str) -> str:
    """`login` in `FAIL: login: expected 200`. A bare mark, or a count, names nothing."""
    if _compiled(_COUNT, re.IGNORECASE).search(line):
        return ""
    return without_volatile(_compiled(_FAILING_MARK).sub("", line, count=1).partition(": ")[0])


def _count_of_failures(text: str, stems: Iterable[str]) -> str:
    for stem in stems:
        # Only the words beside a number are worth the full pattern.
        for word in _compiled(_beside_a_number(stem)).finditer(text):
            start = max(text.rfind("\n", 0, word.start()) + 1, word.start() - 60)
            end = min(text.find("\n", word.start()), word.start() + 60)
            if _compiled(_COUNT, re.IGNORECASE).search(text, start, end):
                line = _line_at(text, word.start())
                # `PASS returns a 404 error` is a title.
                if stem.lower() == "ail" or not _compiled(_PASSED_TEST).match(line):
                    return line
    return ""


def _share_that_falls_short(text: str) -> str:
    # A match takes the rest of its line, so that no line is looked at over and over.
    signs = (_compiled(f"{sign}.*") for sign in _SHARE_SIGNS)
    places = (near.start() for sign in signs for near in sign.finditer(text))
    lines: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for line in (_line_at(text, place) for place in places):
        skipped = sum(map(int, re.findall(r"\b(\d{1,9}) skipped", line)))
        for share in _compiled(_SHARE_PASSED, re.IGNORECASE).finditer(line):
            passed, total = map(int, filter(None, share.groups()))
            lines[total].append((passed, line if passed + skipped < total else ""))
    for total, shares in lines.items():
        counts = [passed for passed, _ in shares]
        short = next((line for _, line in shares if line), "")
        if short and not _is_running_tally(counts, total):
            return short
    return ""


def _is_running_tally(counts: list[int], total: int) -> bool:
    """`1/5 passed` up to `5/5 passed`. Two lines could as well be two suites."""
    steps = [count for count, _ in groupby(counts) if count]
    return len(steps) == total > 2 and steps == list(range(1, total + 1)) and counts[-1] == total


def _beside_a_number(stem: str) -> str:
    after_count = rf"(?<=[1-9] .{stem})|(?<=\d0 .{stem})"
    after_noun = rf"(?<=(?i:[tcke]s|st|ec|ck|se|le|on|te|io|ns|os|as|ve) .{stem})"
    before_count = r"(?=[\w ]{0,12}[\"']? ?[:= ] *+[\"']?[1-9])"
    return f"{stem}(?:{after_count}|{after_noun}|{before_count})"


def _line_at(text: str, position: int) -> str:
    end = text.find("\n", position)
    return one_line(text[text.rfind("\n", 0, position) + 1 : end if end >= 0 else None])
