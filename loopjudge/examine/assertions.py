"""Whether a test has an assertion. Where we are in doubt, it has one."""

import re
from functools import cache

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.source import parse_source

_ASSERTS = re.compile(
    r"(?i).*(?:assert|expect|should|must|wont|refute|verif|check|ensure|approv|snapshot|golden"
    r"|raise|throw|warns|panic|unwrap|reject|fail|fatal|errorf|equal|match"
    # Testing Library's queries throw if they find nothing.
    r"|(?:get|find)(?:All)?By|waitFor).*"
    r"|error|ok|notOk|is|same|like|truthy|falsy|regex|wait"
)
# A loop that waits for the right result never ends on a wrong one.
_KEYWORDS = frozenset({"assert", "raise", "throw", "while", "until"})
# Go, tape and AVA assert through the test's parameter, which a helper may be given.
_USES_PARAMETER = re.compile(
    rb"\bt\.(?!(?:end|plan|test|comment|Run|Logf?|Parallel|Helper|TempDir|Setenv)\b)\w"
    rb"|\w\(t[,)]"
)


class Assertions:
    def __init__(self, code: CodeChange) -> None:
        self._code = code
        self._helpers = cache(self._read_helpers)

    def are_in(self, located: Located) -> bool:
        test, source = located.test, self._code.new.get(located.path)
        if source is None or not _KEYWORDS.isdisjoint(test.tokens):
            return True
        if any(map(_ASSERTS.fullmatch, test.names)):
            return True
        body = source.content[test.first.start if test.first else test.start : test.end]
        if _USES_PARAMETER.search(body):
            return True
        return not test.names.isdisjoint(self._helpers(source.language))

    def _read_helpers(self, language: str) -> set[str]:
        """The functions of the test files that may assert for a test, such as a shared fixture."""
        return {
            function.name
            for file in self._code.others(language, tests=True)
            for function in parse_source(file.path, file.content).functions
            if not function.name.lower().startswith("test")
            if any(
                _ASSERTS.fullmatch(word)
                for each in function.statements
                for word in each.shape.split()
            )
        }
