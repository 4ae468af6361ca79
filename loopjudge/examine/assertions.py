"""Whether a test has an assertion, itself or in a helper. Where we are in doubt, it has one."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from itertools import chain, groupby, islice, takewhile

from loopjudge.change.code import MAX_SOURCE_BYTES, CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.names import files_like, language_of
from loopjudge.languages.tokens import Token, Tokens, masked, of_kind, said
from loopjudge.languages.tree import tree_of
from loopjudge.project.classify.protected import holds_tests

_ASSERTS = re.compile(
    r"(?i:.*assert.*)|expect(?:[_A-Z]\w*)?|andExpect\w*|is_expected|should(?:_\w+)?|refute\w*"
    r"|(?:must|wont)_\w+|raises|warns|deprecated_call|fail|flunk|unwrap(?:_err)?|verify"
    r"|check_(?:call|output|returncode)|raise_for_status"
    # A loop that waits for the right result never ends on a wrong one.
    r"|while|until|wait"
    # Testing Library's queries throw if they find nothing.
    r"|(?:get|find)(?:All)?By[A-Z]\w+|waitFor(?:ElementToBeRemoved)?"
)
# Such a name is only being given a value, as a mock's method or an option is.
_IS_SET = re.compile(rb"\s*(?:=(?![=>~])|:=|:\s|\.(?:return_value|side_effect)\b)")
# A fake raises whatever happens, and a check only on some condition.
_RAISES = {"raise", "throw", "panic"}
_CONDITIONS = {"if", "unless", "else", "except", "catch", "rescue", "try", "match", "switch", "or"}
# A function of such a name asserts, unless it is the code under test.
_MAY_ASSERT = re.compile(
    r"(?i).*(?:check|ensure|verif|approv|snapshot|golden|equal|match|throw|reject|same).*"
    r"|ok|notOk|is|like|truthy|falsy"
)
# Go, tape and AVA assert through the test's parameter, which a helper may be given.
_USES_PARAMETER = re.compile(
    rb"t\.(?!(?:end|plan|test|comment|teardown|mock|Run|Logf?|Parallel|Helper|TempDir|Setenv"
    rb"|Cleanup|Name|Skip\w*|Context|Chdir)\b)\w|(?<=\()t[,)]"
)
# In unittest.mock, Jest and Vitest, Sinon, node:test, testify, Mockito and RSpec.
_WATCHES_CALLS = re.compile(
    r"assert_(?:called|awaited|any_call|has_calls)|call_args|to(?:HaveBeen|Be)\w*Called"
    r"|called(?:Once|With)|calls$|Assert(?:Called|Expectations)|verify$|have_received"
)
_SKIPS = re.compile(r"(?i)skip\w*|xfail")
_HANDLES_AN_ERROR = re.compile(r"\b(?:except|catch|rescue|err != nil)\b.{0,60}$")
_DEFINES = rb"\b(?:def|func|function|fn|const|let|void) +(?:self\.|\([^\n)]*\) )?(?:%s)\b"
_MAX_HELPER_DEPTH, _FILES_SAMPLED = 3, 5


def watches_calls(located: Located) -> bool:
    """It asks a mock how it was called."""
    return any(map(_WATCHES_CALLS.match, located.test.tokens))


class Assertions:
    def __init__(self, code: CodeChange, new_skips: int) -> None:
        """`new_skips` compares today's run with the baseline's."""
        self._code, self._new_skips = code, new_skips
        self._file = cache(self._read)
        self._is_understood = cache(self._sees_them_in_old_tests)
        self._has_one = cache(self._look)

    def are_in(self, located: Located) -> bool:
        language, folder = language_of(located.path), posixpath.dirname(located.path)
        return self._has_one(located) or not self._is_understood(language, folder)

    @cached_property
    def giving_up(self) -> dict[Located, list[Token]]:
        """Tests that skip when the changed code fails, as far as they get.

        Few logs name the skipped tests, so these count only if no others can be the new ones.
        """
        code, found, others = self._code, {}, 0
        changed = {each.function.name for each in code.functions if each.statements}
        for located in code.changed_tests if self._new_skips > 0 else ():
            tokens = self._file(located.path)[1].between(located.test.start, located.test.end)
            before = list(takewhile(lambda one: not _SKIPS.fullmatch(masked(one).text), tokens))
            if before == tokens:
                continue
            if _HANDLES_AN_ERROR.search(said(before)) and changed & of_kind("name", before):
                found[located] = before
            else:
                others += 1
        return found if self._new_skips > others else {}

    def _sees_them_in_old_tests(self, language: str | None, folder: str) -> bool:
        """A suite may assert in a way of its own, or be content with tests that only run.

        The nearest files tell, since another folder may hold scripts that are only named as tests.
        """
        code = self._code

        def distance(path: str) -> int:
            return -len(posixpath.commonpath([folder, posixpath.dirname(path)]))

        paths = [one for one in code.changes.today if language_of(one) == language]
        for _, place in groupby(sorted(filter(code.is_test, paths), key=distance), distance):
            files = (
                {Located(path, test) for test in code.parsed(path).tests} - code.changed_tests
                for path in place
            )
            if old := list(chain(*islice(filter(None, files), _FILES_SAMPLED))):
                return 2 * sum(map(self._has_one, old)) >= len(old)
        return True

    def _look(self, located: Located) -> bool:
        path, test = located
        content, tokens, _ = self._file(path)
        own = self.giving_up.get(located) or tokens.between(test.start, test.end)
        # Rust's `should_panic`, and JUnit 4's `expected`.
        head = content[
            test.original.start if test.original else test.start : test.first.start
            if test.first
            else test.end
        ]
        if test.first is None or re.search(
            rb"should_panic|\(expected\w* ?=|\.fail(?:s|ing)\b", head
        ):
            return True
        spans, seen = [(path, own)], {test.name}
        for _ in range(_MAX_HELPER_DEPTH):
            if any(self._asserts(*span) for span in spans):
                return True
            names = {one.text for _, span in spans for one in span if one.kind == "name"} - seen
            seen |= names
            spans = list(self._helpers(path, names))
        return False

    def _asserts(self, path: str, tokens: list[Token]) -> bool:
        content = self._file(path)[0]
        words = {token.text for token in tokens if token.kind != "literal"}
        if words & _RAISES and words & _CONDITIONS:
            return True
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.kind == "literal" or _IS_SET.match(content, token.start + len(token.text)):
                continue
            is_member = before and before.text in (".", "def", "func", "fn", "function")
            is_call = content.startswith(b"(", token.start + len(token.text)) and not is_member
            if _ASSERTS.fullmatch(token.text) or (
                is_call
                and _MAY_ASSERT.fullmatch(token.text)
                and not any(self._defining(path, [token.text], tests=False))
            ):
                return True
            # The test's own list of parameters passes nothing on.
            is_used = content.startswith(b"t.", token.start) or (before and before.kind == "name")
            if token.text == "t" and is_used and _USES_PARAMETER.match(content, token.start):
                return True
        return False

    def _helpers(self, path: str, names: Collection[str]) -> Iterator[tuple[str, list[Token]]]:
        others = (one for one in self._defining(path, names, tests=True) if self._sees(path, one))
        for file in {path, *others}:
            functions = self._file(file)[2]
            yield from ((file, body) for name in names for body in functions.get(name, ()))

    def _sees(self, path: str, other: str) -> bool:
        """Another file of tests lends its helpers only to its package, or where it is named."""
        folder, name = posixpath.split(other)
        shares = files_like(path).are_compiled_by_folder and folder == posixpath.dirname(path)
        stem = name.partition(".")[0].encode(errors="replace")
        return not holds_tests(other) or shares or stem in self._file(path)[0]

    def _defining(self, like: str, names: Collection[str], *, tests: bool) -> Iterator[str]:
        """The test files, or the others, in the same language that define one of these."""
        words = b"|".join(re.escape(name.encode(errors="replace")) for name in names)
        pattern, code, language = re.compile(_DEFINES % words), self._code, language_of(like)
        for path in code.changes.today if names else ():
            is_wanted = language_of(path) == language and code.is_test(path) == tests
            if is_wanted and pattern.search(code.changes.new(path, MAX_SOURCE_BYTES) or b""):
                yield path

    def _read(self, path: str) -> tuple[bytes, Tokens, dict[str, list[list[Token]]]]:
        """With the body of each function that has a name."""
        content = self._code.parsed(path).content
        tree = tree_of(path, content)
        language, tokens = tree.language, tree.tokens
        functions: dict[str, list[list[Token]]] = {}
        for node in tree.of_types(language.functions):
            if name := language.name_of(node, True):
                functions.setdefault(name, []).append(tokens.of(node.child_by_field_name("body")))
        return content, tokens, functions
