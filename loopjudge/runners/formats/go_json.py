"""go test -json. Packages are interleaved in it, so the whole stream is one run."""

import json
import re

from loopjudge.runners.format import Format, Line, first
from loopjudge.runners.formats.go import COMPILER_ERROR, message
from loopjudge.runners.tally import MAX_ERRORS, Tally

_EVENT = (
    r'\{(?:"Time":"[^"]*+",)?"Action":"(\w+)","Package":"([^"]*+)"(?:,"Test":"((?:[^"\\]|\\.)*+)")?'
)
_PACKAGE_END = r'Action":"(pass|fail|skip)","Package":"[^"]*+"(?:,"Elapsed|\})'


class _Parser:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.failed = self.skipped = self.open_packages = self.started = 0
        self.is_between_packages = False
        self.has_failed_test: set[str] = set()

    def follow_packages(self, text: str) -> None:
        last = text.rfind('Action":"')
        if last >= 0 and '","Package":"' in text:
            self.tally.progress()
            self.open_packages += text.count('"Action":"start"')
            self.started += text.count('"Action":"run"')
            ends = re.findall(_PACKAGE_END, text)
            self.open_packages -= len(ends)
            self.tally.seen_passing += text.count('"Action":"pass"') - ends.count("pass")
            self.is_between_packages = bool(re.compile(_PACKAGE_END).match(text, last))

    def result(self, line: Line, action: str, package: str, quoted: str) -> None:
        self.tally.progress()
        name = _unquoted(quoted)
        if action == "skip":
            if name:
                self.skipped += 1
                self.tally.skip(f"{package}::{name}")
        elif name:
            self.failed += 1
            self.failure(line, package, quoted, f"{package}::{name}")
        elif package not in self.has_failed_test:
            output = _output(line, "")
            self.tally.fail_to_load(package, first(f"panic: .*|{COMPILER_ERROR}", output))

    def failure(self, line: Line, package: str, quoted: str, test: str) -> None:
        if len(self.has_failed_test) < MAX_ERRORS * 10:
            self.has_failed_test.add(package)
        # A parent fails with its subtest, in either order.
        self.tally.acquit(test.rpartition("/")[0])
        if not any(other.startswith(f"{test}/") for other in list(self.tally.suspects)[-50:]):
            output = _output(line, f'"Test":"{quoted}",') if self.failed <= MAX_ERRORS else []
            logged = (text for text in output if re.match(r"\s+(?!--- )\S|panic: ", text))
            self.tally.fail(test, message(logged))

    def close(self, _: Line) -> None:
        # The stream has no summary, so only a complete one shows that nothing failed.
        is_whole = self.started >= self.tally.seen_passing + self.failed + self.skipped
        is_whole &= self.is_between_packages and self.open_packages <= 0
        if self.tally.running and (is_whole or self.failed):
            self.tally.finish(self.tally.seen_passing, self.failed, self.skipped)


def _output(line: Line, holding: str) -> list[str]:
    events = reversed([text for text in line.before(200) if holding in text])
    found = (re.search(r'"Output":"((?:[^"\\]|\\.)*+)"', text) for text in events)
    return [_unquoted(each[1]) for each in found if each]


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text


FORMAT = Format(
    name="go-json",
    languages=("go",),
    parser=_Parser,
    rules={},
    within={
        '"Action":"fail"': (_EVENT, _Parser.result),
        '"Action":"skip"': (_EVENT, _Parser.result),
        '"Action":"build-fail"': (r"\{", lambda parser, _: parser.tally.broke()),
    },
    between=_Parser.follow_packages,
    close=_Parser.close,
)
