"""Ruby."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Files,
    Language,
    Nodes,
    TestHead,
    Wrap,
    around,
    at,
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
_MARK = """# rubocop:disable all
module Lj«TAG»
  SEEN = {} unless const_defined?(:SEEN)
  def self.mark(name)
    return if SEEN[name] || (!name.include?('-') && running.include?('«COPY»'))
    SEEN[name] = ::Dir.mkdir(«FOLDER» + name)
    nil
  rescue ::StandardError
    SEEN[name] = true
    nil
  end
  def self.running
    # Tests often stub ENV's [] and fetch, and refuse other keys.
    ::ENV.values_at('LOOPJUDGE_RUNNING').first.to_s
  end
  def self.enter(name)
    ::ENV.store('LOOPJUDGE_RUNNING', name)
  end
"""
_WRONG = """
  def self.wrong(v, is_on, depth = 0, &mark)
    inner = ->(one) { wrong(one, true, depth + 1, &mark) }
    return v if !is_on || depth > 4
    plain = [::Numeric, ::String, ::Array].any? { |kind| kind === v }
    return mark.call if «MISSING» && depth.zero? && plain
    made = case v
           when nil, ::Proc, ::Module then return v
           when true, false then !v
           when ::Numeric then «REVERSED» ? 1000003 - v : v + 1 + v.abs.to_i / 1024
           when ::Time then v + 90061
           when ::String then "zq#{v.length}"
           when ::Symbol then :zq
           when ::Array then v.map(&inner) + (v.empty? ? ["zq"] : [inner.call(v.first)])
           when ::Hash then v.empty? ? { zq: 1 } : v.transform_values(&inner)
           when ::Struct then v.dup.tap { |s| v.each_pair { |key, one| s[key] = inner.call(one) } }
           else
             copy = v.dup
             v.instance_variables.each do |name|
               copy.instance_variable_set(name, inner.call(v.instance_variable_get(name)))
             end
             return copy
           end
    mark.call
    made
  rescue ::StandardError
    v
  end
"""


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


def _frame(root: Node, makes_wrong: bool) -> list[Wrap]:
    """After the comments, which may be magic ones."""
    return [at(parts(root)[0].start_byte, _MARK + _WRONG * makes_wrong + "end\n")]


def _wrong_result(function: Node) -> list[Wrap]:
    """Inside a lambda, `return` leaves only the lambda."""
    body = child(function, "body")
    if body is None or body.type != "body_statement":
        return [around(body, "::Lj«TAG».wrong((", "), «ON») { @ }")] if body else []
    return [
        Wrap(
            body.start_byte,
            function.children[-1].start_byte,
            "::Lj«TAG».wrong(-> do ",
            "\nend.call, «ON») { @ }\n",
        )
    ]


def _no_effect(function: Node) -> list[Wrap]:
    body = child(function, "body")
    if body is None or body.type != "body_statement":
        return [around(body, "(«ON» ? @ : (", "))")] if body else []
    return [at(body.start_byte, "return @ if «ON»; ")]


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
    call='::Lj«TAG».mark("«NAME»")',
    trace_call='::Lj«TAG».mark("«NAME»-" + ::Lj«TAG».running)',
    is_running="[«TESTS»].include?(::Lj«TAG».running)",
    enter_call='::Lj«TAG».enter("«NAME»")',
    marks={
        "line": ("@; ", ""),
        "lone": ("(@; ", ")"),
        "value": ("(@; ", ")"),
        "unless": ("((", ") || @)"),
    },
    frame=_frame,
    wrong_result=_wrong_result,
    no_effect=_no_effect,
)
