"""Edits to Ruby, for markers and wrong results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Editing,
    Wrap,
    around,
    at,
    child,
    parts,
)

if TYPE_CHECKING:
    from tree_sitter import Node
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


EDITING = Editing(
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
