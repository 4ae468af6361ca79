"""Whether an edited test still makes every check that it made, whatever its inputs now are."""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.cases import cases_of
from loopjudge.languages.checking import ASSERTS, Check, Checking
from loopjudge.languages.edits import spans_of_test_code
from loopjudge.languages.models import Source
from loopjudge.languages.tokens import Token, said, words

_LOOPS = re.compile(r"\b(?:for|forEach|each)\b")
_WORD = re.compile(r"\w+")
_TEXT = re.compile(r"""(["'`]).*?\1""")
_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}


def keeps_its_checks(
    code: CodeChange, old: Located, new: Located, *, has_lost_cases: bool = False
) -> bool:
    """Its inputs may differ, a text may be reworded, and it may gain anything but a way out."""
    forms = [(code.old[old.path], old.test), (code.new[new.path], new.test)]
    subjects = _subjects(code)
    whole_then, whole_now = (Checking(one, [range(it.start, it.end)], ()) for one, it in forms)
    then, now = (
        Checking(source, [range(test.first.start, test.end)] if test.first else [], subjects)
        for source, test in forms
    )
    sizes = [one.count("name", "literal") for one in (whole_then, whole_now)]
    is_as_it_was = has_lost_cases and len({cases_of(*form).rest for form in forms}) == 1
    asserts_as_much = is_as_it_was or _are_kept(then.assertions(), now.assertions())
    return (
        bool(old.test.first)
        and (has_lost_cases or sizes[0] <= sizes[1])
        and whole_now.skips <= whole_then.skips
        and now.exits <= then.exits
        and asserts_as_much
        and _are_kept(then.calls(), now.calls())
        and _helpers_are_kept(code, old.path, new.path, then.read)
    )


def has_only_lost_parts(code: CodeChange, old: Located, new: Located) -> bool:
    """Each assertion that is left is as it was."""
    then, now = (
        Checking(files[path], [range(test.start, test.end)], _subjects(code)).assertions()
        for files, (path, test) in ((code.old, old), (code.new, new))
    )
    return old.test.tokens != new.test.tokens and _are_kept(now, then)


def words_of_lost_cases(code: CodeChange, old: Located, new: Located) -> list[set[str]]:
    """For each row that its tables have lost, the words that the test has lost with it."""
    then, now = cases_of(code.old[old.path], old.test), cases_of(code.new[new.path], new.test)
    left = {word for token in new.test.tokens for word in _WORD.findall(token)}
    # The last case may have become the test's body.
    gone = [row for row in then.lost_in(now) if now.rows or not left.issuperset(_WORD.findall(row))]
    return [telling_words(row) - left for row in gone]


def telling_words(code: str) -> set[str]:
    """No numbers, constants or words of a phrase, which any two pieces of code may share."""
    plain = _TEXT.sub(lambda text: "" if " " in text[0] else text[0], code)
    found = {word for word in _WORD.findall(plain) if word[1:] and not word[0].isdigit()}
    return {word for word in found if word.lower() not in _CONSTANTS}


def helper_keeps_its_checks(code: CodeChange, path: str, test: Located) -> bool:
    """For a changed file that the test may use. One of data may not have lost lines."""
    if path in code.old and path in code.new:
        return _helpers_are_kept(code, path, path, test.test.names)
    then, now = code.changes.old(path), code.changes.new(path)
    return bool(then and now and then.count(b"\n") <= now.count(b"\n"))


def _helpers_are_kept(code: CodeChange, old: str, new: str, read: Collection[str]) -> bool:
    then, now = (
        Checking(source, _between_tests(source), _subjects(code))
        for source in (code.old[old], code.new[new])
    )
    return (
        then.count("literal") <= now.count("literal")
        and now.skips <= then.skips
        and _are_kept(then.assertions(read), now.assertions(read))
    )


def _subjects(code: CodeChange) -> set[str]:
    return code.words(lambda one: [*one.bases, *(each.name for each in one.functions)])[1]


def _between_tests(source: Source) -> list[range]:
    """The rest of its test code."""
    ends = accumulate((test.end for test in source.tests), max, initial=0)
    starts = [*(test.start for test in source.tests), len(source.content)]
    spans = spans_of_test_code(source) if source.shape else [(0, len(source.content))]
    return [
        range(max(end, first), min(start, last))
        for end, start in zip(ends, starts, strict=True)
        for first, last in spans
    ]


def _are_kept(then: Iterator[Check], now: Iterator[Check]) -> bool:
    """In the same order."""
    return all(
        any(len(was) == len(one) and all(map(_asks_as_much, was, one)) for one in now)
        for was in then
    )


def _asks_as_much(then: list[Token], now: list[Token]) -> bool:
    """A loop may go through other values, and a result may now be awaited."""
    if _LOOPS.search(said(then)) and not ASSERTS.search(said(then)):
        return said(then) == said(now)
    if "await" not in words(then):
        now = [token for token in now if token.text not in ("async", "await")]
        then = [token for token in then if token.text != "async"]
    return len(then) == len(now) and all(
        was.text == token.text or ("literal" == was.kind == token.kind and _is_reworded(was, token))
        for was, token in zip(then, now, strict=True)
    )


def _is_reworded(old: Token, new: Token) -> bool:
    """Both are texts, not paths, with the same numbers and wildcards, and none has only shrunk."""
    was, now = old.text, new.text
    is_as_exact = re.findall(r"\d+|[*+]", was) == re.findall(r"\d+|[*+]", now)
    if was.startswith("/") and " " not in was:
        return False
    return is_as_exact and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))
