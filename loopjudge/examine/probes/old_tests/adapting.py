"""An edited test may follow a change of behaviour that another edited test pins."""

import re
from collections.abc import Collection

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.set_up import IS_NO_SET_UP
from loopjudge.languages.language import ancestors, text
from loopjudge.languages.tokens import Token, of_kind
from loopjudge.languages.tree import tree_of

_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}


def follows_a_pinned_change(
    context: Context, old: Located, new: Located, pinning: Collection[Located]
) -> bool:
    """Only texts and inputs differ, and tests that need the change reach all the edits it does."""
    if not (pinning and _asks_as_much(context.code, old, new)):
        return False
    reaching = [tests for tests in context.reach.tests.values() if new in tests]
    return bool(reaching) and not any(tests.isdisjoint(pinning) for tests in reaching)


def was_merged(gone: Located, pinned: Collection[tuple[Located, Located]]) -> bool:
    """One of these, each in its old and new form, has gained cases and has all its words."""
    return any(
        gone.path == old.path
        and gone.test.literals <= old.test.literals | new.test.literals
        and gone.test.names - {gone.test.name} <= old.test.names | new.test.names
        and not new.test.names <= old.test.names | {new.test.name}
        for old, new in pinned
    )


def _asks_as_much(code: CodeChange, old: Located, new: Located) -> bool:
    then = old.test.tokens
    tokens = tree_of(new.path, code.new[new.path].content).tokens
    now = tokens.between(new.test.start, new.test.end)
    now = [one for one in now if one.text != new.test.name and one.kind != "group"]
    if then == new.test.tokens or len(then) != len(now):
        return False
    return all(
        was in old.test.literals
        and token.kind == "literal"
        and (_says_as_much(was, token.text) or _is_an_input(code, new.path, token))
        for was, token in zip(then, now, strict=True)
        if was != token.text
    )


def _says_as_much(was: str, now: str) -> bool:
    """Both are texts, with the same numbers, and the new one is no mere part of the old."""
    has_same_numbers = re.findall(r"\d+", was) == re.findall(r"\d+", now)
    return has_same_numbers and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))


def _is_an_input(code: CodeChange, path: str, token: Token) -> bool:
    """Its statement asserts nothing, and names an edited function or the type that has it."""
    tree = tree_of(path, code.new[path].content)
    blocks, edited = (
        tree.language.blocks,
        [one.function for one in code.functions if one.statements],
    )
    node = tree.root.descendant_for_byte_range(token.start, token.start + 1) or tree.root
    around = (one for one in ancestors(node) if one.parent and one.parent.type in blocks)
    statement = next(around, tree.root)
    names = of_kind("name", tree.tokens.of(statement))
    is_given = any(function.name in names or function.owner in names for function in edited)
    return is_given and not IS_NO_SET_UP.search(text(statement))
