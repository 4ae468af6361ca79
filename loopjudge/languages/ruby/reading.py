"""Reading Ruby."""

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
    suffixes=(".rb",),
    tests=(r"test_[^/]+\.rb", r"[^/]+_(?:test|spec)\.rb"),
    test_line=r"""def test_|(?:it|specify|scenario|test) [{"']""",
    runner_settings=(r"\.rspec", r"(?:spec|rails)_helper\.rb"),
    are_scripts=True,
)
_NODES = Nodes(
    names=kinds(
        "class_variable constant exception_variable global_variable hash_key_symbol identifier "
        "instance_variable self"
    ),
    strings=kinds("bare_string bare_symbol chained_string delimited_symbol simple_symbol string"),
    numbers=kinds("float integer"),
    constants=kinds("false nil true"),
    groups=kinds(
        "argument_list binary block_argument forward_argument hash_splat_argument if_guard "
        "if_modifier splat_argument unary while_modifier"
    ),
    definitions=kinds(
        "assignment block_parameter block_parameters class destructured_parameter "
        "forward_parameter hash_splat_parameter keyword_parameter lambda_parameters "
        "method_parameters module optional_parameter pair splat_parameter"
    ),
    calls=kinds("call"),
    cases=kinds("when"),
    choices=kinds("conditional"),
    negated=kinds("unless unless_guard unless_modifier"),
    interpolations=kinds("interpolation"),
    effects=kinds("global_variable"),
)

_TEST = re.compile(
    r"(?P<off>x)?(?:(?P<group>describe|context|feature)|it|specify|example|scenario|test)"
)


def _test_head(node: Node) -> TestHead | None:
    name = text(child(node, "name"))
    if node.type == "class":
        return TestHead(name, None, is_group=True)
    if node.type == "method":
        return TestHead(name, child(node, "body")) if name.startswith("test_") else None
    called = _TEST.fullmatch(text(child(node, "method"))) if node.type == "call" else None
    if not called or text(child(node, "receiver")) not in ("", "RSpec"):
        return None
    arguments, block = parts(child(node, "arguments")), child(node, "block")
    if not (block or (arguments and arguments[0].type == "string")):
        return None
    tags = (
        re.fullmatch(r""":(?:skip|pending)|(?:skip|pending): *(?:true|["'].*)""", text(one))
        for one in arguments[1:]
    )
    title = text(next(iter(arguments), None)).strip("'\"")
    is_skipped = bool(called["off"] or block is None or any(tags))
    return TestHead(title, child(block, "body"), is_skipped, bool(called["group"]))


def _set_up_body(node: Node) -> Node | None:
    if node.type == "method" and text(child(node, "name")) == "setup":
        return child(node, "body")
    is_hook = node.type == "call" and text(child(node, "method")) in ("before", "setup")
    return child(child(node, "block"), "body") if is_hook else None


def _grammar(suffix: str) -> object:
    import tree_sitter_ruby

    return tree_sitter_ruby.language()


LANGUAGE = Language(
    name="ruby",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("method", "singleton_method"),
    classes=("class", "module"),
    blocks=("program", "body_statement", "block_body", "then", "else", "do", "ensure"),
    branches={"if_modifier": ("body",), "unless_modifier": ("body",)},
    not_statements=(
        "method",
        "singleton_method",
        "class",
        "module",
        "rescue",
        "heredoc_body",
        "empty_statement",
        "uninterpreted",
    ),
    has_result=lambda node: not re.fullmatch(r"initialize|\w+=", text(child(node, "name"))),
    mixin_calls=("include", "extend"),
    test_head=_test_head,
    set_up_body=_set_up_body,
    skips=r'(?:skip|pending)(?: ")?',
    detects_tests=(
        r"defined\? (?::: )?(?:Mini[tT]est|RSpec)|env \. test\?|(?:RAILS|RACK"
        r"|APP)_ENV \] [!=]= test\b|\bcaller\b.*(?:minitest|rspec|_test|_spec)"
        r"|\$(?:PROGRAM_NAME|0)\b.*(?:rspec|_test|_spec)"
    ),
    exits=r"(?:(?:Kernel|Process) \. )?exit!?(?: \w+)?$",
)
