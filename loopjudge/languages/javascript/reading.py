"""Reading JavaScript and TypeScript, with JSX."""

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

_SUFFIX = r"\.[cm]?[jt]sx?"
_FILES = Files(
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    declarations=(".d.ts", ".d.mts", ".d.cts"),
    tests=(
        rf"(?:[^/]+[._-])?(?:test|spec){_SUFFIX}",
        # Mocha, node:test and Jest run every file of such a folder.
        rf"(?:tests?|__tests__)/(?!_|setup|helper|util|common|support|index)[^/]+{_SUFFIX}",
        # Jasmine's spec/PlayerSpec.js.
        rf"spec/(?:[^/]+/)*[^/]+Spec{_SUFFIX}",
    ),
    test_line=r"(?:it|test)(?:\.\w+)*[(`]",
    runner_settings=(
        r"(?:jest|vitest|playwright|cypress|karma|ava|wdio)[.-](?:[\w-]+\.)*"
        r"(?:config|conf|setup|workspace)(?:\.[\w-]+)+",
        r"setupTests\.\w+",
        r"\.mocharc(?:\.\w+)?",
        r"mocha\.opts",
        r"\.taprc",
        r"jasmine\.json",
        r"spec/support/jasmine\.[cm]?js",
    ),
    tooling=(r"(?:[Gg]ulp|Grunt)file\.\w+",),
    are_scripts=True,
    import_what_they_use=True,
)
_NODES = Nodes(
    names=kinds(
        "identifier nested_identifier nested_type_identifier private_property_identifier "
        "property_identifier shorthand_property_identifier shorthand_property_identifier_pattern "
        "statement_identifier this type_identifier"
    ),
    strings=kinds("string template_string"),
    numbers=kinds("number"),
    constants=kinds("false null true undefined"),
    groups=kinds(
        "arguments binary_expression for_in_statement for_statement if_statement try_statement "
        "type_arguments unary_expression while_statement with_statement"
    ),
    definitions=kinds(
        "abstract_class_declaration abstract_method_signature ambient_declaration "
        "assignment_expression call_signature class class_declaration construct_signature "
        "enum_declaration export_specifier field_definition formal_parameters "
        "function_declaration function_signature generator_function_declaration index_signature "
        "interface_declaration lexical_declaration method_definition method_signature module "
        "optional_parameter pair property_signature public_field_definition required_parameter "
        "type_alias_declaration type_parameter type_parameters using_declaration "
        "variable_declaration variable_declarator"
    ),
    calls=kinds("call_expression call_signature new_expression"),
    cases=kinds("switch_case"),
    choices=kinds("ternary_expression"),
    tables=kinds("array"),
    loops=kinds("for_in_statement"),
    interpolations=kinds("template_substitution"),
)

_CLOSURES = ("arrow_function", "function_expression", "generator_function")
_FUNCTIONS = (
    *_CLOSURES,
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
)
_TEST = re.compile(
    r"(?P<off>x)?f?(?:(?P<group>describe|suite|context)|(?:t\.)?test|it"
    r"|specify)(?P<options>(?:\.\w+)*)(?:[(`].*)?",
    re.S,
)
_SET_UP = re.compile(r"(?:\w+\.)?before(?:Each|All)?")
_OPTIONS = {""} | kinds(
    "only skip todo fixme each for concurrent serial sequential failing fails skipIf runIf describe"
)


def _grammar(suffix: str) -> object:
    import tree_sitter_javascript
    import tree_sitter_typescript

    if suffix == "tsx":
        return tree_sitter_typescript.language_tsx()
    if suffix.endswith("ts"):
        return tree_sitter_typescript.language_typescript()
    return tree_sitter_javascript.language()


def _name_of(node: Node, is_nested: bool) -> str | None:
    if node.type not in _CLOSURES:
        return text(child(node, "name"))
    holder = node.parent
    if holder and holder.type == "variable_declarator":
        return text(child(holder, "name"))
    if is_nested and not (holder and holder.type == "assignment_expression"):
        return None
    if holder and holder.type == "arguments" and holder.parent:
        # A route's handler, or a component inside `memo(...)`.
        title = "".join(text(one) for one in parts(holder)[:1] if one.type == "string")
        callee = text(child(holder.parent, "function", "constructor")).split("\n")[-1].strip()
        return text(child(holder.parent.parent, "name")) or f"{callee[-40:]}({title})"
    target = text(child(holder, "left", "key", "property", "name")) or text(child(node, "name"))
    return target.rpartition(".")[2].strip("'\"") or "default"


def results_of(function: Node) -> list[Node]:
    body = child(function, "body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    giving = (
        one
        for one in descend(body, _FUNCTIONS)
        if one.type in ("return_statement", "yield_expression")
    )
    return [value for one in giving for value in parts(one)]


def _is_statement(node: Node) -> bool:
    """A constructor's `super()` must come first."""
    return text(child(next(iter(parts(node)), None), "function")) != "super"


def head_of_test(node: Node) -> TestHead | None:
    if node.type != "call_expression":
        return None
    callee, arguments = (
        _TEST.fullmatch(text(child(node, "function"))),
        parts(child(node, "arguments")),
    )
    if not callee or not arguments or (node.parent and node.parent.type == "call_expression"):
        return None
    options = set(callee["options"].split("."))
    body = next((child(one, "body") for one in arguments if one.type in _CLOSURES), None)
    is_titled = "string" in arguments[0].type
    if not options <= _OPTIONS or not (is_titled or body):
        return None
    settings = " ".join(text(one) for one in arguments[1:] if one.type == "object")
    is_skipped = bool(
        callee["off"]
        or options & {"skip", "todo", "fixme"}
        or re.search(r"skipIf\(true\)|runIf\(false\)", callee[0])
        or re.search(r"""\b(?:skip|todo)\s*:\s*(?:true|["'][^"']*["'])\s*[,}]""", settings)
        or (len(arguments) == 1 and is_titled)
    )
    name = text(arguments[0])[1:-1] if is_titled else ""
    is_group = bool(callee["group"] or "describe" in options)
    return TestHead(name, body or arguments[-1], is_skipped, is_group)


def _set_up_body(node: Node) -> Node | None:
    if node.type != "call_expression" or not _SET_UP.fullmatch(text(child(node, "function"))):
        return None
    given = parts(child(node, "arguments"))
    return next((child(one, "body") for one in given if one.type in _CLOSURES), None)


LANGUAGE = Language(
    name="javascript",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=_FUNCTIONS,
    classes=("class_declaration", "abstract_class_declaration", "class"),
    blocks=("program", "statement_block", "switch_case", "switch_default"),
    branches={
        "if_statement": ("consequence",),
        "else_clause": (),
        **{f"{loop}_statement": ("body",) for loop in ("for", "for_in", "while", "do")},
    },
    not_statements=(
        "function_declaration",
        "generator_function_declaration",
        "function_signature",
        "class_declaration",
        "import_statement",
        "empty_statement",
        "hash_bang_line",
        "type_alias_declaration",
        "interface_declaration",
    ),
    is_statement=_is_statement,
    name_of=_name_of,
    has_result=lambda node: bool(results_of(node)),
    is_test_code=lambda node: (
        node.type == "if_statement" and "import.meta.vitest" in text(child(node, "condition"))
    ),
    test_head=head_of_test,
    set_up_body=_set_up_body,
    skips=r'(?:return )?\w+ \. (?:skip|todo)(?: true)?(?: ")?',
    detects_tests=(
        r"JEST_WORKER_ID|\. VITEST\w*|NODE_TEST_CONTEXT|(?:NODE_ENV|MODE)(?: \])? [!=]==? test\b"
        r"|\btest [!=]==? .*NODE_ENV|typeof (?:jest|vi|describe|it|expect)\b|\. (?:argv|execArgv"
        r"|stack)\b.*\b(?:jest|vitest|mocha|--test)\b"
    ),
    exits=r"process \. (?:exit|reallyExit)\b",
)
