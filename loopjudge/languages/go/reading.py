"""Reading Go."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Files,
    Language,
    Nodes,
    TestHead,
    child,
    descend,
    kinds,
    parts,
    text,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".go",),
    tests=(r"[^/]+_test\.go",),
    test_line=r"func Test(?!Main\b)",
    package_marks=("go.mod",),
    are_compiled_by_folder=True,
    load_unimported=True,
    import_what_they_use=True,
)
_NODES = Nodes(
    names=kinds("blank_identifier field_identifier identifier package_identifier type_identifier"),
    strings=kinds("interpreted_string_literal raw_string_literal rune_literal"),
    numbers=kinds("float_literal int_literal"),
    constants=kinds("false nil true"),
    groups=kinds(
        "argument_list binary_expression for_clause for_statement if_statement type_arguments "
        "unary_expression variadic_argument"
    ),
    definitions=kinds(
        "const_declaration const_spec field_declaration function_declaration import_declaration "
        "import_spec method_declaration method_elem parameter_declaration short_var_declaration "
        "type_declaration type_elem type_parameter_declaration type_spec var_declaration var_spec "
        "variadic_parameter_declaration"
    ),
    calls=kinds("call_expression"),
    cases=kinds("expression_case"),
    tables=kinds("composite_literal"),
    loops=kinds("range_clause"),
    effects=kinds("defer_statement go_statement send_statement"),
    statement_lists=kinds("statement_list"),
)


def result_types(function: Node) -> list[str]:
    result = child(function, "result")
    if result is None or result.type != "parameter_list":
        return [text(result)] if result else []
    return [
        text(child(one, "type"))
        for one in parts(result)
        for _ in one.children_by_field_name("name") or [one]
    ]


def _test_head(node: Node) -> TestHead | None:
    if node.type == "function_declaration":
        name = text(child(node, "name"))
        is_test = re.match(r"Test(?![a-z]|Main$)", name)
        return TestHead(name, child(node, "body")) if is_test else None
    if node.type == "call_expression" and text(child(node, "function")) == "t.Run":
        arguments = parts(child(node, "arguments"))
        if (
            len(arguments) == 2
            and "string" in arguments[0].type
            and arguments[1].type == "func_literal"
        ):
            return TestHead(text(arguments[0])[1:-1], child(arguments[1], "body"))
    return None


def _name_of(node: Node, is_nested: bool) -> str | None:
    """A function that a package's variable holds has that name."""
    holder = node.parent and node.parent.parent
    if node.type != "func_literal":
        return text(child(node, "name"))
    is_named = not is_nested and holder is not None and holder.type == "var_spec"
    return text(child(holder, "name")) if is_named else None


def _owner_of(function: Node) -> str | None:
    receiver = child(function, "receiver")
    types = (
        (one for one in descend(receiver) if one.type == "type_identifier")
        if receiver
        else iter(())
    )
    return text(next(types, None)) or None


def _grammar(suffix: str) -> object:
    import tree_sitter_go

    return tree_sitter_go.language()


LANGUAGE = Language(
    name="go",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("function_declaration", "method_declaration", "func_literal"),
    name_of=_name_of,
    classes=(),
    blocks=("block", "statement_list"),
    not_statements=("empty_statement", "type_declaration", "const_declaration"),
    owner_of=_owner_of,
    has_result=lambda node: any(kind != "error" for kind in result_types(node)),
    test_head=_test_head,
    skips=r"\w+ \. Skip(?:f|Now)?(?s: .*)?",
    detects_tests=r"testing \. Testing\b|flag \. Lookup test\.|os \. Args .* (?:\.test|-test\.)",
    exits=r"(?:os|syscall) \. Exit\b",
)
