"""pytest reports a failure in two places: a section has its error, a later line has its id."""

import re
from typing import NamedTuple

from loopjudge.runners.format import EXCEPTION, Line, first, joined
from loopjudge.runners.tally import MAX_ERRORS, MAX_IDS, Tally

TITLE = r"[_―]+ (?!_ )(.+) [_―]+$"
_COLLECTING = "ERROR collecting "
_TEST_FILE = r"(?![/\\]|\.\.|\w:|\S*conftest\.py)(\S*test\S*\.py):\d+: "


class _Section(NamedTuple):
    word: str
    file: str
    error: str


class Failures:
    """The failures of one run."""

    def __init__(self) -> None:
        self.setup_errors = 0
        self._sections: dict[str, list[_Section]] = {}
        self._count = 0
        self._named: dict[str, str] = {}
        self._words: set[str] = set()

    def add_section(self, title: str, line: Line) -> None:
        self.setup_errors += title.startswith("ERROR at setup of ")
        self._count += 1
        if self._count > MAX_IDS:
            return
        body = line.until(rf"{TITLE}|-+ Captured |==+ ", 400)
        error = _error(body) if self._count <= 2 * MAX_ERRORS else ""
        word = "ERROR" if title.startswith("ERROR ") else "FAILED"
        # A subtest's title goes on with its message and its parameters.
        name = re.sub(r"^ERROR at \w+ of |^\[doctest\] ", "", title)
        name = name if re.match(r"[\w.\\]+\[", name) else re.split(r" [\[(]", name)[0]
        section = _Section(word, first(_TEST_FILE, body), error)
        self._sections.setdefault(name, []).append(section)

    def add_id(self, word: str, test: str, message: str = "") -> None:
        self._words.add(word)
        if len(self._named) < MAX_IDS and not self._named.get(test):
            self._named[test] = message

    def report(self, tally: Tally) -> None:
        for test, message in self._named.items():
            _report(tally, test, self._error_of(test) or message)
        # With -rs or -rN, and before pytest 6, there are only sections.
        for title, sections in self._sections.items():
            for section in sections:
                if section.word not in self._words:
                    _report(tally, _id(title, section.file), section.error)

    def _error_of(self, test: str) -> str:
        file, _, name = test.partition("::")
        head, bracket, parameters = name.partition("[")
        title = head.replace("::", ".") + bracket + parameters or _COLLECTING + file
        alike = self._sections.get(title, [])[:MAX_ERRORS]
        alike.sort(key=lambda each: (each.file.replace("\\", "/") != file, each.word == "ERROR"))
        return alike[0].error if alike else ""


def split_id(text: str) -> tuple[str, str]:
    """An id and its message. Both may hold ` - `, the id only between its brackets."""
    test, _, message = text.partition(" - ")
    if "[" in test and not test.endswith("]"):
        head, found, message = text.partition("] - ")
        return head + found[:1], message
    return test.strip(), message


def _error(body: list[str]) -> str:
    marked = [text[1:].strip() for text in body if text.startswith("E  ")]
    # A syntax error shows its place and its source first.
    if marked and marked[0].startswith('File "'):
        return first(EXCEPTION, marked)
    if "Got:" in body:  # A doctest.
        return joined(body[max(body.index("Got:") - 2, 0) :])
    return marked[0] if marked else first(EXCEPTION, body)


def _id(title: str, file: str) -> str:
    if title.startswith(_COLLECTING):
        return title.removeprefix(_COLLECTING)
    name, bracket, parameters = title.partition("[")
    return "::".join([file.replace("\\", "/"), *name.split(".")]) + bracket + parameters


def _report(tally: Tally, test: str, error: str) -> None:
    if "::" in test:
        tally.fail(test.removeprefix("::"), error)
    else:
        tally.fail_to_load(test, error)
