"""Reading a test log: one pass, in bounded memory."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from loopjudge.errors import InputError
from loopjudge.runners import labels, outcome
from loopjudge.runners.format import may_hold
from loopjudge.runners.result import TestRun
from loopjudge.runners.scan import Scanner
from loopjudge.runners.stream import CHUNK_BYTES, folded, plain_text
from loopjudge.runners.tally import Tally
from loopjudge.runners.unknown import likely_cause, load_error, stops_midway
from loopjudge.system.files import MAX_LOG_BYTES, open_regular
from loopjudge.system.secrets import Secrets

if TYPE_CHECKING:
    from loopjudge.runners.junit import Report

_XML_ROOT = r"(?:^|>)[ \t]*+(?=<testsuites?[\s/>])"
_CAUSE_CHARS = 32_768
"""The cause of a failure is looked for in this much of a log's beginning, and of its end."""
# As for a monorepo's tasks inside a container.
_MAX_DEPTH = 2


class Log(NamedTuple):
    tests: TestRun
    lines: int
    digest: str
    """A checksum of the file's bytes, as 8 hex digits."""
    blank: bool
    """It holds only white space, byte order marks and escapes."""


def read_log(path: Path, root: Path | None = None) -> Log | None:
    """What the file says, or None if it is absent. `root` is the project, with its secrets."""
    reading = _Reading()
    if not reading.read_file(path):
        return None
    tests = _masked(reading.result(), Secrets(root))
    return Log(tests, reading.lines, f"{reading.checksum:08x}", reading.blank)


def parse_log(text: str) -> TestRun:
    """What a test command's output says."""
    reading = _Reading()
    starts = range(0, len(text), CHUNK_BYTES)
    reading.read(text[start : start + CHUNK_BYTES].encode(errors="replace") for start in starts)
    return _masked(reading.result(), Secrets())


def read_junit(paths: Sequence[Path], root: Path | None = None) -> TestRun:
    """JUnit XML files, added up. A missing, cut-off or invalid one makes it incomplete."""
    tally = Tally("junit")
    for path in paths:
        reading = _Reading(tally)
        if not reading.read_file(path) or not reading.has_report:
            tally.progress()
            tally.explain(f"{path.name} holds no JUnit report.")
            tally.abandon()
    return _masked(outcome.add_up([tally]), Secrets(root))


def _masked(tests: TestRun, secrets: Secrets) -> TestRun:
    """Only now, since a secret may be spelt like a part of a runner's summary."""
    lists = ("failed_tests", "skipped_tests", "load_errors")
    update: dict[str, object] = {
        key: list(dict.fromkeys(map(secrets.mask_name, getattr(tests, key)))) for key in lists
    }
    errors = {secrets.mask_name(test): secrets.mask(text) for test, text in tests.errors.items()}
    first_error = tests.first_error and secrets.mask(tests.first_error)
    return tests.model_copy(update=update | {"errors": errors, "first_error": first_error})


class _Reading:
    """A whole log."""

    def __init__(self, junit: Tally | None = None) -> None:
        self.lines = 0
        self.checksum = 0
        self.blank = True
        self._junit = junit or Tally("junit")
        self._main = _Stream(self._junit, 0)

    @property
    def has_report(self) -> bool:
        return any(stream.has_report for stream in self._main.all())

    def read_file(self, path: Path) -> bool:
        file = open_regular(path, MAX_LOG_BYTES)
        if file is None:
            return False
        try:
            with file:
                self.read(self._chunks(file))
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None
        return True

    def read(self, chunks: Iterable[bytes]) -> None:
        text = "\n"
        for text in plain_text(chunks):
            self.lines += text.count("\n")
            self.blank = self.blank and not text.strip()
            self._main.feed(text)
        self.lines += text[-1:] not in ("", "\n")
        for stream in self._main.all():
            stream.end()

    def result(self) -> TestRun:
        streams = list(self._main.all())
        tallies = [tally for stream in streams for tally in stream.scanner.close()]
        if self._junit.spoke:
            tallies.append(self._junit)
        if not tallies:
            return _without_runner(streams)
        tests = outcome.add_up(tallies)
        if tests.outcome in ("red", "incomplete") and not tests.first_error:
            return outcome.add_up(tallies, _cause(streams))
        return tests

    def _chunks(self, file: BinaryIO) -> Iterator[bytes]:
        while chunk := file.read(CHUNK_BYTES):
            self.checksum = zlib.crc32(chunk, self.checksum)
            yield chunk


class _Stream:
    """What one program wrote. Labelled lines go to streams of their own, XML reports to their
    reader, and all other text to the scanner."""

    def __init__(self, junit: Tally, depth: int) -> None:
        self.scanner = Scanner()
        self.head = self.tail = ""
        self.has_report = False
        self._junit, self._depth = junit, depth
        self._report: Report | None = None
        self._has_times = False
        self._label_pattern = ""
        self._labelled: dict[str, _Stream] = {}

    def all(self) -> Iterator["_Stream"]:
        yield self
        for stream in self._labelled.values():
            yield from stream.all()

    def feed(self, text: str) -> None:
        # Further on, a look at the edges of each piece must do.
        is_early = len(self.head) < _CAUSE_CHARS
        self._has_times = self._has_times or labels.has_times(text, is_thorough=is_early)
        if self._has_times:
            text = labels.without_times(text)
        if not self._label_pattern and self._depth < _MAX_DEPTH:
            self._label_pattern = labels.pattern_in(text, is_thorough=is_early)
        if self._label_pattern:
            text = self._feed_labelled(text)
        self.head += text[: _CAUSE_CHARS - len(self.head)]
        self.tail = (self.tail + text[-_CAUSE_CHARS:])[-_CAUSE_CHARS:]
        while text:
            text = self._read_xml(self._report, text) if self._report else self._read_text(text)

    def end(self) -> None:
        if self._report:
            self._report.stop("The JUnit XML is cut off.")

    def _feed_labelled(self, text: str) -> str:
        """Returns the lines that have no label."""
        streams, logs = self._labelled, labels.by_label(self._label_pattern, text)
        rest = logs.pop("", "")
        for label, log in logs.items():
            key = label if label in streams or len(streams) < labels.MAX_LABELS else "others"
            if key not in streams:
                streams[key] = _Stream(self._junit, self._depth + 1)
            streams[key].feed(log)
        return rest

    def _read_text(self, text: str) -> str:
        """Scan up to the next XML report, and return the rest."""
        is_xml = may_hold(text, "<testsuite") and "<testsuite" in text
        root = re.search(_XML_ROOT, text, re.MULTILINE) if is_xml else None
        if root:
            self.scanner.feed(folded(text[: root.end()]))
            self.scanner.flush()
            text = text[root.end() :]
            if not self.scanner.is_inside_a_run:
                from loopjudge.runners.junit import Report

                self._report, self.has_report = Report(self._junit), True
                return text
        self.scanner.feed(folded(text))
        return ""

    def _read_xml(self, report: "Report", text: str) -> str:
        rest = report.feed(text)
        if report.is_over:
            self._report = None
        return rest


def _without_runner(streams: list[_Stream]) -> TestRun:
    cause = _cause(streams)
    if any("</testsuite" in stream.tail for stream in streams):
        return TestRun(runner="junit", outcome="incomplete", recognised=True)
    if any(stops_midway(stream.head, stream.tail) for stream in streams):
        return TestRun(outcome="incomplete", first_error=cause or None)
    tests = outcome.unknown([stream.scanner.marks for stream in streams], cause)
    errors = (load_error(stream.tail) for stream in streams if not stream.scanner.marks.passing)
    if error := next(filter(None, errors), None):
        return tests.model_copy(update={"outcome": "red", "can_ship": False, "first_error": error})
    return tests


def _cause(streams: list[_Stream]) -> str:
    ends = (end for stream in streams for end in (stream.head, stream.tail))
    return next(filter(None, (likely_cause(folded(end)) for end in ends)), "")
