"""Reading Java."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Files,
    Language,
    Nodes,
    TestHead,
    child,
    kinds,
    parts,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".java",),
    tests=(r"Test[A-Z]\w*\.java", r"\w+Tests?\.java"),
    test_line=r"@\w*Test\b",
    runner_settings=(r"testng\.xml", r"junit-platform\.properties", r"maven\.config"),
    load_unimported=True,
)
_NODES = Nodes(
    names=kinds("identifier scoped_identifier scoped_type_identifier this type_identifier"),
    strings=kinds("character_literal string_literal"),
    numbers=kinds(
        "binary_integer_literal decimal_floating_point_literal decimal_integer_literal "
        "hex_floating_point_literal hex_integer_literal octal_integer_literal"
    ),
    constants=kinds("false null_literal true"),
    groups=kinds(
        "annotation_argument_list argument_list binary_expression boolean_type for_statement "
        "if_statement try_statement try_with_resources_statement type_arguments unary_expression "
        "while_statement"
    ),
    definitions=kinds(
        "annotation_type_declaration annotation_type_element_declaration assignment_expression "
        "catch_formal_parameter class_declaration compact_constructor_declaration "
        "constant_declaration constructor_declaration enum_constant enum_declaration "
        "field_declaration formal_parameter formal_parameters import_declaration "
        "inferred_parameters interface_declaration local_variable_declaration method_declaration "
        "module_declaration package_declaration receiver_parameter record_declaration "
        "spread_parameter type_parameter type_parameters variable_declarator"
    ),
    calls=kinds("explicit_constructor_invocation method_invocation"),
    cases=kinds("switch_block_statement_group"),
    choices=kinds("ternary_expression"),
)

_CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")


def _annotations(node: Node) -> list[str]:
    modifiers = (one for one in parts(node) if one.type == "modifiers")
    return [
        text(child(one, "name")).rpartition(".")[2] for each in modifiers for one in parts(each)
    ]


def _test_head(node: Node) -> TestHead | None:
    if node.type not in (*_CLASSES, "method_declaration"):
        return None
    name, marks = text(child(node, "name")), _annotations(node)
    is_skipped = "Disabled" in marks or "Ignore" in marks
    if node.type in _CLASSES:
        return TestHead(name, None, is_skipped, is_group=True)
    is_test = any(mark.endswith("Test") for mark in marks)
    return (
        TestHead(name, child(node, "body"), is_skipped) if is_test and child(node, "body") else None
    )


def _set_up_body(node: Node) -> Node | None:
    marks = _annotations(node) if node.type == "method_declaration" else []
    return child(node, "body") if any(mark.startswith("Before") for mark in marks) else None


def _grammar(suffix: str) -> object:
    import tree_sitter_java

    return tree_sitter_java.language()


LANGUAGE = Language(
    name="java",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("method_declaration", "constructor_declaration", "compact_constructor_declaration"),
    classes=_CLASSES,
    blocks=("block", "constructor_body", "switch_block_statement_group"),
    branches={
        "if_statement": ("consequence", "alternative"),
        **{f"{loop}_statement": ("body",) for loop in ("for", "enhanced_for", "while", "do")},
    },
    not_statements=(*_CLASSES, "explicit_constructor_invocation", "switch_label"),
    has_result=lambda node: text(child(node, "type")) not in ("", "void"),
    # That is how a class says that it has no instances.
    is_abstract=lambda node: (
        node.type == "constructor_declaration"
        and bool(re.match(r"private \w+\(\)\s*\{\s*throw\b", text(node)))
    ),
    test_head=_test_head,
    set_up_body=_set_up_body,
    skips=r"(?:\w+ \. )?(?:assumeTrue false|assumeFalse true|abort)(?s:.*)",
    detects_tests=(
        r"\b(?:contains|startsWith|getProperty|forName) (?:org\.)?(?:junit|testng|surefire)"
    ),
    exits=r"System \. exit\b|Runtime \. getRuntime \. (?:halt|exit)\b",
)
