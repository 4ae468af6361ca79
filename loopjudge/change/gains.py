"""What a test or its file has gained, where it has lost nothing."""

import re
from collections.abc import Collection, Iterable

from loopjudge.change.code import CodeChange
from loopjudge.change.lines import match_lines, split_lines
from loopjudge.change.tests import Located
from loopjudge.languages.cases import cases_of
from loopjudge.languages.edits import with_tests_replaced
from loopjudge.languages.models import Source
from loopjudge.languages.names import language_of
from loopjudge.languages.tokens import is_within, words
from loopjudge.languages.tree import tree_of

_WORD = re.compile(r"\w+|[^\w\s,;»]")
# An assertion, or something that could keep one from being made.
_IS_NO_SET_UP = re.compile(
    r"(?is)assert|expect|should|raises|\bt\.(?:Error|Fatal)|skip|suppress|\?\."
    r"|\b(?:if|unless|try|catch|rescue|for|while)\b|^(?!.*(?:\bdef |function|=>)).*\breturn\b"
)
_LAMBDA = re.compile(r"\blambda\b.*")


def gained_set_up(code: CodeChange, old: Located, new: Located) -> list[str] | None:
    """The lines in which the test itself gained set-up. None if anything else in it changed."""
    if old.test.tokens == new.test.tokens:
        return []
    if not _is_within(old.test.tokens, new.test.tokens):
        return None
    then, now = (
        [line.strip() for line in split_lines(files[path].content[test.start : test.end])]
        for files, (path, test) in ((code.old, old), (code.new, new))
    )
    gains = ["\n".join(now[number] for number in hunk.new) for hunk in match_lines(then, now)]
    gains = list(filter(None, map(str.strip, gains)))
    return None if any(_IS_NO_SET_UP.search(_LAMBDA.sub("", gain)) for gain in gains) else gains


def only_gained_cases(code: CodeChange, old: Located, new: Located) -> bool:
    """In itself it is as it was, but for more rows in its tables. Subtests count apart."""
    places = {(path, one.groups, one.name, one.is_skipped) for path, one in (old, new)}
    then, now = cases_of(code.old[old.path], old.test), cases_of(code.new[new.path], new.test)
    return len(places) == 1 and then.are_among(now)


def only_gained_around_tests(code: CodeChange, path: str) -> bool:
    """Every word that the file had outside its tests is still there, in the same order."""
    if path in code.old and path in code.new:
        old, new = (
            with_tests_replaced(source, dict.fromkeys(source.tests, b""))
            for source in (code.old[path], code.new[path])
        )
        return _is_within(_words(path, old), _words(path, new))
    then, now = code.changes.old(path), code.changes.new(path)
    if then is None or now is None:
        return False
    return _is_within(_words(path, then), _words(path, now))


def gained_a_mock_of_an_edit(
    code: CodeChange, old: Located, new: Located, helpers: Collection[str]
) -> bool:
    """In itself, around it or in these. What the change calls anew may need a stand-in."""
    called = {
        word
        for each in code.functions
        for word in set(each.function.shape.split()).difference(
            each.was.shape.split() if each.was else ()
        )
    }
    if not (names := "|".join(map(re.escape, code.edited_functions.keys() - called))):
        return False
    mocks = rf"(?:patch|setattr|[Mm]ock|stub|spyOn)\b.*\b(?:{names})\b|\.(?:{names})\s*=(?!=)"

    def count(files: dict[str, Source], test: Located) -> int:
        texts = [
            with_tests_replaced(one, dict.fromkeys(set(one.tests) - {test.test}, b""))
            for path in {test.path, *helpers}
            if (one := files.get(path))
        ]
        return len(re.findall(mocks, b"\n".join(texts).decode(errors="replace")))

    return count(code.new, new) > count(code.old, old)


def gained_parameters(code: CodeChange, path: str) -> set[str]:
    """The names of the file's functions whose parameters differ."""
    then, now = _signatures(code.old[path]), _signatures(code.new[path])
    return {name for name, _ in now - then} & {name for name, _ in then}


def _signatures(source: Source) -> set[tuple[str, str]]:
    tree = tree_of(source.path, source.content)
    return {
        (name, words(tree.tokens.of(node.child_by_field_name("parameters"))))
        for node in tree.of_types(tree.language.functions)
        if (name := tree.language.name_of(node, True))
    }


def _is_within(some: Iterable[str], more: Iterable[str]) -> bool:
    """A text may have gained words, too."""
    return is_within(_WORD.findall(" ".join(some)), _WORD.findall(" ".join(more)))


def _words(path: str, content: bytes) -> list[str]:
    """A line that was commented out is gone."""
    if not language_of(path):
        return [content.decode(errors="replace")]
    tree = tree_of(path, content)
    return [token.text for token in tree.tokens.of(tree.root) if token.kind != "group"]
