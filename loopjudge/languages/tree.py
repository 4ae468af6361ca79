"""A file's syntax tree, with its tokens and an index of the nodes that give it structure."""

from bisect import bisect_left
from collections.abc import Collection
from functools import cache, lru_cache

import tree_sitter
from tree_sitter import Node

from loopjudge.languages.names import language_for
from loopjudge.languages.tokens import Tokens


class Tree:
    """Visiting a node is slow, so only one walk visits them all."""

    def __init__(self, path: str, content: bytes) -> None:
        language = self.language = language_for(path)
        self.root = parse_root(path, content)
        structure = {
            *language.functions,
            *language.classes,
            *language.blocks,
            *language.branches,
            *language.nodes.definitions,
            *language.nodes.modules,
        }
        self.tokens = Tokens(self.root, language.nodes, {*structure, *language.nodes.calls})
        self._starts = [one.start_byte for one in self.of_types(structure)]

    def of_types(self, types: Collection[str]) -> list[Node]:
        """In order, the outer first. Only calls, and the types that give structure, are found."""
        return [node for kind, node in self.tokens.noted if kind in types]

    def has_structure(self, node: Node) -> bool:
        """It may be, or hold, a definition, a function or a statement."""
        return bisect_left(self._starts, node.start_byte) < bisect_left(self._starts, node.end_byte)


# A file is read, searched for assertions, and edited again for each run.
tree_of = lru_cache(maxsize=32)(Tree)


@lru_cache(maxsize=64)
def parse_root(path: str, content: bytes) -> Node:
    # tree-sitter takes a zero byte, which a string may hold, for the end of the file.
    parser = tree_sitter.Parser(_grammar(path.rpartition(".")[2]))
    return parser.parse(content.replace(b"\0", b"\1")).root_node


@cache
def _grammar(suffix: str) -> tree_sitter.Language:
    return tree_sitter.Language(language_for(f".{suffix}").grammar(suffix))
