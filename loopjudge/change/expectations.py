"""Tests that were edited by way of a constant: what they expect stands outside them."""

from loopjudge.languages.checking import Checking
from loopjudge.languages.language import child, text
from loopjudge.languages.models import Source, Test
from loopjudge.languages.tokens import shape
from loopjudge.languages.tree import tree_of


def find_expecting_otherwise(old: Source, new: Source) -> list[Test]:
    """Those of the new file whose assertions read a value that differs from the old file's."""
    if not (old.tests and new.tests):
        return []
    then, now = _values(old), _values(new)
    edited = {name for name in then.keys() & now.keys() if then[name] != now[name]}
    return [
        test
        for test in new.tests
        if edited.intersection(test.tokens)
        if edited & Checking(new, [range(test.start, test.end)], ()).read
    ]


def _values(source: Source) -> dict[str, set[str]]:
    """By name, those that are given outside any test."""
    tree, values = tree_of(source.path, source.content), dict[str, set[str]]()
    for node in tree.of_types(tree.language.nodes.definitions):
        name, value = child(node, "left", "name"), child(node, "right", "value")
        if name and value and not any(it.start <= node.start_byte < it.end for it in source.tests):
            values.setdefault(text(name), set()).add(shape(tree.tokens.of(value)))
    return values
