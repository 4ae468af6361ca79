"""Reading Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Files,
    Language,
    Nodes,
    TestHead,
    ancestors,
    child,
    kinds,
    parts,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".rs",),
    tests=(r"tests/[^/]+\.rs",),
    test_line=r"#\[(?:\w+::)*test\b",
    runner_settings=(r"nextest\.toml",),
    tooling=(r"build\.rs",),
    mix_tests_and_source=True,
)
_NODES = Nodes(
    names=kinds(
        "field_identifier identifier scoped_identifier scoped_type_identifier self "
        "shorthand_field_identifier type_identifier"
    ),
    strings=kinds("char_literal raw_string_literal string_literal"),
    numbers=kinds("float_literal integer_literal"),
    constants=kinds("false true"),
    groups=kinds(
        "arguments binary_expression boolean_literal for_expression for_lifetimes if_expression "
        "try_block try_expression type_arguments unary_expression while_expression"
    ),
    definitions=kinds(
        "assignment_expression attribute_item closure_parameters const_item const_parameter "
        "enum_item enum_variant extern_crate_declaration field_declaration foreign_mod_item "
        "function_item function_signature_item impl_item inner_attribute_item let_declaration "
        "lifetime_parameter macro_definition mod_item parameter parameters self_parameter "
        "static_item struct_item trait_item type_item type_parameter type_parameters union_item "
        "use_declaration variadic_parameter"
    ),
    calls=kinds("call_expression macro_invocation"),
    cases=kinds("match_arm"),
    modules=kinds("mod_item"),
    attributes=kinds("attribute_item"),
)
_TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")
_TEST_CONFIGURATION = re.compile(r"#\[cfg\((?:all\()?test\b")


def _attributes(node: Node) -> Iterator[str]:
    """They stand before their item, as nodes of their own."""
    while (before := node.prev_named_sibling) and re.search("attribute_item|comment", before.type):
        yield text(node := before)


def _is_test_code(node: Node) -> bool:
    item: Node | None = node
    while item and item.type == "attribute_item":
        item = item.next_named_sibling
    if item is None or not item.type.endswith(("_item", "use_declaration")):
        return False
    return any(
        _TEST_ATTRIBUTE.match(one) or _TEST_CONFIGURATION.match(one) for one in _attributes(item)
    )


def _is_statement(node: Node) -> bool:
    """No marker can run in a constant, and none may come between an attribute and its item."""
    if node.type.endswith("_item") or any(one.startswith("#") for one in _attributes(node)):
        return False
    for outer in ancestors(node):
        if outer.type in ("const_item", "static_item", "const_block", "function_item"):
            modifiers = [text(one) for one in parts(outer) if one.type == "function_modifiers"]
            return outer.type == "function_item" and "const" not in " ".join(modifiers)
    return False


def _test_head(node: Node) -> TestHead | None:
    name = text(child(node, "name"))
    if node.type == "mod_item":
        return TestHead(name, None, is_group=True)
    if node.type == "function_item" and any(map(_TEST_ATTRIBUTE.match, _attributes(node))):
        is_skipped = any(one.startswith("#[ignore") for one in _attributes(node))
        return TestHead(name, child(node, "body"), is_skipped)
    return None


def _grammar(suffix: str) -> object:
    import tree_sitter_rust

    return tree_sitter_rust.language()


LANGUAGE = Language(
    name="rust",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("function_item",),
    classes=("impl_item", "trait_item"),
    blocks=("block",),
    branches={"match_arm": ("value",)},
    not_statements=("use_declaration", "empty_statement", "label", "macro_definition"),
    is_statement=_is_statement,
    has_result=lambda node: child(node, "return_type") is not None,
    is_test_code=_is_test_code,
    test_head=_test_head,
    skips=r"(?!)",
    detects_tests=r"\bcfg ! (?:not |any |all )*test\b|\bRUST_TEST_\w+|current_exe .*\bdeps\b",
    exits=r"(?!)",
)
